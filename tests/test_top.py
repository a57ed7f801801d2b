import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg


@pytest.mark.parametrize(
    ("top", "k", "ends"),
    [
        ([0.5, 0.2, 0.08], 10, (1.443441, 1.631728)),
        ([0.08, 0.5, 0.2], 50_257, (1.443441, 3.585094)),
        ([0.7, 0.2], 1000, (0.801819, 1.492394)),
        ([], 8, (0, np.log(8))),
        ([0, 0], 8, (0, np.log(8))),
        ([0.9991, 0], 50_257, (0.007211, 0.016954)),
        ([0.5, 0.5, 0], 10**15, (np.log(2), np.log(2))),
    ],
)
def test_known_values(top, k, ends):
    assert eg.entropy_from_top(top, k=k) == approx(ends, abs=5e-7)


@given(st.lists(st.integers(0, 40), min_size=2, max_size=9).filter(any), st.data())
def test_the_ends_are_those_of_the_intervals_written_out_and_hold_the_truth(weights, data):
    p, K = np.sort(eg.empirical(weights))[::-1], len(weights)
    m = data.draw(st.integers(1, K))
    lower, upper = np.r_[p[:m], np.zeros(K - m)], np.r_[p[:m], np.full(K - m, p[m - 1])]
    intervals = eg.Intervals(lower, upper)
    low, high = eg.entropy_from_top(data.draw(st.permutations(p[:m].tolist())), k=K)
    assert (low, high) == approx((eg.min_entropy(intervals), eg.max_entropy(intervals)), abs=1e-12)
    assert low - 1e-12 <= scipy.stats.entropy(p) <= high + 1e-12


@given(st.lists(st.integers(1, 10**4), min_size=2, max_size=9), st.data())
def test_lists_of_every_length_are_one_batch_since_padding_changes_nothing(weights, data):
    p, K = np.sort(eg.empirical(weights))[::-1].tolist(), len(weights)
    padded = [data.draw(st.permutations(p[:m] + [0] * (K + 2 - m))) for m in range(K + 1)]
    alone = [eg.entropy_from_top(p[:m], k=K) for m in range(K + 1)]
    assert np.transpose(eg.entropy_from_top(padded, k=K)) == approx(np.array(alone), abs=1e-12)


def test_a_batch_in_bits():
    top = np.sort(np.random.default_rng(0).dirichlet(np.ones(50), (2, 9000)))[..., -5:]
    low, high = eg.entropy_from_top(top, k=50, base=2)
    assert low.shape == high.shape == (2, 9000)
    alone = eg.entropy_from_top(top[1, -1], k=50)
    assert [type(end) for end in alone] == [float, float]
    assert (low[1, -1], high[1, -1]) == approx(alone / np.log(2))


def test_a_servers_rounding_is_allowed_for():
    assert eg.entropy_from_top([0.7502, 0.25], k=50_257) == approx([eg.entropy([3, 1])] * 2, 1e-3)


@pytest.mark.parametrize(
    ("top", "k", "cause"),
    [
        ([-0.7, -1.6], 100, "logarithms"),
        ([0.0, -np.inf], 100, "logarithms"),
        ([[0.5, 0.2], [0.7, 0.31]], 100, r"more than 1 \(row 1\)"),
        ([0.5, 0.1], 5, "cannot hold the rest"),
        ([0.5, 0.1, 0], 5, "cannot hold the rest"),
        ([[0.5, 0], [0, np.nan]], 100, r"NaN \(row 1\)"),
        (0.5, 100, "a list"),
        ([0.5, 0.2], 2, "cannot hold the rest"),
        ([0.5, np.nan], 100, "NaN"),
        ([0.5, 0.3, 0.2], 2, "up to k = 2"),
    ],
)
def test_what_is_no_top_of_a_distribution_is_refused(top, k, cause):
    with pytest.raises(eg.InputError, match=cause):
        eg.entropy_from_top(top, k=k)
