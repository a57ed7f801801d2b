import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pytest import approx
from scipy.special import softmax

import epigap as eg
from epigap._fast import blocks
from epigap.sets import batches
from tests import strategies
from tests.benchmarks.peers import ensemble, slsqp_hull_entropy

P = ensemble(np.random.default_rng(0), (6, 5, 4))


def test_a_hull_whose_maximiser_is_on_an_edge():
    three = eg.Hull([[0.7, 0.2, 0.1], [0.5, 0.4, 0.1], [0.6, 0.1, 0.3]])
    w = np.linspace(0, 1, 100_001)[:, None]
    edge = eg.entropy(w * three.members[1] + (1 - w) * three.members[2]).max()
    assert eg.max_entropy(three) == approx(edge, abs=1e-9)
    assert eg.entropy_gap(three) == approx(edge - eg.entropy([18, 7, 5]), abs=1e-9)
    assert eg.min_entropy(three, base=2) == approx(eg.entropy([7, 2, 1], base=2))


@given(strategies.members())
def test_another_solver_never_finds_more(members):
    assert slsqp_hull_entropy(members) <= eg.max_entropy(eg.Hull(members)) + 1e-9


@pytest.mark.parametrize(("M", "K"), [(2, 2), (5, 3), (20, 10), (5, 300), (100, 4)])
@pytest.mark.parametrize("own", [1e-7, 1, 60])
def test_ensembles_that_agree_differ_or_are_nearly_one_hot(M, K, own):
    members = ensemble(np.random.default_rng(M), (20, M, K), own=own)
    H, p = eg.max_entropy(eg.Hull(members)), eg.max_entropy_distribution(eg.Hull(members))
    assert ((members @ -np.log(p.clip(1e-300))[..., None]).max((1, 2)) <= H + 1e-9).all()
    with eg.without_shortcuts():
        assert eg.max_entropy(eg.Hull(members)) == approx(H, abs=1e-9)
    if own == 1:
        assert H[:3] == approx([slsqp_hull_entropy(row) for row in members[:3]], abs=1e-7)


def test_votes_reach_the_uniform_distribution_on_the_classes_voted_for():
    votes = np.random.default_rng(0).choice(6, (50, 200), p=[0.9, 0.09, 0.005, 0.004, 0.001, 0])
    expected = [np.log(len(set(row))) for row in votes]
    assert eg.max_entropy(eg.Hull(np.eye(6)[votes])) == approx(expected, abs=1e-9)


@pytest.mark.parametrize(("kind", "error"), [(np.float32, 1e-6), (np.float16, 1e-2)])
def test_rounded_members_and_their_box(kind, error):
    assert eg.entropy_gap(eg.Hull(P.astype(kind))) == approx(eg.entropy_gap(eg.Hull(P)), abs=error)
    box = eg.Hull(P[:, :1].astype(kind)).envelope()
    assert eg.entropy_gap(box) == approx(np.zeros(6), abs=1e-12)


@pytest.mark.parametrize("given", [lambda p: p, np.ndarray.tolist])
def test_the_box_of_float32_members_is_not_empty(given):
    p = softmax(np.random.default_rng(0).normal(size=(50, 1000)).astype(np.float32), -1)
    box = eg.Intervals(given(p), given(p))
    assert abs(box.lower.sum(-1) - 1).max() > 1e-9
    assert not box.is_empty().any()
    assert box.contains(p).all()
    for measure in (eg.max_entropy, eg.min_entropy):
        assert measure(box) == approx(eg.entropy(p), abs=1e-12)
    assert eg.Intervals([0.5, 0.5 + 1e-9], [1, 1]).is_empty()


@pytest.fixture(params=["at once", "by blocks"])
def size(request, monkeypatch):
    if request.param == "by blocks":
        for module in (blocks, batches):
            monkeypatch.setattr(module, "BLOCK_SIZE", 25)


def test_the_members_may_lie_on_any_axis(size):
    one_by_one = [eg.Hull(members) for members in P]
    stacked = eg.Hull(np.moveaxis(P.reshape(2, 3, 5, 4), 2, 0), axis=0)
    for use in (eg.entropy_gap, eg.max_entropy, eg.min_entropy, eg.normalized_gap):
        assert use(stacked).ravel() == approx(list(map(use, one_by_one)), abs=1e-8)
    assert stacked.envelope().upper.reshape(6, 4) == approx(P.max(1))
    assert stacked[1, 2].members == approx(P[5])
    assert stacked.center.reshape(6, 4) == approx(P.mean(1))


