"""The portable sandbox: Python compiled to WebAssembly, in a Deno process without permissions.

`executor.py` runs in the grader. `host/` is the JavaScript that Deno runs, and `guest/` is the
Python that runs in WebAssembly.
"""

from helpers.instructor.sandbox.wasm.differences import describe_missing_wasm_packages
from helpers.instructor.sandbox.wasm.executor import WasmExecutor

__all__ = ["WasmExecutor", "describe_missing_wasm_packages"]
