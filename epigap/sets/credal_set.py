"""Credal sets and probability intervals (Sections 2.1 and 2.2).

They share a file because each defines the other: intervals are a credal set (Eq. 5), and every
credal set has intervals around it (Eq. 3).
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from typing import Any, ClassVar, Self, TypeGuard, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._fast.blocks import quick_view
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
from .._input.labels import Labels, as_positions, check_same_labels, common_labels, in_order_of
from .._input.results import as_answer, as_result
from .._types import TOLERANCE, Array, Indices, Mask, PerRow, Shape
from ..errors import InputError, refuse
from .answers import best_member, center_of, shape_of
from .batches import Batch
from .search import most_even_by_search
from .water import fill_in_order, most_even_within

Kind = TypeVar("Kind", bound="CredalSet")
Event = ArrayLike | Iterable[Hashable]  # a list of classes, or a mask of True and False

FORMULAS = ("most_even", "envelope", "undominated", "_least_leads")  # a set may have its own
HUGE = 1e300  # stands in for infinity when a set is asked for its maximizer


def is_about_its_set(kind: type, method: str) -> bool:
    """Whether the class has this method from where its `maximizer` was written, or later."""
    first = next(base for base in kind.__mro__ if vars(base).keys() & {method, "maximizer"})
    return method in vars(first)


class CredalSet(ABC):
    """A closed convex set of distributions, or a batch of such sets (Section 2.1).

    To define your own, write a subclass with a `center` and a `maximizer`. All else follows. The
    center is the member, of shape (..., K), that the gap is measured from.

    Notes
    -----
    H* is proved to 1e-9 on the assumption that `maximizer` is exact. If it calls a solver, set
    `tolerance` to how far its expectation may fall short of the greatest. If you know a formula
    for the member that attains H*, override `most_even`.

    Examples
    --------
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
    _is_built_in: ClassVar[bool] = False  # the answers of any other set are checked

    def __init_subclass__(cls, built_in: bool = False, **keywords: Any) -> None:
        """A new `maximizer` makes a new set, for which no inherited formula need hold."""
        super().__init_subclass__(**keywords)
        cls._is_built_in = built_in
        if built_in:
            return
        lost = [name for name in FORMULAS if not is_about_its_set(cls, name)]
        if not is_about_its_set(cls, "contains"):
            if "most_even" not in vars(cls):  # an inherited one could not be checked
                lost.append("most_even")
            if issubclass(cls, Batch):  # it would be the test of the built-in set
                lost.append("contains")
        for name in lost:
            setattr(cls, name, getattr(CredalSet, name, None))

    @abstractmethod
    def maximizer(self, f: Array) -> Array:
        """A member with the greatest expectation of f.

        Parameters
        ----------
        f : ndarray
            A value for each class, of shape (..., K). If it is constant, any member will do.

        Returns
        -------
        ndarray
            A member p with the greatest Σ pᵢ fᵢ, of shape (..., K).
        """

    def most_even(self) -> Array:
        """The member of greatest entropy, by a search that proves its answer.

        A class that knows a formula may override this, if it also has a method `contains(p)`.
        `max_entropy` and the gaps then run no search. They check that the answer is a member and
        that no member is more even, and raise InputError otherwise.

        Returns
        -------
        ndarray
            The distribution that attains H* (Eq. 12), of shape (..., K).
        """
        return most_even_by_search(self)

    def upper_expectation(self, f: ArrayLike) -> PerRow:
        """The greatest Σ pᵢ fᵢ in the set.

        Parameters
        ----------
        f : array_like or mapping
            A value for each class. Labelled values are matched to a labelled set by name. An
            infinite fᵢ counts only where pᵢ can exceed 0.

        Returns
        -------
        float or ndarray
            The expectation, for each set.

        Examples
        --------
        >>> Intervals([0.5, 0.25], [0.75, 0.5]).upper_expectation([0, 10])
        5.0
        """
        f = self._as_values(f)
        p = best_member(self, f.clip(-HUGE, HUGE))
        return as_result((p * np.where(p > 0, f, 0)).sum(-1))

    def lower_expectation(self, f: ArrayLike) -> PerRow:
        """The least Σ pᵢ fᵢ in the set, for f as in `upper_expectation`."""
        return 0.0 - self.upper_expectation(-self._as_values(f))

    def upper_probability(self, event: Event) -> PerRow:
        """The greatest probability of an event.

        Parameters
        ----------
        event : array_like or set
            A list of classes, counted from 0 or named, or a mask of True and False. A Belief
            takes only names in such a list.

        Returns
        -------
        float or ndarray
            The probability, for each set.

        Examples
        --------
        >>> Intervals([0.5, 0, 0], [1, 0.5, 0.5]).upper_probability([1, 2])
        0.5
        """
        return self.upper_expectation(self._as_mask(event))

    def lower_probability(self, event: Event) -> PerRow:
        """The least probability of an event, given as for `upper_probability`."""
        return self.lower_expectation(self._as_mask(event))

    def envelope(self) -> "Intervals":
        """The tightest intervals around the set (Eq. 3), with the same center."""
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


