"""Slice a trace backward from its failure, as far as the values that match the reference.

The terms that the features use:

- The *failure step* raises the exception, or puts the wrong value into the result.
- The *producer* computes the wrong value. *Forwarders* pass it on unchanged to the failure step.
- A step is *matched* if the reference computes its value too, and *trusted* if it is matched or
  feeds a matched step. It is *anomalous* if it is the producer, or its value matches nothing.
- The *suspect steps* are the backward slice of the failure, cut at trusted steps.
"""

from collections.abc import Callable
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

from helpers.checker.comparison import are_close, has_same_structure
from helpers.checker.diagnostics import Diagnostic, unpack_result
from helpers.checker.localization.intermediate_values import (
    MatchLevel,
    ValueIndex,
    get_first_leaf,
    is_close,
    iter_leaves,
)
from helpers.checker.localization.request import LocalizationRequest
from helpers.checker.localization.statements import SourceStatement
from helpers.checker.localization.trace import Trace, TraceStep
from helpers.checker.recording import MAX_RESULT_SIZE
from helpers.checker.spec import ResultLayout
from helpers.runtime import to_serializable


class Symptom(StrEnum):
    """How a failure shows."""

    EXCEPTION = auto()
    MISSING_VALUE = auto()
    UNRETURNED_VALUE = auto()  # the expected value is computed, but another one is returned
    WRONG_STRUCTURE = auto()
    WRONG_NUMBERS = auto()


