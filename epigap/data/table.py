"""A file's cells in a grid, with its columns by name or by number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from textwrap import indent

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._types import Indices, Mask
from .cells import Cells, is_word, plain
from .doubt import Doubt, limit, listing
from .formats import MAX_CELLS
from .text import EMPTY_OR_RULED

MAX_COLUMNS = 2_000_000
PREVIEW_ROWS, PREVIEW_CELLS = 1000, 1_000_000

Columns = list[int]  # their positions, from 0
WholeNumbers = NDArray[np.int64]


@dataclass
class Table:
    cells: Cells
    lines: Indices  # each row's number in the file, from 1
    widths: Indices  # how many cells each row had in the file
    form: str  # "xlsx", "npy", "uniq" or the separator
    header: Sequence[str] = ()  # empty if there is none
    is_from_r: bool = False  # whether the header lacked a cell for the first column
    notes: list[str] = field(default_factory=list)  # on how it was read

    @classmethod
    def of(cls, form: str, rows: Iterable[Sequence[str]], skip_rows: int = 0) -> "Table":
        """Without the rows that are empty or only a ruled line."""
        flat: list[str] = []
        lines, widths = [], []
        stored = cache(plain)  # so that a text which recurs is held once
        for line, row in islice(enumerate(rows, 1), skip_rows, None):
            if row and (row[0][:1].isalnum() or not EMPTY_OR_RULED.fullmatch("".join(row))):
                lines.append(line)
                widths.append(len(row))
                if len(flat) + len(row) > MAX_CELLS or len(row) > MAX_COLUMNS:
                    break  # to be refused
                flat += map(stored, row)
        if not lines:
            raise Doubt("it is empty")
        limit(max(widths), MAX_COLUMNS, "columns")
        limit(len(lines) * max(widths), MAX_CELLS, "cells")
        is_given = np.arange(max(widths)) < np.array(widths)[:, None]
        cells = np.full(is_given.shape, "", object)
        cells[is_given] = np.fromiter(flat, object, len(flat))
        return cls(cells, np.array(lines), np.array(widths), form)

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @property
    def preview(self) -> Cells:
        """The first rows. They may raise a doubt, but never prove that something can go."""
        return self.cells[: min(PREVIEW_ROWS, 3 + PREVIEW_CELLS // self.width)]

    def rows(self, chosen: slice | Mask) -> "Table":
        cells, lines, widths = self.cells[chosen], self.lines[chosen], self.widths[chosen]
        return replace(self, cells=cells, lines=lines, widths=widths)

    def heading(self, j: int) -> str:
        return self.header[j] if self.header else ""

    def find(self, name: str) -> Columns:
        """The columns with this heading, or else with it in any letter case, or this number."""
        for spelling in (str, str.casefold):
            if found := [j for j, x in enumerate(self.header) if spelling(x) == spelling(name)]:
                return found
        return [int(name) - 1] if name.isdecimal() and 0 < float(name) <= self.width else []

    def column(self, name: object) -> int:
        match self.find(plain(name)):
            case [j]:
                return j
            case []:
                names = f"only {listing(self.header)}" if self.header else "and no header"
                raise Doubt(f"it has no column {name!r}, {names}")
        raise Doubt(f"several columns are called {name!r}: give the number of one")

    def option(self, j: int) -> str:
        """What to type for this column."""
        name = self.heading(j)
        is_easy = name and name.isprintable() and not name.startswith("-") and ":" not in name
        return name if is_easy and self.find(name) == [j] else str(j + 1)

    def title(self, j: int) -> str:
        """What to call it in a message."""
        return f"column {self.heading(j)[:40]!r}" if self.heading(j) else f"column {j + 1}"

    def place(self, i: int, j: int) -> str:
        label = self.cells[i, 0]
        named = f" ({label[:40]!r})" if j and is_word(label) else ""
        return f"row {self.lines[i]}{named}, {self.title(j)}"

    def first_rows(self) -> str:
        """For a message: a few rows, with their columns numbered."""
        shown = [j for j in range(self.width) if j < 7 or j >= self.width - 3]
        rows = {"header": map(self.heading, shown)} if self.header else {}
        for line, row in zip(self.lines, self.cells[:4, shown], strict=False):
            rows[f"row {line}"] = row
        frame = pd.DataFrame(rows, pd.Index(shown, name="column") + 1).T
        return indent(frame.map(lambda cell: repr(cell[:20])[1:-1]).to_string(), "  ")
