"""Run tests in one session, and keep track of whether anything secret has reached it."""

import builtins
from dataclasses import dataclass, replace

from helpers.autograder.config import GraderConfig
from helpers.autograder.evaluation import EvaluatedLog, evaluate_log, parse_log
from helpers.autograder.results import TestResult
from helpers.checker import (
    ENDLESS_LOOP,
    FAILS_WORKED_EXAMPLE,
    NOT_ATTEMPTED,
    STOPPED,
    UNEXPLAINED,
    CheckResult,
    create_exception_info,
    create_failed_log,
    evaluate_calls,
)
from helpers.checker.localization import apply_localization, create_localization_request
from helpers.execution import (
    Position,
    RunReport,
    Session,
    TerminationReason,
    TestReply,
    create_empty_report,
    select_mentioned_files,
)
from helpers.exercises import EXERCISES, get_cases
from helpers.parsing import CheckStep, CodeStep, Question, Test

# Diagnostic ids. Stored results hold them.
FAILS_HIDDEN_CASES, FAILS_PLAIN_TEST = "fails on unseen inputs", "fails an added test"
HIDDEN_CASES_MESSAGE = (
    "It passes the checks that you can see, but not the same checks on other inputs. "
    "Does it depend on particular numbers or sizes?"
)
TIMEOUT_MESSAGE = "It takes too long. Does every loop end?"
TIMEOUT_ERROR = "ExecutionTimeout"
MAX_MESSAGE_LENGTH = 500


@dataclass(frozen=True)
class Recording:
    """The calls of one function on an exercise's visible or hidden cases. Its parts share them."""

    expression: str
    exercise: str
    is_hidden: bool


# What a kernel can be doing when it ends. A string names a request that runs no test.
type Operation = Position | CodeStep | Recording | str | None


