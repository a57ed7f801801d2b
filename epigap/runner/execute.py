"""Run notebooks through papermill, side by side, and collect what they made."""

import json
import logging
import platform
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Protocol, TypeVar

import joblib
import nbformat
import papermill
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode
from papermill.exceptions import PapermillExecutionError

from .. import __version__
from ..notebook.saving import CONTENTS
from . import notebooks
from .kernels import ON_STOP, as_the_user, workspace

DEFAULT_JOBS = 4  # at once, if there are as many cores

# papermill would print that a kernel died, even one that we killed. A run has its own error.
logging.getLogger("papermill").addHandler(logging.NullHandler())


@dataclass
class Run:
    """A finished run, held in memory so that it can come back from another machine."""

    name: str
    notebook: bytes
    files: dict[str, bytes]  # figures/… and tables/…
    contents: list[dict[str, Any]]  # what was saved, in order, with captions, as JSON
    error: str  # empty if every cell ran
    versions: dict[str, str]

    def executed(self) -> NotebookNode:
        return nbformat.reads(self.notebook.decode(), as_version=4)

    def has_warnings(self) -> bool:
        """Whether standard error has anything but progress bars, which redraw their line."""
        outputs = [output for cell in self.executed().cells for output in cell.get("outputs", [])]
        text = "\n".join(output.text for output in outputs if output.get("name") == "stderr")
        return any(line and not line.startswith("\r") for line in text.split("\n"))


def execute(
    name: str,
    notebook: NotebookNode,
    parameters: Mapping[str, object],
    progress: bool = False,
) -> Run:
    """Run a copy of the notebook in a new `workspace`. A failure is returned, not raised."""
    with workspace(as_the_user) as (saved, manager_class):
        path = saved.with_name("executed.ipynb")
        (saved / CONTENTS).touch()
        crash = ""
        try:
            papermill.execute_notebook(
                deepcopy(notebook),
                path,
                parameters=dict(parameters),
                kernel_name="python3",
                language="python",
                kernel_manager_class=manager_class,
                progress_bar=progress and sys.stderr.isatty(),
                stderr_file=sys.stderr if progress else None,
                request_save_on_cell_execute=False,
            )
        except PapermillExecutionError:
            pass  # read from the notebook below, which also catches sys.exit(0)
        except RuntimeError as error:  # the kernel died, or never started
            crash = f"{name}: {error}"
        executed = notebooks.read(path) if path.exists() else deepcopy(notebook)
        *whole_lines, _cut_short = (saved / CONTENTS).read_bytes().split(b"\n")
        return Run(
            name=name,
            notebook=notebooks.tidy(executed),
            files={f"{p.parent.name}/{p.name}": p.read_bytes() for p in saved.glob("*/*")},
            contents=[json.loads(line) for line in whole_lines],
            error=crash or _first_error(name, executed),
            versions=versions(),
        )


def versions() -> dict[str, str]:
    found = {"epigap": __version__, "python": platform.python_version()}
    for library in ("numpy", "pandas", "matplotlib", "papermill", "ipykernel"):
        found[library] = version(library)
    return found


def _first_error(name: str, notebook: NotebookNode) -> str:
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                first_line = cell.source.strip().partition("\n")[0]
                where = f"{name}, cell [{cell.execution_count}] ({first_line[:60]})"
                return f"{where}: {output.ename}: {output.evalue}"
    return ""


class Outcome(Protocol):
    """What `in_parallel` needs of a job's result, to report progress."""

    @property
    def name(self) -> str: ...

    @property
    def error(self) -> str: ...


AnOutcome = TypeVar("AnOutcome", bound=Outcome)


def in_parallel(
    jobs: Sequence[Callable[[], AnOutcome]], n_jobs: int | None = None
) -> Iterator[AnOutcome]:
    """Yield the jobs' results as they finish. Leaving early, as on Ctrl-C, ends their kernels.

    Threads suffice, since each kernel is its own process. Ctrl-C interrupts only the main thread,
    so a job always gets to delete its workspace. As in joblib, `n_jobs=-1` is one for each core.
    """
    running: dict[int, list[Callable[[], object]]] = {}  # how to stop each job

    def work(number: int) -> AnOutcome:
        running[number] = []
        ON_STOP.set(running[number])
        # Jupyter would never close its own loop, and on Windows would pick one that zmq warns of.
        with closing(ensure_event_loop(prefer_selector_loop=True)):
            outcome = jobs[number]()
        del running[number]
        return outcome

    if n_jobs is None:
        n_jobs = min(DEFAULT_JOBS, joblib.cpu_count())
    pool = ThreadPoolExecutor(joblib.effective_n_jobs(n_jobs))
    pending: set[Future[AnOutcome]] = set()
    try:
        pending.update(pool.submit(work, number) for number in range(len(jobs)))
        while pending:
            # The system may hand Ctrl-C to another thread, which would not end an untimed wait.
            for future in wait(pending, timeout=0.2, return_when=FIRST_COMPLETED).done:
                pending.remove(future)
                outcome = future.result()
                progress = f"[{len(jobs) - len(pending)}/{len(jobs)}] {outcome.name}"
                print(progress, "failed" if outcome.error else "done", file=sys.stderr)
                yield outcome
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while not all(future.done() for future in pending):  # again, as a kernel may be starting
            for stops in list(running.values()):
                for stop in stops:
                    stop()
            time.sleep(0.05)
