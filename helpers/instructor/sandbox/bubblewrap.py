"""A fork server under bubblewrap, which hides this machine from a student's code."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np

from helpers.execution import ForkServerExecutor, LaunchConfig, ServerStartError
from helpers.files import list_files
from helpers.installation import PACKAGE, list_student_files
from helpers.instructor.sandbox.seccomp import compile_filter

# Paths inside the sandbox.
WORKING_DIRECTORY = Path("/scratch")
CODE_DIRECTORY = Path("/opt/logreg")
RESOURCE_DIRECTORY = Path("/opt/resources")
MAX_DISK_BYTES = 64 * 2**20
NOBODY_ID = "65534"
SANDBOX_ADVICE = (
    "Students' code runs only in a sandbox. `--sandbox wasm` works on any computer. For "
    "bubblewrap, which is faster, see docs/confinement.md."
)


class UnconfinedExecutor(ForkServerExecutor):
    """A fork server with the sandbox's limits and environment, but the user's full permissions."""

    def create_launch_config(self, working_directory: Path) -> LaunchConfig:
        """Return the configuration of a grading server whose home is `working_directory`."""
        if not hasattr(os, "fork"):
            raise ServerStartError("This system cannot fork. Use `--sandbox wasm`.")
        paths = list(map(str, list_package_directories()))
        return LaunchConfig(
            self.resources,
            python_command=[Path(sys.executable).resolve(), "-SPB", "-X", "utf8"],
            prologue=f"import site; site.setquit(); sys.path += {paths!r}",
            environment=dict.fromkeys(["HOME", "TMPDIR"], str(working_directory)),
            options={"is_grading": True},
        )


class BubblewrapExecutor(UnconfinedExecutor):
    """A fork server in bubblewrap's namespaces, with a seccomp filter for each kernel."""

    def __init__(self, resources: Path, timeout: int, private_paths: list[Path]) -> None:
        """Create a sandbox that hides `private_paths`, even inside Python's directories."""
        super().__init__(resources, timeout)
        self.private_paths = private_paths

    def create_launch_config(self, working_directory: Path) -> LaunchConfig:
        """Return the configuration of a sandboxed server, which ignores `working_directory`."""
        if sys.platform != "linux":
            raise ServerStartError("bubblewrap needs Linux.")
        config = super().create_launch_config(WORKING_DIRECTORY)
        config.python_command[:0] = build_command(
            Path(config.python_command[0]), self.resources, self.private_paths
        )
        config.resources, config.package_directory = RESOURCE_DIRECTORY, CODE_DIRECTORY
        config.options["seccomp_filter"] = compile_filter()
        return config


def list_package_directories() -> list[Path]:
    """Return the directories of installed packages, which the sandbox mounts read-only."""
    directories = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return list(dict.fromkeys([Path(np.__file__).parents[1], *filter(Path.is_dir, directories)]))


def build_command(python: Path, resources: Path, private_paths: list[Path]) -> list[str | Path]:
    """Return the command that mounts `python` and `resources`, and hides `private_paths`."""
    executable = shutil.which("bwrap")
    if not executable:
        raise ServerStartError("bubblewrap (bwrap) is not installed.")
    command: list[str | Path] = [executable, "--unshare-all", "--unshare-user", "--die-with-parent"]
    command += ["--as-pid-1", "--cap-drop", "ALL", "--uid", NOBODY_ID, "--gid", NOBODY_ID]
    command += ["--size", str(MAX_DISK_BYTES), "--tmpfs", WORKING_DIRECTORY]
    command += ["--chdir", WORKING_DIRECTORY]
    prefixes = [Path("/"), Path("/usr"), Path(sys.base_prefix).resolve()]
    libraries = [prefix / name for prefix in prefixes for name in ("lib", "lib64")]
    directories = list(filter(Path.is_dir, dict.fromkeys(libraries + list_package_directories())))
    for path in [*directories, python, Path("/etc/ld.so.cache")]:
        command += ["--ro-bind-try", path, path]
    for directory in directories:
        for path in list_masked_paths(directory, private_paths):
            if path.is_dir():
                command += ["--tmpfs", path, "--remount-ro", path]
            else:
                command += ["--ro-bind", os.devnull, path]
    for name in list_visible_paths():
        command += ["--ro-bind", PACKAGE / name, CODE_DIRECTORY / "helpers" / name]
    command += ["--ro-bind", resources, RESOURCE_DIRECTORY]
    for device in ["/dev/null", "/dev/urandom"]:
        command += ["--dev-bind", device, device]
    # There is no /proc, but the loader finds Python's own libraries through this link.
    return [*command, "--symlink", python, "/proc/self/exe", "--remount-ro", "/"]


def list_masked_paths(directory: Path, private_paths: list[Path]) -> list[Path]:
    """Return the installed copies of `helpers` and the `private_paths` in `directory`."""
    installed_copies = [*directory.glob("helpers"), *directory.glob("python3*/*-packages/helpers")]
    resolved_directory = directory.resolve()
    return installed_copies + [
        directory / path.relative_to(resolved_directory)
        for path in private_paths
        if path.is_relative_to(resolved_directory)
    ]


def list_visible_paths() -> list[Path]:
    """Return the paths of `helpers` that a handout includes, relative to the package.

    A directory without private files is returned as one path.
    """
    allowed_files = set(map(Path, list_student_files()))
    private_files = set(map(Path, list_files(PACKAGE))) - allowed_files
    mixed_directories = {directory for name in private_files for directory in name.parents}

    def find_mount_point(name: Path) -> Path:
        return next(
            part for part in [*reversed(name.parents), name] if part not in mixed_directories
        )

    return sorted(set(map(find_mount_point, allowed_files)))
