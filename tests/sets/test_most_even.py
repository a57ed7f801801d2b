"""A user's own formula for the most even member is checked, and never inherited wrongly."""

import numpy as np
import pytest
from pytest import approx

import epigap as eg
from epigap.sets import search
from tests.sets.kinds import Mixture

CENTER = np.array([[0.9, 0.1, 0], [0.5, 0.3, 0.2]])
GAPS = eg.entropy_gap(CENTER, eg.Contamination(0.1))


class Solved(Mixture):
    def contains(self, p):
        return (p >= (1 - self.epsilon) * self.center - 1e-12).all(-1)

    def most_even(self):
        return eg.Contamination(self.epsilon)(self.center).most_even()


def test_a_right_formula_needs_no_search(monkeypatch):
    monkeypatch.delattr(search, "search")
    assert eg.entropy_gap(Solved(CENTER, 0.1)) == approx(GAPS, abs=1e-14)
    with eg.without_shortcuts(), pytest.raises(NameError):
        eg.entropy_gap(Solved(CENTER, 0.1))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (np.full((2, 3), 1 / 3), r"does not contain \(row 0\)"),
        (np.array([[0.81, 0.095, 0.095], [0.5, 0.3, 0.2]]), r"not the most even \(row 1\)"),
        (np.array([0.81, 0.1, 0.09]), "shape"),
        (2 * CENTER, "sum to 1"),
    ],
)
def test_a_wrong_formula_is_an_error(answer, cause):
    wrong = type("Wrong", (Solved,), {"most_even": lambda self: answer})
    with pytest.raises(eg.InputError, match=f"Wrong.most_even.*{cause}"):
        eg.max_entropy(wrong(CENTER, 0.1))


def test_a_formula_needs_contains():
    unchecked = type("Unchecked", (Mixture,), {"most_even": Solved.most_even})
    with pytest.raises(eg.InputError, match="contains"):
        eg.max_entropy(unchecked(CENTER, 0.1))


class Halved:
    """Shrinks any set halfway to its center."""

    def maximizer(self, f):
        return (super().maximizer(f) + self.center) / 2


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (Solved, {"center": [0.9, 0.1], "epsilon": 2 / 9}),
        (eg.Intervals, {"lower": [0.7, 0.1], "upper": [0.9, 0.3], "center": [0.9, 0.1]}),
        (eg.Hull, {"members": [[0.7, 0.3], [0.9, 0.1]], "center": [0.9, 0.1]}),
        (eg.Belief, {"masses": {(0,): 7, (0, 1): 2, (1,): 1}}),
    ],
)
def test_a_subclass_that_changes_its_set_inherits_no_formula(kind, arguments):
    if kind is Solved:
        arguments = arguments | {"center": np.array(arguments["center"])}
    smaller = type("Smaller", (Halved, kind), {})(**arguments)
    least = (0.7 + smaller.center[0]) / 2
    assert smaller.most_even() == approx([least, 1 - least], abs=1e-8)
    assert eg.max_entropy(smaller) == approx(eg.entropy([least, 1 - least]), abs=1e-9)
    assert smaller.envelope().lower[0] == approx(least)
    assert kind is Solved or smaller.contains is None
    with pytest.raises(eg.InputError, match="no exact method"):
        eg.min_entropy(smaller)
