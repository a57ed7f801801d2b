"""Files made from known counts, decorated and damaged as people do it.

Each strategy gives the text, the options that are true of it, and the counts that it holds.
"""

import csv
import io

from hypothesis import strategies as st

CLASSES = ["oak", "ash", "blue tit", "Neither agree nor disagree", "id", "Other: see list", "yew"]
SAMPLES = ["north", "south", "Mill pond", "Gut", "Palm"]
OF_SAMPLES, OF_CLASSES = ["site", "Sample ID", "pond", "name", ""], ["Phylum", "OTU_ID", "name", ""]
NO_COUNTS = ["", "–", "-", "NA", "n.d.", "x", "<5", "many", "12*", "#N/A"]
TITLES = [[["Survey of the wood"]], [["Counts"], []], [["Table 1: all the trees"], ["May"], []]]
NOTES = [[["Source: our survey"]], [[], ["Counted by eye in the spring"]], [["(2 rows)"]]]


def some(items, least):
    return st.lists(st.sampled_from(items), min_size=least, max_size=5, unique=True)


def counts(rows, columns):
    row = st.lists(st.integers(1, 900), min_size=columns, max_size=columns)
    return st.lists(row, min_size=rows, max_size=rows)


@st.composite
def saved(draw, rows):
    """With perhaps a title and a note, and with short rows padded as a spreadsheet does."""
    title = draw(st.sampled_from([[], [], *TITLES]))
    rows = [*title, *rows, *draw(st.sampled_from([[], [], *NOTES]))]
    if draw(st.booleans()):
        rows = [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    return text.getvalue()


@st.composite
def tables(draw):
    """A sample or a class in each row, under a heading that may not say which."""
    classes, samples = draw(some(CLASSES, 2)), draw(some(SAMPLES, 2))
    n = draw(counts(len(samples), len(classes)))
    if draw(st.booleans()):
        header, names, body, side = [draw(st.sampled_from(OF_SAMPLES)), *classes], samples, n, 0
    else:
        header, names = [draw(st.sampled_from(OF_CLASSES)), *samples], classes
        body, side = list(zip(*n, strict=True)), 1
    rows = [header, *([name, *row] for name, row in zip(names, body, strict=True))]
    return rows, {"classes_in": ["columns", "rows"][side]}, n


@st.composite
def lists(draw):
    classes = draw(some(CLASSES, 3))
    (n,) = draw(counts(1, len(classes)))
    header = draw(st.sampled_from([[], [["answer", "count"]], [["Phylum", "Gut"]]]))
    rows = [*header, *map(list, zip(classes, n, strict=True))]
    return rows, {"count_column": "2", "header": bool(header)}, [n]


@st.composite
def whole_files(draw):
    rows, options, n = draw(tables() | lists())
    return draw(saved(rows)), options, n


@st.composite
def damaged_files(draw):
    """Some counts of a column are replaced with text, but a number is left somewhere in it."""
    rows, options, _ = draw(tables() | lists())
    first = int(options.get("header", True))
    j, mark = draw(st.integers(1, len(rows[0]) - 1)), draw(st.sampled_from(NO_COUNTS))
    places = st.sets(st.integers(first, len(rows) - 1), min_size=1, max_size=len(rows) - first - 1)
    for i in draw(places):
        rows[i][j] = mark
    return draw(saved(rows)), options


@st.composite
def observations(draw):
    """Rows of answers, beside a column that people leave blank."""
    answers = draw(st.lists(st.sampled_from(CLASSES), min_size=4, max_size=9))
    others = draw(st.sampled_from([["", "ok", "nice one"], ["", "31", "45"]]))
    j, has_header = draw(st.integers(0, 1)), draw(st.booleans())
    rows = [["answer", "other"]] * has_header
    rows += [[answer, draw(st.sampled_from(others))] for answer in answers]
    if j:
        rows = [[f"p{i}", *row[::-1]] for i, row in enumerate(rows)]
    options = {"class_column": "answer"} if has_header else {"class_column": str(1 + 2 * j)}
    if not has_header and draw(st.booleans()):
        options["header"] = False
    n = [answers.count(answer) for answer in dict.fromkeys(answers)]
    return draw(saved(rows)), options | {"k": 9}, [n]
