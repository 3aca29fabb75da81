"""A script is split into one cell for each top-level statement."""

import ast

import pytest

from helpers.parsing.scripts import read_script

STATEMENTS = [
    "def f(z):\n    return (1 /\n(1 + z))",
    "def f(z):\n    return 1 / \\\nz",
    "def f(z):\n    '''A docstring\nat the margin.\n'''\n    return z",
    'def f(z):\n    text = """\nx = 1\n"""\n    return z',
    "def f(\nz,\n):\n# a comment with a ( in it\n    return z",
    "@decorate(\n1,\n)\n# a comment\n@other\ndef f(z):\n    return z",
    "values = {\n'a': [\n1,\n],\n}",
    "try:\n    pass\nexcept ValueError:\n    pass\nelse:\n    pass",
    "text = '\x0c(\u2028'",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("statement", STATEMENTS)
def test_statement_is_one_cell(statement, newline):
    script = f"before = 1\n{statement}\nafter = 2\n".replace("\n", newline)
    sources = [cell.source for cell in read_script(script).cells]
    assert sources == ["before = 1", statement, "after = 2"]
    assert len(ast.parse(statement).body) == 1


@pytest.mark.parametrize("invalid_line", ["x = (1,", "x = 'a", "x = '''a", "!echo it's ("])
def test_syntax_error_does_not_affect_later_statements(invalid_line):
    cells = read_script(f"{invalid_line}\ndef f(z):\n    return [z]\n").cells
    assert [cell.source for cell in cells] == [invalid_line, "def f(z):\n    return [z]"]
