"""`epigap run`: one notebook with other parameters, into a folder of its own."""

import argparse
import re
import sys
from pathlib import Path

from ..runner import notebooks
from ..runner.page import REPORT
from ..runner.parameters import declared
from ..runner.run import run_notebook


def notebook_arguments(parser: argparse.ArgumentParser, default_out: str) -> None:
    # argparse would take the value in `-p x -1e-3` for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument(
        "notebook", metavar="NOTEBOOK", help="a path, or a name such as your_counts"
    )
    parser.add_argument(
        "-p",
        dest="given",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter; may be repeated",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"default: {default_out}")


def arguments(parser: argparse.ArgumentParser) -> None:
    notebook_arguments(parser, "a new folder under build/runs/")
    parser.add_argument("--list", action="store_true", help="show the parameters and stop")


def main(args: argparse.Namespace) -> int:
    path = notebooks.find(args.notebook)
    if args.list:
        _list_parameters(path)
        return 0
    run, folder = run_notebook(path, args.given, args.out)
    if run.error:
        print(f"FAILED {run.error}", file=sys.stderr)
    print(f"Results: {folder}")
    for name in [REPORT, run.name, *sorted(run.files)]:
        print(f"  {name}")
    return 1 if run.error else 0


def _list_parameters(path: Path) -> None:
    parameters = declared(notebooks.read(path))
    if not parameters:
        print(f"{path.name} has no cell tagged parameters")
    for parameter in parameters.values():
        comment = f"  # {parameter.help}" if parameter.help else ""
        print(f"{parameter.name}: {parameter.type} = {parameter.default}{comment}")
