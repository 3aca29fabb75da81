"""Compute the features of each line that may be faulty. `dataflow` defines their terms.

Each feature has a row in `weights.toml`. After changing one, run
`python -m scripts.fit_localization_weights`.
"""

import ast
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from helpers.checker.localization.dataflow import ErrorFlow, slice_backward
from helpers.checker.localization.helper_features import compute_helper_features
from helpers.checker.localization.intermediate_values import ITERATION_COUNT_NAME, MatchLevel
from helpers.checker.localization.repair_features import Features, RepairFeatureExtractor
from helpers.checker.localization.statements import SourceStatement, get_callee_name, is_unpacking
from helpers.checker.localization.trace import TraceStep

type AncestorMap = dict[SourceStatement, set[SourceStatement]]


class CandidateLine(NamedTuple):
    """A line that may be faulty."""

    statement: SourceStatement
    line_number: int
    features: Features


def iter_candidates(flow: ErrorFlow) -> Iterator[CandidateLine]:
    """Yield each line that may cause the failure in `flow`, with its features."""
    extractor, repair_extractor = FeatureExtractor(flow), RepairFeatureExtractor(flow)
    for statement in flow.trace.statements:
        has_failure = statement is flow.failure_step.statement
        if (statement.is_inert or statement in flow.unrelated_statements) and not has_failure:
            continue
        features = extractor.compute_statement_features(statement)
        narrowed = flow.failure_statement if has_failure else statement
        for line_number in narrowed.line_numbers:
            if narrowed.list_atoms(line_number) or line_number == narrowed.line_numbers[0]:
                line_features = extractor.compute_line_features(narrowed, line_number)
                line_features |= repair_extractor.compute_features(statement, line_number)
                yield CandidateLine(narrowed, line_number, features | line_features)


