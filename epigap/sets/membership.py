"""Whether a set holds the distribution that its gap is measured from (Proposition 2 needs it)."""

import numpy as np

from .._types import TOLERANCE, Array, Mask
from ..errors import InputError, refuse
from .answers import center_of
from .credal_set import CredalSet
from .search import separate

ROUNDS_FOR_A_CENTER = 160  # a proof takes about a round for each class, and rounds grow slower


def checked_center(credal_set: CredalSet) -> Array:
    """The set's center, for each row, unless it lies outside the set."""
    center = center_of(credal_set)
    refuse({"the center is not in its set": is_outside(credal_set, center)[..., None]})
    return center


def is_outside(credal_set: CredalSet, p: Array) -> Mask:
    """For each row, whether p lies outside the set."""
    if contains := getattr(credal_set, "contains", None):
        return ~np.broadcast_to(contains(p), p.shape[:-1]).astype(bool)
    is_center = (abs(center_of(credal_set) - p) <= TOLERANCE).all()
    if is_center and credal_set._is_built_in:  # it was checked, if it was given
        return np.zeros(p.shape[:-1], bool)
    outside, undecided = separate(credal_set, p, ROUNDS_FOR_A_CENTER if is_center else None)
    if undecided.any() and not outside.any():
        raise InputError(
            f"it could not be decided whether this {type(credal_set).__name__} holds "
            f"{'its center' if is_center else 'p̂'}: give its class a method contains(p)"
        )
    return outside
