"""Probability intervals and their credal sets (Sections 2.1 and 2.2)."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._input.arrays import broadcast, read_only
from .._input.bounds import (
    are_within,
    as_bounds,
    non_empty_bounds,
    repaired,
    slack,
    sum_to_1,
    with_center,
)
from .._input.labels import Labels, check_same_labels, common_labels, in_order_of
from .._input.results import as_answer
from .._types import TOLERANCE, Array, Indices, Mask, Shape
from ..errors import InputError
from .credal_set import CredalSet
from .indexable import IndexableSet


class Intervals(IndexableSet):
    """Bounds lᵢ ≤ pᵢ ≤ uᵢ of shape (..., K), and the credal set they define (Eqs. 4-5).

    `lower` and `upper` are read-only copies, except that a file mapped for reading stays on disk.
    Every test allows 1e-12 for rounding, and gives one answer for each row; sums of float32 numbers
    may miss 1 by 1e-4. Bare bounds have no `center`, and so no gap of their own.

    >>> loose = Intervals([0.5, 0.1], [1.0, 0.3])
    >>> loose.is_reachable()
    False
    >>> loose.tightened()
    Intervals(lower=[0.7, 0.1], upper=[0.9, 0.3])
    """

    center: Array | None = None

    def __init__(
        self, lower: ArrayLike, upper: ArrayLike, *, center: ArrayLike | None = None
    ) -> None:
        self._labels = common_labels([lower, upper, center], "the bounds and the center")
        self._lower, self._upper = as_bounds(lower, upper)
        if center is not None:
            self._lower, self._upper, self.center = with_center(self.lower, self.upper, center)

    @property
    def lower(self) -> Array:
        """lᵢ for each class."""
        return self._lower

    @property
    def upper(self) -> Array:
        """uᵢ for each class."""
        return self._upper

    @property
    def width(self) -> Array:
        """uᵢ − lᵢ for each class."""
        return self.upper - self.lower

    def __repr__(self) -> str:
        lower, upper = (np.array2string(b, separator=", ") for b in (self.lower, self.upper))
        return f"Intervals(lower={lower}, upper={upper})"

    def is_empty(self) -> bool | Mask:
        """Whether no distribution fits the bounds, that is, unless Σlᵢ ≤ 1 ≤ Σuᵢ."""
        spare, excess = slack(*repaired(self.lower, self.upper))
        return as_answer((np.minimum(spare, excess) < -TOLERANCE)[..., 0])

    def is_reachable(self) -> bool | Mask:
        """Whether some distribution in the set attains each bound (Eqs. 9-10)."""
        # Rearranged, the two equations say that no interval is wider than either slack.
        lower, upper = repaired(self.lower, self.upper)
        spare, excess = slack(lower, upper)
        return as_answer((upper - lower <= np.minimum(spare, excess) + TOLERANCE).all(-1))

    def tightened(self) -> "Intervals":
        """The same credal set with reachable bounds (Eq. 8)."""
        lower, upper = non_empty_bounds(self.lower, self.upper)
        spare, excess = slack(lower, upper)
        lower, upper = (upper - excess).clip(lower, upper), (lower + spare).clip(lower, upper)
        tight = Intervals(np.minimum(lower, upper), upper)  # rounding can cross a single point
        tight.center = self.center
        return with_labels(tight, self._labels)

    envelope = tightened

    def maximizer(self, f: ArrayLike) -> Array:
        """Fill the classes to their upper bounds, from the greatest f down."""
        lower, upper = non_empty_bounds(self.lower, self.upper)
        order = np.argsort(-self._as_values(f))
        return fill_in_order(*broadcast(lower, upper, order))

    def undominated(self) -> Mask:
        """A mask of the classes whose upper probability no other's lower probability exceeds."""
        tight = self.tightened()
        return tight.upper >= tight.lower.max(-1, keepdims=True) - TOLERANCE

    def contains(self, p: ArrayLike) -> bool | Mask:
        """Whether p is a distribution in the credal set (Eq. 5)."""
        p = in_order_of(self._labels, p, "probabilities")
        return as_answer((are_within(self.lower, self.upper, p) & sum_to_1(p))[..., 0])

    def is_subset_of(self, other: "Intervals") -> bool | Mask:
        """Whether this credal set lies inside the other (Eq. 51), whatever their loose bounds."""
        check_same_labels(self._labels, as_intervals(other)._labels, "the two sets")
        tight, outer = self.tightened(), repaired(other.lower, other.upper)
        inside = are_within(*outer, tight.lower) & are_within(*outer, tight.upper)
        return as_answer(inside[..., 0])

    @property
    def _batch_shape(self) -> Shape:
        return self.lower.shape

    def _rows(self, index: tuple[Any, ...]) -> Self:
        part = copy(self)
        part._lower = read_only(self.lower[index])
        part._upper = read_only(self.upper[index])
        part.center = None if self.center is None else self.center[index]
        return part


def fill_in_order(lower: Array, upper: Array, order: Indices) -> Array:
    """From the lower bounds, raise the classes in this order until the mass runs out."""
    width = np.take_along_axis(upper - lower, order, -1)
    spare = 1 - lower.sum(-1, keepdims=True)
    full = width.cumsum(-1) <= spare
    spare = spare - (width * full).sum(-1, keepdims=True)  # afresh, since cumsum drifts at large K
    is_next = np.arange(lower.shape[-1]) == full.sum(-1, keepdims=True)
    rest = np.where(is_next, spare.clip(0, np.inf), 0)
    added = np.empty(width.shape)
    np.put_along_axis(added, order, np.where(full, width, rest), -1)
    return lower + added


def with_labels(intervals: Intervals, labels: Labels | None) -> Intervals:
    """Name the classes of new intervals, so that a labelled f is matched to them by name."""
    intervals._labels = labels
    return intervals


def as_intervals(intervals: object) -> Intervals:
    if not isinstance(intervals, Intervals):
        raise InputError(
            f"expected Intervals, as from IDM()(counts), but got {type(intervals).__name__}"
        )
    return intervals


def bounds_of(credal_set: CredalSet) -> Intervals:
    """Intervals as they were given, and any other set's envelope."""
    return credal_set if isinstance(credal_set, Intervals) else credal_set.envelope()


def non_empty(intervals: object) -> tuple[Array, Array]:
    """The lower and upper bounds, if these are Intervals that hold a distribution."""
    checked = as_intervals(intervals)
    return non_empty_bounds(checked.lower, checked.upper)
