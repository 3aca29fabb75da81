"""Start a Deno process, without permissions and without the grader's environment variables."""

import json
import math
import os
import shutil
from pathlib import Path

from helpers.errors import CourseError
from helpers.execution import ChildProcess, ProcessSpec
from helpers.instructor.sandbox.wasm import image
from helpers.instructor.toolchain import fetch_deno, fetch_pyodide, get_deno_environment

MAX_JAVASCRIPT_MEGABYTES = 128
WASM_PAGE_BYTES = 2**16
DENO_OPTIONS = [
    "--no-prompt",
    "--no-remote",
    "--no-npm",
    "--no-config",
    "--no-lock",
    "--no-code-cache",
]
DENO_ENVIRONMENT = {"DENO_NO_PACKAGE_JSON": "1", "TZ": "UTC"}
MAX_STDERR_LENGTH = 1500


class DenoProcess(ChildProcess):
    """A Deno process that runs `host/main.js`."""

    def __init__(self, arguments: list[str], memory_bytes: int) -> None:
        """Start `main.js` with `arguments`, and limit its Python to `memory_bytes`."""
        super().__init__(lambda directory: prepare_deno(directory, arguments, memory_bytes))
        self.channel = self.open_channel()

    def load_python(self, files: dict[str, bytes], *extra_chunks: bytes) -> bytes:
        """Send the interpreter, its `files` and `extra_chunks`, and return the first reply."""
        interpreter = (fetch_pyodide() / "pyodide.asm.wasm").read_bytes()
        paths = json.dumps(list(files)).encode()
        try:
            for chunk in [interpreter, paths, *files.values(), *extra_chunks]:
                self.channel.send(chunk)
            # The reply may be a snapshot. No student's code has run, so its size is trusted.
            return self.channel.receive(max_bytes=math.inf)
        except EOFError, OSError:
            stderr = self.read_stderr()[:MAX_STDERR_LENGTH]
            self.close()
            raise CourseError(f"Cannot start the WebAssembly sandbox:\n{stderr}") from None


def prepare_deno(directory: Path, arguments: list[str], memory_bytes: int) -> ProcessSpec:
    """Copy the host's scripts to `directory`, and return the process that runs them there."""
    executable = fetch_deno()
    for name, path in image.list_host_scripts().items():
        shutil.copyfile(path, directory / name)
    v8_flags = [f"--wasm-max-mem-pages={memory_bytes // WASM_PAGE_BYTES}", "--expose-gc"]
    v8_flags += [f"--max-old-space-size={MAX_JAVASCRIPT_MEGABYTES}"]
    options = [*DENO_OPTIONS, f"--v8-flags={','.join(v8_flags)}"]
    windows_environment = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
    return ProcessSpec(
        [executable, "run", *options, "main.js", *arguments],
        DENO_ENVIRONMENT | get_deno_environment(directory) | windows_environment,
    )
