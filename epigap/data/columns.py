"""A table's columns that may hold no counts. To count an id or a depth changes every result."""

import re

import numpy as np

from .._types import Array
from .cells import are_in_order, each, number
from .doubt import Doubt, Ways, listing
from .headings import COUNT, MEASURE, SHARE, is_heading
from .layout import Layout
from .table import Columns, Table

EDGE = 30  # columns at either side. Further in, a heading such as `id` is just a word
DATE = re.compile(r"(19|20)\d\d([01]\d([0-3]\d)?)?")


def check_columns(layout: Layout) -> None:
    table, option = layout.table, layout.table.option
    signs = _signs_in_numbers(layout) | _words_among_classes(layout)
    if not signs:
        return
    doubted, kept = sorted(signs), [j for j in layout.counts if j not in signs]
    names = [option(j) for j in doubted]
    ways: Ways = {}
    for j in [j for j in layout.counts if COUNT.fullmatch(table.heading(j)) or kept == [j]][:2]:
        ways[f"If each row is a class, counted in {table.title(j)}"] = {"count_column": option(j)}
        if j > 1 and COUNT.fullmatch(table.heading(j)):
            roles = {"group_column": j - 2, "class_column": j - 1, "count_column": j}
            meaning = f"If it counts {table.title(j - 1)}, for each {table.title(j - 2)}"
            ways[meaning] = {role: option(i) for role, i in roles.items()}
    if len(kept) > 1:
        ways[f"If there are no counts in {listing(names)}"] = {"label_columns": names}
        ways["The same, if each row is a class"] = {"classes_in": "rows", "exclude": names}
    if layout.rows_are_classes:
        ways["If every column of numbers is a sample"] = {"exact_labels": True}
    else:
        for run in [run for run in _runs(layout, kept) if ":" in run][:2]:
            ways[f"If the classes are just {run}"] = {"classes": [run]}
        if not all(SHARE.fullmatch(table.heading(j)) for j in layout.counts):
            every = _runs(layout, layout.counts)
            ways["If every column of numbers is a class"] = {"classes": every}
    kind = "sample" if layout.rows_are_classes else "class"
    raise Doubt(f"{table.title(doubted[0])} may be no {kind}: {signs[doubted[0]]}", ways)


def _runs(layout: Layout, columns: Columns) -> list[str]:
    """These columns for the option `classes`, with FIRST:LAST for neighbours."""
    option, names = layout.table.option, list[str]()
    for run in np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1):
        names += [f"{option(run[0])}:{option(run[-1])}"] if len(run) > 2 else map(option, run)
    return names


def _words_among_classes(layout: Layout) -> dict[int, str]:
    """Words before the counts are names. Later ones may stand for counts, as `n.d.` does."""
    table, signs = layout.table, {}
    for j in [] if layout.rows_are_classes else layout.words:
        name = table.heading(j)
        is_remark = j > layout.counts[-1] and table.header and (not name or is_heading(name))
        if j > layout.counts[0] and j not in layout.said and not is_remark:
            signs[j] = "it holds words"
    return signs


def _signs_in_numbers(layout: Layout) -> dict[int, str]:
    table, signs = layout.table, {}
    columns = layout.counts[:EDGE] + layout.counts[EDGE:][-EDGE:]
    x = each(number, table.preview[:, columns], float)
    all_say_counts = all(COUNT.fullmatch(table.heading(j)) for j in columns)
    for position, j in enumerate(columns):
        name, leads = table.heading(j), position == 0 and not layout.labels
        # Except at the end, n and 0 are classes.
        is_count = COUNT.fullmatch(name) and (len(name) > 1 or j == columns[-1])
        if SHARE.fullmatch(name):
            signs[j] = "its heading suggests shares, and counts are needed"
        elif is_heading(name) or MEASURE.fullmatch(name) or (is_count and not all_say_counts):
            signs[j] = "its heading suggests something else"
        elif not layout.rows_are_classes:
            signs[j] = _sign_in_values(table, j, np.delete(x, position, 1), leads)
    return {j: sign for j, sign in signs.items() if sign}


def _sign_in_values(table: Table, j: int, others: Array, leads: bool) -> str:
    """A column that `leads` stands where the rows' labels would."""
    texts = table.preview[:, j]
    values, largest = each(number, texts, float), np.nanmax(others, initial=0)
    if all(map(DATE.fullmatch, texts)) and values.min() > 4 * largest:
        return "its values look like years or dates"
    counts_up = len(values) > 3 and (np.diff(values) == 1).all()
    if counts_up or (leads and are_in_order(values, beside=np.nansum(others, 1))):
        return "its values run in order"
    if not leads or not len(set(texts)) == len(texts) > 1:
        return ""
    is_pair = table.width == 2 and table.form != "npy" and len(texts) > 2
    are_ids = values.min() >= max(100, 3 * largest) or any(re.match(r"0\d", x) for x in texts)
    return "its values may name the rows" if is_pair or are_ids else ""