class Intervals(Batch, CredalSet, built_in=True):
    """Bounds lᵢ ≤ pᵢ ≤ uᵢ, and the credal set of the distributions that fit them (Eqs. 4-5).

    Parameters
    ----------
    lower, upper : array_like
        The bounds, of shape (..., K). They are kept as read-only copies, except that a file mapped
        for reading stays on disk. A batch can be indexed like an array.
    center : array_like, optional
        The member that the gap is measured from. Without one, the set has no gap of its own.

    Notes
    -----
    Every test allows 1e-12 for rounding, and gives one answer for each row. Sums of float32
    numbers may miss 1 by 1e-4.

    Examples
    --------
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
        """A member with the greatest Σ pᵢ fᵢ: it fills the classes from the greatest fᵢ down."""
        lower, upper = non_empty_bounds(self.lower, self.upper)
        order = np.argsort(-self._as_values(f))
        return fill_in_order(*broadcast(lower, upper, order))

    def most_even(self) -> Array:
        """The member of greatest entropy, by water filling (Section 2.3).

        It is pᵢ = clip(t, lᵢ, uᵢ), at the level t for which these sum to 1.
        """
        return most_even_within(quick_view(self.lower), quick_view(self.upper))

    def undominated(self) -> Mask:
        """A mask of the classes whose upper probability no other's lower probability exceeds."""
        tight = self.tightened()
        return tight.upper >= tight.lower.max(-1, keepdims=True) - TOLERANCE

    def contains(self, p: ArrayLike) -> bool | Mask:
        """Whether p, of shape (..., K), is a distribution in the credal set (Eq. 5)."""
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


def is_a(credal_set: object, kind: type[Kind]) -> TypeGuard[Kind]:
    """Whether it is a set of this kind, and not a subclass that has changed the set."""
    return isinstance(credal_set, kind) and type(credal_set).maximizer is kind.maximizer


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


def with_labels(intervals: Intervals, labels: Labels | None) -> Intervals:
    """Name the classes of new intervals, so that a labelled f is matched to them by name."""
    intervals._labels = labels
    return intervals


def as_intervals(intervals: object) -> Intervals:
    if not is_a(intervals, Intervals):
        raise InputError(
            f"expected Intervals, as from IDM()(counts), but got {type(intervals).__name__}"
        )
    return intervals


def bounds_of(credal_set: CredalSet) -> Intervals:
    """Intervals as they were given, and any other set's envelope."""
    return credal_set if is_a(credal_set, Intervals) else credal_set.envelope()


def non_empty(intervals: object) -> tuple[Array, Array]:
    """The lower and upper bounds, if these are Intervals that hold a distribution."""
    checked = as_intervals(intervals)
    return non_empty_bounds(checked.lower, checked.upper)
