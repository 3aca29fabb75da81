"""`logreg grade` as a sequence of stages, which `STAGES` lists in order."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from helpers.errors import CourseError
from helpers.execution import DEFAULT_TIMEOUT
from helpers.files import find_unused_path, write_atomically
from helpers.instructor.course_directory import CourseDirectory
from helpers.instructor.lms import GradeSheet, LmsExport, open_export, read_sheet
from helpers.instructor.nbgrader_adapter import Gradebook, GradebookEntry, write_nbgrader_config
from helpers.instructor.pipeline.class_reports import (
    add_class_notes,
    describe_lowered_totals,
    describe_statuses,
    write_class_reports,
)
from helpers.instructor.pipeline.class_state import ClassState
from helpers.instructor.pipeline.deletion import delete_student_data
from helpers.instructor.pipeline.grading_replies import GradingReply, read_grading_replies
from helpers.instructor.pipeline.ingest import (
    ingest_export,
    ingest_sheet,
    record_sheet_times,
    validate_same_class,
)
from helpers.instructor.pipeline.manual_grades import (
    import_formgrader_entries,
    import_grading_replies,
)
from helpers.instructor.pipeline.scheduler import Scheduler
from helpers.instructor.pipeline.student_reports import StudentReportWriter
from helpers.instructor.pipeline.upload import (
    CHANGES_FILE,
    UPLOAD_FILE,
    collect_upload_grades,
    describe_upload,
    remove_outdated_upload,
    write_upload,
)
from helpers.instructor.reports import StudentSummary
from helpers.instructor.scoring import FORMAT_1_PREFIX
from helpers.instructor.settings import Settings, read_settings
from helpers.instructor.storage import GRADEBOOK_SNAPSHOT, Database, migrate_format_1
from helpers.instructor.workers import GradingJob, open_dask_pool, open_local_pool
from helpers.parsing import Assignment, read_assignment


@dataclass
class GradeOptions:
    """The arguments of `logreg grade`. Each field has the name of its argparse destination."""

    submissions: Path | None
    course: Path
    marks_paths: list[Path]
    sheet: Path | None
    column: str | None
    overwrite: bool
    deleted_ids: list[str]
    renamed_ids: list[str]
    worker_count: int | None
    cpu_timeout: int | None
    scheduler_address: str | None
    sandbox: str | None
    unconfined: bool


@dataclass
class PipelineContext:
    """The state that the stages of one run share."""

    options: GradeOptions
    course_directory: CourseDirectory
    export: LmsExport | None
    database: Database
    gradebook: Gradebook
    assignment: Assignment
    settings: Settings
    pool_stack: contextlib.ExitStack  # keeps the worker pool open across stages

    # Set by read_input_files.
    sheet: GradeSheet | None = field(init=False)
    replies: list[GradingReply] = field(init=False)
    # Set by create_grading_job and start_workers.
    job: GradingJob = field(init=False)
    scheduler: Scheduler = field(init=False)
    # Set by load_students.
    class_state: ClassState = field(init=False)
    # Set by import_manual_grades.
    gradebook_entries: dict[str, GradebookEntry] = field(init=False)
    unchanged_fingerprints: set[str] = field(init=False)
    # Set by write_reports.
    summaries: list[StudentSummary] = field(init=False)
    output_names: list[str] = field(init=False)

    def load_class_state(self) -> ClassState:
        """Return the students that the database currently contains."""
        return ClassState(self.course_directory, self.database, self.assignment, self.settings)


def read_input_files(context: PipelineContext) -> None:
    """Parse the grade sheet and the marks files first, so that an invalid one changes nothing."""
    options, root = context.options, context.course_directory.root
    context.sheet = None
    if options.sheet:
        context.sheet = read_sheet(
            options.sheet, options.column, context.database.sheet_column.get()
        )
    # The course's marks.csv is always imported and backed up, because this run overwrites it.
    marks_path = root / "marks.csv"
    context.replies = read_grading_replies(marks_path) if marks_path.exists() else []
    if context.replies:
        backup_path = find_unused_path(root / "replaced" / marks_path.name)
        write_atomically(backup_path, marks_path.read_bytes())
    for path in options.marks_paths:
        if path.resolve() != marks_path:
            context.replies += read_grading_replies(path)


def migrate_storage(context: PipelineContext) -> Iterator[str]:
    """Migrate a format 1 course directory, or report that the gradebook was recreated."""
    course_directory, database, gradebook = (
        context.course_directory,
        context.database,
        context.gradebook,
    )
    if course_directory.format_1_results.exists():
        result_count = migrate_format_1(course_directory, database, gradebook, context.assignment)
        yield f"Took over {result_count} results, with their marks, from an earlier version."
    elif gradebook.is_new and database.manual_grades.read_all():
        yield "The gradebook is new. It gets the marks as they were at the last `logreg grade`."


def delete_students(context: PipelineContext) -> Iterator[str]:
    """Delete the data of the students that `--forget` names."""
    if student_ids := context.options.deleted_ids:
        delete_student_data(context.load_class_state(), context.gradebook, student_ids)
        yield f"Forgot the attempts and marks of {', '.join(student_ids)}."


def create_grading_job(context: PipelineContext) -> None:
    """Create the workers' job, and store its CPU timeout as the default for later runs."""
    options, course_directory = context.options, context.course_directory
    cpu_timeout = options.cpu_timeout or context.database.cpu_timeout.get() or DEFAULT_TIMEOUT
    context.database.cpu_timeout.put(cpu_timeout)
    private_paths = [
        path.resolve() for path in (course_directory.root, options.submissions) if path
    ]
    context.job = GradingJob.from_directory(
        course_directory,
        cpu_timeout,
        not options.unconfined,
        private_paths,
        sandbox=options.sandbox,
    )


