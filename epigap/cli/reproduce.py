"""`epigap reproduce`: run the paper's notebooks and audit every number it prints."""

import argparse
import sys
from pathlib import Path

from ..paper.audit import remark, summary, summary_by_route
from ..paper.reproduce import reproduce

MOST_LISTED = 12  # the report has the rest


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default="build/reproduce", metavar="DIR", help="default: %(default)s"
    )


def main(args: argparse.Namespace) -> int:
    folder, rows, failures, failed = reproduce(args.out)
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    print(f"Report: {folder / 'report.html'}")
    remarkable = [row for row in rows if row["status"] != "match" and "computed" in row]
    for row in remarkable[:MOST_LISTED]:
        print(f"  {row['status']}: {remark(row)}")
    if len(remarkable) > MOST_LISTED:
        print(f"  and {len(remarkable) - MOST_LISTED} more, in the report")
    print("A value holds only if it holds by both routes:")
    for line in summary_by_route(rows):
        print(f"  {line}")
    print(f"Audit of {summary(rows)}")
    return int(failed)
