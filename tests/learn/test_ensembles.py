import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pytest import approx
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import epigap as eg
from epigap.learn import CredalTreeClassifier, credal_set, read_predictions, u65_score, u80_score

X, codes = load_iris(return_X_y=True, as_frame=True)
y = np.array(["z", "m", "a"])[codes]
VOTERS = [("a", GaussianNB()), ("b", "drop"), ("c", KNeighborsClassifier())]
pytestmark = pytest.mark.filterwarnings("error:X .* feature names")


@pytest.mark.parametrize(
    ("estimator", "M"),
    [
        (ensemble.RandomForestClassifier(5, max_depth=2, random_state=0), 5),
        (make_pipeline(StandardScaler(), ensemble.ExtraTreesClassifier(4, max_depth=2)), 4),
        (
            ensemble.BaggingClassifier(KNeighborsClassifier(2), 20, max_samples=3, max_features=2),
            20,
        ),
        (ensemble.BaggingClassifier(CredalTreeClassifier(), 3, bootstrap_features=True), 3),
        (ensemble.BaggingClassifier(RidgeClassifier(), 3), 3),
        (ensemble.VotingClassifier(VOTERS, voting="soft"), 2),
        (ensemble.VotingClassifier(VOTERS, voting="soft", weights=[0.2, 9, 0.3]), 5),
    ],
)
def test_the_center_is_the_ensembles_prediction(estimator, M):
    hull = credal_set(estimator.fit(X, y), X)
    assert hull.members.shape == (150, M, 3)
    assert hull.center == approx(estimator.predict_proba(X))


def test_members_of_a_list_that_saw_different_classes():
    fitted = [GaussianNB().fit(X[y != name], y[y != name]) for name in "am"]
    P = credal_set(fitted, X).members
    assert P[:, 0] == approx(np.insert(fitted[0].predict_proba(X), 0, 0, axis=1))
    assert P[:, 1] == approx(np.insert(fitted[1].predict_proba(X), 1, 0, axis=1))
    assert credal_set(fitted, X, classes=list("zqma")).members[..., [3, 2, 0]] == approx(P)


def test_sparse_features():
    forest = ensemble.RandomForestClassifier(3).fit(X.to_numpy(), y)
    assert credal_set(forest, scipy.sparse.csc_array(X)).center == approx(
        forest.predict_proba(X.to_numpy())
    )


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (ensemble.RandomForestClassifier(), "not fitted"),
        (ensemble.VotingClassifier(VOTERS).fit(X, y), "soft"),
        (
            ensemble.VotingClassifier(VOTERS, voting="soft", weights=[1, 1, np.pi]).fit(X, y),
            "ratio",
        ),
        (ensemble.AdaBoostClassifier(n_estimators=2).fit(X, y), "no members"),
        (LogisticRegression(max_iter=999).fit(X, y), "no members"),
        ([GaussianNB().fit(X, y), GaussianNB().fit(X, codes)], "some numbers"),
        ([ensemble.RandomForestRegressor(1).fit(X, codes)], "not a classifier"),
        ([], "empty"),
        (ensemble.RandomForestClassifier(1).fit(X.iloc[:, ::-1], y), "feature names"),
    ],
)
def test_what_has_no_hull(estimator, cause):
    with pytest.raises(eg.InputError, match=cause):
        credal_set(estimator, X)


@pytest.mark.parametrize(
    ("row", "u65", "u80"),
    [
        ([1, 0, 0], 1, 1),
        ([1, 0, 1], 0.65, 0.8),
        ([1, 1, 1], 7 / 15, 0.6),
        ([0, 1, 1], 0, 0),
        ([0, 0, 0], 0, 0),
    ],
)
def test_the_utility_of_a_set(row, u65, u80):
    labels, mask = pd.Series(["x", "never learnt"], [7, 3]), np.array([row, [1, 1, 1]], bool)
    assert u65_score(labels, mask, "xyz") == approx(u65 / 2)
    assert u80_score(labels, mask, "xyz") == approx(u80 / 2)


@pytest.mark.parametrize(
    ("labels", "mask", "cause"),
    [(["a"], [[0.7, 0.3]], "mask"), (["a"], [[1, 0, 0]], "shape"), ([0], [[1, 0]], "no label")],
)
def test_what_cannot_be_scored(labels, mask, cause):
    with pytest.raises(eg.InputError, match=cause):
        u65_score(labels, mask, ["a", "b"])


def test_members_with_labels_of_their_own():
    frozen = [(name, FrozenEstimator(clone(each).fit(X, y))) for name, each in VOTERS[::2]]
    vote = ensemble.VotingClassifier(frozen, voting="soft").fit(X, y)
    assert credal_set(vote, X).center == approx(vote.predict_proba(X))
    with pytest.raises(eg.InputError, match="leaves out m"):
        credal_set(vote, X, classes=["a", "z"])
    bag = ensemble.BaggingClassifier(CredalTreeClassifier(classes=range(4)), 2).fit(X, y)
    with pytest.raises(eg.InputError, match="without classes="):
        credal_set(bag, X)


def test_readings_with_a_class_that_training_never_saw():
    tree = CredalTreeClassifier().fit([[0]] * 4, list("abab"))
    limits = {"entropy_threshold": 0.3, "gap_threshold": 0.1}
    found = read_predictions(tree, [[0]], eg.IDM(), classes=["c", "b", "a"], **limits)
    assert found.prediction.tolist() == tree.predict([[0]]).tolist()
    assert found.gap[0] == approx(eg.entropy([2, 2, 1]) - np.log(2))
