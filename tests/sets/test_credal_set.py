"""What any set gets from its maximizer, and models that return any set."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq
from scipy.special import rel_entr

import epigap as eg
from epigap.data import gap_table
from epigap.sets import membership, search
from tests import oracle, strategies
from tests.sets.kinds import DivergenceBall, Mixture, Opaque, TotalVariation

WITH_VERTICES = (
    strategies.intervals(classes=5).map(lambda s: (s, oracle.vertices(s.lower, s.upper)))
    | strategies.members().map(lambda P: (eg.Hull(P), P))
    | strategies.beliefs(classes=4).map(lambda s: (s, oracle.belief_vertices(s)))
).map(lambda pair: (pair[0], np.array(list(pair[1]), float)))


@given(WITH_VERTICES, st.randoms())
def test_everything_linear_is_decided_at_the_vertices(pair, random):
    built_in, corners = pair
    K = corners.shape[1]
    f = np.array([random.choice([0, 1, random.uniform(-9, 9)]) for _ in range(K)])
    event = random.sample(range(K), random.randint(0, K))
    beaten = ((corners[:, :, None] - corners[:, None]).min(0) > 1e-12).any(0)
    for credal_set in (built_in, Opaque(built_in)):
        assert credal_set.upper_expectation(f) == approx((corners @ f).max(), abs=1e-12)
        assert credal_set.lower_expectation(f) == approx((corners @ f).min(), abs=1e-12)
        assert credal_set.upper_probability(event) == approx(corners[:, event].sum(1).max())
        mask = np.isin(range(K), event)
        assert credal_set.lower_probability(mask) == approx(corners[:, event].sum(1).min())
        assert credal_set.envelope().lower == approx(corners.min(0), abs=1e-12)
        assert credal_set.envelope().upper == approx(corners.max(0), abs=1e-12)
        assert credal_set.undominated().tolist() == (~beaten).tolist()


@given(WITH_VERTICES)
def test_no_vertex_is_more_surprised_by_the_maximiser_than_h_star(pair):
    built_in, corners = pair
    for credal_set in (built_in, Opaque(built_in)):
        p = eg.max_entropy_distribution(credal_set)
        assert (corners @ -np.log(p.clip(1e-300))).max() <= eg.max_entropy(credal_set) + 1e-9
    assert eg.max_entropy(built_in) == approx(eg.max_entropy(Opaque(built_in)), abs=1e-9)


def as_hull(s):
    def model(n):
        return eg.Hull(
            (n[..., None, :] + s * np.eye(n.shape[-1])) / (n.sum(-1) + s)[..., None, None]
        )

    return model


def as_belief(s):
    def model(n):
        K = n.shape[-1]
        return eg.Belief({i: n[..., i] for i in range(K)} | {tuple(range(K)): s}, K)

    return model


def as_mixture(s):
    return lambda n: Mixture(eg.empirical(n), s / (n.sum(-1, keepdims=True) + s))


KINDS = [as_hull, as_belief, as_mixture]


@given(strategies.counts(most=10**6, classes=8), st.floats(0, 20))
def test_the_idm_is_the_same_in_every_form(n, s):
    H_star = float(oracle.entropy(oracle.maximiser(*oracle.bounds(n, eg.IDM(s)))))
    for model in [eg.IDM(s), *(kind(s) for kind in KINDS)]:
        assert eg.max_entropy(model(np.array(n))) == approx(H_star, abs=1e-9)
        assert eg.entropy_gap(n, model) == approx(H_star - eg.entropy(n), abs=1e-9)
    assert eg.entropy_gap(eg.IDM(s)(n)) == approx(H_star - eg.entropy(n), abs=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_may_return_any_set(kind):
    n, idm, low = [[25, 5, 0, 0], [9, 1, 0, 0], [3, 3, 3, 3]], eg.IDM(2), 0.3
    assert eg.normalized_gap(n, kind(2)) == approx(eg.normalized_gap(n, idm), nan_ok=True)
    found = eg.diagnose(n, kind(2), entropy_threshold=0.5, gap_threshold=low)
    assert found.tolist() == ["confident", "possibly overconfident", "ambiguous"]
    assert gap_table(n, {"mine": kind(2)}).gap.tolist() == approx(eg.entropy_gap(n, idm), abs=1e-9)
    room = np.log(2) - eg.entropy([9, 1])
    s = eg.equivalent_parameter([9, 1], [0.149056, room], kind, (0, 12))
    assert s == approx([1, 8], abs=2e-3)


def test_any_set_must_hold_p_hat_and_its_envelope_is_not_enough():
    inner = eg.Hull([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]])
    with pytest.raises(eg.InputError, match="does not contain"):
        eg.entropy_gap([3, 3, 0], lambda n: inner)
    with pytest.raises(eg.InputError, match="does not contain"):
        eg.entropy_gap([3, 3, 1], lambda n: eg.Hull(np.eye(3)[:2]))
    diagonal = eg.Hull([[0.6, 0.2, 0.2], [0.2, 0.4, 0.4]])
    assert diagonal.envelope().contains([0.4, 0.4, 0.2])
    with pytest.raises(eg.InputError, match="does not contain"):
        eg.entropy_gap([2, 2, 1], lambda n: diagonal)


@pytest.mark.parametrize("rows", [3, 40_000])
def test_a_model_may_carry_a_parameter_for_each_row(rows):
    n, s = np.tile([9, 1], (rows, 1)), np.resize([1.0, 2, 3], (rows, 1))

    def model(n):
        N = n.sum(-1, keepdims=True)
        return eg.Intervals(n / (N + s), (n + s) / (N + s))

    expected = np.resize([eg.entropy_gap([9, 1], eg.IDM(x)) for x in (1, 2, 3)], rows)
    assert abs(eg.entropy_gap(n, model) - expected).max() < 1e-13
    assert abs(eg.entropy_gap(n[0], model) - expected).max() < 1e-13
    with pytest.raises(eg.InputError, match=r"fails on counts of shape \(2, 2\)"):
        eg.entropy_gap(n[:2], model)


def test_a_set_that_pools_its_rows_is_caught():
    with pytest.raises(eg.InputError, match="last axis"):
        eg.entropy_gap([[5, 3], [9, 1]], lambda n: Mixture(eg.empirical(n), 1 / n.sum()))


def test_one_center_with_a_radius_for_each_row():
    epsilon, p = np.array([[0], [0.1], [1]]), np.array([0.9, 0.1, 0])
    expected = [eg.entropy_gap(p, eg.Contamination(e)) for e in epsilon[:, 0]]
    assert eg.entropy_gap(Mixture(p, epsilon)) == approx(expected, abs=1e-9)


def test_a_total_variation_ball_levels_both_ends():
    p, radius = np.random.default_rng(0).dirichlet(np.ones(100)), 0.1
    floor = brentq(lambda t: (t - p).clip(0).sum() - radius, 0, 1, xtol=1e-16)
    lid = brentq(lambda t: (p - t).clip(0).sum() - radius, 0, 1, xtol=1e-16)
    H_star = eg.entropy(p.clip(floor, lid))
    assert eg.max_entropy(TotalVariation(p, radius)) == approx(H_star, abs=1e-9)


def test_a_divergence_ball_tempers_its_center():
    p = np.random.default_rng(0).dirichlet(np.ones(8))
    power = brentq(lambda a: rel_entr(eg.empirical(p**a), p).sum() - 0.05, 0, 1, xtol=1e-15)
    assert eg.max_entropy(DivergenceBall(p, 0.05)) == approx(eg.entropy(p**power), abs=1e-9)


def test_an_answer_that_is_not_proved_is_a_bracket(monkeypatch):
    p = np.array([[0.25] * 4, [0.7, 0.2, 0.1, 0]])
    H_star = eg.max_entropy(eg.Contamination(0.5)(p[1]))
    monkeypatch.setattr(search, "MOST_ROUNDS", 2)
    with pytest.raises(eg.InputError, match=r"could not be proved.*\(row 1\)") as error:
        eg.max_entropy(Mixture(p, np.array([[0], [0.5]])))
    low, high = (float(word) for word in str(error.value).split()[-5:-2:2])
    assert low < H_star < high


class Broken(eg.CredalSet):
    def __init__(self, maximizer, center=(0.9, 0.1)):
        self.given, self.center = maximizer, center

    def maximizer(self, f):
        return self.given(f)


@pytest.mark.parametrize(
    ("credal_set", "cause"),
    [
        (Broken(lambda f: [0.5, 0.4]), "Broken.maximizer must sum to 1"),
        (Broken(lambda f: [0.5, 0.5, 0]), "shape"),
        (Broken(lambda f: None), "Broken.maximizer must be real"),
        (Broken(lambda f: [0.9, 0.1] if f[1] <= f[0] else [1, 0]), "missed a better member"),
        (Broken(lambda f: [0.9, 0.1], center=[0.5, 0.5]), "center is not in its set"),
        (Broken(lambda f: [0.9, 0.1], center=[9, 1]), "center must sum to 1"),
        (eg.Intervals([0, 0], [1, 1]), "no center"),
        ([9, 1], "a model is"),
    ],
)
def test_a_broken_set_is_told_why(credal_set, cause):
    with pytest.raises(eg.InputError, match=cause):
        eg.entropy_gap(credal_set)


def test_a_kind_with_no_exact_minimum_says_so():
    with pytest.raises(eg.InputError, match="no exact method"):
        eg.min_entropy(as_mixture(1)(np.array([9, 1])))


@pytest.mark.parametrize("model", [eg.IDM(1), as_hull(1), as_belief(1)])
def test_a_batch_is_indexed_like_an_array(model):
    n = np.random.default_rng(0).integers(1, 9, (4, 5, 3))
    batch, H = model(n), eg.max_entropy(eg.IDM(1)(n))
    rows = np.arange(20).reshape(4, 5)
    assert (len(batch), len(batch[0]), bool(batch[0, 0])) == (4, 5, True)
    for index in (1, (1, -1), slice(1, 3), (..., 2), H > 1, ([0, 3], None)):
        assert eg.max_entropy(batch[index]) == approx(H[index], abs=1e-9)
        assert batch[index].center == approx(model(n.reshape(20, 3)[rows[index]]).center)
    assert [eg.max_entropy(one) for one in batch[2]] == approx(H[2], abs=1e-9)
    assert eg.entropy_gap(batch[:0]).shape == (0, 5)
    with pytest.raises(IndexError):
        batch[0, 0, 0]
    with pytest.raises(TypeError, match="one set"):
        list(batch[0, 0])


def test_an_infinite_loss_counts_only_where_it_can_happen():
    hull = eg.Hull([[0.5, 0.5, 0], [1, 0, 0]])
    assert hull.upper_expectation([1, 3, np.inf]) == 2
    assert (hull.lower_expectation([1, np.inf, 0]), hull.upper_expectation([1, np.inf, 0])) == (
        1,
        np.inf,
    )
    with pytest.raises(eg.InputError, match="different classes"):
        hull.upper_probability([1, 0, 0])


class Misplaced(Opaque):
    def __init__(self, inner, center):
        self.inner, self.center = inner, center


def test_a_center_outside_its_set_is_refused_though_its_gap_is_plausible():
    diagonal, p = eg.Hull([[0.6, 0.2, 0.2], [0.2, 0.4, 0.4]]), [0.4, 0.4, 0.2]
    assert diagonal.envelope().contains(p) and eg.entropy(p) < eg.max_entropy(diagonal)
    for use in (eg.entropy_gap, eg.normalized_gap):
        with pytest.raises(eg.InputError, match=r"center is not in its set \(row 1\)"):
            use(Misplaced(diagonal, [[0.4, 0.3, 0.3], p]))
        with pytest.raises(eg.InputError, match="does not contain"):
            use([2, 2, 1], lambda n: Misplaced(diagonal, eg.empirical(n)))


def test_an_undecided_center_is_an_error_that_contains_settles(monkeypatch):
    class Settled(Mixture):
        def contains(self, p):
            return (p >= 0.9 * center - 1e-12).all(-1)

    center = np.random.default_rng(0).dirichlet(np.ones(20))
    monkeypatch.setattr(membership, "ROUNDS_FOR_A_CENTER", 10)
    with pytest.raises(eg.InputError, match=r"contains\(p\)"):
        eg.entropy_gap(Mixture(center, 0.1))
    expected = eg.entropy_gap(center, eg.Contamination(0.1))
    assert eg.entropy_gap(Settled(center, 0.1)) == approx(expected, abs=1e-9)
    with pytest.raises(eg.InputError, match="not in its set"):
        eg.entropy_gap(Settled(center[::-1], 0.1))


def test_parameters_and_counts_broadcast_against_each_other():
    n, s = np.array([[[9, 1, 0]], [[4, 4, 2]]]), np.array([[1.0], [2.0]])
    expected = [[eg.entropy_gap(row[0], eg.IDM(x)) for x in (1, 2)] for row in n]
    assert eg.entropy_gap(n, as_mixture(s)) == approx(np.array(expected), abs=1e-9)


def test_an_error_in_a_later_block_names_its_row_of_the_batch():
    n = np.full((2, 20_000, 2), 5)
    n[1, 19_000] = 9, 1
    with pytest.raises(eg.InputError, match=r"does not contain.*\(row \(1, 19000\)\)"):
        eg.entropy_gap(n, lambda n: eg.Intervals(0 * n + 0.4, 0 * n + 0.6))


class Inexact(Mixture):
    """Like a solver's, its answers fall short by an amount that varies with the question."""

    def maximizer(self, f):
        short = 1e-6 * np.sin(1e9 * f.sum()) ** 2
        return (1 - short) * super().maximizer(f) + short * self.center


def test_an_inexact_maximizer_is_told_to_state_its_tolerance():
    p = np.array([0.4, 0.3, 0.1, 0.1, 0.1])
    rough = Inexact(p, 0.1)
    with pytest.raises(eg.InputError, match=r"missed a better member.*`tolerance`.*1e-09"):
        eg.entropy_gap(rough)
    rough.tolerance = 1e-6
    assert eg.entropy_gap(rough) == approx(eg.entropy_gap(p, eg.Contamination(0.1)), abs=2e-6)
