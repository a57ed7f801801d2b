"""A table as plain text, HTML or Markdown. Whatever a label holds, it stays text."""

import hashlib
import re
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from html import escape
from itertools import chain, groupby, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from .mathml import mathml

NARROW = 40  # characters of a row that fit on a phone
FORMULA = re.compile(r"\$([^$]+)\$")
MARKUP = re.compile(r"\\[a-z]*|[{}^_ ]")  # which takes no room when it is typeset
EXPONENT_FORM = re.compile(r"\b\d(\.\d+)?e-\d+")  # a browser would break 8.6e-05 at its hyphen


class Cell(NamedTuple):
    text: str
    is_number: bool = False
    label: str | None = None  # what a heading by the author stands for; only that has formulas
    is_repeat: bool = False  # whether it names the same group of rows as the cell above

    def written(self, text: Callable[[str], str], formula: Callable[[str], str]) -> str:
        """The cell in some format, given how that format writes text and formulas."""
        pieces = [self.text] if self.label is None else FORMULA.split(self.text)
        return "".join(formula(piece) if i % 2 else text(piece) for i, piece in enumerate(pieces))


class TextTable(NamedTuple):
    header: list[list[Cell]]  # a row for each level of the columns
    body: list[list[Cell]]

    def names(self, write: Callable[[Cell], str] = lambda cell: cell.text) -> list[str]:
        """One name for each column, in which its levels are joined."""
        return [" ".join(map(write, cells)).strip() for cells in zip(*self.header, strict=True)]

    def spans(self, level: int) -> list[tuple[Cell, int]]:
        """The headings in one row of the header, each with the number of columns below it."""
        if level == len(self.header) - 1:
            return [(cell, 1) for cell in self.header[level]]
        paths = zip(*self.header[: level + 1], strict=True)
        return [(path[-1], len(list(run))) for path, run in groupby(paths)]

    def width(self) -> int:
        """In characters, with two beside each column."""
        names = self.names(lambda cell: cell.written(str, partial(MARKUP.sub, "")))
        rows = [names, *([cell.text for cell in row] for row in self.body)]
        return sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True))


def as_text(
    table: pd.DataFrame, decimals: int = 6, headings: Mapping[Hashable, str] | None = None
) -> TextTable:
    """The table's cells. `headings` gives the author's own words for some columns or rows."""
    if not isinstance(decimals, int | np.integer) or decimals < 0:
        raise InputError(f"decimals must be a whole number, 0 or more; got {decimals!r}")
    columns, in_index = _column_labels(table), len(_index_names(table))
    rows = flattened(table).astype(object).to_numpy().tolist()
    labels = list(chain(*columns, *(row[:in_index] for row in rows)))
    own = _own_headings(headings or {}, labels)

    def value(content: object) -> Cell:
        return Cell(cell_text(content, decimals), isinstance(content, int | float | np.number))

    header = [
        [own.get(column[level], Cell(_one_line(column[level]))) for column in columns]
        for level in range(table.columns.nlevels)
    ]
    body = [
        [*(own.get(label, value(label)) for label in row[:in_index]), *map(value, row[in_index:])]
        for row in rows
    ]
    for i, level in product(range(1, len(rows)), range(in_index - 1)):
        if rows[i][: level + 1] == rows[i - 1][: level + 1]:
            body[i][level] = body[i][level]._replace(is_repeat=True)
    return TextTable(header, body)


