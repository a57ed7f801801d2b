"""A download of submissions into grades.csv, and all that is drawn from it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...notebook.folders import locked, publish, refuse_edits
from ...runner.execute import in_parallel
from ...runner.kernels import Launcher
from ...runner.parameters import unknown_name_error
from ..course import record as records
from ..course.platforms import sender_of
from ..course.releases import issued
from ..course.sheet import Key, out_of_range, page_name, refuse_if_open
from . import sandbox
from .download import opened
from .entries import Course
from .feedback import Feedback, returns
from .hand_ins import hand_ins
from .one_copy import mark
from .submission import Copy


class Grading(NamedTuple):
    """What the command reports."""

    summary: str
    notes: list[str]
    bad_marks: list[str]


class Job(NamedTuple):
    name: str  # for the progress bar
    error: str
    record_name: str
    record: records.Record | None


def grade_all(
    path: Path,
    out: Path,
    assignment: str | None,
    timeout: int,
    names: str | None,
    confined: bool,
) -> Grading:
    """Mark every student's copy, and write the results in `out`. `names` is a teacher's pattern."""
    if out.resolve().is_relative_to(path.resolve()):
        raise InputError(f"the results would go inside {path}: name the submissions' own folder")
    if confined:
        sandbox.require_bubblewrap()
    launcher = sandbox.confined if confined else sandbox.unconfined
    with opened(path) as files:
        if not (releases := issued(out)):
            raise InputError(f"{out} has no release to grade against: make the assignments first")
        if assignment and assignment not in releases:
            raise unknown_name_error(assignment, releases, "assignment")
        if not (found := hand_ins(files, releases, assignment, names)):
            raise InputError(f"{path} has no student's work")

        # Whatever would stop us saving is refused now, before the long part.
        refuse_if_open(out / "grades.csv")
        course = Course(out, releases)
        rows = course.rows_for(found)
        refuse_edits(out / "feedback", [page_name(key) for key in rows])
        refuse_edits(out / "returns", [])
        current = [each for key, each in rows.items() if not course.is_outdated(key, each)]
        ran = _run_new_copies(current, out, timeout, launcher)

    with locked(out):
        refuse_if_open(out / "grades.csv")
        course = Course(out, releases)  # marks may have been entered since
        rows, known = course.rows_for(found), {student for student, _ in course.sheet.rows}
        notes, graded = [], {}
        if known and (new := sorted({student for student, _ in rows} - known)):
            notes.append(
                f"New to the course: {', '.join(new)}. If grades.csv has one under another name, "
                "delete the new row, give their folder that name, and grade again"
            )
        for key, hand_in in rows.items():
            if course.is_outdated(key, hand_in):
                notes.append(
                    f"{_label(key)} keeps its result, since a later upload replaced this copy. "
                    "To go back, empty the row's `record`"
                )
            else:
                graded[key] = course.enter(key, hand_in, _record_name(hand_in, timeout))
        _publish(course)

    sheet = course.sheet.rows
    troubled = [key for key in graded if sheet[key]["problem"]]
    return Grading(
        f"{sum(graded.values())} of {len(graded)} graded; "
        f"{len(troubled)} with a problem; {ran} run now",
        [*notes, *_left_to_do(course, {assignment for _, assignment in rows})],
        [f"{_label(key)}: {fault}" for key, row in sheet.items() for fault in out_of_range(row)],
    )


def _left_to_do(course: Course, assignments: set[str]) -> Iterator[str]:
    """Name each stale row, and each page of these assignments that its platform cannot place."""
    rows = course.sheet.rows
    placed = {key for key, row in rows.items() if sender_of(row["returned_as"])}
    on_platform = assignments & {assignment for _, assignment in placed}
    for key, row in rows.items():
        if cause := course.why_stale(key):
            yield f"{_label(key)} {cause}"
        if row["page"] and key not in placed and key[1] in on_platform:
            yield f"Send {row['page']} yourself: the platform cannot tell whose it is in the zip"


def _label(key: Key) -> str:
    student, assignment = key
    return f"{student}'s row in {assignment}"


def _record_name(copy: Copy, timeout: int) -> str:
    return records.name_of(copy.digest, copy.release.digest, timeout) if copy.release else ""


def _run_new_copies(found: list[Copy], out: Path, timeout: int, launcher: Launcher) -> int:
    """Store each record as it comes, so that an interrupted run resumes. Return how many ran."""
    alike: dict[str, list[Copy]] = {}  # equal copies are run once
    for copy in found:
        name = _record_name(copy, timeout)
        if name and not records.load(out, name):
            alike.setdefault(name, []).append(copy)

    def run(name: str, copy: Copy) -> Job:
        label = f"{copy.sender.student}/{copy.assignment}"
        try:
            return Job(label, "", name, mark(copy, timeout, launcher))
        except Exception as error:  # one file must not stop the class; it is tried next time
            return Job(label, f"not graded: {type(error).__name__}: {error!s:.200}", name, None)

    # Stored here and not in the job, since Ctrl-C kills kernels, which a job takes for a crash.
    for job in in_parallel([partial(run, name, same[0]) for name, same in alike.items()], -1):
        if job.record:
            records.store(out, job.record_name, job.record)
        else:
            for copy in alike[job.record_name]:
                copy.notes.append(job.error)
    return len(alike)


def _publish(course: Course) -> None:
    sheet, out = course.sheet, course.out
    feedbacks = [
        Feedback(*key, row, course.record(key)) for key, row in sheet.rows.items() if row["page"]
    ]
    pages = {each.page_name: each.page for each in feedbacks}
    histories = records.histories_content(course.histories)
    also = [(sheet.path, sheet.content()), (out / records.HISTORIES, histories)]
    publish(out / "feedback", pages, replacing="", also=also)
    publish(out / "returns", returns(feedbacks))
