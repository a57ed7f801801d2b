"""Belief functions: mass given to sets of classes, with no word on how it is shared."""

import math
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._input.labels import Labels
from .._input.masses import as_classes, as_masses, positions_of
from .._types import Array, Indices, Mask, Shape
from ..errors import InputError
from .batches import Batch
from .credal_set import CredalSet, Intervals, with_labels
from .flows import share_evenly


class Belief(Batch, CredalSet, built_in=True):
    """A belief function: every way to share each focal set's mass among its classes.

    The lower probability of an event A is Σ m(B), over the focal sets B inside A.

    Parameters
    ----------
    masses : mapping
        From tuples of classes, the focal sets, to masses or counts, which are divided by their
        total. Arrays of masses make a batch.
    classes : iterable or int, optional
        All K classes in order, or K for 0 to K − 1. By default they are those mentioned, sorted.

    Examples
    --------
    >>> from epigap import entropy_gap
    >>> votes = Belief({("a",): 6, ("b",): 1, ("a", "b"): 2, ("b", "c"): 1}, classes="abc")
    >>> votes.center, round(entropy_gap(votes), 6)
    (array([0.7 , 0.25, 0.05]), 0.151913)
    """

    def __init__(
        self, masses: Mapping[Any, ArrayLike], classes: Iterable[Hashable] | int | None = None
    ) -> None:
        if not hasattr(masses, "items") or not len(masses):
            raise InputError('masses must map sets of classes to numbers, as in {("a", "b"): 2}')
        keys, values = zip(*masses.items(), strict=True)
        self.classes = as_classes(classes, keys)
        self._position = {name: i for i, name in enumerate(self.classes)}
        focal_sets = [positions_of(key, self._position) for key in keys]
        if not all(focal_sets):
            raise InputError("a focal set must hold at least one class")
        # All the focal sets end to end, so that cost follows their sizes and not 2^K.
        self._members = np.concatenate(focal_sets)
        self._sizes = np.array([len(focal_set) for focal_set in focal_sets])
        self._starts = self._sizes.cumsum() - self._sizes
        self.masses = as_masses(values)

    @property
    def focal_sets(self) -> list[tuple[Hashable, ...]]:
        """The sets of classes that were given masses, in the order of the last axis of `masses`."""
        return [tuple(self.classes[i] for i in positions) for positions in focal_positions(self)]

    @property
    def center(self) -> Array:
        """The pignistic distribution, which shares each mass evenly among its classes."""
        return self._to_each_class(self.masses / self._sizes)

    def __repr__(self) -> str:
        *batch, F = self.masses.shape
        rows = f", batch {tuple(batch)}" if batch else ""
        return f"Belief({F} focal sets, {len(self.classes)} classes{rows})"

    def maximizer(self, f: ArrayLike) -> Array:
        """A member with the greatest Σ pᵢ fᵢ: each focal set gives its mass to its best class."""
        worst_first = self._as_values(f).argsort(-1)
        rank = worst_first.argsort(-1)
        best_rank = np.maximum.reduceat(rank[..., self._members], self._starts, -1)
        return self._add_up(np.take_along_axis(worst_first, best_rank, -1), self.masses)

    def most_even(self) -> Array:
        """The member of greatest entropy, exactly, by flows from focal sets to their classes."""
        focal_sets, p = focal_positions(self), np.empty(self._batch_shape)
        for row in np.ndindex(p.shape[:-1]):
            p[row] = share_evenly(focal_sets, self.masses[row], len(self.classes))
        return p

    def envelope(self) -> Intervals:
        """The tightest intervals around the set (Eq. 3), with the same center.

        A class has at least its own mass, and at most that of every focal set that holds it.
        """
        lower = self._to_each_class(np.where(self._sizes == 1, self.masses, 0))
        upper = self._to_each_class(self.masses)
        return with_labels(Intervals(lower, upper, center=self.center), self.classes)

    def undominated(self) -> Mask:
        # One member gives any class its least while it gives another its most.
        return self.envelope().undominated()

    @property
    def _labels(self) -> Labels:  # type: ignore[override]
        return self.classes

    @property
    def _batch_shape(self) -> Shape:
        return (*self.masses.shape[:-1], len(self.classes))

    def _rows(self, index: tuple[Any, ...]) -> Self:
        part = copy(self)
        part.masses = self.masses[index]
        return part

    def _positions(self, event: Any) -> list[int]:
        """A belief function's events always list classes by name."""
        return positions_of(event, self._position)

    def _to_each_class(self, amounts: Array) -> Array:
        """Give each focal set's amount to each of its classes."""
        return self._add_up(self._members, amounts.repeat(self._sizes, -1))

    def _add_up(self, classes: Indices, amounts: Array) -> Array:
        """In each row, the total of the amounts that go to each class."""
        classes, amounts = np.broadcast_arrays(classes, amounts)
        batch, K = classes.shape[:-1], len(self.classes)
        rows = np.arange(math.prod(batch)).reshape(*batch, 1)
        totals = np.bincount((rows * K + classes).ravel(), amounts.ravel(), rows.size * K)
        return totals.astype(float, copy=False).reshape(*batch, K)


def focal_positions(belief: Belief) -> list[list[int]]:
    """The focal sets, with each class as its position from 0 to K − 1."""
    return [part.tolist() for part in np.split(belief._members, belief._starts[1:])]
