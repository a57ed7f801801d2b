"""A user's data set, read from a file as features X and class numbers y."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .._types import Array, Indices
from ..data.cells import GROUPED, MISSING, NUMBER, each, number
from ..data.doubt import Doubt, limit, listing
from ..data.formats import MAX_CELLS, contents, rows_of
from ..data.header import find_table
from ..data.headings import ID
from ..data.options import Options
from ..data.table import Table
from ..data.tally import check_labels

NEEDED = "a CSV or xlsx table is needed, with a first row that names the columns"


def read_dataset(
    path: Path, target: str, ignore: Sequence[str], exact_labels: bool
) -> tuple[Array, Indices]:
    table = _table(contents(path), target)
    if not target:
        raise Doubt(f"set target to the class column, one of {listing(table.header or [])}")
    label = table.column(target)
    classes, y = _categories(table, label, exact_labels)
    ids = {j for j in range(table.width) if ID.fullmatch(table.heading(j)) or not table.heading(j)}
    used = sorted(set(range(table.width)) - {label, *ids, *map(table.column, ignore)})
    if not used:
        raise Doubt("there are no feature columns")
    features, cells = {}, 0
    for j in used:
        features[j] = _feature(table, j, exact_labels)
        cells += features[j].size
        limit(cells, MAX_CELLS, "cells, with a column for each category")

    note = f"{path.name}: {len(y):,} rows; classes {listing(classes)}"
    for kind, ndim in (("numbers", 1), ("categories", 2)):
        if names := [table.heading(j) for j, x in features.items() if x.ndim == ndim]:
            note += f"; {kind} from {listing(names)}"
    print(note, file=sys.stderr)
    return np.column_stack(list(features.values())), y


def _table(data: bytes, target: str) -> Table:
    if re.search(rb"(?im)^\W*@attribute\s", data[:10_000]):
        raise Doubt(f"it is an ARFF or KEEL file, and {NEEDED}")
    options = Options(class_column=target, header=True)
    table = find_table(Table.of(*rows_of(data, options)), options)
    names = (table.header or [])[:100]
    recurs = [name in table.preview[:, j] for j, name in enumerate(names)]
    is_like_data = each(NUMBER.fullmatch, np.array(names, object)) | recurs
    is_from_pandas = names[:3] == ["0", "1", "2"] or not names[0]
    is_named = target in names and not is_like_data[names.index(target)]
    if is_like_data.mean() > 0.5 and not is_from_pandas and not is_named:
        raise Doubt(f"it seems to start with data, {listing(names, 5)}: {NEEDED}")
    return table


def _categories(table: Table, j: int, exact_labels: bool) -> tuple[list[str], Indices]:
    """The labels in alphabetical order, and each row's as a number."""
    labels, codes = np.unique(table.cells[:, j], return_inverse=True)
    try:
        check_labels(labels.tolist(), {table.heading(j)}, Options(exact_labels=exact_labels))
    except Doubt as doubt:
        raise Doubt(f"{table.title(j)}: {doubt.cause}. Correct it, or set exact_labels") from None
    return labels.tolist(), codes


def _feature(table: Table, j: int, exact_labels: bool) -> Array:
    """A vector of numbers, or a one-hot matrix for a column of words."""

    def refuse(cells: np.ndarray, cause: str) -> None:
        if cells.any():
            i = int(cells.argmax())
            raise Doubt(f"{table.place(i, j)}: {texts[i][:40]!r} {cause}")

    texts = table.cells[:, j]
    values = each(number, texts, float)
    numeric, grouped = np.isfinite(values), each(lambda x: GROUPED.fullmatch(x.lstrip("-")), texts)
    # Beside 987, a cell 1,234 may be larger or smaller. If all are alike, that is harmless.
    is_short = each(re.compile(r"-?\d{1,3}").fullmatch, texts)
    if (grouped | is_short).all() and not (grouped & numeric).all():
        refuse(grouped, "may have a thousands separator: save it without, or with four decimals")
    bad = ~numeric if numeric.mean() > 0.5 else each(MISSING.fullmatch, texts)
    refuse(bad, "is missing or not a number: correct it, or add the column to ignore")

    distinct = len(set(texts))
    if numeric.all():
        # Whole numbers that count up, or that all differ when they are too many for chance.
        is_serial = distinct == len(texts) >= 30 and not (values % 1).any()
        if exact_labels or not (is_serial or (np.diff(values) == 1).all()):
            return values
        advice = "add it to ignore or, if it is a real feature, set exact_labels"
        raise Doubt(f"{table.title(j)} looks like an identifier: {advice}")
    if distinct > min(len(texts) / 2, MAX_CELLS / len(texts)):
        raise Doubt(f"{table.title(j)} looks like an identifier: add it to ignore")
    words, codes = _categories(table, j, exact_labels)
    return np.eye(len(words))[codes]
