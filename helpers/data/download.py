"""Downloads with checksum verification, in CPython or in a browser."""

import hashlib
import importlib
import sys
from collections.abc import Iterable
from pathlib import Path

from helpers.errors import CourseError
from helpers.files import write_atomically

TIMEOUT_SECONDS = 15  # for connecting, and for each read
HTTP_OK = 200


class DownloadError(Exception):
    """Raised when a download fails. The message gives the cause."""


def has_checksum(path: Path, checksum: str) -> bool:
    """Return whether `path` is a file whose SHA-256 hex digest is `checksum`."""
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum


def download_file(urls: Iterable[str], checksum: str, path: Path) -> None:
    """Download to `path` from the first of `urls` whose content has the SHA-256 `checksum`.

    Do nothing if `path` already has that checksum. If every URL fails, raise `DownloadError` with
    the cause for each.
    """
    if has_checksum(path, checksum):
        return None
    causes = []
    for url in urls:
        try:
            return _save_content(_fetch_verified_content(url, checksum), path)
        except DownloadError as error:
            causes.append(f"  {url}\n    {error}")
    raise DownloadError("\n".join(causes))


def _fetch_verified_content(url: str, checksum: str) -> bytes:
    send_request = _get_with_xhr if sys.platform == "emscripten" else _get_with_requests
    status_code, content = send_request(url)
    if status_code != HTTP_OK:
        raise DownloadError(f"The server returned HTTP status {status_code}.")
    if hashlib.sha256(content).hexdigest() != checksum:
        raise DownloadError("The downloaded file has the wrong checksum.")
    return content


def _get_with_requests(url: str) -> tuple[int, bytes]:
    import requests

    try:
        response = requests.get(url, timeout=TIMEOUT_SECONDS)
    except requests.Timeout:
        raise DownloadError(f"The request timed out after {TIMEOUT_SECONDS} seconds.") from None
    except requests.RequestException as error:
        error_type = type(error).__name__
        raise DownloadError(f"The connection failed or was interrupted ({error_type}).") from None
    return response.status_code, response.content


def _get_with_xhr(url: str) -> tuple[int, bytes]:
    request = importlib.import_module("js").XMLHttpRequest.new()
    request.open("GET", url, False)  # False makes the request synchronous.
    request.responseType = "arraybuffer"
    try:
        request.send()
    except importlib.import_module("pyodide.ffi").JsException:
        raise DownloadError("The connection failed or was interrupted.") from None
    return request.status, request.response.to_bytes()


def _save_content(content: bytes, path: Path) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise CourseError(
            f"Cannot save {path.name} in {path.parent} ({error}). "
            "Free some space, or set LOGREG_CACHE to a writable directory."
        ) from error
