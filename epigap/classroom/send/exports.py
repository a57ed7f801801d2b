"""Moodle's grading worksheet and Canvas's gradebook export: whose each row is, and what to fill."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ...data.cells import plain
from ...errors import InputError
from ..course.platforms import id_on, sender_of
from ..course.sheet import unguarded
from ..course.table import Row, key_of, named_rows

MOODLE_NEEDED = ("Identifier", "Grade", "Maximum Grade")
MOODLE_LOCK = "Grade can be changed"
COMMENTS = "Feedback comments"
MOODLE_HEADINGS = (*MOODLE_NEEDED, COMMENTS, "Full name", "Group", MOODLE_LOCK)
MOODLE_WORDS = (*MOODLE_HEADINGS, "No")  # all that --headings can translate
MOODLE_IDENTIFIER = re.compile(r"(?P<word>\D+)(?P<id>[0-9]+)")
MOODLE_ADVICE = (
    'When you upload the file, tick "Allow updating records that have been modified more recently '
    'in Moodle than in the spreadsheet", or Moodle may skip rows.'
)
CANVAS_NAMES = ("Student", "LastName", "FirstName")
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.+) \([0-9]+\)")
CANVAS_IDENTITY = re.compile(
    r"(?i)Student|LastName|FirstName|(SIS User |SIS Login |Integration )?ID|Root Account|Section"
)
CANVAS_NO_MARK = {"EX": "is excused", "N/A": "does not have this assignment"}
# The last point or comma is the decimal mark, and the other one or a space may group thousands.
DECIMAL = re.compile(
    r"(?P<whole>[0-9]{1,9}|[0-9]{1,3}(?P<gap>[.,\s])[0-9]{3})"
    r"(?:(?!(?P=gap))[.,](?P<part>[0-9]+))?"
)

Graded = Mapping[str, Row]  # one assignment's rows of grades.csv, by student


@dataclass
class Student:
    """A row of the export."""

    cells: Row
    name: str
    maximum: str  # as it is written
    matches: list[str]  # the students of grades.csv that this could be; only one may count
    obstacle: str = ""  # why the row can take no mark, if the export shows it


@dataclass
class Roster:
    """An export's students, and the column for their marks."""

    platform: str
    top: list[Row]  # the header, and any other rows above the students
    columns: set[str]  # those that go back to the platform
    mark_column: str
    students: list[Student]
    notes: list[str]


def roster_of(
    rows: list[list[str]],
    graded: Graded,
    assignment: str,
    column: str | None,
    headings: Mapping[str, str],
) -> Roster:
    """The header shows whose export it is. `column` and `headings` are the teacher's options."""
    keys = set(map(key_of, rows[0]))
    if "id" in keys and keys & {"student", "lastname"} and not headings:
        roster = _canvas_roster(rows, graded, column or assignment)
    else:
        roster = _moodle_roster(rows, graded, headings)
        if column:
            raise InputError("--column is for Canvas, and this is Moodle's worksheet")
    for student in roster.students:
        if not decimal(student.maximum):
            raise InputError(
                f"the maximum is {student.maximum!r:.40}: "
                "it must be a number above 0, such as 15.00 or 15,00"
            )
    return roster


def decimal(text: str) -> float:
    """0 if it is no number."""
    if not (found := DECIMAL.fullmatch(text)):
        return 0
    return float(re.sub(r"\D", "", found["whole"]) + "." + (found["part"] or ""))


def _canvas_roster(rows: list[list[str]], graded: Graded, wanted: str) -> Roster:
    """`wanted` is the heading of the column to fill, with or without its number in brackets."""
    header, *body = named_rows(rows, 0, {name: name for name in ("ID", *CANVAS_NAMES)})
    offered = {i: m for i, text in header.items() if (m := CANVAS_ASSIGNMENT.match(plain(text)))}
    key = key_of(wanted)
    chosen = [i for i, m in offered.items() if key in map(key_of, (m.string, m["title"]))]
    if len(chosen) != 1:
        raise InputError(
            f"{len(chosen) or 'no'} columns are called {wanted!r}: name one with --column "
            f"(COLUMN= in make). Its assignments: {[m.string for m in offered.values()]}"
        )
    [column] = chosen
    # Canvas imports every column that it is given, and would undo marks entered since the export.
    identity = [i for i, text in header.items() if CANVAS_IDENTITY.fullmatch(plain(text))]
    top, students, by_id, maximum = [header], [], _by_id(graded, "Canvas"), None
    for cells in body:
        text = _texts(cells)
        name = ", ".join(text[part] for part in CANVAS_NAMES if text[part])
        if name.casefold() == "points possible":
            maximum = text[column]
            if re.fullmatch(r"[1-9][.,][0-9]{3}", maximum):  # Canvas itself writes two decimals
                raise InputError(f"the maximum {maximum} may be in thousands: add .00 if it is")
            top.append(cells)
        elif id := text["ID"]:
            if maximum is None:
                raise InputError("it has no row 'Points Possible' above the students")
            obstacle = CANVAS_NO_MARK.get(text[column].upper(), "")
            students.append(Student(cells, f"{name} (id {id})", maximum, by_id[id], obstacle))
    return Roster("Canvas", top, {*identity, column}, column, students, [])


