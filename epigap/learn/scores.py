"""Scores for predictions that are sets of classes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ._sklearn import Classes


def u65_score(y_true: ArrayLike, predicted: ArrayLike, classes: Classes) -> float:
    """The mean utility of sets: 1 for the right class alone, 0.65 for a pair that holds it.

    `predicted` is a mask of shape (rows, K), as from `predict_undominated`, and `classes` names
    its columns. A set of 1/x classes earns 1.6x − 0.6x² if it holds the truth, and otherwise 0.
    This score and `u80_score` are due to Zaffalon, Corani and Mauá (2012).

    >>> round(u65_score(["a", "b"], [[True, True], [False, True]], ["a", "b"]), 3)
    0.825
    """
    return _utility(y_true, predicted, classes, 0.65)


def u80_score(y_true: ArrayLike, predicted: ArrayLike, classes: Classes) -> float:
    """As `u65_score`, for someone who prizes caution more: 2.2x − 1.2x², or 0.80 for a pair."""
    return _utility(y_true, predicted, classes, 0.80)


def _utility(y_true: ArrayLike, predicted: ArrayLike, classes: Classes, pair: float) -> float:
    y, mask, names = np.asarray(y_true), np.asarray(predicted), pd.Index(list(classes))
    if y.ndim != 1 or not len(y) or mask.shape != (len(y), len(names)):
        raise InputError(
            f"predicted needs a row for each label and a column for each of {len(names)} classes; "
            f"got shape {mask.shape} for labels of shape {y.shape}"
        )
    if not np.isin(mask, (0, 1)).all():
        raise InputError("predicted must be a mask of True and False, not probabilities or labels")
    if not names.is_unique:
        raise InputError("classes lists a class twice")
    is_truth = names.get_indexer(y)[:, None] == range(len(names))  # a class never learnt is a miss
    if not is_truth.any():
        raise InputError(f"no label is among the classes: the first is {y.tolist()[0]!r}")
    x = (mask * is_truth).sum(1) / mask.sum(1).clip(1)
    # The parabola that is 0 at x = 0, `pair` at x = 1/2, and 1 at x = 1.
    return float((x + (4 * pair - 2) * x * (1 - x)).mean())
