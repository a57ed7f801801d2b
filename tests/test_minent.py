import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import epigap as eg
from tests import oracle, strategies


@given(strategies.intervals(classes=6))
def test_vertices_and_minimum_of_any_intervals(bounds):
    corners = oracle.vertices(bounds.lower, bounds.upper)
    assert sorted(map(tuple, eg.vertices(bounds))) == sorted(corners)
    assert eg.min_entropy(bounds) == approx(float(min(map(oracle.entropy, corners))), abs=1e-13)


@given(strategies.counts(classes=5), strategies.models)
def test_minimum_for_the_three_models(counts, model):
    corners = oracle.vertices(*oracle.bounds(counts, model))
    least = float(min(map(oracle.entropy, corners)))
    assert eg.min_entropy(model(counts)) == approx(least, abs=1e-12)


@given(strategies.counts(classes=5))
def test_rounding_neither_splits_nor_merges_vertices(counts):
    for model in eg.paper_models().values():
        expected = oracle.vertices(*oracle.bounds(counts, model))
        assert len(eg.vertices(model(counts))) == len(expected)


@pytest.mark.parametrize("K", [5000, 10**6])
def test_the_models_have_no_limit_on_classes(K):
    counts = np.full(K, 3)
    # Half the classes gain an observation at the expense of the other half.
    assert eg.min_entropy(eg.ANPIM()(counts)) == approx(
        eg.entropy(np.repeat([4, 2], K // 2)), abs=1e-12
    )
    assert eg.min_entropy(eg.IDM(2)(counts).tightened()) == approx(
        eg.entropy([5, *counts[1:]]), abs=1e-12
    )


def test_a_batch_is_its_rows():
    bounds = strategies.random_intervals(np.random.default_rng(0), (2, 20, 5))
    from_vertices = [[eg.entropy(v).min() for v in row] for row in eg.vertices(bounds)]
    assert eg.min_entropy(bounds) == approx(np.array(from_vertices), abs=1e-13)


@pytest.mark.parametrize("use", [eg.min_entropy, eg.vertices])
def test_an_exponential_search_is_refused(use):
    with pytest.raises(ValueError, match="limit is 20 classes"):
        use(strategies.random_intervals(np.random.default_rng(0), (21,)))
