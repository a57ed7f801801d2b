"""Grade the teacher's own copy, with the code that will grade the students'."""

from copy import deepcopy
from typing import NamedTuple

from nbformat import NotebookNode, v4

from ...runner import notebooks
from ...runner.kernels import Launcher
from ..course.releases import Release, cell_label, is_test
from ..grade.assembly import assemble
from ..grade.one_copy import item_of, run
from ..grade.submission import read_cell

# A file that the copy writes is a result. Only the kernel can see its folder, which is in memory.
WRITTEN = """
from pathlib import Path
started = Path(get_ipython().ipython_dir).stat().st_mtime
for name in {}:
    file = Path.home() / "work" / name
    assert not file.exists() or file.stat().st_mtime <= started, (
        f"it writes to {{name!r}}, and students would get that: delete it, or write to another file"
    )
"""


class Trial(NamedTuple):
    name: str
    error: str  # empty if it earned full marks
    solved: bytes = b""  # the copy with its outputs


def trial(release: Release, timeout: int, launcher: Launcher) -> Trial:
    name, solved = release.assignment, deepcopy(release.instructor)
    cells = assemble([read_cell(cell) for cell in solved.cells], release, [])
    last = v4.new_code_cell(WRITTEN.format(list(release.files)), metadata={"title": "the end"})
    problems = run([*cells, last], release, timeout, launcher)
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
    if last.outputs:
        return Trial(name, f"{name}: {last.outputs[0].evalue}")
    return Trial(name, "", notebooks.tidy(solved))


def _fault(cell: NotebookNode, cells: list[NotebookNode]) -> str:
    overclaims: list[str] = []
    item = item_of(cell, cells, overclaims)
    if not item.error and (overclaims or item.earned not in (None, item.points)):
        return "its last line gives a number, which would be its score: use assert or print"
    return item.error
