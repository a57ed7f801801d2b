"""The ball ½·Σ|pᵢ − p̂ᵢ| ≤ r: a mass of up to r may move between any classes."""

import numpy as np
from numpy.typing import ArrayLike

from .._fast.blocks import quick_copy
from .._fast.closed_forms import depth_of_water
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
        p = quick_copy(self.center.reshape(-1, self.center.shape[-1]))
        floor, ceiling = levels(p, self.size, p.shape[-1])
        return np.minimum(np.maximum(p, floor, out=p), ceiling, out=p).reshape(self.center.shape)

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
    unlisted, r = float(K - p.shape[-1]), np.full(len(p), radius)
    least, most = 0 if unlisted else p.T.min(0), p.T.max(0)
    a = least + depth_of_water(p.T - least, unlisted, r)
    b = most - depth_of_water(most - p.T, 0, r)
    return np.minimum(a, 1 / K)[:, None], np.maximum(b, 1 / K)[:, None]
