"""Run one notebook with its tests. If its process ends, run it again without the cause."""

import contextlib
import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from helpers.autograder.config import GraderConfig
from helpers.autograder.diagnosis import attribute_failures, create_question_result
from helpers.autograder.results import QuestionResult, TestResult, fail_all_tests
from helpers.autograder.runner import Operation, TestRunner
from helpers.checker import STOPPED
from helpers.execution import (
    Definition,
    NotebookCode,
    RunRequest,
    SessionTerminatedError,
    TerminationReason,
)
from helpers.parsing import (
    ExecutionPlan,
    Lesson,
    Question,
    SubmittedNotebook,
    Test,
    build_plan,
    list_replaceable_cells,
)

MAX_RESTART_COUNT = 12
# A suspended or overloaded machine causes these too, so they count only if they recur.
UNCERTAIN_REASONS = {
    TerminationReason.WALL_CLOCK_TIMEOUT,
    TerminationReason.NOTEBOOK_TIMEOUT,
    TerminationReason.CRASH,
}


class DependencySource(Enum):
    """Which definitions of earlier exercises an answer runs with."""

    REFERENCE = auto()  # correct versions replace the earlier exercises before a test
    STUDENT = auto()  # nothing is replaced, as on the student's computer
    SOURCE = auto()  # the source notebook's cells also replace those that the answer builds on


@dataclass(frozen=True)
class RunOptions:
    """The choices in which the runs of one notebook differ."""

    dependencies: DependencySource = DependencySource.REFERENCE
    at_end: bool = False  # whether the tests run after the student's last cell
    hidden: bool = True  # whether hidden tests run
    explain: bool = False  # whether failures are diagnosed

    @property
    def feedback_options(self) -> RunOptions:
        """The most similar run in which nothing secret reaches the student's process."""
        has_solutions = self.dependencies is DependencySource.SOURCE
        dependencies = DependencySource.REFERENCE if has_solutions else self.dependencies
        return RunOptions(dependencies, self.at_end, hidden=False, explain=True)


class RunnableNotebook:
    """A student's file, read as a copy of `lesson`."""

    def __init__(
        self,
        config: GraderConfig,
        lesson: Lesson,
        file: SubmittedNotebook,
        get_definition: Callable[[str], Definition | None],
    ) -> None:
        self.config, self.lesson, self.file = config, lesson, file
        self.get_definition = get_definition
        self.cell_matcher = config.matcher.cell_matchers[lesson.name]
        self.plan = build_plan(self.cell_matcher, file.content.cells)

    @functools.cached_property
    def shared_results(self) -> dict[Question, QuestionResult]:
        """The results of one run with all of the lesson's tests."""
        return self.run_tests(self.lesson.autograded_questions, RunOptions())

    def build_source_plan(self, question: Question) -> ExecutionPlan:
        """Return the plan in which the source's cells replace those that `question` builds on."""
        replaced = list_replaceable_cells(self.lesson, question)
        return build_plan(self.cell_matcher, self.file.content.cells, replaced)

    def differs_from_source(self, question: Question) -> bool:
        """Return whether a cell that `question` may build on is not the source notebook's."""
        return self.build_source_plan(question).sources != self.plan.sources

    def run_tests(
        self, questions: list[Question], options: RunOptions
    ) -> dict[Question, QuestionResult]:
        """Return the result of each of `questions`, from one complete run with `options`."""
        terminations: dict[Operation, TerminationReason] = {}
        suspect_operations: set[Operation] = set()
        is_repeat = False
        for _ in range(MAX_RESTART_COUNT):
            run = NotebookRun(self, questions, options, terminations)
            try:
                results = run.execute_tests()
            except SessionTerminatedError as error:
                reason, operation = error.reason, run.get_current_operation()
            else:
                if not run.has_wall_clock_timeout or is_repeat:
                    return results
                is_repeat = True
                continue
            if reason in UNCERTAIN_REASONS and operation not in suspect_operations:
                suspect_operations.add(operation)
            elif operation is None or reason is TerminationReason.NOTEBOOK_TIMEOUT:
                break
            else:
                terminations[operation] = reason
        return {question: self.create_unrunnable_result(question, reason) for question in questions}

    def create_unrunnable_result(
        self, question: Question, reason: TerminationReason
    ) -> QuestionResult:
        return replace(
            fail_all_tests(question, STOPPED, reason.value),
            notebook=self.file,
            code=self.plan.join_sources(self.plan.find_answer_cells(question, [])),
            review_reason=f"{question.title}: its notebook keeps hanging or ending Python",
            is_runnable=False,
        )


def list_distinct_notebooks(notebooks: list[RunnableNotebook]) -> list[RunnableNotebook]:
    """Return those of `notebooks` with code of the student's, and only one of identical copies."""
    by_code: dict[object, RunnableNotebook] = {}
    for notebook in notebooks:
        plan, file = notebook.plan, notebook.file
        if plan.student_indexes:
            code = *plan.sources, *plan.tests, *file.modules.items(), file.content.pass_markers
            by_code.setdefault(code, notebook)
    return list(by_code.values())


