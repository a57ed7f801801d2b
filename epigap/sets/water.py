"""Filling probability intervals: evenly, as water does (Section 2.3), or class by class.

This goes straight to where the water ends. procedure.py takes the paper's steps to the same place.
"""

import numpy as np

from .._input.bounds import non_empty_bounds
from .._roots import newton
from .._types import EPSILON, TINY, TOLERANCE, Array, Indices


def most_even_within(lower: Array, upper: Array, times: Array | None = None) -> Array:
    """Water filling ends at pᵢ = clip(t, lᵢ, uᵢ), for the level t at which the mass is 1.

    The mass rises with t along a broken line, whose slope is the number of classes at the level.
    So Newton's method lands on t exactly. Each class may stand for several `times` over.

    >>> most_even_within(np.array([0.6, 0.1, 0.0]), np.array([0.9, 0.4, 0.1]))
    array([0.6, 0.3, 0.1])
    """
    shape, K = lower.shape, lower.shape[-1]

    def total(p: Array) -> Array:
        return p.sum(-1) if times is None else p @ times

    least, most, classes = total(lower).ravel(), total(upper).ravel(), total(np.ones(K))
    if times is None and np.maximum(least - 1, 1 - most).max(initial=0) > TOLERANCE:
        return most_even_within(*non_empty_bounds(lower, upper))  # which repairs them, or raises
    lower, upper = lower.reshape(-1, K), upper.reshape(-1, K)
    space = np.empty_like(lower)  # reused, so that the work stays in the cache

    def filled_to(t: Array, lower: Array, upper: Array) -> Array:
        p = space[: len(t)]
        p[:] = t[:, None]
        return np.minimum(np.maximum(p, lower, out=p), upper, out=p)

    def excess_and_slope(t: Array, lower: Array, upper: Array, mass: Array) -> tuple[Array, Array]:
        p = filled_to(t, lower, upper)
        at_level = (p == t[:, None]).view(np.uint8)  # NumPy is quickest to sum small integers
        slope = at_level.sum(-1, dtype=np.min_scalar_type(K)) if times is None else at_level @ times
        return total(p) - mass, slope

    mass = np.clip(1, least, most)  # rounding may have left 1 just out of reach
    lowest = (mass - least) / classes  # which t would be if every class rose from 0

    # Any first guess gives the same t. This one is exact for intervals that are all [0, u], and
    # is higher where the wide intervals are the high ones.
    squares = np.einsum("ij,ij->i", upper, upper) - np.einsum("ij,ij->i", lower, lower)
    guess = (np.sqrt(lowest * abs(squares)) / (most - least + TINY)).clip(lowest, 1)
    t = newton(excess_and_slope, guess, lowest / 2, 1, lower, upper, mass, noise=4 * EPSILON)
    return filled_to(t, lower, upper).reshape(shape)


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
