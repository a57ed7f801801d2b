import pickle

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import epigap as eg
from epigap.learn import CredalTreeClassifier, class_counts, growing


def plus_or_minus_two(counts):
    n = np.asarray(counts, float)
    N = n.sum(-1, keepdims=True)
    return eg.Intervals(((n - 2) / N).clip(0, 1), ((n + 2) / N).clip(0, 1))


def naive_leaves(X, y, rows, model, K):
    """The definition, one split at a time, with the general solver. Returns each leaf's rows."""

    def weighted(part):
        return len(part) * eg.max_entropy(model(np.bincount(y[part], minlength=K))) / len(rows)

    best, sides = 1e-12, None
    for x in X[rows].T:
        for value in np.unique(x)[:-1]:
            left, right = rows[x <= value], rows[x > value]
            gain = weighted(rows) - weighted(left) - weighted(right)
            if gain > best:
                best, sides = gain + 1e-12, (left, right)
    if sides is None:
        return [rows.tolist()]
    return [leaf for side in sides for leaf in naive_leaves(X, y, side, model, K)]


def partition(leaves):
    return sorted(np.flatnonzero(leaves == leaf).tolist() for leaf in np.unique(leaves))


@pytest.mark.parametrize("model", [*eg.paper_models().values(), eg.IDM(0), plus_or_minus_two])
@pytest.mark.parametrize("batch", [growing.BATCH, 1])
def test_the_tree_is_the_one_its_definition_gives(model, batch, monkeypatch):
    monkeypatch.setattr(growing, "BATCH", batch)
    rng = np.random.default_rng(1)
    X = rng.integers(0, 6, (70, 3)).astype(float)
    y = np.where(rng.random(70) < 0.3, rng.integers(0, 3, 70), (X[:, 0] + X[:, 2]).astype(int) // 4)
    expected = sorted(naive_leaves(X, y, np.arange(70), model, 3))
    tree = CredalTreeClassifier(model).fit(X, y)
    assert partition(tree.apply(X)) == expected
    assert tree.get_n_leaves() == len(expected) > 2


@pytest.mark.parametrize(
    "options", [{"ccp_alpha": 0.02}, {"ccp_alpha": 0.1}, {"max_depth": 2}, {"min_samples_leaf": 15}]
)
def test_without_caution_it_is_scikit_learns_tree(options):
    X, y = load_wine(return_X_y=True)
    theirs = DecisionTreeClassifier(criterion="entropy", random_state=0, **options).fit(X, y)
    ours = CredalTreeClassifier(eg.IDM(0), **options).fit(X, y)
    # Two features can cut off the same counts, and scikit-learn chooses between them at random.
    assert sorted(class_counts(ours, X).tolist()) == sorted(class_counts(theirs, X).tolist())
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


@pytest.mark.parametrize("model", [None, eg.ANPIM()])
def test_check_estimator(model):
    results = check_estimator(CredalTreeClassifier(model), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_search_tunes_s():
    X, y = load_iris(return_X_y=True)
    search = GridSearchCV(CredalTreeClassifier(), {"model__s": [1e6, 2]}).fit(X, y)
    assert search.best_estimator_.model == eg.IDM(2)
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(1 / 3)
    with pytest.raises(ValueError, match="has no parameter s"):
        CredalTreeClassifier(eg.ANPIM()).set_params(model__s=2)


def test_a_tree_deeper_than_the_recursion_limit():
    X, y = np.arange(1100.0)[:, None], np.arange(1100) % 2
    tree = pickle.loads(pickle.dumps(CredalTreeClassifier(eg.IDM(0)).fit(X, y)))
    assert tree.get_depth() > 1000
    assert (tree.predict(X) == y).all()


@pytest.mark.parametrize("pair", [(1.0, np.nextafter(1, 2)), (1e308, 1.7e308), (-5e-324, 0.0)])
def test_a_threshold_separates_any_two_floats(pair):
    X, y = np.repeat(pair, 5)[:, None], np.repeat(["a", "b"], 5)
    with np.errstate(over="ignore"):  # scikit-learn sums X to look for infinities
        assert (CredalTreeClassifier().fit(X, y).predict(X) == y).all()


def test_what_a_leaf_says():
    tree = CredalTreeClassifier(eg.IDM(2)).fit([[0]] * 10, list("aaaaabbbbc"))
    bounds = tree.predict_intervals([[0]])
    np.testing.assert_allclose(bounds.lower * 12, [[5, 4, 1]])
    np.testing.assert_allclose(bounds.upper * 12, [[7, 6, 3]])
    assert tree.predict_undominated([[0]]).tolist() == [[True, True, False]]
    assert tree.predict_gap([[0]]) == pytest.approx(eg.entropy([5, 4, 3]) - eg.entropy([5, 4, 1]))


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 0},
        {"min_samples_leaf": 1.5},
        {"ccp_alpha": -1},
        {"model": "IDM"},
        {"max_features": 2},
        {"max_features": 0.0},
        {"max_features": "all"},
        {"classes": [0, 2]},
    ],
)
def test_a_bad_parameter_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        CredalTreeClassifier(**options).fit([[0], [1]], [0, 1])