class NotebookRun:
    """One process, in which the cells run from the top with the tests in between."""

    def __init__(
        self,
        notebook: RunnableNotebook,
        questions: list[Question],
        options: RunOptions,
        terminations: dict[Operation, TerminationReason],
    ) -> None:
        """Prepare a run that skips `terminations`, the operations that ended earlier runs."""
        self.notebook, self.config, self.options = notebook, notebook.config, options
        self.questions, self.terminations = questions, terminations
        has_source = options.dependencies is DependencySource.SOURCE
        self.plan = notebook.build_source_plan(questions[0]) if has_source else notebook.plan
        self.tested_exercises = [name for question in questions for name in question.exercises]
        self.runner: TestRunner | None = None
        self.code = NotebookCode(
            self.plan.sources,
            [index for index, planned in enumerate(self.plan.cells) if planned.is_stub],
            notebook.file.modules,
            skipped_positions=[
                operation for operation in terminations if isinstance(operation, tuple)
            ],
            has_newer_python=notebook.file.content.python_version > sys.version_info[:2],
        )

    @property
    def has_wall_clock_timeout(self) -> bool:
        return self.runner is not None and self.runner.session.connection.has_wall_clock_timeout

    def get_current_operation(self) -> Operation:
        return self.runner.get_current_operation() if self.runner else None

    def create_request(self) -> RunRequest:
        """Return the request that starts the session."""
        executor, lesson = self.config.executor, self.notebook.lesson
        solutions = {
            name: text
            for name, text in self.config.solutions.items()
            if name not in self.tested_exercises
        }
        prefers_student = self.options.dependencies is DependencySource.STUDENT
        definitions = {
            name: self.notebook.get_definition(name)
            for question in self.questions
            for name in question.dependencies
            if name not in self.tested_exercises and (prefers_student or name not in solutions)
        }
        has_plain_code = any(test.has_plain_code for test in lesson.tests)
        return RunRequest(
            self.code,
            executor.timeout,
            self.tested_exercises,
            {name: executor.compile_solution(text) for name, text in solutions.items()},
            {name: definition for name, definition in definitions.items() if definition},
            test_sources=[test.cell.released.source for test in lesson.tests],
            protected_modules=sorted(lesson.imports) if has_plain_code else None,
        )

    def list_tests(self) -> list[tuple[int, Test, Question | None]]:
        """Return each test after its count of cells, with its question if it is scored there."""
        questions = {test: question for question in self.questions for test in question.tests}
        if self.options.at_end:
            end = self.plan.end
            tests_above = [(count, test, None) for count, test in self.plan.tests if count < end]
            return [*tests_above, *((end, test, question) for test, question in questions.items())]
        tests = [(count, test, questions.get(test)) for count, test in self.plan.tests]
        while tests[-1][2] is None:
            tests.pop()
        return tests

    def execute_tests(self) -> dict[Question, QuestionResult]:
        """Run the cells and tests in a new session, and return each question's result."""
        tests, options = self.list_tests(), self.options
        last_indexes = {question: index for index, (*_, question) in enumerate(tests)}
        test_results: dict[Test, TestResult] = {}
        results = {}
        session = self.config.executor.start_session(self.create_request())
        with contextlib.closing(session):
            self.runner = runner = TestRunner(
                session, self.config, self.terminations, options.hidden, options.explain
            )
            runner.has_secrets = options.dependencies is DependencySource.SOURCE
            for index, (cell_count, test, question) in enumerate(tests):
                runner.run_cells(cell_count)
                if question is None:
                    runner.run_unscored(test)
                    continue
                result = runner.run_test(test, question, self.list_replaced_dependencies(question))
                if test not in test_results or result.points >= test_results[test].points:
                    test_results[test] = result  # a student may have copied the test cell
                if index == last_indexes[question]:
                    question_tests = {test: test_results[test] for test in question.tests}
                    results[question] = self.create_result(question, question_tests, cell_count)
        return results

    def list_replaced_dependencies(self, question: Question) -> list[str]:
        if self.options.dependencies is DependencySource.STUDENT:
            return []
        return [name for name in question.dependencies if name not in self.tested_exercises]

    def has_failing_dependency(self, question: Question) -> bool:
        """Return whether `question` may call an exercise with neither a solution nor a pass."""
        definitions = [
            self.notebook.get_definition(name)
            for name in question.dependencies
            if name not in self.config.solutions and name not in self.tested_exercises
        ]
        return any(not definition or definition.failed_parts for definition in definitions)

    def create_result(
        self, question: Question, test_results: dict[Test, TestResult], cell_count: int
    ) -> QuestionResult:
        assert self.runner
        report = self.runner.get_report(question)
        result = create_question_result(
            question, test_results, report, self.runner, self.plan, self.notebook.file
        )
        if result.is_attempted and self.runner.may_quote and self.has_failing_dependency(question):
            attribute_failures(result, self.runner)
        if result.is_attempted and len(question.exercises) == 1:
            skipped = self.code.skipped_positions + self.runner.timed_out_positions
            code = replace(self.code, cells=self.code.cells[:cell_count], skipped_positions=skipped)
            result.definition = Definition(
                question.exercises[0], code, self.list_replaced_dependencies(question)
            )
        return result
