"""Step 5: the counts, with a row for each sample and a column for each class."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._input.listed import MAX_TOTAL
from .cells import BLANK, GROUPED, MISSING, REMARK, count, each, folded, is_number, why_no_count
from .doubt import Doubt, Ways, limit, listing
from .formats import MAX_CELLS
from .layout import Layout
from .options import Options
from .table import WholeNumbers
from .totals import totals_among

MAX_SAMPLES = 10_000_000
MAX_LISTED = 5_000_000  # classes
# Or a tool's tally, as in __unplaced, or a survey's question or its code.
NO_CLASS = re.compile(rf"{MISSING.pattern}|(?i:{REMARK.pattern})|__.*|.+ .+\?|\{{.+\}}")


def counts_of(layout: Layout, options: Options) -> pd.DataFrame:
    notes = layout.table.notes
    is_tallied = options.is_raw or layout.group is not None
    counts = _tallied(layout, options) if is_tallied else _as_it_stands(layout, options)
    limit(len(counts), MAX_SAMPLES, "samples")
    if not options.is_raw:
        counts = _without_totals(counts, options, notes)
    if options.class_column is not None and not is_tallied:  # a class may have several rows
        counts = _merged(counts, counts.columns).set_axis(["all"])
    classes = counts.columns.tolist()
    limit(len(classes), MAX_LISTED, "classes")
    if options.classes is None:
        headings = {layout.table.heading(j) for j in layout.labels if layout.rows_are_classes}
        check_labels(classes, headings, options)
    elif options.roles:
        counts, classes = _merged(counts, _as_listed(classes, options.classes)), [*options.classes]
    if options.unobserved:
        notes.append(f"added classes named {listing(options.unobserved)}")

    columns = pd.Index([*classes, *options.unobserved])
    _check_classes(columns, options.k)
    limit(len(counts) * len(columns), MAX_CELLS, "cells")
    counts = counts.reindex(columns=columns, fill_value=0)
    N = counts.to_numpy().sum(1, dtype=float)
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
    keep: Ways = {"To count every label as it stands": {"exact_labels": True}}
    if odd := [label for label in labels if NO_CLASS.fullmatch(label) or label in headings]:
        ways: Ways = {"To leave them out": {"exclude": odd[:12]}}
        cause = "may be missing data, a tool's tally, a note or a second header"
        raise Doubt(f"the label {listing(odd)} {cause}", ways | keep)
    spellings: dict[str, str] = {}
    firsts = [spellings.setdefault(folded(label), label) for label in labels]
    for first, label in zip(firsts, labels, strict=True):
        if first != label:
            if options.class_column is not None and len(spellings) <= 12:
                keep["To merge them"] = {"classes": list(spellings.values())}
            raise Doubt(f"{first!r} and {label!r} may be one label, written in two ways", keep)


def _as_it_stands(layout: Layout, options: Options) -> pd.DataFrame:
    if header := layout.table.header:
        columns = [header[j] for j in layout.counts]
    else:
        columns = [str(j + 1) for j in layout.counts] if len(layout.counts) > 1 else ["counts"]
    counts = pd.DataFrame(_whole_numbers(layout, options), _row_names(layout), columns, copy=False)
    return counts.T if layout.rows_are_classes else counts


def _tallied(layout: Layout, options: Options) -> pd.DataFrame:
    """Add up the rows of each class, in each group."""
    table = layout.table
    class_of, classes = pd.factorize(np.array(_row_names(layout), object))
    group_of, groups = np.zeros_like(class_of), ["all"]
    if layout.group is not None:
        group_of, groups = pd.factorize(table.cells[:, layout.group])
        if "" in groups and not options.exact_labels:
            ways: Ways = {"To leave such rows out": {"exclude": [""]}}
            if not options.fill_blanks:
                ways["If a blank repeats the group above"] = {"fill_blanks": True}
            row = int((table.cells[:, layout.group] == "").argmax())
            raise Doubt(f"{table.place(row, layout.group)}: the cell is empty", ways)
        check_labels(list(groups), set(), Options(exact_labels=options.exact_labels))
    limit(size := len(groups) * len(classes), MAX_CELLS, "cells")
    weights = _whole_numbers(layout, options)[:, 0] if layout.counts else None
    n = np.bincount(group_of * len(classes) + class_of, weights, size).clip(max=MAX_TOTAL)
    return pd.DataFrame(n.astype(np.int64).reshape(len(groups), -1), groups, classes, copy=False)


def _whole_numbers(layout: Layout, options: Options) -> WholeNumbers:
    table, cells = layout.table, layout.table.cells[:, layout.counts]
    n = each(count, cells, np.int64)
    if options.fill_blanks:
        n[each(BLANK.fullmatch, cells)] = 0
    if n.min() < 0 and not layout.rows_are_classes:  # a name alone holds no count and no class
        n[(cells == "").all(1)] = 0
    if n.min() >= 0:
        return n

    i, position = divmod(int(n.argmin()), len(layout.counts))
    text, j, ways = cells[i, position], layout.counts[position], Ways()
    if BLANK.fullmatch(text) and table.form != " ":
        ways["If a blank or a dash means 0"] = {"fill_blanks": True}
    is_only_bad_column = np.count_nonzero((n < 0).any(0)) == 1 < min(n.shape)
    may_be_count = MISSING.fullmatch(text) or GROUPED.fullmatch(text)
    if is_only_bad_column and not may_be_count and (j == 0 or np.median(n[:, position]) < 0):
        ways["If this column holds no counts"] = {"label_columns": [table.option(j)]}
    if layout.labels and not any(map(is_number, cells[i])):
        labels = table.cells[:, layout.labels[0]]
        if np.count_nonzero(labels == labels[i]) == 1:
            ways["If this row is no data"] = {"exclude": [labels[i]]}
    raise Doubt(f"{table.place(i, j)}: {why_no_count(text)}", ways)


def _row_names(layout: Layout) -> list[str]:
    labels = layout.table.cells[:, layout.labels]
    if not layout.labels:
        return [f"row {line}" for line in layout.table.lines]
    if len(layout.labels) == 1:
        return labels[:, 0].tolist()
    return [" / ".join(filter(None, row)) for row in labels.tolist()]


def _without_totals(counts: pd.DataFrame, options: Options, notes: list[str]) -> pd.DataFrame:
    found = []
    for _ in ("samples", "classes"):
        if totals := totals_among(counts.to_numpy(), counts.index.tolist(), options):
            found += counts.index[totals].tolist()
            counts = counts.iloc[np.delete(np.arange(len(counts)), totals)]
        counts = counts.T
    if counts.empty:
        raise Doubt(f"nothing is left without the totals {listing(found)}")
    if found:
        notes.append(f"left out the totals {listing(found)}")
    elif options.totals == "drop" and options.exclude:
        raise Doubt("nothing is the sum of what is left: exclude any total too")
    return counts


def _merged(counts: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Give the columns these names, and add up those that share one."""
    return counts.T.groupby(names, sort=False).sum().T


def _as_listed(found: list[str], listed: Sequence[str]) -> pd.Index:
    """The listed class that each label spells, in any case and spacing."""
    spelt = {folded(name): name for name in listed} | {name: name for name in listed}
    if others := [name for name in found if folded(name) not in spelt]:
        ways = {"To leave them out": {"exclude": others[:12]}}
        raise Doubt(f"the classes that you listed lack {listing(others)}", ways)
    return pd.Index([spelt.get(name, spelt[folded(name)]) for name in found])


def _check_classes(classes: pd.Index, k: int | None) -> None:
    if not classes.is_unique:
        raise Doubt(f"the class {classes[classes.duplicated()][0]!r} appears twice")
    if k and k < len(classes):
        raise Doubt(f"k is {k}, but it lists {len(classes):,} classes")
    if not k and len(classes) < 2:
        ways = {"Give the number of all classes, seen or not, as in": {"k": 2}}
        raise Doubt(f"there is only one class, {listing(classes)}", ways)
