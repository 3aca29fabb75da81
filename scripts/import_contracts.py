"""An import-linter contract: outside a package, only its `__init__.py` is imported."""

from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class InterfaceContract(Contract):
    """Forbids importing a package's modules from outside it, except those of `open_packages`."""

    open_packages = fields.SetField(subfield=fields.StringField())

    def check(self, graph: ImportGraph, verbose: bool, **kwargs: Any) -> ContractCheck:
        violations = []
        for module in sorted(graph.modules):
            package = module.rpartition(".")[0]
            if not package or graph.find_children(module):
                continue
            if package not in self.open_packages:  # type: ignore[operator]
                violations += [
                    f"{importer} imports {module}. Import from {package} instead."
                    for importer in sorted(graph.find_modules_that_directly_import(module))
                    if not f"{importer}.".startswith(f"{package}.")
                ]
        return ContractCheck(kept=not violations, metadata={"violations": violations})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for violation in check.metadata["violations"]:
            output.print_error(violation)
