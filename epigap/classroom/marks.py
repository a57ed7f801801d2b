"""The marks of grades.csv, filled into a platform's own export."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..runner.parameters import unknown_name_error
from ..runner.results import publish
from .exports import Graded, Roster, Student, canvas_roster, is_canvas, moodle_roster
from .sheet import Row, Sheet, number, out_of_range, unguarded
from .table import Table, fit_to_header, read_table

# What Canvas writes in a cell that must take no mark.
NO_MARK = {"EX": "is excused", "N/A": "does not have this assignment"}
# Three digits after the mark are left out: 1,000 could be one or a thousand.
DECIMAL = re.compile(r"[0-9]{1,9}([.,](?![0-9]{3}$)[0-9]+)?")


@dataclass
class Filled:
    path: Path
    column: str
    marks: int
    students: int
    notes: list[str]


def fill_export(
    export: Path, out: Path, assignment: str, column: str | None, headings: Mapping[str, str]
) -> Filled:
    """Save a copy of the export, with this assignment's marks, under `out`/returns."""
    graded = _graded(out, assignment)
    try:
        table = read_table(export)
        roster = _roster(table, graded, assignment, column, headings)
    except InputError as error:
        raise InputError(f"{export}: {error}") from None

    marks, scales, notes = 0, set(), roster.notes
    for student in roster.students:
        before = student.cells[roster.mark_column].strip()
        if reason := NO_MARK.get(before.upper()) or _why_no_mark(student, graded):
            notes.append(f"Left {f'at {before}' if before else 'blank'}: {student.name} {reason}.")
            continue
        row = graded[student.matches[0]]
        notes += _fill(student, row, roster, table.separator)
        marks += 1
        scales.add((_maximum(row), _decimal(student.maximum)))
    matched = {name for student in roster.students for name in student.matches}
    notes += [
        f"Not matched: {name} is only in grades.csv." for name in graded if name not in matched
    ]
    scaled = [f"Scaled from marks out of {a:g} to marks out of {b:g}." for a, b in scales if a != b]

    # The folder has a manifest of its own, so that grading neither deletes this file nor minds it.
    path = out / "returns" / assignment / f"{export.stem}-filled.csv"
    publish(path.parent, {path.name: table.content()}, keep_others=True)
    heading = table.rows[0][roster.mark_column]
    return Filled(path, heading, marks, len(roster.students), [*scaled, *notes])


def _graded(out: Path, assignment: str) -> Graded:
    sheet = Sheet(out)
    if not sheet.path.exists():
        raise InputError(f"there is no {sheet.path}: grade the submissions first")
    # A row with no maximum is the teacher's own, such as one of averages.
    rows = {key: row for key, row in sheet.rows.items() if row["max_score"]}
    known = sorted({name for _, name in rows})
    if assignment not in known:
        raise unknown_name_error(assignment, known, "graded assignment")
    return {student: row for (student, name), row in rows.items() if name == assignment}


def _roster(
    table: Table, graded: Graded, assignment: str, column: str | None, headings: Mapping[str, str]
) -> Roster:
    if not table.rows:
        raise InputError("it is empty")
    fit_to_header(table.rows, 0)
    if is_canvas(table.rows[0]) and not headings:
        roster = canvas_roster(table.rows, graded, column or assignment)
    else:
        roster = moodle_roster(table.rows, graded, headings)
        if column:
            raise InputError("--column is for Canvas, and this is Moodle's worksheet")
    if not any(student.matches for student in roster.students):
        raise InputError(
            f"nobody in it has the `platform_id` of a row of {assignment}. Is it another course's, "
            "or another assignment's worksheet? For groups, Moodle's needs the column 'Group'"
        )
    for student in roster.students:
        if not _decimal(student.maximum):
            raise InputError(
                f"the maximum is {student.maximum!r:.40}: "
                "it must be a number above 0, such as 15.00 or 15,00"
            )
    return roster


def _why_no_mark(student: Student, graded: Graded) -> str:
    if not student.matches:
        return "has no match in grades.csv"
    if len(student.matches) > 1:
        return f"could be {' or '.join(student.matches)}"
    row = graded[student.matches[0]]
    if any(out_of_range(row)):
        return "has a mark out of range in grades.csv"
    if not _maximum(row):
        return "has a maximum of 0 in grades.csv"
    return "" if _is_marked(row) else "is not yet marked"


def _is_marked(row: Row) -> bool:
    """The 0 of work that is missing or could not be run counts only once the teacher marks it."""
    if not row["score"]:
        return False
    if number(row, "manual_max"):
        return bool(row["manual_score"])
    return bool(row["manual_score"] or row["release"] or number(row, "score"))


def _fill(student: Student, row: Row, roster: Roster, separator: str) -> Iterator[str]:
    """Put in the mark and any comment, with a note on each that replaces another."""
    cells = student.cells
    share = (number(row, "score") + number(row, "manual_score")) / _maximum(row)
    mark = f"{share * _decimal(student.maximum):.2f}"
    if "," in student.maximum or (separator == ";" and "." not in student.maximum):
        mark = mark.replace(".", ",")
    before, cells[roster.mark_column] = cells[roster.mark_column].strip(), mark
    if before and (not DECIMAL.fullmatch(before) or _decimal(before) != _decimal(mark)):
        yield f"Replaced: {student.name} had {before}, and now has {mark}."

    comment = unguarded(row["comment"]).strip()
    if comment and roster.comment_column is not None:
        if cells[roster.comment_column].strip() not in ("", comment, _as_html(comment)):
            yield f"Replaced: {student.name} had another comment."
        cells[roster.comment_column] = _as_html(comment)


def _maximum(row: Row) -> float:
    return number(row, "max_score") + number(row, "manual_max")


def _decimal(text: str) -> float:
    """0 if it is no number."""
    return float(text.replace(",", ".")) if DECIMAL.fullmatch(text) else 0


def _as_html(comment: str) -> str:
    """Moodle shows a comment as HTML, so an entity can keep it from starting like a formula."""
    text = "<br>".join(html.escape(comment, quote=False).splitlines())
    return f"&#{ord(text[0])};{text[1:]}" if text[0] in "=+-@" else text
