"""Compute the features of a line that follow from the repairs of a failure."""

import ast
from collections import Counter

from helpers.checker.localization.dataflow import ErrorFlow
from helpers.checker.localization.intermediate_values import (
    get_first_leaf,
    has_fractions,
    iter_leaves,
)
from helpers.checker.localization.interventions import InterventionType
from helpers.checker.localization.repairs import Repair, RepairSearch
from helpers.checker.localization.statements import SourceStatement

type Features = dict[str, float]  # by name; most are booleans


class RepairFeatureExtractor:
    """Finds the repairs of the failure in `flow`, and groups them by strength of evidence."""

    def __init__(self, flow: ErrorFlow) -> None:
        self.flow = flow
        self.read_counts = Counter(
            (statement.function, name)
            for statement in flow.trace.statements
            if not statement.is_inert
            for name in list_reads(statement.expression_nodes)
        )
        repairs = sorted(RepairSearch(flow).find_repairs(), key=lambda repair: repair.site.order)
        best_count = max((repair.correct_count for repair in repairs), default=0)
        best = [repair for repair in repairs if repair.correct_count == best_count]
        confirmed = [repair for repair in best if repair.is_confirmed]
        substitutions = [repair for repair in best if not repair.intervention.expression]
        # Whole numbers are often repaired by chance.
        expected_leaves = iter_leaves("", flow.request["expected"])
        is_reliable = any(has_fractions(leaf) for _, leaf in expected_leaves)
        root_substitutions = [
            repair for repair in substitutions if repair.site.parent is repair.site.statement.node
        ]
        self.groups = {
            "repair": repairs,
            "best_repair": best,
            "complete_repair": best if best_count == len(flow.spec.value_names) else [],
            "confirmed_repair": confirmed,
            "adopting_repair": list(filter(self.adopts_variable, confirmed)),
            "preserving_repair": [item for item in confirmed if not self.orphans_variable(item)],
            "substitution": substitutions,
            "reliable_substitution": substitutions if is_reliable else [],
            "exact_substitution": [item for item in substitutions if item.intervention.is_exact],
            "unmatched_substitution": [item for item in substitutions if not self.is_matched(item)],
            "root_substitution": root_substitutions,
            # Replacing a correct value, or negating one, only compensates for a later mistake.
            "plausible_substitution": [
                repair
                for repair in root_substitutions
                if repair.intervention.is_exact and not self.is_matched(repair)
            ],
        }

    def compute_features(self, statement: SourceStatement, line_number: int) -> Features:
        """Describe the repairs on, before and after the line `line_number` of `statement`."""
        line, features = (statement, line_number), {}
        for name, repairs in self.groups.items():
            lines = list(dict.fromkeys(map(get_line, repairs)))
            features[f"has_{name}"] = float(line in lines)
            features[f"has_first_{name}"] = line in lines[:1]
            features[f"has_only_{name}"] = lines == [line]
        confirmed = self.groups["confirmed_repair"]
        types = {repair.intervention.type for repair in confirmed if get_line(repair) == line}
        steps = self.flow.steps_by_statement
        inputs = {source.statement for step in steps[statement] for source in step.inputs}
        return features | {
            "has_confirmed_redirection": InterventionType.REDIRECTION in types,
            "has_confirmed_swap": InterventionType.SWAP in types,
            "has_confirmed_bypass": InterventionType.BYPASS in types,
            "has_repaired_input": any(
                repair.site.statement in inputs for repair in self.groups["best_repair"]
            ),
            "feeds_first_substitution": any(
                source.statement is statement
                for repair in self.groups["substitution"][:1]
                for step in steps[repair.site.statement]
                for source in step.inputs
            ),
            "has_repaired_caller": any(
                getattr(statement.enclosing_signature.node, "name", "")
                in repair.site.statement.read_names
                for repair in confirmed
                if statement.enclosing_signature
            ),
        }

    def is_matched(self, repair: Repair) -> bool:
        """Return whether the value that `repair` replaces is one of the reference's."""
        value = get_first_leaf(repair.site.value)
        is_conclusive = value is not None and has_fractions(value)
        return is_conclusive and bool(self.flow.reference.find_names(value))

    def adopts_variable(self, repair: Repair) -> bool:
        """Return whether `repair` reads a variable that the student never reads."""
        function = repair.site.statement.function
        return any(not self.read_counts[function, name] for name in count_added_reads(repair))

    def orphans_variable(self, repair: Repair) -> bool:
        """Return whether `repair` removes the last read of a variable."""
        function, site = repair.site.statement.function, repair.site
        return any(
            name in site.variables and self.read_counts[function, name] + change <= 0
            for name, change in count_added_reads(repair).items()
        )


def get_line(repair: Repair) -> tuple[SourceStatement, int]:
    """Return the statement and the line number of the first expression that `repair` changes."""
    node, intervention = repair.site.expression, repair.intervention
    if intervention.type is InterventionType.SWAP and intervention.expression:
        pairs = zip(*map(ast.iter_child_nodes, [node, intervention.expression]), strict=False)
        moved = [old for old, new in pairs if old is not new and isinstance(old, ast.expr)]
        node = moved[0] if moved else node
    return repair.site.statement, node.lineno


def list_reads(nodes: list[ast.AST]) -> list[str]:
    """Return the variable that each of `nodes` reads, if it reads one."""
    return [
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    ]


def count_added_reads(repair: Repair) -> Counter[str]:
    """Return how many reads of each local variable `repair` adds; negative if it removes them."""
    original = repair.site.expression
    counts = Counter(list_reads([*ast.walk(repair.intervention.expression or original)]))
    counts.subtract(list_reads([*ast.walk(original)]))
    return Counter({name: count for name, count in counts.items() if name in repair.site.variables})
