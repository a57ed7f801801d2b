"""Right work passes a hidden test whatever names it reuses. Cells run in this process."""

import builtins

import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import v4

from epigap.classroom.course.releases import Release, is_test
from epigap.classroom.grade.assembly import assemble
from epigap.classroom.grade.reused_names import rename_in_tests
from epigap.classroom.grade.submission import read_cell
from tests.classroom.course import marked

RIGHT = "def double(x):\n    return 2 * x\n"
TEST = """\
assert double(1) == 2
# BEGIN HIDDEN TESTS
import os.path
from math import fsum as add
H, calls = seed + 1, []
def wanted(x, seed=seed):
    calls.append(x)
    return sum([x, x]) + 0 * seed
assert [double(i) for i in range(H)] == [wanted(i, seed=1) for i in range(H)]
assert len(calls) == H == 8 and add([1]) and os.path and "range(" in "range(H)" and dict(H=1)["H"]
# END HIDDEN TESTS"""


def assembled(answer, model=RIGHT):
    cells = [
        marked(v4.new_code_cell("seed: int = 7"), "seed"),
        marked(v4.new_code_cell(model), "double", solution=True),
        marked(v4.new_code_cell(TEST), "check", 1),
    ]
    release = Release("sums", "7-0123abcd", v4.new_notebook(cells=cells), {})
    copy = [read_cell(cell) for cell in release.student.cells]
    copy[1] = copy[1]._replace(source=answer)
    cells = assemble(copy, release, [])
    rename_in_tests(cells, release)
    return cells


def run(cells):
    names = {"__builtin__": builtins}
    for cell in cells:
        exec(TransformerManager().transform_cell(cell.source), names)


@pytest.mark.parametrize(
    "answer",
    [
        RIGHT + "range = sum = None",
        RIGHT + "from random import seed",
        RIGHT + "from random import *",
        RIGHT + "import os, math as add",
        RIGHT + "if False:\n    !pip install numpy\nsum = 0",
        "seed = 2\ndouble = lambda x: seed * x",
        *(f"{name} = lambda x: 2 * x\ndouble = lambda x: {name}(x)" for name in ("H", "wanted")),
        "calls = 2\ndouble = lambda x: calls * x",
    ],
)
def test_only_the_answer_decides(answer):
    run(assembled(answer))
    with pytest.raises(AssertionError):
        run(assembled(answer + "\ndouble = lambda x: x + 1"))  # which passes the visible check


@pytest.mark.parametrize(
    ("answer", "model"),
    [(RIGHT + "mine = range(3)", RIGHT), ("sum = 0", "def sum(x): ..."), ("range = (", RIGHT)],
)
def test_a_test_runs_as_it_was_written_unless_its_name_was_taken(answer, model):
    assert [cell.source for cell in assembled(answer, model) if is_test(cell)] == [TEST]
