"""The data that diagnostic rules examine, and the types of an exercise's own rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from helpers.checker.call_log import CallLog
from helpers.checker.cases import TestCases
from helpers.checker.comparison import are_close, is_finite
from helpers.checker.diagnostics.diagnostic import Diagnostic
from helpers.checker.diagnostics.unpacking import NamedValues, unpack_result
from helpers.checker.spec import ExerciseSpec
from helpers.runtime import is_array, is_number

CaseVariables = dict[str, Any]  # one case's arguments, and the sizes of their named axes


class DiagnosticContext:
    """All that is known about one answer. `actual` and `expected` omit the cases that raised."""

    def __init__(self, spec: ExerciseSpec, cases: TestCases, log: CallLog) -> None:
        self.spec, self.cases, self.log = spec, cases, log
        self.calls = log["calls"]
        self.compared_indexes = range(cases.compared_count)
        calls = zip(self.compared_indexes, self.calls, strict=False)
        completed_indexes = [case_index for case_index, call in calls if not call["exception"]]
        self.actual = {
            case_index: self.unpack(case_index, self.calls[case_index]["result"])
            for case_index in completed_indexes
        }
        self.expected = {
            case_index: self.unpack(case_index, cases.expected[case_index])
            for case_index in completed_indexes
        }
        self.correctness: dict[tuple[int, str], bool] = {}

    def unpack(self, case_index: int, result: Any) -> NamedValues:
        """Return the named values of `result`, a result for the case at `case_index`."""
        return unpack_result(self.spec, result, self.cases.inputs[case_index])

    def are_close(self, name: str, actual: Any, expected: Any) -> bool:
        """Return whether `actual` is within the tolerance for `name` of `expected`."""
        return are_close(actual, expected, self.spec.get_tolerance(name))

    def is_correct(self, case_index: int, name: str) -> bool:
        """Return whether the value `name` is correct for the case at `case_index`."""
        if case_index in self.actual and (case_index, name) not in self.correctness:
            actual, expected = self.actual[case_index][name], self.expected[case_index][name]
            self.correctness[case_index, name] = self.are_close(name, actual, expected)
        return self.correctness.get((case_index, name), False)

    @cached_property
    def variables(self) -> list[CaseVariables]:
        """The arguments and axis sizes of each compared case."""
        inputs = self.cases.inputs[: self.cases.compared_count]
        return [self.spec.get_axis_sizes(arguments) | arguments for arguments in inputs]


class ValuePair(NamedTuple):
    """One value's actual and expected array in one case."""

    actual: Any
    expected: Any
    variables: CaseVariables


@dataclass
class WrongValue:
    """A returned value, and the first case on which it is wrong."""

    context: DiagnosticContext
    case_index: int
    name: str

    @property
    def actual(self) -> Any:
        return self.context.actual[self.case_index][self.name]

    @property
    def expected(self) -> Any:
        return self.context.expected[self.case_index][self.name]

    @property
    def variables(self) -> CaseVariables:
        return self.context.variables[self.case_index]

    @cached_property
    def pairs(self) -> list[ValuePair]:
        """The actual and expected values as floats, for each case in which their shapes match."""
        pairs = []
        for case_index, named_values in self.context.actual.items():
            values = [named_values[self.name], self.context.expected[case_index][self.name]]
            if all(is_number(value) or is_array(value) for value in values) and is_finite(values):
                actual, expected = (np.asarray(value, float) for value in values)
                if actual.shape == expected.shape and expected.size:
                    pairs.append(ValuePair(actual, expected, self.context.variables[case_index]))
        return pairs

    @property
    def has_all_pairs(self) -> bool:
        return len(self.pairs) == len(self.context.compared_indexes)

    def is_wrong_only_where(self, predicate: Callable[[CaseVariables], Any]) -> bool:
        """Return whether `predicate` is true of every case in which the value is wrong."""
        context = self.context
        return all(
            predicate(variables) or context.is_correct(i, self.name)
            for i, variables in enumerate(context.variables)
        )

    def is_correct_after(self, correction: Callable[[ValuePair], Any]) -> bool:
        """Return whether `correction` gives the expected value for every pair."""
        return all(
            self.context.are_close(self.name, correction(pair), pair.expected)
            for pair in self.pairs
        )


# A rule returns None unless it is certain. Its template may use {name} and the case's variables.
DiagnosticRule = Callable[[WrongValue], Diagnostic | None]


class InputTrait(NamedTuple):
    """A diagnostic for an answer that fails on exactly the cases that satisfy `predicate`."""

    predicate: Callable[[CaseVariables], Any]
    diagnostic: Diagnostic


class ScaleFactor(NamedTuple):
    """A diagnostic for a value that is always `compute_factor` times the expected one.

    Its template may use {factor}, and the reciprocal {divisor}.
    """

    compute_factor: Callable[[CaseVariables], float]
    diagnostic: Diagnostic
