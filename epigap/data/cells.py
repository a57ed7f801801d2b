"""What one cell or heading may be. Each pattern is matched whole."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._input.listed import MAX_TOTAL
from .._types import Array

Cells = NDArray[Any]  # of str

# 25, 2.5 or 2.5e1; or, with a decimal comma, 2,5.
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?\d+,\d+", re.ASCII)
# Digits in groups of three: 2,500 or 2'500 or 2 500. So 1.000 may be one or a thousand.
GROUPED = re.compile("[1-9]\\d{0,2}(?:[.,' \u2019\u00a0\u2009\u202f]\\d{3})+")
ERROR = re.compile(r"(#[A-Z/0_]+[!?]|#N/A|Err:\d+)( in \w+)?")
BLANK = re.compile(r"[-–—−]*")
MISSING = re.compile(
    rf"|NA('s)?|[Nn]/[Aa]|<NA>|[Nn]a[Nn]|NULL|n\.?d\.?|\(blank\)|[?.·]|{BLANK.pattern}|{ERROR.pattern}"
)
SPACING = re.compile(r"[\s\u200b-\u200f\ufeff]")  # some of it invisible
# Also 12%, <5, 12* and 12 (40%), and 2O with a letter for its zero.
MEANT_AS_NUMBER = re.compile(
    rf"{NUMBER.pattern}|{GROUPED.pattern}|[<>~]?\d[\d.,]* ?([%*+?]+|\([\d.,% ]+\))?|\d+O\d*"
)
REMARK = re.compile(r"(sources?|notes?|name|dtype): .*|\(\d+ rows?\)|# .*", re.IGNORECASE)


def plain(cell: object) -> str:
    """A cell's text, with accents stored one way, so that texts that look equal are equal."""
    return unicodedata.normalize("NFC", str(cell).strip())


def folded(label: str) -> str:
    """The same for labels that differ only in letter case, spacing or a closing full stop."""
    text = SPACING.sub("", unicodedata.normalize("NFKC", label).casefold())
    return text.rstrip(".,;").removesuffix(".0")


def number(text: str) -> float:
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else nan


def count(text: str) -> int:
    """The count that the text spells, or −1 if it spells none."""
    value = number(text)
    is_count = 0 <= value < MAX_TOTAL and value.is_integer() and not GROUPED.fullmatch(text)
    return int(value) if is_count else -1


def why_no_count(text: str) -> str:
    value, shown = number(text), repr(text[:40])
    if not text:
        return "the cell is empty"
    if ERROR.fullmatch(text):
        return f"{text} is a spreadsheet error, or a formula that was never calculated"
    if GROUPED.fullmatch(text):
        return f"{shown} may have a thousands separator: write counts as digits only"
    if value < 0:
        return f"{shown} is negative"
    if value >= MAX_TOTAL:
        return f"{shown} is too large to hold exactly"
    if value > 0 or "%" in text:
        return f"{shown} is not whole; counts are needed, not proportions or percentages"
    return f"{shown} is not a count"


def is_number(text: str) -> bool:
    return bool(MEANT_AS_NUMBER.fullmatch(text))


def is_word(text: str) -> bool:
    return not is_number(text) and not MISSING.fullmatch(text)


def each(function: Callable[[str], object], cells: Cells, dtype: type = bool) -> NDArray[Any]:
    """The function of every cell. It is called once for each different text."""
    return np.fromiter(map(cache(function), cells.flat), dtype, cells.size).reshape(cells.shape)


def is_numbering(texts: Cells) -> bool:
    """Whether they count the rows, from 0 or 1."""
    first = count(texts[0])
    return first in (0, 1) and all(text == str(i) for i, text in enumerate(texts, first))


def are_in_order(values: Array, beside: Array) -> bool:
    """Whether numbers run as stars, years or ids do. `beside` has the rows that run along them.

    People sort counts from the largest, so an uneven fall is put down to that if those fall too.
    """
    steps = np.diff(values)
    if len(steps) < 2:
        return len(steps) == 1 and abs(steps[0]) == 1
    is_unlike_counts = (steps == steps[0]).all() or (np.diff(beside) > 0).any()
    return bool((steps > 0).all() or ((steps < 0).all() and is_unlike_counts))
