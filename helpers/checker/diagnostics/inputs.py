"""Rules about which inputs a result depends on, and on which it is wrong."""

from helpers.checker.comparison import are_equal, has_only_integers, is_finite, iter_numbers
from helpers.checker.diagnostics.context import DiagnosticContext, InputTrait, WrongValue
from helpers.checker.diagnostics.diagnostic import Diagnostic, format_names
from helpers.checker.result import NO_EFFECT
from helpers.checker.spec import Arguments


def diagnose_misspelled_parameter(context: DiagnosticContext) -> Diagnostic | None:
    """Diagnose a read of a global whose name differs from a parameter's only in case."""
    parameters = {name.lower(): name for name in context.log["parameters"]}
    for name in context.log["global_reads"]:
        is_constant = name.isupper() and len(name) > 1
        if name.lower() in parameters and not is_constant:
            return Diagnostic(
                "reads a notebook variable",
                "The function reads `{variable}` from the notebook, left over from another cell. "
                "Did you mean its own `{parameter}`? Capitals matter.",
                variable=name,
                parameter=parameters[name.lower()],
            )
    return None


def diagnose_global_variable(context: DiagnosticContext) -> Diagnostic | None:
    """Diagnose an answer that reads a variable left by another cell."""
    if names := find_suspect_globals(context):
        return diagnose_misspelled_parameter(context) or Diagnostic(
            "reads a notebook variable",
            "The function reads {names} from the notebook, left over from another cell. "
            "Work everything out from the function's own arguments.",
            names=format_names(names),
        )
    return None


def find_suspect_globals(context: DiagnosticContext) -> list[str]:
    """Return the globals read that are arrays or are named like locals. Others may be constants."""
    local_names: set[str] = set()
    for spec in [context.spec, *context.spec.dependencies.values()]:
        local_names |= {*spec.parameters, *spec.value_names, *spec.parts, *spec.local_names}
    local_names -= {*context.spec.optional}
    local_names |= {name.lower() for name in context.log["parameters"]}
    global_reads = context.log["global_reads"]
    return [name for name, is_array in global_reads.items() if is_array or name in local_names]


def diagnose_nondeterminism(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that differs between two calls with equal arguments."""
    inputs, actual = wrong.context.cases.inputs, wrong.context.actual
    if not {0, 1} <= actual.keys() or find_differing_arguments(inputs[0], inputs[1]):
        return None
    first, second = (list(iter_numbers(actual[case_index][wrong.name])) for case_index in (0, 1))
    if not is_finite(first) or are_equal(second, first):
        return None
    return Diagnostic(
        "not repeatable",
        "{name} changes between two calls with the same input. "
        "Is it made from random numbers, or from something kept since the last call?",
    )


def find_differing_arguments(first: Arguments, second: Arguments) -> list[str]:
    return [name for name in first if not are_equal(second.get(name), first[name])]


def diagnose_ignored_argument(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that does not change with an argument on which it should depend."""
    context, name = wrong.context, wrong.name
    ignored = find_unused_parameters(context)
    if 0 in context.actual and not has_only_integers(wrong.expected):
        first = context.actual[0][name]
        for case_index, values in context.actual.items():
            changed = find_differing_arguments(
                context.cases.inputs[0], context.cases.inputs[case_index]
            )
            should_differ = not context.are_close(
                name, *(context.expected[i][name] for i in (case_index, 0))
            )
            if len(changed) == 1 and should_differ and is_finite(first):
                ignored += changed if are_equal(values[name], first) else []
    if not ignored:
        return None
    return Diagnostic(
        NO_EFFECT,
        "Changing {ignored} has no effect on {value}. "
        "Is an argument left out, or replaced by a fixed value?",
        ignored=format_names(list(dict.fromkeys(ignored))),
        value=name,
    )


def find_unused_parameters(context: DiagnosticContext) -> list[str]:
    spec, unused = context.spec, context.log["unused_indexes"]
    names = [name for index, name in enumerate(spec.parameters) if index in unused]
    return [name for name in names if name not in spec.may_ignore + spec.optional]


def diagnose_input_trait(wrong: WrongValue) -> Diagnostic | None:
    """Diagnose a value that is wrong on exactly the cases with one of the exercise's traits."""
    indexes = wrong.context.compared_indexes
    return match_input_trait(
        wrong.context, [not wrong.context.is_correct(i, wrong.name) for i in indexes]
    )


def match_input_trait(context: DiagnosticContext, failed_by_case: list[bool]) -> Diagnostic | None:
    """Return the diagnostic of the trait that is true exactly where `failed_by_case` is."""
    traits: list[InputTrait] = context.spec.load_optional("rules", "TRAITS", [])
    for trait in traits if any(failed_by_case) and not all(failed_by_case) else []:
        if failed_by_case == [bool(trait.predicate(variables)) for variables in context.variables]:
            return trait.diagnostic
    return None
