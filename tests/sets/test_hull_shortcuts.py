"""The array solvers for hulls, against their definitions and SciPy."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import nnls
from scipy.special import entr

import epigap as eg
from epigap.sets import interior_point, mixtures
from epigap.sets.interior_point import hull_weights
from epigap.sets.mixtures import most_even_mixture
from tests.benchmarks.peers import KINDS_OF_MEMBERS, dirichlet, ensemble, slsqp_hull_entropy


def votes(rng, shape):
    """One-hot members, with repeats, and none for the last class."""
    return np.eye(shape[-1])[rng.integers(0, shape[-1] - 1, shape[:-1])]


KINDS = KINDS_OF_MEMBERS | {"votes": votes}
each_kind = pytest.mark.parametrize("draw", KINDS.values(), ids=KINDS)


def gibbs_bound(members, p):
    """How far H* can be above H(p)."""
    return (members @ -np.log(p.clip(1e-300))[..., None]).max((1, 2)) - entr(p).sum(-1)


@each_kind
@pytest.mark.parametrize(("M", "K"), [(1, 4), (5, 3), (20, 10), (10, 500), (300, 4), (200, 60)])
def test_the_mixture_is_in_the_hull_and_meets_gibbs_bound(draw, M, K):
    members = draw(np.random.default_rng(0), (4, M, K))
    members.flags.writeable = False
    p = most_even_mixture(members, 1e-9)
    assert gibbs_bound(members, p).max() <= 1e-9
    assert p.sum(-1) == approx(1, abs=1e-12)
    for P, mixture in zip(members, p, strict=True):
        _, distance = nnls(P.T, mixture, maxiter=100 * M)
        assert distance < 1e-9


@each_kind
@pytest.mark.parametrize(("M", "K"), [(12, 5), (5, 40)])
def test_both_methods_agree_with_slsqp(draw, M, K):
    members = draw(np.random.default_rng(1), (3, M, K))
    expected = approx([slsqp_hull_entropy(P) for P in members], abs=1e-7)
    p = most_even_mixture(members, 1e-9)
    assert entr(p).sum(-1) == expected
    assert entr(np.einsum("rm,rmk->rk", hull_weights(members), members)).sum(-1) == expected


def test_newton_alone_settles_an_ensemble_with_many_classes(monkeypatch):
    monkeypatch.delattr(mixtures, "hull_weights")
    members = ensemble(np.random.default_rng(0), (1, 10, 10_000))
    p = most_even_mixture(members, 1e-9)
    assert gibbs_bound(members, p).max() <= 1e-9


def test_a_row_that_runs_out_of_steps_is_not_called_proved(monkeypatch):
    monkeypatch.setattr(mixtures, "NEWTON_STEPS", 1)
    monkeypatch.setattr(interior_point, "MAX_STEPS", 2)
    members = ensemble(np.random.default_rng(0), (3, 5, 10))
    assert most_even_mixture(members, 1e-9) is None


def test_the_general_search_takes_over_from_an_unproved_shortcut(monkeypatch):
    members = ensemble(np.random.default_rng(0), (3, 5, 10))
    monkeypatch.setattr(mixtures, "NEWTON_STEPS", 1)
    monkeypatch.setattr(mixtures, "hull_weights", lambda P: np.full(P.shape[:2], 1 / 5))
    assert gibbs_bound(members, eg.max_entropy_distribution(eg.Hull(members))).max() <= 1e-9


@pytest.mark.parametrize(("M", "K"), [(4, 9), (9, 4)])
def test_an_offset_of_minus_log_q_finds_q_in_the_hull(M, K):
    rng = np.random.default_rng(0)
    members = dirichlet(rng, (5, M, K), 1)
    q = np.einsum("rm,rmk->rk", dirichlet(rng, (5, M), 1), members)
    w = hull_weights(members, -np.log(q))
    assert w.min() > 0
    assert np.einsum("rm,rmk->rk", w, members) == approx(q, abs=1e-5)


@each_kind
@pytest.mark.parametrize(("M", "K"), [(1, 5), (3, 2), (3, 30)])
def test_undominated_agrees_with_comparing_every_pair(draw, M, K):
    members = draw(np.random.default_rng(0), (40, M, K))
    beats = (members[..., :, None] - members[..., None, :] > 1e-12).all(1)
    assert eg.Hull(members).undominated().tolist() == (~beats.any(1)).tolist()


def test_a_batch_of_no_hulls():
    members = np.empty((0, 3, 4))
    assert most_even_mixture(members, 1e-9).shape == (0, 4)
    assert eg.Hull(members).undominated().shape == (0, 4)
