"""A text file's rows. Its first lines show what separates the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mode

from .doubt import Doubt
from .options import Options

FIRST_LINES = 200
SEPARATORS = "\t;,|│"  # a comma loses a tie with the first two, since it may be a decimal mark
EMPTY_OR_RULED = re.compile(r"\s*|[\s+|:┌├└]*[-=_─`]{3}[\W_]*")
QUOTED = re.compile(r'"[^"]*"')
# A line from uniq -c, which pads its count to four places on macOS, and to seven elsewhere.
UNIQ = re.compile(r"(?= {3}|  \d\d | \d{3} |  \d{5} | \d{6} |\d{4}) *\d+ (\S.*)?\n?")
PADDED = re.compile(r" {3}| +\d+ (?![\d.]+ +[\d. ]+$)")  # and not a row of an aligned matrix
STATA = re.compile(r"\|\s*[\d.]+ +\d")  # it puts bars only around the counts
NUMPY_MARK = re.compile(r"^# (?!\d)")  # which numpy.savetxt writes before a header
# Between spaces, a cell is a number or a run of words, as in `blue tit 25`.
DIGITS = r"(?<!\S)[-+.]?\d[\d.,'’%eE+-]*(?!\S)"
SPACED_CELL = re.compile(rf"{DIGITS}|\S+(?:\s+(?!{DIGITS})\S+)*")


def text_rows(data: bytes, options: Options) -> tuple[str, Iterable[list[str]]]:
    """The separator, or "uniq", and every row. Those that are to be skipped are empty."""
    lines: Iterator[str] = _lines(data, options.encoding)
    skipped = ["\n" for _ in islice(lines, options.skip_rows)]
    first = list(islice(lines, FIRST_LINES))
    lines = chain(skipped, first, lines)

    sample = [QUOTED.sub('""', line) for line in first if not EMPTY_OR_RULED.fullmatch(line)]
    body = sample[len(sample) // 2 :]  # below any title
    if all(map(UNIQ.fullmatch, body)) and any(map(PADDED.match, body)):
        return "uniq", (line.split(None, 1) for line in lines)
    separator = separator_of(sample)
    if separator == "|" and all(map(STATA.search, body)):
        lines = (line.replace("|", " ") for line in lines)
        body = [line.replace("|", " ") for line in body]
    elif _is_one_column(sample, options) or not _is_spaced(sample, separator, options.is_raw):
        return separator, csv_rows(lines, separator)
    if any(line.startswith('"" ') for line in body):  # as R writes
        return " ", csv_rows(lines, " ")
    width = mode(len(SPACED_CELL.findall(line)) for line in body if re.search(DIGITS, line))
    return " ", (_spaced_cells(line, width) for line in lines)


def separator_of(lines: list[str]) -> str:
    """The mark that splits the most lines into one number of cells, or else a comma."""

    def split_alike(mark: str) -> int:
        widths = Counter(line.count(mark) for line in lines if mark in line)
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=split_alike)
    return best if split_alike(best) else ","


def csv_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """A cell may hold a line break, but a stray quotation mark must not make one of many rows."""
    ends_as_a_row = re.compile(rf"[{separator}].*\n|.*[{separator}]\d+\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in reader:
            if reader.line_num > line + 1 and any(map(ends_as_a_row.match, row)):
                raise csv.Error
            line = reader.line_num
            yield row
    except csv.Error:
        raise Doubt(f"line {line + 1} has a stray quotation mark") from None


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    try:
        with io.TextIOWrapper(io.BytesIO(data), encoding) as file:
            if "\0" in file.read(1000):
                raise UnicodeError
            file.seek(0)
            yield from file
    except LookupError:
        raise Doubt(f"{encoding!r} is not a known encoding") from None
    except UnicodeError:
        ways = {
            "If Excel saved it as CSV, in western Europe or the Americas": {"encoding": "cp1252"},
            "If it was saved as Unicode text": {"encoding": "utf-16"},
        }
        name = encoding.removesuffix("-sig")
        raise Doubt(f"it is not {name} text: save it as CSV UTF-8", ways) from None


def _is_one_column(lines: list[str], options: Options) -> bool:
    """Below the heading of the classes, `18 to 24` is one label. Numbered rows would not recur."""
    recur = len(set(lines)) < len(lines)
    return recur and options.is_raw and lines[0].strip().casefold() == options.roles[0].casefold()


def _is_spaced(lines: list[str], rival: str, is_raw: bool) -> bool:
    """Whether spaces separate the cells. In raw observations, `route 66` is one label."""

    def is_spaced(line: str) -> bool:
        numbers = len(re.findall(DIGITS, line[:1000]))
        has_cells = numbers > is_raw and len(line.split(None, 1)) > 1
        return rival not in line and (has_cells or line.startswith('"" '))

    spaced = list(map(is_spaced, lines))
    below = spaced[len(lines) // 2 :]
    return sum(spaced) > sum(rival in line for line in lines) and 2 * sum(below) >= len(below)


def _spaced_cells(line: str, width: int) -> list[str]:
    """Each word of a header is a cell, though R leaves it one short."""
    words = NUMPY_MARK.sub("", line).split()
    if len(words) == width or (len(words) == width - 1 and not re.search(DIGITS, line)):
        return words
    return SPACED_CELL.findall(line)
