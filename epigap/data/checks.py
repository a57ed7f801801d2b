"""Step 4: doubts about a layout. Each check names one, and the options that settle it."""

import re

import numpy as np
import pandas as pd

from .cells import CLASS, COUNT, ID, MEASURE, SAMPLE, count, each, is_heading, is_number, is_word
from .doubt import Doubt, Keywords, listing
from .header import BIOM
from .layout import Layout
from .metadata import NOT_WHOLE, signs_of_no_counts
from .options import Options
from .totals import is_total

SAYS_COUNTS = re.compile(r"(?i).*(count|freq|reads|votes|total|tally|number|abund).*|n([ _].*)?|0")
CLASS_NAME = re.compile(r"(?i)(z?otu|asv)[ _.-]?\d+|[acgt]{50,}|[kd]__.*")


def check_layout(layout: Layout, options: Options) -> None:
    _second_header(layout, options)
    _remark_with_a_number(layout, options)
    if options.class_column is not None:
        _unused_counts(layout, options)
        _totals_among_unused_labels(layout, options)
    elif not layout.counts or (options.group_column is not None and len(layout.counts) > 1):
        raise Doubt("no one column holds counts", _as_observations(layout))
    elif len(layout.counts) == 1 and layout.classes_in == "rows":
        _list_of_observations(layout, options)
    elif options.classes is None:
        _columns_that_are_no_counts(layout)
        _rows_that_may_be_classes(layout, options)


def _second_header(layout: Layout, options: Options) -> None:
    """Rows at the top that have words above a column of numbers, and no number."""
    table = layout.table
    top = table.preview[:10]
    is_header = each(is_word, top[:, layout.numbers]).any(1) & ~each(is_number, top).any(1)
    rows = int(is_header.argmin())
    if rows and table.header and not options.exact_labels:
        ways: dict[str, Keywords] = {}
        if layout.labels:
            ways["If it is a second header"] = {"exclude": list(top[:rows, layout.labels[0]])}
        ways[f"If row {table.lines[rows - 1]} is the real header"] = {
            "skip_rows": int(table.lines[rows - 1]) - 1
        }
        if options.is_raw:
            ways["If it is an observation"] = {"exact_labels": True}
        j = next(j for j in layout.numbers if is_word(top[0, j]))
        cause = f"{top[0, j][:40]!r} is no number: correct it, unless the row is a second header"
        raise Doubt(f"{table.place(0, j)}: {cause}", ways)


def _remark_with_a_number(layout: Layout, options: Options) -> None:
    """A first or last row of several words, with an empty row between it and the others."""
    table = layout.table
    if options.exact_labels or options.exclude or not layout.labels or len(table.lines) < 3:
        return
    is_apart = np.diff(table.lines) > 1
    for i in (0, -1):
        label = table.cells[i, layout.labels[0]]
        if is_apart[i] and not is_apart.all() and " " in label:
            ways: dict[str, Keywords] = {
                "If it is a title or a note": {"exclude": [label]},
                "If it is data": {"exact_labels": True},
            }
            raise Doubt(f"row {table.lines[i]}, {label[:40]!r}, stands apart from the rest", ways)


def _unused_counts(layout: Layout, options: Options) -> None:
    """In raw observations, a column may say how often each row occurred."""
    table, keys = layout.table, [j for j in (layout.group, *layout.labels) if j is not None]
    unused = [j for j in layout.numbers if j not in keys]
    if layout.counts or not unused:
        return
    suspects = [j for j in unused if COUNT.fullmatch(table.heading(j)) or table.heading(j) == "0"]
    if not suspects and not pd.DataFrame(table.cells[:, keys]).duplicated().any():
        suspects = unused[-1:]
    for j in suspects:
        if (each(count, table.preview[:, j], int) >= 0).all():
            ways: dict[str, Keywords] = {
                "If it does": {"count_column": table.option(j)},
                "If each row is one observation": {"label_columns": [table.option(j)]},
            }
            raise Doubt(f"{table.title(j)} may say how often each row occurred", ways)


def _totals_among_unused_labels(layout: Layout, options: Options) -> None:
    """Rows of totals would be added to the rows that they sum."""
    table = layout.table
    if options.is_raw or options.totals == "keep":
        return
    for j in set(layout.words) - {layout.group, *layout.labels}:
        if (marked := each(is_total, table.cells[:, j])).any():
            ways: dict[str, Keywords] = {"If it is no total": {"totals": "keep"}}
            classes = table.cells[:, layout.labels[0]]
            if set(classes[marked]).isdisjoint(classes[~marked]):
                ways["To leave it out"] = {"exclude": sorted(set(classes[marked]))}
            elif layout.group is None:
                ways["If that column names samples"] = {"group_column": table.option(j)}
            raise Doubt(f"{table.place(int(marked.argmax()), j)} may mark a total", ways)


