"""Self-contained HTML pages: how any of them is rendered, and the page of one run."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from nbformat import NotebookNode

from . import markup
from .execute import Run
from .parameters import Parameter

REPORT = "report.html"
TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1]),
    autoescape=True,
    trim_blocks=True,
    undefined=StrictUndefined,
)
TEMPLATES.filters.update(prose=markup.prose, output=markup.output, display=markup.display)
# The page has the parameters and any failure at its top, so it leaves out the cells that show them.
HIDDEN_TAGS = {"parameters", "injected-parameters", "papermill-error-cell-tag"}


def render(template: str, **values: object) -> bytes:
    """A template of the package, by its path there. It should extend runner/page.html."""
    return TEMPLATES.get_template(template).render(values).encode(errors="backslashreplace")


def run_page(run: Run, given: Mapping[str, object], parameters: Mapping[str, Parameter]) -> bytes:
    """The page of a run, for which some of the notebook's parameters were `given` values."""
    notebook = run.executed()
    cells = [cell for cell in notebook.cells if not _is_hidden(cell)]
    _join_code_without_output(cells)
    heading = _take_heading(cells)
    return render(
        "runner/run.html",
        title=run.name if heading is None else heading,
        run=run,
        parameters=parameters.values(),
        given={name: repr(value) for name, value in given.items()},
        cells=cells,
        has_warnings=run.has_warnings(),
        versions=run.versions,
    )


def _is_hidden(cell: NotebookNode) -> bool:
    return any(tag in HIDDEN_TAGS for tag in cell.metadata.get("tags", []))


def _join_code_without_output(cells: list[NotebookNode]) -> None:
    """Move such code into the next code cell, so that the page has one fold and not a stack."""
    for cell, following in pairwise(cells):
        if cell.cell_type == following.cell_type == "code" and not cell.outputs:
            following.source = f"{cell.source}\n\n{following.source}".strip()
            cell.source = ""


def _take_heading(cells: list[NotebookNode]) -> str | None:
    """Remove the heading that opens the notebook, if there is one, and return its text."""
    if not cells:
        return None
    first = cells[0]
    if first.cell_type != "markdown" or not first.source.startswith("# "):
        return None
    heading, _, rest = first.source.partition("\n")
    first.source = rest
    return heading.removeprefix("# ")
