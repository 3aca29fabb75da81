"""Pyodide's files are verified and cached, and a download error explains the remedy."""

import http.server
import shutil
import threading

import pytest

from helpers.errors import CourseError
from helpers.instructor.toolchain import deno, pyodide

pytestmark = pytest.mark.slow


@pytest.fixture
def use_empty_registries(tmp_path, monkeypatch):
    """Yield a function that switches to an empty cache and an empty local registry."""
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
    server.RequestHandlerClass = type(
        "NotFoundHandler",
        (server.RequestHandlerClass,),
        {"do_GET": lambda self: self.send_error(404)},
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def activate():
        monkeypatch.setenv("LOGREG_CACHE", str(tmp_path))
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("PIP_NO_INDEX", "1")

    yield activate
    server.shutdown()
    server.server_close()


def test_download_error_explains_offline_setup(use_empty_registries, tmp_path, monkeypatch):
    deno_path = deno.fetch_deno()
    use_empty_registries()
    with pytest.raises(CourseError, match=r"(?s)Cannot get deno from PyPI.*copy the directory"):
        pyodide.fetch_pyodide()
    monkeypatch.setattr(deno, "fetch_deno", lambda: deno_path)
    with pytest.raises(CourseError, match="Cannot get pyodide from npm"):
        pyodide.fetch_pyodide()
    with pytest.raises(CourseError, match="Cannot get comm from PyPI"):
        pyodide.fetch_wheels(["comm"])
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "lock"]


def test_copied_cache_is_used_unless_corrupt(use_empty_registries):
    (wheel,) = pyodide.fetch_wheels(["comm"])
    populated_cache = pyodide.fetch_pyodide()
    use_empty_registries()
    shutil.copytree(populated_cache, pyodide.get_pyodide_directory())
    assert (pyodide.fetch_pyodide() / "pyodide.mjs").is_file()
    (copied_wheel,) = pyodide.fetch_wheels(["comm"])
    assert copied_wheel != wheel and copied_wheel.read_bytes() == wheel.read_bytes()

    copied_wheel.write_bytes(b"truncated")
    with pytest.raises(CourseError, match="Cannot get comm"):
        pyodide.fetch_wheels(["comm"])
