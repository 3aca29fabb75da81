"""Images that were pasted into a written answer, whose text holds them as Markdown data URIs."""

import base64
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from helpers.files import compute_digest

FILENAME_DIGEST_LENGTH = 16
# Raster formats only, as SVG can hold a script.
MARKDOWN_IMAGE = re.compile(
    r"!\[[^\]\n]{0,500}\]\(data:image/(png|jpeg|gif|webp);base64,"
    r"((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)"
    r'(?: "[^"\n]*")?\)'
)
ATTACHMENT_REFERENCE = re.compile(
    r"""!\[[^\]\n]*\]\(<?attachment:([^)>"\n]+?)>?(?: "[^"\n]*")?\)"""
    r"""|<img\b[^<>]*\bsrc=["']attachment:([^"'\n]+)["'][^<>]*>"""
)
SUBTYPES = ["png", "jpeg", "gif", "webp"]
MAX_IMAGE_COUNT = 20  # in one answer


@dataclass(frozen=True)
class Image:
    """A raster image in base64."""

    subtype: str  # of the media type
    base64_data: str

    @property
    def media_type(self) -> str:
        return f"image/{self.subtype}"

    @property
    def data_uri(self) -> str:
        return f"data:{self.media_type};base64,{self.base64_data}"

    @property
    def filename(self) -> str:
        """A name derived from the content alone, so that it identifies no student."""
        return f"{compute_digest(self.base64_data)[:FILENAME_DIGEST_LENGTH]}.{self.subtype}"

    @property
    def markdown(self) -> str:
        return f"![]({self.data_uri})"

    def decode(self) -> bytes:
        """Return the bytes of the image file."""
        return base64.b64decode(self.base64_data)


def inline_attachments(source: str, attachments: Mapping[str, Image]) -> str:
    """Return `source` with each reference to one of `attachments` replaced by the image itself."""

    def inline_image(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        image = attachments.get(name) or attachments.get(unquote(name))
        return image.markdown if image else match[0]

    return ATTACHMENT_REFERENCE.sub(inline_image, source, MAX_IMAGE_COUNT)


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` up to `max_length` characters, not counting or cutting its images."""
    parts = []
    for segment in split_images(text)[: 2 * MAX_IMAGE_COUNT + 1]:
        if isinstance(segment, Image):
            parts.append(segment.markdown)
        else:
            parts.append(segment[:max_length])
            max_length -= len(parts[-1])
    return "".join(parts)


def split_images(text: str) -> list[str | Image]:
    """Return the text segments and the images of `text`, in order."""
    segments: list[str | Image] = []
    start = 0
    for match in MARKDOWN_IMAGE.finditer(text):
        segments += [text[start : match.start()], Image(match[1], match[2])]
        start = match.end()
    return [*segments, text[start:]]


def find_images(text: str) -> list[Image]:
    """Return the images in `text`, in order."""
    return [segment for segment in split_images(text) if isinstance(segment, Image)]


def replace_images(text: str, describe: Callable[[Image], str]) -> str:
    """Return `text` with each image replaced by the result of `describe` for it."""
    segments = split_images(text)
    return "".join(describe(item) if isinstance(item, Image) else item for item in segments)
