"""Serve a built site on loopback, and drive it in a Chromium that can resolve no other host."""

import contextlib
import functools
import http.server
import os
import shutil
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page, ViewportSize, expect, sync_playwright

TIMEOUT_MS = 120_000
LOOPBACK_ONLY_OPTION = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
VIEWPORT: ViewportSize = {"width": 1280, "height": 1000}
CURRENT_NOTEBOOK = "window.jupyterapp?.shell.currentWidget"

RUN_CELL_SCRIPT = f"""async ([selector, code]) => {{
    const {{ content }} = {CURRENT_NOTEBOOK};
    const notebook = content.model.sharedModel, cells = notebook.cells;
    let index = cells.findIndex((cell) => cell.id === selector);
    if (index < 0 && selector) {{
        index = cells.findIndex(
            (cell) => cell.cell_type === "code" && cell.source.includes(selector));
        if (index < 0) throw new Error(`no cell has ${{selector}}`);
    }}
    if (index < 0) notebook.insertCell(index = cells.length, {{cell_type: "code"}});
    const cell = notebook.cells[index];
    if (code !== null) cell.source = code;
    content.activeCellIndex = index;
    await jupyterapp.commands.execute("notebook:run-cell");
    return cell.outputs;
}}"""

FOCUS_CELL_SCRIPT = f"""async (id) => {{
    const {{ content }} = {CURRENT_NOTEBOOK};
    content.activeCellIndex = content.widgets.findIndex((cell) => cell.model.id === id);
    await content.scrollToItem(content.activeCellIndex);
    await content.activeCell.ready;
    content.mode = "edit";
    content.activeCell.editor.focus();
}}"""

CLOSE_DOCUMENTS_SCRIPT = """async () => {
    for (const tab of [...jupyterapp.shell.widgets("main")]) {
        await tab.context?.save();
        tab.dispose();
    }
}"""

TIME_REDRAW_SCRIPT = """(widget) => {
    const previousSource = widget.querySelector("img").src;
    let keydownTime;
    window.redrawMs = 0;
    const options = { capture: true, once: true };
    addEventListener("keydown", () => (keydownTime = performance.now()), options);
    new MutationObserver((_, observer) => {
        if (widget.querySelector("img")?.src === previousSource) return;
        window.redrawMs = performance.now() - keydownTime;
        observer.disconnect();
    }).observe(widget, { childList: true, subtree: true });
}"""


