"""The `epigap` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from .process import exit_status

# Each command is a module with `arguments(parser)` and `main(args)`, imported only when used.
COMMANDS = {
    "reproduce": "recompute the whole paper and audit every number it prints",
    "gap": "the gaps of your own counts, typed or in a CSV, TSV or xlsx file",
    "run": "run one notebook with other parameters",
    "sweep": "run a notebook over a grid of parameters, into one CSV",
    "init": "copy the notebooks into a folder, to edit; nothing is overwritten",
    "assignments": "make student and instructor copies of the coursework",
    "grade": "grade a folder of submissions, into grades.csv and feedback pages",
    "marks": "fill the marks into Moodle's grading worksheet or Canvas's gradebook export",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if argv is None:  # the process is ours, and on a desktop each plot would get a window
        os.environ["MPLBACKEND"] = "agg"
        argv = sys.argv[1:]
    return exit_status(lambda: _command(list(argv)))


def _command(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="epigap", description="The entropy gap of credal sets.")
    parser.add_argument("--version", action="version", version=f"epigap {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f".{name}", __name__)
            module.arguments(command)
            command.set_defaults(main=module.main)
    args = parser.parse_args(words)
    return args.main(args)
