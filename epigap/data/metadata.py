"""Signs that a column of numbers describes the rows, as an id, a year or a depth does."""

import re

import numpy as np

from .._types import Array
from .cells import COUNT, GROUPED, MEASURE, Cells, are_in_order, each, is_heading, number
from .layout import Layout, near_the_edges

FEW = 8  # columns, as in a table of frequencies
NOT_WHOLE = "its values are not whole"


def signs_of_no_counts(layout: Layout) -> dict[int, str]:
    """Each doubtful column, with what makes it so."""
    table, columns = layout.table, near_the_edges(layout.counts)
    x = each(number, table.preview[:, columns], float)
    sums = np.nansum(x, 1)
    are_shares = (abs(sums - 1) < 0.02).all() or (abs(sums - 100) < 0.2).all()
    if are_shares and (x % 1 > 0).any():
        return {}  # the first bad cell will say more
    has_counts = ((x % 1 == 0).all(0) & (x > 0).any(0)).any()

    signs = {}
    for position, j in enumerate(columns):
        name, texts = table.heading(j), table.preview[:, j]
        leads = position == 0 and not layout.labels
        is_count = COUNT.fullmatch(name) and name != "n"  # which may be a letter being counted
        is_named = is_heading(name) or MEASURE.fullmatch(name) or is_count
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

    # Counts stand together, so words among them set the shorter runs apart.
    between = [j for j in layout.words if j not in layout.labels and j > layout.counts[0]]
    runs = np.searchsorted(between, layout.counts)
    sizes = np.bincount(runs, [not signs.get(j) for j in layout.counts])
    longest = np.flatnonzero(sizes == sizes.max())[-1]
    for j in np.array(layout.counts)[runs != longest].tolist():
        signs[j] = signs.get(j) or f"the words in {table.title(between[0])} set it apart"
    return {j: sign for j, sign in signs.items() if sign}


def _are_fractions(texts: Cells, is_named: bool) -> bool:
    """1.200 may be a count with a thousands separator, unless the heading says otherwise."""
    is_fraction = each(lambda text: "%" in text or number(text) % 1 > 0, texts)
    if is_named:
        return bool(is_fraction.any())
    return bool(is_fraction.mean() >= 0.5 and not all(map(GROUPED.fullmatch, texts[is_fraction])))


def _sign_in_values(texts: Cells, values: Array, others: Array, leads: bool) -> str:
    """A column that `leads` stands where the rows' labels would."""
    if len(values) < 2:
        return ""
    largest = np.nanmax(others, initial=0)
    if others.shape[1] < FEW:  # among more, one would match by chance
        is_running_sum = (others.cumsum(0) == values[:, None]).all(0) & ((others > 0).sum(0) > 2)
        if is_running_sum.any():
            return "it is the running sum of another"
        percent = 100 * others / others.sum(0).clip(1)
        if abs(values.sum() - 100) < 5 and (abs(percent - values[:, None]) <= 0.5).all(0).any():
            return "it is another, as percentages"
    if 1930 < values.min() <= values.max() < 2050 and largest < 500:
        return "its values look like years"
    counts_up = len(values) > 3 and (np.diff(values) == 1).all()
    if counts_up or (leads and are_in_order(values, beside=np.nansum(others, 1))):
        return "its values run in order"
    are_long = len(set(values)) == len(values) and values.min() >= max(100, 3 * largest)
    if leads and (are_long or any(re.fullmatch(r"0\d+", text) for text in texts)):
        return "its values look like ids"
    return ""
