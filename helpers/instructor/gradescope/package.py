"""Build the ZIP that an instructor uploads to Gradescope. It contains the solutions and secret."""

import base64
import importlib.metadata
import io
import json
import re
import sys
import zipfile
from dataclasses import asdict
from pathlib import Path

from helpers.execution import DEFAULT_TIMEOUT
from helpers.files import create_zip, list_files, write_atomically
from helpers.installation import PACKAGE
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.gradescope.results import UNFINISHED_REASON, create_ungraded_results
from helpers.instructor.sandbox import WASM_SANDBOX
from helpers.instructor.workers import GradingJob, compute_grader_version

SCRIPTS = ["setup.sh", "run_autograder"]
ZIP_SYSTEM_UNIX = 3
ZIP_EXECUTABLE_ATTRIBUTES = 0o100755 << 16
EXCLUDED_DEPENDENCIES = ["jupyterlab", "pyseccomp"]


def write_package(course_directory: CourseDirectory) -> None:
    """Write the Gradescope autograder ZIP for the course in `course_directory`."""
    job = GradingJob.from_directory(
        course_directory, DEFAULT_TIMEOUT, is_sandboxed=True, private_paths=[], sandbox=WASM_SANDBOX
    )
    text_files = {
        "course.json": serialize_job(job),
        "python-version.txt": f"{sys.version_info.major}.{sys.version_info.minor}\n",
        "requirements.txt": render_requirements(),
        "unfinished.json": json.dumps(create_ungraded_results(UNFINISHED_REASON)),
    }
    files = {name: text.encode() for name, text in text_files.items()}
    for name, path in list_files(PACKAGE).items():
        if not name.startswith("material/"):  # an installed copy's notebooks
            files[f"helpers/{name}"] = path.read_bytes()
    write_atomically(course_directory.gradescope_archive, append_scripts(create_zip(files)))


def append_scripts(package: bytes) -> bytes:
    """Return the ZIP `package` with `SCRIPTS` added, executable even if built on Windows."""
    buffer = io.BytesIO(package)
    with zipfile.ZipFile(buffer, "a") as archive:
        for name in SCRIPTS:
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = ZIP_SYSTEM_UNIX, ZIP_EXECUTABLE_ATTRIBUTES
            archive.writestr(entry, Path(__file__).with_name(name).read_text("utf-8"))
    return buffer.getvalue()


def serialize_job(job: GradingJob) -> str:
    """Return `job` as JSON, with its files in Base64."""
    files = {name: base64.b64encode(content).decode() for name, content in job.files.items()}
    return json.dumps(asdict(job) | {"files": files})


def deserialize_job(text: str, private_paths: list[Path]) -> GradingJob:
    """Parse the JSON `text` from `serialize_job`, with local `private_paths` and version."""
    fields = json.loads(text)
    files = {name: base64.b64decode(content) for name, content in fields["files"].items()}
    return GradingJob(
        **fields
        | {"files": files, "private_paths": private_paths, "version": compute_grader_version()}
    )


def render_requirements() -> str:
    """Return requirements.txt, pinned to the versions with which the solutions were verified."""
    requirements = importlib.metadata.requires("logreg-course") or []
    names = [re.split(r"[^\w-]", line)[0] for line in requirements if "extra ==" not in line]
    included_names = [name for name in names if name not in EXCLUDED_DEPENDENCIES]
    return "".join(f"{name}=={importlib.metadata.version(name)}\n" for name in included_names)
