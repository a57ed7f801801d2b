"""What is drawn from a row and its record: the student's page, and the files in returns/."""

import io
import json
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median

from nbformat import v4

from ...runner.notebooks import KERNEL
from ...runner.page import render
from ..course.record import Item, Record
from ..course.sheet import mark_in, number, out_of_range, page_name, unguarded
from ..course.table import Row


@dataclass
class Feedback:
    """One row of grades.csv as its student sees it."""

    student: str
    assignment: str
    row: Row
    record: Record  # empty if no work was graded

    @property
    def page_name(self) -> str:
        return page_name((self.student, self.assignment))

    @property
    def tasks(self) -> list[tuple[str, list[Item]]]:
        """Each heading of the assignment, with the cells under it."""
        by_title = groupby(self.record.items, lambda item: item.title)
        return [(title, list(cells)) for title, cells in by_title]

    @cached_property
    def page(self) -> bytes:
        return render(
            "classroom/grade/feedback.html",
            title=f"{self.assignment}: {self.student}",
            score=mark_in(self.row, "score"),
            manual_score=mark_in(self.row, "manual_score"),
            **{name: number(self.row, name) for name in ("auto_score", "max_score", "manual_max")},
            comment=self.row["comment"],
            problem=unguarded(self.row["problem"]),
            earlier_page=self.record.page,
            tasks=self.tasks,
        )

    @property
    def notebook(self) -> bytes:
        """The page as the output of one cell, since Canvas returns it under a notebook's name."""
        body = self.page.decode().partition("<body>")[2].rpartition("</body>")[0]
        output = v4.new_output("display_data", {"text/html": body})
        cell = v4.new_code_cell(id="feedback", outputs=[output])
        return json.dumps(v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})).encode()

    @property
    def reasons_to_look(self) -> list[str]:
        reasons = [unguarded(self.row["problem"]), *out_of_range(self.row)]
        if self.record.is_untouched:
            reasons.append("an untouched copy")
        return [reason for reason in reasons if reason]


def returns(feedbacks: list[Feedback]) -> dict[str, bytes]:
    """A zip to upload for each assignment, and the teacher's summary."""
    classes = defaultdict(list)
    for feedback in sorted(feedbacks, key=lambda each: each.assignment):
        classes[feedback.assignment].append(feedback)
    files = {f"{name}/submissions.zip": _zip(members) for name, members in classes.items()}
    files["summary.html"] = render(
        "classroom/grade/summary.html",
        title="How the class did",
        overviews={name: _overview(members) for name, members in classes.items()},
    )
    return files


def _zip(feedbacks: list[Feedback]) -> bytes:
    """Each student's feedback, under the name that the platform expects."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for feedback in feedbacks:
            if name := unguarded(feedback.row["returned_as"]):
                content = feedback.notebook if name.endswith(".ipynb") else feedback.page
                # A ZipInfo has a fixed date, so that the same marks give the same zip.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _overview(feedbacks: list[Feedback]) -> dict[str, object]:
    """One assignment's part of the summary. Its figures count only work that was graded."""
    graded = [each for each in feedbacks if each.row["release"]]
    scores = [score for each in graded if (score := mark_in(each.row, "score")) is not None]
    failures: dict[str, Counter[str]] = defaultdict(Counter)  # by task, each student's first
    for feedback in graded:
        for title, items in feedback.tasks:
            if failed := [i for i in items if i.earned is not None and i.earned < i.points]:
                failures[title][failed[0].error.partition("\n")[0]] += 1
    return {
        "students": feedbacks,
        "graded": len(graded),
        "median": median(scores) if scores else None,
        "scores": Counter(scores),
        "failures": sorted(failures.items(), key=lambda task: -task[1].total()),
    }
