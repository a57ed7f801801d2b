"""Which names of a test are put out of a student's reach."""

import pytest
from nbformat import v4

from epigap.classroom.course.releases import Release
from epigap.classroom.grade.reused_names import stand_ins, with_stand_ins

TEST = 'assert "é sum(" not in f(max=x.max(), seed=seed) or sum(x) == max(x) is True  # sum'


def rewritten(teachers_code):
    cells = map(v4.new_code_cell, ["seed: int = 7", teachers_code, TEST])
    release = Release("sums", "7-0123abcd", v4.new_notebook(cells=list(cells)), {})
    return with_stand_ins(TEST, stand_ins(release))


def test_only_variables_are_replaced():
    assert rewritten("%matplotlib inline") == (
        'assert "é sum(" not in f(max=x.max(), seed=(7))'
        " or __builtin__.sum(x) == __builtin__.max(x) is True  # sum"
    )


@pytest.mark.parametrize(
    "code",
    [
        "def sum(x): ...",
        "%%time\nsum = 0",
        "del sum",
        "from math import fsum as sum",
        "from numpy import sum",
        "from numpy import *",
        "lambda sum: sum",
        "!ls",
    ],
)
def test_a_name_that_the_teacher_may_have_defined_is_left(code):
    assert " or sum(x)" in rewritten(code)


def test_a_seed_that_the_teacher_changes_is_left():
    assert "seed=seed" in rewritten("seed += 1")
