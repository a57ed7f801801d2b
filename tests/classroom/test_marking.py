"""One class, run in real kernels: the scores, and what each page shows."""

import json
import shutil
import zipfile

import nbformat
import pytest
from nbformat import v4

from tests.classroom.course import RIGHT, by_student, grade, hand_in, make, marked, page_of
from tests.helpers import snapshot

CHEAT = "add = lambda x: seed"
STUBBORN = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
PNG = "iVBORw0KGgoAAAANSUhEUg=="
SCRIPT = "<script>alert(1)</script>"
QUESTION = "## The essay\n\nSay why sums commute."
SHOWS = """\
import os, sys
assert os.environ["PIP_DRY_RUN"]
assert sys.platform != "linux" or " 2147483648 " in open("/proc/self/limits").read()
for i in range(30):
    print(i, end=" ", flush=True)
print("A warning".upper(), file=sys.stderr)
display({"text/html": "<table><tr><td>%d</td></tr></table><scr" % 6**4 + "ipt></script>"}, raw=True)
%history
7**4"""
QUOTES = [
    "print(In)",
    "import traceback\nprint(*traceback.format_tb(sys.last_traceback))",
    "%tb",
]
FLOODS = "print('x' * 10**5)\nfor i in range(100):\n    display(1000 + i)"


def code(source):
    return {"cell_type": "code", "source": source}


def text(source, **more):
    return {"cell_type": "markdown", "source": source, **more}


def as_colab(cells):
    """It may keep neither ids nor nbgrader's metadata."""
    cells[3]["source"] = f"Pasted ![graph](data:image/png;base64,{PNG})"
    for i, cell in enumerate(cells):
        cell["metadata"] = {"id": f"Xy{i}"}
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")
        del cell["id"]


def writes_everywhere(cells):
    cells[3]["source"] = f"=2+2, **so** $1-x$ {SCRIPT}"
    cells[4]["source"] = f"{QUESTION} Under it."
    attached = text(
        "![x](attachment:my%20plot.png)", attachments={"my plot.png": {"image/png": PNG}}
    )
    cells[5:5] = [attached, code(SHOWS), code(FLOODS)]


def rearranges(cells):
    """Edits a locked cell, and leaves a broken copy of the answer."""
    cells[0]["source"] = "import operator\nseed = 99"
    cells[1]["source"] = "add = lambda x: operator.add(x, seed)"
    cells[:2] = [code("%reset -f"), *cells[:2], cells[1] | {"source": "add("}]


def skips_the_test(cells):
    """The hidden test fails, and then the kernel is asked what it remembers."""
    cells[2]["source"] = "import sys"
    cells += map(code, QUOTES)


def draws(cells):
    """Neither cell draws again what it drew in the student's Jupyter."""
    html = {"text/html": f'<img src="data:image/png;base64,html{PNG}" width="640">'}
    cells.append(code("%matplotlib notebook") | {"outputs": [{"data": html}]})
    fails = f"display({{'image/png': '{PNG}'}}, raw=True)\nopen('mine.csv')"
    cells.append(code(fails) | {"outputs": [{"data": {"image/png": f"file{PNG}"}}]})


CLASS = {  # student: what they hand in, their score, and a word of their row's problem
    "=Zoë": ({"change": writes_everywhere}, 2, ""),
    "colab": ({"change": as_colab}, 2, ""),
    "rearranges": ({"change": rearranges}, 2, "cell seed was edited"),
    "visible only": (
        {"answer": CHEAT, "change": skips_the_test},
        0,
        "edited",
    ),
    "reuses names": ({"answer": "add = seed.__add__\nfrom random import seed\nsum = 0"}, 2, ""),
    "own seed": ({"answer": f"seed = 42\n{RIGHT}"}, 2, ""),  # which only the first try passes
    "deleted": ({"change": lambda c: [c.pop(2), c.pop()]}, 2, "cell check was deleted"),
    "raises": ({"answer": "def add(x):\n    y = x\n    return y / 0", "change": draws}, 0, ""),
    "missing": ({"name": "notes.txt"}, 0, "missing: there is only notes.txt"),
    "corrupt": ({"change": lambda c: c.append(None)}, 0, "corrupt"),
    "loops": ({"answer": f"{RIGHT}\nwhile True: __import__('time').sleep(1)"}, 2, "timed out"),
    "will not stop": (
        {"answer": STUBBORN.replace("pass", "__import__('time').sleep(1)", 1)},
        0,
        "timed out",
    ),
    "crashes": ({"answer": RIGHT + "\nimport os; os._exit(0)"}, 0, "kernel died"),
}


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    task = marked(v4.new_markdown_cell(QUESTION), "essay", 4)
    task.metadata.nbgrader.update(grade=False, task=True)
    copy = make(folder, 5, more=[task])
    for student, (options, *_) in CLASS.items():
        hand_in(folder, student, copy, **options)
    before = snapshot(folder / "in")
    rows = by_student(grade(folder, "--timeout", "4"))
    assert snapshot(folder / "in") == before
    return folder, rows


