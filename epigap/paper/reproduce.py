"""Run the paper's notebooks, audit every number that it prints, and write the results."""

from functools import partial
from pathlib import Path

import pandas as pd

from ..data.export import to_csv
from ..notebook.folders import destination, publish, refuse_other_results
from ..runner import notebooks
from ..runner.execute import execute, in_parallel
from .printed import PARAMETERS, Row
from .report import audit_rows, report_page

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
COLUMNS = "section location quantity printed computed status corrected by_definition routes"


def reproduce(out: Path) -> tuple[Path, list[Row], list[str], bool]:
    """The results' folder, the audit's rows, the notebooks' errors, and whether anything failed."""
    refuse_other_results(out, "audit.csv", ["report.html", "audit.csv"])
    jobs = [
        partial(execute, name, notebooks.read(notebooks.NOTEBOOKS / "paper" / name), inputs)
        for name, inputs in NOTEBOOKS.items()
    ]
    runs = sorted(in_parallel(jobs), key=lambda run: run.name)
    failures = [run.error for run in runs if run.error]
    contents = [item for run in runs for item in run.contents]
    rows = audit_rows(contents)

    files = {name: content for run in runs for name, content in run.files.items()}
    files |= {f"notebooks/{run.name}": run.notebook for run in runs}
    files["report.html"] = report_page(rows, contents, files, failures)
    files["audit.csv"] = to_csv(pd.DataFrame(rows, columns=COLUMNS.split())).encode()
    failed = bool(failures) or any(row["status"] == "mismatch" for row in rows)
    out = destination(out, failed)
    publish(out, files)
    return out, rows, failures, failed
