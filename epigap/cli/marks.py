"""`epigap marks`: the marks of grades.csv, in a file that Moodle or Canvas imports."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from .assignments import course_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    course_arguments(parser)
    parser.add_argument(
        "export",
        type=Path,
        metavar="EXPORT.csv",
        help="Moodle's grading worksheet, or Canvas's gradebook export; it is not changed",
    )
    parser.add_argument("--assignment", required=True, metavar="NAME", help="as in grades.csv")
    parser.add_argument(
        "--column", metavar="TITLE", help="Canvas's column to fill in; default: the one called NAME"
    )
    parser.add_argument(
        "--headings",
        default="",
        metavar="PAIRS",
        help='for a Moodle worksheet in another language, as in "Identifier=ID, Grade=Bewertung, '
        'Maximum Grade=Bestwertung"; also Feedback comments, Full name, Group, '
        "Grade can be changed, and the word No",
    )


def main(args: argparse.Namespace) -> int:
    from ..classroom.send.marks import fill_export

    export, headings = args.export.expanduser(), _headings(args.headings)
    summary, notes = fill_export(export, args.out, args.assignment, args.column, headings)
    for note in notes:
        print(note, file=sys.stderr)
    print(summary)
    return 0


def _headings(pairs: str) -> dict[str, str]:
    from ..classroom.send.exports import MOODLE_WORDS

    known = {heading.casefold(): heading for heading in MOODLE_WORDS}
    headings = {}
    for pair in filter(str.strip, pairs.split(",")):
        english, _, own = (part.strip() for part in pair.partition("="))
        if english.casefold() not in known or not own:
            raise InputError(
                f"--headings has {pair.strip()!r}: write pairs such as Grade=Bewertung, "
                f"for any of {', '.join(MOODLE_WORDS)}"
            )
        headings[known[english.casefold()]] = own
    return headings
