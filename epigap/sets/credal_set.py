"""What every credal set is, and what follows from that alone (Section 2.1)."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._input.arrays import as_vectors, broadcast
from .._input.distributions import as_distributions
from .._input.labels import Labels, as_positions, in_order_of
from .._input.parameters import as_parameter
from .._input.results import as_result
from .._types import PROVED, TOLERANCE, Array, Indices, Mask, PerRow, Shape
from ..errors import InputError, refuse

if TYPE_CHECKING:
    from .intervals import Intervals

Event = ArrayLike | Iterable[Hashable]  # a list of classes, or a mask of True and False

HUGE = 1e300  # stands in for infinity when a set is asked for its maximizer


class CredalSet(ABC):
    """A closed convex set of distributions, or a batch of such sets.

    A subclass gives `center`, the member of shape (..., K) that the gap is measured from, and
    `maximizer`. All else follows. H* is proved to 1e-9 on the assumption that `maximizer` is exact.
    If it calls a solver, set `tolerance` to how far its expectation may fall short of the greatest.

    >>> from epigap import entropy_gap
    >>> class Mixture(CredalSet):
    ...     center = np.array([0.9, 0.1])
    ...     def maximizer(self, f):
    ...         return 0.9 * self.center + 0.1 * np.eye(2)[np.argmax(f, -1)]
    >>> round(Mixture().upper_probability([1]), 6), round(entropy_gap(Mixture()), 6)
    (0.19, 0.16114)
    """

    center: Any  # anything that NumPy reads as probabilities
    tolerance: float = 0.0
    _labels: Labels | None = None  # the classes' names, if the set was made from labelled data

    @abstractmethod
    def maximizer(self, f: Array) -> Array:
        """A member with the greatest expectation of f. Both have shape (..., K).

        f can be constant, and then any member will do.
        """

    def upper_expectation(self, f: ArrayLike) -> PerRow:
        """The greatest Σ pᵢ fᵢ in the set. An infinite fᵢ counts only where pᵢ can exceed 0."""
        f = self._as_values(f)
        p = best_member(self, f.clip(-HUGE, HUGE))
        return as_result((p * np.where(p > 0, f, 0)).sum(-1))

    def lower_expectation(self, f: ArrayLike) -> PerRow:
        """The least Σ pᵢ fᵢ in the set."""
        return 0.0 - self.upper_expectation(-self._as_values(f))

    def upper_probability(self, event: Event) -> PerRow:
        """The greatest probability of an event: a list of classes, or a mask of True and False."""
        return self.upper_expectation(self._as_mask(event))

    def lower_probability(self, event: Event) -> PerRow:
        """The least probability of an event."""
        return self.lower_expectation(self._as_mask(event))

    def envelope(self) -> "Intervals":
        """The tightest intervals around the set (Eq. 3), with the same center."""
        from .intervals import Intervals  # which is itself a CredalSet

        classes = range(shape_of(self)[-1])
        lower = np.stack([self.lower_probability([i]) for i in classes], -1)
        upper = np.stack([self.upper_probability([i]) for i in classes], -1)
        return Intervals(lower, upper, center=center_of(self))

    def undominated(self) -> Mask:
        """A mask of the classes that no other class beats in every member of the set."""
        p = best_member(self, np.zeros(shape_of(self)))
        classes = np.arange(p.shape[-1])
        unbeaten, untried = np.ones(p.shape, bool), np.ones(p.shape, bool)
        # Beating is transitive, so only unbeaten classes need a turn as the rival. The likeliest
        # of them in any member p is sure to stay unbeaten, so it goes first.
        while (untried := untried & unbeaten).any():
            rival = np.where(untried, p, -1).argmax(-1, keepdims=True)
            unbeaten &= self._least_leads(rival) <= TOLERANCE
            untried &= classes != rival
        return unbeaten

    def _least_leads(self, rival: Indices) -> Array:
        """For each class i, the least p[rival] − p[i] in the set. rival has shape (..., 1)."""
        classes = np.arange(shape_of(self)[-1])
        is_rival = (classes == rival).astype(float)
        return np.stack([self.lower_expectation(is_rival - (classes == i)) for i in classes], -1)

    def _as_values(self, f: object) -> Array:
        """f as a number for each class, in the set's order, and for each row."""
        values = in_order_of(self._labels, f, "the values of f").astype(float)
        refuse({"the values of f must not be NaN": np.isnan(values)})
        return broadcast(np.broadcast_to(0.0, shape_of(self)), values)[1]

    def _as_mask(self, event: Any) -> ArrayLike:
        if _is_mask(event):
            return event  # with its labels, if it has any
        K = shape_of(self)[-1]
        positions = self._positions(event)
        mask = np.isin(np.arange(K), np.asarray(positions))
        if mask.sum() != len(positions):
            raise InputError(
                f"an event is a mask of True and False, or lists different classes from 0 to "
                f"{K - 1}; got {event!r:.60}"
            )
        return mask

    def _positions(self, event: Any) -> Sequence[Hashable]:
        listed = list(event) if isinstance(event, set | frozenset) else np.ravel(event).tolist()
        return as_positions(self._labels, listed)