def cell_text(content: object, decimals: int) -> str:
    """A number too small for these decimals keeps two digits, unless it is rounding noise.

    >>> cell_text([0.25, 0.00031, 4.9e-8, -1e-16], 3)
    '0.250, 0.00031, 4.9e-08, 0.000'
    """
    if isinstance(content, np.ndarray | list | tuple):
        return ", ".join(cell_text(item, decimals) for item in content)
    if not isinstance(content, float | np.floating):
        return _one_line(content)
    if np.isnan(content):
        return "undefined"
    # Rounding noise must not decide a tie such as 0.0078125, nor the sign of a zero.
    number = round(float(content), 12)
    if abs(number) > 1e-12 and round(number, decimals) == 0:
        return f"{number:.2g}"
    return f"{number:z.{decimals}f}"


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as the first columns, and one name for each column.

    >>> table = pd.DataFrame({"N": [5, 5], "gap": [0.1, 0.3]})
    >>> list(flattened(table.groupby("N").agg(["min", "max"])))
    ['N', 'gap min', 'gap max']
    """
    names = [" ".join(filter(None, map(str, labels))) for labels in _column_labels(table)]
    numbered = table.set_axis(range(table.shape[1]), axis=1)  # or pandas would add to the levels
    flat = numbered.reset_index(drop=not _index_names(table), allow_duplicates=True)
    return flat.set_axis(names, axis=1)


def label_columns(table: pd.DataFrame) -> list[int]:
    """Which columns of the `flattened` table name its rows: text, and an index of whole numbers.

    >>> label_columns(pd.DataFrame({"gap": [0.1], "site": ["007"]}, pd.Index([2019], name="year")))
    [0, 2]
    """
    return [
        position
        for position, (_, column) in enumerate(flattened(table).items())
        if (position < len(_index_names(table)) and column.dtype.kind in "iu")
        or (column.dtype.kind == "O" and any(isinstance(cell, str) for cell in column))
    ]


def to_plain(table: TextTable) -> str:
    rows = [[cell.text for cell in row] for row in table.body]
    return pd.DataFrame(rows, columns=table.names()).to_string(index=False)


def to_html(table: TextTable) -> str:
    """Each cell of a wide table carries its column's name, so that a phone can restack it."""
    is_wide = table.width() > NARROW
    names = table.names(lambda cell: cell.label or cell.text)
    labels = [f' data-label="{escape(name)}"' if is_wide else "" for name in names]
    head = body = ""
    for level in range(len(table.header)):
        head += "<tr>"
        for cell, span in table.spans(level):
            spread = f' colspan="{span}" style="text-align: center"' if span > 1 else ""
            head += f"<th{spread}>{_html(cell)}</th>"
        head += "</tr>"
    for row in table.body:
        cells = (f"<td{label}>{_html(cell)}</td>" for label, cell in zip(labels, row, strict=True))
        body += f"<tr>{''.join(cells)}</tr>"
    kind = "dataframe wide" if is_wide else "dataframe"
    return f'<table class="{kind}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def to_markdown(table: TextTable) -> str:
    names = table.names(_markdown)
    rows = [names, ["---"] * len(names), *(map(_markdown, row) for row in table.body)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def fingerprint(table: pd.DataFrame) -> str:
    """A digest of every cell to nine decimals, which lets nbval see what a display hides."""

    def canonical(cell: object) -> str:
        if isinstance(cell, np.ndarray | list | tuple):
            return ", ".join(map(canonical, cell))
        return f"{round(round(cell, 12), 9):z.9g}" if isinstance(cell, float) else _one_line(cell)

    cells = "\n".join(map(canonical, [*table.columns, *table.to_numpy(dtype=object).ravel()]))
    return hashlib.sha256(cells.encode()).hexdigest()[:12]


def _html(cell: Cell) -> str:
    def text(piece: str) -> str:
        return EXPONENT_FORM.sub(r'<span class="number">\g<0></span>', escape(piece))

    return cell.written(text, mathml)


def _markdown(cell: Cell) -> str:
    def formula(latex: str) -> str:  # a bar would end the table's cell
        return "$" + latex.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}").strip() + "$"

    if cell.is_repeat:
        return ""
    return cell.written(lambda text: re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text), formula)


def _index_names(table: pd.DataFrame) -> list[Hashable]:
    """A heading for each level of the index, or none if it only numbers the rows."""
    if table.index.names == [None] and pd.api.types.is_integer_dtype(table.index):
        return []
    return ["" if name is None else name for name in table.index.names]


def _column_labels(table: pd.DataFrame) -> list[tuple[Hashable, ...]]:
    """Each column's label at every level. The index comes first, named in the lowest level."""
    blanks = [""] * (table.columns.nlevels - 1)
    is_nested = isinstance(table.columns, pd.MultiIndex)
    return [(*blanks, name) for name in _index_names(table)] + [
        label if is_nested else (label,) for label in table.columns
    ]


def _own_headings(headings: Mapping[Hashable, str], labels: list[Hashable]) -> dict[Hashable, Cell]:
    if not isinstance(headings, Mapping) or not all(isinstance(h, str) for h in headings.values()):
        raise InputError('headings must map labels to text, as in {"gap": "$EG$ (nats)"}')
    for label, heading in headings.items():
        if label not in labels:
            raise InputError(f"headings: no column or row is named {label!r}")
        if "$" in FORMULA.sub("", heading):
            raise InputError(f"headings: a formula needs one $ at each end; got {heading!r}")
    return {name: Cell(_one_line(text), label=_one_line(name)) for name, text in headings.items()}


def _one_line(content: object) -> str:
    return " ".join(str(content).split())
