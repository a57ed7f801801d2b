"""Enter results in grades.csv, without losing the teacher's marks or a student's later work."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...data.export import spreadsheet_text
from ...errors import InputError
from ..course import record as records
from ..course.old_courses import record_from_page
from ..course.platforms import id_on, returned_as
from ..course.record import History, Record
from ..course.releases import Release, Releases
from ..course.sheet import Key, Sheet, is_set_by_hand, number, page_name, unguarded
from ..course.table import Row
from .hand_ins import cannot_tell_apart
from .submission import Copy

CHANGED = "changed after the teacher marked it"
AGAIN = "Grade that work again"


class Course:
    """The sheet of marks, and the history of each of its rows."""

    def __init__(self, out: Path, releases: Releases) -> None:
        self.out, self.releases = out, releases
        self.sheet = Sheet(out)
        self.histories = records.load_histories(out)
        self._refuse_garbled_names()
        for key in self.sheet.rows:
            self.histories.setdefault(page_name(key), History())

    def history(self, key: Key) -> History:
        return self.histories[page_name(key)]

    def rows_for(self, hand_ins: list[Copy]) -> dict[Key, Copy]:
        """Whose row is whose: that with the same `platform_id`, or else with the same name."""
        rows = self.sheet.rows
        by_name = {student.casefold(): student for student, _ in rows}
        by_id: dict[tuple[str, str], list[str]] = defaultdict(list)
        for (student, assignment), row in rows.items():
            for id in _readings(row["platform_id"]):
                by_id[id, assignment].append(student)
        namesakes = Counter((each.sender.student.casefold(), each.assignment) for each in hand_ins)
        found: dict[Key, Copy] = {}
        for each in hand_ins:
            student, id = each.sender.student, each.sender.platform_id
            if holders := by_id[id, each.assignment] if id else []:
                student = student if student in holders else holders[0]
            elif id and namesakes[student.casefold(), each.assignment] > 1:
                student = f"{student} ({each.sender.id})"
            else:
                student = by_name.setdefault(student.casefold(), student)
            key = student, each.assignment
            if key in found:
                raise cannot_tell_apart(
                    f"{found[key].sender.student} and {each.sender.student} may be one"
                )
            # Only Moodle's rows are named without their number.
            held = rows[key]["platform_id"] if key in rows else ""
            if id.startswith("Moodle") and id_on("Moodle", held) and id not in _readings(held):
                raise InputError(
                    f"{student} is {id} here, but {held} in {each.assignment}. Is this another "
                    "assignment's download, or that `platform_id` mistyped? If they are "
                    "namesakes, grade a download with both"
                )
            by_id[id, each.assignment], found[key] = [student], each
        return found

    def is_outdated(self, key: Key, hand_in: Copy) -> bool:
        """Whether the row holds the result of a later copy than this."""
        if key not in self.sheet.rows or not self.sheet.rows[key]["record"]:
            return False
        history = self.history(key)
        if hand_in.digest in history.seen:
            return history.is_replaced(hand_in.digest)
        # The teacher may have given its `platform_id` to a row of later work.
        former = page_name((hand_in.sender.student, hand_in.assignment))
        return hand_in.digest in self.histories.get(former, History()).seen

    def enter(self, key: Key, hand_in: Copy, record_name: str) -> bool:
        """Return whether the row now holds this copy's result."""
        if key not in self.sheet.rows:  # new, or deleted by the teacher so as to start afresh
            self.sheet.add_row(key)
            self.histories[page_name(key)] = History()
        row, history = self.sheet.rows[key], self.history(key)
        record, notes, changes = records.load(self.out, record_name), hand_in.notes, []
        had_work = row["written_answer"] or number(row, "auto_score") > 0
        if record and record.is_untouched and had_work and record.digest != history.graded:
            record, notes = None, [*notes, "an untouched copy"]

        if record and hand_in.release:
            held = records.load(self.out, row["record"])  # not the history's, in an older sheet
            changes = list(_changes(row, held.digest if held else history.graded, record))
            notes = [*notes, *record.problems]
            _write_result(row, hand_in.release, record, record_name)
            if record.digest != history.graded:  # it becomes the latest, even if seen before
                history.seen = [copy for copy in history.seen if copy != record.digest]
            history.graded, history.tests = record.digest, hand_in.release.digest
            history.record = record_name
        elif row["release"]:
            notes = [*notes, "the earlier result is kept"]
        else:
            *_, current = self.releases[hand_in.assignment].values()
            _write_result(row, current, Record(), "")
        if hand_in.digest not in history.seen:
            history.seen.append(hand_in.digest)

        # Work that came by email still goes back through the platform.
        earlier_name = row["returned_as"] if row["page"] else ""
        name = returned_as(hand_in.sender, hand_in.file.path, hand_in.assignment)
        row["returned_as"] = spreadsheet_text(name or earlier_name or page_name(key))
        row["page"] = f"feedback/{page_name(key)}"
        row["platform_id"] = row["platform_id"].strip() or hand_in.sender.platform_id
        _write_problem(row, history, notes, changes)
        return record is not None

    def record(self, key: Key) -> Record:
        """Empty if no work was graded. If it is lost, the row's page is all that is left."""
        row, page = self.sheet.rows[key], self.out / "feedback" / page_name(key)
        record = records.load(self.out, row["record"])
        if not record and row["release"] and page.exists():
            record = record_from_page(page)
            row["record"] = records.name_of(record.page)
            records.store(self.out, row["record"], record)
        return record or Record()

    def why_stale(self, key: Key) -> str:
        """Empty if the row holds the result of the latest work under the present tests."""
        row, history = self.sheet.rows[key], self.history(key)
        record = records.load(self.out, row["record"])
        release = self.releases.get(key[1], {}).get(row["release"])
        is_lost = not record or record.digest != history.graded
        if history.graded and (is_lost or history.record not in ("", row["record"])):
            return f"has lost their latest work: was an older grades.csv saved over it? {AGAIN}"
        if release and history.tests not in ("", release.digest):
            return f"has a score from before the tests changed. {AGAIN}"
        return ""

    def _refuse_garbled_names(self) -> None:
        listed = {page_name(key) for key, row in self.sheet.rows.items() if row["record"]}
        gained = listed - self.histories.keys()
        lost = self.histories.keys() - set(map(page_name, self.sheet.rows))
        if gained and (garbled := sorted(page for page in lost if not page.isascii())):
            raise InputError(
                f"{self.sheet.path} has lost {garbled[0]} and gained {min(gained)}, as when it is "
                "not opened as UTF-8: replace each garbled name throughout, and check your comments"
            )


