"""The `epigap` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__

# Each command is a module with `arguments(parser)` and `main(args)`, imported only when used.
COMMANDS = {
    "reproduce": "recompute the whole paper and audit every number it prints",
    "gap": "the gaps of your own counts, typed or in a CSV, TSV or xlsx file",
    "run": "run one notebook with other parameters",
    "sweep": "run a notebook over a grid of parameters, into one CSV",
    "init": "copy the notebooks into a folder, to edit; nothing is overwritten",
    "assignments": "make student and instructor copies of the coursework",
    "grade": "grade a folder of submissions, into grades.csv and feedback pages",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 a notebook or the audit failed, 2 bad input, 130 interrupted."""
    argv = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows could not take "ε"
    parser = argparse.ArgumentParser(prog="epigap", description="The entropy gap of credal sets.")
    parser.add_argument("--version", action="version", version=f"epigap {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if argv[:1] == [name]:
                module = import_module(f".{name}", __name__)
                module.arguments(command)
                command.set_defaults(main=module.main)
        args = parser.parse_args(argv)
        return args.main(args)
    except BrokenPipeError:  # as in `epigap gap big.csv | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError) as error:
        print(f"epigap: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nepigap: interrupted; finished results are kept", file=sys.stderr)
        return 130
