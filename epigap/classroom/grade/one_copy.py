"""Run one submission in a kernel of its own, and mark it."""

import logging
import re
import symtable
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode, v4
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade, is_locked, is_solution

from ...runner.kernels import Launcher, workspace
from ...runner.markup import MAX_TEXT, PICTURES, TERMINAL_COLOUR
from ..course.record import Item, Record
from ..course.releases import Release, is_test, points_of
from .assembly import assemble
from .submission import Cell, as_text

TIMEOUTS_PER_NOTEBOOK = 10  # a whole notebook may take this many times a cell's limit
MIN_SETUP_SECONDS = 60  # our own setup is not the student's time
MAX_OUTPUTS = 20  # of one cell; prints that follow one another count as one
MAX_OUTPUT_SIZE = 5_000_000  # characters in all of one cell's outputs, pictures included
MAX_ERROR_LENGTH = 1000
TRACEBACK_LINE = re.compile(r"Cell In\[(\d{1,9})\], line (\d{1,9})")
TEXT_TYPES = ("text/plain", "text/markdown", "text/latex")
RUN_LOCKED = "__teachers__.run"
KERNEL_SETUP = """\
import builtins, contextlib
# A loop that fills memory must fail alone, before it can take the machine down.
with contextlib.suppress(ImportError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from epigap.classroom.grade.namespaces import TeacherNamespace
builtins.__teachers__ = TeacherNamespace(globals())  # where %reset does not reach
del builtins, contextlib, TeacherNamespace
"""


class Runner(Execute):  # type: ignore[misc]
    """Stops collecting a cell's outputs just past the limits, as a loop may print for ever."""

    def output(
        self, outs: list[NotebookNode], msg: dict[str, Any], display_id: str | None, cell_index: int
    ) -> NotebookNode | None:
        kind = msg["msg_type"]
        if kind == "stream" and msg["content"]["name"] == "stderr":
            return None  # nbgrader would fail a test for a mere warning
        if kind == "stream" and outs and outs[-1].output_type == "stream":
            if len(outs[-1].text) <= MAX_TEXT:
                outs[-1].text += msg["content"]["text"]
            return None
        if kind != "error" and len(outs) > MAX_OUTPUTS:
            return None
        return super().output(outs, msg, display_id, cell_index)


def mark(submitted: list[Cell], release: Release, timeout: int, launcher: Launcher) -> Record:
    problems: list[str] = []
    cells = assemble(submitted, release, problems)
    _isolate_locked_cells(cells, release)
    with _started_kernel(cells, release, timeout, launcher) as runner:
        finished = _run(cells, runner, timeout, problems)
    ran = {cell.execution_count: cell for cell in cells[:finished] if cell.get("execution_count")}
    items = [
        _item(cell, i < finished, ran, problems)
        for i, cell in enumerate(cells)
        if cell.metadata.own or points_of(cell)
    ]
    return Record(release=release.id, problems=problems, items=items)


def _isolate_locked_cells(cells: list[NotebookNode], release: Release) -> None:
    """Rewrite each locked cell to run in the kernel's TeacherNamespace."""
    start = 0
    for cell in cells:
        if cell.cell_type != "code" or not is_locked(cell):
            continue
        answer_names: set[str] = set()
        for unlocked in release.instructor.cells[start : cell.metadata.place]:
            if unlocked.cell_type == "code":
                answer_names |= _names_set(unlocked.source)
        arguments = _as_python(cell.source), sorted(answer_names), is_test(cell)
        cell.source = f"{RUN_LOCKED}{arguments!r}"
        start = cell.metadata.place + 1


def _as_python(source: str) -> str:
    """The cell with IPython's own syntax, such as %magics, turned into plain Python."""
    return TransformerManager().transform_cell(source)


def _names_set(source: str) -> set[str]:
    """The global names that the cell assigns, defines or imports."""
    try:
        scopes = [symtable.symtable(_as_python(source), "<cell>", "exec")]
    except SyntaxError:
        return set()
    names = set()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global() and (symbol.is_assigned() or symbol.is_imported()):
                names.add(symbol.get_name())
    return names


def _run(cells: list[NotebookNode], runner: Runner, timeout: int, problems: list[str]) -> int:
    """Run the cells, and return how many of them were finished."""
    finished, deadline = 0, time.monotonic() + TIMEOUTS_PER_NOTEBOOK * timeout
    try:
        for cell in cells:
            if time.monotonic() > deadline:
                raise TimeoutError
            runner.execute_cell(cell, finished)
            finished += 1
    except (RuntimeError, TimeoutError) as error:
        cause = "timed out" if isinstance(error, TimeoutError) else "the kernel died"
        problems.append(f"{cause} in {cells[finished].metadata.title}, so the rest was not run")

    slow_tasks = [cell.metadata.title for cell in cells[:finished] if _timed_out(cell)]
    if slow_tasks:
        where = ", ".join(dict.fromkeys(slow_tasks))
        problems.append(f"timed out after {timeout} s (an endless loop?) in {where}")
    return finished


