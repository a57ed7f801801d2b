"""What a set says of itself, checked, since a subclass of CredalSet may be anyone's."""

from typing import Any, Protocol

import numpy as np

from .._input.arrays import as_vectors, broadcast
from .._input.distributions import as_distributions
from .._input.parameters import as_parameter
from .._types import PROVED, Array, Shape
from ..errors import InputError


class AnySet(Protocol):
    """All that is known of a set here, and in the search."""

    center: Any
    tolerance: float

    def maximizer(self, f: Array) -> Array: ...


def shape_of(credal_set: AnySet) -> Shape:
    """(..., K). A user's set may have one center and, say, a radius for each row."""
    if known := getattr(credal_set, "_batch_shape", None):
        return known
    return best_member(credal_set, np.zeros(_stated_center(credal_set).shape)).shape


def center_of(credal_set: AnySet) -> Array:
    """A distribution for each row. `checked_center` also asks whether it is in the set."""
    return np.broadcast_to(_stated_center(credal_set), shape_of(credal_set))


def tolerance_of(credal_set: AnySet) -> float:
    """How closely the set's H* can be proved: to 1e-9, unless it states a coarser tolerance."""
    name = f"{type(credal_set).__name__}.tolerance"
    return max(PROVED, as_parameter(credal_set.tolerance, name, high=1))


def best_member(credal_set: AnySet, f: Array) -> Array:
    """The set's maximizer of f, if that is a distribution of the right shape."""
    name = f"the results of {type(credal_set).__name__}.maximizer"
    found = as_vectors(credal_set.maximizer(f.copy()), name)
    if found.min(initial=0) < 0:  # an inexact solver leaves its zeros a little to either side
        found = np.where((found < 0) & (found >= -tolerance_of(credal_set)), 0, found)
    p = as_distributions(found, name)
    if p.shape[-1] != f.shape[-1]:
        raise InputError(f"{name} have shape {p.shape} where f has {f.shape}")
    return broadcast(p, f)[0]


def _stated_center(credal_set: AnySet) -> Array:
    if (center := getattr(credal_set, "center", None)) is None:
        raise InputError(
            f"this {type(credal_set).__name__} has no center: give it one, "
            "or give counts and a model"
        )
    return as_distributions(center, "the probabilities of the center")