class ErrorFlow:
    """The propagation through `trace` of the failure that `request` describes."""

    def __init__(self, trace: Trace, request: LocalizationRequest) -> None:
        self.trace, self.request, self.spec = trace, request, trace.program.spec
        self.reference = ValueIndex(request["intermediate_values"])
        self.wrong_value_names = request["wrong_value_names"]
        arguments, name = request["arguments"], request["value_name"]
        result = to_serializable(trace.result, MAX_RESULT_SIZE)
        self.result_values = unpack_result(self.spec, result, arguments)
        expected_values = unpack_result(self.spec, request["expected"], arguments)
        self.layout, self.value_names = self.spec.returns, self.spec.value_names
        if name == self.layout and (items := split_result(result, request["expected"])):
            # The exercise declares no layout, so each item of the tuple or dict is one value.
            self.layout, self.result_values, expected_values = items
            self.value_names = list(expected_values)
            self.wrong_value_names = [
                key
                for key, value in expected_values.items()
                if not are_close(self.result_values[key], value, self.spec.get_tolerance(name))
            ]
            name = next(iter(self.wrong_value_names), name)
        self.actual, self.expected = self.result_values.get(name), expected_values.get(name)

        # The statement is narrowed to the expression that fails, where that is known.
        self.failure_step, self.failure_statement = trace.exception_site or self.find_output(name)
        self.steps = list(dict.fromkeys([*trace.steps, self.failure_step]))
        chain = list_forwarding_chain(self.failure_step, get_first_leaf(self.actual))
        *self.forwarders, self.producer = chain

        self.match_levels: dict[TraceStep, MatchLevel] = {}
        previous_steps: dict[SourceStatement, TraceStep] = {}
        for step in self.steps:
            self.match_levels[step] = self.match_step(step, previous_steps.get(step.statement))
            previous_steps[step.statement] = step
        self.corroborated_steps = self.find_corroborated_steps()
        self.suspect_steps = slice_backward([self.failure_step, self.producer], self.is_trusted)

    def find_output(self, name: str) -> tuple[TraceStep, SourceStatement]:
        """Return the step that stores the result's value `name`, and its narrowed statement."""
        trace, value = self.trace, self.result_values.get(name)
        final_steps = trace.pending_returns or trace.steps
        last = final_steps[-1] if final_steps else TraceStep(trace.statements[0], [], None)
        if isinstance(value, Diagnostic):  # the result lacks it
            return last, last.statement
        leaf = get_first_leaf(value)
        holders = [step for step in reversed(trace.steps) if leaf is None or step.has_value(leaf)]
        candidates = [(last, last.statement.find_returned_item(name, self.layout))]
        candidates += [(step, step.statement.find_dict_value(name)) for step in holders]
        for step, expression in candidates:
            if expression:
                narrowed = step.statement.narrow_to_expression(expression)
                output_step = step.narrow_sources(narrowed)
                output_step.values = list(iter_leaves(name, value))
                return output_step, narrowed
        return last, last.statement

    def match_step(self, step: TraceStep, previous: TraceStep | None) -> MatchLevel:
        """Return the lowest level among the values that `step` computes, or else forwards.

        `previous` is the preceding execution of the same statement.
        """
        if step.statement.is_signature:
            return MatchLevel.VARIABLE
        values = step.computed_values or step.values
        levels = [self.reference.match_value(name, value) for name, value in values]
        level = min(levels, default=MatchLevel.INTEGER)
        # A loop that computes the same value again is not making progress.
        is_repeat = previous and step.fingerprints == previous.fingerprints
        is_stalled = is_repeat and step.computed_values and step.has_fractions
        if is_stalled and step is not self.failure_step and level >= MatchLevel.SUBEXPRESSION:
            return MatchLevel.NONE
        return level

    def find_corroborated_steps(self) -> set[TraceStep]:
        """Return the steps that feed a matched one, so are correct even if they match nothing."""
        corroborated: set[TraceStep] = set()
        for step in reversed(self.steps):
            if step in corroborated or (step.computed_values and self.is_matched(step)):
                corroborated |= {source for source in step.sources if len(source.values) <= 1}
        return corroborated

    def has_wrong_value(self, step: TraceStep) -> bool:
        """Return whether `step` is the producer or a forwarder."""
        return step is self.producer or step in self.forwarders

    def is_matched(self, step: TraceStep) -> bool:
        """Return whether the reference computes the value of `step` too, and not by chance."""
        is_in_reference = self.match_levels[step] >= MatchLevel.SUBEXPRESSION and step.has_fractions
        return is_in_reference and not self.has_wrong_value(step)

    def is_partly_matched(self, step: TraceStep) -> bool:
        """Return whether `step` has the reference's numbers, in another shape or sign."""
        level = self.match_levels[step]
        return level in (MatchLevel.ELEMENTS, MatchLevel.NEGATED) and step.has_fractions

    def is_trusted(self, step: TraceStep) -> bool:
        """Return whether `step` is matched, or feeds a step that is."""
        is_corroborated = step in self.corroborated_steps and step.has_fractions
        return self.is_matched(step) or (is_corroborated and not self.has_wrong_value(step))

    def is_anomalous(self, step: TraceStep) -> bool:
        """Return whether `step` computes the wrong value, or has one that the reference lacks."""
        if step.is_initialization or step.statement.is_control or step.statement.is_signature:
            return False
        is_unmatched = self.match_levels[step] <= MatchLevel.NONE
        return step is self.producer or (is_unmatched and step not in self.corroborated_steps)

    def has_expected_value(self, step: TraceStep) -> bool:
        """Return whether `step` has the value that the function should have returned."""
        expected = get_first_leaf(self.expected)
        if expected is None or step.statement.is_signature or self.has_wrong_value(step):
            return False
        return any(is_same_array(value, expected) for _, value in step.values)

    @cached_property
    def anomaly_origins(self) -> dict[TraceStep, set[SourceStatement]]:
        """For each step, the statements at which the anomalies that reach it first appear."""
        origins: dict[TraceStep, set[SourceStatement]] = {}
        for step in self.steps:
            inherited = set().union(*(origins[source] for source in step.sources))
            is_new = step.computed_values or self.match_levels[step] is MatchLevel.MISNAMED
            introduced = {step.statement} if is_new and self.is_anomalous(step) else set()
            origins[step] = set() if self.is_trusted(step) else inherited or introduced
        return origins

    @cached_property
    def ancestors(self) -> dict[TraceStep, set[SourceStatement]]:
        """For each step, the statements of its transitive data dependencies."""
        ancestors: dict[TraceStep, set[SourceStatement]] = {}
        for step in self.steps:
            ancestors[step] = set().union(
                *({source.statement} | ancestors[source] for source in step.sources)
            )
        return ancestors

    @cached_property
    def symptom(self) -> Symptom:
        if self.trace.exception_site:
            return Symptom.EXCEPTION
        if isinstance(self.actual, Diagnostic):
            return Symptom.MISSING_VALUE
        if not isinstance(self.actual, list) and any(map(self.has_expected_value, self.steps)):
            return Symptom.UNRETURNED_VALUE
        if has_same_structure(self.actual, self.expected):
            return Symptom.WRONG_NUMBERS
        return Symptom.WRONG_STRUCTURE

    @cached_property
    def correct_result_slice(self) -> set[SourceStatement]:
        """The statements that feed a value of the result which is correct on every case."""
        names = [] if self.trace.exception_site else self.value_names
        outputs = [
            self.find_output(name)[0] for name in names if name not in self.wrong_value_names
        ]
        steps = slice_backward([step for step in outputs if step.has_fractions]) - set(outputs)
        return {step.statement for step in steps if len(step.values) <= 1}

    @cached_property
    def unrelated_statements(self) -> set[SourceStatement]:
        """The statements that feed other values of the result, and cannot affect the wrong one."""
        if self.symptom in (Symptom.EXCEPTION, Symptom.MISSING_VALUE):
            return set()
        outputs = [self.find_output(name)[0] for name in self.value_names]
        # The expected value may be stored under another name, and a branch may skip a store.
        roots = [
            step
            for step in self.steps
            if step.statement.is_control or self.has_expected_value(step)
        ]
        related_steps = slice_backward([self.failure_step, *roots])
        related = {step.statement for step in related_steps}
        return {step.statement for step in slice_backward(outputs)} - related

    @cached_property
    def steps_by_statement(self) -> dict[SourceStatement, list[TraceStep]]:
        steps: dict[SourceStatement, list[TraceStep]] = {
            statement: [] for statement in self.trace.statements
        }
        for step in self.steps:
            steps[step.statement].append(step)
        return steps


