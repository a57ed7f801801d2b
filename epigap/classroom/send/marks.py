"""The marks of grades.csv, filled into a platform's own export."""

import html
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...errors import InputError
from ...notebook.folders import publish
from ...runner.parameters import unknown_name_error
from ..course.platforms import id_on
from ..course.releases import issued
from ..course.sheet import Sheet, is_set_by_hand, number, out_of_range, unguarded
from ..course.table import Row, read_table
from ..grade.entries import CHANGED, Course
from .exports import COMMENTS, DECIMAL, Graded, Roster, Student, decimal, is_typed, roster_of

NOBODY = re.compile(r"(?i)\s*(none|-)\s*")  # as the `platform_id` of a row that is not to be sent
ALL_COMMENTS = (
    "The upload replaces the comment of every student in this file, with yours or else the "
    "worksheet's. If any was typed in Moodle since you downloaded that, download it again."
)


def fill_export(
    export: Path, out: Path, assignment: str, column: str | None, headings: Mapping[str, str]
) -> tuple[str, list[str]]:
    """Save a copy of the export with this assignment's marks. Return a summary, and any notes."""
    course = Course(out, issued(out))
    graded = _graded(course.sheet, assignment)
    try:
        table = read_table(export)
        roster = roster_of(table.rows, graded, assignment, column, headings)
    except InputError as error:
        raise InputError(f"{export}: {error}") from None

    matched = {name for student in roster.students for name in student.matches}
    unmatched = {name: row["platform_id"] for name, row in graded.items() if name not in matched}
    _refuse_rows_of_anyone(unmatched, roster.platform, assignment)
    if not matched:
        raise InputError(
            f"{export}: nobody in it has the `platform_id` and name of a row of {assignment}. "
            "Is it another course's, or another assignment's worksheet? "
            "For groups, Moodle's needs the column 'Group'"
        )

    filled, notes = [], []
    for student in roster.students:
        if reason := student.obstacle or _why_no_mark(student, course, assignment):
            notes.append(f"Left out: {student.name} {reason}.")
            continue
        row = graded[name := student.matches[0]]
        if is_typed(row) and str(id_on(roster.platform, row["platform_id"])) not in name:
            notes.append(f"As you typed: {student.name} gets the mark of {name}.")
        notes += _fill(student, row, roster, table.separator)
        filled.append(student.cells)
    notes += [f"Not sent: {name} ({id}) matches nobody here." for name, id in unmatched.items()]

    # The folder has a manifest of its own, so that grading neither deletes this file nor minds it.
    path = out / "returns" / assignment / f"{export.stem}-filled.csv"
    # A student who is left out has no row, since an old cell would undo a mark entered since.
    table.rows = [
        [cell for name, cell in cells.items() if name in roster.columns]
        for cells in [*roster.top, *filled]
    ]
    publish(path.parent, {path.name: table.content()}, replacing="")
    summary = (
        f"{len(filled)} of {len(roster.students)} marks filled in, "
        f"in the column {roster.top[0][roster.mark_column]!r}\nTo upload: {path}"
    )
    return summary, list(dict.fromkeys([*notes, *roster.notes]))


def _graded(sheet: Sheet, assignment: str) -> Graded:
    if not sheet.path.exists():
        raise InputError(f"there is no {sheet.path}: grade the submissions first")
    graded = {student: row for (student, name), row in sheet.rows.items() if name == assignment}
    if not graded:
        known = sorted({name for _, name in sheet.rows})
        raise unknown_name_error(assignment, known, "graded assignment")
    maxima = {(row["max_score"], row["manual_max"]) for row in graded.values() if row["release"]}
    for row in graded.values():
        if not row["max_score"] and len(maxima) == 1:  # a row added by hand
            [(row["max_score"], row["manual_max"])] = maxima
    return {name: row for name, row in graded.items() if not NOBODY.fullmatch(row["platform_id"])}


def _refuse_rows_of_anyone(ids: Mapping[str, str], platform: str, assignment: str) -> None:
    """A row that does not say whose it is may hold the later work of any student."""
    if unknown := [name for name, id in ids.items() if not id_on(platform, id)]:
        raise InputError(
            f"these rows of {assignment} have no {platform} number, so any student's mark may be "
            f"in them: {', '.join(unknown)!s:.500}.\nIn grades.csv, type as each one's "
            "`platform_id` the student's number in the export, or none if it is not to be sent"
        )


def _why_no_mark(student: Student, course: Course, assignment: str) -> str:
    if not student.matches:
        return "has no row in grades.csv with their number as its `platform_id`"
    if len(student.matches) > 1:
        return f"could be {' or '.join(student.matches)}: delete the row that should not count"
    row = course.sheet.rows[key := (student.matches[0], assignment)]
    if stale := course.why_stale(key):
        return stale
    if CHANGED in row["problem"]:
        return f"has work that {CHANGED}: look again, then delete those words from `problem`"
    if faults := list(out_of_range(row)):
        return f"has a mark out of range in grades.csv: {faults[0]}"
    if not row["score"] or not row["max_score"] or not _maximum(row):
        return "needs a `score` and a `max_score` in grades.csv"
    return "" if _is_marked(row) else "is not yet marked"


def _is_marked(row: Row) -> bool:
    """The 0 of work that is missing or could not be run counts only once the teacher marks it."""
    if number(row, "manual_max"):
        return bool(row["manual_score"])
    is_added_by_hand = not row["auto_score"]
    return bool(row["manual_score"] or row["release"] or is_added_by_hand or is_set_by_hand(row))


def _fill(student: Student, row: Row, roster: Roster, separator: str) -> Iterator[str]:
    """Put in the mark and any comment, with a note on each that replaces another."""
    cells, ours, theirs = student.cells, _maximum(row), decimal(student.maximum)
    if ours != theirs:
        yield f"Scaled from marks out of {ours:g} to marks out of {theirs:g}."
    share = (number(row, "score") + number(row, "manual_score")) / ours
    mark = f"{share * theirs:.2f}"
    if re.search(r",[0-9]+$", student.maximum) or (separator == ";" and "." not in student.maximum):
        mark = mark.replace(".", ",")
    before, cells[roster.mark_column] = cells[roster.mark_column].strip(), mark
    if before and (not DECIMAL.fullmatch(before) or decimal(before) != decimal(mark)):
        yield f"Replaced: {student.name} had {before}, and now has {mark}."

    comment = unguarded(row["comment"]).strip()
    before = cells.get(COMMENTS, "").strip()
    if comment and COMMENTS in cells and before not in (comment, _as_html(comment)):
        if before:
            yield f"Replaced: {student.name} had another comment."
        cells[COMMENTS] = _as_html(comment)
        roster.columns.add(COMMENTS)
        roster.notes.append(ALL_COMMENTS)


def _maximum(row: Row) -> float:
    return number(row, "max_score") + number(row, "manual_max")


def _as_html(comment: str) -> str:
    """Moodle shows a comment as HTML, so an entity can keep it from starting like a formula."""
    text = "<br>".join(html.escape(comment, quote=False).splitlines())
    return f"&#{ord(text[0])};{text[1:]}" if text[0] in "=+-@" else text
