"""Select a sandbox for students' code, and verify its isolation."""

from pathlib import Path

from helpers.execution import MAX_MEMORY_BYTES, Executor, ServerStartError
from helpers.instructor.sandbox.bubblewrap import SANDBOX_ADVICE, BubblewrapExecutor
from helpers.instructor.sandbox.self_test import verify_confinement
from helpers.instructor.sandbox.wasm import WasmExecutor

BUBBLEWRAP_SANDBOX, WASM_SANDBOX = "bubblewrap", "wasm"


def open_sandbox(
    name: str | None,
    resources: Path,
    timeout: int,
    private_paths: list[Path],
    wasm_memory_bytes: int = MAX_MEMORY_BYTES,
) -> Executor:
    """Return an executor for the sandbox `name`, or for the fastest available one if it is None.

    `resources` is the directory of a `Resources`, `timeout` is in seconds of CPU time, and
    `wasm_memory_bytes` limits the WebAssembly sandbox. Raise CourseError if the self-test fails,
    for example because one of `private_paths` is readable.
    """
    executor: Executor = WasmExecutor(resources, timeout, wasm_memory_bytes)
    if name != WASM_SANDBOX:
        bubblewrap = BubblewrapExecutor(resources, timeout, private_paths)
        try:
            bubblewrap.start_server()
            executor = bubblewrap
        except ServerStartError as error:
            if name == BUBBLEWRAP_SANDBOX:
                raise ServerStartError(f"{error}\n{SANDBOX_ADVICE}") from None
    try:
        verify_confinement(executor, private_paths)
    except BaseException:
        executor.close()
        raise
    return executor