@pytest.mark.parametrize("mode", ["r+", "c"])
def test_changing_the_array_later_never_changes_an_answer(mode, tmp_path):
    np.save(tmp_path / "P.npy", P)
    for mine in (P.copy(), np.load(tmp_path / "P.npy", mmap_mode=mode)):
        kept = eg.Hull(mine)
        mine[4] = mine[3]
        assert eg.entropy_gap(kept).tolist() == eg.entropy_gap(eg.Hull(P)).tolist()


def test_a_file_mapped_for_reading_stays_on_disk(tmp_path):
    np.save(tmp_path / "P.npy", P)
    mapped = np.load(tmp_path / "P.npy", mmap_mode="r")
    assert np.shares_memory(eg.Hull(mapped)._given, mapped)


def spoilt(value):
    members = P.copy()
    members[4, 2] = value
    return members


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (spoilt([2, -1, 0.5, 3]), r"logits.*\(row \(4, 2\)\)"),
        (spoilt([2, 1, 0.5, 3]), r"sum to 1.*logits.*\(row \(4, 2\)\)"),
        (spoilt(np.nan), r"NaN \(row \(4, 2\)\)"),
        (np.log(P), "logarithms, apply a softmax"),
        (P.swapaxes(1, 2), "classes, which come last"),
        (P[0].T, "classes, which come last"),
        (P[0, 0], "no axis"),
        (P[:, :0], "at least one member"),
    ],
)
def test_what_is_not_probabilities_is_named(members, cause, size):
    with pytest.raises(eg.InputError, match=cause):
        eg.Hull(members)


@pytest.mark.parametrize("kind", [pd.Series, lambda p: pd.DataFrame([p])])
def test_labelled_members_must_agree_in_order(kind):
    one, other = kind({"cat": 0.9, "dog": 0.1}), kind({"dog": 0.3, "cat": 0.7})
    with pytest.raises(eg.InputError, match="'cat' where another has 'dog'"):
        eg.Hull([one, other], axis=0)
    assert eg.Hull([one, other[["cat", "dog"]]], axis=0).center.ravel() == approx([0.8, 0.2])


@pytest.mark.parametrize("spread", [1e-6, 1])
def test_a_box_and_center_made_by_hand_from_float32(spread):
    rng = np.random.default_rng(0)
    logits = 12 * rng.normal(size=(2000, 1, 3)) + spread * rng.normal(size=(2000, 5, 3))
    p = softmax(logits.astype(np.float32), -1)
    box = eg.Intervals(p.min(1), p.max(1), center=p.mean(1))
    assert eg.entropy_gap(box) == approx(eg.entropy_gap(eg.Hull(p).envelope()), abs=1e-5)
    with pytest.raises(eg.InputError, match="center must be in"):
        eg.Intervals(np.float32([0.6, 0.3]), np.float32([0.7, 0.4]), center=[0.75, 0.25])


def test_a_normalised_gap_is_right_or_nan_near_the_uniform_distribution():
    def hull(distance):  # its center is twice as far from uniform as its maximiser
        return eg.Hull([[0.5 + x, 0.5 - x] for x in (distance / 2, 3 * distance / 2)])

    assert eg.normalized_gap(hull(1e-3)) == approx(0.75, abs=1e-3)
    assert np.isnan(eg.normalized_gap(hull(3e-6)))
    assert eg.normalized_gap(hull(3e-6).envelope()) == approx(0.75, abs=1e-6)


def test_with_p_hat_as_its_center_the_idms_hull_has_the_idms_gap(size):
    n = np.array([[9, 1, 0], [0, 0, 4], [3, 3, 3], [500, 2, 1]])
    corners = (n[:, None] + np.eye(3)) / (n.sum(-1) + 1)[:, None, None]
    hulls, gaps = eg.Hull(corners, center=eg.empirical(n)), eg.entropy_gap(n, eg.IDM(1))
    assert eg.entropy_gap(hulls) == approx(gaps, abs=1e-9)
    assert eg.entropy_gap(hulls[1]) == approx(gaps[1], abs=1e-9)
    assert eg.entropy_gap(hulls.envelope()) == approx(gaps, abs=1e-9)


def test_a_center_must_be_in_the_hull_and_not_only_in_its_box():
    members = [[0.6, 0.2, 0.2], [0.2, 0.4, 0.4]]
    with pytest.raises(eg.InputError, match=r"must be in the hull \(row 1\)"):
        eg.Hull([members, members], center=[[0.4, 0.3, 0.3], [0.4, 0.4, 0.2]])
    with pytest.raises(eg.InputError, match="does not fit"):
        eg.Hull(members, center=[0.5, 0.5])
