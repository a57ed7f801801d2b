"""What the sets around a center have in common, when one number says how far they reach."""

from abc import abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._input.arrays import broadcast, read_only
from .._input.bounds import sum_to_1
from .._input.labels import Labels, in_order_of
from .._input.results import as_answer
from .._types import TOLERANCE, Array, Mask, Shape
from .batches import Batch
from .credal_set import CredalSet, Intervals, with_labels


class Ball(Batch, CredalSet):
    """The distributions within `size` of a center of shape (..., K), by some distance."""

    def __init__(self, center: Array, size: float, labels: Labels | None = None) -> None:
        self.center, self.size, self._labels = read_only(center), size, labels

    @abstractmethod
    def _distance(self, p: Array, center: Array) -> Array:
        """From the center to p, for each row."""

    @abstractmethod
    def _bounds(self) -> tuple[Array, Array]:
        """The least and the greatest probability of each class."""

    @abstractmethod
    def _distance_to_tie(self, top: Array) -> Array:
        """How far each class is from being as likely as the one that the center gives `top`."""

    @property
    def _rest(self) -> Array:
        """1 − p̂ᵢ for each class, with all its digits even where p̂ᵢ is nearly 1."""
        is_major = self.center > 0.75
        others = self.center.sum(-1, where=~is_major, keepdims=True)
        return np.where(is_major, others, 1 - self.center)

    def __repr__(self) -> str:
        center = np.array2string(self.center, separator=", ")
        return f"{type(self).__name__}(center={center}, size={self.size})"

    def contains(self, p: ArrayLike) -> bool | Mask:
        """Whether p is a distribution in the set, allowing 1e-12 for rounding."""
        p, center = broadcast(in_order_of(self._labels, p, "probabilities"), self.center)
        is_distribution = sum_to_1(p)[..., 0] & (p.min(-1) >= -TOLERANCE)
        is_near = self._distance(p.astype(float).clip(0), center) <= self.size + TOLERANCE
        return as_answer(is_distribution & is_near)

    def envelope(self) -> Intervals:
        lower, upper = self._bounds()
        return with_labels(Intervals(lower, upper, center=self.center), self._labels)

    def undominated(self) -> Mask:
        # If any class beats another throughout a ball, the center's likeliest does.
        return self._distance_to_tie(self.center.max(-1, keepdims=True)) <= self.size + TOLERANCE

    @property
    def _batch_shape(self) -> Shape:
        return self.center.shape

    def _rows(self, index: tuple[Any, ...]) -> Self:
        part = copy(self)
        part.center = self.center[index]
        return part
