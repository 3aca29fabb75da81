"""Start a Jupyter server on loopback, and drive it in Chromium."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from benchmarks.site_driver import find_chromium, open_browser_page

expect.set_options(timeout=60_000)


def launch_chromium():
    """Return a context manager that yields a Chromium page. Skip the test without Chromium."""
    if not find_chromium():
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    return open_browser_page()


def find_free_port():
    """Return an unused port. Servers that start together would both choose Jupyter's default."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def run_jupyter(command, cwd, home):
    """Start JupyterLab with `command` in `cwd`, and yield the server info. `home` has its state."""
    directory_names = ["RUNTIME_DIR", "CONFIG_DIR", "DATA_DIR"]
    environment = {f"JUPYTER_{name}": str(home / name) for name in directory_names}
    environment |= {
        f"JUPYTERLAB_{name}": str(home / name) for name in ["SETTINGS_DIR", "WORKSPACES_DIR"]
    }
    settings_path = home / "SETTINGS_DIR/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings_path.parent.mkdir(parents=True)
    settings_path.write_text('{"windowingMode": "none"}')  # keep off-screen cells in the DOM
    with (home / "log.txt").open("w") as log:
        server = subprocess.Popen(
            [*map(str, command), "--no-browser", "--allow-root", f"--port={find_free_port()}"],
            cwd=cwd,
            env=os.environ | environment,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        for _ in range(1200):
            assert server.poll() is None, (home / "log.txt").read_text()
            if "is running at" in (home / "log.txt").read_text():
                break
            time.sleep(0.1)
        yield json.loads(next(home.glob("RUNTIME_DIR/jpserver-*.json")).read_text())
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


@dataclass
class LabPage:
    """A page object for the JupyterLab `server` that serves `directory`."""

    directory: Path
    page: Page
    server: dict

    def open_notebook(self, name):
        """Open the notebook `name` in a reset workspace, and wait until its kernel is idle."""
        self.page.goto(f"{self.server['url']}lab/tree/{name}?token={self.server['token']}&reset")
        expect(self.cells.first).to_be_visible()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text("(ipykernel) | Idle")

    @property
    def cells(self):
        return self.page.locator(".jp-NotebookPanel:visible .jp-Cell")

    def click_menu(self, *labels):
        """Click the menu item at the path `labels`."""
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(labels[0], exact=True).click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).last.click()

    def run_all_cells(self):
        """Run every cell, and wait until the kernel is idle."""
        self.click_menu("Run", "Run All Cells")
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.page.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0)
        indicator = ".jp-NotebookPanel:visible .jp-Notebook-ExecutionIndicator"
        expect(self.page.locator(indicator)).to_have_attribute("data-status", "idle")
