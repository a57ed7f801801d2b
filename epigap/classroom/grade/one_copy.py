"""Run one submission in a kernel of its own, as Jupyter would, and mark it."""

import logging
import re
import time
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from ...runner.kernels import Launcher, workspace
from ...runner.markup import MAX_TEXT, PICTURES, TERMINAL_COLOUR
from ..course.record import Item, Record
from ..course.releases import Release, is_test, points_of
from .assembly import assemble
from .reused_names import rename_in_tests
from .submission import Copy, as_text, read_cells

TIMEOUTS_PER_NOTEBOOK = 10  # a whole notebook may take this many times a cell's limit
MAX_OUTPUTS = 20  # of one cell; prints that follow one another count as one
MAX_OUTPUT_SIZE = 5_000_000  # characters in all of one cell's outputs, pictures included
MAX_ERROR_LENGTH = 1000
TRACEBACK_LINE = re.compile(r"Cell In\[(\d{1,9})\], line (\d{1,9})")
TEXT_TYPES = ("text/plain", "text/markdown", "text/latex")
MIN_QUOTE = 12  # characters; a shorter line of a hidden test could be anyone's
# A loop that fills memory must fail alone, before it can take the machine down.
LIMIT_MEMORY = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2**31, 2**31)); del r"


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


def mark(copy: Copy, timeout: int, launcher: Launcher) -> Record:
    release, edits = copy.release, list[str]()
    assert release

    def record_of(cells: list[NotebookNode]) -> Record:
        problems = [*edits, *run(cells, release, timeout, launcher)]
        items = [item_of(x, cells, problems) for x in cells if x.metadata.own or points_of(x)]
        _withhold_hidden_tests(items, cells, release)
        return Record(release.id, copy.digest, not copy.has_work, problems, items)

    submitted = read_cells(copy.file)
    record = record_of(assemble(submitted, release, edits))
    if record.score < release.max_score:
        cells = assemble(submitted, release, [])
        if rename_in_tests(cells, release):
            return max(record, record_of(cells), key=lambda each: each.score)
    return record


def run(cells: list[NotebookNode], release: Release, timeout: int, launcher: Launcher) -> list[str]:
    """Run them beside the release's files, and return any problems. Each says if it `finished`."""
    problems: list[str] = []
    with workspace(launcher, release.files) as (_, manager_class):
        runner = Runner(
            timeout=timeout,
            kernel_name="python3",
            kernel_manager_class=manager_class,
            log=logging.Logger("marking", logging.CRITICAL),  # mishaps go in the student's row
            shutdown_kernel="immediate",
            extra_arguments=[f"--IPKernelApp.exec_lines={LIMIT_MEMORY}"],
        )
        runner.nb = v4.new_notebook()
        runner.nb.cells = cells
        runner.reset_execution_trackers()
        with runner.setup_kernel():
            _run_in_order(cells, runner, problems)

    if slow_tasks := [cell.metadata.title for cell in cells if _timed_out(cell)]:
        where = ", ".join(dict.fromkeys(slow_tasks))
        problems.append(f"timed out after {timeout} s (an endless loop?) in {where}")
    return problems


def _run_in_order(cells: list[NotebookNode], runner: Runner, problems: list[str]) -> None:
    deadline = time.monotonic() + TIMEOUTS_PER_NOTEBOOK * runner.timeout
    try:
        for index, cell in enumerate(cells):
            if time.monotonic() > deadline:
                raise TimeoutError
            runner.execute_cell(cell, index)
            cell.metadata.finished = True
    except (RuntimeError, TimeoutError) as error:
        cause = "timed out" if isinstance(error, TimeoutError) else "the kernel died"
        problems.append(f"{cause} in {cell.metadata.title}, so the rest was not run")


def _timed_out(cell: NotebookNode) -> bool:
    return any(output.get("ename") == "CellTimeoutError" for output in cell.get("outputs", []))


def item_of(cell: NotebookNode, cells: list[NotebookNode], problems: list[str]) -> Item:
    """What one of these cells earned, or what it showed."""
    outputs = cell.get("outputs", [])
    errors = (_explained(shown, cells) for shown in outputs if shown.output_type == "error")
    item = Item(
        title=cell.metadata.title,
        is_code=cell.cell_type == "code",
        points=points_of(cell),
        error=next(errors, ""),
    )
    if is_test(cell):
        item.error = item.error if cell.metadata.finished else "This test was not run."
        try:
            item.earned = 0 if item.error else determine_grade(cell)[0]
        except (ValueError, KeyError):  # a last line that is a number asks for that many points
            problems.append(f"the test in {item.title} claimed more than its points, and got those")
            item.earned = item.points
    elif cell.metadata.own:  # so never a hidden test
        item.source = _shortened(cell.source)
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
        if bundle:
            bundles.append(bundle)
    return bundles


def _withhold_hidden_tests(items: list[Item], cells: list[NotebookNode], release: Release) -> None:
    """The kernel remembers every cell, so %history, In or a printed traceback can quote one."""
    handed_out = "".join(cell.source for cell in release.student.cells)
    tests = "\n".join(cell.source for cell in cells if is_test(cell))
    lines = map(str.strip, tests.splitlines())
    hidden = [line for line in lines if len(line) >= MIN_QUOTE and line not in handed_out]
    for item in items:
        for i, bundle in enumerate(item.outputs):
            if any(line in content for content in bundle.values() for line in hidden):
                item.outputs[i] = {"text/plain": "[This is left out, because it quotes the tests.]"}


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 2] + " …"


def _explained(error: NotebookNode, cells: list[NotebookNode]) -> str:
    """What went wrong, and at which of the student's own lines."""
    cause = _cause(error)[:MAX_ERROR_LENGTH]
    traceback = TERMINAL_COLOUR.sub("", "\n".join(error.traceback))
    own = {cell.get("execution_count"): cell for cell in cells if cell.metadata.own}
    for execution_count, number in reversed(TRACEBACK_LINE.findall(traceback)):
        if cell := own.get(int(execution_count)):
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
