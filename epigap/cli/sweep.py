"""`epigap sweep`: a notebook at every point of a grid, gathered into one CSV."""

import argparse

from ..runner import notebooks
from ..runner.sweep import sweep
from .run import notebook_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    notebook_arguments(parser, "a folder under build/sweeps/ that the same command finds again")
    parser.add_argument(
        "-g",
        dest="grid",
        nargs=2,
        action="append",
        required=True,
        metavar=("NAME", "VALUES"),
        help="sweep a parameter over 1,2,5 or START:STOP:COUNT; repeat for a grid",
    )
    parser.add_argument("--table", metavar="NAME", help="the table to gather (default: the first)")
    parser.add_argument("--jobs", type=int, default=-1, help="runs at once (default: one a core)")
    parser.add_argument("--dask", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    parser.add_argument(
        "--resume",
        action="store_true",
        help="keep the points that finished with the same notebook code and parameters",
    )


def main(args: argparse.Namespace) -> int:
    path = notebooks.find(args.notebook)
    return sweep(
        path, args.given, args.grid, args.out, args.table, args.jobs, args.dask, args.resume
    )
