"""The four neighbourhoods, against their definitions, SLSQP and the general search."""

import pickle
from itertools import product

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize
from scipy.special import entr, rel_entr

import epigap as eg
from epigap.data import gap_table
from epigap.learn import CredalTreeClassifier
from tests import strategies

FAMILIES = [eg.TotalVariation, eg.PariMutuel, eg.OddsRatio, eg.KullbackLeibler]
each_family = pytest.mark.parametrize("family", FAMILIES)
sizes = st.sampled_from([0, 1e-9, 1e-3, 1 - 1e-9, 1]) | st.floats(0.01, 0.99)


def constraints(family, p_hat, size):
    """The set as the manual defines it: a function of p and a spare vector z, which must be ≥ 0."""
    return {
        eg.TotalVariation: lambda p, z: np.r_[z - p + p_hat, z, size - z.sum()],
        eg.PariMutuel: lambda p, z: (1 + size) * p_hat - p,
        eg.OddsRatio: lambda p, z: np.ravel(np.outer(p, p_hat) - (1 - size) * np.outer(p_hat, p)),
        eg.KullbackLeibler: lambda p, z: size - rel_entr(p, p_hat).sum(),
    }[family]


def slsqp(objective, family, p_hat, size):
    K, inside = len(p_hat), constraints(family, p_hat, size)
    may_grow = (p_hat > 0) | (family is eg.TotalVariation)
    found = minimize(
        lambda x: -objective(x[:K]),
        np.r_[p_hat, np.zeros(K)],
        method="SLSQP",
        bounds=[(0, float(grows)) for grows in may_grow] + [(0, 1)] * K,
        constraints=[
            {"type": "eq", "fun": lambda x: x[:K].sum() - 1},
            {"type": "ineq", "fun": lambda x: inside(x[:K], x[K:])},
        ],
        options={"ftol": 1e-13, "maxiter": 500},
    )
    return -found.fun


@each_family
@pytest.mark.parametrize("counts", [[9, 1], [24, 5, 1], [25, 5, 0, 0], [7, 7, 2, 2, 1, 0]])
@pytest.mark.parametrize("size", [0.02, 0.1, 0.6])
def test_slsqp_finds_the_same_entropy_and_expectation(family, counts, size):
    p_hat, f = eg.empirical(counts), np.cos(np.arange(len(counts)))
    H_star = slsqp(lambda p: entr(p).sum(), family, p_hat, size)
    assert eg.entropy_gap(counts, family(size)) == approx(H_star - entr(p_hat).sum(), abs=1e-6)
    greatest = slsqp(lambda p: p @ f, family, p_hat, size)
    assert family(size)(counts).upper_expectation(f) == approx(greatest, abs=1e-6)


@each_family
@given(counts=strategies.counts(classes=6), size=sizes)
def test_the_formula_the_set_and_the_search_agree(family, counts, size):
    credal_set, gap = family(size)(counts), eg.entropy_gap(counts, family(size))
    assert credal_set.contains(credal_set.most_even())
    assert eg.entropy_gap(credal_set) == approx(gap, abs=1e-12)
    searched = eg.entropy(eg.CredalSet.most_even(credal_set))
    assert searched - eg.entropy(counts) == approx(gap, abs=1e-9)


@each_family
@pytest.mark.parametrize(("K", "concentration"), list(product([3, 100, 3000], [0.01, 1, 1000])))
def test_gibbs_bound_closes_over_many_orders_of_magnitude(family, K, concentration):
    p = np.random.default_rng(K).dirichlet(np.full(K, concentration), 4)
    p[p < 1e-200] = 0
    for size in (1e-6, 0.1, 0.999):
        credal_set = family(size)(p)
        best = credal_set.most_even()
        assert credal_set.contains(best).all()
        bound = credal_set.upper_expectation(-np.log(best.clip(1e-300)))
        assert bound == approx(eg.entropy(p) + eg.entropy_gap(p, family(size)), abs=1e-9)


