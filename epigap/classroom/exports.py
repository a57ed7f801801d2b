"""Moodle's grading worksheet and Canvas's gradebook export: whose each row is, and what to fill."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..data.cells import plain
from ..errors import InputError
from .sheet import Row

MOODLE_NEEDED = ("Identifier", "Grade", "Maximum Grade")
MOODLE_HEADINGS = (*MOODLE_NEEDED, "Feedback comments", "Full name", "Group")
MOODLE_IDENTIFIER = re.compile(r"(?P<word>\D+)(?P<id>[0-9]+)")
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.+) \([0-9]+\)")

Graded = Mapping[str, Row]  # one assignment's rows of grades.csv, by student


@dataclass
class Student:
    """A row of the export."""

    cells: list[str]
    name: str
    maximum: str  # as it is written
    matches: list[str]  # the students of grades.csv that this could be; only one may count


@dataclass
class Roster:
    """An export's students, and the columns for their marks and comments."""

    students: list[Student]
    mark_column: int
    comment_column: int | None = None
    notes: list[str] = field(default_factory=list)


def is_canvas(header: list[str]) -> bool:
    headings = {plain(heading).casefold() for heading in header}
    return "id" in headings and bool(headings & {"student", "lastname"})


def canvas_roster(rows: list[list[str]], graded: Graded, wanted: str) -> Roster:
    """`wanted` is the heading of the column to fill, with or without its number in brackets."""
    header, *body = rows
    offered = {i: m for i, text in enumerate(header) if (m := CANVAS_ASSIGNMENT.match(plain(text)))}
    key = plain(wanted).casefold()
    chosen = [i for i, m in offered.items() if key in (m.string.casefold(), m["title"].casefold())]
    if len(chosen) != 1:
        raise InputError(
            f"{len(chosen) or 'no'} columns are called {wanted!r}: name one with --column "
            f"(COLUMN= in make). Its assignments: {[m.string for m in offered.values()]}"
        )
    name_columns = [_column(header, heading) for heading in ("Student", "LastName", "FirstName")]
    id_column = _column(header, "ID")
    students, maximum = [], None
    for cells in body:
        name = ", ".join(filter(None, (_cell(cells, column) for column in name_columns)))
        if name.casefold() == "points possible":
            maximum = _cell(cells, chosen[0])
        elif id := _cell(cells, id_column):
            if maximum is None:
                raise InputError("it has no row 'Points Possible' above the students")
            matches = _with_id(graded, f"Canvas {id}")
            students.append(Student(cells, f"{name} (id {id})", maximum, matches))
    return Roster(students, chosen[0])


def moodle_roster(rows: list[list[str]], graded: Graded, headings: Mapping[str, str]) -> Roster:
    """`headings` gives the worksheet's own word for each English heading that it lacks."""
    header, *body = rows
    columns = _moodle_columns(header, headings)
    roster = Roster([], columns["Grade"], columns.get("Feedback comments"))
    by_group = _by_group(graded, {_cell(cells, columns.get("Group")) for cells in body})
    for cells in body:
        identifier, maximum, name, group = (
            _cell(cells, columns.get(heading))
            for heading in ("Identifier", "Maximum Grade", "Full name", "Group")
        )
        if not identifier:
            continue
        if not (found := MOODLE_IDENTIFIER.fullmatch(identifier)):
            raise InputError(f"a row has {identifier!r:.40}, not one like 'Participant 501'")
        # A group's number may equal a student's, so the name must agree too.
        names = [found["word"], *(cell for cell in cells if plain(cell) != group)]
        own = [each for each in _with_id(graded, f"Moodle {found['id']}") if _is_named(each, names)]
        label = f"{name} ({identifier})" if name else identifier
        roster.students.append(Student(cells, label, maximum, by_group.get(group) or own))

    if any(by_group.values()):
        roster.notes.append("Groups are matched by name: check that this is the right worksheet.")
    if roster.comment_column is None and any(row["comment"] for row in graded.values()):
        roster.notes.append("Your comments are left out: there is no column 'Feedback comments'.")
    return roster


def _moodle_columns(header: list[str], headings: Mapping[str, str]) -> dict[str, int]:
    """By English heading. An optional column that the worksheet lacks is left out."""
    columns: dict[str, int] = {}
    for english in MOODLE_HEADINGS:
        heading = headings.get(english, english)
        column = _column(header, heading)
        if column in columns.values():
            raise InputError(f"--headings gives {heading!r} two meanings")
        if column is not None:
            columns[english] = column
        elif english in MOODLE_NEEDED or english in headings:
            raise InputError(
                f"it has no column {heading!r}, only {', '.join(header)!r:.500}.\n"
                "Give Canvas's gradebook export, or Moodle's grading worksheet for an assignment "
                "that is graded in points. If the worksheet is in another language, say which "
                "column is which (HEADINGS= in make):\n"
                '  --headings "Identifier=…, Grade=…, Maximum Grade=…, Feedback comments=…"'
            )
    return columns


def _column(header: list[str], heading: str) -> int | None:
    wanted = plain(heading).casefold()
    found = [i for i, each in enumerate(header) if plain(each).casefold() == wanted]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are headed {heading!r}")
    return found[0] if found else None


def _cell(cells: list[str], column: int | None) -> str:
    return "" if column is None else plain(cells[column])


def _with_id(graded: Graded, platform_id: str) -> list[str]:
    return [student for student, row in graded.items() if row["platform_id"].strip() == platform_id]


def _by_group(graded: Graded, groups: set[str]) -> dict[str, list[str]]:
    """Groups whose folders would have the same name, as A_1 and A 1, get no match."""
    alike = Counter(map(_words, groups))
    names = {  # namesakes have their Moodle number after their name
        student: _words(student.removesuffix(f" ({row['platform_id'].removeprefix('Moodle ')})"))
        for student, row in graded.items()
    }
    return {
        group: [student for student, name in names.items() if name == words]
        for group in groups
        if (words := _words(group)) and alike[words] == 1
    }


def _is_named(student: str, cells: list[str]) -> bool:
    """A download of one tutorial group has the group's name before each student's."""
    name = _words(re.sub(r" \(\d+\)$|_\d+_assignsubmission_.*", "", student))
    return any(f" {name}".endswith(f" {words}") for words in map(_words, cells) if words)


def _words(name: str) -> str:
    """A name less its punctuation, which Moodle drops or changes when it names a folder."""
    spaced = re.sub(r"[-_]", " ", plain(name).casefold())
    return " ".join(re.sub(r"[^\w\s]", "", spaced).split())
