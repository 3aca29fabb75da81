"""A multiple-choice question of an exam or of practice, as HTML and as a handout stores it."""

import gzip
import html
import json
from dataclasses import asdict, dataclass

from helpers.checker import render_text

PRACTICE_POOL = "exercises/practice.json.gz"  # relative to the package; only a handout has it


@dataclass(frozen=True)
class Choice:
    """One choice. `mistake` is the id of the known mistake behind it, if there is one."""

    text: str
    is_correct: bool
    explanation: str
    mistake: str = ""

    def render(self) -> str:
        """Return `text` as HTML."""
        return f"<code>{html.escape(self.text)}</code>"


@dataclass(frozen=True)
class Question:
    """One variant of a template. `introduction` and `prompt` may have code in backticks."""

    introduction: str
    code: str
    data: str  # a table of values or a program's output; may be empty
    prompt: str
    choices: tuple[Choice, ...]

    def render_stem(self) -> str:
        """Return everything but the choices as HTML, in elements that an LMS keeps."""
        blocks = [
            f'<pre style="white-space: pre-wrap">{html.escape(text)}</pre>'
            for text in [self.code, self.data]
            if text
        ]
        paragraphs = [f"<p>{render_text(text)}</p>" for text in [self.introduction, self.prompt]]
        return "".join([paragraphs[0], *blocks, paragraphs[1]])


type Pool = dict[str, list[Question]]  # by lesson


def serialize_pool(pool: Pool) -> bytes:
    """Return `pool` as gzipped JSON."""
    return gzip.compress(json.dumps(pool, default=asdict).encode(), mtime=0)


def deserialize_pool(data: bytes) -> Pool:
    """Return the pool that `serialize_pool` encoded in `data`."""
    return {
        lesson: [
            Question(**record | {"choices": tuple(Choice(**item) for item in record["choices"])})
            for record in records
        ]
        for lesson, records in json.loads(gzip.decompress(data)).items()
    }
