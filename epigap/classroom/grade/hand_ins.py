"""Which file is whose work on which assignment. Where that is in doubt, refuse."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ...errors import InputError
from ..course.platforms import FORMS, Sender, returned_as, sender_of, teachers_form
from ..course.releases import Release, Releases
from .download import File
from .submission import Copy, examine

Person = tuple[str, str]  # the name and the platform's id
Sent = dict[File, Sender]


@dataclass
class HandIn:
    """What one student or group sent for one assignment."""

    student: str  # as the download names them
    platform_id: str
    assignment: str
    copy: Copy | None  # the notebook to grade; None if there is none that can be
    digest: str  # the same for the same work, however it was downloaded, unpacked or dated
    notes: list[str]
    returned_as: str  # empty if no platform has a name for it

    @property
    def release(self) -> Release | None:
        return self.copy.release if self.copy else None


def hand_ins(
    files: list[File], releases: Releases, assignment: str | None, names: str | None
) -> list[HandIn]:
    """`assignment` and `names` are the teacher's options."""
    senders = _senders(files, releases, names)
    copies = {file: examine(file, releases) for file in senders if file.is_notebook}
    by_person: dict[Person, Sent] = defaultdict(dict)
    for file, sender in senders.items():
        by_person[sender.student, sender.platform_id][file] = sender

    in_download = _assignments(copies.values())
    if assignment and in_download and assignment not in in_download:
        raise InputError(f"nothing here is a copy of {assignment}, only of {_list(in_download)}")
    is_folder_of_students = not any(sender.platform for sender in senders.values())
    found = []
    for sent in by_person.values():
        own = [copies[file] for file in sent if file in copies]
        if is_folder_of_students and _assignments(own):  # each notebook speaks for itself
            due = [name for name in _assignments(own) if assignment in (None, name)]
        else:
            due = [assignment or _the_only(in_download or sorted(releases))]
        found += [_hand_in(sent, own, name) for name in due]
    return found


def _senders(files: list[File], releases: Releases, names: str | None) -> Sent:
    """Whose each file is: by the platform's names if a notebook has one, or else by its folder."""
    forms = [teachers_form(names)] if names else FORMS
    senders = {file: sender for file in files if (sender := sender_of(file.path, forms))}
    work = [file for file in files if file.is_notebook] or files
    if not names and senders.keys().isdisjoint(work):
        senders = {f: Sender(f.parts[0]) for f in files if _is_in_students_folder(f, releases)}
    around = {"/".join(file.parts[: sender.depth]) for file, sender in senders.items()}
    if not names and len(around) > 1:
        raise InputError(f"grade one download at a time: there are some in {_list(around)}")
    for file in files:
        if file.is_notebook and file not in senders:
            raise cannot_tell_apart(f"the name {file.path!r} was not understood")
    return senders


def _is_in_students_folder(file: File, releases: Releases) -> bool:
    """A notebook must be at <student>/x.ipynb or <student>/<assignment>/x.ipynb."""
    if not file.is_notebook:
        return file.is_folder or len(file.parts) > 1
    match file.parts:
        case [student, _]:
            return student not in releases
        case [_, folder, _]:
            return folder in releases
    return False


def cannot_tell_apart(cause: str) -> InputError:
    return InputError(
        f"the students cannot be told apart: {cause}. Grade a folder that holds a folder for each "
        "student, or give the form of the names with --names (NAMES= for make), as in "
        r"'(?P<name>.+)-(?P<id>\d+)\.ipynb'"
    )


def _assignments(copies: Iterable[Copy]) -> list[str]:
    return sorted({copy.release.assignment for copy in copies if copy.release})


def _the_only(assignments: list[str]) -> str:
    if len(assignments) > 1:
        raise InputError(
            f"this could be {' or '.join(assignments)}: "
            "name its assignment with --assignment (ASSIGNMENT= for make)"
        )
    return assignments[0]


def _hand_in(sent: Sent, own: list[Copy], assignment: str) -> HandIn:
    copies = [copy for copy in own if copy.release and copy.release.assignment == assignment]
    files = [file for file in sent if not file.is_folder]
    if copies:
        copy = max(copies, key=lambda each: _rank(each, sent[each.file], assignment))
        file, digest = copy.file, copy.digest
        _refuse_folder_of_a_class(copies, sent[file], assignment)
        # Equal copies need no note, and nor do those of other assignments.
        known = {c.file for c in own if c.digest == digest or (c.release and c not in copies)}
        others = _list(other.name for other in files if other not in known)
        notes = [f"graded {file.name}, and not {others}"] if others else []
    else:
        copy, file = None, (files or list(sent))[0]
        digest = hashlib.sha256(ascii([(f.name, f.size) for f in files]).encode()).hexdigest()
        notes = [_why_not_graded(files, own)]
    sender = sent[file]
    if sender.is_late:
        notes.insert(0, "late")
    name = returned_as(sender, file.parts, assignment) if files else ""
    return HandIn(sender.student, sender.platform_id, assignment, copy, digest, notes, name)


def _rank(copy: Copy, sender: Sender, assignment: str) -> tuple[object, ...]:
    """Of the copies with work in them, the last attempt's, the properly named, or the latest."""
    file = copy.file
    numbers = [int(digits) for digits in re.findall(r"\d{1,30}", file.name)]  # as in "x (2).ipynb"
    return copy.has_work, sender.attempt, file.name == f"{assignment}.ipynb", file.modified, numbers


def _refuse_folder_of_a_class(copies: list[Copy], sender: Sender, assignment: str) -> None:
    """Copies under several names, in a folder that the teacher made, may be several students'."""
    renamed = {copy.file.name for copy in copies} - {f"{assignment}.ipynb"}
    if not sender.platform and len(renamed) > 1:
        raise cannot_tell_apart(f"the folder {sender.student!r} holds {_list(renamed)}")


def _why_not_graded(files: list[File], own: list[Copy]) -> str:
    if faults := [copy.fault for copy in own if copy.fault]:
        return f"not graded: {faults[0]}"
    if own:
        return f"missing: there is only a copy of {_list(_assignments(own))}"
    return f"missing: there is only {_list(file.name for file in files)}" if files else "missing"


def _list(names: Iterable[str]) -> str:
    listed = ", ".join(name or "." for name in sorted(names))
    return listed if len(listed) <= 300 else f"{listed[:300]}…"