class FeatureExtractor:
    """Computes features from `flow`, and holds the analyses that all statements share."""

    def __init__(self, flow: ErrorFlow) -> None:
        self.flow, self.trace, self.reference = flow, flow.trace, flow.reference
        statements = self.trace.statements
        self.used_steps = {source for step in flow.steps for source in step.sources}
        self.failure_slice = slice_backward([flow.failure_step])
        origins = set().union(*(flow.anomaly_origins[step] for step in flow.suspect_steps))
        self.origin_steps = [step for step in flow.suspect_steps if step.statement in origins]
        self.first_divergences = {
            level: self.find_first_divergence(level)
            for level in (MatchLevel.NEGATED, MatchLevel.ELEMENTS, MatchLevel.SUBEXPRESSION)
        }
        self.overwritten_names = find_overwritten_names(statements)
        # These two hold None where the trace is inconclusive.
        self.series_matches = {statement: self.match_series(statement) for statement in statements}
        self.control_matches = {
            statement: self.match_control_flow(statement) for statement in statements
        }
        self.anomalous_ancestors = self.collect_ancestors(flow.is_anomalous)
        self.matched_ancestors = self.collect_ancestors(flow.is_matched)
        self.partly_matched_ancestors = self.collect_ancestors(flow.is_partly_matched)

    def compute_statement_features(self, statement: SourceStatement) -> Features:
        """Return the features that all lines of `statement` share."""
        steps = self.flow.steps_by_statement[statement]
        suspect_steps = [step for step in steps if step in self.flow.suspect_steps]
        return {
            **self.compute_dataflow_features(statement, steps),
            **self.compute_value_features(statement, suspect_steps or steps),
            **self.compute_control_features(statement, steps),
            **self.compute_dead_store_features(statement, steps),
            **self.compute_syntax_features(statement),
            **compute_helper_features(self.flow, statement),
        }

    def compute_dataflow_features(
        self, statement: SourceStatement, steps: list[TraceStep]
    ) -> Features:
        """Describe where `statement`, executed as `steps`, lies in the dependency graph."""
        flow, producer = self.flow, self.flow.producer
        is_forwarder = any(step in flow.forwarders for step in steps)
        # The wrong value is one that the reference has too, and is not named like a result.
        is_intermediate = (
            flow.match_levels[producer] >= MatchLevel.ELEMENTS or flow.is_partly_matched(producer)
        ) and not any(name in flow.value_names for name, _ in producer.computed_values)

        def count_descendants(ancestor_map: AncestorMap) -> int:
            return sum(
                descendant is not statement and statement in ancestors
                for descendant, ancestors in ancestor_map.items()
            )

        return {
            "is_executed": bool(steps),
            "is_in_suspect_slice": any(step in flow.suspect_steps for step in steps),
            "is_in_failure_slice": any(step in self.failure_slice for step in steps),
            "is_producer": statement is producer.statement,
            "feeds_producer": any(step in producer.inputs for step in steps),
            "controls_producer": statement in producer.statement.enclosing_controls,
            "forwards_intermediate_value": is_forwarder and is_intermediate,
            "is_anomaly_origin": any(statement in flow.anomaly_origins[step] for step in steps),
            "feeds_anomaly_origin": any(
                step in origin.inputs for origin in self.origin_steps for step in steps
            ),
            "controls_anomaly_origin": any(origin.control in steps for origin in self.origin_steps),
            "log_anomalous_descendants": math.log1p(count_descendants(self.anomalous_ancestors)),
            "log_matched_descendants": math.log1p(count_descendants(self.matched_ancestors)),
            "log_partly_matched_descendants": math.log1p(
                count_descendants(self.partly_matched_ancestors)
            ),
            "feeds_correct_result": statement in flow.correct_result_slice,
            **{
                f"is_first_below_{level.name.lower()}": statement is first
                for level, first in self.first_divergences.items()
            },
        }

    def compute_value_features(
        self, statement: SourceStatement, steps: list[TraceStep]
    ) -> Features:
        """Describe how the values and inputs of `steps`, which execute `statement`, match."""
        flow = self.flow
        levels = [flow.match_levels[step] for step in steps if step.values]
        worst, best = min(levels, default=None), max(levels, default=MatchLevel.NONE)
        inputs = [source for step in steps for source in step.inputs]
        values = [value for step in steps for value in step.values]
        computes_value = any(step.computed_values and not step.is_initialization for step in steps)
        is_integer = computes_value and not any(step.has_fractions for step in steps)
        is_suspect = not statement.is_control and any(step in flow.suspect_steps for step in steps)
        return {
            "matches_variable": worst is MatchLevel.VARIABLE,
            "matches_subexpression": worst is MatchLevel.SUBEXPRESSION,
            "matches_axis_length": worst is MatchLevel.AXIS_LENGTH,
            "is_misnamed": worst is MatchLevel.MISNAMED,
            "matches_in_some_iterations": best >= MatchLevel.ELEMENTS
            and min(levels) <= MatchLevel.NEGATED,
            "matches_by_name": bool(values)
            and all(name and name in self.reference.find_names(value) for name, value in values),
            "is_unmatched_integer": is_integer and is_suspect and worst is not MatchLevel.VARIABLE,
            "has_matched_series": self.series_matches[statement] is True,
            "has_unmatched_series": self.series_matches[statement] is False,
            "has_matched_inputs": bool(steps)
            and all(flow.match_levels[source] >= MatchLevel.SUBEXPRESSION for source in inputs),
            "has_anomalous_inputs": any(flow.anomaly_origins[step] - {statement} for step in steps),
            "introduces_unmatched_shape": any(map(self.has_unmatched_shape, steps))
            and not any(map(self.has_unmatched_shape, inputs)),
            "is_no_op": bool(values)
            and not statement.is_forwarding
            and not any(step.computed_values for step in steps),
        }

    def compute_control_features(
        self, statement: SourceStatement, steps: list[TraceStep]
    ) -> Features:
        """Describe the loops and branches that `statement`, executed as `steps`, takes part in."""
        node, is_loop = statement.node, statement.is_loop
        body = [
            nested for nested in self.trace.statements if statement in nested.enclosing_controls
        ]
        is_counter = not any(step.has_fractions for step in steps)
        dependent_matches = [
            self.control_matches[step.statement]
            for step in self.flow.steps
            if step.statement.is_control and is_counter and statement in self.flow.ancestors[step]
        ]
        return {
            "is_matched_loop": is_loop and self.control_matches[statement] is True,
            "iterates_at_most_once": is_loop
            and bool(steps)
            and self.trace.count_iterations(statement) <= 1,
            "iterates_over_subset": is_loop
            and not any(self.series_matches[nested] for nested in body)
            and any(map(self.has_incomplete_series, body)),
            "has_constant_condition": isinstance(node, ast.If)
            and len(steps) > 1
            and len({step.condition for step in steps}) == 1,
            "feeds_matched_control": True in dependent_matches,
            "feeds_unmatched_control": False in dependent_matches,
            "is_in_unmatched_control": any(
                self.control_matches[control] is False for control in statement.enclosing_controls
            ),
            "is_in_loop": statement.is_in_loop,
            "returns_from_loop": isinstance(node, ast.Return)
            and statement.is_in_loop
            and bool(steps),
        }

    def compute_dead_store_features(
        self, statement: SourceStatement, steps: list[TraceStep]
    ) -> Features:
        """Describe whether `statement`, executed as `steps`, discards or overwrites a value."""
        node = statement.node
        is_store = bool(statement.written_names) and not statement.is_control
        is_unused = bool(steps) and not self.trace.exception_site and not self.used_steps & {*steps}
        has_unnamed_value = any(not name for step in steps for name, _ in step.values)
        initialized_names = {
            name
            for step in self.flow.steps
            if step.is_initialization
            for name in step.written_names
        }
        is_top_level = not statement.enclosing_controls and not isinstance(node, ast.Return)
        return {
            "is_dead_store": is_store and is_unused,
            "discards_value": isinstance(node, ast.Expr)
            and (
                has_unnamed_value or isinstance(node.value, ast.BinOp | ast.Compare | ast.Attribute)
            ),
            "initializes_in_loop": statement.is_in_loop
            and any(step.is_initialization for step in steps),
            "overwrites_accumulator": statement.is_in_loop
            and bool(self.overwritten_names & initialized_names & {*statement.written_names}),
            "reads_last_iteration_only": is_top_level
            and bool(self.overwritten_names & {*statement.read_names}),
        }

    def compute_syntax_features(self, statement: SourceStatement) -> Features:
        """Describe the syntax of `statement`, whatever its values."""
        node = statement.node
        calls = [call for call in statement.expression_nodes if isinstance(call, ast.Call)]
        return {
            "log_operation_count": math.log1p(statement.operation_count),
            "is_forwarding": statement.is_forwarding,
            "is_return": isinstance(node, ast.Return),
            "is_unpacking": any(is_unpacking(child) for child in statement.expression_nodes),
            "is_alias": isinstance(node, ast.Assign) and isinstance(node.value, ast.Name),
            "is_bare_expression": isinstance(node, ast.Expr) and not statement.written_names,
            "calls_dependency": any(
                get_callee_name(call) in self.flow.spec.dependencies for call in calls
            ),
            "has_computed_range": isinstance(node, ast.For)
            and (statement.operation_count > 1 or len(getattr(node.iter, "args", [])) > 1),
        }

    def compute_line_features(self, statement: SourceStatement, line_number: int) -> Features:
        """Describe the literals and the call arguments of `statement` on the line `line_number`."""
        reference, value_names = self.reference, self.flow.value_names
        atoms = statement.list_atoms(line_number)
        literals: list[Any] = [atom.value for atom in atoms if isinstance(atom, ast.Constant)]
        numbers = [
            value for value in literals if type(value) in (int, float) and abs(value) < 2**63
        ]
        keys = [value for value in literals if isinstance(value, str)]
        argument_matches = [
            value is not None and name in reference.find_names(value)
            for (argument_line, name), values in self.trace.dependency_arguments.items()
            for value in values
            if argument_line == line_number and name in reference.names
        ]
        return {
            "has_number": bool(numbers),
            "has_unmatched_number": any(
                number > 2 or number % 1 for number in numbers if not reference.find_names(number)
            ),
            "has_unexpected_key": statement.is_packing
            and any(key not in value_names for key in keys),
            "passes_wrong_argument": not all(argument_matches),
            "is_first_failure_line": statement is self.flow.failure_statement
            and line_number == statement.line_numbers[0],
        }

    def find_first_divergence(self, level: MatchLevel) -> SourceStatement | None:
        """Return the first statement in the failure's slice to compute a value below `level`."""
        for step in self.flow.steps:
            step_level = self.flow.match_levels[step]
            is_inconclusive = step_level in (MatchLevel.INTEGER, MatchLevel.AXIS_LENGTH)
            is_computed = step.computed_values and not step.is_initialization
            is_divergent = is_computed and step_level < level and not is_inconclusive
            if is_divergent and step in self.failure_slice and not step.statement.is_control:
                return step.statement
        return None

    def collect_ancestors(self, predicate: Callable[[TraceStep], bool]) -> AncestorMap:
        """Return the ancestors of each statement that computes a value satisfying `predicate`."""
        ancestors: AncestorMap = {}
        for step in self.flow.steps:
            if step.computed_values and not step.statement.is_control and predicate(step):
                ancestors.setdefault(step.statement, set()).update(self.flow.ancestors[step])
        return ancestors

    def has_unmatched_shape(self, step: TraceStep) -> bool:
        """Return whether `step` computes a matrix of a shape that no reference value has."""
        return any(
            value.ndim > 1 and value.shape not in self.reference.by_shape
            for _, value in step.computed_values
        )

    def has_incomplete_series(self, statement: SourceStatement) -> bool:
        """Return whether each value of `statement` matches, but their series does not."""
        has_matched_elements = all(
            self.flow.match_levels[step] >= MatchLevel.ELEMENTS and step.has_fractions
            for step in self.flow.steps_by_statement[statement]
        )
        return has_matched_elements and self.series_matches[statement] is False

    def match_series(self, statement: SourceStatement) -> bool | None:
        """Return whether the values of `statement`, stacked over a loop, are a reference value.

        Return None if the trace is inconclusive.
        """
        steps = self.flow.steps_by_statement[statement]
        if len(steps) < 2:
            return None
        if isinstance(statement.node, ast.If):
            conditions = np.array([step.condition for step in steps])
            is_matched = any(map(self.reference.has_in_any_shape, [conditions, ~conditions]))
            return bool(is_matched and conditions.any() and not conditions.all())
        values = [value for step in steps for _, value in step.values]
        if len(values) != len(steps) or len({value.shape for value in values}) > 1:
            return None
        series = np.array(values, float)
        return self.reference.has_in_any_shape(series) if len(np.unique(series)) > 1 else None

    def match_control_flow(self, statement: SourceStatement) -> bool | None:
        """Return whether the loop or branch `statement` behaves as the reference does.

        Return None for other statements, and if the trace is inconclusive.
        """
        trace, reference = self.trace, self.reference
        if isinstance(statement.node, ast.If):
            return self.series_matches[statement]
        if not statement.is_loop or statement not in trace.latest_steps or trace.exception_site:
            return None
        count = trace.count_iterations(statement)
        if ITERATION_COUNT_NAME in reference.names and not statement.enclosing_controls:
            return ITERATION_COUNT_NAME in reference.find_names(count)
        starts_at_one = any(
            np.array_equal(indexes, np.arange(count) + 1)
            for _, indexes in trace.latest_steps[statement].values[:1]
        )
        return count > 1 and count in reference.axis_lengths and not starts_at_one


def find_overwritten_names(statements: list[SourceStatement]) -> set[str]:
    """Return the variables that `statements` write in a loop, and read in none."""
    in_loops = [
        statement for statement in statements if statement.is_in_loop and not statement.is_inert
    ]
    stores = [statement for statement in in_loops if not statement.is_control]
    written_names = {name for statement in stores for name in statement.written_names}
    return written_names - {name for statement in in_loops for name in statement.read_names}
