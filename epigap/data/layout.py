"""Step 3: what each column is. The options say it; otherwise words are labels, numbers counts."""

import re
from dataclasses import dataclass

import numpy as np

from .cells import each, is_number, is_word
from .doubt import Doubt, listing
from .headings import BIOM, COUNT, ID, MOTHUR, is_heading
from .options import Options
from .table import Columns, Table


@dataclass
class Layout:
    table: Table
    words: Columns  # the columns of words and ids
    numbers: Columns  # the other columns
    labels: Columns  # those that name each row, or its class
    counts: Columns  # those that hold counts; none for raw observations
    said: Columns  # those that the user called labels
    group: int | None
    rows_are_classes: bool  # or observations of them; otherwise, each row is a sample


def find_layout(table: Table, options: Options) -> Layout:
    named = (options.class_column, options.group_column, options.count_column)
    class_column, group, count_column = (None if x is None else table.column(x) for x in named)
    given = [table.column(name) for name in options.roles]
    if len(set(given)) < len(given):
        raise Doubt("one column is named for two purposes")
    chosen = [] if options.roles else _class_columns(table, options)
    said_counts = chosen if count_column is None else [count_column]
    said_labels = [table.column(name) for name in options.label_columns]
    words, numbers = _words_and_numbers(table, said_labels, said_counts, options)

    of_rows = set(words) if class_column is None else {class_column}
    naming = sorted(of_rows if group is None else of_rows | {group})
    if options.fill_blanks:
        counted = said_counts or numbers or [table.width]
        _fill_down(table, [j for j in naming if j < counted[0] or j in given], group)
    is_pair = table.width == 2 and bool(table.header)  # whose first column may name classes
    left_out, table = _excluded(table, options, naming or [0] * is_pair, given)
    words, numbers = ([j for j in columns if j not in left_out] for columns in (words, numbers))

    if class_column is not None:
        labels, counts = [class_column], said_counts
    else:
        counts = [j for j in said_counts or numbers if j not in left_out and j != group]
        labels = _naming(table, [j for j in words if j != group], said_labels, counts)
    if not labels and not chosen and not options.classes_in:
        # Beside one column that is said to hold counts, numbers are the classes' names.
        said = [j for j in counts if j == count_column or COUNT.fullmatch(table.heading(j))]
        others = [j for j in numbers if j not in said and j != group]
        if len(said) == len(others) == 1:
            labels, counts = others, said

    is_list = len(counts) <= 1 and not chosen
    by_default = bool(is_list or options.roles or BIOM.fullmatch(table.heading(0)))
    are_classes = options.classes_in == "rows" if options.classes_in else by_default
    return Layout(table, words, numbers, labels, counts, said_labels, group, are_classes)


def _words_and_numbers(
    table: Table, said_labels: Columns, said_counts: Columns, options: Options
) -> tuple[Columns, Columns]:
    """A column with a number anywhere in it may hold counts, unless it names the rows."""
    if table.form == "uniq":
        return list(range(1, table.width)), [0]
    if table.header[:3] == MOTHUR:
        return [1], list(range(3, table.width))
    with_words = np.flatnonzero(each(is_word, table.preview).any(0)).tolist()
    words = set(said_labels)
    # A row's name comes first, or second after an unnamed index. Its heading may show it.
    for j, name in enumerate(table.header[:-1][: 1 if table.heading(0) else 2]):
        if not name or ID.fullmatch(name) or (is_heading(name) and j in with_words):
            words.add(j)
    words |= {j for j in set(with_words) - words if not any(map(is_number, set(table.cells[:, j])))}
    if not words and (options.classes_in == "rows" or table.width == 2):
        words.update(with_words[:1])  # a class may be called 1984
    if is_heading(table.heading(-1)) and not any(table.cells[:, -1]):
        words.add(table.width - 1)  # a column for notes, with none yet
    words -= set(said_counts)
    return sorted(words), [j for j in range(table.width) if j not in words]


def _naming(table: Table, words: Columns, said: Columns, counts: Columns) -> Columns:
    """Words after the counts are remarks, and an unnamed index only numbers the rows."""
    if len(words) > 1 and table.header and not table.header[0] and table.cells[0, 0].isdecimal():
        words = [j for j in words if j != 0 or j in said]
    later = said if len(counts) > 1 else []  # such as a year, that tells two samples apart
    return [j for j in words if not counts or j < counts[0] or j in later] or words


def _class_columns(table: Table, options: Options) -> Columns:
    columns: Columns = []
    for name in options.classes or ():
        ends = [name] if table.find(name) else name.split(":", 1)
        first, last = sorted([table.column(ends[0]), table.column(ends[-1])])
        columns += range(first, last + 1)
    return columns


def _fill_down(table: Table, columns: Columns, group: int | None) -> None:
    """A blank label repeats the one above. But a row's last label is its own, unless a group."""
    if table.form == " ":
        raise Doubt("spaces do not show which cell is blank: save the file as CSV")
    has_label = (table.cells[:, columns] != "").any(1)
    for j in columns if columns[-1:] == [group] else columns[:-1]:
        last_filled = np.where(table.cells[:, j] != "", np.arange(len(table.cells)), 0)
        table.cells[has_label, j] = table.cells[np.maximum.accumulate(last_filled), j][has_label]


def _excluded(
    table: Table, options: Options, labels: Columns, roles: Columns
) -> tuple[set[int], Table]:
    """The columns to leave out, and the table without the rows to leave out."""
    if not options.exclude:
        return set(), table
    cells, columns = table.cells[:, labels], set[int]()
    rows = np.zeros(cells.shape, bool)
    for name in options.exclude:
        for case in (re.NOFLAG, re.IGNORECASE):
            matches = re.compile(".*".join(map(re.escape, name.split("*"))), case | re.S).fullmatch
            in_header = {j for j, text in enumerate(table.header) if matches(text)} - set(roles)
            in_cells = each(matches, cells)
            # A column of labels stays if its heading is blank, or is repeated lower down.
            in_header -= {j for j in labels if not table.heading(j) or in_cells.any()}
            if in_header or in_cells.any():
                break
        else:
            raise Doubt(f"{name!r} is to be excluded, but matches no heading and no label")
        columns |= in_header
        rows |= in_cells
    is_out = np.any(rows, axis=1)
    if is_out.all():
        raise Doubt("every row is excluded")
    if columns:
        headings = listing([table.header[j] for j in sorted(columns)])
        table.notes.append(f"excluded the columns {headings}")
    if is_out.any():
        names = listing(dict.fromkeys(cells[rows]))
        table.notes.append(f"excluded {is_out.sum():,} of {len(rows):,} rows: {names}")
    return columns, table.rows(~is_out)
