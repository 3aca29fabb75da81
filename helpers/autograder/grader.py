"""The rule that decides a grade.

A notebook's cells are run from the top, in a fresh process. A question passes at its tests, or else
after the last cell that the student wrote; with the reference for earlier exercises, or else with
the student's own. Each retry follows every failure that it could change. The best result counts.
"""

from collections.abc import Iterator, Mapping

from helpers.autograder.config import GraderConfig
from helpers.autograder.results import QuestionResult, fail_all_tests
from helpers.autograder.review import add_feedback, add_review_reason
from helpers.autograder.runs import (
    DependencySource,
    RunnableNotebook,
    RunOptions,
    list_distinct_notebooks,
)
from helpers.checker import NOT_ATTEMPTED
from helpers.execution import Definition
from helpers.parsing import Lesson, Question, SubmittedNotebook

MAX_VERSION_COUNT = 8  # of one lesson, in different files


class Grader:
    """Grades the `files` of one submission under `config`, each question on first request."""

    def __init__(self, config: GraderConfig, files: Mapping[str, bytes]) -> None:
        self.config = config
        self.discovery = config.matcher.match_notebooks(files)
        self.results: dict[Question, QuestionResult] = {}
        self.notebooks: dict[tuple[Lesson, SubmittedNotebook], RunnableNotebook] = {}
        config.executor.start_submission()

    def grade_question(self, lesson: Lesson, question: Question) -> QuestionResult:
        """Return the best result of `question` in the copies of `lesson`, or else in any file."""
        if question not in self.results:
            copies = self.discovery.notebooks_by_lesson.get(lesson.name, [])
            self.results[question] = (
                self.grade_files(lesson, question, copies)
                or self.grade_files(
                    lesson, question, self.discovery.find_other_notebooks(lesson, question)
                )
                or fail_all_tests(question, NOT_ATTEMPTED)
            )
        return self.results[question]

    def grade_exercise(self, name: str) -> QuestionResult | None:
        """Return the result of the built-in exercise `name`, or None if it is not assigned."""
        for lesson in self.config.matcher.lessons:
            for question in lesson.autograded_questions:
                if name in question.exercises:
                    return self.grade_question(lesson, question)
        return None

    def grade_files(
        self, lesson: Lesson, question: Question, files: list[SubmittedNotebook]
    ) -> QuestionResult | None:
        """Return the best result in `files`, or None if none of them attempts `question`."""
        notebooks = list_distinct_notebooks([self.get_notebook(lesson, file) for file in files])
        results = [grade_answer(notebook, question) for notebook in notebooks[:MAX_VERSION_COUNT]]
        if not (results := [result for result in results if result.is_attempted]):
            return None
        best = select_best_result(results)
        best.other_files = [
            result.notebook.path for result in results if result.notebook and result is not best
        ]
        if len(notebooks) > MAX_VERSION_COUNT and not best.passed:
            count = f"{MAX_VERSION_COUNT} of {len(notebooks)}"
            best.review_reason = f"only {count} versions of {question.title} were graded"
        return best

    def get_notebook(self, lesson: Lesson, file: SubmittedNotebook) -> RunnableNotebook:
        if (lesson, file) not in self.notebooks:
            notebook = RunnableNotebook(self.config, lesson, file, self.get_definition)
            self.notebooks[lesson, file] = notebook
        return self.notebooks[lesson, file]

    def get_definition(self, exercise: str) -> Definition | None:
        """Return the student's definition of `exercise`, if it passes."""
        result = self.grade_exercise(exercise)
        return result.definition if result and result.passed else None


def grade_answer(notebook: RunnableNotebook, question: Question) -> QuestionResult:
    """Return the result of `question` in `notebook`, after any retries."""
    if len(notebook.lesson.autograded_questions) > 1 and notebook.shared_results[question].passed:
        return notebook.shared_results[question]  # one run serves all that pass at their tests

    results: dict[RunOptions, QuestionResult] = {}
    for options in iter_run_options(notebook, question):
        is_blank = not any(result.is_attempted for result in results.values())
        if options.dependencies is DependencySource.SOURCE and is_blank:
            break  # the source's cells must not answer for the student
        results[options] = result = notebook.run_tests([question], options)[question]
        if result.passed or not result.is_runnable:
            break
    best = select_best_result(list(results.values()))
    if not best.passed and not best.has_feedback:
        # Only a process that has seen nothing secret may supply text for the student.
        options = next(options for options, result in results.items() if result is best)
        best = add_feedback(
            best, notebook.run_tests([question], options.feedback_options)[question]
        )
    return add_review_reason(best, notebook)


def iter_run_options(notebook: RunnableNotebook, question: Question) -> Iterator[RunOptions]:
    """Yield the options for `question` in `notebook`: the first run's, then each retry's."""
    choices = [DependencySource.REFERENCE]
    if question.dependencies:
        choices.append(DependencySource.STUDENT)
    if not question.exercises and notebook.differs_from_source(question):
        choices.append(DependencySource.SOURCE)
    for dependencies in choices:
        yield RunOptions(dependencies, explain=dependencies is DependencySource.REFERENCE)
        if notebook.plan.has_student_cell_below(question):
            yield RunOptions(dependencies, at_end=True)


def select_best_result(results: list[QuestionResult]) -> QuestionResult:
    """Return the first of `results` with the most points. It inherits any review reason."""
    best = max(results, key=lambda result: result.sort_key)
    if not best.passed and not best.review_reason:
        best.review_reason = next(filter(None, (result.review_reason for result in results)), "")
    return best
