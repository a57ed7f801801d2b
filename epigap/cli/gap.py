"""`epigap gap`: the gaps of your own counts."""

import argparse
import math
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._input.listed import as_listed
from .._input.parameters import as_level, nats_per_unit
from ..data import export, gap_table, read_counts
from ..data.doubt import Doubt, Keywords
from ..data.typed import typed_counts
from ..errors import InputError
from ..leave_one_out import choose_s
from ..models import IDM, paper_models

AUTO = "auto"
UNITS = {math.e: "nats", 2: "bits"}
PART = 2_000_000  # how many counts and characters of labels are worked on at once
RESULTS_SIZE = 50  # the room that one sample's results take, in the same units
ABOUT_LEVEL = (
    "entropy_low to entropy_high holds the population's entropy with a probability of at least "
    "{}, if the observations are independent draws and K counts every class that could occur."
)
FORMATS = {"table": export.write_aligned, "csv": export.write_csv, "json": export.write_json}
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "--class-column": {
        "metavar": "COLUMN",
        "help": "read raw observations, classed by this column",
    },
    "--group-column": {"metavar": "COLUMN", "help": "one sample for each value in this column"},
    "--count-column": {"metavar": "COLUMN", "help": "each row stands for this many observations"},
    "--label-column": {
        "dest": "label_columns",
        "action": "append",
        "metavar": "COLUMN",
        "help": "a column that is not a class; may be repeated",
    },
    "--classes": {
        "nargs": "+",
        "action": "extend",
        "metavar": "NAME",
        "help": "every class; or FIRST:LAST columns",
    },
    "--classes-in": {"choices": ["rows", "columns"], "help": "which way a table of counts lies"},
    "--exclude": {
        "nargs": "+",
        "action": "extend",
        "metavar": "NAME",
        "help": "columns, rows or labels to leave out; * is a wildcard",
    },
    "--unobserved": {"nargs": "+", "metavar": "NAME", "help": "classes to add, with a count of 0"},
    "--header": {"action": argparse.BooleanOptionalAction, "help": "whether row 1 names columns"},
    "--totals": {"choices": ["drop", "keep"], "help": "for a row or column that may be a total"},
    "--exact-labels": {"action": "store_true", "help": "similar labels are different classes"},
    "--fill-blanks": {
        "action": "store_true",
        "help": "a blank count is 0, and a blank label or group repeats the one above",
    },
    "--skip-rows": {"type": int, "metavar": "N", "help": "ignore the first N rows"},
    "--sheet": {"metavar": "NAME", "help": "which sheet of a workbook"},
    "--encoding": {"metavar": "NAME", "help": "of a text file that is not UTF-8"},
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="+", metavar="COUNTS|FILE", help="25 5 0 0, a file, or -")
    parser.add_argument(
        "--s", type=caution, default=1.0, help="the IDM's caution, or auto (default: 1)"
    )
    parser.add_argument("--epsilon", type=float, default=0.1, help="contamination (default: 0.1)")
    parser.add_argument("--k", type=_whole, help="the number of all classes, listed or not")
    parser.add_argument(
        "--base", type=base, default="e", help="e for nats, or 2 for bits (default: e)"
    )
    parser.add_argument(
        "--level", type=float, help="as 0.95: an interval for the population's entropy; needs --k"
    )
    parser.add_argument("--format", choices=FORMATS, default="table")
    files = parser.add_argument_group("reading a file (a COLUMN is a name, or a number from 1)")
    for flag, options in FILE_OPTIONS.items():
        files.add_argument(flag, default=argparse.SUPPRESS, **options)


def main(args: argparse.Namespace) -> int:
    paper_models(1 if args.s == AUTO else args.s, args.epsilon)  # check these before a large file
    nats_per_unit(args.base)
    if args.level is not None:
        as_level(args.level)
        if args.k is None:
            raise InputError(
                "--level needs --k, the number of all classes that could occur, seen or not. "
                "A generous one is safe, and only widens the interval"
            )
    counts = _counts(args)
    listed = as_listed(counts, args.k)
    N = listed.totals(whole=True)
    if args.s == AUTO and N.min() < 2:
        sample = repr(counts.index[N.argmin()]) if isinstance(counts, pd.DataFrame) else "this"
        raise InputError(f"--s auto needs 2 observations or more, and {sample} has 1")

    unit = UNITS.get(args.base, f"the unit of base {args.base:g}")
    print(f"Entropies and gaps are in {unit}.", file=sys.stderr)
    FORMATS[args.format]((_gaps(part, listed.K, args) for part in _parts(counts)), sys.stdout)
    if args.level is not None:
        print(ABOUT_LEVEL.format(args.level), file=sys.stderr)
    return 0


def _gaps(counts: pd.DataFrame | list[float], K: int, args: argparse.Namespace) -> pd.DataFrame:
    # Below 1, a chosen s is too bold about unseen classes: see the study of caution.
    s = np.maximum(1, choose_s(counts, k=K)) if args.s == AUTO else args.s
    table = gap_table(counts, paper_models(s, args.epsilon), k=K, base=args.base, level=args.level)
    if args.s == AUTO:
        table.loc[table["model"] == IDM.name, "s"] = np.ravel(s)
    return table


def _counts(args: argparse.Namespace) -> pd.DataFrame | list[float]:
    options = {name: value for name, value in vars(args).items() if _flag(name) in FILE_OPTIONS}
    if len(args.source) == 1 and _names_a_file(args.source[0]):
        try:
            return read_counts(args.source[0], k=args.k, **options)
        except Doubt as doubt:
            doubt.written = _as_flags
            raise
    if options:
        raise InputError(f"{_flag(next(iter(options)))} is for files, not typed counts")
    return typed_counts(" ".join(args.source))


def _flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-").replace("columns", "column")


def _as_flags(keywords: Keywords) -> str:
    words = []
    for keyword, value in keywords.items():
        flag, items = _flag(keyword), value if isinstance(value, list) else [str(value)]
        if isinstance(value, bool):
            words.append(flag if value else flag.replace("--", "--no-"))
        elif any(item.startswith("-") for item in items):
            words += [f"{flag}={item}" for item in items]
        elif keyword == "label_columns":  # its flag takes one name at a time
            words += [word for item in items for word in (flag, item)]
        else:
            words += [flag, *items]
    return shlex.join(words)


def _names_a_file(word: str) -> bool:
    has_extension = Path(word).suffix[1:2].isalpha()  # 2020.csv, but not 2.5
    starts_like_counts = re.match(r"[\[(\d-]", word)
    return word == "-" or has_extension or not starts_like_counts or Path(word).exists()


def _parts(counts: pd.DataFrame | list[float]) -> Iterator[pd.DataFrame | list[float]]:
    """A few samples at a time, so that the results of a large file are never all in memory."""
    if not isinstance(counts, pd.DataFrame):
        yield counts
        return
    sample_size = np.mean(counts.index.str.len()) + counts.shape[1] + RESULTS_SIZE
    step = math.ceil(PART / sample_size)
    for start in range(0, len(counts), step):
        yield counts.iloc[start : start + step]


def caution(text: str) -> float | str:  # argparse puts this name in its error
    return AUTO if text.lower() == AUTO else float(text)


def base(text: str) -> float:
    return math.e if text.lower() == "e" else float(text)


def _whole(text: str) -> int:
    match typed_counts(text):
        case [int(k)]:
            return k
    raise argparse.ArgumentTypeError(f"{text!r} is not one whole number, such as 4000 or 1e6")
