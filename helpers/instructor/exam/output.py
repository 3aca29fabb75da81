"""Write an exam's papers, key and question banks."""

import re
from pathlib import Path
from string import ascii_uppercase

import jinja2

from helpers.checker import render_text
from helpers.errors import CourseError
from helpers.exercises.private import load_course_exercises, read_exercise_files
from helpers.exercises.private.questions import list_course_templates
from helpers.files import create_zip, write_atomically
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.exam.composition import Exam, compose_exam
from helpers.parsing import read_sources

EXAM_DIRECTORY = "exam"  # in the course directory
INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.globals["letters"] = ascii_uppercase
ENVIRONMENT.filters["render_text"] = render_text


def render_files(exam: Exam) -> dict[str, bytes]:
    """Return the content of each of `exam`'s files, by filename."""
    quiz_id = f"logreg_{exam.id}"

    def render(name: str) -> bytes:
        text = ENVIRONMENT.get_template(name).render(exam=exam, quiz_id=quiz_id)
        return INVALID_XML_CHARACTER.sub("\ufffd", text).encode()

    # Canvas finds a quiz's settings only at this path.
    package = {
        "imsmanifest.xml": render("canvas_manifest.xml"),
        f"{quiz_id}/{quiz_id}.xml": render("canvas_quiz.xml"),
        f"{quiz_id}/assessment_meta.xml": render("canvas_settings.xml"),
    }
    files = {name: render(name) for name in ["papers.html", "key.html", "moodle.xml"]}
    return files | {"canvas-qti.zip": create_zip(package)}


def write_exam(root: Path, variant_count: int) -> str:
    """Write `variant_count` variants of an exam for the course in `root`, and return a summary."""
    course = CourseDirectory(root)
    if not course.source.is_dir():
        raise CourseError(f"{root} is not a course directory. Create one with `logreg release`.")
    with course.lock():
        sources = read_sources(course.source)
        exercises = load_course_exercises(sources, read_exercise_files(course.root))
        lessons = list_course_templates(sources, exercises)
        exam = compose_exam(lessons, course.load_secret(), variant_count)
        if not exam.templates:
            raise CourseError(
                f"The notebooks in {course.source} check no exercise that gives a question. "
                "See docs/exams.md."
            )
        directory, files = course.root / EXAM_DIRECTORY, render_files(exam)
        for name, content in files.items():
            write_atomically(directory / name, content)
    lines = [
        f"Exam {exam.id}. Variants: {variant_count}. Minutes: {exam.minutes}. Questions:",
        *(f"  {n}. {lessons[item]}, {item.name}" for n, item in enumerate(exam.templates, 1)),
        f"In {directory}: {', '.join(files)}. Post none of them.",
    ]
    return "\n".join(lines)