def _readings(platform_id: str) -> set[str]:
    """The ids in a download that this cell could mean. A bare number is either platform's."""
    numbers = {platform: id_on(platform, platform_id) for platform in ("Moodle", "Canvas")}
    return {platform_id.strip(), *(f"{platform} {id}" for platform, id in numbers.items() if id)}


def _changes(row: Row, old_copy: str, record: Record) -> Iterator[str]:
    """What the teacher must see before trusting the row's marks."""
    old_score = number(row, "auto_score")
    is_other_copy = record.digest != old_copy
    # A row with no page was added by the teacher, perhaps as a copy of another.
    is_new = not row["page"] or not row["release"] or (is_other_copy and bool(old_copy))
    was_marked = row["manual_score"] or row["comment"] or is_set_by_hand(row)
    if (was_marked and is_new) or (is_set_by_hand(row) and record.score != old_score):
        yield CHANGED
    if is_other_copy and record.score < old_score:
        yield f"replaced a copy that scored {old_score:g}"


def _write_result(row: Row, release: Release, record: Record, record_name: str) -> None:
    if not is_set_by_hand(row):
        row["score"] = f"{record.score:g}"
    row["auto_score"] = f"{record.score:g}"
    row["max_score"], row["manual_max"] = f"{release.max_score:g}", f"{release.manual_max:g}"
    row["written_answer"] = spreadsheet_text(record.written_answer)
    row["release"], row["record"] = record.release, record_name


def _write_problem(row: Row, history: History, notes: list[str], changes: list[str]) -> None:
    """Swap our last notes for these. `changes`, like the teacher's words, stay until deleted."""
    notes = [note.replace("; ", ", ") for note in notes]
    if notes != history.notes or changes:
        kept = [text for text in unguarded(row["problem"]).split("; ") if text not in history.notes]
        sentences = dict.fromkeys(filter(None, [*notes, *kept, *changes]))
        row["problem"], history.notes = spreadsheet_text("; ".join(sentences)), notes
