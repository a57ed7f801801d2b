"""The files that travel with an assignment. Each is known by its path from the notebook."""

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from nbformat import NotebookNode

from ...errors import InputError

MAX_BYTES = 100_000_000


def files_in(folder: Path) -> dict[str, Path]:
    """Every file in and below the folder, except notebooks, hidden files and Python's caches."""
    files = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if path.is_file() and path.suffix != ".ipynb" and not is_hidden:
            files[relative.as_posix()] = path
    return files


def named_in(notebook: NotebookNode, names: Collection[str]) -> list[str]:
    """Those that a cell names or imports, and all of a folder that is named without its files."""
    text = "\n".join(cell.source for cell in notebook.cells)
    chosen = {name for name in names if _is_imported(name, text) or _is_mentioned(name, text)}
    for folder in _top_folders(names) - _top_folders(chosen):
        if _is_quoted(folder, text):
            chosen.update(name for name in names if name.startswith(f"{folder}/"))
    return sorted(chosen)


def read(paths: dict[str, Path], assignment: str) -> dict[str, bytes]:
    if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
        raise InputError(f"the files of {assignment} are over the limit of {MAX_BYTES:,} bytes")
    return {name: path.read_bytes() for name, path in paths.items()}


def _is_imported(name: str, text: str) -> bool:
    path = PurePosixPath(name)
    statement = rf"(import|from) +{re.escape(path.stem)}\b"
    return path.suffix == ".py" and bool(re.search(statement, text))


def _is_mentioned(name: str, text: str) -> bool:
    """Each part may stand alone, as in Path("data") / "birds.csv", but not inside a longer name."""
    start, end = r"(?<![\w.-])", r"(?![\w-]|\.\w)"
    return all(re.search(start + re.escape(part) + end, text) for part in name.split("/"))


def _is_quoted(folder: str, text: str) -> bool:
    """Whether a string is this folder or starts with it: "data", "./data" or "data/*.csv"."""
    return bool(re.search(rf"""["'](\./)?{re.escape(folder)}[/"']""", text))


def _top_folders(names: Collection[str]) -> set[str]:
    return {name.partition("/")[0] for name in names if "/" in name}
