"""Step 3: what each column is. The options say it; otherwise words are labels, numbers counts."""

import re
from dataclasses import dataclass

import numpy as np

from .cells import each, is_number, is_word
from .doubt import Doubt, listing
from .headings import BIOM, COUNT, ID, MOTHUR, is_heading
from .options import Options
from .table import Table


@dataclass
class Layout:
    table: Table
    words: list[int]  # the columns of words and ids
    numbers: list[int]  # the other columns
    labels: list[int]  # those that name each row, or its class
    counts: list[int]  # those that hold counts; none for raw observations
    said: list[int]  # those that the user called labels
    group: int | None
    classes_in: str


def find_layout(table: Table, options: Options) -> Layout:
    named = (options.class_column, options.group_column, options.count_column)
    roles = [None if name is None else table.column(name) for name in named]
    class_column, group, count_column = roles
    given = [j for j in roles if j is not None]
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
    in_rows = is_list or options.roles or BIOM.fullmatch(table.heading(0))
    classes_in = options.classes_in or ("rows" if in_rows else "columns")
    return Layout(table, words, numbers, labels, counts, said_labels, group, classes_in)


def _words_and_numbers(
    table: Table, said_labels: list[int], said_counts: list[int], options: Options
) -> tuple[list[int], list[int]]:
    """A column with a number anywhere in it may hold counts, unless it names the rows."""
    if table.form == "uniq":
        return list(range(1, table.width)), [0]
    if (table.header or [])[:3] == MOTHUR:
        return [1], list(range(3, table.width))
    has_words = np.asarray(each(is_word, table.preview).any(0))
    is_label = np.zeros(table.width, bool)
    is_label[said_labels] = True
    for j in range(table.width - 1 if table.header else 0):  # the headed names that lead a row
        name = table.heading(j)
        is_label[j] |= not name or bool(ID.fullmatch(name)) or (is_heading(name) and has_words[j])
        if name or j:
            break
    for j in np.flatnonzero(has_words & ~is_label).tolist():
        is_label[j] = not any(map(is_number, set(table.cells[:, j])))
    if not is_label.any() and (options.classes_in == "rows" or table.width == 2):
        is_label[has_words.argmax()] = has_words.any()  # a class may be called 1984
    is_label[-1] |= is_heading(table.heading(-1)) and not any(table.cells[:, -1])  # no notes yet
    is_label[said_counts] = False
    return np.flatnonzero(is_label).tolist(), np.flatnonzero(~is_label).tolist()


def _naming(table: Table, words: list[int], said: list[int], counts: list[int]) -> list[int]:
    """Words after the counts are remarks, and an unnamed index only numbers the rows."""
    if len(words) > 1 and table.header and not table.header[0] and table.cells[0, 0].isdecimal():
        words = [j for j in words if j != 0 or j in said]
    later = said if len(counts) > 1 else []  # such as a year, that tells two samples apart
    return [j for j in words if not counts or j < counts[0] or j in later] or words


def _class_columns(table: Table, options: Options) -> list[int]:
    columns: list[int] = []
    for name in options.classes or ():
        ends = [name] if table.find(name) else name.split(":", 1)
        first, last = sorted([table.column(ends[0]), table.column(ends[-1])])
        columns += range(first, last + 1)
    return columns


def _fill_down(table: Table, columns: list[int], group: int | None) -> None:
    """A blank label repeats the one above. But a row's last label is its own, unless a group."""
    if table.form == " ":
        raise Doubt("spaces do not show which cell is blank: save the file as CSV")
    has_label = (table.cells[:, columns] != "").any(1)
    for j in columns if columns[-1:] == [group] else columns[:-1]:
        last_filled = np.where(table.cells[:, j] != "", np.arange(len(table.cells)), 0)
        table.cells[has_label, j] = table.cells[np.maximum.accumulate(last_filled), j][has_label]


def _excluded(
    table: Table, options: Options, labels: list[int], roles: list[int]
) -> tuple[set[int], Table]:
    """The columns to leave out, and the table without the rows to leave out."""
    if not options.exclude:
        return set(), table
    headings, cells = np.array(table.header or [""] * table.width, object), table.cells[:, labels]
    may_go = np.full(table.width, table.header is not None)
    may_go[roles + [j for j in labels if not headings[j]]] = False
    columns, rows = np.zeros(table.width, bool), np.zeros(cells.shape, bool)
    for name in options.exclude:
        for case in (re.NOFLAG, re.IGNORECASE):
            pattern = re.compile(".*".join(map(re.escape, name.split("*"))), case | re.DOTALL)
            in_header = each(pattern.fullmatch, headings) & may_go
            in_cells = each(pattern.fullmatch, cells)
            if in_header.any() or in_cells.any():
                break
        else:
            raise Doubt(f"{name!r} is to be excluded, but matches no heading and no label")
        if in_cells.any():  # a header that is repeated lower down
            in_header[labels] = False
        columns |= in_header
        rows |= in_cells
    if rows.any(1).all():
        raise Doubt("every row is excluded")
    if columns.any():
        table.notes.append(f"excluded the columns {listing(list(headings[columns]))}")
    if rows.any():
        names = listing(list(dict.fromkeys(cells[rows])))
        table.notes.append(f"excluded {rows.any(1).sum():,} of {len(rows):,} rows: {names}")
    return set(np.flatnonzero(columns).tolist()), table.rows(np.logical_not(rows.any(1)))