def _is_mask(event: object) -> bool:
    """Whether an event is given as True or False for each class."""
    if isinstance(event, np.ndarray) and event.dtype != object:
        return event.dtype == bool
    cells = np.asarray(list(event.values()) if isinstance(event, Mapping) else event, object)
    return cells.size > 0 and all(isinstance(cell, bool | np.bool_) for cell in cells.flat)


def class_labels(credal_set: CredalSet) -> Labels | None:
    """The names of its classes, if it was made from labelled data."""
    return credal_set._labels


def as_set(credal_set: object) -> CredalSet:
    if not isinstance(credal_set, CredalSet):
        kind = type(credal_set).__name__
        raise InputError(f"expected a credal set, as from IDM()(counts) or Hull(…), but got {kind}")
    return credal_set


# What a set says of itself is checked, since a subclass may be anyone's.


def shape_of(credal_set: CredalSet) -> Shape:
    """(..., K). A user's set may have one center and, say, a radius for each row."""
    if known := getattr(credal_set, "_batch_shape", None):
        return known
    return best_member(credal_set, np.zeros(_stated_center(credal_set).shape)).shape


def center_of(credal_set: CredalSet) -> Array:
    """A distribution for each row. `checked_center` also asks whether it is in the set."""
    return np.broadcast_to(_stated_center(credal_set), shape_of(credal_set))


def tolerance_of(credal_set: CredalSet) -> float:
    """How closely the set's H* can be proved: to 1e-9, unless it states a coarser tolerance."""
    name = f"{type(credal_set).__name__}.tolerance"
    return max(PROVED, as_parameter(credal_set.tolerance, name, high=1))


def best_member(credal_set: CredalSet, f: Array) -> Array:
    """The set's maximizer of f, if that is a distribution of the right shape."""
    name = f"the results of {type(credal_set).__name__}.maximizer"
    found = as_vectors(credal_set.maximizer(f.copy()), name)
    if found.min(initial=0) < 0:  # an inexact solver leaves its zeros a little to either side
        found = np.where((found < 0) & (found >= -tolerance_of(credal_set)), 0, found)
    p = as_distributions(found, name)
    if p.shape[-1] != f.shape[-1]:
        raise InputError(f"{name} have shape {p.shape} where f has {f.shape}")
    return broadcast(p, f)[0]


def _stated_center(credal_set: CredalSet) -> Array:
    if (center := getattr(credal_set, "center", None)) is None:
        raise InputError(
            f"this {type(credal_set).__name__} has no center: give it one, "
            "or give counts and a model"
        )
    return as_distributions(center, "the probabilities of the center")
