import importlib
import signal
import time

import pytest

from helpers.runtime import timeouts
from helpers.runtime.output import silence_output
from helpers.runtime.timeouts import ExecutionTimeout, TimeBudget, enforce_timeout


def enforce_with_thread(seconds):
    """What Windows gets."""
    return timeouts.poll_with_thread(TimeBudget(seconds))


parametrize_timeouts = pytest.mark.parametrize(
    "create_timeout", [enforce_timeout, enforce_with_thread]
)


def burn_cpu(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


@parametrize_timeouts
def test_timeout_interrupts_loop_that_prints_and_catches_exceptions(create_timeout):
    with pytest.raises(ExecutionTimeout), create_timeout(0.1), silence_output():
        while True:
            try:
                print("again")
            except Exception:
                continue


@parametrize_timeouts
def test_nested_timeouts_are_independent(create_timeout):
    with pytest.raises(ExecutionTimeout), create_timeout(0.1), create_timeout(100):
        burn_cpu(100)
    with create_timeout(100):
        with pytest.raises(ExecutionTimeout), create_timeout(0.05):
            burn_cpu(100)
        burn_cpu(0.4)


@parametrize_timeouts
def test_sleep_does_not_count_as_cpu_time(create_timeout, monkeypatch):
    monkeypatch.setattr(timeouts, "WALL_CLOCK_FACTOR", 1000)
    with create_timeout(0.1):
        time.sleep(0.3)


@parametrize_timeouts
def test_wall_clock_limit_interrupts_sleep(create_timeout):
    with pytest.raises(ExecutionTimeout), create_timeout(0.03):
        while True:
            time.sleep(0.01)


@parametrize_timeouts
def test_import_time_is_not_charged(create_timeout, tmp_path, monkeypatch):
    name = f"slow_{create_timeout.__name__}"
    (tmp_path / f"{name}.py").write_text(
        f"from {__name__} import burn_cpu\nburn_cpu(0.4)\ndone = 1"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with create_timeout(0.2):
        assert importlib.import_module(name).done


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="Windows has no alarm signal")
def test_timeout_restores_timer_and_handler():
    before = signal.getsignal(signal.SIGALRM)
    with enforce_timeout(), enforce_timeout():
        pass
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert signal.getsignal(signal.SIGALRM) == before
