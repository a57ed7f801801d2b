"""One notebook with other parameters, into a folder of its own."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..notebook.folders import destination, publish, refuse_other_results, refuse_unwritable
from . import notebooks
from .execute import Run, execute, in_parallel
from .page import REPORT, run_page
from .parameters import Parameter, Setting, check_names, declared

RUNS = Path("build/runs")
RECORD = "run.json"
# The line in which `read_counts`, or the reader of a data set, says how it read a file.
READING = re.compile(r"^.*(?:; K = \d+ classes; N = |: [\d,]+ rows; classes ).*$", re.MULTILINE)


def run_notebook(path: Path, settings: Sequence[Setting], out: Path | None) -> tuple[Run, Path]:
    """Return the run and the folder that holds it, which is a new one if `out` is None."""
    notebook = notebooks.read(path)
    parameters = declared(notebook)
    check_names(settings, parameters)
    given = {name: parameters[name].parse(text) for name, text in settings}
    if out is None:
        refuse_unwritable(RUNS)
    else:
        refuse_other_results(out, marker=RECORD, names=[path.name, REPORT, RECORD])

    (run,) = in_parallel([partial(execute, path.name, notebook, given, progress=True)])
    folder = _new_folder(path.stem) if out is None else destination(out, failed=bool(run.error))
    page = run_page(run, given, parameters)
    publish(folder, {REPORT: page} | run_files(run, given, parameters))
    return run, folder


def run_files(
    run: Run, given: Mapping[str, object], parameters: Mapping[str, Parameter]
) -> dict[str, bytes]:
    """What a run's folder holds, apart from its page."""
    tables = [item for item in run.contents if item["kind"] == "tables"]
    outputs = [output for cell in run.executed().cells for output in cell.get("outputs", [])]
    record = {
        "notebook": run.name,
        "parameters": given,
        "defaults": {name: each.default for name, each in parameters.items() if name not in given},
        "tables": [table["name"] for table in tables],
        "columns": {table["name"]: table["columns"] for table in tables},
        "readings": READING.findall("\n".join(output.get("text", "") for output in outputs)),
        "error": run.error,
        "warnings": run.has_warnings(),
        "versions": run.versions,
    }
    text = json.dumps(record, indent=2, ensure_ascii=False, default=str) + "\n"
    return run.files | {run.name: run.notebook, RECORD: text.encode(errors="backslashreplace")}


def _new_folder(stem: str) -> Path:
    """Make the first of stem-1, stem-2, … that is free. Two runs at once cannot both make it."""
    number = 1
    while True:
        folder = RUNS / f"{stem}-{number}"
        try:
            folder.mkdir(parents=True)
            return folder
        except FileExistsError:
            number += 1
