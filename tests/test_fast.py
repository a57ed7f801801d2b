"""Each shortcut gives what the plain function gives, and is taken where the source says."""

from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import epigap as eg
from tests import strategies


def both(function, *arguments):
    with eg.without_shortcuts():
        plain = function(*arguments)
    return function(*arguments), plain


@given(strategies.counts(), strategies.models)
def test_shortcuts_for_counts(n, model):
    for use in (eg.entropy, lambda n: eg.entropy_gap(n, model, base=2)):
        fast, plain = both(use, n)
        assert fast == approx(plain, abs=1e-13)


@given(strategies.counts(most=200), st.floats(0.1, 3))
def test_the_shortcut_for_the_normalised_gap(n, s):
    fast, plain = both(eg.normalized_gap, n, eg.IDM(s))
    assert fast == approx(plain, abs=1e-10, nan_ok=True)


@pytest.mark.parametrize("solve", [eg.equivalent_s, eg.equivalent_epsilon])
@pytest.mark.parametrize(("listed", "k"), [(2, 2), (3, 3), (5, 9)])
def test_shortcuts_for_equivalent_parameters(solve, listed, k):
    n = np.random.default_rng(k).integers(0, 12, (50, listed)) ** 2
    n[:, 0] |= 1
    fast, plain = both(partial(solve, k=k), n, eg.entropy_gap(n, eg.IDM(2), k=k) / 2)
    assert fast == approx(plain, abs=1e-9)


@pytest.mark.parametrize("K", [2, 3, 4, 128, 129, 5000])
@pytest.mark.parametrize(("low", "high"), [(1, 4), (0, 256), (10**9, 10**9 + 9)])
def test_a_batch_takes_every_branch_of_the_closed_forms(K, low, high):
    n = np.random.default_rng(K).integers(low, high, (10_000 // K, K))
    n[:, 0] |= 1
    for model in [*eg.paper_models().values(), eg.Contamination(1)]:
        fast, plain = both(eg.entropy_gap, n, model)
        assert abs(fast - plain).max() < 1e-12


def test_thousands_of_proportions_keep_twelve_decimals():
    p = np.r_[0.9, np.full(2999, 0.1 / 2999)]
    fast, plain = both(eg.entropy_gap, p, eg.Contamination(1))
    assert fast == approx(plain, abs=1e-13)


ROUTES = {
    "epigap.gap.gap_by_definition": [False, True, True, True],
    "epigap._fast.closed_forms.idm_gap": [True, False, False, False],
}


@pytest.mark.parametrize("route", ROUTES)
def test_each_call_takes_the_route_that_the_source_shows(route, monkeypatch):
    calls = [
        lambda: eg.entropy_gap([25, 5, 0, 0], eg.IDM()),
        eg.without_shortcuts()(lambda: eg.entropy_gap([25, 5, 0, 0], eg.IDM())),
        lambda: eg.entropy_gap([25, 5, 0, 0], lambda n: eg.IDM()(n)),
        lambda: eg.entropy_gap(eg.Hull([[1, 0], [0.8, 0.2]])),
    ]
    monkeypatch.setattr(route, lambda *arguments: 1 / 0)
    for call, is_broken in zip(calls, ROUTES[route], strict=True):
        with pytest.raises(ZeroDivisionError) if is_broken else nullcontext():
            assert call() > 0.15
