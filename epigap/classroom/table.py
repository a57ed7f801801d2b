"""The rows of a CSV file: grades.csv, or a platform's export."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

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
    """The separator is the first one in the header, which is the first line that has `heading`.

    csv.Sniffer would be misled by the commas of comments, titles and decimals.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes")
    content = path.read_bytes()
    try:
        lines = list(io.StringIO(content.decode("utf-8-sig"), newline=""))
        header = next((line for line in lines if heading in line.lower()), "")
        separator = found[0] if (found := re.search(r"[,;\t|]", header)) else ","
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


def plain(text: str) -> str:
    """With accents stored one way, so that names that look equal are equal."""
    return unicodedata.normalize("NFC", text.strip())