def match_students(context: PipelineContext) -> None:
    """Validate that the export and the sheet are for this class, and copy the sheet's times."""
    validate_same_class(
        context.database, context.export, context.sheet, context.options.renamed_ids
    )
    if context.export and context.sheet:
        record_sheet_times(context.export, context.sheet)


def start_workers(context: PipelineContext) -> None:
    """Open the Dask pool or the local pool, and create its scheduler."""
    if address := context.options.scheduler_address:
        pool = context.pool_stack.enter_context(open_dask_pool(context.job, address))
    else:
        pool = context.pool_stack.enter_context(
            open_local_pool(context.job, context.options.worker_count)
        )
    context.scheduler = Scheduler(context.database, context.job, pool)


def ingest_submissions(context: PipelineContext) -> Iterator[str]:
    """Autograde and store the export's attempts, and store the sheet's roster."""
    if context.export:
        yield from ingest_export(context.database, context.scheduler, context.export)
    if context.sheet:
        ingest_sheet(context.database, context.sheet)
    context.database.commit()


def autograde_stale_attempts(context: PipelineContext) -> Iterator[str]:
    """Autograde the stored attempts that have no result for the current job."""
    files_ids = {attempt.files_id for attempt in context.database.list_attempts()}
    stale_ids = [
        files_id
        for files_id in sorted(files_ids)
        if context.scheduler.needs_grading(files_id) and not files_id.startswith(FORMAT_1_PREFIX)
    ]
    context.scheduler.grade_submissions(stale_ids, len(stale_ids), "Grading again")
    if stale_ids:
        yield f"Stored attempts graded again, as the course has changed: {len(stale_ids)}."


def stop_workers(context: PipelineContext) -> None:
    """Close the worker pool."""
    context.pool_stack.close()


def load_students(context: PipelineContext) -> None:
    """Load the class. Raise CourseError if it is empty, unless `--forget` was passed."""
    context.class_state = context.load_class_state()
    if not context.class_state.students and not context.options.deleted_ids:
        root = context.course_directory.root
        raise CourseError(f"{root} has no stored submissions. Pass the SUBMISSIONS argument.")


def import_manual_grades(context: PipelineContext) -> Iterator[str]:
    """Store the manual grades from Formgrader, and then those from the marks files."""
    context.gradebook_entries = context.gradebook.read_entries()
    context.unchanged_fingerprints = import_formgrader_entries(
        context.class_state, context.gradebook, context.gradebook_entries
    )
    yield from import_grading_replies(context.class_state, context.replies)


def write_reports(context: PipelineContext) -> Iterator[str]:
    """Write the student reports and the class reports, and yield a summary of the grades."""
    class_state = context.class_state
    writer = StudentReportWriter(class_state, context.gradebook, context.job.digest)
    previous_totals = {
        student_id: summary.total
        for student_id, summary in context.database.summaries.read_all().items()
    }
    summaries = writer.write_reports(context.gradebook_entries, context.unchanged_fingerprints)
    context.summaries = add_class_notes(summaries, class_state)
    context.output_names = write_class_reports(context.summaries, class_state)
    yield from describe_statuses(context.summaries, class_state)
    yield from describe_lowered_totals(context.summaries, previous_totals)


