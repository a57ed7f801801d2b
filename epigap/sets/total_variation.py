"""The ball ½·Σ|pᵢ − p̂ᵢ| ≤ r: a mass of up to r may move between any classes."""

import numpy as np
from numpy.typing import ArrayLike

from .._input.arrays import broadcast
from .._types import Array
from .balls import Ball


class VariationBall(Ball, built_in=True):
    def maximizer(self, f: ArrayLike) -> Array:
        """Take r from the classes of least f, and give it to the class of greatest f."""
        center, worst_first = broadcast(self.center, self._as_values(f).argsort(-1))
        p = np.take_along_axis(center, worst_first, -1)
        taken = (self.size - (p.cumsum(-1) - p)).clip(0, p)[..., :-1]
        p[..., :-1] -= taken
        p[..., -1] += taken.sum(-1)
        return np.take_along_axis(p, worst_first.argsort(-1), -1)

    def most_even(self) -> Array:
        floor, ceiling = levels(self.center, self.size, self.center.shape[-1])
        p = np.maximum(self.center, floor)
        return np.minimum(p, ceiling, out=p)

    def _distance(self, p: Array, center: Array) -> Array:
        return abs(p - center).sum(-1) / 2

    def _bounds(self) -> tuple[Array, Array]:
        return (self.center - self.size).clip(0), (self.center + self.size).clip(0, 1)

    def _distance_to_tie(self, top: Array) -> Array:
        return (top - self.center) / 2


def levels(p: Array, radius: float, K: int) -> tuple[Array, Array]:
    """The most even member is clip(p̂, a, b). Raising the rarest classes to a adds r, and lowering
    the commonest to b takes r. Neither passes 1/K. The classes that p does not list are at 0.

    >>> np.ravel(levels(np.array([[0.7, 0.25, 0.05]]), 0.1, K=3))
    array([0.15, 0.6 ])
    """
    unlisted, listed = K - p.shape[-1], np.arange(1.0, p.shape[-1] + 1)
    rarest = np.sort(p)
    np.cumsum(rarest, -1, out=rarest)  # the mass of the j rarest, for each j
    total = rarest[..., -1:]

    # Sharing r among any j rarest classes gives a level that is at least a, and b is the mirror.
    shares = rarest + radius
    shares /= listed + unlisted
    a = shares.min(-1, keepdims=True, initial=min(1 / K, radius / unlisted) if unlisted else 1 / K)
    np.subtract(total - radius, rarest, out=shares)
    shares[..., :-1] /= listed[-2::-1]
    b = shares.max(-1, keepdims=True, initial=1 / K)
    return a, np.maximum(b, (total - radius) / listed[-1])