def _list_of_observations(layout: Layout, options: Options) -> None:
    """One column of numbers holds the classes' counts, unless the rows look like observations."""
    table, (j,) = layout.table, layout.counts
    if options.classes_in or table.form in ("npy", "uniq"):
        return
    for label in layout.labels if layout.group is None else []:
        if not pd.Index(table.cells[:, label], dtype=object).is_unique:
            raise Doubt(f"the labels in {table.title(label)} recur", _as_observations(layout))

    name, names = table.heading(j), [table.heading(label) for label in layout.labels]
    is_said = options.roles or COUNT.fullmatch(name) or SAYS_COUNTS.fullmatch(name)
    if is_said or any(map(CLASS.fullmatch, names)) or (names and not table.header):
        return
    values = table.preview[:, j]
    recur = len(values) >= 6 and len(set(values)) <= len(values) / 2
    is_measured = all(names) and (is_heading(name) or MEASURE.fullmatch(name))
    are_samples = any(ID.fullmatch(n) or SAMPLE.fullmatch(n) for n in names)
    is_last_left = len(layout.words) + len(layout.numbers) < table.width  # after exclusions
    if recur or is_measured or are_samples or is_last_left:
        ways: dict[str, Keywords] = {
            "If each row is one observation of it": {"class_column": table.option(j)},
            "If each row is a class, and this is its count": {"count_column": table.option(j)},
        }
        if is_last_left:
            ways["If it is a class, and each row a sample"] = {"classes_in": "columns"}
        raise Doubt(f"{table.title(j)} may not hold the counts of classes", ways)


def _as_observations(layout: Layout) -> dict[str, Keywords]:
    """The ways to read rows as observations, of the last column of words or the one before."""
    table, ways = layout.table, dict[str, Keywords]()
    columns = [j for j in layout.labels if j != layout.group] or layout.numbers
    for j in columns[:-3:-1]:
        way = {"class_column": table.option(j)}
        groups = [i for i in columns if i != j and not ID.fullmatch(table.heading(i))]
        if len(layout.counts) == 1:
            counted = way | {"count_column": table.option(layout.counts[0])}
            ways[f"If {table.title(layout.counts[0])} counts {table.title(j)}"] = counted
            if COUNT.fullmatch(table.heading(layout.counts[0])):
                way = counted
        if "count_column" not in way:
            ways[f"If each row is one observation of {table.title(j)}"] = way
        if groups and j == columns[-1]:
            grouped = way | {"group_column": table.option(groups[0])}
            ways[f"The same, with a sample for each value of {table.title(groups[0])}"] = grouped
    if table.width == 1:
        ways = {} if table.heading(0) in table.preview else ways
        ways["If the first row is an observation too"] = {"class_column": "1", "header": False}
    return ways


def _columns_that_are_no_counts(layout: Layout) -> None:
    """An id, a year or a measurement that is taken for a class changes every result."""
    table, option = layout.table, layout.table.option
    signs = signs_of_no_counts(layout)
    if not signs:
        return
    doubted, kept = sorted(signs), [j for j in layout.counts if j not in signs]
    names = [option(j) for j in doubted]
    ways: dict[str, Keywords] = {}
    for j in [j for j in doubted if COUNT.fullmatch(table.heading(j))][:1]:
        ways[f"If {table.title(j)} holds the only counts"] = {"count_column": option(j)}
    meaning = f"If there are no counts in {listing(names)}"
    if len(kept) > 1 and (layout.classes_in == "rows" or _are_named_as_classes(layout)):
        ways[f"{meaning}, and each row is a class"] = {"classes_in": "rows", "exclude": names}
    elif len(kept) > 1 and len(doubted) > 1:
        ways[meaning] = {"classes": _as_typed(layout, kept)}
    elif kept:
        ways[meaning] = {"label_columns": names}
    if layout.classes_in == "columns" and NOT_WHOLE not in signs.values():
        every = _as_typed(layout, layout.counts)
        ways["If every column of numbers is a class"] = {"classes": every}
    kind = "class" if layout.classes_in == "columns" else "sample"
    raise Doubt(f"{table.title(doubted[0])} may be no {kind}: {signs[doubted[0]]}", ways)


def _as_typed(layout: Layout, columns: list[int]) -> list[str]:
    """These columns for the option `classes`, with FIRST:LAST for neighbours."""
    option, names = layout.table.option, list[str]()
    for run in np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1):
        names += [f"{option(run[0])}:{option(run[-1])}"] if len(run) > 2 else map(option, run)
    return names


def _are_named_as_classes(layout: Layout) -> bool:
    table = layout.table
    return any(
        CLASS.fullmatch(table.heading(j)) or CLASS_NAME.fullmatch(table.cells[0, j])
        for j in layout.labels
    )


def _rows_that_may_be_classes(layout: Layout, options: Options) -> None:
    table, labels = layout.table, layout.labels
    if options.classes_in or BIOM.fullmatch(table.heading(0)) or not labels:
        return
    ways: dict[str, Keywords] = {
        "If each row is a sample": {"classes_in": "columns"},
        "If each row is a class": {"classes_in": "rows"},
    }
    has_no_heading = all(re.fullmatch(r"|Unnamed: \d+", table.heading(j)) for j in labels)
    if pd.DataFrame(table.preview[:, labels]).duplicated().any():
        raise Doubt("the rows' labels recur", ways | _as_observations(layout))
    if _are_named_as_classes(layout):
        raise Doubt("the rows are named like classes", ways)
    if has_no_heading and (table.is_from_r or each(is_word, table.preview[:, layout.words]).any()):
        raise Doubt("nothing says what the rows are, since their names have no heading", ways)
