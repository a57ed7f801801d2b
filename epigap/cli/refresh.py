"""`make refresh`: rerun a clone's notebooks in place, and rewrite figures/ from them."""

import sys
from functools import partial
from pathlib import Path

from ..notebook.folders import write_together
from ..runner import notebooks
from ..runner.execute import execute, in_parallel
from .process import exit_status

NO_PROGRESS_BARS = {"TQDM_DISABLE": "1"}  # a stored bar would differ on every run


def refresh(paths: list[Path], figures: Path) -> int:
    """Any problem leaves every file as it was."""
    before = {path: path.read_bytes() for path in paths}
    run_one = partial(execute, parameters={}, environment=NO_PROGRESS_BARS)
    runs = list(in_parallel([partial(run_one, str(path), notebooks.read(path)) for path in paths]))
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
    changed = [path for path in made if not path.exists() or path.read_bytes() != made[path]]
    write_together((path, made[path]) for path in changed)
    for path in changed:
        print(f"updated {path.parent.name}/{path.name}")
    return 0


if __name__ == "__main__":
    chosen = [Path(name) for name in sys.argv[1:]] or notebooks.shipped()
    sys.exit(exit_status(lambda: refresh(chosen, notebooks.NOTEBOOKS.parent / "figures")))
