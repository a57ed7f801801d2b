"""A notebook at every point of a grid, gathered into one CSV.

Each point is saved as it finishes, in a folder named by a digest of the code and the parameters.
"""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from nbformat import NotebookNode

from ..data.export import spreadsheet_text
from ..errors import InputError
from ..notebook.folders import destination, publish, refuse_edits, refuse_other_results
from . import notebooks
from .execute import Run, execute, in_parallel
from .grid import axis_values, combinations
from .page import REPORT
from .parameters import Setting, check_names, declared, unknown_name_error
from .run import RECORD, run_files
from .sweep_page import sweep_page
from .workers import Worker, connect

SWEEPS = Path("build/sweeps")
RESULTS = "results.csv"
FAILURES = "failures.csv"
FINISHED = "points/finished.txt"  # lists those that succeeded since the sweep last began afresh


@dataclass
class Point:
    folder: Path
    swept: dict[str, object]  # its values of the swept parameters
    given: dict[str, object]  # those and the fixed ones
    record: dict[str, Any] = field(default_factory=dict)  # its run.json, once it has run
    problem: str = ""  # why it has no rows in the results


@dataclass
class Sweep:
    folder: Path
    points: int
    failures: list[str]  # a message for each
    page: Path


def sweep(
    path: Path,
    fixed_settings: Sequence[Setting],
    swept_settings: Sequence[Setting],
    *,
    out: Path | None = None,
    table: str | None = None,
    jobs: int = -1,
    dask: str | None = None,
    resume: bool = False,
) -> Sweep:
    """Run every point, and gather a table from each: by default, the first that any saved."""
    if jobs == 0:
        raise InputError("--jobs must be at least 1")
    notebook = notebooks.read(path)
    parameters = declared(notebook)
    check_names([*fixed_settings, *swept_settings], parameters)
    fixed = {name: parameters[name].parse(text) for name, text in fixed_settings}
    axes = {name: axis_values(parameters[name], text) for name, text in swept_settings}
    if out is None:
        out = SWEEPS / f"{path.stem}-{_digest(fixed, axes)[:8]}"
    refuse_other_results(out, marker=RESULTS, names=[RESULTS, FAILURES, REPORT])
    points = _plan(notebook, fixed, axes, out)
    for point in points:
        refuse_edits(point.folder)

    with connect(jobs, dask) as (worker, jobs):
        if resume:
            _keep_finished(points, out / FINISHED)
        else:  # so that resuming this sweep cannot bring back the points of an earlier one
            (out / FINISHED).unlink(missing_ok=True)
        _run_the_rest(points, path.name, notebook, worker, jobs, out / FINISHED)

    saved = [name for p in points if not p.record["error"] for name in p.record["tables"]]
    table = table or next(iter(saved), "")
    for point in points:
        point.problem = _why_no_table(point.record, table)
    good = [point for point in points if not point.problem]
    bad = [point for point in points if point.problem]

    files, results, columns = {}, pd.DataFrame(), {}
    if good:
        results, columns = _gather(good, table), good[0].record["columns"][table]
        files[RESULTS] = _csv(results)
    if bad:
        rows = [_cells(p.swept | {"point": p.folder.name, "error": p.problem}) for p in bad]
        files[FAILURES] = _csv(pd.DataFrame(rows))
    files[REPORT] = sweep_page(
        path.stem,
        parameters,
        fixed,
        axes,
        results,
        columns=columns,
        points=len(points),
        failed=[point.swept for point in bad],
        warned=sum(point.record["warnings"] for point in points),
    )
    folder = out if good else out / "failed"  # so that earlier results stay as they were
    publish(folder, files)
    failures = [f"{point.swept}: {point.problem}" for point in bad]
    return Sweep(out, len(points), failures, folder / REPORT)


def _plan(
    notebook: NotebookNode, fixed: dict[str, object], axes: dict[str, list[object]], out: Path
) -> list[Point]:
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    points = {}  # by name, so that a value typed twice is run once
    for swept in combinations(axes):
        name = _digest(code, fixed | swept)
        points[name] = Point(out / "points" / name, swept, fixed | swept)
    return list(points.values())


def _digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _keep_finished(points: list[Point], log: Path) -> None:
    finished = set(log.read_text("ascii").split()) if log.exists() else set()
    kept = [p for p in points if p.folder.name in finished and (p.folder / RECORD).exists()]
    for point in kept:
        point.record = json.loads((point.folder / RECORD).read_bytes())
    print(f"Resuming: kept {len(kept)} of {len(points)} points", file=sys.stderr)


def _run_the_rest(
    points: list[Point], name: str, notebook: NotebookNode, worker: Worker, jobs: int, log: Path
) -> None:
    to_run = {str(point.swept): point for point in points if not point.record}

    def job(point: Point) -> Run:
        run = worker(partial(execute, name, notebook, point.given))
        return replace(run, name=str(point.swept))  # for the lines of progress

    for run in in_parallel([partial(job, point) for point in to_run.values()], jobs):
        point = to_run[run.name]
        files = run_files(replace(run, name=name), point.given, declared(notebook))
        publish(destination(point.folder, failed=bool(run.error)), files)
        point.record = json.loads(files[RECORD])
        if not run.error:
            with log.open("a", encoding="ascii") as finished:
                print(point.folder.name, file=finished)


def _why_no_table(record: Mapping[str, Any], table: str) -> str:
    """Empty if the run succeeded, and saved this table."""
    error, tables = record["error"], record["tables"]
    if error or table in tables:
        return error
    if not tables:
        return 'the notebook saved no table; call epigap.notebook.show_table(frame, "name")'
    return str(unknown_name_error(table, tables, "table"))


def _gather(points: list[Point], table: str) -> pd.DataFrame:
    """Every point's rows, each after its swept values. All is text, so that no digit changes."""
    parts = []
    for point in points:
        rows = pd.read_csv(point.folder / f"tables/{table}.csv", dtype=str, keep_default_na=False)
        rows = rows.rename(columns={name: f"{name} (result)" for name in point.swept})
        parts.append(pd.DataFrame(_cells(point.swept), index=rows.index).join(rows))
    return pd.concat(parts, ignore_index=True).fillna("")


def _cells(values: Mapping[str, object]) -> dict[str, str]:
    def text(value: object) -> str:
        if isinstance(value, str):
            return spreadsheet_text(value)
        return json.dumps(value, ensure_ascii=False, default=str)

    return {name: text(value) for name, value in values.items()}


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode(errors="backslashreplace")
