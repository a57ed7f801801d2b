"""`epigap reproduce`: run the paper's notebooks and audit every number it prints."""

import argparse
import sys
from pathlib import Path

from ..paper.audit import describe_mismatch, summary, summary_by_route
from ..paper.printed import Row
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
        print(f"  {row['status']}: {_remark(row)}")
    if len(remarkable) > MOST_LISTED:
        print(f"  and {len(remarkable) - MOST_LISTED} more, in the report")
    print("A value holds only if it holds by both routes:")
    for line in summary_by_route(rows):
        print(f"  {line}")
    print(f"Audit of {summary(rows)}")
    return int(failed)


def _remark(row: Row) -> str:
    if row["status"] == "mismatch":
        return describe_mismatch(row)
    place = f"{row['location']}, {row['quantity']}"
    if row["status"] == "note":
        return f"{place}: holds with a caveat, given in the report"
    return f"{place}: printed {row['printed']}, computed {row['computed']:.6f}"