class TestRunner:
    """Runs cells and tests in `session`.

    `hidden` enables the hidden tests, and `explain` the diagnosis of failures.
    """

    def __init__(
        self,
        session: Session,
        config: GraderConfig,
        terminations: dict[Operation, TerminationReason],
        hidden: bool,
        explain: bool,
    ) -> None:
        """Create a runner that fails each operation in `terminations` instead of running it."""
        self.session, self.config, self.terminations = session, config, terminations
        self.hidden, self.explain = hidden, explain
        self.has_secrets = False
        self.cell_count = 0
        self.timed_out_positions: list[Position] = []
        self.operation: Operation = None
        self.logs: dict[Recording, EvaluatedLog] = {}  # since the namespace last changed
        self.replaced_names: list[str] = []  # likewise
        self.localizations: dict[str, object] = {}  # replies by failure message; likewise

    @property
    def may_quote(self) -> bool:
        """Whether text from the kernel may be shown to the student."""
        return self.config.is_trusted or not self.has_secrets

    @property
    def may_explain(self) -> bool:
        """Whether failures are diagnosed."""
        return self.config.is_trusted or (self.explain and self.may_quote)

    def get_current_operation(self) -> Operation:
        """Return the operation that the kernel was last asked to run."""
        return self.session.connection.position if self.operation == "cells" else self.operation

    def run_cells(self, cell_count: int) -> None:
        """Run the notebook until `cell_count` cells have run."""
        if cell_count > self.cell_count:
            self.operation, self.cell_count = "cells", cell_count
            self.logs, self.replaced_names, self.localizations = {}, [], {}
            timed_out = self.session.run_cells(cell_count)
            if not self.has_secrets:  # these positions reach later runs, which write feedback
                self.timed_out_positions = timed_out

    def get_report(self, question: Question) -> RunReport:
        """Return the kernel's report on the names that `question` defines."""
        self.operation = "report"
        if self.operation in self.terminations:
            return create_empty_report()
        return self.session.get_report(question.names)

    def run_unscored(self, test: Test) -> None:
        """Run `test` of another question, as later cells may use the variables that it sets."""
        for step in test.steps if self.hidden else test.visible_steps:
            if isinstance(step, CodeStep) and not step.is_example and step not in self.terminations:
                self.send_code(step, is_scored=False)

    def run_test(self, test: Test, question: Question, replaced: list[str]) -> TestResult:
        """Run the steps of `test` up to the first failure, with correct versions of `replaced`."""
        if replaced != self.replaced_names:
            self.operation, self.replaced_names = None, replaced
            self.session.replace_dependencies(replaced)
        for step in test.steps if self.hidden else test.visible_steps:
            if isinstance(step, CheckStep):
                failure = self.run_check(step)
                result = TestResult(0, failure) if failure else None
            else:
                result = self.run_code(step, test, question)
            if result:
                return result
        return TestResult(test.points)

    def run_check(self, check: CheckStep) -> CheckResult | None:
        """Return the failure of `check`, if any. Results are compared outside the kernel."""
        evaluated = self.record_calls(Recording(check.expression, check.exercise, check.is_hidden))
        if evaluated.parts[check.part] if check.part else all(evaluated.parts.values()):
            return None
        failure = CheckResult(check.exercise, check.part, dict(evaluated.parts), UNEXPLAINED)
        if not check.is_hidden and self.may_explain:
            return self.diagnose_failure(check, evaluated)
        error = evaluated.log["calls"][-1]["exception"] or create_exception_info("", "")
        if reason := self.terminations.get(self.operation):
            return replace(failure, diagnostic_id=STOPPED, message=reason.value)
        if error["type"] == TIMEOUT_ERROR:
            return replace(failure, diagnostic_id=STOPPED, message=TIMEOUT_MESSAGE)
        if check.is_hidden:
            return replace(failure, diagnostic_id=FAILS_HIDDEN_CASES, message=HIDDEN_CASES_MESSAGE)
        if error["type"] == "NotImplementedError":
            return replace(failure, diagnostic_id=NOT_ATTEMPTED)
        return replace(failure, message="It gives a wrong result.")

    def record_calls(self, recording: Recording) -> EvaluatedLog:
        """Return the evaluated calls for `recording`, reused while the namespace is unchanged."""
        self.operation = recording
        exercise, secret = recording.exercise, self.config.secret if recording.is_hidden else None
        if recording in self.logs:
            return self.logs[recording]
        spec, cases = EXERCISES[exercise], get_cases(exercise, secret)
        if reason := self.terminations.get(recording):
            evaluated = evaluate_log(
                create_failed_log(create_exception_info("Stopped", reason.value)), spec, cases
            )
        else:
            self.has_secrets |= recording.is_hidden
            evaluated = self.session.record_calls(
                recording.expression,
                exercise,
                cases.inputs,
                with_features=self.may_explain and not recording.is_hidden,
                parse=lambda reply: parse_log(reply, spec, cases),
            )
        self.logs[recording] = evaluated
        return evaluated

    def diagnose_failure(self, check: CheckStep, evaluated: EvaluatedLog) -> CheckResult:
        """Return the diagnostic and the marked lines for `check`, which fails in `evaluated`."""
        spec, cases = EXERCISES[check.exercise], get_cases(check.exercise)
        failure = evaluate_calls(spec, cases, evaluated.log, check.part)
        self.operation = "localization"
        if failure.diagnostic_id == ENDLESS_LOOP or self.operation in self.terminations:
            return failure
        # Parts that fail with the same message share one localization.
        if failure.message not in self.localizations:
            request = create_localization_request(failure, spec, cases, evaluated.log)
            self.localizations[failure.message] = request and self.session.locate_fault(
                check.expression, check.exercise, request
            )
        return apply_localization(failure, self.localizations[failure.message])

    def run_code(self, step: CodeStep, test: Test, question: Question) -> TestResult | None:
        """Return the result of `test` if `step` fails or gives partial credit."""
        if reason := self.terminations.get(step):
            return TestResult(0, CheckResult(question.title, None, {}, STOPPED, reason.value))
        reply = self.send_code(step, is_scored=True)
        if reply["error"]:
            return TestResult(0, self.describe_failure(step, test, question, reply))
        # As in nbgrader, a number left as the cell's value is partial credit.
        if (value := reply["value"]) is not None and step.has_value and not value >= test.points:
            failure = self.describe_failure(step, test, question, reply)
            return TestResult(value if value > 0 else 0, failure)
        return None

    def send_code(self, step: CodeStep, is_scored: bool) -> TestReply:
        """Run `step` in the kernel, with the private files that it names."""
        self.operation = step
        self.has_secrets |= step.is_hidden
        private_files = self.config.private_files if step.is_hidden else {}
        if files := select_mentioned_files(private_files, step.source, private_files.__getitem__):
            self.session.write_files(files)
        if not step.is_example:
            self.logs = {}
        return self.session.run_test(step.source, not step.is_example, step.has_value, is_scored)

    def describe_failure(
        self, step: CodeStep, test: Test, question: Question, reply: TestReply
    ) -> CheckResult:
        """Return the failure for `reply` to `step`, quoting only what the student may see."""
        error, message = reply["error"], reply["message"][:MAX_MESSAGE_LENGTH]
        failure = CheckResult(question.title, None, {}, FAILS_PLAIN_TEST)
        if error == TIMEOUT_ERROR:
            return replace(failure, diagnostic_id=STOPPED, message=TIMEOUT_MESSAGE)
        if error == "NotImplementedError":
            return replace(failure, diagnostic_id=NOT_ATTEMPTED)
        if self.config.is_trusted:
            cause = f"{error}: {message}" if error else "partial credit"
            prefix = "the worked example in that cell stops with " if step.is_example else ""
            return replace(failure, message=prefix + cause)
        name = error if self.may_explain and hasattr(builtins, error) else "an error"
        if step.is_example:
            part = next((check.part for check in test.checks), None)
            message = f"It fails the worked example, with {name}."
            return replace(failure, part=part, diagnostic_id=FAILS_WORKED_EXAMPLE, message=message)
        test_description = "a hidden test" if step.is_hidden else "a test"
        if self.may_explain and reply["is_from_answer"]:
            return replace(
                failure, message=f"It stops with {name} in a test that your instructor added."
            )
        suffix = (
            f": {message}" if self.may_explain and error == "AssertionError" and message else "."
        )
        return replace(
            failure, message=f"It fails {test_description} that your instructor added{suffix}"
        )
