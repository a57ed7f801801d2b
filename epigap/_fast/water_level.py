"""The end of water filling, by a sort in place of 63 rounds of bisection.

The mass at a level t is Σ clip(t, lᵢ, uᵢ). It rises with t, and is linear between neighbouring
bounds. So bisect each row's sorted bounds for the two that enclose t, and interpolate between them.
"""

import numpy as np

from .._types import TINY, Array


def fill(lower: Array, upper: Array) -> Array:
    """pᵢ = clip(t, lᵢ, uᵢ), for the level t at which the mass is 1. The shape is (..., K)."""
    *batch, K = lower.shape
    bounds = np.empty((*batch, 2 * K))
    bounds[..., :K], bounds[..., K:] = lower, upper
    bounds.sort()

    def filled_to(t: Array) -> Array:  # np.clip is slower when its bounds are arrays
        return np.minimum(np.maximum(lower, t[..., None]), upper)

    # t lies in one of the `pieces` linear pieces that follow bounds.take(first).
    first, pieces = np.arange(0, bounds.size, 2 * K).reshape(batch), 2 * K - 1
    mass_below, mass_above = lower.sum(-1), upper.sum(-1)  # the closest yet on either side of 1
    while pieces > 1:
        half = pieces // 2
        mass = filled_to(bounds.take(first + half)).sum(-1)
        too_low = mass <= 1
        first = first + half * too_low
        mass_below = np.where(too_low, mass, mass_below)
        mass_above = np.where(too_low, mass_above, mass)
        pieces -= half

    t_below, t_above = bounds.take(first), bounds.take(first + 1)
    rise = (mass_above - mass_below).clip(TINY, np.inf)  # where it is flat, any t will do
    fraction = ((1 - mass_below) / rise).clip(0, 1)
    return filled_to(t_below + fraction * (t_above - t_below))