def write_lms_upload(context: PipelineContext) -> Iterator[str]:
    """Write upload.csv from the sheet. Without a sheet, remove an outdated upload.csv."""
    root, database = context.course_directory.root, context.database
    upload_grades = collect_upload_grades(context.summaries, context.assignment.max_points)
    if context.sheet:
        upload = write_upload(
            root, database, context.sheet, upload_grades, context.options.overwrite
        )
        yield from describe_upload(upload, context.summaries)
        context.output_names += [UPLOAD_FILE, CHANGES_FILE]
    else:
        yield from remove_outdated_upload(root, database, upload_grades)


def list_outputs(context: PipelineContext) -> Iterator[str]:
    """Yield a message that names the files and directories written."""
    yield f"In {context.course_directory.root}: {', '.join(context.output_names)}, feedback/."


type Stage = Callable[[PipelineContext], Iterator[str] | None]  # may yield messages

STAGES: tuple[Stage, ...] = (
    read_input_files,
    migrate_storage,
    delete_students,
    create_grading_job,
    match_students,
    start_workers,
    ingest_submissions,
    autograde_stale_attempts,
    stop_workers,
    load_students,
    import_manual_grades,
    write_reports,
    write_lms_upload,
    list_outputs,
)


def run_pipeline(options: GradeOptions) -> Iterator[str]:
    """Lock the course, run `STAGES` with `options`, and yield each message for the instructor."""
    course_directory = CourseDirectory(options.course)
    validate_options(options, course_directory)
    with contextlib.ExitStack() as stack:
        export = (
            stack.enter_context(open_export(options.submissions)) if options.submissions else None
        )
        stack.enter_context(course_directory.lock())
        yield from update_release(course_directory)
        try:
            database = stack.enter_context(contextlib.closing(Database(course_directory.database)))
            codec = GRADEBOOK_SNAPSHOT
            gradebook = Gradebook(course_directory.gradebook, codec.encode, codec.decode)
            stack.callback(gradebook.close)
            assignment = read_assignment(course_directory.source)
            settings = read_settings(course_directory.root)
            with contextlib.ExitStack() as pool_stack:
                context = PipelineContext(
                    options,
                    course_directory,
                    export,
                    database,
                    gradebook,
                    assignment,
                    settings,
                    pool_stack,
                )
                for stage in STAGES:
                    yield from stage(context) or ()
        except sqlite3.Error as error:
            raise CourseError(
                f"Cannot use {course_directory.gradebook} or {course_directory.database}: {error}."
            ) from None


def validate_options(options: GradeOptions, course_directory: CourseDirectory) -> None:
    """Raise CourseError if `options` conflict with each other or with `course_directory`."""
    submissions, root = options.submissions, course_directory.root
    if submissions and root.is_relative_to(submissions.resolve()):
        raise CourseError(
            f"The course directory {root} is inside the submissions directory {submissions}. "
            "Use separate directories."
        )
    if submissions and CourseDirectory(submissions).source.is_dir():
        raise CourseError(
            f"{submissions} is a course directory. The first argument must be the submissions."
        )
    if not course_directory.exists() and (options.marks_paths or not submissions):
        raise CourseError(f"There is no course in {root}. Check the value of --course.")
    if (options.column or options.overwrite) and not options.sheet:
        raise CourseError("--column and --overwrite require --sheet.")


def update_release(course_directory: CourseDirectory) -> Iterator[str]:
    """Release `course_directory` if it is new or its source has changed, and yield a message.

    Raise CourseError if a course that was graded before has no gradebook.
    """
    was_graded = course_directory.database.exists() or course_directory.format_1_results.exists()
    if was_graded and not course_directory.gradebook.exists():
        raise CourseError(
            f"{course_directory.gradebook} is missing, with any manual grades entered in "
            "Formgrader since the last `logreg grade`. Restore the file, or run `logreg release` "
            "to continue without those grades."
        )
    if not course_directory.is_released():
        from helpers.instructor.release import refresh_release  # nbgrader is slow to import

        is_new = not course_directory.source.exists()
        refresh_release(course_directory)
        if is_new:
            yield f"There was no course in {course_directory.root}, so a new one is made."
        else:
            archives = course_directory.handout, course_directory.gradescope_archive
            rebuilt_names = [path.name for path in archives if path.exists()]
            yield f"Made anew, as the source has changed: {', '.join(rebuilt_names)}."
    write_nbgrader_config(course_directory)
