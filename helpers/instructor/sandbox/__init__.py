"""The sandboxes in which students' code is graded, and their self-test."""

from helpers.instructor.sandbox.bubblewrap import UnconfinedExecutor, list_package_directories
from helpers.instructor.sandbox.selection import WASM_SANDBOX, open_sandbox
from helpers.instructor.sandbox.wasm import describe_missing_wasm_packages

__all__ = [
    "WASM_SANDBOX",
    "UnconfinedExecutor",
    "describe_missing_wasm_packages",
    "list_package_directories",
    "open_sandbox",
]
