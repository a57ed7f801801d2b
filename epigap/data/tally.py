"""Step 5: the counts, with a row for each sample and a column for each class."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._input.listed import MAX_TOTAL
from .cells import BLANK, GROUPED, MISSING, REMARK, count, each, folded, is_number, why_no_count
from .doubt import Doubt, Keywords, limit, listing
from .formats import MAX_CELLS
from .layout import Layout
from .options import Options
from .totals import totals_among

MAX_SAMPLES = 10_000_000
MAX_LISTED = 5_000_000  # classes
# Or a tool's tally, as in __unplaced, or a survey's question or its code.
NO_CLASS = re.compile(rf"{MISSING.pattern}|(?i:{REMARK.pattern})|__.*|.+ .+\?|\{{.+\}}")

Counts = tuple[NDArray[np.int64], list[str], list[str]]  # and the names of samples and classes


def counts_of(layout: Layout, options: Options) -> pd.DataFrame:
    notes = layout.table.notes
    is_tallied = options.is_raw or layout.group is not None
    n, samples, classes = (_tallied if is_tallied else _as_it_stands)(layout, options)
    limit(len(samples), MAX_SAMPLES, "samples")
    if not options.is_raw:
        n, samples, classes = _without_totals(n, samples, classes, options, notes)
    if options.class_column is not None and not is_tallied:  # a class may have several rows
        distinct = list(dict.fromkeys(classes))
        n, samples, classes = _as_listed(n, classes, distinct), ["all"], distinct
    limit(len(classes), MAX_LISTED, "classes")
    if options.classes is None:
        headings = {layout.table.heading(j) for j in layout.labels if layout.classes_in == "rows"}
        check_labels(classes, headings, options)
    elif options.roles:
        n, classes = _as_listed(n, classes, options.classes), list(options.classes)
    if options.unobserved:
        notes.append(f"added classes named {listing(options.unobserved)}")
        limit(len(n) * (len(classes) + len(options.unobserved)), MAX_CELLS, "cells")
        n = np.pad(n, ((0, 0), (0, len(options.unobserved))))
        classes = [*classes, *options.unobserved]

    counts = pd.DataFrame(n, samples, classes, copy=False)
    if not counts.columns.is_unique:
        raise Doubt(f"the class {counts.columns[counts.columns.duplicated()][0]!r} appears twice")
    _check_k(classes, options.k)
    N = n.sum(1, dtype=float)
    if not 0 < N.max() < MAX_TOTAL:
        raise Doubt("a sample is too large to hold exactly" if N.any() else "every count is 0")
    if not N.all():
        notes.append(f"left out {listing(counts.index[N == 0])}, with no observations")
        counts = counts[N > 0]
    return counts


def check_labels(labels: Sequence[str], headings: set[str], options: Options) -> None:
    """Stop at labels that mark a gap in the data, repeat the header, or respell another."""
    if options.exact_labels:
        return
    keep: dict[str, Keywords] = {"To count every label as it stands": {"exact_labels": True}}
    if odd := [label for label in labels if NO_CLASS.fullmatch(label) or label in headings]:
        ways: dict[str, Keywords] = {"To leave them out": {"exclude": odd[:12]}}
        cause = "may be missing data, a tool's tally, a note or a second header"
        raise Doubt(f"the label {listing(odd)} {cause}", ways | keep)
    first_spelling: dict[str, str] = {}
    for label in labels:
        if (first := first_spelling.setdefault(folded(label), label)) != label:
            names = list({folded(each): each for each in reversed(labels)}.values())[::-1]
            if options.class_column is not None and len(names) <= 12:
                keep["To merge them"] = {"classes": names}
            raise Doubt(f"{first!r} and {label!r} may be one label, written in two ways", keep)


def _as_it_stands(layout: Layout, options: Options) -> Counts:
    table = layout.table
    n, rows = _whole_numbers(layout, options), _row_names(layout)
    if table.header:
        columns = [table.header[j] for j in layout.counts]
    else:
        columns = [str(j + 1) for j in layout.counts] if len(layout.counts) > 1 else ["counts"]
    return (n, rows, columns) if layout.classes_in == "columns" else (n.T, columns, rows)


def _tallied(layout: Layout, options: Options) -> Counts:
    """Add up the rows of each class, in each group."""
    table = layout.table
    class_of, classes = pd.factorize(np.array(_row_names(layout), object))
    group_of, groups = np.zeros_like(class_of), ["all"]
    if layout.group is not None:
        group_of, groups = pd.factorize(table.cells[:, layout.group])
        if "" in groups and not options.exact_labels:
            ways: dict[str, Keywords] = {"To leave such rows out": {"exclude": [""]}}
            if not options.fill_blanks:
                ways["If a blank repeats the group above"] = {"fill_blanks": True}
            row = int((table.cells[:, layout.group] == "").argmax())
            raise Doubt(f"{table.place(row, layout.group)}: the cell is empty", ways)
        check_labels(list(groups), set(), Options(exact_labels=options.exact_labels))
    limit(size := len(groups) * len(classes), MAX_CELLS, "cells")
    weights = _whole_numbers(layout, options)[:, 0] if layout.counts else None
    n = np.bincount(group_of * len(classes) + class_of, weights, size).clip(max=MAX_TOTAL)
    return n.astype(np.int64).reshape(len(groups), -1), list(groups), list(classes)


def _whole_numbers(layout: Layout, options: Options) -> NDArray[np.int64]:
    table = layout.table
    read = (
        (lambda text: 0 if BLANK.fullmatch(text) else count(text)) if options.fill_blanks else count
    )
    n = each(read, table.cells[:, layout.counts], np.int64)
    if n.min() < 0 and layout.classes_in == "columns":  # a name alone holds no count and no class
        n[(table.cells[:, layout.counts] == "").all(1)] = 0
    if n.min() < 0:
        i, position = np.unravel_index(n.argmin(), n.shape)
        text = table.cells[i, j := layout.counts[position]]
        ways: dict[str, Keywords] = {}
        if BLANK.fullmatch(text) and table.form != " ":
            ways["If a blank or a dash means 0"] = {"fill_blanks": True}
        is_only_bad_column = np.count_nonzero((n < 0).any(0)) == 1 < min(n.shape)
        may_be_count = MISSING.fullmatch(text) or GROUPED.fullmatch(text)
        if is_only_bad_column and not may_be_count and (j == 0 or np.median(n[:, position]) < 0):
            ways["If this column holds no counts"] = {"label_columns": [table.option(j)]}
        if layout.labels and not each(is_number, table.cells[i, layout.counts]).any():
            label = table.cells[i, layout.labels[0]]
            if np.count_nonzero(table.cells[:, layout.labels[0]] == label) == 1:
                ways["If this row is no data"] = {"exclude": [label]}
        raise Doubt(f"{table.place(int(i), j)}: {why_no_count(text)}", ways)
    return n


def _row_names(layout: Layout) -> list[str]:
    labels = layout.table.cells[:, layout.labels]
    if not layout.labels:
        return [f"row {line}" for line in layout.table.lines]
    if len(layout.labels) == 1:
        return labels[:, 0].tolist()
    return [" / ".join(filter(None, row)) for row in labels.tolist()]


def _without_totals(
    n: NDArray[np.int64], samples: list[str], classes: list[str], options: Options, notes: list[str]
) -> Counts:
    names, found = [samples, classes], []
    for axis in (0, 1):
        if totals := totals_among(n.T if axis else n, names[axis], options):
            found += [names[axis][i] for i in totals]
            n = np.delete(n, totals, axis)
            names[axis] = np.delete(np.array(names[axis], object), totals).tolist()
    if found:
        notes.append(f"left out the totals {listing(found)}")
    elif options.totals == "drop" and options.exclude:
        raise Doubt("nothing is the sum of what is left: exclude any total too")
    return n, names[0], names[1]


def _as_listed(n: NDArray[np.int64], found: list[str], listed: Sequence[str]) -> NDArray[np.int64]:
    """The counts of the listed classes, which a label may spell in any case and spacing."""
    position = {folded(name): j for j, name in enumerate(listed)}
    position |= {name: j for j, name in enumerate(listed)}
    places = [position.get(name, position.get(folded(name), -1)) for name in found]
    if others := [name for name, place in zip(found, places, strict=True) if place < 0]:
        ways = {"To leave them out": {"exclude": others[:12]}}
        raise Doubt(f"the classes that you listed lack {listing(others)}", ways)
    limit(len(n) * len(listed), MAX_CELLS, "cells")
    merged = np.zeros((len(n), len(listed)), np.int64)
    np.add.at(merged.T, places, n.T)
    return merged


def _check_k(classes: list[str], k: int | None) -> None:
    if k is not None and k < len(classes):
        raise Doubt(f"k is {k}, but it lists {len(classes):,} classes")
    if k is None and len(classes) < 2:
        ways = {"Give the number of all classes, seen or not, as in": {"k": 2}}
        raise Doubt(f"there is only one class, {listing(classes)}", ways)
