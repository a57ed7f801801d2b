"""A table's columns that may hold no counts. To count an id or a depth changes every result."""

import re

import numpy as np

from .._types import Array
from .cells import GROUPED, Cells, are_in_order, each, number
from .doubt import Doubt, Keywords, listing
from .headings import COUNT, MEASURE, is_heading
from .layout import Layout

EDGE = 30  # columns at either side. Further in, a heading such as `id` is just a word
FEW = 8  # columns, as in a table of frequencies
DATE = re.compile(r"(19|20)\d\d([01]\d([0-3]\d)?)?")
NOT_WHOLE = "its values are not whole"


def check_columns(layout: Layout) -> None:
    table, option = layout.table, layout.table.option
    signs = _signs_in_numbers(layout) | _words_among_classes(layout)
    if not signs:
        return
    doubted, kept = sorted(signs), [j for j in layout.counts if j not in signs]
    names = [option(j) for j in doubted]
    ways: dict[str, Keywords] = {}
    for j in [j for j in doubted if COUNT.fullmatch(table.heading(j))][:1]:
        ways[f"If {table.title(j)} holds the only counts"] = {"count_column": option(j)}
    meaning = f"If there are no counts in {listing(names)}"
    if len(kept) == 1:
        ways[f"{meaning}, and each row is a class"] = {"count_column": option(kept[0])}
    elif kept:
        ways[meaning] = {"label_columns": names}
        if layout.classes_in == "columns" and layout.labels:
            ways["The same, if each row is a class"] = {"classes_in": "rows", "exclude": names}
    if layout.classes_in == "columns":
        runs = [run for run in _runs(layout, kept) if ":" in run]
        ways |= {f"If the classes are just {run}": {"classes": [run]} for run in runs[:2]}
        if NOT_WHOLE not in signs.values():
            every = _runs(layout, layout.counts)
            ways["If every column of numbers is a class"] = {"classes": every}
    kind = "class" if layout.classes_in == "columns" else "sample"
    raise Doubt(f"{table.title(doubted[0])} may be no {kind}: {signs[doubted[0]]}", ways)


def _runs(layout: Layout, columns: list[int]) -> list[str]:
    """These columns for the option `classes`, with FIRST:LAST for neighbours."""
    option, names = layout.table.option, list[str]()
    for run in np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1):
        names += [f"{option(run[0])}:{option(run[-1])}"] if len(run) > 2 else map(option, run)
    return names


def _words_among_classes(layout: Layout) -> dict[int, str]:
    """Words before the counts are names. Later ones may stand for counts, as `n.d.` does."""
    table, first, last = layout.table, layout.counts[0], layout.counts[-1]

    def is_remark(j: int) -> bool:
        name = table.heading(j)
        return j > last and table.header is not None and (not name or is_heading(name))

    later = [j for j in layout.words if j > first and j not in layout.said and not is_remark(j)]
    return dict.fromkeys(later if layout.classes_in == "columns" else [], "it holds words")


def _signs_in_numbers(layout: Layout) -> dict[int, str]:
    table = layout.table
    columns = layout.counts[:EDGE] + layout.counts[EDGE:][-EDGE:]
    x = each(number, table.preview[:, columns], float)
    sums = np.nansum(x, 1)
    are_shares = (abs(sums - 1) < 0.02).all() or (abs(sums - 100) < 0.2).all()
    if are_shares and (x % 1 > 0).any():
        return {}  # the first bad cell will say more
    has_counts = ((x % 1 == 0).all(0) & (x > 0).any(0)).any()
    all_say_counts = all(COUNT.fullmatch(table.heading(j)) for j in columns)

    signs = {}
    for position, j in enumerate(columns):
        name, texts = table.heading(j), table.preview[:, j]
        leads = position == 0 and not layout.labels
        is_count = COUNT.fullmatch(name) and len(name) > 1  # n and 0 may be classes
        is_named = is_heading(name) or MEASURE.fullmatch(name) or (is_count and not all_say_counts)
        if has_counts and _are_fractions(texts, bool(is_named)):
            signs[j] = NOT_WHOLE
        elif layout.classes_in == "rows" and not leads:
            continue  # a stray sample, unlike a stray class, harms no other
        elif is_named:
            signs[j] = "its heading suggests something else"
        elif layout.classes_in == "columns":
            signs[j] = _sign_in_values(texts, x[:, position], np.delete(x, position, 1), leads)
            is_bare_pair = leads and len(columns) == 2 and not table.header and table.form != "npy"
            if is_bare_pair and not signs[j] and len(set(texts)) == len(texts) > 2:
                signs[j] = "its values may name the classes that the other column counts"
    return {j: sign for j, sign in signs.items() if sign}


def _are_fractions(texts: Cells, is_named: bool) -> bool:
    """1.200 may be a count with a thousands separator, unless the heading says otherwise."""
    is_fraction = each(lambda text: "%" in text or number(text) % 1 > 0, texts)
    if is_named:
        return bool(is_fraction.any())
    return bool(is_fraction.mean() >= 0.5 and not all(map(GROUPED.fullmatch, texts[is_fraction])))


def _sign_in_values(texts: Cells, values: Array, others: Array, leads: bool) -> str:
    """A column that `leads` stands where the rows' labels would."""
    largest = np.nanmax(others, initial=0)
    if all(map(DATE.fullmatch, texts)) and values.min() > 4 * largest:
        return "its values look like years or dates"
    if len(values) < 2:
        return ""
    if others.shape[1] < FEW:  # among more, one would match by chance
        is_running_sum = (others.cumsum(0) == values[:, None]).all(0) & ((others > 0).sum(0) > 2)
        if is_running_sum.any():
            return "it is the running sum of another"
        percent = 100 * others / others.sum(0).clip(1)
        if abs(values.sum() - 100) < 5 and (abs(percent - values[:, None]) <= 0.5).all(0).any():
            return "it is another, as percentages"
    counts_up = len(values) > 3 and (np.diff(values) == 1).all()
    if counts_up or (leads and are_in_order(values, beside=np.nansum(others, 1))):
        return "its values run in order"
    are_long = len(set(values)) == len(values) and values.min() >= max(100, 3 * largest)
    if leads and (are_long or any(re.fullmatch(r"0\d+", text) for text in texts)):
        return "its values look like ids"
    return ""
