"""`epigap assignments`: student and instructor copies with this term's numbers."""

import argparse
import sys
from pathlib import Path

from .._input.parameters import as_count
from ..errors import require
from ..runner import notebooks


def course_arguments(parser: argparse.ArgumentParser) -> None:
    require("classroom", "nbgrader")
    parser.add_argument(
        "--out", type=Path, default="build/classroom", metavar="DIR", help="default: %(default)s"
    )


def timeout_argument(parser: argparse.ArgumentParser) -> None:
    def seconds(text: str) -> int:  # argparse puts this name in its error
        return as_count(int(text), "it")

    parser.add_argument("--timeout", type=seconds, default=30, help="for each cell; default: 30 s")


def arguments(parser: argparse.ArgumentParser) -> None:
    course_arguments(parser)
    parser.add_argument("--seed", type=int, help="draws the numbers; default: the last used, or 0")
    parser.add_argument(
        "--sources",
        type=Path,
        default=notebooks.NOTEBOOKS / "classroom",
        metavar="DIR",
        help="a folder of nbgrader sources; default: epigap's own",
    )
    timeout_argument(parser)


def main(args: argparse.Namespace) -> int:
    from ..classroom.release.folders import current_seed, release_all

    seed = current_seed(args.out) if args.seed is None else args.seed
    if errors := release_all(args.sources, seed, args.out, args.timeout):
        print(
            *errors,
            "Your own copy does not pass, so nothing was released.",
            sep="\n",
            file=sys.stderr,
        )
        return 1
    print(f"Seed: {seed}" + " (give another for a new term)" * (args.seed is None))
    print(f"Hand out: {args.out / 'release'}\nSolutions: {args.out / 'source'}")
    for path in sorted((args.out / "release").glob("*/*")):
        if path.suffix != ".ipynb" and not path.name.startswith("."):
            print(f"Students also get: {path}")
    print(f"Keep {args.out / 'issued'}: grading needs it.")
    return 0
