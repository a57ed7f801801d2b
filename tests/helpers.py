"""Small notebooks and real processes for the tests of the commands."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat import v4

from epigap.notebook.folders import LOCK
from epigap.runner.notebooks import KERNEL

ROOT = Path(__file__).parents[1]


def write_notebook(path, *sources, parameters=None):
    cells = [v4.new_code_cell(source) for source in sources]
    if parameters is not None:
        cells.insert(0, v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}))
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
    return path


def python(*arguments, cwd, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def snapshot(folder):
    """Every file but the lock, which Windows deletes after use."""
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LOCK]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def copy_with_a_wrong_gap(folder, error, plain=False):
    """A copy of the package in which the IDM's shortcut, or else Eq. 40, is off by this factor."""
    shutil.copytree(ROOT / "epigap", folder / "epigap")
    name, right = (
        ("gap.py", "- shannon(p_hat)") if plain else ("models.py", "idm_gap, s, whole=True)")
    )
    text = (source := folder / "epigap" / name).read_text(encoding="utf-8")
    assert right in text
    source.write_text(text.replace(right, f"{right} * {error}"), encoding="utf-8")
