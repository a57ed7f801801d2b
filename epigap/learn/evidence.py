"""The class counts behind a fitted classifier's predictions."""

from copy import copy
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_array

from .._types import Numbers
from ..counts import entropy
from ..diagnosis import diagnose
from ..errors import InputError
from ..gap import entropy_gap
from ..models import Model
from ._sklearn import Classes, Table, as_input_error
from .ensembles import RESAMPLED, classes_of, over_members, unwrapped, widened
from .tree import CredalTreeClassifier

WEIGHTED = "the estimator weights its examples, so its votes are not counts"


def class_counts(estimator: BaseEstimator, X: Table, *, classes: Classes | None = None) -> Numbers:
    """The training labels in each row's leaf or neighbourhood, as counts of shape (rows, K).

    The estimator is a fitted, unweighted decision tree, k-nearest or radius neighbours classifier,
    perhaps inside a pipeline or a search. Columns follow its `classes_`, or else `classes`, which
    may add some that training never saw. An empty neighbourhood gives a row of zeros.

    A forest, or a bagging ensemble of those classifiers, gives shape (rows, members, K). A row
    that a bootstrap drew twice counts twice.
    """
    estimator, X = unwrapped(estimator, X)
    if isinstance(estimator, RESAMPLED):
        _refuse_weighted_ensemble(estimator)
        member_counts = partial(_counts, bootstrapped=estimator.bootstrap)
        return over_members(member_counts, estimator, X, classes)
    seen = classes_of(estimator)
    return widened(_counts(estimator, X), seen, classes)


def read_predictions(
    estimator: BaseEstimator,
    X: Table,
    model: Model,
    *,
    entropy_threshold: float,
    gap_threshold: float,
    classes: Classes | None = None,
) -> pd.DataFrame:
    """Each prediction with its N, entropy, gap and Table 4 reading.

    An empty neighbourhood has no prediction, entropy or gap, and reads "no evidence".

    >>> from epigap import IDM
    >>> tree = DecisionTreeClassifier().fit([[0]] * 60 + [[1]] * 2, ["a"] * 60 + ["b"] * 2)
    >>> found = read_predictions(tree, [[0], [1]], IDM(), entropy_threshold=0.3, gap_threshold=0.1)
    >>> found[["prediction", "N", "reading"]]
      prediction   N                 reading
    0          a  60               confident
    1          b   2  possibly overconfident
    """
    counts = class_counts(estimator, X, classes=classes)
    if counts.ndim > 2:
        raise InputError("an ensemble has no one sample behind a prediction: see credal_set")
    N = counts.sum(1)
    n = counts[N > 0]
    # A tie goes by the estimator's order of classes.
    own = slice(None) if classes is None else pd.Index(classes).get_indexer(estimator.classes_)
    columns = {
        "prediction": estimator.classes_[n[:, own].argmax(1)],
        "entropy": entropy(n),
        "gap": entropy_gap(n, model),
        "reading": diagnose(
            n, model, entropy_threshold=entropy_threshold, gap_threshold=gap_threshold
        ),
    }
    table = pd.DataFrame(columns, np.flatnonzero(N)).reindex(range(len(N)))
    table.insert(1, "N", N)
    table = table.fillna({"reading": "no evidence"})
    return table.set_axis(X.index) if isinstance(X, pd.DataFrame) else table


@as_input_error()
def _counts(estimator: BaseEstimator, X: Table, bootstrapped: bool = False) -> Numbers:
    """One classifier's probabilities, times the number of training rows behind each."""
    estimator, X = unwrapped(estimator, X)
    N = _sample_sizes(estimator, X, bootstrapped)
    if not N.all():  # scikit-learn wants a label for an empty neighbourhood; any gives 0 counts
        estimator = copy(estimator)
        estimator.outlier_label_ = estimator.classes_[:1]
    return np.rint(estimator.predict_proba(X) * N[:, None]).astype(np.int64)


def _sample_sizes(estimator: BaseEstimator, X: Table, bootstrapped: bool) -> Numbers:
    """How many training rows are in the leaf or neighbourhood of each row of X."""
    if isinstance(estimator, CredalTreeClassifier):
        if estimator.counts_.dtype.kind == "f":
            raise InputError(WEIGHTED)
        return estimator.counts_.sum(1)[estimator.apply(X)]
    if isinstance(estimator, DecisionTreeClassifier):
        _refuse_tree_without_counts(estimator, bootstrapped)
        return estimator.tree_.weighted_n_node_samples[estimator.apply(X)]
    if not isinstance(estimator, KNeighborsClassifier | RadiusNeighborsClassifier):
        kind = type(estimator).__name__
        raise InputError(f"{kind} has no counts; use a tree, a forest or a neighbours classifier")
    if estimator.weights not in (None, "uniform"):
        raise InputError(WEIGHTED)
    if isinstance(estimator, KNeighborsClassifier):
        X = check_array(X, accept_sparse=True, ensure_all_finite=False)
        return np.full(X.shape[0], estimator.n_neighbors)
    return np.array([len(rows) for rows in estimator.radius_neighbors(X, return_distance=False)])


def _refuse_tree_without_counts(tree: DecisionTreeClassifier, bootstrapped: bool) -> None:
    if np.any(tree.monotonic_cst):
        raise InputError(
            "monotonic_cst clips a tree's probabilities, so its leaves no longer hold the "
            "training counts: fit it without that constraint"
        )
    weights = tree.tree_.weighted_n_node_samples
    if bootstrapped:  # scikit-learn gives a row that was drawn twice a weight of 2
        is_weighted = tree.class_weight is not None
    else:
        is_weighted = (weights != tree.tree_.n_node_samples).any()
    votes = tree.tree_.value[:, 0] * weights[:, None]
    if is_weighted or abs(votes - votes.round()).max() > 1e-6:
        raise InputError(WEIGHTED)


def _refuse_weighted_ensemble(ensemble: BaseEstimator) -> None:
    """Whole weights look like a bootstrap's repeats, but do not add up to its number of draws."""
    if getattr(ensemble, "class_weight", None) is not None:
        raise InputError(WEIGHTED)
    draws = len(ensemble.estimators_samples_[-1])
    # After a warm start, that number is known only for the latest fit.
    members = ensemble.estimators_[-1:] if ensemble.warm_start else ensemble.estimators_
    for member in members:
        if isinstance(member, DecisionTreeClassifier):
            total_weight = member.tree_.weighted_n_node_samples[0]
        elif isinstance(member, CredalTreeClassifier):
            total_weight = member.counts_[0].sum()
        else:
            continue
        if total_weight != draws:
            raise InputError(WEIGHTED)
