"""From one source to the instructor's and the students' copies, and the record to grade against.

source/NAME/            the instructor's copy, with solutions and their outputs
release/NAME/           the students' copy
issued/NAME/ID.ipynb    every release ever made, with its data files in issued/NAME/ID/
releases.txt            each assignment's current ID, which is the seed and a checksum
"""

import hashlib
import json
import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader.utils import is_grade, is_solution, is_task

from ...errors import InputError
from ...notebook.folders import MANIFEST, publish, refuse_other_results, write_together
from ...runner import notebooks
from ...runner.execute import execute, in_parallel
from . import datafiles

CURRENT_RELEASES = "releases.txt"
MAX_SEED = 999_999_999
STAMP = re.compile(r"epigap release (\d+-[0-9a-f]{8}) of ([\w-]+)")  # its id, and the assignment
# Anything like "# BEGIN SOLUTION". nbgrader removes the exact ones from a student's copy.
MARKER_LINE = re.compile(
    r"(?im)^[ #=]*(begin|end)[ _-]+(solution|hidden[ _-]+test|mark[ _-]+scheme)s?\W*?$"
)
SEED_LINE = re.compile(r"(?m)^(?P<before_number>seed *(?:: *int *)?= *)\d[\d_]*(?= *(#|$))")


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
    def digest(self) -> str:
        """Unlike the id, it changes when a teacher corrects a test in issued/."""
        return _digest(self.instructor, self.files)

    @property
    def handed_out(self) -> list[str]:
        """The files that a student's copy names, and the data that its solutions read."""
        solved, _ = steps.ClearHiddenTests().preprocess(deepcopy(self.instructor), {})
        solved.cells = [cell for cell in solved.cells if cell.cell_type == "code"]
        data = [name for name in self.files if not name.endswith(".py")]
        named = datafiles.named_in(self.student, self.files)
        return sorted({*named, *datafiles.named_in(solved, data)})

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


