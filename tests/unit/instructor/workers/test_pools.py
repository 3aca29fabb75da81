import pytest

from helpers.instructor.workers import pools


@pytest.mark.parametrize(("platform", "expected"), [("win32", 61), ("linux", 128)])
def test_worker_count_is_capped_on_windows(monkeypatch, platform, expected):
    monkeypatch.setattr(pools, "open_process_pool", lambda worker_count, job: worker_count)
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        patch.setattr("os.process_cpu_count", lambda: 128)
        assert pools.open_local_pool(None, requested_count=None) == expected
