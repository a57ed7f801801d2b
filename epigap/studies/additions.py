"""The scores and learners that a user adds to a study."""

from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from .._types import Array, Indices
from ..errors import InputError

T = TypeVar("T")


def by_name(given: Mapping[str, T] | None, argument: str, taken: Collection[str]) -> dict[str, T]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f'{argument} must be given by name, as in {argument}={{"mine": ...}}')
    if clashes := [name for name in given if name in taken]:
        raise InputError(f"{argument}: the study already uses the name {clashes[0]!r}")
    return dict(given)


def checked_score(name: str, values: ArrayLike, rows: int) -> Array:
    """What a user's score returned, if it can be ranked."""
    score = np.asarray(values)
    if score.shape != (rows,) or score.dtype.kind not in "biuf" or np.isnan(score).any():
        raise InputError(
            f"the score {name!r} must return one number, not NaN, for each of {rows} predictions"
        )
    return score.astype(float)


def fitted_copy(learner: BaseEstimator, X: Array, y: Indices, seed: int) -> BaseEstimator:
    """Any `random_state` left as None becomes `seed`, so that the study can be repeated."""
    copy = clone(learner)
    for parameter, value in copy.get_params().items():
        if parameter.endswith("random_state") and value is None:
            copy.set_params(**{parameter: seed})
    return copy.fit(X, y)
