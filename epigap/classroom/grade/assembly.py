"""Set a student's cells among the tests of the release that they had.

A *place* is the index of a cell in the release. A *named* cell is one with an nbgrader id: an
answer, a test, a question or locked code. Named cells keep the release's order, and each of the
student's cells goes with the last named cell at or before it.
"""

from collections import defaultdict
from copy import deepcopy

from nbformat import NotebookNode, v4
from nbgrader.utils import is_locked, is_solution

from ..course.releases import Release, grade_id_of
from .submission import Cell, Pictures, is_own


def assemble(submitted: list[Cell], release: Release, problems: list[str]) -> list[NotebookNode]:
    """The cells to run. Edited, deleted and duplicated tests are added to `problems`.

    Each cell's metadata has the `place` that it has or follows, the `title` of its task, its
    stored `pictures`, and `own`, which says whether the student wrote it.
    """
    handed_out = release.student.cells
    copies: dict[int, list[Cell]] = defaultdict(list)  # of each named cell
    following: dict[int | None, list[NotebookNode]] = defaultdict(list)
    last, last_named = 0, None
    for cell, place in zip(submitted, _places(submitted, handed_out), strict=True):
        last = last if place is None else place
        own = is_own(cell, release)
        if place is not None and grade_id_of(handed_out[place]):
            last_named = place
            copies[place].append(cell)
        elif cell.is_code or own:
            following[last_named].append(_students(cell, last, own))

    cells = following[None]
    for place, original in enumerate(release.instructor.cells):
        if is_solution(original):
            cells += _answer(place, copies[place], release)
        elif grade_id_of(original):
            cells += _teachers(place, copies[place], release, problems)
        cells += following[place]
    for ready in cells:
        ready.metadata.title = release.titles[ready.metadata.place]
    return cells


def _places(submitted: list[Cell], handed_out: list[NotebookNode]) -> list[int | None]:
    """Each cell's place, or None for a new cell. Editors drop ids, metadata, or both."""
    by_grade_id = {grade_id_of(cell): i for i, cell in enumerate(handed_out) if grade_id_of(cell)}
    by_id = {cell.id: i for i, cell in enumerate(handed_out)}
    by_text = {cell.source.strip(): i for i, cell in enumerate(handed_out) if not is_solution(cell)}
    return [
        by_grade_id.get(cell.grade_id, by_id.get(cell.id, by_text.get(cell.source.strip())))
        for cell in submitted
    ]


def _answer(place: int, copies: list[Cell], release: Release) -> list[NotebookNode]:
    """The student's answer. Each duplicate runs alone, so that a broken one spoils no other."""
    cell = deepcopy(release.student.cells[place])
    written = [copy for copy in copies if copy.source.strip() != cell.source.strip()]
    if not written:
        cell.source = cell.source if copies and cell.cell_type == "code" else ""
        return [_labelled(cell, place, True, {})]
    first, *duplicates = written
    cell.source = first.source
    return [
        _labelled(cell, place, True, first.pictures),
        *(_students(c, place) for c in duplicates),
    ]


def _teachers(
    place: int, copies: list[Cell], release: Release, problems: list[str]
) -> list[NotebookNode]:
    """The teacher's cell. An edited copy comes first, as an answer may need what it imports."""
    original = deepcopy(release.instructor.cells[place])
    unedited = original.source.strip(), release.student.cells[place].source.strip()
    edited = [copy for copy in copies if copy.source.strip() not in unedited]
    if original.cell_type == "code" and is_locked(original) and (edited or len(copies) != 1):
        fault = "edited" if edited else "duplicated" if copies else "deleted"
        problems.append(f"cell {grade_id_of(original)} was {fault}")
    return [*(_students(copy, place) for copy in edited), _labelled(original, place, False, {})]


def _students(cell: Cell, place: int, own: bool = True) -> NotebookNode:
    new_cell = v4.new_code_cell if cell.is_code else v4.new_markdown_cell
    return _labelled(new_cell(cell.source), place, own, cell.pictures)


def _labelled(cell: NotebookNode, place: int, own: bool, pictures: Pictures) -> NotebookNode:
    cell.metadata.update(place=place, own=own, pictures=pictures, finished=False)
    return cell
