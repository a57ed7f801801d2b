"""The interval's coverage is computed exactly, over every sample that a population can give."""

from collections import Counter
from itertools import combinations

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import entropy, multinomial

import epigap as eg
from epigap.data import gap_table, read_counts
from tests import strategies


def every_sample(N, K):
    bars = np.array(list(combinations(range(N + K - 1), K - 1)))
    return np.diff(bars, prepend=-1, append=N + K - 1) - 1


def fano_distribution(x, K):
    return np.r_[1 - x, np.full(K - 1, x / (K - 1))]


def populations(K):
    """The worst cases of the proof, some with classes that never occur, and random ones."""
    rng = np.random.default_rng(K)
    yield from (fano_distribution(x, K) for x in np.linspace(0, 1 - 1 / K, 15))
    yield from (eg.empirical([1] * seen, k=K) for seen in range(1, K))
    yield from (rng.dirichlet(np.full(K, alpha)) for alpha in [0.2, 1, 10] * 5)


@pytest.mark.parametrize(("N", "K"), [(1, 2), (3, 5), (200, 2), (60, 3), (20, 4), (7, 8)])
@pytest.mark.parametrize("level", [0.1, 0.8, 0.99])
def test_each_end_misses_no_more_often_than_it_may(N, K, level):
    samples = every_sample(N, K)
    low, high = eg.entropy_interval(samples, level, k=np.shape(samples)[-1])
    for p in populations(K):
        chance, H = multinomial.pmf(samples, N, p), entropy(p)
        assert chance.sum() == approx(1)
        assert chance[low > H + 1e-15].sum() <= (1 - level) / 2
        assert chance[high < H - 1e-15].sum() <= (1 - level) / 2


@given(strategies.counts(most=1000), st.floats(0.05, 8))
def test_fanos_distribution_has_the_greatest_sum_of_powers(n, beta):
    p, K = eg.empirical(n), len(n)
    uniform = 1 - 1 / K
    H = min(entropy(p), entropy(fano_distribution(uniform, K)))
    x = brentq(lambda x: entropy(fano_distribution(x, K)) - H, 0, uniform, xtol=1e-18)
    assert (p**beta).sum() <= (fano_distribution(x, K) ** beta).sum() * (1 + 1e-9)


@mpmath.workdps(50)
def exact_interval(n, level, K):
    """The recipe of docs/inference.md, to 50 digits."""
    N, log, top = sum(n), mpmath.log, 1 - mpmath.mpf(1) / K
    c = log(2 / (1 - mpmath.mpf(level))) / N

    def fano(e):
        return -e * log(e) - (1 - e) * log(1 - e) + e * log(K - 1)

    def kl(e, x):
        return e * log(e / x) + (1 - e) * log((1 - e) / (1 - x))

    def first(holds, low, high):
        for _ in range(120):
            middle = (low + high) / 2
            low, high = (low, middle) if holds(middle) else (middle, high)
        return high

    H = -sum(m * log(mpmath.mpf(m) / N) for m in n if m) / N
    priors = (mpmath.mpf(1) / 2, mpmath.mpf(1) / K)
    Q = sum(mpmath.fprod(mpmath.rf(a, m) for m in n) / mpmath.rf(K * a, N) for a in priors) / 2
    e, f = (first(lambda x, h=h: fano(x) >= h, 0, top) for h in (H, -log(Q) / N))
    ends = first(lambda x: kl(e, x) <= c, 0, e), first(lambda x: kl(f, x) > c, f, top)
    return [float(fano(x)) for x in ends]


@pytest.mark.parametrize(
    ("n", "k"),
    [
        ([25, 5], 4),
        ([30], 3),
        ([25, 5], 199),
        ([25, 5], 200),
        ([1] * 5000, 10**15),
        ([700, 200, 90, 1], 10**6),
        ([9 * 10**11, 10**11], 3),
        ([4 * 10**15, 10**15], 10**12),
    ],
)
def test_the_ends_keep_their_digits_at_any_size(n, k):
    assert eg.entropy_interval(n, 0.9, k=k) == approx(exact_interval(n, 0.9, k), abs=1e-10)


@settings(max_examples=30)
@given(strategies.counts(), st.floats(0.01, 0.98))
def test_the_interval_holds_the_samples_entropy_and_grows_with_the_level(n, level):
    (low, high), (lower, higher) = (eg.entropy_interval(n, x, k=len(n)) for x in (level, 0.99))
    assert 0 <= lower <= low <= eg.entropy(n) <= high + 1e-15
    assert high <= higher <= np.log(len(n))


def test_every_kind_of_counts_gives_the_same_interval():
    one = eg.entropy_interval([25, 5, 0, 0], k=4)
    assert [type(end) for end in one] == [float, float]
    assert eg.entropy_interval({"cat": 25, "dog": 5}, k=4) == approx(one)
    assert eg.entropy_interval([25, 5, 0, 0], k=4, base=2) == approx(one / np.log(2))
    table = np.array([[1, 1, 1, 9], [0, 5, 0, 25]])
    for batch in (table, scipy.sparse.csr_array(table)):
        low, high = eg.entropy_interval(batch, k=4)
        assert (low[1], high[1]) == approx(one)


@pytest.mark.parametrize("level", [0, 1, 95, -0.5, np.nan, "0.95", [0.9, 0.95]])
def test_a_bad_level(level):
    with pytest.raises(eg.InputError, match="level"):
        eg.entropy_interval([9, 1], level, k=2)


def test_proportions_have_no_interval():
    with pytest.raises(eg.InputError, match="not proportions"):
        eg.entropy_interval([0.9, 0.1], k=2)


@pytest.mark.parametrize(
    "counts",
    [
        [25, 5],
        [1, 1, 0],
        {"cat": 9, "dog": 2},
        [[9, 2], [0, 4]],
        pd.DataFrame({"cat": [9], "dog": [0]}),
        scipy.sparse.csr_array([[9, 0, 2]]),
    ],
)
@pytest.mark.parametrize("function", [eg.entropy_interval, gap_table])
def test_no_counts_stand_in_for_k(function, counts):
    with pytest.raises(eg.InputError, match="needs k, the number of all classes"):
        function(counts, level=0.95)


def test_a_frame_has_a_k_only_if_it_was_read_with_one(tmp_path):
    (file := tmp_path / "trees.csv").write_text("site,oak,ash\nnorth,25,5\n")
    with pytest.raises(eg.InputError, match="needs k"):
        eg.entropy_interval(read_counts(file, classes_in="columns"))
    counts = read_counts(file, classes_in="columns", k=40)
    exact = exact_interval([25, 5], 0.95, 40)
    assert np.ravel(eg.entropy_interval(counts)) == approx(exact)
    assert list(gap_table(counts, level=0.95).loc[0, "entropy_low":]) == approx(exact)


def test_a_generous_k_only_widens_the_interval():
    zipf = eg.empirical(1 / np.arange(1, 301))
    tally = Counter(np.random.default_rng(0).choice(300, 100, p=zipf))
    (low, high), (lower, higher) = (eg.entropy_interval(tally, k=k) for k in (300, 10**6))
    assert lower < low < eg.entropy(zipf) < high < higher
