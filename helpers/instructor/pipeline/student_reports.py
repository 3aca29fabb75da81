"""Write the per-student reports. They are derived data, so a deleted one is regenerated."""

import contextlib
import shutil
from dataclasses import replace
from pathlib import Path

from helpers.files import compute_digest, list_files, write_atomically
from helpers.instructor.course_directory import ASSIGNMENT
from helpers.instructor.lms import Student
from helpers.instructor.nbgrader_adapter import (
    Gradebook,
    GradebookEntry,
    GradebookSnapshot,
    create_autograded_notebook,
    create_snapshot,
    get_autograded_directory,
    render_marking_guides,
    write_feedback,
)
from helpers.instructor.pipeline.class_state import ClassState
from helpers.instructor.reports import (
    IMAGE_DIRECTORY,
    TEMPLATE_DIRECTORY,
    GradingRequest,
    PendingRow,
    StudentSummary,
    get_feedback_path,
    iter_grading_requests,
    read_prompts,
    summarize_grade,
)
from helpers.instructor.scoring import MISSING, StudentGrade


class StudentReportWriter:
    """Writes the feedback pages, autograded notebooks and gradebook entries that are outdated."""

    def __init__(self, class_state: ClassState, gradebook: Gradebook, job_digest: str) -> None:
        self.class_state, self.gradebook = class_state, gradebook
        course_directory = class_state.course_directory
        self.root, self.secret = course_directory.root, course_directory.load_secret()
        templates = [path.read_bytes() for path in list_files(TEMPLATE_DIRECTORY).values()]
        self.course_fingerprint = compute_digest(job_digest, repr(class_state.settings), *templates)
        self.prompts = read_prompts(course_directory.pristine_release, class_state.assignment)
        self.marking_guides = render_marking_guides(class_state.assignment)
        self.pending_snapshots: list[tuple[Student, GradebookSnapshot]] = []
        self.deferred_ids: set[str] = set()  # students whose notebooks write_gradebook writes

    def write_reports(
        self, entries: dict[str, GradebookEntry], unchanged_fingerprints: set[str]
    ) -> list[StudentSummary]:
        """Write each outdated or incomplete report, commit, and return every student's summary.

        `entries` is the gradebook's content when the manual grades were imported, and
        `unchanged_fingerprints` identifies the snapshots that matched it.
        """
        database, summaries = self.class_state.database, []
        self.remove_renamed_directories()
        for student in self.class_state.students:
            directory_name = self.class_state.directory_names[student.id]
            inputs = [student, directory_name, self.class_state.get_manual_grades(student.id)]
            fingerprint = compute_digest(self.course_fingerprint, ascii(inputs))
            summary = database.summaries.get(student.id)
            if (
                summary is None
                or summary.fingerprint != fingerprint
                or not self.has_all_reports(summary, fingerprint in unchanged_fingerprints)
            ):
                summary = self.write_student(student, fingerprint)
                database.summaries.put(student.id, summary)
            summaries.append(summary)
        self.write_gradebook(entries)
        database.commit()
        return summaries

    def remove_renamed_directories(self) -> None:
        """Remove the reports under each student's previous directory name.

        This must precede all writes, because one student's old name may be another's new name.
        """
        for student_id, directory_name in self.class_state.directory_names.items():
            snapshot = self.gradebook.read_snapshot(student_id)
            if snapshot and (old_name := snapshot.directory_name or student_id) != directory_name:
                remove_student_reports(self.root, old_name)

    def has_all_reports(self, summary: StudentSummary, is_in_gradebook: bool) -> bool:
        """Return whether every file and gradebook entry for `summary` exists."""
        if summary.status == MISSING:
            return True
        notebook_directory = get_autograded_directory(self.root, summary.directory_name)
        return (
            is_in_gradebook
            and all((self.root / IMAGE_DIRECTORY / name).exists() for name in summary.image_files)
            and get_feedback_path(self.root, summary.directory_name).exists()
            and notebook_directory.is_dir()
            and len(list(notebook_directory.iterdir())) >= len(self.class_state.assignment.lessons)
        )

    def write_student(self, student: Student, fingerprint: str) -> StudentSummary:
        """Write the files of `student`, queue their gradebook entry, and return their summary.

        `fingerprint` is the digest of the inputs, by which a later run detects changes.
        """
        class_state, assignment = self.class_state, self.class_state.assignment
        manual_grades = class_state.get_manual_grades(student.id)
        student_grade = class_state.compute_grade(student, manual_grades)
        directory_name = class_state.directory_names[student.id]
        summary = summarize_grade(student_grade, assignment, directory_name)
        summary.fingerprint = fingerprint
        for other_id in student.other_ids:
            remove_student_reports(self.root, class_state.directory_names[other_id])
        if student_grade.status == MISSING:
            return summary
        write_feedback(
            self.root, student_grade, assignment, class_state.directory_names, self.prompts
        )
        snapshot = create_snapshot(student_grade, manual_grades)
        snapshot.fingerprint, snapshot.directory_name = fingerprint, directory_name
        previous_snapshot = self.gradebook.read_snapshot(student.id) or GradebookSnapshot()
        # If Formgrader showed a new answer with the old rows, a grade would go to the old answer.
        if previous_snapshot.find_changed_keys(snapshot):
            self.deferred_ids.add(student.id)
        else:
            self.write_notebooks(student_grade)
        class_state.database.manual_grades.put(student.id, manual_grades)
        self.pending_snapshots.append((student, snapshot))
        for request, images in iter_grading_requests(student_grade, manual_grades):
            request_id = self.register_request(request)
            summary.pending_rows.append(
                PendingRow(request_id, request.key, request.text, request.note)
            )
            for image in images:
                write_atomically(self.root / IMAGE_DIRECTORY / image.filename, image.decode())
                summary.image_files.append(image.filename)
        return summary

    def write_notebooks(self, student_grade: StudentGrade) -> None:
        """Write the notebooks that Formgrader displays for `student_grade`."""
        directory_name = self.class_state.directory_names[student_grade.student.id]
        directory = get_autograded_directory(self.root, directory_name)
        for lesson in self.class_state.assignment.lessons:
            notebook = create_autograded_notebook(lesson, student_grade, self.marking_guides)
            write_atomically(directory / f"{lesson.name}.ipynb", notebook)

    def register_request(self, request: GradingRequest) -> str:
        """Store `request` under an id that no answered request has, and return that id."""
        table = self.class_state.database.grading_requests
        while (stored := table.get(request.compute_id(self.secret))) and stored.is_answered:
            request = replace(request, round_number=request.round_number + 1)
        request_id = request.compute_id(self.secret)
        if not stored:
            table.put(request_id, request)
        return request_id

    def write_gradebook(self, entries: dict[str, GradebookEntry]) -> None:
        """Write the queued snapshots, except for students whose rows no longer match `entries`."""
        if not self.pending_snapshots:
            return
        self.gradebook.begin_write()
        current_entries = self.gradebook.read_entries()
        for student, snapshot in self.pending_snapshots:
            gradebook_ids = map(self.gradebook.get_gradebook_id, [student.id, *student.other_ids])
            # A grade that was entered during this run is left for the next run to import.
            if all(current_entries.get(key) == entries.get(key) for key in gradebook_ids):
                self.gradebook.write_student(student.id, student.name, snapshot)
                if student.id in self.deferred_ids:
                    manual_grades = self.class_state.get_manual_grades(student.id)
                    self.write_notebooks(self.class_state.compute_grade(student, manual_grades))
                for other_id in student.other_ids:
                    self.gradebook.delete_student(other_id)
        self.gradebook.commit()


def remove_student_reports(root: Path, directory_name: str) -> None:
    """Remove this assignment's reports for `directory_name` from the course at `root`.

    Files of other assignments in the same directories are kept.
    """
    feedback_path = get_feedback_path(root, directory_name)
    with contextlib.suppress(OSError):
        feedback_path.unlink()
    for directory in (
        feedback_path.with_name(ASSIGNMENT),
        get_autograded_directory(root, directory_name),
    ):
        shutil.rmtree(directory, ignore_errors=True)
        with contextlib.suppress(OSError):  # raised if the parent is not empty
            directory.parent.rmdir()
