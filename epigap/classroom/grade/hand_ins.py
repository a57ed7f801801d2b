"""Which file is whose work on which assignment. Where that is in doubt, refuse."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

from ...errors import InputError
from ..course.platforms import FORMS, Sender, sender_of, teachers_form
from ..course.releases import Releases
from .download import File
from .submission import Copy, examine


def hand_ins(
    files: list[File], releases: Releases, assignment: str | None, names: str | None
) -> list[Copy]:
    """The copy that counts, for each student and assignment.

    `assignment` and `names` are the teacher's options.
    """
    by_person = defaultdict(list)
    for file, sender in _senders(files, releases, names).items():
        by_person[sender.student, sender.platform_id].append(examine(file, sender, releases))
    # A folder counts only for a student who has no file.
    people = [
        [each for each in sent if not each.file.is_folder] or sent for sent in by_person.values()
    ]

    in_download = _assignments(each for sent in people for each in sent)
    if assignment and in_download and assignment not in in_download:
        raise InputError(f"nothing here is a copy of {assignment}, only of {_list(in_download)}")
    possible = [assignment] if assignment else in_download or sorted(releases)
    found = []
    for sent in people:
        # A platform's download is for one assignment, but the teacher's folders may hold several.
        own = [] if sent[0].sender.platform else _assignments(sent)
        if not own and len(possible) > 1:
            raise InputError(
                f"{sent[0].file.path!r} could be {' or '.join(possible)}: name its assignment with "
                "--assignment (ASSIGNMENT= for make), or use folders <student>/<assignment>/"
            )
        found += [_hand_in(sent, name) for name in possible if name in own or not own]
    return found


def _senders(files: list[File], releases: Releases, names: str | None) -> dict[File, Sender]:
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


def _assignments(sent: Iterable[Copy]) -> list[str]:
    return sorted({each.assignment for each in sent} - {""})


def _hand_in(sent: list[Copy], assignment: str) -> Copy:
    """The best notebook or, if none can be graded, a copy with no release that says why."""
    own = [each for each in sent if each.assignment in (assignment, "")]
    if notebooks := [each for each in own if each.release]:
        copy = max(notebooks, key=_rank)
        # Copies under several names, in a folder that the teacher made, may be several students'.
        renamed = {each.file.name for each in notebooks} - {f"{assignment}.ipynb"}
        if not copy.sender.platform and len(renamed) > 1:
            raise cannot_tell_apart(f"the folder {copy.sender.student!r} holds {_list(renamed)}")
        # Equal copies need no note, and nor does the module that we handed out.
        if others := {each.file.name for each in own if each.digest != copy.digest} - {"epigap.py"}:
            copy.notes.append(f"graded {copy.file.name}, and not {_list(others)}")
    else:
        files = [(each.file.name, each.file.size) for each in sent if not each.file.is_folder]
        digest = hashlib.sha256(ascii(files).encode()).hexdigest()
        notes = [_why_not_graded(sent, own)]
        copy = Copy(sent[0].file, sent[0].sender, assignment, digest=digest, notes=notes)
    if copy.sender.is_late:
        copy.notes.insert(0, "late")
    return copy


def _rank(copy: Copy) -> tuple[object, ...]:
    """Of the copies with work in them, the last attempt's, the properly named, or the latest."""
    is_named = copy.file.name == f"{copy.assignment}.ipynb"
    numbers = [int(digits) for digits in re.findall(r"\d{1,30}", copy.file.name)]  # "x (2).ipynb"
    return copy.has_work, copy.sender.attempt, is_named, copy.file.modified, numbers


def _why_not_graded(sent: list[Copy], own: list[Copy]) -> str:
    if faults := [each.fault for each in own if each.fault]:
        return f"not graded: {faults[0]}"
    found = {
        f"a copy of {each.assignment}" if each.release else each.file.name
        for each in sent
        if not each.file.is_folder
    }
    return f"missing: there is only {_list(found)}" if found else "missing"


def _list(names: Iterable[str]) -> str:
    listed = ", ".join(name or "." for name in sorted(names))
    return listed if len(listed) <= 300 else f"{listed[:300]}…"
