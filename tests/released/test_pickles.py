"""What a release pickled loads, and gives the answers that it gave then."""

import json
import pickle

import numpy as np
import pytest
from sklearn.base import clone

import epigap as eg
from epigap.learn import CredalTreeClassifier, class_counts
from tests.helpers import ROOT, python
from tests.released.questions import ask_model, ask_set, ask_tree
from tests.released.stored import RELEASES as ALL_RELEASES
from tests.released.stored import stored, unpack, unpickled

RELEASES = ALL_RELEASES[1:]  # d20f6b0 stored other things, and has its own tests below
EXPECTED = {each: json.loads(stored(f"{each}/pickles", "expected.json")) for each in RELEASES}
KINDS = {"intervals": eg.Intervals, "hull": eg.Hull, "belief": eg.Belief}
MODELS = {
    "idm": eg.IDM(2),
    "idm_for_each_row": eg.IDM([1, 2]),
    "contamination": eg.Contamination(0.2),
    "anpim": eg.ANPIM(),
}


def each_pickle(*starts):
    found = [(r, name) for r in RELEASES for name in EXPECTED[r] if name.startswith(starts)]
    return pytest.mark.parametrize(("release", "name"), found)


def assert_same(answers, expected, row=...):
    assert answers.keys() == expected.keys()
    for question, answer in answers.items():
        old = np.array(expected[question])[row]
        assert np.shape(answer) == old.shape, question
        # The solver for hulls and beliefs promises 1e-9.
        np.testing.assert_allclose(answer, old, rtol=0, atol=1e-9, err_msg=question)


@each_pickle(*KINDS)
def test_a_set_answers_as_it_did(release, name):
    old = unpickled(release, name)
    assert type(old) is KINDS[name.partition("_")[0]]
    assert repr(old).startswith(type(old).__name__)
    for each in (old, pickle.loads(pickle.dumps(old))):
        assert_same(
            ask_set(each[-2:] if name == "hull_batch_large" else each), EXPECTED[release][name]
        )


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", ["intervals_batch", "hull_batch", "belief_batch"])
def test_a_batch_still_has_its_rows(release, name):
    old = unpickled(release, name)
    assert len(old) == len(EXPECTED[release][name]["gap"])
    for row, credal_set in enumerate(old):
        assert_same(ask_set(credal_set), EXPECTED[release][name], row)


@each_pickle("intervals_named", "hull_named")
def test_a_set_keeps_its_names(release, name):
    old = unpickled(release, name)
    assert old.upper_probability(["oak"]) == pytest.approx(EXPECTED[release][name]["upper"][0])


@pytest.mark.parametrize("release", RELEASES)
def test_a_belief_keeps_its_names(release):
    old = unpickled(release, "belief")
    assert old.classes == ("oak", "elm", "ash", "yew")
    assert old.focal_sets == [("oak",), ("elm",), ("oak", "elm"), ("elm", "ash")]


@each_pickle(*MODELS)
def test_a_model_is_the_same_model(release, name):
    old = unpickled(release, name)
    assert old == MODELS[name]
    assert hash(old) == hash(MODELS[name])
    assert_same(ask_model(old), EXPECTED[release][name])


@each_pickle("tree")
def test_a_tree_answers_and_refits_as_it_did(release, name):
    old, X, y = unpickled(release, name), EXPECTED[release]["X"], EXPECTED[release]["y"]
    assert type(old) is CredalTreeClassifier
    for each in (old, clone(old).fit(X, y), pickle.loads(pickle.dumps(old))):
        assert_same(ask_tree(each, X[:12]), EXPECTED[release][name])


@pytest.mark.parametrize("name", ["idm", "contamination", "anpim", "pruned"])
def test_a_d20f6b0_tree_answers_and_refits_as_it_did(name):
    expected = json.loads(stored("d20f6b0/pickles", "expected.json"))
    tree = unpickled("d20f6b0", f"tree_{name}")
    X, y, answers = expected["X"], expected["y"], expected[name]
    assert type(tree) is CredalTreeClassifier
    for each in (tree, clone(tree).fit(X, y), pickle.loads(pickle.dumps(tree))):
        assert (each.get_n_leaves(), each.get_depth()) == (answers["leaves"], answers["depth"])
        for method in ("predict", "predict_undominated", "apply"):
            assert getattr(each, method)(X[:12]).tolist() == answers[method]
        for method in ("predict_proba", "predict_gap"):
            assert np.allclose(getattr(each, method)(X[:12]), answers[method], rtol=0, atol=1e-12)
        assert each.predict_intervals(X).contains(eg.empirical(class_counts(each, X))).all()


def test_a_d20f6b0_tree_loads_in_a_new_process(tmp_path):
    unpack("d20f6b0/pickles", tmp_path)
    program = "import pickle; pickle.load(open('tree_idm.pickle', 'rb')).get_depth()"
    result = python("-c", program, cwd=tmp_path, PYTHONPATH=ROOT)
    assert result.returncode == 0, result.stderr


def test_d20f6b0_models_are_the_same_models():
    fresh = {"idm": eg.IDM(2), "contamination": eg.Contamination(0.2), "anpim": eg.ANPIM()}
    assert unpickled("d20f6b0", "models") == fresh
    for name, model in unpickled("d20f6b0", "models").items():
        assert eg.entropy_gap([9, 1, 0], model) == eg.entropy_gap([9, 1, 0], fresh[name])


def test_d20f6b0_intervals_and_steps_are_whole():
    bounds = eg.Intervals([0.45, 0.2, 0.05, 0], [0.9, 0.35, 0.3, 0.1])
    for name, fresh in {"intervals": bounds, "model_intervals": eg.IDM(1)([25, 5, 0, 0])}.items():
        old = unpickled("d20f6b0", name)
        assert type(old) is eg.Intervals
        assert repr(old)
        assert old.is_subset_of(fresh) and fresh.is_subset_of(old.tightened())
        for function in (eg.max_entropy, eg.min_entropy, eg.vertices):
            assert function(old) == pytest.approx(function(fresh), abs=1e-12)
    for old, fresh in zip(unpickled("d20f6b0", "steps"), eg.water_filling(bounds), strict=True):
        assert (type(old), old.active, old.limit) == (type(fresh), fresh.active, fresh.limit)
        numbers = [[*step.p, step.remaining, step.delta] for step in (old, fresh)]
        assert numbers[0] == pytest.approx(numbers[1], abs=1e-12)
