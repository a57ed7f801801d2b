"""Grade the teacher's own copy, with the code that will grade the students'."""

from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from ...runner import notebooks
from ...runner.kernels import Launch, Launcher
from ..course.releases import Release, cell_label, is_test
from ..grade.one_copy import item_of, run
from ..grade.submission import read_cell

WRITTEN = ". Students would get this file as your last run left it: delete it, or write to another"


class Trial(NamedTuple):
    name: str
    error: str  # empty if it earned full marks
    solved: bytes = b""  # the copy with its outputs


def trial(release: Release, timeout: int, launcher: Launcher) -> Trial:
    def read_only(scratch: Path, command: list[str]) -> Launch:
        """A file that the copy writes is a result, and must not be handed out."""
        for file in release.files:
            (scratch / "work" / file).chmod(0o444)
        return launcher(scratch, command)

    name, solved = release.assignment, deepcopy(release.instructor)
    problems: list[str] = []
    cells = run([read_cell(cell) for cell in solved.cells], release, timeout, read_only, problems)
    for cell in cells:
        original = solved.cells[cell.metadata.place]
        if not cell.metadata.finished:
            fault = problems[0]
        elif "raises-exception" in original.metadata.get("tags", []) and not is_test(cell):
            fault = ""
        else:
            fault = _fault(cell, cells)
        if fault:
            return Trial(name, f"{name}, {cell_label(solved, cell.metadata.place)}: {fault}")
        if cell.cell_type == "code":
            original.update(outputs=cell.outputs, execution_count=cell.execution_count)
    return Trial(name, "", notebooks.tidy(solved))


def _fault(cell: NotebookNode, cells: list[NotebookNode]) -> str:
    overclaims: list[str] = []
    item = item_of(cell, cells, overclaims)
    if not item.error and (overclaims or item.earned not in (None, item.points)):
        return "its last line gives a number, which would be its score: use assert or print"
    return item.error + WRITTEN if item.error.startswith("PermissionError") else item.error
