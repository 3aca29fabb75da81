"""Download, verify and cache a pinned Deno, a JavaScript runtime with no default permissions.

It is downloaded on first use, because it is large and students do not need it.
"""

import platform
import sys
import tempfile
import zipfile
from pathlib import Path

from filelock import FileLock

from helpers.data import get_cache_directory
from helpers.instructor.toolchain.clients import download_wheels

DENO_VERSION = "2.9.9"
WHEEL_CHECKSUMS = [
    "f7ecb463b29d75a766566ef8cb70b1c0ca22985c99e6039fcf1155157eaf3cd1",  # Linux, x86-64
    "f693a51b9181a30ec4d5c93dbe56783663a0557ba2c7cba45115cbf35d1d48bc",  # Linux, Arm
    "11b9e12f11afccf78349357ac350db09f48e0c2573a81cc917e8557b513a3c71",  # macOS, x86-64
    "587a79f0ea985e6515b4955c6cb03afd634ee7c4e4ac9eca068dc5b37bd0e69b",  # macOS, Arm
    "76e2b0446b16010c93a6e21c7f690d6111056e9f072bcb2dc21731fe1654d22b",  # Windows, x86-64
]
EXECUTABLE_NAME = "deno.exe" if sys.platform == "win32" else "deno"


def fetch_deno() -> Path:
    """Return the path of the cached Deno executable, downloading it if it is missing."""
    directory_name = f"deno-{DENO_VERSION}-{sys.platform}-{platform.machine()}"
    path = get_cache_directory() / directory_name / EXECUTABLE_NAME
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name("lock")):
            if not path.exists():  # another worker may have fetched it meanwhile
                download_deno(path)
    return path.resolve()


def get_deno_environment(temporary_directory: Path) -> dict[str, str]:
    """Return the variables that keep Deno's cache in `temporary_directory`.

    They also disable its update check and coloured output.
    """
    return {
        "DENO_DIR": str(temporary_directory / "deno"),
        "DENO_NO_UPDATE_CHECK": "1",
        "NO_COLOR": "1",
    }


def download_deno(path: Path) -> None:
    """Download the Deno wheel, and extract its executable to `path`."""
    print(f"Downloading Deno {DENO_VERSION} (40 MB). This is needed only once.", file=sys.stderr)
    hashes = " ".join(f"--hash=sha256:{checksum}" for checksum in WHEEL_CHECKSUMS)
    with tempfile.TemporaryDirectory(dir=path.parent) as temporary_directory:
        download_wheels([f"deno=={DENO_VERSION} {hashes}"], Path(temporary_directory), [])
        (wheel,) = Path(temporary_directory).glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            member = f"deno-{DENO_VERSION}.data/scripts/{EXECUTABLE_NAME}"
            executable = Path(archive.extract(member, temporary_directory))
        executable.chmod(0o755)
        executable.replace(path)
