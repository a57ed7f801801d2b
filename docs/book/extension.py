"""What Sphinx lacks: MathML, and links written for GitHub and JupyterLab."""

import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.highlighting import PygmentsBridge
from sphinx.util.logging import getLogger
from sphinx.writers.html5 import HTML5Translator

from epigap.notebook.mathml import mathml

from . import LEFT_OUT, ROOT

LANGUAGES = {".py": "python", ".toml": "toml", ".yml": "yaml", ".cff": "yaml", ".json": "json"}
COPIED = {".png", ".pdf", ".svg"}  # a browser shows these itself
LONG = 30  # characters of a formula that may be wider than a phone
logger = getLogger(__name__)
linked: set[str] = set()  # the repository's other files and folders that pages link to


def formula(writer: HTML5Translator, node: nodes.Element) -> None:
    block = isinstance(node, nodes.math_block)
    typeset = mathml(node.astext(), block)
    if not typeset.startswith("<math") or re.search(r"\\[a-zA-Z]", typeset):
        logger.warning("this formula cannot be typeset: %s", node.astext(), location=node)
    if block:
        writer.body.append(f'<div class="formula">{typeset}</div>')
    else:  # word joiners keep a bracket or a full stop on the formula's line
        kind = "formula long" if len(node.astext()) > LONG else "formula"
        writer.body.append(f'<span class="{kind}">&NoBreak;{typeset}&NoBreak;</span>')
    raise nodes.SkipNode


def add_anchors(app: Sphinx, page: nodes.document) -> None:
    """Give headings the anchors of GitHub and JupyterLab."""
    seen: Counter[str] = Counter()
    for section in page.findall(nodes.section):
        words = section[0].astext().replace(" ", "-")
        slug = re.sub(r"[^\w-]", "", words.lower())
        for anchor in [f"{slug}-{seen[slug]}"] if seen[slug] else [slug, words]:
            if anchor not in section["ids"]:
                section["ids"].append(anchor)
        seen[slug] += 1


def redirect_links(app: Sphinx, page: nodes.document, name: str) -> None:
    for link in page.findall(nodes.reference):
        url = urlsplit(link.get("refuri", ""))
        if link.get("internal") or url.scheme or url.netloc or not url.path:
            continue
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(url.path)))
        target, suffix = posixpath.splitext(path)
        fragment = f"#{url.fragment}" if url.fragment else ""
        if target in app.env.found_docs and (app.srcdir / path).exists():
            address = app.builder.get_relative_uri(name, target) + fragment
        elif path.startswith("../") or not (ROOT / path).exists():
            logger.warning("there is no %s to link to", path, location=link)
            continue
        elif path.startswith(f"notebooks/{LEFT_OUT}"):
            address = app.builder.get_relative_uri(name, "docs/teaching")
        else:
            linked.add(path)
            address = app.builder.get_relative_uri(name, f"files/{path}")
            address = address.removesuffix(".html") if suffix in COPIED else address
        link["refuri"] = address


def linked_files(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """A page for each: a file's text, or the names in a folder."""
    for path in sorted(linked):
        file, copy = ROOT / path, Path(app.outdir, "files", path)
        if file.suffix in COPIED:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
            continue
        names = sorted(child.name for child in file.glob("[!._]*"))
        text = "\n".join(names) if file.is_dir() else file.read_text(encoding="utf-8")
        code = PygmentsBridge().highlight_block(text, LANGUAGES.get(file.suffix, "text"))
        body = f"<h1>{escape(path)}</h1>{code}"
        yield f"files/{path}", {"title": escape(path), "body": body}, "page.html"


def as_plain_text(
    app: Sphinx, kind: str, name: str, thing: Any, options: Any, lines: list[str]
) -> None:
    """In our docstrings, H* and |A| are mathematics. Only backticks and examples are markup."""
    example = False
    for i, line in enumerate(lines):
        example = line.lstrip().startswith(">>>") or (example and bool(line.strip()))
        if not example:
            lines[i] = re.sub(r"(`.*?`)|[*|]|_\b", lambda found: found[1] or f"\\{found[0]}", line)


def set_dashes(app: Sphinx, page: nodes.document) -> None:
    """Sphinx puts -- after a parameter's type, and leaves it to smartquotes, which are off."""
    for fields in page.findall(nodes.field_list):
        for text in list(fields.findall(nodes.Text)):
            if not isinstance(text.parent, nodes.literal):
                text.parent.replace(text, nodes.Text(text.replace(" -- ", " – ")))


def is_boilerplate(app: Sphinx, kind: str, name: str, thing: Any, *_: Any) -> bool | None:
    """What every scikit-learn estimator has, every named tuple, and every built-in model."""
    is_common = re.fullmatch(r"[gs]et_params|set_\w+_request|closed_form_gap", name)
    return True if is_common or str(thing.__doc__).startswith("Alias for field") else None


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (formula, None), (formula, None))
    app.connect("doctree-read", add_anchors)
    app.connect("doctree-read", set_dashes)
    app.connect("doctree-resolved", redirect_links)
    app.connect("html-collect-pages", linked_files)
    app.connect("autodoc-process-docstring", as_plain_text, priority=400)  # before napoleon
    app.connect("autodoc-skip-member", is_boilerplate)
