"""Find the repairs: the interventions under which the failing case gives the expected value.

An intervention downstream of the fault can repair the value too, but one upstream rarely can.
"""

import ast
import contextlib
import itertools
import pickle
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any, NamedTuple

from helpers.checker.comparison import are_close
from helpers.checker.diagnostics import unpack_result
from helpers.checker.localization.dataflow import ErrorFlow
from helpers.checker.localization.interventions import (
    Intervention,
    ReferenceValues,
    iter_interventions,
)
from helpers.checker.localization.limits import EventLimiter, TraceLimitExceeded
from helpers.checker.localization.side_effects import deny_side_effects, is_interactive
from helpers.checker.localization.sites import (
    ExpressionSite,
    SiteWrapper,
    instrument_sites,
    list_sites,
)
from helpers.checker.recording import MAX_RESULT_SIZE
from helpers.checker.spec import Arguments
from helpers.runtime import Function, list_instructions, list_reachable_functions, to_serializable

# The globals of instrumented code.
VALUE_HOOK, ACTIVE_INDEX = "_get_site_value", "_active_site_index"
# Costs are in events of `EventLimiter`, so that the search ends at the same point on every machine.
MAX_TOTAL_COST = 5500
MAX_RUN_COST = 500
RUN_OVERHEAD_COST = 14


class Repair(NamedTuple):
    """An `intervention` that corrects the wrong value."""

    intervention: Intervention
    correct_count: int  # of the result's values
    is_confirmed: bool  # it corrects the value on the other cases too

    @property
    def site(self) -> ExpressionSite:
        return self.intervention.site


