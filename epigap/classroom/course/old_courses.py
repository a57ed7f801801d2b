"""All that exists only so that a course begun with an earlier epigap opens whole."""

import os
import re
from pathlib import Path

from .platforms import sender_of
from .record import Record

# A page opens with the marks in bold and then any notes. The rest is the student's work.
WORK_ON_PAGE = re.compile(
    r'</strong></p>\s*(?:<p class="note.*?</p>\s*)*(?P<work>.*)</body>', re.DOTALL
)


def add_later_columns(row: dict[str, str], student: str, assignment: str, out: Path) -> None:
    """The first release had no `page` or `returned_as`, and the second no `platform_id`."""
    if not row["page"]:
        # A spreadsheet may have turned 007 into 7.
        for name in (student.zfill(width) for width in range(len(student), len(student) + 10)):
            if os.path.exists(out / "feedback" / name / f"{assignment}.html"):
                row["page"] = f"feedback/{name}/{assignment}.html"
                row["returned_as"] = row["returned_as"] or f"{name}/{assignment}.html"
                break
    # The first release took the name of Moodle's folder for the student.
    if sender := sender_of(row["returned_as"].removeprefix("'")) or sender_of(f"{student}/"):
        row["platform_id"] = row["platform_id"] or sender.platform_id


def record_from_page(page: Path) -> Record:
    """The first release kept a student's work only on their page."""
    found = WORK_ON_PAGE.search(page.read_text("utf-8"))
    return Record(page=found["work"] if found else "")
