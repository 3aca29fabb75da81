"""Stand-ins for Moodle's and Canvas's question importers, built from their source code.

Each returns groups of questions, from which the LMS draws one question each.
"""

import html
import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree


class ImportedQuestion(NamedTuple):
    stem: str  # HTML
    choices: list[str]
    weights: list[float]


def strip_tags(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def import_moodle_xml(path):
    """Follow qformat_xml: a category applies to the questions after it, and HTML must be text."""
    categories = {}
    for node in ElementTree.parse(path).getroot().findall("question"):
        assert not any(len(text) for text in node.iter("text"))
        if node.get("type") == "category":
            name = node.findtext("category/text")
            assert name.startswith("$course$/top/")
            questions = categories.setdefault(name, [])
            continue
        assert (node.get("type"), node.findtext("single", "true")) == ("multichoice", "true")
        assert node.findtext("name/text") and node.find("questiontext").get("format") == "html"
        answers = node.findall("answer")
        questions.append(
            ImportedQuestion(
                node.findtext("questiontext/text"),
                [strip_tags(answer.findtext("text")) for answer in answers],
                [float(answer.get("fraction")) / 100 for answer in answers],
            )
        )
    return list(categories.values())


def import_canvas_qti(path):
    """Follow the QTI converter. Return the groups, and the quiz's settings by name."""
    with zipfile.ZipFile(path) as archive:
        files = {name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()}
    resources = {
        node.get("type").rpartition("/")[2]: node.find("{*}file").get("href")
        for node in files["imsmanifest.xml"].iterfind(".//{*}resource")
    }
    assessment = files[resources["imsqti_xmlv1p2"]].find("{*}assessment")
    settings_path = resources["learning-application-resource"]
    assert settings_path == f"{assessment.get('ident')}/assessment_meta.xml"
    identifiers = [item.get("ident") for item in assessment.iterfind(".//{*}item")]
    assert len(set(identifiers)) == len(identifiers)  # each becomes a filename
    groups = []
    for section in assessment.iterfind("{*}section/{*}section"):
        selection = section.find("{*}selection_ordering/{*}selection")
        assert selection.findtext("{*}selection_number") == "1"
        assert selection.findtext("{*}selection_extension/{*}points_per_item") == "1"
        groups.append(list(map(import_canvas_item, section.iterfind("{*}item"))))
    return groups, {node.tag.partition("}")[2]: node.text for node in files[settings_path]}


def import_canvas_item(item):
    fields = {node[0].text: node[1].text for node in item.iterfind(".//{*}qtimetadatafield")}
    assert fields["question_type"] == "multiple_choice_question"
    assert all(node.get("texttype") == "text/html" for node in item.iterfind(".//{*}mattext"))
    scores = {
        condition.findtext(".//{*}varequal"): float(
            condition.findtext("{*}setvar[@varname='SCORE']")
        )
        for condition in item.iterfind(".//{*}respcondition")
    }
    labels = item.findall(".//{*}response_label")
    return ImportedQuestion(
        item.findtext("{*}presentation/{*}material/{*}mattext"),
        [strip_tags(label.findtext(".//{*}mattext")) for label in labels],
        [float(scores.get(label.get("ident"), 0) > 0) for label in labels],
    )
