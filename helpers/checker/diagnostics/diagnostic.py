"""The message that a rule gives about an answer."""

from typing import Any

from helpers.checker.spec import RESULT


class Diagnostic:
    """A stable id, by which a class's mistakes are counted, and a template of whole sentences."""

    def __init__(self, id: str, template: str, /, **parameters: Any) -> None:
        self.id, self.template, self.parameters = id, template, parameters

    def with_parameters(self, **parameters: Any) -> Diagnostic:
        """Return a copy with `parameters` added. Those already set take precedence."""
        return Diagnostic(self.id, self.template, **(parameters | self.parameters))

    def with_sentence(self, sentence: str) -> Diagnostic:
        """Return a copy with `sentence` appended to its template."""
        return Diagnostic(self.id, f"{self.template} {sentence}", **self.parameters)

    @property
    def message(self) -> str:
        text = self.template.format(**self.parameters)
        return text[0].upper() + text[1:] if text.startswith(RESULT) else text


def join_words(words: list[str]) -> str:
    """Return `words` as an English list: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def format_names(names: list[str]) -> str:
    """Return `names` as an English list, each in backticks."""
    return join_words([f"`{name}`" for name in names])
