"""Step 4: doubts about a layout. Each check names one, and the options that settle it."""

import numpy as np

from .cells import each, is_number, is_word
from .columns import check_columns
from .doubt import Doubt, Ways
from .headings import SHARE
from .layout import Layout
from .options import Options
from .rows import as_observations, check_list, check_observations, check_table
from .totals import is_total


def check_layout(layout: Layout, options: Options) -> None:
    if not options.exact_labels:
        _second_header(layout)
        _remark_among_classes(layout, options)
    for j in layout.counts if layout.rows_are_classes else []:
        if SHARE.fullmatch(layout.table.heading(j)):
            raise Doubt(f"{layout.table.title(j)} holds shares, and counts are needed")
    _totals_among_unused_labels(layout, options)
    if options.is_raw:
        check_observations(layout, options)
    elif not layout.counts or (options.group_column is not None and len(layout.counts) > 1):
        raise Doubt("no one column holds counts", as_observations(layout))
    elif len(layout.counts) == 1 and layout.rows_are_classes:
        check_list(layout, options)
    elif options.classes is None:
        if not (layout.rows_are_classes and options.exact_labels):
            check_columns(layout)
        check_table(layout, options)


def _second_header(layout: Layout) -> None:
    """Rows at the top that have words above a column of numbers, and no number."""
    table, top = layout.table, layout.table.preview[:20]
    has_number = each(is_number, top)
    numeric = has_number[len(has_number) // 2 :].all(0)
    is_header = each(is_word, top[:, numeric]).any(1) & ~has_number.any(1)
    if (rows := int(is_header.argmin())) and table.header:
        line = int(table.lines[rows - 1])
        ways: Ways = {f"If row {line} is the real header": {"skip_rows": line - 1}}
        if layout.labels:
            ways["If it is a second header"] = {"exclude": [*table.cells[:rows, layout.labels[0]]]}
        ways["If it is data"] = {"exact_labels": True}
        raise Doubt(f"row {table.lines[0]} has words where the rows below have numbers", ways)


def _remark_among_classes(layout: Layout, options: Options) -> None:
    """A title or a note could be a row of this table, so it is neither dropped nor counted."""
    table = layout.table
    if not layout.rows_are_classes or not layout.labels or len(table.lines) < 3:
        return
    labels, is_apart = table.cells[:, layout.labels[0]], np.diff(table.lines) > 1
    for i in (0, -1):
        may_be_title = i == 0 and not table.header
        is_alone = table.width > 1 and not any(table.cells[i, 1:]) and (i or may_be_title)
        stands_out = (is_apart[i] and not is_apart.all()) or is_alone
        may_be_prose = " " in labels[i] or (may_be_title and is_alone)
        if stands_out and may_be_prose and np.count_nonzero(labels == labels[i]) == 1:
            ways: Ways = {
                "If it is a title or a note": {"exclude": [labels[i]]},
                "If it is data": {"exact_labels": True},
            }
            raise Doubt(f"row {table.lines[i]}, {labels[i][:40]!r}, is unlike the rest", ways)


def _totals_among_unused_labels(layout: Layout, options: Options) -> None:
    """Rows of totals would be added to the rows that they sum."""
    table = layout.table
    if options.class_column is None or options.totals == "keep":
        return
    for j in set(layout.words + layout.numbers) - {layout.group, *layout.labels, *layout.counts}:
        first = len(table.cells) - 1 if options.is_raw else 0  # observations have no subtotals
        if (marked := each(is_total, table.cells[first:, j])).any():
            ways: Ways = {
                "If it is no total": {"totals": "keep"},
                "If that column names samples": {"group_column": table.option(j)},
            }
            raise Doubt(f"{table.place(first + int(marked.argmax()), j)} may mark a total", ways)
