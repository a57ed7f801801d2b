"""Find, read and tidy the notebooks that ship with the package."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..errors import InputError
from ..notebook.show import WIDGET
from .parameters import unknown_name_error

PACKAGE = Path(__file__).resolve().parents[1]
NOTEBOOKS = PACKAGE / "notebooks"  # in a wheel
if not NOTEBOOKS.is_dir():
    NOTEBOOKS = PACKAGE.parent / "notebooks"  # in a clone

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
LANGUAGE = {  # what ipykernel reports, without Python's minor version: see lab.py
    "codemirror_mode": {"name": "ipython", "version": 3},
    "file_extension": ".py",
    "mimetype": "text/x-python",
    "name": "python",
    "nbconvert_exporter": "python",
    "pygments_lexer": "ipython3",
    "version": "3",
}


def shipped(folder: str = "*") -> list[Path]:
    return sorted(NOTEBOOKS.glob(f"{folder}/*.ipynb"))


def find(name: str) -> Path:
    """A notebook by its path, or a shipped one by a name such as gap, 04_gap or paper/04_gap."""
    for path in (Path(name), Path(f"{name}.ipynb")):
        if path.is_file():
            return path
    for path in shipped():
        without_number = path.stem.lstrip("0123456789_")
        with_folder = f"{path.parent.name}/{path.stem}"
        if name.removesuffix(".ipynb") in (path.stem, without_number, with_folder):
            return path
    raise unknown_name_error(name, [path.stem for path in shipped()], "notebook")


def read(path: Path) -> NotebookNode:
    content = path.read_bytes()
    try:
        notebook = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except Exception as error:  # what nbformat raises depends on where the file is broken
        raise InputError(f"{path.name} is not a valid notebook: {_describe(error)}") from None
    return notebook


def _describe(error: Exception) -> str:
    """The start of nbformat's message, after the cell and the field at fault if it knows them."""
    reason = str(error).partition("\n")[0][:100]
    match list(getattr(error, "absolute_path", ())):
        case ["cells", index]:
            return f"cell {index + 1}: {reason}"
        case ["cells", index, field, *_]:
            return f"cell {index + 1}, {field}: {reason}"
    return reason


def tidy(notebook: NotebookNode) -> bytes:
    """The notebook without times, paths or random ids, so that equal runs give equal bytes."""
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL, "language_info": LANGUAGE})
    for cell in notebook.cells:
        _tidy_metadata(cell)
        if cell.cell_type == "code":
            cell.outputs = _merge_streams(_without_widgets(cell.outputs))
    return (nbformat.writes(notebook) + "\n").encode()


def _tidy_metadata(cell: NotebookNode) -> None:
    cell.metadata.pop("papermill", None)
    cell.metadata.pop("execution", None)
    tags = cell.metadata.get("tags")
    if not tags:
        cell.metadata.pop("tags", None)
    elif "injected-parameters" in tags:
        cell.id = "injected-parameters"


def _without_widgets(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A widget dies with its kernel, so keep only its text, if it has any."""
    for output in outputs:
        output.get("data", {}).pop(WIDGET, None)
    return [output for output in outputs if output.get("data") != {}]


def _merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join consecutive pieces of printed text, since timing decides where they are split."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged
