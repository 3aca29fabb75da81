"""Reduce code and prose to forms that compare equal when only the presentation differs."""

import ast
import re
import unicodedata
from collections.abc import Iterable

from helpers.checker import parse_statements
from helpers.parsing import guess_bound_names

MAX_TREE_DEPTH, MAX_INTEGER_BITS = 100, 1000  # far beyond these, `ast.unparse` raises
COMMENT_PATTERN = re.compile(r"#.*")
# An attribute keeps its dot, so that it is never renamed.
TOKEN_PATTERN = re.compile(r"\.?\w+|\S")


def parse_code(source: str) -> list[ast.stmt]:
    """Return the statements of `source` without docstrings, or [] if they cannot be unparsed."""
    module = ast.Module(parse_statements(source), [])
    nodes: list[ast.AST] = [module]
    for _ in range(MAX_TREE_DEPTH):
        for node in nodes:
            if isinstance(node, ast.Constant) and type(node.value) is int:
                if node.value.bit_length() > MAX_INTEGER_BITS:
                    return []
            elif isinstance(body := getattr(node, "body", None), list):
                body[:] = [item for item in body if not is_string_statement(item)]
                body += [] if body or node is module else [ast.Pass()]
        if not (nodes := [child for node in nodes for child in ast.iter_child_nodes(node)]):
            return module.body
    return []


def is_string_statement(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def format_code(statements: list[ast.stmt]) -> str:
    """Return the source of `statements`, in standard spacing."""
    return "\n".join(map(ast.unparse, statements))


def normalize_code(source: str) -> str:
    """Return a form of `source` that is independent of spacing, comments and variable names."""
    if statements := parse_code(source):
        return normalize_statements(statements)
    tokens = TOKEN_PATTERN.findall(COMMENT_PATTERN.sub("", source))
    aliases = assign_aliases(guess_bound_names(source))
    return " ".join(aliases.get(token, token) for token in tokens)


def normalize_statements(statements: list[ast.stmt]) -> str:
    """Rename the variables that `statements` bind, in place, and return their source."""
    nodes = [
        node
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.arg)
    ]
    aliases = assign_aliases(
        node.arg if isinstance(node, ast.arg) else node.id
        for node in nodes
        if isinstance(node, ast.arg) or isinstance(node.ctx, ast.Store)
    )
    for node in nodes:
        if isinstance(node, ast.arg):
            node.arg = aliases[node.arg]
        else:
            node.id = aliases.get(node.id, node.id)
    return format_code(statements)


def assign_aliases(names: Iterable[str]) -> dict[str, str]:
    """Return an alias for each of `names`, numbered in order of first occurrence."""
    return {name: f"${index}" for index, name in enumerate(dict.fromkeys(names))}


def normalize_functions(source: str) -> set[str]:
    """Return `normalize_code` of each top-level function in `source`."""
    return {
        normalize_statements([statement])
        for statement in parse_code(source)
        if isinstance(statement, ast.FunctionDef)
    }


def count_nodes(source: str) -> int:
    """Return the size of the syntax tree of `source`."""
    return sum(1 for statement in parse_statements(source) for _ in ast.walk(statement))


def normalize_text(text: str) -> str:
    """Return `text` without what a spreadsheet may change: spacing, case and a leading quote."""
    return " ".join(unicodedata.normalize("NFC", text).lower().lstrip("'").split())


def split_words(text: str) -> list[str]:
    """Split `text` into words. Chinese and Japanese lack spaces, so a wide character is a word."""
    spaced = (f" {char} " if unicodedata.east_asian_width(char) == "W" else char for char in text)
    return "".join(spaced).split()
