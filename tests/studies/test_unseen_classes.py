from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import entropy
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

import epigap as eg
from epigap.studies import load_datasets, unseen_classes
from epigap.studies.unseen_classes import BASELINES, SCORES, aurocs, suspicion, unseen_class_study

SMALL = {"trees": 6, "networks": 2, "folds": 2}
IRIS = load_datasets(["iris"])


@pytest.fixture(scope="module")
def study():
    return unseen_class_study(IRIS, **SMALL)


def test_the_seven_scores_against_scipy():
    a, b = np.array([0.9, 0.05, 0.05]), np.array([0.3, 0.6, 0.1])
    search = minimize_scalar(lambda w: -entropy(w * a + (1 - w) * b), bounds=(0, 1))
    most, H = -search.fun, entropy(a + b)
    expected = {
        "hull gap": most - H,
        "envelope gap": entropy([0.45, 0.45, 0.1]) - H,
        "H*": most,
        "H* − min H": most - entropy(a),
        "mutual information": (entropy(a, a + b) + entropy(b, a + b)) / 2,
        "H": H,
        "top probability": -0.6,
    }
    assert suspicion(eg.Hull([[a, b]])).loc[0].to_dict() == pytest.approx(expected, abs=1e-7)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 11), min_size=1, max_size=40))
def test_sure_members_give_a_count_of_classes_and_tie_exactly(votes):
    members = np.eye(12)[votes]
    scores = suspicion(eg.Hull([members, members[::-1, ::-1]]))
    assert len(scores.drop_duplicates()) == 1
    found, H = scores.loc[0], entropy(np.bincount(votes))
    assert found["H*"] == found["H* − min H"] == round(log(len(set(votes))), 7)
    assert found["mutual information"] == pytest.approx(H, abs=1e-7)
    for gap in ("hull gap", "envelope gap"):
        assert found[gap] == pytest.approx(log(len(set(votes))) - H, abs=1e-7)


def test_soft_members_around_the_uniform_distribution_tie_exactly():
    members = np.random.default_rng(0).dirichlet(np.ones(4), (50, 1, 3))
    turned = np.concatenate([np.roll(members, k, -1) for k in range(4)], 2)[:, 0]
    lopsided = np.concatenate([turned, turned[:, :2]], 1)  # so that the mean is not the answer
    assert set(suspicion(eg.Hull(lopsided))["H*"]) == {round(log(4), 7)}


def test_every_class_takes_a_turn_and_is_never_learnt(study):
    runs = study.rows.groupby(["learner", "held out"])
    assert runs.size().tolist() == [150] * 9
    assert runs["new"].sum().tolist() == [50] * 9
    assert set(study.rows.K) == {2}
    assert study.rows.wrong[study.rows.new].all()
    assert study.rows.wrong[~study.rows.new].mean() < 0.1


def test_no_test_row_is_trained_on():
    rng = np.random.default_rng(0)
    noise = {"noise": (rng.normal(size=(240, 8)), np.arange(240) % 3)}
    rows = unseen_class_study(noise, held_out=1, **SMALL).rows
    assert rows["held out"].nunique() == 1
    assert rows[~rows.new].groupby("learner").wrong.mean().between(0.35, 0.65).all()


def test_each_task_against_scikit_learn(study):
    runs = [run for _, run in study.rows.query("learner == 'forest'").groupby("held out")]
    seen = [run[~run.new] for run in runs]
    erring = [run for run in seen if run.wrong.any()]
    assert 0 < len(erring) < len(seen)  # a run without errors must be left out, not counted as 0
    for score in SCORES + BASELINES:
        new = np.mean([roc_auc_score(run.new, run[score]) for run in runs])
        errors = np.mean([roc_auc_score(run.wrong, run[score]) for run in erring])
        found = study.auroc[score].xs(("forest", "iris"), level=["learner", "dataset"])
        assert found.to_dict() == pytest.approx({"new class": new, "errors": errors})
        assert study.growth[score]["forest", "iris", 6] == pytest.approx(new)


def test_runs_are_ranked_apart():
    rows = pd.DataFrame({"new": [False, True] * 2, "repeat": [0, 0, 1, 1], "score": [1, 2, 3, 4]})
    rows = rows.assign(**{"learner": "a", "dataset": "b", "held out": 0, "wrong": False})
    assert aurocs(rows, ["score"]).score["new class", "a", "b"] == 1  # pooled, it would be 0.75


def test_two_sure_trees_have_no_gap(study):
    forest = study.growth.loc["forest", "iris"]
    assert forest.index.tolist() == [2, 5, 6]
    assert forest["hull gap"][2] == 0.5


def test_a_run_depends_on_its_seed_but_not_on_its_company(study):
    alone = unseen_class_study(IRIS, held_out=1, repeats=2, **SMALL).rows
    first, second = (run.reset_index(drop=True) for _, run in alone.groupby("repeat"))
    same = study.rows[study.rows["held out"] == first["held out"][0]]
    pd.testing.assert_frame_equal(first, same.reset_index(drop=True))
    assert not first.H.equals(second.H)


def test_the_only_row_of_a_class_is_new_and_takes_no_turn():
    X, y = np.arange(13.0)[:, None], list("aaaabbbbccccd")
    rows = unseen_class_study({"mine": (X, y)}, **SMALL).rows
    assert set(rows["held out"]) == {0, 1, 2}
    assert set(rows.groupby(["learner", "held out"]).new.sum()) == {5}


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("abababab", {}, "mine: .* only 2 classes come up twice"),
        ("abababac", {}, "mine: .* only 2 classes come up twice"),
        ("abcabcab", {"max_rows": 5}, r"in the 5 rows used \(see max_rows\)"),
        ("abcabcab", {"trees": 1}, "trees"),
        ("abcabcab", {"networks": 2.5}, "networks"),
        ("abcabcab", {"held_out": -1}, "held_out"),
        ("abcabcab", {"folds": 9}, "folds"),
    ],
)
def test_bad_input_is_named(labels, options, message):
    with pytest.raises(eg.InputError, match=message):
        unseen_class_study({"mine": (np.arange(8.0)[:, None], list(labels))}, **options)


def test_ctrl_c_during_a_networks_training_stops_the_study(monkeypatch):
    class Interrupting:
        def __bool__(self):
            raise KeyboardInterrupt

    class Network(MLPClassifier):
        def _validate_params(self):
            self.shuffle = Interrupting()  # read at the start of each epoch

    monkeypatch.setattr(unseen_classes, "MLPClassifier", Network)
    with pytest.raises(UserWarning, match="interrupted"):
        unseen_class_study(IRIS, **SMALL)
