"""`make refresh`: rerun a clone's notebooks in place, and rewrite figures/ from them."""

import os
import sys
from functools import partial
from pathlib import Path

from ..notebook.folders import write_together
from ..runner import notebooks
from ..runner.execute import execute, in_parallel
from .process import exit_status


def refresh(paths: list[Path], figures: Path) -> int:
    """Any problem leaves every file as it was."""
    before = {path: path.read_bytes() for path in paths}
    runs = list(in_parallel([partial(execute, str(p), notebooks.read(p), {}) for p in paths]))
    problems = [run.error for run in runs if run.error]
    problems += [f"{p} was edited during the run" for p in paths if p.read_bytes() != before[p]]
    if problems:
        print(*problems, "Nothing was changed.", sep="\n", file=sys.stderr)
        return 1

    made = {Path(run.name): run.notebook for run in runs}
    for run in runs:
        for name, content in run.files.items():
            if name.startswith("figures/"):
                made[figures / Path(name).name] = content
    write_together(made.items())
    return 0


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"  # a stored progress bar would differ on every run
    chosen = [Path(name) for name in sys.argv[1:]] or notebooks.shipped()
    sys.exit(exit_status(lambda: refresh(chosen, notebooks.NOTEBOOKS.parent / "figures")))
