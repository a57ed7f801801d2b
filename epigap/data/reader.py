"""One reader for the command, Python and the notebooks. Where it is unsure, it stops."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from .._input.listed import K_ATTRIBUTE
from .checks import check_layout
from .doubt import Doubt
from .formats import contents, rows_of
from .header import find_table
from .layout import Layout, find_layout
from .options import Options
from .table import Table
from .tally import counts_of

MOST_NAMED = 12  # classes, in the note


def read_counts(
    path: str | os.PathLike[str],
    *,
    class_column: str | None = None,
    group_column: str | None = None,
    count_column: str | None = None,
    label_columns: Sequence[str] = (),
    classes: Sequence[str] | None = None,
    classes_in: str | None = None,
    exclude: Sequence[str] = (),
    unobserved: Sequence[str] = (),
    k: int | None = None,
    header: bool | None = None,
    totals: str | None = None,
    exact_labels: bool = False,
    fill_blanks: bool = False,
    skip_rows: int = 0,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
    quiet: bool = False,
) -> pd.DataFrame:
    """Counts from a text, xlsx or npy file: a row for each sample and a column for each class.

    Unless `quiet`, how the file was read goes to standard error; it is also in the result's
    `attrs["notes"]`. Where the file is unclear, an InputError lists the keywords that settle it.
    `k` adds no columns: the frame carries it to whichever of epigap's functions it is given to.
    docs/your-data.md describes the rest.
    """
    options = Options(**{name: x for name, x in locals().items() if name not in ("path", "quiet")})
    path = Path(path).expanduser()
    name = "standard input" if str(path) == "-" else path.name
    table = None
    try:
        table = Table.of(*rows_of(contents(path), options), options.skip_rows)
        table = find_table(table, options)
        layout = find_layout(table, options)
        check_layout(layout, options)
        counts = counts_of(layout, options)
    except Doubt as doubt:
        doubt.cause = f"{name}: {doubt.cause}"
        doubt.first_rows = table.first_rows() if table else ""
        for way in doubt.ways.values():  # a new list takes the place of the one that was given
            for option in way.keys() & {"exclude", "label_columns"}:
                way[option] = [*getattr(options, option), *way[option]]
        raise doubt.with_traceback(None) from None

    counts.attrs["notes"] = f"{name}: {_note(layout, counts, options)}"
    if options.k is not None:
        counts.attrs[K_ATTRIBUTE] = options.k
    if not quiet:
        print(counts.attrs["notes"], file=sys.stderr)
    return counts


def _note(layout: Layout, counts: pd.DataFrame, options: Options) -> str:
    """How the file was read, and its largest classes. A wrong reading shows in those.

    A sweep finds this line in a notebook's output, by the pattern READING of runner/run.py.
    """
    table, (samples, listed) = layout.table, counts.shape
    totals, K = counts.to_numpy().sum(0, dtype=float), options.k or listed
    N, largest = totals.sum(), np.argsort(-totals, kind="stable")[:MOST_NAMED]
    shares = [f"{counts.columns[j][:40]!r} {100 * totals[j] / N:.3g}%" for j in largest]
    if listed > MOST_NAMED:
        shares.append(f"{listed - MOST_NAMED:,} more")
    if listed < K:
        shares.append(f"{K - listed:,} unlisted")

    parts = list(table.notes)
    if layout.labels:
        kind = "classes" if layout.rows_are_classes else "labels"
        parts.append(f"{kind} from {', '.join(map(table.title, layout.labels))}")
    if options.fill_blanks:
        parts.append("blanks filled")
    parts += ["1 sample" if samples == 1 else f"{samples:,} samples", f"K = {K} classes"]
    parts.append(f"N = {N:,.0f}: {', '.join(shares)}")
    if not layout.counts:
        parts.append(f"each of {len(table.cells):,} rows is one observation")
    elif layout.rows_are_classes:
        parts.append(f"counts from {', '.join(map(table.title, layout.counts[:MOST_NAMED]))}")
    else:
        parts.append("a sample in each row")
    return "; ".join(parts)
