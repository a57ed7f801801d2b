"""What a table's rows are. That is read from evidence; without any, the reader asks."""

import pandas as pd

from .cells import count, each, is_numbering
from .doubt import Doubt, Keywords, Ways
from .headings import BIOM, COUNT, ID, MEASURE, MOTHUR, NUMBERING, SAMPLE, is_heading
from .layout import Layout
from .options import Options
from .table import Columns, Table
from .totals import is_total


def check_table(layout: Layout, options: Options) -> None:
    """Beside several columns of counts, a row may be a sample or a class."""
    if options.classes_in or BIOM.fullmatch(layout.table.heading(0)) or _are_samples(layout):
        return
    ways: Ways = {
        "If each row is a sample": {"classes_in": "columns"},
        "If each row is a class": {"classes_in": "rows"},
    }
    if _recur(layout.table, layout.labels):
        ways |= as_observations(layout)
    raise Doubt("nothing says whether its rows are samples or classes", ways)


def _are_samples(layout: Layout) -> bool:
    """Rows that have no label at all count as numbered."""
    table, labels = layout.table, layout.labels
    if table.header[:3] == MOTHUR:
        return True
    if of_samples := [j for j in labels if SAMPLE.fullmatch(table.heading(j))]:
        # pandas prints the columns' name in the corner, and the rows' name alone below it.
        return not _recur(table, of_samples) and any(table.cells[0, layout.counts])
    return not table.is_from_r and all(
        NUMBERING.fullmatch(table.heading(j)) and is_numbering(table.cells[:, j]) for j in labels
    )


def check_list(layout: Layout, options: Options) -> None:
    """Beside one column of numbers, a row may be a class or an observation."""
    table, (j,) = layout.table, layout.counts
    name = table.heading(j)
    if options.class_column or options.classes_in or table.form in ("npy", "uniq"):
        return
    for label in layout.labels if layout.group is None else []:
        if _recur(table, [label]):
            ways = as_observations(layout)
            if table.heading(label):
                ways["If each row is a class of its own"] = {"exclude": [table.heading(label)]}
            raise Doubt(f"the labels in {table.title(label)} recur", ways)
    names = [table.heading(label) for label in layout.labels]
    of_classes = not any(ID.fullmatch(text) or SAMPLE.fullmatch(text) for text in names)
    is_said = options.count_column or (options.label_columns and of_classes)
    # Beside respondents, `Number of cars` is an answer of each.
    is_tally = COUNT.fullmatch(name) and (of_classes or name.isalnum())
    if is_said or is_tally or is_total(name) or (names and not table.header):
        return
    ways = {
        "If each row is a class, and this is its count": {"count_column": table.option(j)},
        "If each row is one observation of it": {"class_column": table.option(j)},
        "If it is one class, and each row a sample": {"classes_in": "columns"},
    }
    raise Doubt(f"nothing says that {table.title(j)} holds the counts of classes", ways)


def check_observations(layout: Layout, options: Options) -> None:
    """A row is one observation, unless a column says how often it occurred."""
    table, keys = layout.table, [j for j in (layout.group, *layout.labels) if j is not None]
    unused, j = [j for j in layout.numbers if j not in keys], layout.labels[0]
    if table.header and not options.header and table.header[j] in table.cells[:, j]:
        ways: Ways = {
            "If it is an observation": {"class_column": str(j + 1), "header": False},
            "If it is a header": {"header": True},
        }
        raise Doubt(f"the heading of {table.title(j)} is also one of its values", ways)
    suspects = [j for j in unused if COUNT.fullmatch(name := table.heading(j)) or name == "size"]
    if unused and not suspects:
        is_explained = is_heading(name := table.heading(unused[-1])) or MEASURE.fullmatch(name)
        is_last_alone = len(unused) == 1 and unused[0] > max(keys)
        if (is_last_alone and not is_explained) or not _recur(table, keys):
            suspects = unused[-1:]
    for j in suspects:
        if (each(count, table.preview[:, j], int) >= 0).mean() >= 0.5:
            ways = {
                "If it does": {"count_column": table.option(j)},
                "If each row is one observation": {"label_columns": [table.option(j)]},
            }
            raise Doubt(f"{table.title(j)} may say how often each row occurred", ways)


def as_observations(layout: Layout) -> Ways:
    """The ways to read rows as observations, of the last column of words or the one before."""
    table, ways = layout.table, Ways()
    columns = [j for j in layout.labels if j != layout.group] or layout.numbers or [0]
    for j in columns[:-3:-1]:
        way: Keywords = {"class_column": table.option(j)}
        ways[f"If each row is one observation of {table.title(j)}"] = way
        if len(layout.counts) == 1:
            way = way | {"count_column": table.option(layout.counts[0])}
            ways[f"If {table.title(layout.counts[0])} counts {table.title(j)}"] = way
        for i in [i for i in layout.numbers + columns if i not in (j, *layout.counts)][-1:]:
            ways[f"The same, for each {table.title(i)}"] = way | {"group_column": table.option(i)}
    if not layout.counts:
        ways["If there is no header"] = {"class_column": str(columns[-1] + 1), "header": False}
    return ways


def _recur(table: Table, columns: Columns) -> bool:
    return bool(pd.DataFrame(table.cells[:, columns], dtype=object).duplicated().any())