def release_all(sources: Path, seed: int, out: Path) -> list[str]:
    """Release every source with this seed. If any fails, release none and return the errors."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED:,}; got {seed}")
    releases = {path.stem: instructor_copy(path, seed) for path in sorted(sources.glob("*.ipynb"))}
    if not releases:
        raise InputError(f"there is no notebook in {sources}")
    _accept_resaved_copies(out)
    refuse_other_results(out, CURRENT_RELEASES, [CURRENT_RELEASES])

    # Nothing is released unless the solutions earn full marks with this seed's numbers.
    jobs = [
        partial(execute, name, new.instructor, {}, files=new.files)
        for name, new in releases.items()
    ]
    runs = {run.name: run for run in in_parallel(jobs)}
    if errors := [run.error for run in runs.values() if run.error]:
        return errors
    for name, run in runs.items():
        _refuse_stray_scores(nbformat.reads(run.notebook.decode(), as_version=4), name)

    listing = "".join(f"{name} {release.id}\n" for name, release in releases.items())
    files = {CURRENT_RELEASES: listing.encode()}
    records = []
    for name, release in releases.items():
        files |= _copies(release, solved=runs[name].notebook)
        records += _issued_files(out, release)
    publish(out, files, also=records)
    return []


def _accept_resaved_copies(out: Path) -> None:
    """Jupyter saves a notebook that was only opened. With the same cells, it is no edit."""
    with suppress(FileNotFoundError, ValueError):  # then every changed file counts as an edit
        manifest = json.loads((out / MANIFEST).read_bytes())
        for name, by_id in issued(out).items():
            *_, current = by_id.values()
            for folder, made in (("source", current.instructor), ("release", current.student)):
                file = f"{folder}/{name}/{name}.ipynb"
                path = out / file
                if file in manifest and path.exists() and _has_cells_of(made, path):
                    manifest[file] = [hashlib.sha256(path.read_bytes()).hexdigest()]
        write_together([(out / MANIFEST, json.dumps(manifest, indent=0, sort_keys=True).encode())])


def _has_cells_of(notebook: NotebookNode, path: Path) -> bool:
    return _digest(notebooks.read(path), {}) == _digest(notebook, {})


def _copies(release: Release, solved: bytes) -> dict[str, bytes]:
    """The instructor's and the students' folders for one assignment."""
    name = release.assignment
    files = {
        f"source/{name}/{name}.ipynb": solved,
        f"release/{name}/{name}.ipynb": notebooks.tidy(release.student),
    }
    for file, content in release.files.items():
        files[f"source/{name}/{file}"] = content
    for file in release.handed_out:
        files[f"release/{name}/{file}"] = release.files[file]
    return files


def _issued_files(out: Path, release: Release) -> list[tuple[Path, bytes]]:
    """What to add to issued/. A release that is there stays, as its tests may be corrected."""
    path = out / "issued" / release.assignment / f"{release.id}.ipynb"
    if path.exists():
        return []
    data = [(path.with_suffix("") / file, content) for file, content in release.files.items()]
    return [*data, (path, notebooks.tidy(release.instructor))]


def current_seed(out: Path) -> int:
    """That of the last release into this folder, or 0."""
    ids = _current_ids(out) or [path.stem for path in out.glob("issued/*/*.ipynb")]
    seeds = sorted({int(found[1]) for id in ids if (found := re.match(r"(\d+)-", id))})
    if len(seeds) > 1:
        raise InputError(
            f"{out} has lost {CURRENT_RELEASES}, and issued the seeds {seeds}: name the seed"
        )
    return seeds[0] if seeds else 0


def instructor_copy(path: Path, seed: int) -> Release:
    """The source with this seed. Its id changes whenever a cell, a mark or a file does."""
    if not re.fullmatch(r"[\w-]+", path.stem):
        raise InputError(f"{path.name}: use only letters, digits, - and _ in an assignment's name")
    notebook = _read_without_outputs(path)
    _set_seed(notebook, seed, path.name)
    _refuse_invalid_cells(notebook, path.name)
    _refuse_misspelt_markers(notebook, path.name)

    beside = datafiles.files_in(path.parent)
    needed = {name: beside[name] for name in datafiles.named_in(notebook, beside)}
    files = datafiles.read(needed, path.stem)
    id = f"{seed}-{_digest(notebook, files)[:8]}"
    # In a cell, since some editors drop a notebook's metadata.
    stamp = f"---\n`epigap release {id} of {path.stem}`\n\nLeave this cell in when you hand in."
    fixed = {"editable": False, "deletable": False}
    notebook.cells.append(nbformat.v4.new_markdown_cell(stamp, id="release", metadata=fixed))
    return Release(path.stem, id, notebook, files)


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
    current = _current_ids(out)
    releases: Releases = {}
    for path in sorted(out.glob("issued/*/*.ipynb"), key=lambda p: (p.stem in current, p)):
        name, id = path.parent.name, path.stem
        notebook = _read_without_outputs(path)
        _refuse_invalid_cells(notebook, str(path))  # a teacher may have edited it
        files = datafiles.read(datafiles.files_in(path.with_suffix("")), name)
        releases.setdefault(name, {})[id] = Release(name, id, notebook, files)
    return releases


def _current_ids(out: Path) -> list[str]:
    path = out / CURRENT_RELEASES
    return path.read_text("utf-8").split()[1::2] if path.exists() else []


def _read_without_outputs(path: Path) -> NotebookNode:
    notebook, _ = steps.ClearOutput().preprocess(notebooks.read(path), {})
    return notebook


def _set_seed(notebook: NotebookNode, seed: int, name: str) -> None:
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    is_set = False
    for cell in code_cells:
        if "parameters" in cell.metadata.get("tags", []) and SEED_LINE.search(cell.source):
            cell.source = SEED_LINE.sub(rf"\g<before_number>{seed}", cell.source)
            is_set = True
    uses_seed = any(re.search(r"\bseed\b", cell.source) for cell in code_cells)
    if not is_set and (seed != 0 or uses_seed):
        raise InputError(
            f"{name} cannot be given the term's seed: it needs a cell tagged parameters, "
            "with the line `seed: int = 0`"
        )


def _refuse_invalid_cells(notebook: NotebookNode, name: str) -> None:
    """nbgrader does not say which cell it objects to, so give it one more cell at a time."""
    if not _nbgrader_error(notebook, notebook.cells):
        return
    for number, cell in enumerate(notebook.cells, start=1):
        if cause := _nbgrader_error(notebook, notebook.cells[:number]):
            raise _cell_error(name, number, cell, cause)


def _nbgrader_error(notebook: NotebookNode, cells: list[NotebookNode]) -> str:
    """Why no student's copy can be made from these cells of the notebook, or "" if one can."""
    try:
        student_copy(NotebookNode({**notebook, "cells": cells}))
    except Exception as error:  # it raises several kinds, and hides the cause in another
        first_line = str(error.__context__ or error).partition("\n")[0]
        return first_line or type(error).__name__
    return ""


def _refuse_misspelt_markers(notebook: NotebookNode, name: str) -> None:
    for i, handed_out in enumerate(student_copy(notebook).cells):
        if marker := MARKER_LINE.search(handed_out.source):
            cause = f"{marker[0].strip()!r} is not an exact marker, so students would see it"
            raise _cell_error(name, i + 1, notebook.cells[i], cause)


def _refuse_stray_scores(solved: NotebookNode, name: str) -> None:
    """A test that ends with a number earns that many points: nbgrader's partial credit."""
    for number, cell in enumerate(solved.cells, start=1):
        if is_test(cell) and (score := _final_number(cell)) not in (None, points_of(cell)):
            cause = f"its last line gives {score:g}, which would be its score: use assert or print"
            raise _cell_error(name, number, cell, cause)


def _final_number(cell: NotebookNode) -> float | None:
    for output in cell.outputs:
        if output.output_type == "execute_result":
            with suppress(ValueError):
                return float(output.data.get("text/plain", ""))
    return None


def _cell_error(name: str, number: int, cell: NotebookNode, cause: str) -> InputError:
    id, start = grade_id_of(cell) or None, cell.source.strip()[:40]
    return InputError(f"{name}, cell {number} (id {id!r}, starting {start!r}): {cause}")


def _digest(notebook: NotebookNode, files: dict[str, bytes]) -> str:
    """Part of a release's id, so it must stay the same from one epigap to the next."""
    cells = [(c.source, sorted(c.metadata.get("nbgrader", {}).items())) for c in notebook.cells]
    digest = hashlib.sha256(ascii(cells).encode())
    for name, content in files.items():
        digest.update(ascii((name, len(content))).encode() + content)
    return digest.hexdigest()