def split_result(
    actual: Any, expected: Any
) -> tuple[ResultLayout, dict[str, Any], dict[str, Any]] | None:
    """Return a layout for the tuples or dicts `actual` and `expected`, and their items by name.

    Return None for other values, and if their structures differ.
    """
    if not isinstance(actual, tuple | dict) or not has_same_structure(actual, expected):
        return None
    if isinstance(expected, dict):
        actual_items = {str(key): actual[key] for key in expected}
        return list(actual_items), actual_items, {str(key): expected[key] for key in expected}
    if not isinstance(expected, tuple):
        return None
    names = tuple(f"item {index}" for index in range(len(expected)))
    return names, dict(zip(names, actual, strict=True)), dict(zip(names, expected, strict=True))


def is_same_array(actual: Any, expected: Any) -> bool:
    has_same_type = actual.shape == expected.shape and actual.dtype.kind == expected.dtype.kind
    return bool(has_same_type and expected.size and is_close(expected * 1.0, actual).all())


def list_forwarding_chain(last_step: TraceStep, value: Any) -> list[TraceStep]:
    """Return the steps that have `value`, from `last_step` back to the one that computes it."""
    chain = [last_step]
    while value is not None and (
        holders := [source for source in chain[-1].sources if source.has_value(value)]
    ):
        chain.append(holders[-1])
    return chain


def slice_backward(
    steps: list[TraceStep], is_boundary: Callable[[TraceStep], bool] = lambda step: False
) -> set[TraceStep]:
    """Return `steps` and their transitive data and control dependencies.

    A dependency that satisfies `is_boundary` is included, but not followed further.
    """
    visited, pending = set(steps), list(steps)
    while pending:
        step = pending.pop()
        for dependency in [*step.sources, step.control]:
            if dependency and dependency not in visited:
                visited.add(dependency)
                if not is_boundary(dependency):
                    pending.append(dependency)
    return visited
