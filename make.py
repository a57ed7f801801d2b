"""The main jobs, for any shell and without make. Each installs what it needs into .venv.

python make.py reproduce   recompute the paper and audit its numbers
python make.py book        the stored notebooks and the manual as a site, in build/book
python make.py lab         JupyterLab, on the start page
python make.py test        lint, types, tests, doctests and every notebook
python make.py install X   only install the extra X, or core

Any further words go to the job's program, as in `python make.py test tests/data`.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

VENV = Path(".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def reproduce(*options: str) -> None:
    install("core")
    run("epigap", "reproduce", *options)


def book(*options: str) -> None:
    install("book")
    run("docs.book", *options)


def lab(*options: str) -> None:
    install("lab", "studies")
    kernels = "--ServerApp.kernel_spec_manager_class=epigap.runner.lab.KernelSpecs"
    start = "--LabApp.default_url=/lab/tree/notebooks/paper/00_start.ipynb"
    run("jupyterlab", kernels, start, *options, JUPYTER_PREFER_ENV_PATH="1")


def test(*options: str) -> None:
    install("test")
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    usual = ["--nbval", "--nbval-current-env", "-n", "2", "--dist", "loadscope", "-q", "-rfEs"]
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    # The tests start hundreds of Pythons, so they keep bytecode even where it is switched off.
    run("pytest", *usual, *options, **one_thread, PYTHONDONTWRITEBYTECODE="")


def install(*extras: str) -> None:
    """A file in .venv records each step that finished, so an interrupted one is repeated."""
    if not (VENV / "created").exists():
        if sys.version_info < (3, 11):  # noqa: UP036
            sys.exit(f"epigap needs Python 3.11 or later, and {sys.executable} is older")
        run("venv", str(VENV), python=sys.executable)
        (VENV / "created").touch()
    changed = max(map(os.path.getmtime, ["pyproject.toml", "constraints.txt"]))
    for extra in extras:
        done = VENV / f"has-{extra}"
        if not done.exists() or done.stat().st_mtime < changed:
            print("Installing pinned packages into .venv ...", flush=True)
            package = "." if extra == "core" else f".[{extra}]"
            quietly = ["--quiet", "--disable-pip-version-check"]
            run("pip", "install", *quietly, "-c", "constraints.txt", "-e", package)
            done.touch()


def run(module: str, *words: str, python: str = str(PYTHON), **variables: str) -> None:
    if status := subprocess.call([python, "-m", module, *words], env=os.environ | variables):
        sys.exit(status)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (reproduce, book, lab, test, install)}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    os.chdir(Path(__file__).resolve().parent)
    signal.signal(signal.SIGINT, lambda *_: None)  # the job gets Ctrl-C too, and must tidy up
    jobs[sys.argv[1]](*sys.argv[2:])
