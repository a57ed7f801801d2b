"""The numbered results of the notebooks beyond_the_paper and further_theory."""

from itertools import accumulate

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import entr

import epigap as eg
from tests import oracle
from tests.strategies import counts, epsilons, intervals, models, s_values

NEIGHBOURHOODS = [eg.TotalVariation, eg.PariMutuel, eg.OddsRatio, eg.KullbackLeibler]
neighbourhoods = st.builds(lambda family, x: family(x), st.sampled_from(NEIGHBOURHOODS), epsilons)
observed = st.lists(st.integers(1, 9), min_size=1, max_size=7).map(np.array)
seeds = st.integers(0, 2**32)


def fano(e, K):
    e = min(e, 1 - 1 / K)
    return entr(e) + entr(1 - e) + e * np.log(K - 1)


def top_sums(p):
    return np.array(list(accumulate(sorted(p, reverse=True))))


def anpim_gap(n, **options):
    return eg.entropy_gap(n, eg.ANPIM(), **options)


def equal_classes(N, K):
    return np.array([np.bincount(np.arange(N) % D, minlength=K) for D in range(1, K + 1)])


def assert_most_even(credal_set, seed):
    best = credal_set.most_even()
    rng = np.random.default_rng(seed)
    corners = credal_set.maximizer(rng.normal(size=(12, len(best))))
    for member in [*corners, *rng.dirichlet(np.ones(12), 12) @ corners]:
        assert (top_sums(best) <= top_sums(member) + 1e-12).all()


@given(intervals())
def test_result_1_the_papers_procedure_ends_at_one_level(bounds):
    poured = list(eg.water_filling(bounds))[-1].p
    level = poured[poured > bounds.lower + 1e-12].max(initial=0)
    assert poured == approx(np.clip(level, bounds.lower, bounds.upper), abs=1e-12)
    assert poured.sum() == approx(1)


@given(intervals(), seeds)
def test_result_2_every_member_of_intervals_majorises_the_maximiser(bounds, seed):
    assert_most_even(bounds, seed)


@pytest.mark.parametrize(
    "family", [eg.Contamination, eg.IDM, eg.TotalVariation, eg.PariMutuel, eg.KullbackLeibler]
)
@given(counts(), epsilons, epsilons)
def test_results_3_and_13_the_gap_is_concave(family, n, a, b):
    scale = 3 * sum(n) if family is eg.IDM else 1
    left, middle, right = (eg.entropy_gap(n, family(scale * x)) for x in (a, (a + b) / 2, b))
    assert middle >= (left + right) / 2 - 1e-11


@given(counts(most=1000), epsilons)
def test_results_3_and_13_the_normalised_gap_is_above_its_chord(n, e):
    assume(len(set(n)) > 1)
    reaches_uniform = 1 - sum(n) / (len(n) * max(n))
    assert eg.normalized_gap(n, eg.Contamination(e)) >= min(e / reaches_uniform, 1) - 1e-9
    assert eg.normalized_gap(n, eg.TotalVariation(e)) >= e - 1e-9


@given(counts(), s_values, epsilons)
def test_results_4_and_13_the_corner_attains_fanos_bound(n, s, e):
    N, K = sum(n), len(n)
    moved = {eg.IDM(s): s / (N + s), eg.Contamination(e): e, eg.TotalVariation(e): e}
    for model, mass in moved.items():
        assert eg.entropy_gap(n, model) <= fano(mass, K) + 1e-12
        assert eg.entropy_gap([N, 0], model, k=K) == approx(fano(mass, K), abs=1e-12)


