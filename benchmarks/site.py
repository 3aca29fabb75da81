"""Benchmark the public site in Chromium, over loopback.

The site has plots, and the slider is measured, only if LOGREG_PYODIDE is set.
"""

import gzip
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.site_driver import SiteDriver, open_site, serve_directory
from benchmarks.timing import Measurement, time_call
from helpers.exercises.private import get_solution_source
from helpers.files import create_zip
from helpers.installation import NOTEBOOKS
from helpers.instructor.site import build_site
from helpers.instructor.site.distribution import DISTRIBUTION_VARIABLE

EXERCISE_BY_LESSON = {
    "02_sigmoid": "sigmoid",
    "04_propagate": "propagate",
    "05_optimize": "optimize",
}


def run_benchmarks() -> Iterator[Measurement]:
    """Build the site, and yield its build time and a student's latencies."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        site_directory = Path(temporary_directory, "site")
        yield Measurement(
            "site: build",
            time_call(build_site, site_directory, None, DISTRIBUTION_VARIABLE in os.environ),
        )
        yield from measure_session(site_directory, Path(temporary_directory))


def measure_session(site_directory: Path, temporary_directory: Path) -> Iterator[Measurement]:
    with serve_directory(site_directory) as (site_url, served_paths), open_site(site_url) as driver:
        driver.page.goto(site_url)
        lesson_url = f"{site_url}/01_preprocessing.html"
        yield Measurement("site: a lesson's page", time_call(driver.page.goto, lesson_url))
        served_paths.clear()
        seconds = time_first_cell(driver, driver.click_work_link, "01_preprocessing")
        sizes = [
            len(gzip.compress(path.read_bytes(), 6)) for path in set(served_paths) if path.is_file()
        ]
        yield Measurement(
            f"site: first cell, first visit ({sum(sizes) / 1e6:.1f} MB gzipped)", seconds
        )

        (temporary_directory / "work.zip").write_bytes(create_solution_archive())
        driver.restore_upload(temporary_directory / "work.zip")
        driver.expect_status("Restored")
        first_cell_times = []
        for lesson in sorted(path.stem for path in NOTEBOOKS.glob("0[2-7]_*.ipynb")):
            driver.close_documents()
            first_cell_times.append(time_first_cell(driver, driver.open_notebook, lesson))
            if name := EXERCISE_BY_LESSON.get(lesson):
                yield from measure_checks(driver, name)
            if name == "sigmoid" and "no plots" not in driver.run_cell("fit_by_hand"):
                redraw_times = [driver.move_slider("ArrowRight") for _ in range(9)]
                yield Measurement(
                    "site: a slider, from key to picture", statistics.median(redraw_times)
                )
        yield Measurement(
            "site: first cell of lessons 2 to 7, median", statistics.median(first_cell_times)
        )
        yield Measurement("site: first cell of lessons 2 to 7, slowest", max(first_cell_times))


def time_first_cell(driver: SiteDriver, open_lesson: Callable[[str], None], lesson: str) -> float:
    """Return the seconds from calling `open_lesson(lesson)` until its setup cell has finished."""
    start = time.perf_counter()
    open_lesson(lesson)
    output = driver.run_cell("setup")
    assert "Error" not in output and "reference" not in output, output
    return time.perf_counter() - start


def measure_checks(driver: SiteDriver, name: str) -> Iterator[Measurement]:
    driver.run_cell(name)
    source = f"helpers.check({name}, '{name}')"
    first_seconds, *repeat_times = (time_call(driver.run_cell, "", source) for _ in range(4))
    yield Measurement(f"site: first check of {name}", first_seconds)
    yield Measurement(f"site: check of {name} again", min(repeat_times))


def create_solution_archive() -> bytes:
    files = {}
    for path in NOTEBOOKS.glob("0[1-6]_*.ipynb"):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", {}).get("solution"):
                cell["source"] = get_solution_source(cell["id"])
        files[path.name] = json.dumps(notebook).encode()
    return create_zip(files)
