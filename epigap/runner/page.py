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
    cells = [c for c in run.executed().cells if HIDDEN_TAGS.isdisjoint(c.metadata.get("tags", []))]
    _join_code_without_output(cells)
    title = run.name
    if cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# "):
        title, _, cells[0].source = cells[0].source.removeprefix("# ").partition("\n")
    return render(
        "runner/run.html",
        title=title,
        run=run,
        parameters=parameters.values(),
        given={name: repr(value) for name, value in given.items()},
        cells=cells,
        has_warnings=run.has_warnings(),
        versions=run.versions,
    )


def _join_code_without_output(cells: list[NotebookNode]) -> None:
    """Move such code into the next code cell, so that the page has one fold and not a stack."""
    for cell, following in pairwise(cells):
        if cell.cell_type == following.cell_type == "code" and not cell.outputs:
            following.source = f"{cell.source}\n\n{following.source}".strip()
            cell.source = ""
