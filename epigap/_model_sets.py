"""From counts to a model's credal sets, with checks, since a model may be anyone's function.

A model must return a credal set that holds p̂, and treat each row of a batch on its own.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ._fast.blocks import split
from ._input.listed import CountsLike, ListedCounts, as_listed
from ._types import Array, Shape
from .errors import InputError, refuse
from .models import IDM, Model, paper_models
from .sets.answers import shape_of, tolerance_of
from .sets.batches import in_parts
from .sets.credal_set import CredalSet, Intervals
from .sets.membership import checked_center, is_outside

ADVICE = "to take a batch, a model must work along the last axis: n.sum(-1, keepdims=True)"


def as_models(models: Mapping[str, Model] | None, per_row: bool = False) -> Mapping[str, Model]:
    """Models by name, and by default the paper's three."""
    if models is not None and not isinstance(models, Mapping):
        raise InputError('models must map names to models, as in {"IDM": IDM(s=2)}')
    for name, model in (models or {}).items():
        if isinstance(model, IDM) and np.ndim(model.s) and not per_row:
            raise InputError(f"the model {name!r} has an s for each row, and one s is needed here")
    return paper_models() if models is None else models


def sets_and_centers(
    counts: CountsLike | CredalSet, model: Model | None, k: int | None
) -> tuple[Iterator[tuple[CredalSet, Array]], Shape | None]:
    """Each block of rows as its sets and their p̂, and the shape for `joined`.

    A credal set may be given in place of counts and a model. Its center is then p̂.
    """
    if isinstance(counts, CredalSet):
        if model is not None:
            raise InputError("give a credal set alone, or counts and a model")
        if k is not None and k != shape_of(counts)[-1]:
            raise InputError("k is for counts: a credal set already has all its classes")
        parts, batch = in_parts(counts)
        return ((part, checked_center(part)) for part in parts), batch

    listed = as_listed(counts, k)
    if not callable(model) or (isinstance(model, type) and not issubclass(model, CredalSet)):
        raise InputError(f"a model is a callable such as IDM(s=1) or ANPIM(); got {model!r:.60}")
    listed.totals()  # bad counts are no fault of the model
    alone = _set_of_first_row(model, listed)
    if alone is None or shape_of(alone) != (listed.K,):  # it may have a parameter for each row
        return iter([_set_and_p_hat(model, listed)]), None
    blocks = split(math.prod(listed.batch), listed.K)
    return (_set_and_p_hat(model, listed.rows(rows)) for rows in blocks), listed.batch


def _set_and_p_hat(model: Model, counts: ListedCounts) -> tuple[CredalSet, Array]:
    n = counts.written_out()
    credal_set, alone = _call(model, n), _set_of_first_row(model, counts)
    if alone is not None:
        difference = _sketch_of_first(credal_set) - _sketch_of_first(alone)
        if abs(difference).max() > tolerance_of(credal_set):
            raise InputError(f"the model gives different results for a row and a batch; {ADVICE}")
    p_hat = np.broadcast_to(n / n.sum(-1, keepdims=True), shape_of(credal_set))
    outside = is_outside(credal_set, p_hat)[..., None]
    refuse({"the model's credal set does not contain the empirical distribution p̂": outside})
    return credal_set, p_hat


def _call(model: Model, n: Array) -> CredalSet:
    try:
        credal_set = model(n.copy())
    except (ValueError, TypeError) as error:
        if n.ndim == 1 or isinstance(error, InputError):
            raise
        raise InputError(
            f"the model fails on counts of shape {n.shape}: {error}; {ADVICE}"
        ) from error
    if not isinstance(credal_set, CredalSet):
        raise InputError(f"a model must return a credal set, not {type(credal_set).__name__}")
    # It may have more rows than the counts, if the model has a parameter for each row.
    shape = shape_of(credal_set)
    try:
        np.broadcast_to(n, shape)
    except ValueError:
        raise InputError(
            f"a model gave sets of shape {shape} for counts of shape {n.shape}"
        ) from None
    return credal_set


def _set_of_first_row(model: Model, counts: ListedCounts) -> CredalSet | None:
    """What the model makes of a batch's first row alone, if it takes that."""
    if counts.values.shape[0] == 0 or not counts.batch:
        return None
    try:
        return _call(model, counts.row(0).written_out())
    except (ValueError, TypeError, IndexError):
        return None


def _sketch_of_first(credal_set: CredalSet) -> Array:
    """A few numbers that tell the first set of a batch from a different one."""
    *batch, K = shape_of(credal_set)
    first = (0,) * len(batch)
    if isinstance(credal_set, Intervals):
        return np.array([credal_set.lower[first], credal_set.upper[first]])
    f = np.sqrt(np.arange(K) / K)
    return np.stack([credal_set.lower_expectation(f), credal_set.upper_expectation(f)], -1)[first]
