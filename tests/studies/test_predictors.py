"""Each predictor against its definition, written class by class with no shared code."""

import math
from collections import Counter
from statistics import linear_regression

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from epigap.studies.predictors import BASELINES, maximisers
from tests import oracle, strategies

samples = st.lists(st.integers(0, 3) | st.integers(0, 30), min_size=2, max_size=15).filter(
    lambda n: sum(n) > 1
)
# Enough rare classes for Simple Good-Turing to trust the raw f(r) at first.
LARGE = np.repeat([0, 1, 2, 3, 4, 5, 7, 30], [500, 900, 600, 30, 60, 5, 3, 1]).tolist()


def by_class(predict, n):
    d = np.array(sorted({0, *n}), float)
    return predict(d, np.array([n.count(x) for x in d], float))[..., d.searchsorted(n)]


def additive(n, alpha):
    return [1 / len(n) if alpha == math.inf else (x + alpha) / (sum(n) + alpha * len(n)) for x in n]


def discounting(n, delta):
    freed = sum(min(x, delta) for x in n)
    return [(max(x - delta, 0) + freed / len(n)) / sum(n) for x in n]


def held_out_loss(predict, n, parameter):
    loss = 0
    for i in np.flatnonzero(n):
        q = predict([x - (j == i) for j, x in enumerate(n)], parameter)[i]
        loss -= n[i] * math.log(q) if q else -math.inf
    return loss


def simple_good_turing(n):
    f = Counter(x for x in n if x)
    rs, Z = sorted(f), []
    for j, r in enumerate(rs):
        before = rs[j - 1] if j else 0
        after = rs[j + 1] if r != rs[-1] else 2 * r - before
        Z.append(f[r] / (0.5 * (after - before)))
    b, a = linear_regression(np.log(rs), np.log(Z)) if len(rs) > 1 else (0, 0)
    star, raw = {}, []
    for j, r in enumerate(rs):
        x = (r + 1) * f[r + 1] / f[r]
        y = (r + 1) * math.exp(a + b * math.log(r + 1)) / math.exp(a + b * math.log(r))
        variance = (r + 1) ** 2 * f[r + 1] / f[r] ** 2 * (1 + f[r + 1] / f[r])
        if len(raw) == j and f[r + 1] and abs(x - y) > 1.96 * math.sqrt(variance):
            raw.append(r)
        star[r] = x if r in raw else y
    unseen, total = f[1] / sum(n) if 0 in n else 0, sum(star[x] for x in n if x)
    return [(1 - unseen) * star[x] / total if x else unseen / n.count(0) for x in n], raw


@given(samples, st.lists(strategies.models, min_size=1, max_size=3))
def test_maximisers_match_rational_arithmetic(n, models):
    exact = [oracle.maximiser(*oracle.bounds(n, model)) for model in models]
    found = by_class(lambda d, m: maximisers(d, m, models), n)
    assert found == pytest.approx(np.array(exact, float), abs=1e-12)


@given(samples)
def test_fixed_additive_smoothing(n):
    assert by_class(BASELINES["Laplace"], n) == pytest.approx(additive(n, 1))
    assert by_class(BASELINES["Krichevsky-Trofimov"], n) == pytest.approx(additive(n, 0.5))


@given(samples)
@example([1, 1, 0])
@example([5, 0])
def test_no_alpha_has_a_lower_held_out_loss(n):
    q = by_class(BASELINES["additive, tuned"], n)
    top, low = np.argmax(n), np.argmin(n)
    step = (q[top] - q[low]) / max(n[top] - n[low], 1)  # 1 / (N + Kα)
    alpha = max(q[low] / step - n[low], 0) if step > 1e-14 else math.inf
    assert q == pytest.approx(additive(n, alpha), abs=1e-9)
    rivals = [held_out_loss(additive, n, x) for x in [0, *np.geomspace(1e-3, 1e4, 22), math.inf]]
    assert held_out_loss(additive, n, alpha) <= min(rivals) + 1e-9


@given(samples)
@example([1, 1])
@example([5])
def test_no_delta_has_a_lower_held_out_loss(n):
    n = [*n, 0]  # an unseen class shows which δ was chosen
    q = by_class(BASELINES["discounting, tuned"], n)
    delta = q[-1] * sum(n) * len(n) / np.count_nonzero(n)
    assert 0 <= delta <= 1 + 1e-12
    assert q == pytest.approx(discounting(n, delta), abs=1e-12)
    rivals = [held_out_loss(discounting, n, x) for x in np.linspace(0, 1, 21)]
    assert held_out_loss(discounting, n, delta) <= min(rivals) + 1e-9


@given(samples)
def test_discounting_changes_nothing_once_every_class_is_seen(n):
    n = [x + 1 for x in n]
    assert by_class(BASELINES["discounting, tuned"], n) == pytest.approx(additive(n, 0))


@given(samples)
@example(LARGE)
def test_simple_good_turing(n):
    assert by_class(BASELINES["Good-Turing, simple"], n) == pytest.approx(simple_good_turing(n)[0])


def test_the_large_sample_uses_both_of_its_estimates():
    assert 0 < len(simple_good_turing(LARGE)[1]) < len(set(LARGE) - {0})


@given(samples)
@example(LARGE)
def test_hybrid_good_turing(n):
    f = Counter(n)
    weights = np.array([x if x > f[x + 1] else (x + 1) * (f[x + 1] + 1) / f[x] for x in n])
    q = by_class(BASELINES["Good-Turing, hybrid"], n)
    assert q == pytest.approx(weights / weights.sum())
    assert q.min() > 0