@pytest.mark.parametrize("student", CLASS)
def test_a_mishap_stays_in_its_own_row(term, student):
    folder, rows = term
    row, (_, score, problem) = rows[student.replace("=", "'=")], CLASS[student]
    assert (row["score"], row["max_score"], row["manual_max"]) == (str(score), "2", "7")
    assert problem in row["problem"] if problem else not row["problem"]
    assert f"Tests: {score} of 2" in page_of(folder, student)
    assert "add(7)" not in page_of(folder, student)  # the hidden test


def test_all_that_a_student_wrote_is_seen_and_stays_text(term):
    folder, rows = term
    written = (
        f"'=2+2, **so** $1-x$ {SCRIPT} | ## The essay Say why sums commute. Under it. | [picture]"
    )
    assert rows["'=Zoë"]["written_answer"] == written
    page = page_of(folder, "=Zoë")
    for part in ("<strong>so</strong>", "<math", "&lt;script&gt;alert", "Under it.", PNG):
        assert part in page
    assert "<script" not in page
    assert "No answer" not in page


def test_an_answer_without_its_cells_marks_is_seen(term):
    folder, rows = term
    assert rows["colab"]["written_answer"] == "Pasted [picture]"
    assert PNG in page_of(folder, "colab")
    assert "No answer. Up to 4" in page_of(folder, "colab")


def test_what_a_cell_shows_is_seen_up_to_the_limits(term):
    page = page_of(term[0], "=Zoë")
    shown = [" ".join(map(str, range(30))), "<td>1296</td>", "quotes the tests", "2401"]
    shown += ["x" * 19_000, ">1018<", "The rest is left out"]
    assert sorted(shown, key=page.index) == shown
    assert not any(part in page for part in ("A WARNING", "x" * 20_001, ">1019<"))


def test_a_saved_picture_is_shown_where_the_rerun_draws_none_or_fails(term):
    page = page_of(term[0], "raises")
    shown = ["code again drew none", f"base64,html{PNG}", "code again failed", f"base64,file{PNG}"]
    assert sorted(shown, key=page.index) == shown


def test_neither_the_history_nor_a_traceback_quotes_a_hidden_test(term):
    assert page_of(term[0], "visible only").count("because it quotes the tests") == 2


def test_an_error_names_its_line(term):
    words = "division by zero\nAt line 3 of your code in the notebook: return y / 0"
    assert words in page_of(term[0], "raises")


def test_the_summary(term):
    page = " ".join((term[0] / "out/returns/summary.html").read_text("utf-8").split())
    assert "11 graded, and 2 missing" in page
    assert "median score in the tests is 2." in page
    assert "<td>4</td><td>This test was not run. (2)</td>" in page
    assert '<a href="../feedback/will%20not%20stop/sums.html">' in page


def test_canvas_gets_the_page_as_a_notebook(term):
    folder, _ = term
    with zipfile.ZipFile(folder / "canvas.zip", "w") as archive:
        archive.write(folder / "in/=Zoë/sums/sums.ipynb", "zoe_111_9001_x.ipynb")
    out = folder / "copy"
    shutil.copytree(folder / "out", out / "out")
    grade(out, "--timeout", "4", source="../canvas.zip")
    with zipfile.ZipFile(out / "out/returns/sums/submissions.zip") as archive:
        notebook = nbformat.from_dict(json.loads(archive.read("zoe_111_9001_x.ipynb")))
    nbformat.validate(notebook)
    shown = notebook.cells[0].outputs[0].data["text/html"]
    assert "Tests: 2 of 2" in shown
    assert shown in page_of(out, "zoe (id 111)")
