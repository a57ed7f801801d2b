"""Whether a set holds the distribution that its gap is measured from (Proposition 2 needs it)."""

import warnings

import numpy as np

from .._types import TOLERANCE, Array, Mask
from ..errors import InputError, refuse
from .belief import Belief
from .credal_set import CredalSet, center_of
from .hull import Hull
from .intervals import Intervals
from .solver import separate

ROUNDS_FOR_A_CENTER = 160  # a proof takes about a round for each class, and rounds grow slower


def checked_center(credal_set: CredalSet) -> Array:
    """The set's center, for each row, unless it lies outside the set."""
    center = center_of(credal_set)
    refuse({"the center is not in its set": is_outside(credal_set, center)[..., None]})
    return center


def is_outside(credal_set: CredalSet, p: Array) -> Mask:
    """For each row, whether p lies outside the set."""
    if isinstance(credal_set, Intervals):
        return ~np.asarray(credal_set.contains(p))
    if (abs(center_of(credal_set) - p) > TOLERANCE).any():
        outside, undecided = separate(credal_set, p)
        if undecided.any():
            raise InputError("it could not be proved that the set holds p̂: make p̂ its center")
        return outside
    if type(credal_set) in (Hull, Belief):  # their centers are members, or were checked when given
        return np.zeros(p.shape[:-1], bool)
    outside, undecided = separate(credal_set, p, ROUNDS_FOR_A_CENTER)
    if undecided.any() and not outside.any():
        warnings.warn(
            f"with {p.shape[-1]:,} classes, it could not be confirmed that the center of this "
            f"{type(credal_set).__name__} is in the set; the result assumes that it is",
            stacklevel=2,
        )
    return outside