@given(counts())
@example([1, 0])  # where Fano's formula, if it were not held at log K, would give 0
def test_results_5_and_13_anpim_lies_between_two_balls(n):
    N, K = sum(n), len(n)
    low, high = (eg.entropy_gap(n, eg.TotalVariation(min(m / N, 1))) for m in (1, K // 2))
    assert low - 1e-12 <= anpim_gap(n) <= min(high, fano(K // 2 / N, K)) + 1e-12


@given(
    st.lists(st.integers(1, 4) | st.integers(1, 60), min_size=2, max_size=30), st.integers(0, 90)
)
def test_result_6_unequal_counts_are_never_the_worst(seen, empty):
    assume(max(seen) - min(seen) > 1)
    n = seen + [0] * empty
    assert float(oracle.gap(n, eg.ANPIM())) < anpim_gap(equal_classes(sum(n), len(n))).max() - 1e-12


def exchange(n):
    """The sample by which the proof of result 6 beats the falling counts n, or n if it has none."""
    N, D, M = sum(n), np.count_nonzero(n), sum(count <= 1 for count in n)
    gives = [
        count - N * p
        for count, p in zip(n, oracle.maximiser(*oracle.bounds(n, eg.ANPIM())), strict=True)
    ]
    last = D - 1
    if gives[last] <= 0:  # step 1
        source, target, amount = last, 0, 1
    elif gives[last] < 1 and n[last] >= 2:  # step 2
        source, target, amount = last, last - 1, n[last]
    elif n[0] - n[last] <= 1:
        return n
    elif n[last] == 1 and M <= 2 * D:  # step 4, from here on
        source, target, amount = last, 0, 1
    else:
        source, target, amount = 0, last, 1
    moved = list(n)
    moved[source] -= amount
    moved[target] += amount
    return moved


@given(st.lists(st.integers(1, 6), min_size=2, max_size=8), st.integers(1, 20))
@example([2, 1], 1)  # step 1, at a whole level
@example([2, 2, 2], 2)  # step 2
@example([3, 1], 3)  # step 4, with M = 2D
@example([3, 1], 4)  # step 4, with M = 2D + 1
def test_result_6_each_exchange_of_the_proof_raises_the_gap(seen, empty):
    n = sorted(seen, reverse=True) + [0] * empty
    moved = exchange(n)
    assume(moved != n)
    assert float(oracle.gap(moved, eg.ANPIM())) > float(oracle.gap(n, eg.ANPIM())) + 1e-9


@given(st.integers(1, 300), st.integers(2, 40))
def test_result_6_no_sample_beside_the_worst_is_worse(N, K):
    candidates = equal_classes(N, K)
    worst = candidates[anpim_gap(candidates).argmax()]
    moved = (worst + np.eye(K)[:, None] - np.eye(K)).reshape(-1, K)
    assert anpim_gap(moved[moved.min(1) >= 0]).max() == approx(anpim_gap(worst), abs=1e-13)


@pytest.mark.parametrize("K", [2, 3, 4, 7, 10])
def test_result_6_a_large_worst_sample_fills_half_the_classes(K):
    N, D = 10**5, K // 2
    gaps = anpim_gap(equal_classes(N, K))
    assert gaps.argmax() + 1 == D
    assert N * gaps.max() == approx(D * (np.log(N) + 1 + np.log((K - D) / D**2)), abs=1e-3)


@given(counts())
def test_results_7_and_8_in_exact_arithmetic(n):
    assert eg.IDM(1)(n).is_subset_of(eg.ANPIM()(n))
    one, anpim, most = (
        top_sums(oracle.maximiser(*oracle.bounds(n, model)))
        for model in (eg.IDM(1), eg.ANPIM(), eg.IDM(len(n)))
    )
    assert (one >= anpim).all()
    assert (anpim >= most).all()


@given(counts(most=10**6))
def test_results_7_and_8_the_equivalent_s_is_from_1_to_k(n):
    assume(len(set(n)) > 1)
    assert 1 - 1e-6 <= eg.equivalent_s(n, anpim_gap(n)) <= len(n) + 1e-6


@pytest.mark.parametrize("K", [2, 3, 6, 25])
def test_results_7_and_8_both_limits_are_attained(K):
    n = [[first] + [1] * (K - 2) + [0] for first in (1, 2)]
    assert eg.equivalent_s(n, anpim_gap(n)) == approx([1, K])


@given(observed, st.integers(0, 9), st.floats(0.1, 5))
def test_results_9_and_10_the_idms_rate(seen, z, s):
    assume(len(seen) + z > 1)
    n, H = 10**9 * seen, eg.entropy(np.append(seen, 0))
    N = n.sum()
    rate = np.log(z * N / s) + 1 - H if z else np.log(N / n.min()) - H
    assert N * eg.entropy_gap(np.pad(n, (0, z)), eg.IDM(s)) == approx(s * rate, abs=1e-6)


@given(observed, st.integers(0, 9))
def test_result_11_anpims_rate(seen, z):
    assume(len(seen) + z > 1)
    n, D = 10**9 * np.sort(seen), len(seen)
    v = 1 + np.log(n)
    if z == 0:
        rate = abs(v - np.median(v)).sum()
    elif z < D:
        half = (D + z) // 2
        rate = v[-half:].sum() - v[: half - z].sum()
    else:
        rate = v.sum() + D * np.log(z / D)
    assert n.sum() * anpim_gap(np.pad(n, (0, z))) == approx(rate, abs=1e-6)


@given(counts().filter(lambda n: len(n) > 2), models | neighbourhoods)
def test_results_12_and_13_merging_never_raises_the_greatest_entropy(n, model):
    merged = [n[0] + n[1], *n[2:]]
    assert eg.max_entropy(model(merged)) <= eg.max_entropy(model(n)) + 1e-11


@pytest.mark.parametrize(
    "model", [eg.ANPIM(), *(f(0.1) for f in [eg.IDM, *NEIGHBOURHOODS])], ids=repr
)
def test_results_12_and_13_merging_can_raise_the_gap(model):
    assert eg.entropy_gap([8, 4], model) > eg.entropy_gap([4, 4, 4], model) + 1e-3


@given(counts(), st.sampled_from([eg.TotalVariation, eg.PariMutuel]), epsilons, seeds)
def test_result_13_two_neighbourhoods_have_a_most_even_member(n, family, x, seed):
    assert_most_even(family(x)(n), seed)


@pytest.mark.parametrize(
    ("model", "rival"),
    [(eg.OddsRatio(0.5), [7, 2, 2]), (eg.KullbackLeibler(0.01), [7, 2, 1.5])],
    ids=repr,
)
def test_result_13_the_other_two_have_none(model, rival):
    ball, rival = model([7, 2, 1]), eg.empirical(rival)
    assert ball.contains(rival)
    assert top_sums(rival)[1] < top_sums(ball.most_even())[1] - 1e-3


@given(counts(), epsilons)
def test_result_13_three_neighbourhoods_are_bounded_and_have_no_gap_at_the_corner(n, x):
    w = np.sqrt(1 - x)
    moved = [x / (1 + x), (1 - w) / (1 + w), np.sqrt(x / 2)]
    for family, mass in zip(NEIGHBOURHOODS[1:], moved, strict=True):
        assert eg.entropy_gap(n, family(x)) <= fano(mass, len(n)) + 1e-12
        assert eg.entropy_gap([sum(n), 0], family(x), k=len(n)) == 0


@given(observed.filter(lambda n: np.ptp(n) > 0))
def test_result_13_the_leading_terms_for_a_small_parameter(n):
    p, x = eg.empirical(n), 1e-9
    g = np.log(p) + eg.entropy(p)
    leading = [x * np.ptp(g), x * g.max(), x * p @ g.clip(0), np.sqrt(2 * x * p @ g**2)]
    found = [eg.entropy_gap(n, family(x)) for family in NEIGHBOURHOODS]
    assert found == approx(leading, rel=5e-3, abs=0)