@each_family
@given(counts=strategies.counts(classes=5), size=sizes)
def test_the_envelope_and_the_undominated_classes_are_the_definitions(family, counts, size):
    credal_set = family(size)(counts)
    quick, plain = credal_set.envelope(), eg.CredalSet.envelope(credal_set)
    assert np.r_[quick.lower, quick.upper] == approx(np.r_[plain.lower, plain.upper], abs=1e-9)
    assert (credal_set.undominated() == eg.CredalSet.undominated(credal_set)).all()


@each_family
def test_a_distribution_just_outside_is_not_contained(family):
    p = family(0.1)([24, 5, 1]).most_even()
    assert not family(0.0999)([24, 5, 1]).contains(p)
    assert family(1)([1, 1, 0]).contains([0.5, 0.49, 0.01]) == (family is eg.TotalVariation)


@each_family
def test_unlisted_classes_sparse_rows_and_proportions_are_the_same_sample(family):
    model, rows = family(0.1), np.array([[25, 5, 0, 0], [0, 3, 0, 0], [1, 2, 3, 4]])
    gaps = eg.entropy_gap(model(rows))
    assert eg.entropy_gap(scipy.sparse.csr_array(rows), model) == approx(gaps, abs=1e-14)
    assert eg.entropy_gap(eg.empirical(rows), model) == approx(gaps, abs=1e-14)
    assert eg.entropy_gap({"cat": 25, "dog": 5}, model, k=4) == approx(gaps[0], abs=1e-14)
    spread = 0.1 * np.log((10**12 - 2) / 2) if family is eg.TotalVariation else 0
    assert eg.entropy_gap([25, 5], model, k=10**12) == approx(gaps[0] + spread, abs=1e-13)


@each_family
def test_nearly_uniform_counts_keep_their_normalised_gap(family):
    n = [[10**8, 10**8 + 1], [5, 5]]
    assert eg.normalized_gap(n, family(0.1)) == approx([1, np.nan], nan_ok=True)
    assert eg.normalized_gap(n, family(0))[0] == 0


@each_family
def test_it_works_wherever_the_papers_models_do(family):
    counts, model = {"oak": 24, "ash": 5, "elm": 1}, family(0.07)
    gap = eg.entropy_gap(counts, model)
    assert eg.equivalent_parameter(counts, gap, family, (0, 1)) == approx(0.07, abs=1e-9)
    assert gap_table(counts, {model.name: model}).gap[0] == gap
    named = pickle.loads(pickle.dumps(model(counts)))
    assert named.upper_probability(["elm"]) == approx(named.envelope().upper[2])

    X, y = np.arange(40)[:, None], [0] * 19 + [1, 0] + [1] * 19
    tree = CredalTreeClassifier(model, max_depth=1).fit(X, y, sample_weight=np.full(40, 0.3))
    assert tree.predict([[3], [35]]).tolist() == [0, 1]
    assert tree.predict_undominated([[3], [35]]).tolist() == [[True, False], [False, True]]
    assert tree.predict_intervals(X).contains(tree.predict_proba(X)).all()


@each_family
def test_a_negative_size_is_refused(family):
    with pytest.raises(eg.InputError, match=r"radius|delta"):
        family(-0.1)


@pytest.mark.parametrize("model", [eg.KullbackLeibler(0.1), eg.OddsRatio(1)])
@pytest.mark.parametrize("rare", [1e-12, 1e-17, 1e-30])
def test_the_envelope_of_a_confident_prediction_holds_its_set(model, rare):
    ball = model([1, rare, rare])
    assert ball.envelope().lower[0] == pytest.approx(ball.lower_probability([0]), abs=1e-12)
    assert ball.envelope().contains(ball.most_even())


def test_a_sets_own_class_is_a_model():
    class Shrunk(eg.Intervals):
        def __init__(self, n):
            p = eg.empirical(n)
            super().__init__(0.9 * p, 0.9 * p + 0.1, center=p)

    gap = eg.entropy_gap([9, 1, 0], eg.Contamination(0.1))
    assert eg.entropy_gap([9, 1, 0], Shrunk) == pytest.approx(gap)
