"""Render the index page, and each lesson as a static page that needs no JavaScript."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import jinja2
import nbformat
import pygments  # type: ignore[import-untyped]
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter  # type: ignore[import-untyped]
from pygments.lexers import PythonLexer  # type: ignore[import-untyped]

from helpers.files import compute_digest
from helpers.instructor.release import TITLE_PATTERN
from helpers.instructor.reports import render_formula
from helpers.instructor.site.content import FileContents, SiteContent
from helpers.instructor.site.outline import select_lesson_files
from helpers.instructor.site.outputs import collect_outputs, is_display_only

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
# Raw HTML is allowed, as in a notebook's Markdown cells.
MARKDOWN = MarkdownIt("js-default", {"html": True}).use(
    dollarmath_plugin, renderer=render_formula, double_inline=True, allow_labels=False
)
PNG_URL_PREFIX = "data:image/png;base64,"


@dataclass
class LessonPage:
    """A lesson's notebook, with the names and URLs that the templates need."""

    file_name: str
    notebook: NotebookNode
    lab_directory: str
    is_optional: bool

    @property
    def title(self) -> str:
        sources = [cell.source for cell in self.notebook.cells if cell.cell_type == "markdown"]
        heading = TITLE_PATTERN.search("\n".join(sources))
        return heading[1].strip() if heading else Path(self.file_name).stem

    @property
    def html_name(self) -> str:
        stem = Path(self.file_name).stem
        return "index-lesson.html" if stem == "index" else f"{stem}.html"

    @property
    def lab_url(self) -> str:
        return f"{self.lab_directory}/lab/index.html?path={quote(self.file_name)}"


def render_pages(
    content: SiteContent, lab_directory: str, toolbar_directory: str, has_plots: bool
) -> FileContents:
    """Return the HTML pages and their images for `content`.

    The pages link to the JupyterLite in `lab_directory`, and load static files from its
    `toolbar_directory`. Unless `has_plots` is true, the index page says that there are no plots.
    """
    lessons = [
        LessonPage(name, nbformat.reads(source, 4), lab_directory, content.is_optional(name))
        for name, source in select_lesson_files(content).items()
    ]
    context: dict[str, object] = {"is_class_site": content.is_class_site, "has_plots": has_plots}
    context |= {"code_style": Markup(HtmlFormatter().get_style_defs(".highlight"))}
    context |= {"static_url": f"{lab_directory}/{toolbar_directory}"}
    index_html = TEMPLATES.get_template("index.html").render(context, lessons=lessons)
    files = {"index.html": index_html.encode()}
    for lesson in lessons:
        outputs = collect_outputs(content, lesson.file_name)
        cells = [render_cell(cell, outputs.get(cell.source, [])) for cell in lesson.notebook.cells]
        html = TEMPLATES.get_template("lesson.html").render(context, lesson=lesson, cells=cells)
        soup = BeautifulSoup(html, "html.parser")
        rewrite_links(soup, lessons, content.files, lab_directory)
        files |= extract_images(soup)
        files[lesson.html_name] = str(soup).encode()
    return files


def render_cell(cell: NotebookNode, outputs: list[NotebookNode]) -> dict[str, Any]:
    """Return the template variables for `cell` and its `outputs`."""
    is_exercise = bool(cell.metadata.get("nbgrader", {}).get("solution"))
    if cell.cell_type != "code":
        return {"body": render_markdown_cell(cell), "outputs": [], "is_exercise": is_exercise}
    code = (
        ""
        if is_display_only(cell.source)
        else pygments.highlight(cell.source, PythonLexer(), HtmlFormatter())
    )
    rendered_outputs = [render_output(output) for output in outputs]
    return {"body": Markup(code), "outputs": rendered_outputs, "is_exercise": is_exercise}


def render_markdown_cell(cell: NotebookNode) -> Markup:
    text = MARKDOWN.render(cell.source)
    for name, mime_bundle in cell.get("attachments", {}).items():
        for mime_type, data in mime_bundle.items():
            text = text.replace(f'"attachment:{quote(name)}"', f'"data:{mime_type};base64,{data}"')
    return Markup(text)


def render_output(output: NotebookNode) -> Markup:
    mime_bundle = output.get("data", {})
    if "text/html" in mime_bundle:
        return Markup(mime_bundle["text/html"])
    if "image/png" in mime_bundle:
        return Markup('<img alt="A figure" src="{}">').format(
            PNG_URL_PREFIX + mime_bundle["image/png"]
        )
    text = output.get("text") or mime_bundle.get("text/plain", "")
    return Markup("<pre>{}</pre>").format(text) if text else Markup()


def rewrite_links(
    soup: BeautifulSoup, lessons: list[LessonPage], files: FileContents, lab_directory: str
) -> None:
    """Point each link to one of `files` in `soup` at its lesson page, or into `lab_directory`."""
    html_names = {lesson.file_name: lesson.html_name for lesson in lessons}
    for attribute in ["href", "src"]:
        for tag in soup.select(f"main [{attribute}]"):
            url = urlsplit(str(tag[attribute]))
            name = unquote(url.path).removeprefix("./")
            if not url.netloc and name in files:
                tag[attribute] = quote(html_names.get(name, f"{lab_directory}/files/{name}"))


def extract_images(soup: BeautifulSoup) -> FileContents:
    """Replace the inline PNGs in `soup` with links, so the text loads first. Return the files."""
    files = {}
    for image in soup.select(f'img[src^="{PNG_URL_PREFIX}"]'):
        data = base64.b64decode(str(image["src"]).removeprefix(PNG_URL_PREFIX))
        name = f"figures/{compute_digest(data)[:16]}.png"
        image["src"], files[name] = name, data
    return files
