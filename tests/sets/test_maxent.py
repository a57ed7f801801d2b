import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from pytest import approx

import epigap as eg
from epigap.sets.water import most_even_within
from tests import oracle, strategies
from tests.benchmarks.peers import slsqp_max_entropy


@given(strategies.counts())
def test_entropy_agrees_with_scipy(counts):
    assert eg.entropy(counts, base=2) == approx(scipy.stats.entropy(counts, base=2), abs=1e-13)


@given(strategies.intervals())
def test_three_routes_to_the_maximiser_agree(bounds):
    best = oracle.maximiser(bounds.lower, bounds.upper)
    steps = list(eg.water_filling(bounds))
    assert eg.max_entropy_distribution(bounds) == approx(np.array(best, float), abs=1e-15)
    assert steps[-1].p == approx(np.array(best, float), abs=1e-12)
    assert eg.max_entropy(bounds) == approx(float(oracle.entropy(best)), abs=1e-13)
    assert [step.p.sum() + step.remaining for step in steps] == approx([1] * len(steps))


@pytest.mark.parametrize("K", [2, 3, 128, 129, 4000])
def test_arbitrary_intervals_match_the_oracle(K):
    bounds = strategies.random_intervals(np.random.default_rng(K), (3, K))
    expected = [
        oracle.entropy(oracle.maximiser(*b)) for b in zip(bounds.lower, bounds.upper, strict=True)
    ]
    assert eg.max_entropy(bounds) == approx(np.array(expected, float), abs=1e-12)


@given(strategies.intervals(classes=60))
def test_ties_and_flat_stretches_among_many_classes_match_the_oracle(bounds):
    best = oracle.maximiser(bounds.lower, bounds.upper)
    assert eg.max_entropy_distribution(bounds) == approx(np.array(best, float), abs=5e-15)


@pytest.mark.parametrize("K", [10, 50, 300])
def test_a_batch_may_mix_smooth_rows_with_steep_and_nearly_flat_ones(K):
    rng = np.random.default_rng(K)
    p = np.array([rng.dirichlet(np.full(K, alpha)) for alpha in [0.01, 0.1, 1, 100] * 5])
    width = np.repeat([1e-13, 1e-9, 1e-3, 0.3, 1], 4)[:, None] * rng.random(p.shape)
    lower, upper = (p - width).clip(0), (p + width[:, ::-1]).clip(0, 1)
    best = [oracle.maximiser(*b) for b in zip(lower, upper, strict=True)]
    bounds = eg.Intervals(lower, upper)
    assert eg.max_entropy_distribution(bounds) == approx(np.array(best, float), abs=5e-15)
    assert eg.max_entropy(bounds) == approx([float(oracle.entropy(b)) for b in best], abs=1e-12)


@pytest.mark.parametrize("K", [2, 3, 7, 20])
def test_a_general_solver_finds_the_same_maximum(K):
    bounds = strategies.random_intervals(np.random.default_rng(K), (5, K))
    assert eg.max_entropy(bounds) == approx(slsqp_max_entropy(bounds.lower, bounds.upper), abs=1e-7)


def test_the_steps_name_the_term_of_equation_16():
    steps = list(eg.water_filling(eg.Intervals([0.5, 0.125, 0], [1, 0.5, 0.1875])))
    assert [(step.limit, step.active, step.delta) for step in steps[1:]] == [
        ("next level", (2,), 0.125),
        ("upper bound", (1, 2), 0.0625),
        ("remaining mass", (1,), 0.125),
    ]


@given(strategies.counts(classes=6), strategies.models)
def test_a_class_may_stand_for_several_that_are_alike(counts, model):
    _, first, times = np.unique(counts, return_index=True, return_counts=True)
    bounds, best = model(counts), oracle.maximiser(*oracle.bounds(counts, model))
    p = most_even_within(bounds.lower[first], bounds.upper[first], times)
    assert p == approx(np.array(best, float)[first], abs=1e-14)
