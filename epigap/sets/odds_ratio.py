"""The set p ∝ w·p̂ with 1 − δ ≤ wᵢ ≤ 1: no odds of two classes fall by more than a share δ."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._fast.blocks import quick_copy
from .._input.arrays import broadcast
from .._roots import newton
from .._types import EPSILON, TINY, Array
from .balls import Ball
from .shannon import surprise

LEAST_WEIGHT = 1e-100  # stands in for 1 − δ = 0, so that some class always keeps its mass


class OddsBall(Ball, built_in=True):
    def maximizer(self, f: ArrayLike) -> Array:
        """The j classes of greatest f keep their whole weight, for the j that does best."""
        center, f = broadcast(self.center, self._as_values(f))
        best_first, least = np.argsort(-f), 1 - self.size
        p, f = (np.take_along_axis(x, best_first, -1) for x in (center, f))
        mass, gain = (self.size * x.cumsum(-1) + least * x.sum(-1)[..., None] for x in (p, p * f))
        j = np.where(mass > 0, gain / mass.clip(TINY), -np.inf).argmax(-1, keepdims=True)
        x = center * np.where(best_first.argsort(-1) <= j, 1, least)
        return x / x.sum(-1, keepdims=True)

    def most_even(self) -> Array:
        p = quick_copy(self.center.reshape(-1, self.center.shape[-1]))
        return reweighted(p, self.size).reshape(self.center.shape)

    def _distance(self, p: Array, center: Array) -> Array:
        w, seen = p / center.clip(TINY), center > 0
        spread = 1 - w.min(-1, where=seen, initial=np.inf) / w.max(-1).clip(TINY)
        return np.where((p * ~seen).sum(-1) > EPSILON, np.inf, spread)

    def _bounds(self) -> tuple[Array, Array]:
        p, rest, least = self.center, self._rest, max(1 - self.size, LEAST_WEIGHT)
        return least * p / (least * p + rest), p / (p + least * rest)

    def _distance_to_tie(self, top: Array) -> Array:
        return np.where((top == 1) & (self.center == 0), np.inf, 1 - self.center / top)


def reweighted(p: Array, delta: float) -> Array:
    """The most even member is proportional to x = clip(t, (1 − δ)p̂, p̂), where Σ xᵢ·log(xᵢ/t) = 0.

    Against y = −log t, that sum rises along a broken line, so Newton's method lands on its root.

    >>> reweighted(np.array([[0.9, 0.1]]), 0.5).round(4)
    array([[0.8182, 0.1818]])
    """
    if delta == 1:  # then any t below every p̂ᵢ > 0 is a root
        return (p > 0) / (p > 0).sum(-1, keepdims=True)
    least, log_least = 1 - delta, math.log1p(-delta)

    def sum_and_slope(y: Array, p: Array, surprises: Array) -> tuple[Array, Array]:
        log_ratio = y[:, None] - surprises  # log(p̂ᵢ/t)
        under, over = p * (log_ratio < 0), p * (log_ratio > -log_least)
        over *= least
        x = np.add(under, over, out=under)  # but 0 where xᵢ = t, since those terms are 0
        slope = x.sum(-1)
        total = np.multiply(x, log_ratio, out=x).sum(-1) + log_least * over.sum(-1)
        return total / slope.clip(TINY), np.ones_like(slope)  # scaled, so that its noise is known

    surprises = surprise(p)
    start = (p * surprises).sum(-1) - log_least / 2
    y = newton(sum_and_slope, start, 0, -math.log(TINY), p, surprises, noise=64 * EPSILON)
    x = np.minimum(np.maximum(least * p, np.exp(-y)[:, None]), p)
    return x / x.sum(-1, keepdims=True)
