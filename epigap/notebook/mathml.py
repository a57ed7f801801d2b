"""LaTeX formulas as MathML, which a browser typesets with no script and no network."""

import re
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_LENGTH = 5_000  # characters of LaTeX
TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
LAYOUT_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form"),
    *("accent", "movablelimits", "lspace", "rspace", "minsize", "maxsize", "linethickness"),
    *("width", "columnalign"),
}
BARE_LETTER = re.compile(r"(\\math[a-z]+) +(\w)")  # the converter styles it only in braces
THIN_SPACE = "0.167em"  # TeX's \, beside the name of a function
THICK_SPACE = "0.278em"  # TeX's \; beside a relation


def mathml(latex: str, display: bool = False) -> Markup:
    """A formula, inline or on a line of its own. One that cannot be converted is shown as typed."""
    as_typed = Markup("<code>{}</code>").format(latex)
    if len(latex) > MAX_LENGTH:
        return as_typed
    try:
        braced = BARE_LETTER.sub(r"\1{\2}", latex)
        root = convert_to_element(braced, display="block" if display else "inline")
        for element in root.iter():
            _sanitise(element)
        for element in root.iter():
            _imitate_tex(element)
        return Markup(tostring(root, "unicode", short_empty_elements=False))
    except Exception:  # the converter's errors have no common base
        return as_typed


def _sanitise(element: Element) -> None:
    """The converter lets links, styles and tags through. Keep only plain text and layout."""
    if element.text:
        element.text = unescape(element.text)  # `tostring` escapes it again, tags included
    if element.text in (r"\{", r"\}"):  # the converter keeps the backslash after \Big
        element.text = element.text.removeprefix("\\")
    element.attrib = {name: value for name, value in element.items() if name in LAYOUT_ATTRIBUTES}


def _imitate_tex(parent: Element) -> None:
    """Left alone, a browser runs "p log p" together, and spreads |A| out."""
    symbols = [_without_scripts(child) for child in parent]
    # A fraction or a group has no text, and is spaced as a letter would be.
    texts = ["", *(symbol.text or "x" for symbol in symbols), ""]
    for i, symbol in enumerate(symbols):
        before, text, after = texts[i : i + 3]
        if symbol.tag not in ("mi", "mo"):  # neither an identifier nor an operator
            continue
        if text == "*":
            symbol.text = "\N{ASTERISK OPERATOR}"
        elif parent.tag == "mrow":
            _set_spacing(symbol, before, text, after)


def _without_scripts(element: Element) -> Element:
    """The base of an element with a subscript or superscript, as the log of log₂."""
    if element.tag in ("msub", "msup", "msubsup") and len(element) > 0:
        return element[0]
    return element


def _set_spacing(symbol: Element, before: str, text: str, after: str) -> None:
    is_negative_sign = text == "−" and before in ("", "=", "(", "[", ",")
    is_function_name = re.fullmatch("[a-z]{2,}", text)  # log, max
    if text in (":", "±"):
        symbol.tag = "mo"
        symbol.attrib.update(lspace=THICK_SPACE, rspace=THICK_SPACE)
    elif text in ("/", "|", "∞") or is_negative_sign:
        symbol.attrib.update(lspace="0", rspace="0")
    elif is_function_name:
        follows_a_factor = before.isalnum() or before in (")", "]")
        symbol.tag = "mo"
        symbol.set("lspace", THIN_SPACE if follows_a_factor else "0")
        symbol.set("rspace", "0" if after in ("(", "[", "") else THIN_SPACE)
