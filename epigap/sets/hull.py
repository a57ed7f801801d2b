"""The convex hull of some distributions, such as an ensemble's predictions."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._input.arrays import as_numbers, is_read_only_file, read_only
from .._input.distributions import as_distributions
from .._input.labels import common_labels, in_order_of, labels_of
from .._old_pickles import hull_state
from .._types import PROVED, Array, Indices, Mask, Shape
from ..errors import InputError, refuse
from .batches import Batch, by_parts
from .credal_set import CredalSet, Intervals, with_labels
from .mixtures import most_even_mixture
from .search import separate


class Hull(Batch, CredalSet, built_in=True):
    """Every mixture of M distributions, such as the predictions of an ensemble.

    The set holds each Σ wₘ pₘ whose weights are not negative and sum to 1.

    Parameters
    ----------
    members : array_like
        The distributions, of shape (..., M, K). Rows that sum to 1 up to rounding, as float32 ones
        do, are rescaled. They are copied, except that a file mapped for reading stays on disk.
    axis : int, optional
        The members' axis: 0 for predictions stacked one member after another.
    center : array_like, optional
        The distribution in the hull that the gap is measured from. By default it is their mean.

    Examples
    --------
    >>> from epigap import entropy_gap
    >>> hull = Hull([[0.7, 0.2, 0.1], [0.5, 0.4, 0.1], [0.6, 0.1, 0.3]])
    >>> round(entropy_gap(hull), 6), round(entropy_gap(hull.envelope()), 6)
    (0.053602, 0.095032)
    """

    _center: Array | None = None

    def __init__(
        self, members: ArrayLike, *, axis: int = -2, center: ArrayLike | None = None
    ) -> None:
        given = as_numbers(members, "members")
        if given.ndim < 2 or axis not in range(-given.ndim, given.ndim):
            raise InputError(
                f"members of shape {given.shape} have no axis {axis}: give (..., M members, K)"
            )
        if given.shape[axis] == 0:
            raise InputError("a hull needs at least one member")
        self._labels = common_labels(members, "the members")
        if axis in (-1, given.ndim - 1):  # a frame with a member in each column
            self._labels = labels_of(getattr(members, "T", None))
        given = np.moveaxis(given, axis, -2)
        self._given = given if is_read_only_file(members) else given.copy()
        by_parts(lambda part: part.members[..., 0, 0], self)  # reading them checks them
        if center is not None:
            self._set_center(center)

    @property
    def members(self) -> Array:
        """The distributions, read-only, of shape (..., M, K)."""
        return read_only(as_distributions(self._given, "members"))

    @property
    def center(self) -> Array:
        """The distribution that the gap is measured from, of shape (..., K)."""
        if self._center is not None:
            return self._center
        M = self._given.shape[-2]  # with few classes, einsum is several times quicker than mean
        return by_parts(lambda part: np.einsum("...mk->...k", part.members) / M, self)

    def __repr__(self) -> str:
        *batch, M, K = self._given.shape
        rows = f", batch {tuple(batch)}" if batch else ""
        return f"Hull({M} members, {K} classes{rows})"

    def maximizer(self, f: ArrayLike) -> Array:
        """The member with the greatest Σ pᵢ fᵢ: no mixture of the M does better."""
        f, P = self._as_values(f), self.members
        best = (P @ f[..., None]).argmax(-2, keepdims=True)
        P = np.broadcast_to(P, (*f.shape[:-1], *P.shape[-2:]))
        return np.take_along_axis(P, best, -2)[..., 0, :]

    def most_even(self) -> Array:
        """The mixture of greatest entropy, proved to 1e-9.

        It is found among the few members that have any weight, or else by the general search.
        """
        mixture = most_even_mixture(self.members, PROVED)
        return super().most_even() if mixture is None else mixture

    def envelope(self) -> Intervals:
        lower = by_parts(lambda part: part.members.min(-2), self)
        upper = by_parts(lambda part: part.members.max(-2), self)
        return with_labels(Intervals(lower, upper, center=self.center), self._labels)

    def undominated(self) -> Mask:
        return by_parts(CredalSet.undominated, self)

    def _least_leads(self, rival: Indices) -> Array:
        P = self.members
        return (np.take_along_axis(P, rival[..., None], -1) - P).min(-2)

    @property
    def _batch_shape(self) -> Shape:
        return (*self._given.shape[:-2], self._given.shape[-1])

    @property
    def _row_size(self) -> int:
        return self._given.shape[-2] * super()._row_size + 1

    def _rows(self, index: tuple[Any, ...]) -> Self:
        part = copy(self)
        part._given = self._given[(*index, slice(None))]
        part._center = None if self._center is None else self._center[index]
        return part

    def _set_center(self, center: ArrayLike) -> None:
        name = "the probabilities of the center"
        p = as_distributions(in_order_of(self._labels, center, name), name)
        try:
            self._center = np.broadcast_to(p, self._batch_shape)
        except ValueError:
            raise InputError(
                f"a center of shape {p.shape} does not fit hulls of shape {self._batch_shape}"
            ) from None

        def is_proved_inside(part: CredalSet) -> Mask:
            outside, undecided = separate(part, part.center)
            return ~outside & ~undecided

        refuse({"the center must be in the hull": ~by_parts(is_proved_inside, self)[..., None]})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(hull_state(state))
