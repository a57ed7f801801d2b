from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pytest import approx

import epigap as eg
from tests import oracle, strategies


@given(strategies.beliefs(classes=6))
def test_the_maximiser_is_the_one_found_over_all_subsets(belief):
    best = oracle.belief_maximiser(belief)
    assert eg.max_entropy_distribution(belief) == approx(np.array(best, float), abs=1e-15)
    with eg.without_shortcuts():
        assert eg.max_entropy(belief) == approx(float(oracle.entropy(best)), abs=1e-9)


@given(strategies.beliefs(classes=4))
def test_the_center_is_the_mean_over_all_orders(belief):
    assert belief.center == approx(np.mean(list(oracle.belief_vertices(belief)), 0))
    assert eg.hartley(belief) <= eg.max_entropy(belief) + 1e-12


def test_a_hundred_classes_by_flows_and_by_the_general_route():
    rng = np.random.default_rng(0)
    focal = (tuple(rng.choice(100, rng.integers(1, 6), replace=False)) for _ in range(300))
    belief = eg.Belief({classes: rng.random() for classes in focal}, 100)
    with eg.without_shortcuts():
        plain = eg.max_entropy(belief)
    assert eg.max_entropy(belief) == approx(plain, abs=1e-9)


def test_pairs_are_levelled_within_themselves_and_their_envelope_is_not():
    pairs = eg.Belief({(0, 1): 9, (2, 3): 1})
    assert eg.max_entropy(pairs) == approx(eg.entropy([9, 9, 1, 1]))
    assert eg.max_entropy(pairs.envelope()) == approx(eg.entropy([4, 4, 1, 1]))
    assert eg.hartley(pairs, base=2) == approx(1)


def test_answers_are_counted_in_any_order_and_classes_keep_their_names():
    answers = Counter([("cat", "dog"), ("dog", "cat"), "cat", ("cat",)])
    votes = eg.Belief(answers, classes=["fox", "dog", "cat"])
    assert votes.center.tolist() == [0, 0.25, 0.75]
    assert (votes.lower_probability("cat"), votes.upper_probability({"dog", "fox"})) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("masses", "classes", "cause"),
    [
        ({("a",): 1, (): 1}, "ab", "at least one class"),
        ({("a", "c"): 1}, "ab", "'c' is not among"),
        ({"ab": 1}, "ab", "as a tuple"),
        ({"a or b": 1, "a": 2}, None, "one class or several"),
        ({("a", 1): 1}, None, "give their order"),
        ({("a",): -1}, "ab", "negative"),
        ({("a",): [1, np.nan]}, "ab", r"finite \(row 1\)"),
        ({("a",): 0}, "ab", "less than 1"),
        ({("a",): [1, 2], ("b",): [1, 2, 3]}, "ab", "one shape"),
        ({("a",): 1}, "aba", "each once"),
        ([0.5, 0.5], 2, "must map"),
    ],
)
def test_bad_masses(masses, classes, cause):
    with pytest.raises(eg.InputError, match=cause):
        eg.Belief(masses, classes)


def test_masses_in_pandas_gain_no_class():
    masses = {("a", "b"): 2, ("a",): 3, ("c",): 1}
    for table in (pd.Series(masses), pd.DataFrame({key: [m] for key, m in masses.items()})):
        belief = eg.Belief(table)
        assert belief.classes == ("a", "b", "c")
        assert belief.center.ravel() == approx([4 / 6, 1 / 6, 1 / 6])


def test_a_number_of_classes_may_be_written_as_a_float():
    assert len(eg.Belief({(0,): 1}, classes=1e3).classes) == 1000
    with pytest.raises(eg.InputError, match="whole"):
        eg.Belief({(0,): 1}, classes=2.5)


@pytest.mark.parametrize("kind", [np.int64, np.uint8, float])
def test_numbers_of_any_type_sort_together(kind):
    belief = eg.Belief({(0,): 5, (1,): 3, (kind(2),): 2})
    assert (belief.classes, belief.center.tolist()) == ((0, 1, 2), [0.5, 0.3, 0.2])
    assert eg.Belief({("b", np.str_("c"), np.str_("a")): 1}).classes == ("a", "b", "c")


@pytest.mark.parametrize("classes", [10**9, range(10**30)])
def test_too_many_classes_are_refused(classes):
    with pytest.raises(eg.InputError, match="at most 10,000,000 classes"):
        eg.Belief({(0,): 1}, classes=classes)


@given(strategies.beliefs(classes=5))
def test_the_least_entropy_is_that_of_the_best_order(belief):
    least = min(map(oracle.entropy, oracle.belief_vertices(belief)))
    assert eg.min_entropy(belief) == approx(float(least), abs=1e-13)


def test_the_least_entropy_of_a_batch_of_beliefs():
    n = np.random.default_rng(0).integers(1, 9, (2, 3, 14))
    idm = eg.Belief({i: n[..., i] for i in range(14)} | {tuple(range(14)): 2})
    assert eg.min_entropy(idm) == approx(eg.min_entropy(eg.IDM(2)(n)), abs=1e-13)


def test_mass_that_is_left_over_is_refused_and_counts_are_rescaled():
    with pytest.raises(eg.InputError, match="group of all classes"):
        eg.Belief({("a",): 0.3, ("b",): 0.1}, "abc")
    assert eg.Belief({("a",): 3, ("b",): 1}, "abc").lower_probability(["a"]) == 0.75