@contextlib.contextmanager
def serve_directory(directory: Path) -> Iterator[tuple[str, list[Path]]]:
    """Serve `directory` over HTTP. Yield its URL, and a list that records each served path."""
    served_paths: list[Path] = []

    class RecordingHandler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            if code == http.HTTPStatus.OK:
                served_paths.append(Path(self.translate_path(self.path)))

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):  # the browser navigated away mid-load
                super().handle()

        def log_error(self, *_: Any) -> None:
            pass

    handler = functools.partial(RecordingHandler, directory=directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", served_paths
        finally:
            server.shutdown()


def find_chromium() -> str | None:
    """Return the path of a Chromium executable, or None. $CHROMIUM takes precedence."""
    names = [os.environ.get("CHROMIUM", ""), "chromium", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def open_browser_page(profile_directory: Path | None = None) -> Iterator[Page]:
    """Launch Chromium and yield a page. Its storage persists only in a `profile_directory`."""
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-quic", "--no-proxy-server", LOOPBACK_ONLY_OPTION]
        launch_options: dict[str, Any] = {"executable_path": find_chromium(), "args": options}
        if profile_directory:
            context = playwright.chromium.launch_persistent_context(
                profile_directory, viewport=VIEWPORT, **launch_options
            )
        else:
            context = playwright.chromium.launch(**launch_options).new_context(viewport=VIEWPORT)
        context.set_default_timeout(TIMEOUT_MS)
        yield context.new_page()
        context.close()


@contextlib.contextmanager
def open_site(site_url: str, profile_directory: Path | None = None) -> Iterator[SiteDriver]:
    """Yield a driver for `site_url` that accepts dialogs. `profile_directory` keeps its storage."""
    with open_browser_page(profile_directory) as page:
        driver = SiteDriver(page, site_url, [])
        page.context.on("request", lambda request: driver.request_urls.append(request.url))
        page.context.on("dialog", lambda dialog: dialog.accept())
        yield driver


@dataclass
class SiteDriver:
    """A page object that performs a student's actions in one browser tab."""

    page: Page
    site_url: str
    request_urls: list[str]

    def open_browser_tab(self) -> SiteDriver:
        """Return a driver for a new tab that shares this tab's storage."""
        return SiteDriver(self.page.context.new_page(), self.site_url, self.request_urls)

    def open_lesson(self, lesson: str) -> None:
        """Load the static page of `lesson`, and follow its link to JupyterLite."""
        self.page.goto(f"{self.site_url}/{lesson}.html")
        self.click_work_link(lesson)

    def click_work_link(self, lesson: str) -> None:
        """Follow the current page's link to JupyterLite, and wait until `lesson` is ready."""
        self.page.get_by_role("link", name="Work in this lesson").click()
        self.wait_for_notebook(lesson)

    def open_notebook(self, lesson: str) -> None:
        """Open `lesson` in the running JupyterLite, and wait until it is ready."""
        self.execute_command("docmanager:open", path=f"{lesson}.ipynb")
        self.wait_for_notebook(lesson)

    def close_documents(self) -> None:
        """Save and close every open document."""
        self.page.evaluate(CLOSE_DOCUMENTS_SCRIPT)

    def execute_command(self, name: str, **arguments: str) -> None:
        """Execute the JupyterLab command `name` with `arguments`."""
        script = "async ([name, values]) => { await jupyterapp.commands.execute(name, values) }"
        self.page.evaluate(script, [name, arguments])

    def wait_for_notebook(self, lesson: str) -> None:
        """Wait until `lesson` is the current notebook, with a kernel and an enabled toolbar."""
        self.page.wait_for_function(
            f"{CURRENT_NOTEBOOK}?.context?.path === '{lesson}.ipynb'"
            f" && {CURRENT_NOTEBOOK}.context.isReady"
            f" && {CURRENT_NOTEBOOK}.sessionContext.session?.kernel"
        )
        expect(self.get_button("Download my work")).to_be_enabled(timeout=TIMEOUT_MS)

    def run_cell(self, selector: str = "", code: str | None = None) -> str:
        """Run the cell whose id or source matches `selector`, and return its output as text.

        An empty `selector` appends a new cell. `code`, if given, replaces the cell's source.
        """
        texts = []
        for output in self.page.evaluate(RUN_CELL_SCRIPT, [selector, code]):
            data = output.get("data", {})
            texts += [*output.get("traceback", []), output.get("text", "")]
            texts.append(data.get("text/plain", ""))
        return "\n".join("".join(text) for text in texts if text)

    def set_source(self, cell_id: str, code: str) -> None:
        """Replace the source of the cell `cell_id` with `code`."""
        cell = f"({CURRENT_NOTEBOOK}).model.sharedModel.cells.find((cell) => cell.id === id)"
        self.page.evaluate(f"([id, code]) => {{ {cell}.source = code }}", [cell_id, code])

    def focus_cell(self, cell_id: str) -> None:
        """Focus the editor of the cell `cell_id`, with the cursor at its end."""
        self.page.bring_to_front()
        self.page.evaluate(FOCUS_CELL_SCRIPT, cell_id)
        self.page.keyboard.press("Control+End")

    def run_all_cells(self) -> list[str]:
        """Run every cell, and return the error and stderr outputs."""
        self.execute_command("notebook:run-all-cells")
        cells = self.page.evaluate(f"{CURRENT_NOTEBOOK}.model.toJSON().cells")
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        return [
            str(output) for output in outputs if "ename" in output or output.get("name") == "stderr"
        ]

    def start_cell(self, code: str) -> None:
        """Run `code` in a new cell, without waiting for it to finish."""
        script = f"(code) => {{ ({RUN_CELL_SCRIPT})(['', code]).catch(() => null) }}"
        self.page.evaluate(script, code)

    def move_slider(self, key: str) -> float:
        """Press `key` on the last slider, and return the seconds until its image changes."""
        widget = self.page.locator(".logreg-live").last
        widget.locator(".noUi-handle").first.focus()
        widget.evaluate(TIME_REDRAW_SCRIPT)
        self.page.keyboard.press(key)
        return float(self.page.wait_for_function("window.redrawMs").json_value()) / 1000

    def get_source(self, cell_id: str) -> str:
        """Return the source of the cell `cell_id`."""
        cells = self.page.evaluate(f"{CURRENT_NOTEBOOK}.content.model.toJSON().cells")
        return next("".join(cell["source"]) for cell in cells if cell["id"] == cell_id)

    def wait_until_saved(self) -> None:
        """Wait until the current notebook has no unsaved changes."""
        self.page.wait_for_function(f"!{CURRENT_NOTEBOOK}.context.model.dirty")

    def get_button(self, label: str) -> Locator:
        """Return the toolbar button named `label`."""
        return self.page.locator("#course-toolbar").get_by_role("button", name=label)

    def expect_status(self, text: str) -> None:
        """Wait until the toolbar contains `text`, and fail on a timeout."""
        expect(self.page.locator("#course-toolbar")).to_contain_text(text, timeout=TIMEOUT_MS)

    def expect_exercises(self, *texts: str) -> None:
        """Wait until the page's exercise states are `texts`, such as "✓ sigmoid"."""
        expect(self.page.locator(".exercise-state")).to_have_text([*texts], timeout=TIMEOUT_MS)

    def download_archive(self, path: Path) -> Path:
        """Download the student's work to the file or directory `path`. Return the file's path."""
        with self.page.expect_download() as download:
            self.get_button("Download my work").click()
        path = path / download.value.suggested_filename if path.is_dir() else path
        download.value.save_as(path)
        return path

    def restore_upload(self, path: Path) -> None:
        """Click Restore, and upload the file at `path`."""
        with self.page.expect_file_chooser() as chooser:
            self.get_button("Restore").click()
        chooser.value.set_files(path)

    def confirm_restore(self, *replaced_paths: str) -> None:
        """Select `replaced_paths` in the restore dialog, and confirm it."""
        dialog = self.page.get_by_role("dialog", name="Replace your current work?")
        for path in replaced_paths:
            dialog.get_by_label(path, exact=True).check()
        dialog.get_by_role("button", name="Restore").click()
