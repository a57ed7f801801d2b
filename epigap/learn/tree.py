"""A decision tree that splits on maximum entropy."""

import dataclasses
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._input.arrays import as_numbers
from .._input.parameters import as_count, as_parameter
from .._types import Array, Indices, Mask, Numbers
from ..errors import InputError
from ..gap import entropy_gap
from ..models import IDM, Model
from ..sets.credal_set import Intervals, bounds_of
from ._sklearn import Classes, Labels, Table, as_input_error
from .growing import Grower
from .nodes import as_samples

DEFAULT = IDM()
MOST_WEIGHT = 1e12


class CredalTreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Splits on H*(node) − Σ (Nⱼ/N)·H*(child j), and stops when no split gains anything.

    The credal tree is due to Abellán and Moral (2003b).

    `model` is by default IDM(s=1). Of equally good splits the first is taken, so fitting is
    deterministic unless `max_features` is set. docs/learning.md describes the other arguments.

    >>> tree = CredalTreeClassifier(IDM(s=1)).fit([[0]] * 9 + [[1]] * 3, [0] * 9 + [1, 1, 0])
    >>> tree.predict([[0], [1]]).tolist(), tree.predict_undominated([[0], [1]]).tolist()
    ([0, 1], [[True, False], [True, True]])
    """

    # For pickles that lack them.
    max_features: float | str | None = None
    random_state: int | np.random.RandomState | None = None
    classes: Classes | None = None

    def __init__(
        self,
        model: Model | None = None,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        ccp_alpha: float = 0.0,
        max_features: float | str | None = None,
        random_state: int | np.random.RandomState | None = None,
        classes: Classes | None = None,
    ) -> None:
        self.model = model
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.ccp_alpha = ccp_alpha
        self.max_features = max_features
        self.random_state = random_state
        self.classes = classes

    def get_params(self, deep: bool = True) -> dict[str, object]:
        params = super().get_params(deep)
        if deep:
            params |= {f"model__{name}": value for name, value in _parameters(self._model).items()}
        return params

    def set_params(self, **params: object) -> Self:
        names = [name for name in params if name.startswith("model__")]
        nested = {name.removeprefix("model__"): params.pop(name) for name in names}
        super().set_params(**params)

        current = _parameters(self._model)
        if unknown := [name for name in nested if name not in current]:
            raise InputError(f"{self._model!r} has no parameter {', '.join(unknown)}")
        if any(current[name] is not value for name, value in nested.items()):
            self.model = dataclasses.replace(self._model, **nested)  # models are immutable
        return self

    def fit(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Whole weights are repeats; others suit only a model that takes proportions.

        A label whose rows all have weight 0 is still a class, so K is the same in every bootstrap.
        """
        with as_input_error():
            X, labels = validate_data(self, X, y, dtype=float)
            check_classification_targets(labels)
        classes = np.unique(labels if self.classes is None else np.array(list(self.classes)))
        if left_out := labels[~np.isin(labels, classes)].tolist():
            raise InputError(
                f"classes leaves out {left_out[0]!r}, which is in y; "
                "an ensemble gives its members the labels as 0, 1, …"
            )
        depth = np.inf if self.max_depth is None else as_count(self.max_depth, "max_depth")
        min_leaf = as_count(self.min_samples_leaf, "min_samples_leaf")
        alpha = as_parameter(self.ccp_alpha, "ccp_alpha")
        model, K = self._model, len(classes)

        weights = _weights(sample_weight, len(labels), model, K)
        used = weights > 0
        codes = np.searchsorted(classes, labels[used])
        grower = Grower(X[used].T, codes, weights[used], K, model, min_leaf)
        if self.max_features is not None:
            grower.group_size = max(1, int(_group_size(self.max_features, X.shape[1])))
            with as_input_error("random_state: "):
                grower.shuffled = check_random_state(self.random_state).permutation
        nodes = grower.grow(depth)
        self.nodes_ = nodes.pruned(alpha) if K > 1 else nodes
        self.classes_, self.model_, self.counts_ = classes, model, nodes.counts
        return self

    def apply(self, X: Table) -> Indices:
        """Each row's leaf, as an index into `counts_`."""
        with as_input_error():
            check_is_fitted(self)
            X = validate_data(self, X, dtype=float, reset=False)
        return self.nodes_.leaves(X)

    def predict(self, X: Table) -> Labels:
        """The commonest class in each row's leaf."""
        commonest = self._leaf_counts(X).argmax(1)
        return self.classes_[commonest]

    def predict_proba(self, X: Table) -> Array:
        """The class frequencies p̂ in each row's leaf."""
        counts = self._leaf_counts(X)
        return counts / counts.sum(1, keepdims=True)

    def predict_intervals(self, X: Table) -> Intervals:
        """The model's intervals for each row's leaf, or the envelope of another kind of set."""
        counts = self._leaf_counts(X)
        if len(self.classes_) == 1:
            raise InputError("y had one class, and intervals need two: list them in `classes`")
        return bounds_of(self.model_(counts))

    def predict_gap(self, X: Table, *, base: float | None = None) -> Array:
        """The entropy gap of the counts in each row's leaf."""
        counts = self._leaf_counts(X)
        if len(self.classes_) == 1:
            return np.zeros(len(counts))
        return np.asarray(entropy_gap(counts, self.model_, base=base))

    def predict_undominated(self, X: Table) -> Mask:
        """A mask over `classes_`: those that no other beats throughout the leaf's credal set."""
        counts = self._leaf_counts(X)
        return self.model_(counts).undominated() if len(self.classes_) > 1 else counts > 0

    def get_depth(self) -> int:
        """The most splits on the way to a leaf."""
        check_is_fitted(self)
        return max(self.nodes_.leaf_depths())

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return len(self.nodes_.leaf_depths())

    @property
    def _model(self) -> Any:
        return DEFAULT if self.model is None else self.model

    def _leaf_counts(self, X: Table) -> Numbers:
        leaves = self.apply(X)
        return as_samples(self.counts_[leaves])