@contextmanager
def _started_kernel(
    cells: list[NotebookNode], release: Release, timeout: int, launcher: Launcher
) -> Iterator[Runner]:
    """A kernel beside the release's files, which has run KERNEL_SETUP."""
    with workspace(launcher, release.files) as (_, manager_class):
        runner = Runner(
            timeout=max(timeout, MIN_SETUP_SECONDS),
            kernel_name="python3",
            kernel_manager_class=manager_class,
            log=logging.Logger("marking", logging.CRITICAL),  # mishaps go in the student's row
            shutdown_kernel="immediate",
        )
        setup = v4.new_code_cell(KERNEL_SETUP)
        runner.nb = v4.new_notebook()
        runner.nb.cells = [*cells, setup]
        runner.reset_execution_trackers()
        with runner.setup_kernel():
            runner.execute_cell(setup, len(cells))
            runner.timeout = timeout
            yield runner


def _timed_out(cell: NotebookNode) -> bool:
    return any(output.get("ename") == "CellTimeoutError" for output in cell.get("outputs", []))


def _item(
    cell: NotebookNode, finished: bool, ran: dict[int, NotebookNode], problems: list[str]
) -> Item:
    outputs = cell.get("outputs", [])
    errors = [_explained(shown, ran) for shown in outputs if shown.output_type == "error"]
    item = Item(
        title=cell.metadata.title,
        is_code=cell.cell_type == "code",
        points=points_of(cell),
        error=errors[0] if errors else "",
    )
    if is_test(cell):
        item.error = item.error if finished else "This test was not run."
        try:
            item.earned = 0 if item.error else determine_grade(cell)[0]
        except (ValueError, KeyError):  # a last line that is a number asks for that many points
            problems.append(f"the test in {item.title} claimed more than its points, and got those")
            item.earned = item.points
    elif cell.metadata.own:  # so never a hidden test
        item.source = _shortened(cell.source)
        item.is_answer = is_solution(cell)
        item.outputs = _shown(outputs)
        if item.error or not any(kind in PICTURES for bundle in item.outputs for kind in bundle):
            item.pictures, item.is_stored = dict(cell.metadata.pictures), item.is_code
    return item


def _shown(outputs: list[NotebookNode]) -> list[dict[str, str]]:
    """What a cell printed or displayed, in the forms that a page can show, up to the limits."""
    bundles: list[dict[str, str]] = []
    size = 0
    for output in outputs:
        is_printed = output.output_type == "stream"
        forms = {"text/plain": output.text} if is_printed else output.get("data", {})
        bundle = {kind: as_text(forms[kind]) for kind in (*PICTURES, "text/html") if kind in forms}
        bundle |= {kind: _shortened(as_text(forms[kind])) for kind in TEXT_TYPES if kind in forms}
        size += sum(map(len, bundle.values()))
        if bundle and (len(bundles) == MAX_OUTPUTS or size > MAX_OUTPUT_SIZE):
            return [*bundles, {"text/plain": "[The rest is left out.]"}]
        if any(RUN_LOCKED in content for content in bundle.values()):  # as after %history
            bundles.append({"text/plain": "[This is left out, because it quotes the tests.]"})
        elif bundle:
            bundles.append(bundle)
    return bundles


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 2] + " …"


def _explained(error: NotebookNode, ran: dict[int, NotebookNode]) -> str:
    """What went wrong, and at which of the student's own lines. `ran` is by execution count."""
    cause = _cause(error)[:MAX_ERROR_LENGTH]
    traceback = TERMINAL_COLOUR.sub("", "\n".join(error.traceback))
    for execution_count, number in reversed(TRACEBACK_LINE.findall(traceback)):
        cell = ran.get(int(execution_count))
        if cell and cell.metadata.own:
            line = _line_of(cell, int(number))
            return f"{cause}\nAt line {number} of your code in {cell.metadata.title}: {line:.200}"
    return cause


def _cause(error: NotebookNode) -> str:
    if error.ename == "NotImplementedError":
        return "This is not answered yet."
    if error.ename == "AssertionError":
        return error.evalue or "The check does not hold."
    if error.ename in ("CellTimeoutError", "KeyboardInterrupt"):
        return "It ran out of time."
    return f"{error.ename}: {error.evalue}" if error.evalue else error.ename


def _line_of(cell: NotebookNode, number: int) -> str:
    lines = cell.source.lstrip("\n").splitlines()  # IPython counts from the first that is not empty
    return lines[number - 1].strip() if 1 <= number <= len(lines) else ""
