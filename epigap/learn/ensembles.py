"""The members of a fitted ensemble, and the credal set of their predictions."""

from collections.abc import Callable

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, validate_data

from .._types import Array, Numbers
from ..errors import InputError
from ..sets.hull import Hull
from ._sklearn import Classes, Labels, Table, as_input_error

FORESTS = ensemble.RandomForestClassifier | ensemble.ExtraTreesClassifier
RESAMPLED = FORESTS | ensemble.BaggingClassifier
MOST_VOTES = 200


def credal_set(estimator: BaseEstimator, X: Table, *, classes: Classes | None = None) -> Hull:
    """The hull of the members' predictions, for each row. Its center is their mean.

    The estimator is a fitted forest, a bagging or soft-voting ensemble, perhaps inside a pipeline
    or a search, or a list of fitted classifiers. Columns follow its `classes_` (for a list, all
    the members' classes, sorted), or else `classes`. A member gives 0 to a class it never saw.

    >>> X, y = [[0], [1], [2], [3]], list("aabb")
    >>> credal_set(ensemble.RandomForestClassifier(5).fit(X, y), X)
    Hull(5 members, 2 classes, batch (4,))
    """
    if isinstance(estimator, list | tuple):
        return Hull(_over_list([unwrapped(each, X) for each in estimator], classes))
    estimator, X = unwrapped(estimator, X)
    if isinstance(estimator, ensemble.VotingClassifier):
        repeats = _repeats(estimator)
        return Hull(over_members(_probabilities, estimator, X, classes).repeat(repeats, axis=1))
    if isinstance(estimator, RESAMPLED):
        return Hull(over_members(_probabilities, estimator, X, classes))
    raise InputError(
        f"{type(estimator).__name__} has no members that each predict on their own; give a "
        "forest, a bagging or soft-voting ensemble, or a list of fitted classifiers"
    )


def unwrapped(estimator: BaseEstimator, X: Table) -> tuple[BaseEstimator, Table]:
    """The fitted classifier inside any pipelines and searches, and X as it sees it."""
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise InputError(f"the estimator must be a fitted classifier; got {estimator!r:.60}")
    with as_input_error():
        check_is_fitted(estimator)
        if isinstance(estimator, Pipeline) and len(estimator) > 1:
            X = estimator[:-1].transform(X)
    if isinstance(estimator, Pipeline):
        return unwrapped(estimator[-1], X)
    if hasattr(estimator, "best_estimator_"):
        return unwrapped(estimator.best_estimator_, X)
    return estimator, X


def classes_of(estimator: BaseEstimator) -> Labels:
    if isinstance(getattr(estimator, "classes_", []), list):
        raise InputError(f"{type(estimator).__name__} is not a classifier with one output")
    return estimator.classes_


def widened(values: Numbers, labels: Labels, classes: Classes | Labels | None) -> Numbers:
    """Columns that have these labels, put in their places among the classes, if those are given."""
    if classes is None:
        return values
    place = {name: i for i, name in enumerate(classes)}
    if missing := [name for name in labels if name not in place]:
        raise InputError(f"classes leaves out {missing[0]}, which the estimator has seen")
    if len(place) < len(classes):
        raise InputError("classes lists a class twice")
    result = np.zeros((len(values), len(place)), float if values.dtype.kind == "f" else int)
    result[:, [place[name] for name in labels]] = values
    return result


def over_members(
    predict: Callable[[BaseEstimator, Table], Numbers],
    estimator: BaseEstimator,
    X: Table,
    classes: Classes | None,
) -> Numbers:
    """predict(member, X) for each member of a forest, a bagging or a vote: (rows, M, K)."""
    seen = classes_of(estimator)
    if isinstance(estimator, RESAMPLED):  # it knows the columns' names, and its members do not
        with as_input_error():
            X = validate_data(
                estimator, X, reset=False, dtype=None, accept_sparse="csr", ensure_all_finite=False
            )
    features = getattr(estimator, "estimators_features_", None)
    found = []
    for i, member in enumerate(estimator.estimators_):
        values = predict(member, X if features is None else X[:, features[i]])
        found.append(widened(values, _labels(member, seen), seen if classes is None else classes))
    return np.stack(found, axis=1)


def _over_list(members: list[tuple[BaseEstimator, Table]], classes: Classes | None) -> Numbers:
    seen = {name for member, _ in members for name in classes_of(member)}
    if not members:
        raise InputError("the list of classifiers is empty")
    if len({isinstance(name, str) for name in seen}) > 1:
        raise InputError("some of the classifiers have words for classes, and some numbers")
    classes = sorted(seen) if classes is None else classes
    found = [widened(_probabilities(member, X), member.classes_, classes) for member, X in members]
    return np.stack(found, axis=1)


def _labels(member: BaseEstimator, seen: Labels) -> Labels:
    """The ensemble's labels for a member's columns. One that was fitted inside it has codes."""
    if len(member.classes_) == len(seen):
        return seen
    if not set(member.classes_) <= set(range(len(seen))):
        raise InputError(
            "a member has classes that its ensemble lacks: fit the members without classes=, "
            "or give them as a list"
        )
    return seen[member.classes_.astype(int)]


def _probabilities(estimator: BaseEstimator, X: Table) -> Array:
    with as_input_error():
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(X)
        return (estimator.predict(X)[:, None] == estimator.classes_) * 1.0  # as bagging counts it


def _repeats(vote: BaseEstimator) -> Numbers | int:
    """Weights become repeats, so that the hull's center is the ensemble's prediction."""
    if vote.voting != "soft":
        raise InputError("hard voting has no probabilities: use voting='soft'")
    if vote.weights is None:
        return 1
    weights = np.compress([each != "drop" for _, each in vote.estimators], vote.weights)
    for total in range(1, max(MOST_VOTES, len(weights)) + 1):
        repeats = total * weights / weights.sum()
        if abs(repeats - repeats.round()).max() <= 1e-9:
            return repeats.round().astype(int)
    raise InputError(
        f"the voting weights are no ratio of whole numbers with a sum up to {MOST_VOTES}; "
        "round them, or give the list estimator.estimators_ for equal weights"
    )