def _parameters(model: object) -> dict[str, object]:
    """Those that a search can tune. A model that is a plain function has none."""
    if not dataclasses.is_dataclass(model) or isinstance(model, type):
        return {}
    names = [field.name for field in dataclasses.fields(model) if field.init]
    return {name: getattr(model, name) for name in names}


def _group_size(max_features: float | str, features: int) -> float:
    if max_features == "sqrt":
        return np.sqrt(features)
    if max_features == "log2":
        return np.log2(features)
    if isinstance(max_features, str):
        raise InputError(f"max_features may be 'sqrt' or 'log2', not {max_features!r:.60}")
    if isinstance(max_features, Integral):
        return as_parameter(max_features, "max_features", 1, features)
    return as_parameter(max_features, "max_features, as a share,", 1e-300, 1) * features


def _weights(given: ArrayLike | None, rows: int, model: Model, K: int) -> Numbers:
    if given is None:
        return np.ones(rows, np.int64)
    w = as_numbers(np.asarray(given), "sample_weight", booleans=True).astype(float)
    if w.shape != (rows,):
        raise InputError(f"sample_weight needs one number for each of {rows} rows; got {w.shape}")
    if not ((w >= 0).all() and 0 < w.sum() < MOST_WEIGHT):
        raise InputError(
            f"sample_weight must not be negative, NaN or all zero, nor sum to {MOST_WEIGHT:.0e}"
        )
    if not (w % 1).any():
        return w.astype(np.int64)
    try:
        entropy_gap(np.full(max(2, K), 0.5), model)
    except InputError as error:
        row = (w % 1 > 0).argmax()
        raise InputError(
            f"sample_weight is {w[row]:.6g} in row {row}, but this model counts observations: give "
            f"whole weights, or use Contamination ({error})"
        ) from None
    return w
