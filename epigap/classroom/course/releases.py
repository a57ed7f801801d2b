"""The releases that a course has issued, which its submissions are graded against.

issued/NAME/ID.ipynb    every release ever made, with its data files in issued/NAME/ID/
releases.txt            each assignment's current ID, which is the seed and a checksum
"""

import hashlib
import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader.utils import is_grade, is_solution, is_task

from ...errors import InputError
from ...runner import notebooks
from . import datafiles

CURRENT_RELEASES = "releases.txt"
STAMP = re.compile(r"epigap release (\d+-[0-9a-f]{8}) of ([\w-]+)")  # its id, and the assignment


@dataclass
class Release:
    assignment: str
    id: str
    instructor: NotebookNode
    files: dict[str, bytes]

    @cached_property
    def student(self) -> NotebookNode:
        return student_copy(self.instructor)

    @cached_property
    def texts(self) -> set[str]:
        """What the cells of the students' copy say."""
        return {cell.source.strip() for cell in self.student.cells}

    @cached_property
    def digest(self) -> str:
        """Unlike the id, it changes when a teacher corrects a test in issued/."""
        return digest_of(self.instructor, self.files)

    @property
    def max_score(self) -> float:
        return sum(points_of(cell) for cell in self.instructor.cells if is_test(cell))

    @property
    def manual_max(self) -> float:
        return sum(map(points_of, self.instructor.cells)) - self.max_score

    @cached_property
    def titles(self) -> list[str]:
        """For each cell, its task: the last # or ## heading up to that cell's end."""
        titles, title = [], "the notebook"
        for cell in self.student.cells:
            tokens = MarkdownIt().parse(cell.source) if cell.cell_type == "markdown" else []
            for opening, text in pairwise(tokens):
                if opening.type == "heading_open" and opening.markup in ("#", "##"):
                    title = text.content
            titles.append(title)
        return titles


Releases = dict[str, dict[str, Release]]  # by assignment, and then by id


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell) and cell.cell_type == "code"


def points_of(cell: NotebookNode) -> float:
    if is_grade(cell) or is_task(cell):
        return float(cell.metadata.nbgrader.get("points", 0))
    return 0


def grade_id_of(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id") or ""


def student_copy(instructor: NotebookNode) -> NotebookNode:
    notebook = deepcopy(instructor)
    for step in (
        steps.CheckCellMetadata,
        steps.LockCells,
        steps.ClearSolutions,
        steps.ClearHiddenTests,
        steps.ClearMarkScheme,
        steps.ClearOutput,
    ):
        notebook, _ = step().preprocess(notebook, {})
    for cell in filter(is_solution, notebook.cells):
        cell.pop("attachments", None)  # the model answer's pictures
    return notebook


def issued(out: Path) -> Releases:
    """Every release ever made into this folder; the current one of each assignment comes last."""
    current = current_ids(out)
    releases: Releases = {}
    for path in sorted(out.glob("issued/*/*.ipynb"), key=lambda p: (p.stem in current, p)):
        name, id = path.parent.name, path.stem
        files = datafiles.read(datafiles.files_in(path.with_suffix("")), name)
        releases.setdefault(name, {})[id] = Release(name, id, read_source(path), files)
    return releases


def current_ids(out: Path) -> list[str]:
    path = out / CURRENT_RELEASES
    return path.read_text("utf-8").split()[1::2] if path.exists() else []


def read_source(path: Path) -> NotebookNode:
    """A teacher's notebook, without outputs, and in format 4.5, where every cell has an id."""
    try:
        notebook = notebooks.read(path)
    except InputError as error:
        if "'id' was unexpected" not in str(error):  # an older format, in which some cells have one
            raise
        notebook = nbformat.reader.reads(path.read_text("utf-8-sig"))
    notebook.nbformat_minor = 5
    for place, cell in enumerate(notebook.cells):
        cell.setdefault("id", f"epigap-{place}")

    # nbgrader does not say which cell it objects to, so give it one more cell at a time.
    if _nbgrader_error(notebook, notebook.cells):
        for place in range(len(notebook.cells)):
            if cause := _nbgrader_error(notebook, notebook.cells[: place + 1]):
                raise InputError(f"{path}, {cell_label(notebook, place)}: {cause}")
    notebook, _ = steps.ClearOutput().preprocess(notebook, {})
    return notebook


def _nbgrader_error(notebook: NotebookNode, cells: list[NotebookNode]) -> str:
    """Why no student's copy can be made from these cells of the notebook, or "" if one can."""
    try:
        student_copy(NotebookNode({**notebook, "cells": cells}))
    except Exception as error:  # it raises several kinds, and hides the cause in another
        first_line = str(error.__context__ or error).partition("\n")[0]
        return first_line or type(error).__name__
    return ""


def cell_label(notebook: NotebookNode, place: int) -> str:
    cell = notebook.cells[place]
    id, start = grade_id_of(cell) or None, cell.source.strip()[:40]
    return f"cell {place + 1} (id {id!r}, starting {start!r})"


def digest_of(notebook: NotebookNode, files: dict[str, bytes]) -> str:
    """Part of a release's id, so it must stay the same from one epigap to the next."""
    cells = [(c.source, sorted(c.metadata.get("nbgrader", {}).items())) for c in notebook.cells]
    digest = hashlib.sha256(ascii(cells).encode())
    for name, content in files.items():
        digest.update(ascii((name, len(content))).encode() + content)
    return digest.hexdigest()
