"""Give the search page the book's text, cut into passages. search.js does the rest.

Sphinx makes excerpts by fetching each page, which a browser forbids for a book opened as a file.
Loading a script is allowed, so the text goes into one.
"""

import json
import re
from pathlib import Path
from typing import Any, TypedDict

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx

SCRIPT = "passages.js"
# What a search can lead to: a section, a function, an equation's row, a numbered figure or table.
PASSAGE = "section, dl.py, table.equations tbody tr, div[data-place]"
# A displayed formula makes no sense as a line of text, and the others are the same on every page.
NOT_TEXT = "div.formula, .headerlink, .how-to-run, script, style"


class Passage(TypedDict):
    page: str
    anchors: list[str]  # several for a range of equations
    title: str
    text: str


passages: dict[str, list[Passage]] = {}  # by page


def passages_of(page: str, html: str) -> list[Passage]:
    """The page's passages in order, each without the text of those inside it."""
    body = BeautifulSoup(html, "html.parser")
    for tag in body.select(NOT_TEXT):
        tag.extract()
    found = []
    for tag in reversed(body.select(PASSAGE)):  # so that inner ones are taken out first
        anchors, title = _take_heading(tag.extract())
        found.append(Passage(page=page, anchors=anchors, title=title, text=_plain_text(tag)))
    return found[::-1]


def _take_heading(passage: Tag) -> tuple[list[str], str]:
    """Its anchors and title. The title is removed, so that an excerpt does not repeat it."""
    if passage.name == "section":
        heading = passage.select("h1, h2, h3, h4, h5, h6")[0]
        return [str(passage["id"])], _plain_text(heading.extract())
    if passage.name == "dl":
        name = str(passage.select("dt")[0].extract().get("id", ""))
        return [name], name
    if passage.name == "tr":
        numbers = passage.select("td")[0].extract()
        anchors = [str(span["id"]) for span in numbers.select("[id]")]
        passage.select("td")[-1].insert(0, "→")  # it parts the words from where they lead
        return anchors, f"{'Eqs.' if len(anchors) > 1 else 'Eq.'} {_plain_text(numbers)}"
    return [str(passage["id"])], str(passage["data-place"])


def _plain_text(tag: Tag) -> str:
    """One line, with formulas spelt as a reader would type them."""
    for block in tag.find_all(["p", "td", "th"]):
        block.insert(0, " ")
    for accent in tag.find_all("mo", string="^"):
        accent.string = "\N{COMBINING CIRCUMFLEX ACCENT}"
    text = tag.get_text().replace("\N{ASTERISK OPERATOR}", "*").replace("\N{WORD JOINER}", "")
    text = text.replace("\N{GREEK LUNATE EPSILON SYMBOL}", "ε")
    return re.sub(r"\s+", " ", text).strip()


def write_script(app: Sphinx) -> None:
    pages = dict.fromkeys([*app.env.collect_relations(), *passages])  # in the order of the contents
    in_order = [passage for page in pages for passage in passages[page]]
    script = Path(app.outdir, "_static", SCRIPT)
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"const PASSAGES = {json.dumps(in_order)};\n", encoding="utf-8")


def on_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if tree is not None:
        passages[page] = passages_of(page, context["body"])
    elif page == "search":  # Sphinx writes it after all the others
        write_script(app)
        for name in (SCRIPT, "search.js"):
            app.add_js_file(name, loading_method="defer")  # after the script that it builds on


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", on_page)
