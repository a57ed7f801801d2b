"""A notebook at every point of a grid, gathered into one CSV.

Each point is saved as it finishes, in a folder named by a digest of the code and the parameters.
"""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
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
from .workers import connect

SWEEPS = Path("build/sweeps")
RESULTS = "results.csv"
FAILURES = "failures.csv"
FINISHED = "points/finished.txt"  # lists those that succeeded since the sweep last began afresh
NO_TABLE = 'the notebook saved no table; call epigap.notebook.show_table(frame, "name")'


@dataclass
class Point:
    folder: Path
    swept: dict[str, object]  # its values of the swept parameters
    record: dict[str, Any] = field(default_factory=dict)  # its run.json, once it has run

    def problem(self, table: str) -> str:
        """Why it gives no rows of this table; empty if it does."""
        error, tables = self.record["error"], self.record["tables"]
        if error or table in tables:
            return error
        return str(unknown_name_error(table, tables, "table")) if tables else NO_TABLE


def sweep(
    path: Path,
    fixed_settings: Sequence[Setting],
    swept_settings: Sequence[Setting],
    out: Path | None,
    table: str | None,
    jobs: int,
    dask: str | None,
    resume: bool,
) -> int:
    """Gather a table from every point, by default the first saved. Return the exit status."""
    if jobs == 0:
        raise InputError("--jobs must be at least 1")
    notebook = notebooks.read(path)
    parameters = declared(notebook)
    check_names([*fixed_settings, *swept_settings], parameters)
    fixed = {name: parameters[name].parse(text) for name, text in fixed_settings}
    axes = {name: axis_values(parameters[name], text) for name, text in swept_settings}
    out = out or SWEEPS / f"{path.stem}-{_digest(fixed, axes)[:8]}"
    refuse_other_results(out, RESULTS, [RESULTS, FAILURES, REPORT])

    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    grid = {_digest(code, fixed | swept): swept for swept in combinations(axes)}  # no repeats
    points = [Point(out / "points" / name, swept) for name, swept in grid.items()]
    for point in points:
        refuse_edits(point.folder)

    readings = []
    for point in _finish(points, path.name, notebook, fixed, out / FINISHED, jobs, dask, resume):
        for reading in point.record.get("readings", []):
            if reading not in readings:
                readings.append(reading)
                print(reading, file=sys.stderr)
        if point.record["error"]:
            _stop_at_unclear_file(point)
        elif table and point.problem(table) and not _may_save(table, code):
            raise InputError(point.problem(table))

    saved = (name for p in points if not p.record["error"] for name in p.record["tables"])
    table = table or next(saved, "")
    good = [point for point in points if not point.problem(table)]
    bad = [point for point in points if point.problem(table)]

    files, results, columns = {}, pd.DataFrame(), {}
    if good:
        results, columns = _gather(good, table), good[0].record["columns"][table]
        files[RESULTS] = _csv(results)
    if bad:
        rows = [_cells(p.swept | {"point": p.folder.name, "error": p.problem(table)}) for p in bad]
        files[FAILURES] = _csv(pd.DataFrame(rows))
    files[REPORT] = sweep_page(
        results,
        columns,
        fixed,
        axes,
        title=f"A sweep of {path.stem} over {', '.join(axes)}",
        parameters=parameters.values(),
        readings=sorted(readings),
        points=len(points),
        failed=[point.swept for point in bad],
        warned=sum(point.record["warnings"] for point in points),
    )
    folder = out if good else out / "failed"  # so that earlier results stay as they were
    publish(folder, files)

    for point in bad:
        print(f"FAILED {point.swept}: {point.problem(table)}", file=sys.stderr)
    print(f"Page: {folder / REPORT}")
    if good:
        print(f"{len(good)} of {len(points)} points: {out / RESULTS}")
    else:
        print(f"Every point failed; the runs are in {out / 'points'}")
    return 1 if bad else 0


def _digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _finish(
    points: list[Point],
    name: str,
    notebook: NotebookNode,
    fixed: dict[str, object],
    log: Path,
    jobs: int,
    dask: str | None,
    resume: bool,
) -> Iterator[Point]:
    """Yield each point once it has its record: first those that are kept, then those that run."""
    with connect(jobs, dask) as (worker, jobs):
        if resume:
            finished = log.read_text("ascii") if log.exists() else ""
            kept = [p for p in points if p.folder.name in finished and (p.folder / RECORD).exists()]
            print(f"Resuming: kept {len(kept)} of {len(points)} points", file=sys.stderr)
            for point in kept:
                point.record = json.loads((point.folder / RECORD).read_bytes())
                yield point
        else:  # so that resuming this sweep cannot bring back the points of an earlier one
            log.unlink(missing_ok=True)

        to_run = {str(point.swept): point for point in points if not point.record}

        def job(label: str) -> Run:
            run = worker(partial(execute, name, notebook, fixed | to_run[label].swept))
            return replace(run, name=label)  # for the lines of progress

        for run in in_parallel([partial(job, label) for label in to_run], jobs):
            point = to_run[run.name]
            files = run_files(replace(run, name=name), fixed | point.swept, declared(notebook))
            publish(destination(point.folder, failed=bool(run.error)), files)
            point.record = json.loads(files[RECORD])
            if not run.error:
                with log.open("a", encoding="ascii") as lines:
                    print(point.folder.name, file=lines)
            yield point


def _stop_at_unclear_file(point: Point) -> None:
    """Raise if a reader refused the file that a parameter names, and no swept value can be why.

    Swept text may be a file or a column. A number counts only if the reader names it, as it does k.
    """
    for value in (point.record["defaults"] | point.record["parameters"]).values():
        file = Path(str(value).strip("'")).name  # a default is source code, in quotes
        cause = point.record["error"].partition(f": {file}: ")[2]
        words = re.findall(r"[\w']+", cause)
        if cause and all(
            isinstance(swept, int | float) and name not in words
            for name, swept in point.swept.items()
        ):
            raise InputError(f"{file}: {cause}")


def _may_save(table: str, code: list[str]) -> bool:
    """Whether the code passes this name to a function, and so may save it at another point."""
    argument = re.compile(rf"""(,|name=)\s*["']{re.escape(table)}["']\s*[,)]""")
    return any(map(argument.search, code))


def _gather(points: list[Point], table: str) -> pd.DataFrame:
    """Every point's rows, each after its swept values. All is text, so that no digit changes."""
    parts = []
    for point in points:
        rows = pd.read_csv(point.folder / f"tables/{table}.csv", dtype=str, keep_default_na=False)
        rows = rows.rename(columns={name: f"{name} (result)" for name in point.swept})
        parts.append(pd.DataFrame(_cells(point.swept), index=rows.index).join(rows))
    return pd.concat(parts, ignore_index=True).fillna("")


def _cells(values: Mapping[str, object]) -> dict[str, str]:
    as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
    return {
        name: spreadsheet_text(value) if isinstance(value, str) else as_json(value)
        for name, value in values.items()
    }


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode(errors="backslashreplace")
