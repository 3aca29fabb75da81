"""Download with a registry's standard client, so that its mirror and proxy settings apply."""

import os
import subprocess
import sys
from pathlib import Path

from helpers.data import get_cache_directory
from helpers.errors import CourseError

DOWNLOAD_ERROR_TEMPLATE = """\
Cannot get {description}: {cause}
Connect to the internet and try again; this is needed only once. For a computer that stays \
offline, run the same command on another with the same platform, and copy the directory \
{cache_directory} from there."""


def download_wheels(requirements: list[str], directory: Path, options: list[str]) -> None:
    """Download the wheels of `requirements` to `directory`, passing `options` to pip.

    Each requirement is a line such as `name==1.0 --hash=sha256:...`, whose hash pip verifies.
    """
    (directory / "requirements.txt").write_text("\n".join(requirements))
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--requirement=requirements.txt"]
    command += ["--no-deps", "--only-binary=:all:", "--retries=1", *options]
    package_names = ", ".join(line.partition("==")[0] for line in requirements)
    run_client(
        command, directory, {"PIP_DISABLE_PIP_VERSION_CHECK": "1"}, f"{package_names} from PyPI"
    )


def run_client(
    command: list[str], directory: Path, environment: dict[str, str], description: str
) -> None:
    """Run `command` in `directory`, with `environment` added to the current variables.

    If it fails, raise a CourseError that names `description` as the missing download.
    """
    process = subprocess.run(
        command, cwd=directory, env=os.environ | environment, capture_output=True
    )
    if process.returncode:
        last_line = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise create_download_error(description, last_line.strip())


def create_download_error(description: str, cause: str) -> CourseError:
    """Return the error for a download of `description` that failed with `cause`."""
    return CourseError(
        DOWNLOAD_ERROR_TEMPLATE.format(
            description=description, cause=cause, cache_directory=get_cache_directory()
        )
    )