class RepairSearch:
    """Runs the program of `flow` on its failing case, with one intervention at a time."""

    def __init__(self, flow: ErrorFlow) -> None:
        self.flow, self.request, self.program = flow, flow.request, flow.trace.program
        self.sites = list_sites(self.program)
        self.total_cost, self.limiter = 0, EventLimiter(MAX_RUN_COST)
        self.cached_dependencies = {
            name: cache_results(value)
            for name, value in self.program.used_globals.items()
            if name in flow.spec.dependencies
            and isinstance(value, FunctionType)
            and value not in self.program.definitions
            and has_loop(value)
        }

    def find_repairs(self) -> list[Repair]:
        """Return the repairs that are found within MAX_TOTAL_COST; none if a run draws or waits."""
        if any(map(is_interactive, self.program.all_functions)):
            return []
        self.observe_sites()
        repairs, settled = [], set()
        with self.instrument_program(wrap_in_switch) as function:
            for intervention in self.list_interventions():
                if self.total_cost > MAX_TOTAL_COST:
                    break
                if (key := (intervention.site, intervention.type)) in settled:
                    continue
                if repair := self.try_intervention(function, intervention):
                    repairs.append(repair)
                    if repair.correct_count == len(self.flow.spec.value_names):
                        settled.add(key)
        return repairs

    @contextlib.contextmanager
    def instrument_program(self, wrap_site: SiteWrapper) -> Iterator[Function]:
        """Yield a limited copy of the student's function, with each site wrapped by `wrap_site`."""
        code_objects = instrument_sites(self.program, self.sites, wrap_site)
        function = self.program.create_copy(code_objects, {})
        function.__globals__.update(self.cached_dependencies)
        monitored = self.program.list_code_objects(code_objects)
        with deny_side_effects(), self.limiter.monitor_code(monitored):
            yield function

    def observe_sites(self) -> None:
        """Run the failing case, and fill in what each site computes."""
        counter = itertools.count(1)

        def record_value(index: int, value: Any) -> Any:
            site = self.sites[index]
            site.evaluation_count += 1
            if site.evaluation_count == 1:
                site.value, site.order = value, next(counter)
                site.variables = dict(sys._getframe(1).f_locals)
            return value

        with self.instrument_program(wrap_in_observer) as function:
            function.__globals__[VALUE_HOOK] = record_value
            self.run_case(function, self.request["arguments"], self.request["expected"])
        for site in reversed(self.sites):  # those that an exception interrupted, innermost first
            site.order = site.order or next(counter)

    def list_interventions(self) -> list[Intervention]:
        """Return the interventions in statements that can affect the failure, likeliest first."""
        flow, reference = self.flow, ReferenceValues(self.request["intermediate_values"])
        suspects = {step.statement for step in flow.suspect_steps}
        suspects.update(statement for statement in flow.trace.statements if statement.is_control)
        reached = {site.statement for site in self.sites if site.evaluation_count}
        interventions = [
            intervention
            for site in self.sites
            if site.statement in reached - flow.unrelated_statements
            for intervention in iter_interventions(site, reference)
        ]
        return sorted(
            interventions, key=lambda item: item.priority + (item.site.statement not in suspects)
        )

    def try_intervention(self, function: Function, intervention: Intervention) -> Repair | None:
        """Run the instrumented `function` with `intervention`, and return the repair, if any."""
        request = self.request

        def run_with_intervention(arguments: Arguments, expected: Any) -> set[str]:
            indexes = itertools.count()
            function.__globals__[VALUE_HOOK] = lambda: intervention.supply_value(
                sys._getframe(1), next(indexes)
            )
            return self.run_case(function, arguments, expected)

        function.__globals__[ACTIVE_INDEX] = self.sites.index(intervention.site)
        correct_names = run_with_intervention(request["arguments"], request["expected"])
        if not correct_names:
            return None
        # The reference's values are known for the failing case only, unless they are constants.
        is_general = intervention.expression or isinstance(
            intervention.site.expression, ast.Constant
        )
        is_confirmed = bool(is_general) and all(
            correct_names <= run_with_intervention(*case)
            or self.limiter.event_count > MAX_RUN_COST  # inconclusive
            for case in request.get("other_cases", [])
        )
        return Repair(intervention, len(correct_names), is_confirmed)

    def run_case(self, function: Function, arguments: Arguments, expected: Any) -> set[str]:
        """Return the names of the values of `function` on `arguments` that match `expected`.

        Return no names if the wrong value is still wrong.
        """
        program, spec, result = self.program, self.flow.spec, None
        args, kwargs = program.prepare_call(arguments)
        self.limiter.event_count = 0
        with contextlib.suppress(Exception, SystemExit, TraceLimitExceeded):
            result = function(*args, **kwargs)
        self.total_cost += self.limiter.event_count + RUN_OVERHEAD_COST
        if result is None:
            return set()
        actual_values = unpack_result(spec, to_serializable(result, MAX_RESULT_SIZE), arguments)
        expected_values = unpack_result(spec, expected, arguments)

        def is_correct(name: str) -> bool:
            return are_close(actual_values[name], expected_values[name], spec.get_tolerance(name))

        is_repaired = not (name := self.request["value_name"]) or is_correct(name)
        return set(filter(is_correct, expected_values)) if is_repaired else set()


def has_loop(function: FunctionType) -> bool:
    """Return whether `function`, or one that it calls, has a loop, and so is worth caching."""
    return any(
        instruction.opname == "JUMP_BACKWARD"
        for reachable in list_reachable_functions(function)
        for instruction in list_instructions(reachable.__code__)
    )


def cache_results(function: Function) -> Function:
    """Return `function` with a cache of its results, as most runs repeat the same calls."""
    results: dict[bytes, bytes] = {}

    def call_function(*args: Any, **kwargs: Any) -> Any:
        key = pickle.dumps((args, kwargs))
        if key not in results:
            results[key] = pickle.dumps(function(*args, **kwargs))
        return pickle.loads(results[key])

    return call_function


def wrap_in_observer(index: int, expression: ast.expr) -> ast.expr:
    """Return an expression that passes `index` and the value of `expression` to VALUE_HOOK."""
    return ast.Call(ast.Name(VALUE_HOOK, ast.Load()), [ast.Constant(index), expression], [])


def wrap_in_switch(index: int, expression: ast.expr) -> ast.expr:
    """Return an expression that is `expression`, or calls VALUE_HOOK while `index` is active."""
    is_active = ast.Compare(ast.Name(ACTIVE_INDEX, ast.Load()), [ast.Eq()], [ast.Constant(index)])
    return ast.IfExp(is_active, ast.Call(ast.Name(VALUE_HOOK, ast.Load()), [], []), expression)
