"""`epigap grade`: a download of submissions into grades.csv and feedback pages."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from .assignments import course_arguments, timeout_argument


def arguments(parser: argparse.ArgumentParser) -> None:
    course_arguments(parser)
    parser.add_argument(
        "submissions", metavar="PATH", help="a platform's download, or a folder of students"
    )
    parser.add_argument(
        "--assignment", metavar="NAME", help="which one it is, if the notebooks are of several"
    )
    parser.add_argument(
        "--names",
        metavar="REGEX",
        help="the form of the files' names, if it is not a known platform's, with the groups name, "
        r"id or both, and perhaps late: '(?P<name>.+)-(?P<id>\d+)\.ipynb'",
    )
    timeout_argument(parser)
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="run submissions without the sandbox, so that they can read and change your files",
    )


def main(args: argparse.Namespace) -> int:
    from ..classroom.grade.whole_class import grade_all

    if not args.submissions:
        raise InputError("name the folder or zip of submissions")
    path = Path(args.submissions).expanduser()
    done = grade_all(
        path, args.out, args.assignment or None, args.timeout, args.names, not args.unconfined
    )
    for note in done.notes:
        print(note, file=sys.stderr)
    print(done.summary)
    print(f"Grades: {args.out / 'grades.csv'}\nFeedback: {args.out / 'feedback'}")
    print(f"Zips to upload, and summary.html: {args.out / 'returns'}")
    if done.bad_marks:
        advice = "Those marks are left off the pages: correct them, and grade again."
        raise InputError("\n".join([*done.bad_marks, advice]))
    return 0
