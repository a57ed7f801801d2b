"""The rows of a CSV file: grades.csv, or a platform's export."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from ...data.text import separator_of
from ...errors import InputError

MAX_BYTES = 100_000_000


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
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes")
    content = path.read_bytes()
    try:
        lines = list(io.StringIO(content.decode("utf-8-sig"), newline=""))
        header = next((line for line in lines if heading in line.lower()), "")
        separator = separator_of([header])
        rows = list(csv.reader(lines, delimiter=separator, strict=True))
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"it is not CSV in UTF-8 ({error})") from None
    return Table(rows, separator, "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else "utf-8")


def fit_to_header(rows: list[list[str]], top: int) -> None:
    """Give the rows below the header, which is `rows[top]`, at least its number of cells."""
    width = len(rows[top])
    for line, row in enumerate(rows[top:], top + 1):
        if any(row[width:]):
            raise InputError(f"row {line} has more cells than the header")
        row += [""] * (width - len(row))
