"""Grade all questions of one submission, and collect its notes and review reasons."""

from dataclasses import replace

from helpers.autograder.grader import Grader
from helpers.autograder.results import QuestionResult, SubmissionResult
from helpers.checker import ENDLESS_LOOP, OUT_OF_MEMORY, STOPPED, USES_THE_REFERENCE
from helpers.parsing import (
    CellMatcher,
    Lesson,
    SubmissionFiles,
    SubmittedNotebook,
    is_document,
    truncate_text,
)

MAX_PRINTED_LENGTH = 2**20
MAX_ANSWER_LENGTH = 50_000
MAX_MESSAGE_LENGTH = 2000
MAX_ADDED_CELL_COUNT = 200
MAX_LISTED_FILE_COUNT = 5
COPY_SEPARATOR = "\n\n(In another copy:)\n\n"
# A failure with one of these also gets a note for the instructor.
NOTED_DIAGNOSTIC_IDS = (STOPPED, ENDLESS_LOOP, OUT_OF_MEMORY, USES_THE_REFERENCE)


def grade_submission(
    submission: SubmissionFiles, grader: Grader, released_files: list[str]
) -> SubmissionResult:
    """Return the result to store for `submission`, whose files `grader` has.

    `released_files` are the names of the files that the course released beside its notebooks.
    """
    builder = ResultBuilder(submission, grader, released_files)
    for lesson in grader.config.matcher.lessons:
        builder.grade_lesson(lesson)
    builder.flag_unread_files()
    builder.add_file_notes()
    return builder.result


