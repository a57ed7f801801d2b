"""Step 2: where the table starts and ends, and whether its first row names the columns."""

import re
from dataclasses import replace

import numpy as np

from .cells import GROUPED, REMARK, are_in_order, each, is_number, is_numbering, is_word, number
from .doubt import Doubt, Ways
from .headings import BIOM, ID, is_heading
from .options import Options
from .table import Table

BARE = ("npy", "uniq")  # forms that have no title or note


def find_table(whole: Table, options: Options) -> Table:
    """The cells without any title, note or empty column, and with the header set apart."""
    start, has_header = _start(whole, options)
    end = len(whole.cells)
    while end > start + 1 and not _could_be_a_row(whole, end - 1, options):
        end -= 1
    whole.notes += [f"skipped the title in row {line}" for line in whole.lines[:start]]
    whole.notes += [f"skipped the note in row {line}" for line in whole.lines[end:]]
    table = _without_empty_columns(whole.rows(slice(start, end)), options)

    if not has_header:
        _refuse_split_numbers(table)
        table.notes.append("no header")
        return table
    if len(table.cells) == 1:
        raise Doubt(f"there is nothing below the header in row {table.lines[0]}")
    table.notes.append(f"header in row {table.lines[0]}")
    first, *others = table.cells[0]
    body = replace(table.rows(slice(1, None)), header=[first.removeprefix("# "), *others])
    return _fitted_to_header(body, table.widths[0])


def _start(whole: Table, options: Options) -> tuple[int, bool]:
    """The first row below any title, and whether it is a header."""
    may_have_header = options.header is not False
    names = [*options.roles, *options.label_columns]
    if may_have_header and (named := {name.casefold() for name in names if not name.isdecimal()}):
        for i, row in enumerate(whole.preview[:50]):
            if named.issubset(map(str.casefold, row)):
                return i, True
    if whole.form in BARE:
        return 0, bool(options.header)

    start = _first_full_row(whole)
    if start and options.is_raw and may_have_header:
        ways: Ways = {
            "If it is a title": {"skip_rows": int(whole.lines[start]) - 1},
            "If it holds observations": {"header": False},
        }
        raise Doubt(f"what stands above row {whole.lines[start]} may be a title", ways)
    if options.header or (may_have_header and _has_header(whole.rows(slice(start, None)), options)):
        return start, True
    # With no header, nothing but a row's own cells can show that it is a title.
    return next((i for i in range(start) if _could_be_a_row(whole, i, options)), start), False


def _could_be_a_row(table: Table, i: int, options: Options) -> bool:
    """A line of text cannot, if it says that it is a remark, or if no row has a name."""
    filled = np.flatnonzero(table.cells[i] != "")
    texts = table.cells[i, filled]
    if table.form in BARE or any(map(is_number, texts)):
        return True
    says_so = REMARK.fullmatch(" ".join(texts))
    if options.is_raw:  # any text in the column of classes may be an observation
        names = {"1", *map(str.casefold, table.preview[:, filled[0]])}
        return not says_so or len(texts) > 1 or options.roles[0].casefold() in names
    others = table.preview[(table.preview != "").sum(1) > 1, filled[0]]
    is_among_numbers = len(texts) == 1 and len(others) > 1 and all(map(is_number, others[1:]))
    has_names = options.roles or options.label_columns or table.width == 2
    return not says_so and (not is_among_numbers or bool(has_names))


def _without_empty_columns(table: Table, options: Options) -> Table:
    is_used = np.any(table.cells != "", axis=0)
    if is_used.all():
        return table
    has_gaps = not is_used[is_used.argmax() : table.widths.max()].all()
    if has_gaps and options.fill_blanks and not each(is_word, table.cells[0, is_used][1:]).any():
        raise Doubt("a wholly empty column may be spacing or a class: give the file a header")
    widths = np.r_[0, is_used.cumsum()][table.widths]
    return replace(table, cells=table.cells[:, is_used], widths=widths)


def _first_full_row(table: Table) -> int:
    """Where the table would start, if the shorter rows above it are titles."""
    top = table.preview[:200]
    reach = table.width - (top != "")[:, ::-1].argmax(1)  # up to the last filled cell
    width = np.sort(reach)[len(top) * 3 // 4]
    has_number = np.any(each(is_number, top), axis=1)
    start = int((reach >= width).argmax())
    if not has_number[start]:
        return start
    start = int(has_number.argmax())  # short rows above may be data, or R's header
    return start - 1 if start and reach[start - 1] >= max(2, width - 1) else start


def _has_header(table: Table, options: Options) -> bool:
    table = _without_empty_columns(table, options)
    first, below = table.preview[0], table.preview[1:]
    has_number = each(is_number, first)
    is_numeric = each(is_number, below).sum(0) > each(is_word, below).sum(0)
    headings = np.count_nonzero(each(is_word, first) & is_numeric)
    has_heading = any(map(is_heading, first[:9]))
    if not has_number.any():
        if headings or not (options.is_raw or is_numeric.any()):
            return True
        raise _header_or("an observation" if options.is_raw else "counts", table)
    if not len(below):
        return False

    # pandas leaves the corner above its index empty, and calls a nameless column 0.
    ends_in_0 = first[-1] == "0" and has_number.sum() == 1 and table.width > 1
    has_index = is_numbering(below[:, 0]) or not each(is_number, below[:, 0]).any()
    is_from_pandas = (not first[0] and has_index) or (ends_in_0 and has_heading)
    is_from_a_tool = (is_from_pandas and not options.is_raw) or BIOM.fullmatch(first[0])
    if is_from_a_tool or headings > has_number.sum():
        return True
    x = each(number, table.preview[:, has_number], float)
    are_years = (abs(x[0] - 2000) < 100).all() and (is_word(first[0]) or not (x[1:] > 999).any())
    may_be_codes = is_word(first[0]) and len(set(x[0])) == len(x[0]) > 1
    may_be_names = are_years or may_be_codes or ends_in_0 or are_in_order(x[0], beside=x[1:])
    if headings or has_heading or not first[0] or may_be_names:
        _refuse_split_numbers(table)
        raise _header_or("counts", table)
    return False


def _header_or(other: str, table: Table) -> Doubt:
    ways: Ways = {
        "If it names the columns": {"header": True},
        f"If it holds {other}": {"header": False},
        "If it is a title": {"skip_rows": int(table.lines[0])},
    }
    return Doubt(f"row {table.lines[0]} could be a header or {other}", ways)


def _fitted_to_header(body: Table, header_width: int) -> Table:
    """R gives its row names no heading. Otherwise, no row may run past the header."""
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
