"""The theorems on H* as a promised log loss, from docs/mathematics.md, in exact arithmetic."""

import math
from fractions import Fraction
from itertools import product

import mpmath
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import epigap as eg
from tests import oracle

samples = st.lists(st.integers(0, 2) | st.integers(0, 9), min_size=2, max_size=9).filter(any)


@st.composite
def with_a_population(draw, counts):
    n = draw(counts)
    near = st.tuples(*(st.integers(max(3 * x - 4, 0), 3 * x + 4) for x in n))
    weights = draw((near | st.tuples(*[st.integers(0, 9)] * len(n))).filter(any))
    return n, [Fraction(x, sum(weights)) for x in weights]


def maximiser(n):
    return oracle.maximiser(*oracle.bounds(n, eg.ANPIM()))


def repeated(n):
    return sum(x > 1 for x in n)


def discounted(n):
    """Take one from each class seen, and share it among the classes left with nothing."""
    seen, emptied = len(n) - n.count(0), len(n) - repeated(n)
    return [(Fraction(x - 1) if x > 1 else Fraction(seen, emptied)) / sum(n) for x in n]


def interpolated(n):
    return [(max(x - 1, 0) + Fraction(len(n) - n.count(0), len(n))) / sum(n) for x in n]


def log(x):
    return mpmath.log(x.numerator) - mpmath.log(x.denominator)


def log_sum(terms):
    """Σ a·log b, for fractions."""
    return mpmath.fsum(a.numerator * log(b) / a.denominator for a, b in terms if a)


def excess(p, q):
    return -log_sum(zip(p, q, strict=True)) - oracle.entropy(q)


sparse = samples.map(lambda n: n + [0] * max(repeated(n) - n.count(0), 0))


@given(samples.filter(lambda n: min(n) < 2))
@example([5, 0])  # as many repeated as unseen
@example([5, 3, 0])  # one more
@example([3, 1])  # none unseen
@example([2, 1])
@example([4, 4, 1])
def test_the_maximiser_is_discounting_exactly_when(n):
    f0, f1, f2 = map(n.count, range(3))
    condition = repeated(n) <= f0 or (f0 == f2 == 0 and repeated(n) <= f1)
    assert (maximiser(n) == discounted(n)) == condition


@given(samples)
def test_as_many_classes_as_observations_are_enough(n):
    n = n + [0] * max(sum(n) - len(n), 0)
    assert eg.max_entropy_distribution(eg.ANPIM()(n)) == pytest.approx(discounted(n), abs=1e-14)
    distance = sum(abs(a - b) for a, b in zip(maximiser(n), interpolated(n), strict=True)) / 2
    assert distance == Fraction(repeated(n) * (len(n) - n.count(0)), sum(n) * len(n))
    assert distance <= Fraction(sum(n), 4 * len(n))


@given(samples)
@example([1, 1, 0])
@example([3, 3])
@example([2, 2, 0, 0])
def test_it_is_interpolated_discounting_only_when_that_is_uniform(n):
    assert (maximiser(n) == interpolated(n)) == (max(n) == 1 or len(set(n)) == 1)


@given(with_a_population(samples), st.sampled_from([*eg.paper_models().values(), eg.IDM(7)]))
def test_the_excess_is_a_weighted_sum_of_broken_bounds(case, model):
    n, p = case
    lower, upper = oracle.bounds(n, model)
    q = oracle.maximiser(lower, upper)
    t = max(x for x, low in zip(q, lower, strict=True) if x > low) if q != lower else min(q)
    terms = [(low - x, low / t) for x, low in zip(p, lower, strict=True) if low > t]
    terms += [(x - high, t / high) for x, high in zip(p, upper, strict=True) if high < t]
    assert abs(excess(p, q) - log_sum(terms)) < 1e-40
    if all(low <= x <= high for low, x, high in zip(lower, p, upper, strict=True)):
        assert excess(p, q) < 1e-40


@given(with_a_population(sparse))
@example(([4, 0], [Fraction(3, 4), Fraction(1, 4)]))  # kept, with nothing to spare
@example(([4, 0], [Fraction(2, 3), Fraction(1, 3)]))  # broken
@example(([4, 1, 0], [Fraction(3, 5), Fraction(0), Fraction(2, 5)]))  # kept, from outside the set
def test_the_promise_holds_exactly_when(case):
    n, p = case
    level = Fraction(len(n) - n.count(0), len(n) - repeated(n))
    margin = log_sum(
        (share - Fraction(x - 1, sum(n)), (x - 1) / level)
        for x, share in zip(n, p, strict=True)
        if x > 1
    )
    assert (excess(p, maximiser(n)) < 1e-40) == (margin > -1e-40)
    assert abs(excess(p, maximiser(n)) + margin) < 1e-40


@given(samples)
def test_a_uniform_population_breaks_it_unless_the_maximiser_is_uniform(n):
    uniform = [Fraction(1, len(n))] * len(n)
    assert (excess(uniform, maximiser(n)) < 1e-40) == (maximiser(n) == uniform)


@given(with_a_population(sparse))
def test_classes_that_never_occur_move_the_excess_with_log_k(case):
    n, p = case
    more, emptied = 20, len(n) - repeated(n)
    rare_mass = sum(share for x, share in zip(n, p, strict=True) if x < 2)
    slope = rare_mass - Fraction(len(n) - n.count(0), sum(n))
    moved = excess(p + [0] * more, maximiser(n + [0] * more)) - excess(p, maximiser(n))
    assert abs(moved - log_sum([(slope, Fraction(emptied + more, emptied))])) < 1e-40


@given(st.lists(st.integers(0, 9), min_size=2, max_size=3).filter(any), st.integers(1, 6))
def test_the_rare_classes_mass_is_the_share_of_singletons_and_doubletons(weights, N):
    p = [Fraction(x, sum(weights)) for x in weights]

    def mean(statistic, size):
        total = 0
        for n in product(range(size + 1), repeat=len(p)):
            if sum(n) == size:
                chances = (x**i / math.factorial(i) for x, i in zip(p, n, strict=True))
                total += math.factorial(size) * math.prod(chances) * statistic(n)
        return total

    rare_mass = mean(lambda n: sum(x for x, i in zip(p, n, strict=True) if i < 2), N)
    assert rare_mass == mean(lambda n: n.count(1) + 2 * n.count(2), N + 1) / (N + 1)
