"""Step 2: where the table starts and ends, and whether its first row names the columns."""

import re
from dataclasses import replace

import numpy as np

from .cells import GROUPED, ID, are_in_order, each, is_heading, is_number, is_word, number
from .doubt import Doubt, Keywords
from .options import Options
from .table import Table

BIOM = re.compile(r"(?i)#(otu|asv|feature) ?id")
NOTE = re.compile(r"[#*(].* .*|.*: .*|(\S+ ){4}.*")  # reads as a remark, and not as a label


def find_table(table: Table, options: Options) -> Table:
    """The cells without any title, note below, or empty column, and with the header set apart."""
    is_bare = table.form in ("npy", "uniq")
    named = None if options.header is False else _row_with_named_columns(table, options)
    start = named if named is not None else 0 if is_bare else _first_row(table)
    end = max(_end(table), start + 1)
    table.notes += [f"skipped the title in row {line}" for line in table.lines[:start]]
    table.notes += [f"skipped the note in row {line}" for line in table.lines[end:]]
    table = table.rows(slice(start, end))
    is_used = np.asarray((table.cells != "").any(0))
    has_gaps = not is_used[is_used.argmax() : table.widths.max()].all()
    if not is_used.all():
        widths = np.r_[0, is_used.cumsum()][table.widths]
        table = replace(table, cells=table.cells[:, is_used], widths=widths)

    has_header = options.header
    if has_header is None:
        has_header = named is not None or (not is_bare and _has_header(table, options))
    if not has_header:
        if has_gaps and options.fill_blanks:
            raise Doubt("a wholly empty column may be spacing or a class: give the file a header")
        _refuse_split_numbers(table)
        table.notes.append("no header")
        return table
    if len(table.cells) == 1:
        raise Doubt(f"there is nothing below the header in row {table.lines[0]}")
    table.notes.append(f"header in row {table.lines[0]}")
    body = replace(table.rows(slice(1, None)), header=list(table.cells[0]))
    return _fitted_to_header(body, table.widths[0])


def _row_with_named_columns(table: Table, options: Options) -> int | None:
    names = [*options.roles, *options.label_columns]
    names = names or [end for name in options.classes or () for end in name.split(":")]
    wanted = {name.casefold() for name in names if not name.isdecimal()}
    for i, row in enumerate(table.preview[:50]):
        if wanted and wanted <= {cell.casefold() for cell in row}:
            return i
    return None


def _first_row(table: Table) -> int:
    """Titles are the rows above the table that are too short to be part of it."""
    top = table.preview[:200]
    reach = table.width - (top != "")[:, ::-1].argmax(1)  # up to the last filled cell
    width = np.sort(reach)[len(top) * 3 // 4]
    has_number = np.asarray(each(is_number, top).any(1))
    start = int((reach >= width).argmax())
    if has_number[start]:  # short rows above it may be data, or R's header
        start = int(has_number.argmax())
        return start - 1 if start and reach[start - 1] >= max(2, width - 1) else start
    is_one_column = width == 1 and has_number.mean() > 0.5
    while start + 1 < len(top) and not has_number[start + 1]:
        if reach[start] >= reach[start + 1] and not is_one_column:
            break
        start += 1
    return start


def _end(table: Table) -> int:
    """A note under the table has no number, and is set apart by its words or an empty row."""
    end, top = len(table.cells), table.preview[: len(table.cells) // 2 + 1]
    if (top != "").sum(1).max() == 1:
        return end  # in one column, it could be an observation
    while end > 1:
        cells = [cell for cell in table.cells[end - 1] if cell]
        text = " ".join(cells)
        is_like_no_row = len(cells) == 1 or each(is_number, top).any()
        is_apart = " " in cells[0] and table.lines[end - 1] > table.lines[end - 2] + 1
        if not (is_like_no_row and all(map(is_word, cells)) and (is_apart or NOTE.fullmatch(text))):
            break
        end -= 1
    return end


def _has_header(table: Table, options: Options) -> bool:
    first, below = table.preview[0], table.preview[1:]
    has_number = each(is_number, first)
    is_numeric = each(is_number, below).any(0) & ~each(is_word, below).any(0)
    headings = np.count_nonzero(each(is_word, first) & is_numeric)
    has_heading = any(map(is_heading, first[:9]))
    if not has_number.any():
        if headings or has_heading or not options.is_raw:
            return True
        raise _header_or("an observation", table)
    if not len(below):
        return False

    # pandas leaves the corner above its index empty, and calls a nameless column 0.
    ends_in_0 = first[-1] == "0" and has_number.sum() == 1 and table.width > 1
    is_from_pandas = (not first[0] and _is_index(table)) or (ends_in_0 and has_heading)
    if is_from_pandas or BIOM.fullmatch(first[0]) or headings > has_number.sum():
        return True
    x = each(number, table.preview[:, has_number], float)
    are_years = (abs(x[0] - 2000) < 100).all() and not (x[1:] > 999).any()
    may_be_names = are_years or ends_in_0 or are_in_order(x[0], beside=x[1:])
    if headings or has_heading or not first[0] or may_be_names:
        raise _header_or("counts", table)
    return False


def _header_or(other: str, table: Table) -> Doubt:
    ways: dict[str, Keywords] = {
        "If it names the columns": {"header": True},
        f"If it holds {other}": {"header": False},
        "If it is a title": {"skip_rows": int(table.lines[0])},
    }
    return Doubt(f"row {table.lines[0]} could be a header or {other}", ways)


def _is_index(table: Table) -> bool:
    """Whether the first column, below the first row, has words or numbers the rows."""
    values = each(number, table.preview[1:, 0], float)
    return bool(np.isnan(values).all() or (values[0] in (0, 1) and (np.diff(values) == 1).all()))


def _fitted_to_header(body: Table, header_width: int) -> Table:
    """R gives its row names no heading. Otherwise, no row may run past the header."""
    assert body.header
    if body.header[0] and not body.header[-1] and (body.cells[:, -1] != "").all():
        _refuse_split_numbers(body)
        first, names = body.header[0], body.preview[:, 0]
        is_numbered = body.form == "\t" and names[0] == "1" and not ID.fullmatch(first)
        may_lack_heading = body.form == " " or is_numbered or not is_heading(first)
        if may_lack_heading and len(set(names)) == len(names):
            return replace(body, header=["", *body.header[:-1]], is_from_r=True)
    is_long = (body.cells[:, header_width:] != "").any(1)
    if is_long.any() and body.form != "xlsx":
        raise Doubt(
            f"row {body.lines[is_long.argmax()]} has more cells than the header: give each column "
            "a heading, put labels in quotes, and write counts with no thousands separator"
        )
    return body


def _refuse_split_numbers(table: Table) -> None:
    """Unless a header names every column, `oak 2,500` or `oak 2 500` may be a label and a count."""
    if table.form not in (",", " ") or not 1 < table.width <= 4:
        return
    before = "[ ,]" if table.header else " "
    entry = rf"[^\d,][^,]*{before}{GROUPED.pattern}|{GROUPED.pattern} [^\d,][^,]*"
    longest = [table.form.join(row) for row in table.preview if row[-1]]
    if longest and all(re.fullmatch(entry, text) for text in longest):
        raise Doubt(
            f"{longest[0][:60]!r} may have a thousands separator: write counts as digits only, "
            "or give each column a heading"
        )