def _moodle_roster(rows: list[list[str]], graded: Graded, headings: Mapping[str, str]) -> Roster:
    """`headings` gives the worksheet's own word for each English heading that it lacks."""
    header, *body = _moodle_rows(rows, headings)
    by_id, students = _by_id(graded, "Moodle"), []
    by_group = _by_group(graded, {_texts(cells)["Group"] for cells in body})
    for cells in body:
        text = _texts(cells)
        if not (identifier := text["Identifier"]):
            continue
        if not (found := MOODLE_IDENTIFIER.fullmatch(identifier)):
            raise InputError(f"a row has {identifier!r:.40}, not one like 'Participant 501'")
        # A number from a download may be a group's, so its name must agree too.
        id, name, group = found["id"], text["Full name"], text["Group"]
        names = [found["word"], *(cell for cell in text.values() if cell != group)]
        own = [each for each in by_id[id] if is_typed(graded[each]) or _is_named(each, names)]
        matches, obstacle = sorted({*by_group.get(group, []), *own}), ""
        if key_of(text[MOODLE_LOCK]) == key_of(headings.get("No", "No")):
            obstacle = "is locked in Moodle, which would ignore the mark"
        elif by_id[id] and not matches and not any(by_group.values()):
            obstacle = (
                f"has the number of {by_id[id][0]}, but another name. "
                f"If they are one person, type just {id} as that row's `platform_id`"
            )
        label = f"{name} ({identifier})" if name else identifier
        students.append(Student(cells, label, text["Maximum Grade"], matches, obstacle))

    notes = [MOODLE_ADVICE]
    if headings and not {MOODLE_LOCK, "No"} <= headings.keys():
        notes.append(
            f'Moodle ignores locked rows. To have them named, add "{MOODLE_LOCK}=…, No=…" '
            "to --headings."
        )
    if any(by_group.values()):
        notes.append("Groups are matched by name: check that this is the right worksheet.")
    if headings and COMMENTS not in {*header, *headings}:
        raise InputError(  # or it would go back unseen, and erase comments typed since
            f"add the heading of the comments to --headings: '{COMMENTS}=…', or '{COMMENTS}=none'"
        )
    if COMMENTS not in header and any(row["comment"] for row in graded.values()):
        notes.append(f"Your comments are left out: there is no column {COMMENTS!r}.")
    # Moodle overwrites every comment if it gets their column, so that is added only when needed.
    return Roster("Moodle", [header], header.keys() - {COMMENTS}, "Grade", students, notes)


def _moodle_rows(rows: list[list[str]], headings: Mapping[str, str]) -> list[Row]:
    """With each cell under its English heading."""
    known = {english: headings.get(english, english) for english in MOODLE_HEADINGS}
    if len(set(map(key_of, known.values()))) < len(known):
        raise InputError("--headings gives one heading two meanings")
    named = named_rows(rows, 0, known)
    for english, heading in known.items():
        is_needed = english in MOODLE_NEEDED or headings.get(english, "none") != "none"
        if is_needed and english not in named[0]:
            raise InputError(
                f"it has no column {heading!r}, only {', '.join(rows[0])!r:.500}.\n"
                "Give Canvas's gradebook export, or Moodle's grading worksheet for an assignment "
                "that is graded in points. If the worksheet is in another language, say which "
                "column is which (HEADINGS= in make):\n"
                '  --headings "Identifier=…, Grade=…, Maximum Grade=…, Feedback comments=…"'
            )
    return named


def _texts(cells: Row) -> Row:
    """A column that the export lacks reads as empty."""
    return defaultdict(str, {name: plain(cell) for name, cell in cells.items()})


def _by_id(graded: Graded, platform: str) -> dict[str, list[str]]:
    students = defaultdict(list)
    for student, row in graded.items():
        if id := id_on(platform, row["platform_id"]):
            students[str(id)].append(student)
    return students


def is_typed(row: Row) -> bool:
    """Whether the teacher said who this row is, and not a download."""
    if sender := sender_of(unguarded(row["returned_as"])):
        return sender.platform_id != row["platform_id"]
    # Earlier releases stored no such name for an empty folder in Moodle's download.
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
