"""Tables as CSV, JSON or aligned text. Whatever a label holds, it stays text."""

import json
import math
from collections.abc import Iterable
from typing import TextIO, TypeVar

import pandas as pd

Cell = TypeVar("Cell")

MAX_LABEL_WIDTH = 40  # a longer label is shown whole, but does not widen its column
HEADINGS = {"entropy": "H", "max_entropy": "H*", "normalized_gap": "normalised gap"}


def spreadsheet_text(cell: Cell) -> Cell | str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Any table, even one whose columns mix numbers, text and lists."""
    safe = table.rename(columns=spreadsheet_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(object).map(spreadsheet_text)
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def write_csv(tables: Iterable[pd.DataFrame], file: TextIO) -> None:
    """Tables of gaps as one, with every digit. An undefined value is left empty."""
    file.writelines(to_csv(table, header=i == 0) for i, table in enumerate(tables))


def write_json(tables: Iterable[pd.DataFrame], file: TextIO) -> None:
    """One array, with a record on each line and every digit. An undefined value is null."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for i, table in enumerate(tables):
        records = table.astype(object).where(table.notna(), None).to_dict("records")
        file.write(("[\n" if i == 0 else ",\n") + ",\n".join(map(encode, records)))
    file.write("\n]\n")


def write_aligned(tables: Iterable[pd.DataFrame], file: TextIO) -> None:
    """Tables of gaps as one, for a person to read."""
    widths: dict[str, int] = {}  # a column widens if a later table needs it
    for i, table in enumerate(tables):
        columns, fields = [], []
        for name in table:
            columns.append([HEADINGS.get(name, name)] * (i == 0) + _shown(table[name]))
            widths[name] = max(widths.get(name, 0), *map(len, columns[-1]))
            side = "-" if name in ("label", "model") else ""
            fields.append(f"%{side}{min(widths[name], MAX_LABEL_WIDTH)}s")
        line = "  ".join(fields)
        file.write("".join((line % row).rstrip() + "\n" for row in zip(*columns, strict=True)))


def _shown(column: pd.Series) -> list[str]:
    if column.dtype.kind == "f":
        undefined = "" if column.name == "s" else "undefined"  # only the IDM has an s
        return [undefined if math.isnan(x) else f"{x:9.6f}" for x in column.tolist()]
    texts = map(str, column.tolist())  # a label must not send control codes to the terminal
    return [text if text.isprintable() else repr(text)[1:-1] for text in texts]
