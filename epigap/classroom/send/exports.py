"""Moodle's grading worksheet and Canvas's gradebook export: whose each row is, and what to fill."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...data.cells import plain
from ...errors import InputError
from ..course.platforms import id_on, sender_of
from ..course.sheet import Row, unguarded

MOODLE_NEEDED = ("Identifier", "Grade", "Maximum Grade")
MOODLE_LOCK = "Grade can be changed"
MOODLE_HEADINGS = (*MOODLE_NEEDED, "Feedback comments", "Full name", "Group", MOODLE_LOCK)
MOODLE_WORDS = (*MOODLE_HEADINGS, "No")  # all that --headings can translate
MOODLE_IDENTIFIER = re.compile(r"(?P<word>\D+)(?P<id>[0-9]+)")
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.+) \([0-9]+\)")
CANVAS_IDENTITY = re.compile(
    r"(?i)Student|LastName|FirstName|(SIS User |SIS Login |Integration )?ID|Root Account|Section"
)
CANVAS_NO_MARK = {"EX": "is excused", "N/A": "does not have this assignment"}

Graded = Mapping[str, Row]  # one assignment's rows of grades.csv, by student


@dataclass
class Student:
    """A row of the export."""

    cells: list[str]
    name: str
    maximum: str  # as it is written
    matches: list[str]  # the students of grades.csv that this could be; only one may count
    obstacle: str = ""  # why the row can take no mark, if the export shows it


@dataclass
class Roster:
    """An export's students, and the columns for their marks and comments."""

    platform: str
    top: list[list[str]]  # the rows above the students
    columns: list[int]  # those that go back to the platform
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
    # Canvas imports every column that it is given, and would undo marks entered since the export.
    identity = [i for i, text in enumerate(header) if CANVAS_IDENTITY.fullmatch(plain(text))]
    roster = Roster("Canvas", [header], [*identity, *chosen], [], chosen[0])
    by_id, maximum = _by_id(graded, "Canvas"), None
    for cells in body:
        name = ", ".join(filter(None, (_cell(cells, column) for column in name_columns)))
        if name.casefold() == "points possible":
            maximum = _cell(cells, chosen[0])
            if re.fullmatch(r"[1-9][.,][0-9]{3}", maximum):  # Canvas itself writes two decimals
                raise InputError(f"the maximum {maximum} may be in thousands: add .00 if it is")
            roster.top.append(cells)
        elif id := _cell(cells, id_column):
            if maximum is None:
                raise InputError("it has no row 'Points Possible' above the students")
            obstacle = CANVAS_NO_MARK.get(_cell(cells, chosen[0]).upper(), "")
            label, matches = f"{name} (id {id})", by_id.get(id, [])
            roster.students.append(Student(cells, label, maximum, matches, obstacle))
    return roster


def moodle_roster(rows: list[list[str]], graded: Graded, headings: Mapping[str, str]) -> Roster:
    """`headings` gives the worksheet's own word for each English heading that it lacks."""
    header, *body = rows
    columns = _moodle_columns(header, headings)
    roster = Roster("Moodle", [header], list(range(len(header))), [], columns["Grade"])
    roster.comment_column = columns.get("Feedback comments")
    by_id = _by_id(graded, "Moodle")
    by_group = _by_group(graded, {_cell(cells, columns.get("Group")) for cells in body})
    for cells in body:
        identifier, maximum, name, group, can_change = (
            _cell(cells, columns.get(heading))
            for heading in ("Identifier", "Maximum Grade", "Full name", "Group", MOODLE_LOCK)
        )
        if not identifier:
            continue
        if not (found := MOODLE_IDENTIFIER.fullmatch(identifier)):
            raise InputError(f"a row has {identifier!r:.40}, not one like 'Participant 501'")
        # A number from a download may be a group's, so its name must agree too.
        id, names = found["id"], [found["word"], *(cell for cell in cells if plain(cell) != group)]
        holders = by_id.get(id, [])
        own = [each for each in holders if is_typed(graded[each]) or _is_named(each, names)]
        label = f"{name} ({identifier})" if name else identifier
        student = Student(cells, label, maximum, sorted({*by_group.get(group, []), *own}))
        if can_change.casefold() == headings.get("No", "No").casefold():
            student.obstacle = "is locked in Moodle, which would ignore the mark"
        elif holders and not student.matches and not any(by_group.values()):
            student.obstacle = (
                f"has the number of {holders[0]}, but another name. "
                f"If they are one person, type just {id} as that row's `platform_id`"
            )
        roster.students.append(student)

    if headings and not {MOODLE_LOCK, "No"} <= headings.keys():
        roster.notes.append(
            f'Moodle ignores locked rows. To have them named, add "{MOODLE_LOCK}=…, No=…" '
            "to --headings."
        )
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


def _by_id(graded: Graded, platform: str) -> dict[str, list[str]]:
    students: dict[str, list[str]] = {}
    for student, row in graded.items():
        if id := id_on(platform, row["platform_id"]):
            students.setdefault(str(id), []).append(student)
    return students


def is_typed(row: Row) -> bool:
    """Whether the teacher said who this row is, and not a download."""
    if sender := sender_of(unguarded(row["returned_as"])):
        return sender.platform_id != row["platform_id"]
    # An empty folder in Moodle's download leaves no name to return to.
    return not (row["platform_id"].startswith("Moodle ") and row["problem"] == "missing")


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
