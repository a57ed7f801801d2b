"""`epigap init`: editable copies of the notebooks."""

import argparse
import os
from pathlib import Path

from ..notebook.folders import write_together
from ..runner.notebooks import NOTEBOOKS, shipped


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def main(args: argparse.Namespace) -> int:
    copies = {args.folder / path.relative_to(NOTEBOOKS): path for path in shipped()}
    new = [(copy, path.read_bytes()) for copy, path in copies.items() if not os.path.lexists(copy)]
    write_together(new)
    print(f"Copied {len(new)} notebooks; left {len(copies) - len(new)} that were already there.")
    print(f"Start with {args.folder / 'paper' / '00_start.ipynb'}")
    return 0
