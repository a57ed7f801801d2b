"""From one source and the term's seed to the teacher's copy."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ...errors import InputError
from ..course import datafiles
from ..course.releases import Release, cell_label, digest_of, read_source, student_copy

AUTOTEST_LINE = re.compile(r"(?m)^ *#+ *(HASHED )?AUTOTEST\b")
# Anything like "# BEGIN SOLUTION". nbgrader removes the exact ones from a student's copy.
MARKER_LINE = re.compile(
    r"(?im)^[ #=]*(begin|end)[ _-]+(solution|hidden[ _-]+test|mark[ _-]+scheme)s?\W*?$"
)
SEED_LINE = re.compile(r"(?m)^(?P<before_number>seed *(?:: *int *)?= *)\d[\d_]*(?= *(#|$))")


def instructor_copy(path: Path, seed: int) -> Release:
    """The source with this seed. Its id changes whenever a cell, a mark or a file does."""
    if not re.fullmatch(r"[\w-]+", path.stem):
        raise InputError(f"{path.name}: use only letters, digits, - and _ in an assignment's name")
    notebook = read_source(path)
    _set_seed(notebook, seed, path.name)
    _refuse_unread_markers(notebook, path.name)

    beside = datafiles.files_in(path.parent)
    needed = {name: beside[name] for name in datafiles.named_in(notebook, beside)}
    files = datafiles.read(needed, path.stem)
    id = f"{seed}-{digest_of(notebook, files)[:8]}"
    # In a cell, since some editors drop a notebook's metadata.
    stamp = f"---\n`epigap release {id} of {path.stem}`\n\nLeave this cell in when you hand in."
    fixed = {"editable": False, "deletable": False}
    notebook.cells.append(nbformat.v4.new_markdown_cell(stamp, id="release", metadata=fixed))
    return Release(path.stem, id, notebook, files)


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


def _refuse_unread_markers(notebook: NotebookNode, name: str) -> None:
    for place, handed_out in enumerate(student_copy(notebook).cells):
        where = f"{name}, {cell_label(notebook, place)}"
        if marker := MARKER_LINE.search(handed_out.source):
            raise InputError(
                f"{where}: {marker[0].strip()!r} is not an exact marker, so students would see it"
            )
        if AUTOTEST_LINE.search(notebook.cells[place].source):
            raise InputError(f"{where}: AUTOTEST would pass any answer here, so write the test out")
