import functools
import os
import shutil
import sysconfig
import tempfile

import nbval.kernel
import pytest

from helpers.instructor.release.release import release_course


def pytest_configure(config):
    """Use IPC for nbval's kernels, as two that start at once can pick the same TCP port."""
    if os.name == "posix":
        directory = tempfile.TemporaryDirectory()
        config.add_cleanup(directory.cleanup)
        options = {"transport": "ipc", "ip": f"{directory.name}/kernel"}
        nbval.kernel.KernelManager = functools.partial(nbval.kernel.KernelManager, **options)


def pytest_collection_modifyitems(items):
    """Run the slow end-to-end tests first, so that no worker finishes long after the others."""
    items.sort(key=lambda item: "e2e" not in item.path.parts)


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(request):
    """Ignore the user's data setting and cache. The tests' cache persists, as Deno is large."""
    cache = os.environ.get("LOGREG_TEST_CACHE") or request.config.cache.mkdir("logreg")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("LOGREG_DATA", raising=False)
        patch.setenv("LOGREG_CACHE", str(cache))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def released(tmp_path_factory, isolated_environment):
    """A released course directory. Tests must not modify it."""
    directory = tmp_path_factory.mktemp("released") / "course"
    release_course(directory)
    return directory


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "our cöurse")