def same_tree(a, b):
    return all(np.allclose(x, y) for x, y in zip(a.nodes_[:4], b.nodes_[:4], strict=True))


@pytest.mark.parametrize("model", eg.paper_models().values())
@pytest.mark.parametrize(
    "options",
    [{"min_samples_leaf": 9}, {"ccp_alpha": 0.03}, {"max_features": 2, "random_state": 1}],
)
def test_whole_weights_are_repeats(model, options):
    X, y = load_wine(return_X_y=True)
    w = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = CredalTreeClassifier(model, **options).fit(X, y, w * 1.0)
    repeated = CredalTreeClassifier(model, **options).fit(X.repeat(w, 0), y.repeat(w))
    assert same_tree(weighted, repeated)
    assert (class_counts(weighted, X) == class_counts(repeated, X)).all()


def test_other_weights_suit_only_a_model_of_proportions():
    X, y = load_wine(return_X_y=True)
    w = np.random.default_rng(0).integers(1, 9, len(y))
    whole, scaled = (CredalTreeClassifier(eg.Contamination()).fit(X, y, v) for v in (w, w / 7))
    assert same_tree(whole, scaled)
    with pytest.raises(eg.InputError, match="weights its examples"):
        class_counts(scaled, X)
    with pytest.raises(eg.InputError, match=r"sample_weight is 0\.5 in row 1"):
        CredalTreeClassifier().fit([[0], [1]], [0, 1], [1, 0.5])
    lopsided = CredalTreeClassifier(eg.Contamination()).fit(X, y, 10.0 ** -(w * 5.0))
    tiny = CredalTreeClassifier(eg.Contamination()).fit(X, y, w / 1e6)
    assert tiny.predict_gap(X) == pytest.approx(whole.predict_gap(X))
    assert tiny.predict_intervals(X).lower == pytest.approx(whole.predict_intervals(X).lower)
    assert lopsided.score(X[w == 1], y[w == 1]) == 1


def test_random_features_follow_the_seed_and_do_not_stop_a_tree_early():
    X, y = load_wine(return_X_y=True)
    trees = [CredalTreeClassifier(eg.IDM(0), max_features=1, random_state=i) for i in (0, 0, 1)]
    a, again, b = (tree.fit(X, y) for tree in trees)
    assert same_tree(a, again)
    assert a.nodes_.feature[0] != b.nodes_.feature[0]
    assert a.score(X, y) == b.score(X, y) == 1
    everything = CredalTreeClassifier(max_features=1.0).fit(X, y)
    assert same_tree(everything, CredalTreeClassifier().fit(X, y))


def test_one_class_and_classes_never_seen():
    alone = CredalTreeClassifier(ccp_alpha=0.1).fit([[0], [1]], ["b", "b"])
    assert alone.predict_proba([[0]]).tolist() == alone.predict_undominated([[0]]).tolist() == [[1]]
    wider = CredalTreeClassifier(classes=["c", "b", "a"]).fit([[0], [1]], ["b", "b"])
    assert wider.predict_proba([[0]]).tolist() == [[0, 1, 0]]
    assert wider.predict_gap([[0]]) == pytest.approx(eg.entropy([1, 4, 1]))


def test_bagging_tunes_s_and_survives_bootstraps_of_one_class():
    X, y = np.arange(12.0)[:, None], np.repeat(["a", "b"], 6)
    bag = BaggingClassifier(CredalTreeClassifier(eg.IDM(3)), 30, max_samples=3, random_state=0)
    assert bag.get_params()["estimator__model__s"] == 3
    bag.set_params(estimator__model__s=0.1).fit(X, y)
    assert any(np.count_nonzero(tree.counts_[0]) == 1 for tree in bag.estimators_)
    assert {tree.model_ for tree in bag.estimators_} == {eg.IDM(0.1)}
    assert bag.predict([[0], [11]]).tolist() == ["a", "b"]
