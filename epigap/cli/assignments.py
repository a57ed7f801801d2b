"""`epigap assignments`: student and instructor copies with this term's numbers."""

import argparse
import sys
from pathlib import Path

from ..errors import require
from ..runner import notebooks


def course_arguments(parser: argparse.ArgumentParser) -> None:
    require("classroom", "nbgrader")
    parser.add_argument(
        "--out", type=Path, default="build/classroom", metavar="DIR", help="default: %(default)s"
    )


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


def main(args: argparse.Namespace) -> int:
    from ..classroom.course.releases import current_seed, release_all

    seed = current_seed(args.out) if args.seed is None else args.seed
    if errors := release_all(args.sources, seed, args.out):
        print(*errors, "A solution fails, so nothing was released.", sep="\n", file=sys.stderr)
        return 1
    print(f"Seed: {seed}" + " (give another for a new term)" * (args.seed is None))
    print(f"Hand out: {args.out / 'release'}\nSolutions: {args.out / 'source'}")
    for path in sorted((args.out / "release").glob("*/*")):
        if path.suffix != ".ipynb" and not path.name.startswith("."):
            print(f"Students also get: {path}")
    print(f"Keep {args.out / 'issued'}: grading needs it.")
    return 0
