"""An IPython shell that behaves like a notebook's, without display, input or shell commands."""

# mypy: allow-untyped-calls
import ast
import contextlib
import functools
import inspect
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import ExecutionInfo, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from helpers.execution.kernel.events import record_event
from helpers.execution.protocol import EventType

# `name?` is pinfo.
DISABLED_MAGICS = ["matplotlib", "debug", "pdb", "pinfo", "pinfo2", "psearch", "pip", "conda", "uv"]
# These exchange variables with other programs or notebooks.
EXTERNAL_MAGICS = ["bash", "sh", "script", "store"]
INPUT_REPLY = "1"  # valid as a string, an integer and a float


@dataclass
class ParsedCell:
    """The top-level statements of a cell, after IPython's transformations."""

    statements: list[ast.stmt]
    filename: str  # under which linecache has its source
    is_async: bool  # whether it has an `await` outside any function


class SilentDisplayHook(DisplayHook):
    """A display hook that stores a cell's value without printing it."""

    def __call__(self, result: Any = None) -> None:
        if result is not None:
            self.update_user_ns(result)  # a later cell may read it as `_`


class Shell(InteractiveShell):
    """The IPython shell in which a kernel runs cells and tests."""

    shown_error: BaseException | None = None  # the last that a magic displayed and did not raise

    def create_namespace(self) -> ModuleType:
        """Return a new `__main__` module with the names that a restarted kernel has."""
        module: ModuleType = self.prepare_user_module()[0]
        with self.use_namespace(module):
            self.init_user_ns()
        return module

    @contextlib.contextmanager
    def use_namespace(self, module: ModuleType) -> Iterator[None]:
        """Make `module` the shell's user namespace until the context exits."""
        previous_state = self.user_module, self.user_ns
        self.user_module, self.user_ns = module, vars(module)
        try:
            yield
        finally:
            self.user_module, self.user_ns = previous_state

    def parse_cell(self, source: str) -> ParsedCell:
        """Parse the cell `source`, including its magics, or raise the parser's exception."""
        try:
            python_source, tree = source, self.compile.ast_parse(source)
        except SyntaxError:  # looking for magics is slow, and valid Python has none
            python_source = self.transform_cell(source)
            tree = self.compile.ast_parse(python_source)
        filename = self.compile.cache(python_source, self.execution_count, raw_code=source)
        may_await = "await" in source or "async" in source  # avoids compiling every cell twice
        is_async = may_await and self.should_run_async(source, transformed_cell=python_source)
        return ParsedCell(self.transform_ast(tree).body, filename, is_async)

    @contextlib.contextmanager
    def trigger_cell_events(self, source: str) -> Iterator[None]:
        """Trigger IPython's events around the cell `source`, for extensions such as autoreload."""
        self.events.trigger("pre_execute")
        self.events.trigger("pre_run_cell", ExecutionInfo(source, False, False, True, None))
        with self.builtin_trap, self.display_trap:
            yield
        self.events.trigger("post_execute")

    def compile_statement(self, statement: ast.stmt, cell: ParsedCell) -> CodeType:
        """Compile `statement`. If it is the final expression of `cell`, its value is displayed."""
        is_displayed = isinstance(statement, ast.Expr) and statement is cell.statements[-1]
        tree: Any = ast.Interactive([statement]) if is_displayed else ast.Module([statement], [])
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code: CodeType = self.compile(tree, cell.filename, "single" if is_displayed else "exec")
        return code

    def evaluate_code(self, code: CodeType, is_async: bool = False) -> Any:
        """Run `code` in the notebook's namespace, and return its value.

        It runs in an event loop if `is_async`. IPython's `run_cell` would hide its exceptions.
        """
        if is_async or code.co_flags & inspect.CO_COROUTINE:
            return self.loop_runner(evaluate_in_event_loop(code, self.user_ns))
        return eval(code, self.user_ns)

    def simulate_input(self, *_: object) -> str:
        """Record an event, and return a fixed reply in place of `input()`."""
        record_event(EventType.SIMULATED_REPLY, "input()")
        return INPUT_REPLY

    def system(self, command: str) -> None:
        """Ignore the shell `command`, except `mkdir`, as an answer may need the directory."""
        program, *arguments = self.var_expand(command, depth=1).split() or [""]
        for name in arguments if program == "mkdir" else []:
            if not name.startswith("-"):
                Path(name.strip("\"'")).mkdir(parents=True, exist_ok=True)

    def run_os_system(self, command: str) -> int:
        """Handle `os.system(command)` as `system` does, record an event, and return 0."""
        self.system(command)
        record_event(EventType.SIMULATED_REPLY, f"os.system({command!r})")
        return 0

    def skip_magic(self, line: str, cell: str = "") -> None:
        record_event(EventType.SIMULATED_REPLY, line)

    def getoutput(self, cmd: str, *_: Any, **__: Any) -> SList:
        record_event(EventType.SIMULATED_REPLY, f"!{cmd}")
        return SList()

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def showtraceback(self, *_: Any, **__: Any) -> None:
        self.shown_error = sys.exception()

    def do_nothing(self, *_: Any, **__: Any) -> None:
        """Ignore the call. This replaces hooks and magics that must have no effect."""
        pass

    showsyntaxerror = showindentationerror = showtraceback
    init_virtualenv = init_sys_modules = init_prompts = enable_gui = ask_exit = do_nothing


Shell.__name__ = "ZMQInteractiveShell"  # the name by which code detects a notebook


async def evaluate_in_event_loop(code: CodeType, namespace: dict[str, Any]) -> Any:
    value = eval(code, namespace)
    return await value if code.co_flags & inspect.CO_COROUTINE else value


@functools.cache
def get_shell() -> Shell:
    """Return the process's only `Shell`. `get_ipython` returns it too, except in Jupyter."""
    create_shell = Shell if InteractiveShell.initialized() else Shell.instance
    # Code detects a notebook by the second key too.
    config = Config({"HistoryManager": {"enabled": False}, "IPKernelApp": {}})
    with tempfile.TemporaryDirectory() as directory:  # so that the user's settings have no effect
        shell = create_shell(
            ipython_dir=directory, config=config, displayhook_class=SilentDisplayHook
        )
    for name in DISABLED_MAGICS:
        shell.register_magic_function(shell.do_nothing, "line_cell", name)
    for name in EXTERNAL_MAGICS:
        shell.register_magic_function(shell.skip_magic, "line_cell", name)
    return shell
