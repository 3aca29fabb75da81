"""Both sandboxes isolate a student's code, and the self-test detects one that does not."""

import contextlib
import os
import textwrap

import pytest

from helpers.errors import CourseError
from helpers.execution import SessionTerminatedError, TerminationReason
from helpers.instructor.sandbox import bubblewrap, open_sandbox
from helpers.instructor.sandbox.bubblewrap import BubblewrapExecutor, UnconfinedExecutor
from helpers.instructor.sandbox.self_test import verify_confinement
from tests.support.sandboxes import SANDBOXES, evaluate_cell
from tests.support.students import needs_sandbox


@pytest.fixture(scope="module", params=SANDBOXES)
def sandbox(request, tmp_path_factory):
    resources = tmp_path_factory.mktemp("resources")
    with contextlib.closing(open_sandbox(request.param, resources, 1, [])) as executor:
        yield executor


def capture_error(sandbox, code):
    """Run `code` in `sandbox`, and return the repr of its exception, or "" if it raises none."""
    indented_code = textwrap.indent(code, "    ")
    cell = f"import os\ntry:\n{indented_code}\nexcept Exception as error:\n    value = repr(error)"
    return evaluate_cell(sandbox, f"value = ''\n{cell}")


@pytest.mark.skipif(os.name != "posix", reason="nothing runs unconfined on Windows")
def test_self_test_rejects_unconfined_executor(course, tmp_path):
    with (
        contextlib.closing(UnconfinedExecutor(tmp_path, 10)) as executor,
        pytest.raises(CourseError, match="read the solutions, read other files, read the course"),
    ):
        verify_confinement(executor, [course])


@needs_sandbox
def test_course_inside_package_directory_is_masked(course, monkeypatch, tmp_path_factory):
    package_directories = [*bubblewrap.list_package_directories(), course.parent]
    resources = tmp_path_factory.mktemp("resources")
    monkeypatch.setattr(bubblewrap, "list_package_directories", lambda: package_directories)
    with (
        contextlib.closing(BubblewrapExecutor(resources, 10, [])) as unmasked_executor,
        pytest.raises(CourseError, match="can read the course"),
    ):
        verify_confinement(unmasked_executor, [course])
    with contextlib.closing(BubblewrapExecutor(resources, 10, [course])) as masked_executor:
        verify_confinement(masked_executor, [course])


@needs_sandbox
def test_failed_self_test_does_not_fall_back_to_other_sandbox(course, monkeypatch, tmp_path):
    monkeypatch.setattr(
        BubblewrapExecutor, "create_launch_config", UnconfinedExecutor.create_launch_config
    )
    with pytest.raises(CourseError, match="fails its self-test: code in it can read the solutions"):
        open_sandbox(None, tmp_path, 10, [course])


def test_state_does_not_persist_between_runs(sandbox):
    write_state = """
        import os, numpy
        numpy.marker = os.environ["MARKER"] = "1"
        os.mkdir("unreadable", 0)
        file = open("marker", "w")
        os.chmod(".", 0)
        value = 1
    """
    read_state = """
        import os, numpy
        value = os.listdir(), hasattr(numpy, "marker"), "MARKER" in os.environ
    """
    assert evaluate_cell(sandbox, textwrap.dedent(write_state)) == 1
    assert evaluate_cell(sandbox, textwrap.dedent(read_state)) == ([], False, False)


@pytest.mark.parametrize(
    "modification",
    [
        "os.chmod(path, 0o777); open(path, 'a')",
        "os.close(os.open(path, os.O_RDONLY | os.O_TRUNC))",
        "os.remove(path)",
        "os.rename(path, 'copy')",
        "open('copy', 'w').close(); os.replace('copy', path)",
        "os.mkdir(path + '.directory')",
        "import numpy; numpy.memmap(path, mode='r+')",
    ],
)
def test_library_files_are_read_only(sandbox, modification):
    assert "Error" in capture_error(sandbox, f"import numpy\npath = numpy.__file__\n{modification}")


def test_timestamps_do_not_persist_between_runs(sandbox):
    for path in ["/dev/null", ".", "/"]:
        capture_error(sandbox, f"os.utime({path!r}, (5, 5))")
        assert evaluate_cell(sandbox, f"import os\nvalue = os.stat({path!r}).st_mtime") != 5


def test_sandbox_excludes_private_files(sandbox):
    path_fragments = [
        "recording",
        "/reference.",
        "sigmoid/inputs",
        "mistakes.toml",
        "instructor",
        "private/s",
    ]
    cell = f"""import helpers, pathlib
files = " ".join(map(str, pathlib.Path(helpers.__file__).parent.rglob("*")))
value = [fragment for fragment in {path_fragments} if fragment in files]"""
    assert evaluate_cell(sandbox, cell) == ["recording"]


def test_subprocess_creation_is_denied(sandbox, tmp_path):
    capture_error(sandbox, f"import posix; posix.system('echo > {tmp_path.as_posix()}/started')")
    assert "Error" in capture_error(sandbox, "import subprocess; subprocess.run(['true'])")
    assert not (tmp_path / "started").exists()


def test_memory_and_disk_limits_are_enforced(sandbox):
    assert "MemoryError" in capture_error(sandbox, "buffer = bytearray(1100 * 2**20)")
    assert "too large" in capture_error(sandbox, "open('a', 'w').truncate(17 * 2**20)")
    fill_disk = "for name in 'abcde':\n    open(name, 'wb').write(bytes(15 * 2**20))"
    assert "No space" in capture_error(sandbox, fill_disk)
    assert capture_error(sandbox, "open('a', 'wb').write(bytes(15 * 2**20))") == ""


@pytest.mark.parametrize("blocking_statement", ["time.sleep(999)", "9**9**9"])
def test_uninterruptible_run_is_killed(sandbox, blocking_statement):
    ignore_alarm = "import signal, time\nsignal.signal(signal.SIGALRM, signal.SIG_IGN)\n"
    with pytest.raises(SessionTerminatedError) as exception_info:
        evaluate_cell(sandbox, ignore_alarm + blocking_statement)
    assert exception_info.value.reason.name in ("CPU_TIMEOUT", "WALL_CLOCK_TIMEOUT")
    assert evaluate_cell(sandbox, "value = 2") == 2


def test_exit_does_not_affect_next_run(sandbox):
    with pytest.raises(SessionTerminatedError) as exception_info:
        evaluate_cell(sandbox, "import os\nos._exit(0)")
    assert exception_info.value.reason is TerminationReason.CRASH
    assert evaluate_cell(sandbox, "value = 2") == 2


@pytest.mark.parametrize(
    "forged_reply", [b"\xff\xff\xff\xff", b"\0\0\0\2{}", b'\0\0\0\x08["done"]', b"\0\0\0\6done {"]
)
def test_forged_reply_is_rejected_and_does_not_reach_next_run(sandbox, forged_reply):
    find_channel = "import gc\nfrom helpers.execution import MessageChannel\n"
    find_channel += (
        "[channel] = [item for item in gc.get_objects() if type(item) is MessageChannel]\n"
    )
    with pytest.raises(SessionTerminatedError) as exception_info:
        evaluate_cell(sandbox, f"{find_channel}channel.writer.write({forged_reply!r} * 3)")
    assert exception_info.value.reason is TerminationReason.INVALID_REPLY
    assert evaluate_cell(sandbox, "value = 2") == 2
