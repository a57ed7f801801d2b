"""The rows of a CSV file: grades.csv, or a platform's export."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from ...data.cells import plain
from ...data.text import separator_of
from ...errors import InputError
from .limits import limit

MAX_BYTES = 100_000_000

Row = dict[str, str]


@dataclass
class Table:
    rows: list[list[str]]
    separator: str = ","
    encoding: str = "utf-8"

    def content(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerows(self.rows)
        return text.getvalue().encode(self.encoding, errors="backslashreplace")


def read_table(path: Path, heading: str = "") -> Table:
    """The header, which is the first line that has `heading`, shows the separator."""
    limit("it", path.stat().st_size, MAX_BYTES, "bytes")
    content = path.read_bytes()
    try:
        lines = list(io.StringIO(content.decode("utf-8-sig"), newline=""))
        header = next((line for line in lines if heading in line.lower()), "")
        separator = separator_of([header])
        rows = list(csv.reader(lines, delimiter=separator, strict=True))
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"it is not CSV in UTF-8 ({error})") from None
    if not rows:
        raise InputError("it is empty")
    return Table(rows, separator, "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else "utf-8")


def key_of(heading: str) -> str:
    """The same for headings that differ only in letter case, or in the spaces around them."""
    return plain(heading).casefold()


def named_rows(rows: list[list[str]], top: int, headings: Mapping[str, str]) -> list[Row]:
    """The header, which is `rows[top]`, and the rows below it, with each cell under a name.

    `headings` has the heading for each of our names. Other columns may share a heading or have
    none, so they go by number.
    """
    keys = [key_of(heading) for heading in rows[top]]
    names = [str(i) for i in range(len(keys))]
    for name, heading in headings.items():
        if (times := keys.count(key := key_of(heading))) > 1:
            raise InputError(f"{times} columns are headed {heading!r}")
        if times:
            names[keys.index(key)] = name
    for line, row in enumerate(rows[top:], top + 1):
        if any(row[len(names) :]):
            raise InputError(f"row {line} has more cells than the header")
    return [dict(zip_longest(names, row[: len(names)], fillvalue="")) for row in rows[top:]]
