"""The ball KL(p ‖ p̂) ≤ r. Its edge is made of the tilts p ∝ p̂·exp(θf), which move out with θ."""

import numpy as np
from numpy.typing import ArrayLike

from .._fast.blocks import quick_copy, quick_rows
from .._input.arrays import broadcast
from .._roots import bisect, newton
from .._types import EPSILON, TINY, Array, Mask
from .balls import Ball
from .shannon import surprise

STEEPEST = 1e200  # a tilt that leaves only the classes of greatest f


class DivergenceBall(Ball, built_in=True):
    def maximizer(self, f: ArrayLike) -> Array:
        """The steepest tilt toward f that stays inside."""
        center, f = broadcast(self.center, self._as_values(f))
        f = _below_its_greatest(f, center)

        def is_outside(theta: Array) -> Mask:
            return self._distance(_tilt(center, f, theta), center) > self.size

        with np.errstate(over="ignore"):
            first_outside = bisect(is_outside, np.full(f.shape[:-1], STEEPEST * (self.size > 0)))
            return _tilt(center, f, np.nextafter(first_outside, 0))

    def most_even(self) -> Array:
        p = quick_copy(self.center.reshape(-1, self.center.shape[-1]))
        return tempered(p, self.size).reshape(self.center.shape)

    def _distance(self, p: Array, center: Array) -> Array:
        # Adding p̂ᵢ − pᵢ to each term changes no sum, and keeps the digits of a small one.
        terms = p * np.log((p + TINY) / (center + TINY)) + (center - p)
        return np.where(((p > EPSILON) & (center == 0)).any(-1), np.inf, terms.sum(-1))

    def _bounds(self) -> tuple[Array, Array]:
        """A class's bounds are those of a coin, which sets it against all the others."""
        coins = DivergenceBall(np.stack([self.center, self._rest], -1), self.size)
        lower, upper = (coins.maximizer([f, 0])[..., 0] for f in (-1, 1))
        return np.minimum(lower, self.center), np.maximum(upper, self.center)

    def _distance_to_tie(self, top: Array) -> Array:
        with np.errstate(divide="ignore"):  # the nearest tie gives both their geometric mean
            return -np.log1p(-((np.sqrt(top) - np.sqrt(self.center)) ** 2))


def tempered(p: Array, radius: float) -> Array:
    """The most even member is proportional to p̂^(1 − θ), for the greatest θ ≤ 1 that stays inside.

    That is the tilt toward f = −log p̂. Its divergence is θ·E(f) − log Σ p̂·exp(θf), and rises at
    the rate θ·Var(f). The square root of that is nearly straight, which suits Newton's method.

    >>> tempered(np.array([[0.9, 0.1, 0]]), 0.1).round(4)
    array([[0.7431, 0.2569, 0.    ]])
    """

    def excess_and_slope(theta: Array, p: Array, f: Array) -> tuple[Array, Array]:
        x = np.exp(theta[:, None] * f)
        x *= p
        total = x.sum(-1)
        mean = np.multiply(x, f, out=x).sum(-1) / total
        variance = np.multiply(x, f, out=x).sum(-1) / total - mean**2
        divergence = (theta * mean - np.log(total)).clip(0)
        # With this slope, a step for the divergence is the step for its square root.
        slope = theta * variance * (1 + np.sqrt(radius / divergence)) / 2
        return divergence - radius, slope

    seen = p > 0
    f = surprise(p)
    f -= (p * f).sum(-1, keepdims=True)  # a mean of 0 keeps the digits of a small divergence
    f *= seen
    classes = seen.sum(-1)
    to_uniform = f.sum(-1) / classes - np.log((p * np.exp(f)).sum(-1))
    theta, reaches_edge = np.ones(len(p)), to_uniform > radius
    start = np.sqrt(2 * radius / (p * f * f).sum(-1)[reaches_edge].clip(TINY)).clip(0, 0.5)
    rows = (quick_rows(table, reaches_edge) for table in (p, f))
    theta[reaches_edge] = newton(excess_and_slope, start, 0, 1, *rows, noise=8 * EPSILON)
    return _tilt(p, f, theta)


def _below_its_greatest(f: Array, p: Array) -> Array:
    """f, shifted so that no tilt toward it can overflow."""
    greatest = f.max(-1, keepdims=True, where=p > 0, initial=-np.inf)
    return np.where(p > 0, f - greatest, 0)


def _tilt(p: Array, f: Array, theta: Array) -> Array:
    x = p * np.exp(theta[..., None] * f)
    return x / x.sum(-1, keepdims=True)
