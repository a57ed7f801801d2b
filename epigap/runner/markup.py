"""A notebook's prose and outputs as HTML that needs no network and can run nothing."""

import base64
import re
from collections.abc import Mapping
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..notebook.mathml import LAYOUT_ATTRIBUTES, TAGS, mathml

MimeBundle = Mapping[str, str]  # one thing in several forms, by media type, as Jupyter stores it

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
MAX_TEXT = 20_000  # characters shown of one printed output
DATA_URL = re.compile(r"data:(?P<type>[\w/+]+);base64,(?P<content>.*)")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
ALLOWED_ATTRIBUTES = {
    "img": {"src", "alt"},
    "td": {"data-label", "colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    **dict.fromkeys(TAGS, LAYOUT_ATTRIBUTES),  # a formula in a table's heading
}
MARKDOWN = MarkdownIt("js-default")
MARKDOWN.use(amsmath_plugin, renderer=lambda latex: mathml(latex, display=True))
MARKDOWN.use(
    dollarmath_plugin,
    renderer=lambda latex, options: mathml(latex, display=options["display_mode"]),
    allow_labels=False,
    allow_blank_lines=False,
    double_inline=True,
)


def prose(source: str, attachments: Mapping[str, MimeBundle] | None = None) -> Markup:
    """Markdown with mathematics. HTML in it stays text, and only attached pictures are shown."""
    blocks = MARKDOWN.parse(source)
    for block in blocks:
        for token in block.children or []:
            if token.type == "image":
                token.type, token.content = "html_inline", _attached(token, attachments or {})
            elif not str(token.attrGet("href")).startswith(("http://", "https://", "mailto:")):
                token.attrs.pop("href", None)  # the page stands alone, so this link would be dead
    return Markup(MARKDOWN.renderer.render(blocks, MARKDOWN.options, {}))


def output(cell_output: Mapping[str, Any]) -> Markup:
    """One output of a code cell. Warnings and errors' messages are left out: they name paths."""
    if cell_output["output_type"] == "error":
        return Markup('<pre class="error">{}</pre>').format(cell_output["ename"])
    if cell_output["output_type"] != "stream":
        return display(cell_output["data"])
    return _plain_text(cell_output["text"]) if cell_output["name"] == "stdout" else Markup()


def display(bundle: MimeBundle) -> Markup:
    """The richest of the bundle's forms that is safe."""
    html = _sanitised(bundle.get("text/html", ""))
    if html.strip():
        return Markup('<div class="scroll">{}</div>').format(html)
    if picture := _picture(bundle, alt="A picture that the code drew"):
        return Markup("<figure>{}</figure>").format(picture)
    if text := bundle.get("text/markdown") or bundle.get("text/latex"):
        return prose(text)
    return _plain_text(bundle.get("text/plain", ""))


def _attached(image: Token, attachments: Mapping[str, MimeBundle]) -> str:
    address = str(image.attrs["src"])
    bundle = attachments.get(MARKDOWN.normalizeLinkText(address).removeprefix("attachment:"), {})
    if embedded := DATA_URL.fullmatch(address):
        bundle = {embedded["type"]: embedded["content"]}
    missing = escape(f"[a picture that is not in the notebook: {address}]")
    return str(_picture(bundle, alt=image.content) or missing)


def _plain_text(text: str) -> Markup:
    shown = TERMINAL_COLOUR.sub("", text[:MAX_TEXT])
    if len(text) > MAX_TEXT:
        shown += f"\n… and {len(text) - MAX_TEXT:,} more characters"
    return Markup("<pre>{}</pre>").format(shown)


def _picture(bundle: MimeBundle, alt: str) -> Markup:
    """An img element that embeds the bundle's picture; empty if it has none."""
    for media_type in PICTURES:
        if content := bundle.get(media_type):
            if "<" in content:  # SVG is stored as text. Inside an img, its scripts cannot run.
                content = base64.b64encode(content.encode(errors="replace")).decode()
            template = Markup('<img alt="{}" src="data:{};base64,{}">')
            return template.format(alt, media_type, content)
    return Markup()


def _sanitised(html: str) -> Markup:
    """The HTML without its scripts, styles, links, or pictures that would need a download."""

    def drop_remote_source(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src" and not value.startswith("data:image/"):
            return None
        return value

    cleaned = nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | TAGS,
        attributes=ALLOWED_ATTRIBUTES,
        allowed_classes={"table": {"wide"}, "span": {"number"}},
        url_schemes={"data"},
        attribute_filter=drop_remote_source,
    )
    return Markup(cleaned)
