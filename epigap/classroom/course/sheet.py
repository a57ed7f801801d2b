"""grades.csv, which the grader and the teacher both write in."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...data.cells import plain
from ...data.export import spreadsheet_text
from ...errors import InputError
from .old_courses import add_later_columns
from .table import Row, Table, key_of, named_rows, read_table

COLUMNS = [
    "student",
    "assignment",
    "score",
    "max_score",
    "problem",
    "manual_score",
    "manual_max",
    "comment",
    "written_answer",
    "auto_score",
    "release",
    "page",
    "record",
    "returned_as",
    "platform_id",
]
MARKS = ["score", "manual_score", "auto_score", "max_score", "manual_max"]
MAXIMUM_OF = {"score": "max_score", "manual_score": "manual_max"}
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
PAGE = re.compile(r"feedback/([^./][^/]*)/([\w-]+)\.html")

Key = tuple[str, str]  # the student and the assignment


class Sheet:
    """Nothing that the teacher added is dropped: a title, columns, or a row of averages."""

    def __init__(self, out: Path) -> None:
        self.path = out / "grades.csv"
        self.encoding = "utf-8"  # with a byte order mark if it had one, since Excel goes by that
        self.title: list[list[str]] = []
        self.headings = {name: name for name in COLUMNS}  # by the column's key in a row
        self.lines: list[Row] = []  # all that are below the header
        self.rows: dict[Key, Row] = {}  # those of them that are a student's
        if self.path.exists():
            try:
                table = read_table(self.path, "auto_score")
                self.encoding = table.encoding
                self._read(table.rows)
            except InputError as error:
                raise InputError(f"{self.path}: {error}") from None

    def add_row(self, key: Key) -> None:
        self.rows[key] = row = dict.fromkeys(self.headings, "")
        row["student"], row["assignment"] = map(spreadsheet_text, key)
        self.lines.append(row)

    def content(self) -> bytes:
        body = ([row[column] for column in self.headings] for row in self.lines)
        rows = [*self.title, list(self.headings.values()), *body]
        return Table(rows, encoding=self.encoding).content()

    def _read(self, table: list[list[str]]) -> None:
        top = next((i for i, cells in enumerate(table) if "auto_score" in map(key_of, cells)), None)
        if top is None:
            raise InputError("no row names the column 'auto_score'")
        header, *body = named_rows(table, top, self.headings)
        for name in ("student", "assignment", "score"):
            if name not in header:
                raise InputError(f"it has no column {name!r}")
        self.title = [cells for cells in table[:top] if any(cells)]
        self.headings = header | self.headings  # in the teacher's order, with any that it lacks

        for line, cells in enumerate(body, top + 2):
            if any(cells.values()):
                self.lines.append(row := dict.fromkeys(self.headings, "") | cells)
                if "platform_id" not in header or "page" not in header:
                    add_later_columns(row, *_names_in(row), self.path.parent)
                self._identify(row, line)
        for (student, assignment), row in self.rows.items():
            shown, _ = _names_in(row)
            if shown != student and (shown, assignment) in self.rows:
                raise InputError(
                    f"a row names {shown}, but its page is {student}'s: were only some "
                    "columns sorted? Put each student's marks in the row with their page"
                )
            if not any(map(str.isalpha, student)):  # it may have become a number or a date
                row["student"] = spreadsheet_text(student)

    def _identify(self, row: Row, line: int) -> None:
        """A row is that of its `page`, which a spreadsheet leaves alone, or else of its names."""
        page = PAGE.fullmatch(plain(row["page"]))
        student, assignment = page.groups() if page else _names_in(row)
        if not student or not assignment:
            return
        if (student, assignment) in self.rows:
            raise InputError(
                f"row {line} repeats {student} and {assignment}: keep the one with your marks, "
                "or empty `page` and `record` if it is someone else's"
            )
        for name in MARKS:
            row[name] = row[name].strip().replace(",", ".").replace("−", "-")
            if row[name] and not NUMBER.fullmatch(row[name]):
                raise InputError(f"row {line}: {name} is {row[name]!r}, which is not a number")
        self.rows[student, assignment] = row


def _names_in(row: Row) -> Key:
    return unguarded(plain(row["student"])), unguarded(plain(row["assignment"]))


def page_name(key: Key) -> str:
    """Its path in feedback/."""
    student, assignment = key
    return f"{student}/{assignment}.html"


def number(row: Row, column: str) -> float:
    return float(row[column] or 0)


def mark_in(row: Row, column: str) -> float | None:
    """The `score` or `manual_score`, or None if it is blank or out of range."""
    maximum = float(row[MAXIMUM_OF[column]] or "inf")
    return float(row[column]) if row[column] and 0 <= float(row[column]) <= maximum else None


def out_of_range(row: Row) -> Iterator[str]:
    for column, maximum in MAXIMUM_OF.items():
        if row[column] and row[maximum] and mark_in(row, column) is None:
            yield f"{column} is {row[column]}, not from 0 to {row[maximum]}"


def is_set_by_hand(row: Row) -> bool:
    """A 0 for work that was never run is no change, whether we or the teacher added the row."""
    return bool(row["score"]) and number(row, "score") != number(row, "auto_score")


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell == spreadsheet_text(cell[1:]) else cell


def refuse_if_open(path: Path) -> None:
    """A spreadsheet that has the file open would block our writing, or later save over it."""
    advice = f"{path} is open in a spreadsheet: save it, close it, and grade again"
    for lock in (f".~lock.{path.name}#", f"~${path.name}"):  # LibreOffice's and Excel's
        if path.with_name(lock).exists():
            raise InputError(f"{advice}. If it is closed, delete {lock} beside it")
    try:
        path.open("r+b").close()  # Windows refuses this while Excel has the file
    except FileNotFoundError:
        pass
    except PermissionError:
        raise InputError(f"{advice}. If it is closed, see that it is not read-only") from None
