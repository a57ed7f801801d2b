"""Run the paper's notebooks, audit every number that it prints, and write the results."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from ..data.export import to_csv
from ..notebook.folders import destination, publish, refuse_other_results
from ..runner import notebooks
from ..runner.execute import execute, in_parallel, versions
from .printed import PARAMETERS
from .report import audit_table, report_page

# Each notebook, and the inputs of the values that its section prints.
NOTEBOOKS = {
    "00_start.ipynb": {},
    "02_background.ipynb": {},
    "03_models.ipynb": {},
    "04_gap.ipynb": {},
    "05_limits.ipynb": {},
    "06_calibration.ipynb": PARAMETERS[6],
    "07_examples.ipynb": PARAMETERS[7],
    "08_readings.ipynb": {},
}


@dataclass
class Reproduction:
    folder: Path
    audit: pd.DataFrame
    failures: list[str]
    failed: bool


def reproduce(out: Path) -> Reproduction:
    refuse_other_results(out, "audit.csv", ["report.html", "audit.csv"])
    jobs = [
        partial(execute, name, notebooks.read(notebooks.NOTEBOOKS / "paper" / name), inputs)
        for name, inputs in NOTEBOOKS.items()
    ]
    runs = sorted(in_parallel(jobs), key=lambda run: run.name)
    failures = [run.error for run in runs if run.error]
    contents = [item for run in runs for item in run.contents]
    audit = audit_table(contents)

    files = {name: content for run in runs for name, content in run.files.items()}
    files |= {f"notebooks/{run.name}": run.notebook for run in runs}
    page = report_page(audit, contents, files, failures, versions())
    files |= {"audit.csv": to_csv(audit).encode(), "report.html": page}
    failed = bool(failures) or bool((audit["status"] == "mismatch").any())
    out = destination(out, failed)
    publish(out, files)
    return Reproduction(out, audit, failures, failed)
