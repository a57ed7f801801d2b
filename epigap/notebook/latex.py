"""A table as a plain LaTeX tabular. Whatever a label holds, it stays text."""

import re
import unicodedata
from collections.abc import Sequence

from .formats import Cell, TextTable

WIDE = 55  # characters of a row, past which a table is set in small type
PROSE = 25  # characters of a cell, past which LaTeX wraps its column
TALL = 35  # rows that fit on a page at 12 pt

ESCAPES = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # straight after \\, a bracket or a star would be read as its argument
    "*": "{*}",
    "`": "{`}",
    "p̂": r"$\hat{p}$",
    "−": "$-$",
    "ο": "$o$",
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
    "ς": r"$\varsigma$",
}
ESCAPES |= {c: c for c in "ßæÆøØœŒłŁı–—‘’“”…°§"}  # LaTeX reads these itself
ESCAPES |= {c: f"$\\{unicodedata.name(c).split()[-1].lower()}$" for c in "αβγδεζηθικμνξπρστυφχψω"}
ESCAPES |= {c: f"$\\{unicodedata.name(c).split()[-1].title()}$" for c in "ΓΔΘΞΠΣΥΦΨΩ"}
SYMBOLS = "le ge ne approx times pm cdot infty to in surd mu"
ESCAPES |= {c: f"$\\{name}$" for c, name in zip("≤≥≠≈×±·∞→∈√µ", SYMBOLS.split(), strict=True)}
ESCAPES |= {c: f"$_{unicodedata.normalize('NFKC', c)}$" for c in "₀₁₂₃₄₅₆₇₈₉ᵢⱼ"}
ESCAPES |= {c: f"$^{unicodedata.normalize('NFKC', c)}$" for c in "⁰¹²³⁴⁵⁶⁷⁸⁹"}
MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
ACCENTS = dict(zip(MARKS, "`'^~=u.\"rHvc", strict=True))  # \'{e} is é


def to_latex(table: TextTable) -> str:
    columns = [[row[i] for row in table.body] for i in range(len(table.header[0]))]
    kinds = "@{}" + "".join(map(_column_kind, columns)) + "@{}"
    head = [r"\hline", *(_header(table.spans(i)) for i in range(len(table.header))), r"\hline"]
    body = [" & ".join(map(_cell, row)) + r" \\" for row in table.body] + [r"\hline"]

    # A tabular cannot break across pages, and a wrapped cell may take several lines.
    height = sum(1 + max(len(cell.text) // PROSE * 2 for cell in row) for row in table.body)
    if height + len(table.header) > TALL:
        lines = [rf"\begin{{longtable}}{{{kinds}}} % needs \usepackage{{longtable}}"]
        lines += [*head, r"\endhead", *body, r"\end{longtable}"]
    else:
        lines = [rf"\begin{{tabular}}{{{kinds}}}", *head, *body, r"\end{tabular}"]
    if table.width() > WIDE:
        lines = [r"{\footnotesize\setlength{\tabcolsep}{0.3em}\noindent", *lines, r"\par}"]
    return "\n".join(lines) + "\n"


def _column_kind(cells: Sequence[Cell]) -> str:
    if all(cell.is_number for cell in cells):
        return "r"
    return r"p{0.2\linewidth}" if any(len(cell.text) >= PROSE for cell in cells) else "l"


def _header(spans: Sequence[tuple[Cell, int]]) -> str:
    cells = [
        rf"\multicolumn{{{span}}}{{c}}{{{_cell(cell)}}}" if span > 1 else _cell(cell)
        for cell, span in spans
    ]
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    if cell.is_repeat:
        return ""
    if not cell.is_number:
        return cell.written(_text, _formula)
    if power := re.fullmatch(r"(-?[\d.]+)e(-\d+)", cell.text):
        return rf"${power[1]}\times10^{{{int(power[2])}}}$"
    return cell.text.replace("-", "$-$")


def _formula(latex: str) -> str:
    """The author's LaTeX, in which a letter such as ε is spelt out for pdfLaTeX."""
    spelt = (c if c.isascii() else rf"\mbox{{{_escaped(c)}}}" for c in _letters(latex))
    return f"${''.join(spelt)}$"


def _text(text: str) -> str:
    escaped = "".join(map(_escaped, _letters(text)))
    return re.sub("-(?=-)", "-{}", escaped)  # two hyphens would make a dash


def _letters(text: str) -> list[str]:
    """Characters with their accents."""
    return re.findall(r".[\u0300-\u036f]?", unicodedata.normalize("NFC", text))


def _escaped(letter: str) -> str:
    if letter in ESCAPES:
        return ESCAPES[letter]
    if letter.isascii():
        return letter if letter.isprintable() else "{}"
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{base}}}"
    # XeLaTeX and LuaLaTeX can set any character that the font has; pdfLaTeX shows its code.
    shown = letter if not base.isascii() or base.isalnum() else ""
    code = "".join(f"(U+{ord(c):04X})" for c in letter)
    return rf"\ifdefined\Umathchar {shown}\else {code}\fi{{}}"