class ResultBuilder:
    """Accumulates the `result` of one submission."""

    def __init__(
        self, submission: SubmissionFiles, grader: Grader, released_files: list[str]
    ) -> None:
        self.submission, self.grader = submission, grader
        self.matcher, self.discovery = grader.config.matcher, grader.discovery
        self.used_files: set[str] = set()
        released_suffixes = tuple(f"/{name}" for name in released_files)
        documents = [
            path
            for path in submission.other_paths
            if is_document(path) and not f"/{path}".endswith(released_suffixes)
        ]
        self.result = SubmissionResult(
            is_submitted=not submission.is_empty, documents=documents[:MAX_LISTED_FILE_COUNT]
        )

    def grade_lesson(self, lesson: Lesson) -> None:
        """Record the scores, the written answers and the added cells of `lesson`."""
        copies = self.discovery.notebooks_by_lesson.get(lesson.name, [])
        selected = []  # for each attempted question, the notebook whose answer counts
        for question in lesson.autograded_questions:
            question_result = self.grader.grade_question(lesson, question)
            self.record_question(question_result)
            if question_result.notebook:
                selected.append(question_result.notebook)
        if len(copies) > 1 and selected:
            paths = ", ".join(dict.fromkeys(notebook.path for notebook in selected))
            self.add_note(f"{len(copies)} copies of {lesson.name}: graded the best, {paths}")
        self.record_written_answers(lesson, copies or selected)
        if notebooks := [*selected, *copies]:
            self.used_files |= {notebook.path for notebook in notebooks}
            self.result.lessons.append(lesson.name)
            self.result.added_cells[lesson.name] = list_added_cells(
                self.matcher.cell_matchers[lesson.name], notebooks[0], self.result.answers
            )

    def record_question(self, question_result: QuestionResult) -> None:
        """Record the code, and each test's score and failure, from `question_result`."""
        result, question = self.result, question_result.question
        for test, test_result in question_result.tests.items():
            result.answers[test.key] = question_result.code[:MAX_ANSWER_LENGTH]
            result.scores[test.key] = test_result.points
            if not (failure := test_result.failure):
                continue
            message = failure.message[:MAX_MESSAGE_LENGTH]
            result.failures[test.key] = replace(failure, message=message)
            if reason := question_result.review_reason:
                result.scores[test.key] = None
                result.review_reasons.setdefault(reason, []).append(test.key)
            elif failure.diagnostic_id in NOTED_DIAGNOSTIC_IDS:
                first_line = message.partition("\n")[0]
                self.add_note(f"{question.title}: {first_line.rstrip('.')}")
        if question_result.printed_length > MAX_PRINTED_LENGTH:
            self.add_note(f"{question.title} prints a great deal, which was cut")
        if question_result.definition_rank[1] > 1:
            self.add_note(question_result.selection_note)
        notebook = question_result.notebook
        if notebook and notebook.path in self.discovery.solution_files:
            result.copied_questions.append(question.name)

    def record_written_answers(self, lesson: Lesson, notebooks: list[SubmittedNotebook]) -> None:
        """Record the text in `notebooks` for each manually graded cell of `lesson`."""
        result = self.result
        solutions = {cell.id: cell for cell in lesson.written_cells}
        for cell in lesson.scored_cells:
            if not cell.is_manual:
                continue
            solution = solutions.get(cell.question_name)  # a task has no answer cell
            answers = [
                self.matcher.find_written_answer(lesson, solution, notebook)
                for notebook in notebooks
                if solution
            ]
            texts = list(dict.fromkeys(filter(None, answers)))
            result.answers[cell.key] = truncate_text(COPY_SEPARATOR.join(texts), MAX_ANSWER_LENGTH)
            needs_manual_grade = texts or result.documents or (notebooks and not solution)
            result.scores[cell.key] = None if needs_manual_grade else 0

    def flag_unread_files(self) -> None:
        """Request a review for each file that was not read, and may hold answers."""
        submission, discovery, result = self.submission, self.discovery, self.result
        all_lessons = list(self.matcher.cell_matchers)
        for unreadable in discovery.unreadable_files:
            self.request_review(
                f"{unreadable.path} {unreadable.reason}",
                unreadable.lessons or all_lessons,
                include_failures=bool(unreadable.lessons),
            )
        for error in submission.errors:
            self.request_review(error, all_lessons)
        has_read_error = bool(discovery.unreadable_files or submission.errors)
        has_pass = any(question_result.passed for question_result in self.grader.results.values())
        result.is_recognized = bool(discovery.notebooks_by_lesson) or has_pass or has_read_error
        if result.is_submitted and not (result.lessons or has_read_error):
            self.request_review("none of the files is a notebook of this course", all_lessons)
        for lesson in self.list_incomplete_lessons():
            if any(lesson in self.matcher.guess_lessons(path) for path in submission.other_paths):
                reason = f"answers of {lesson} may be in a file that is not a notebook"
                self.request_review(reason, [lesson])

    def add_file_notes(self) -> None:
        """Add notes on solution files, unused files and missing lessons."""
        discovery, result = self.discovery, self.result
        if discovery.solution_files:
            self.add_note("some files have the markers of the course's own solutions")
        known_files = {*self.used_files, *discovery.solution_files}
        for notebook in discovery.notebooks:
            if notebook.path not in known_files and not notebook.path.endswith(".py"):
                self.add_note(f"{notebook.path} is not one of the lessons")
        submitted_lessons = set(result.lessons).union(
            *(unreadable.lessons for unreadable in discovery.unreadable_files)
        )
        missing = [name for name in self.list_incomplete_lessons() if name not in submitted_lessons]
        if missing and result.is_submitted:
            self.add_note(f"not handed in: {', '.join(missing)}")
        if paths := self.submission.other_paths:
            listed = ", ".join(paths[:MAX_LISTED_FILE_COUNT])
            omitted_count = len(paths) - MAX_LISTED_FILE_COUNT
            suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
            self.add_note(f"not notebooks, so not read: {listed}{suffix}")

    def list_incomplete_lessons(self) -> list[str]:
        """Return the names of the lessons with an autograded question that is not attempted."""
        return [
            lesson.name
            for lesson in self.matcher.lessons
            if any(
                not self.result.answers[question.tests[0].key]
                for question in lesson.autograded_questions
            )
        ]

    def request_review(
        self, reason: str, lessons: list[str], include_failures: bool = False
    ) -> None:
        """Flag the blank answers of `lessons` with `reason`, or add it as a note if there are none.

        An unread file may hold those answers, so they get no score instead of a zero. With
        `include_failures`, the failed tests are flagged too.
        """
        result = self.result
        keys = [
            cell.key
            for name in lessons
            for cell in self.matcher.cell_matchers[name].lesson.scored_cells
        ]
        blank_keys = [key for key in keys if not result.answers[key]]
        for key in blank_keys:
            result.scores[key] = None
            result.failures.pop(key, None)
        failed_keys = [key for key in keys if key in result.failures] if include_failures else []
        if blank_keys or failed_keys:
            result.review_reasons[reason] = blank_keys + failed_keys
        else:
            self.add_note(reason)

    def add_note(self, text: str) -> None:
        if text not in self.result.notes:
            self.result.notes.append(text)


def list_added_cells(
    matcher: CellMatcher, notebook: SubmittedNotebook, answers: dict[str, str]
) -> list[list[str]]:
    """Return the student's cells in `notebook` that are not part of `answers`.

    Each is [id of the lesson's cell that it follows, cell type, source].
    """
    lesson = matcher.lesson
    normalized_answers = " ".join(
        word for cell in lesson.scored_cells for word in answers[cell.key].split()
    )
    added_cells, previous_id = [], ""
    for cell in notebook.content.cells[: len(lesson.cells) + MAX_ADDED_CELL_COUNT]:
        index = matcher.find_index(cell)
        if index is not None:
            previous_id = lesson.cells[index].id
        is_new = matcher.is_student_cell(cell) and cell.normalized_source not in normalized_answers
        is_edited_code = cell.cell_type == "code" and "helpers.example(" not in cell.source
        if is_new and (index is None or is_edited_code):
            added_cells.append([previous_id, cell.cell_type, cell.source[:MAX_ANSWER_LENGTH]])
    return added_cells
