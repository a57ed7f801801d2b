"""choose_s against its definition: every observation left out in turn, at many values of s."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement

import mpmath
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg
from tests import oracle

SMALL_SAMPLES = [
    n for K in (2, 3, 4) for n in combinations_with_replacement(range(7), K) if sum(n) > 1
]
samples = st.lists(st.integers(0, 3) | st.integers(0, 60), min_size=2, max_size=14).filter(
    lambda n: sum(n) > 1
)


def exact_loss(n, s):
    """Leave out every observation in turn, with rational probabilities and 50-digit logarithms."""
    total = 0
    for d in set(n) - {0}:
        i, rest = n.index(d), list(n)
        rest[i] -= 1
        p = oracle.maximiser(*oracle.bounds(rest, eg.IDM(s)))[i]
        total -= d * n.count(d) * mpmath.log(mpmath.mpf(p.numerator) / p.denominator)
    return total / sum(n)


def losses_on_a_grid(n, grid):
    """The same in floats, for many s at once."""
    n, s = np.array(n), grid[:, None, None]
    seen = np.flatnonzero(n)
    rest, N = n - np.eye(len(n))[seen], n.sum()
    p = eg.max_entropy_distribution(eg.Intervals(rest / (N - 1 + s), (rest + s) / (N - 1 + s)))
    with np.errstate(divide="ignore"):
        return -np.log(p[:, np.arange(len(seen)), seen]) @ n[seen] / N


def is_least_minimiser(n, s):
    top = len(n) * max(n) - sum(n) + 3  # by then every prediction is uniform
    grid = np.r_[np.linspace(0, top, 8 * min(top, 300) + 1), s * np.array([0.9, 0.999, 1.001, 1.1])]
    (ours,), others = losses_on_a_grid(n, np.array([s])), losses_on_a_grid(n, grid)
    return ours <= others.min() + 1e-13 and (others[grid < 0.99 * s] > ours + 1e-13).all()


def test_every_small_sample():
    assert [n for n in SMALL_SAMPLES if not is_least_minimiser(n, eg.choose_s(n))] == []


@given(samples)
def test_no_other_s_does_better(n):
    assert is_least_minimiser(n, eg.choose_s(n))


@pytest.mark.parametrize(
    "n", [[25, 5, 0, 0], [25, 5, 1, 1, 0, 0, 0], [9, 8, 7], [6, 4, 3, 2, 1, 0], [12, 3, 3, 2, 1]]
)
def test_no_other_s_does_better_in_exact_arithmetic(n):
    s = eg.choose_s(n)
    ours = exact_loss(n, s)
    others = [*np.arange(0, len(n) * max(n), 0.25), s * (1 - 1e-9), s * (1 + 1e-9)]
    # An s that is right to 1e-16 is within its square of the least loss.
    assert [x for x in others if exact_loss(n, x) < ours - 1e-28] == []
    assert [x for x in others if x < s and exact_loss(n, x) < ours + 1e-28] == []


@pytest.mark.parametrize("k", [10**3, 10**12])
@pytest.mark.parametrize("top", [30, 10**12])
def test_with_many_unseen_classes_the_odds_of_a_new_one_are_those_of_a_singleton(k, top):
    # The loss is −f log s + N log(N − 1 + s), and a constant, for f singletons.
    f, N = 3, top + 7 + 3
    assert eg.choose_s([top, 7, 1, 1, 1], k=k) == approx(Fraction(f * (N - 1), N - f), rel=1e-12)


def test_batches_mappings_and_sparse_rows_agree():
    rng = np.random.default_rng(0)
    n = rng.zipf(2, (2, 900, 40)).clip(0, 500) * (rng.random((2, 900, 40)) < rng.random((900, 1)))
    n[..., 3] += 2
    s = eg.choose_s(n, k=45)
    assert s[1, ::50] == approx([eg.choose_s(np.pad(row, (0, 5))) for row in n[1, ::50]])
    assert eg.choose_s(scipy.sparse.csr_array(n[1]), k=45) == approx(s[1])
    assert eg.choose_s(Counter("abracadabra"), k=26) == eg.choose_s([5, 2, 2, 1, 1] + [0] * 21)
    assert eg.choose_s(np.empty((0, 3))).shape == (0,)


@pytest.mark.parametrize(("row", "cause"), [([1, 0], "at least 2"), ([1.5, 3], "whole counts")])
def test_what_cannot_be_left_out(row, cause):
    with pytest.raises(eg.InputError, match=rf"{cause}.*\(row 1\)"):
        eg.choose_s([[2, 1], row])
