"""The greatest entropy in a credal set (Section 2.3)."""

import numpy as np

from .._fast.blocks import quick_copy
from .._fast.flows import share_evenly
from .._fast.hulls import most_even_mixture
from .._fast.switch import shortcuts_allowed
from .._input.bounds import non_empty_bounds
from .._input.results import in_base
from .._types import PROVED, TINY, Array, PerRow
from .belief import Belief, focal_positions
from .credal_set import CredalSet, as_set
from .hull import Hull, in_parts
from .intervals import Intervals
from .shannon import shannon
from .solver import most_even


def max_entropy(intervals: CredalSet, *, base: float | None = None) -> PerRow:
    """H*, the largest entropy of any distribution in a credal set (Eqs. 12-13).

    It is exact for Intervals and a Belief. Otherwise it is proved to 1e-9, or to the `tolerance`
    that the set states; if it cannot be, the call raises.

    >>> round(max_entropy(Intervals([0.8, 0.0], [1.0, 0.2])), 6)
    0.500402
    """
    H_star = in_parts(lambda part: shannon(_maximiser(part)), as_set(intervals))
    return in_base(H_star, base)


def max_entropy_distribution(intervals: CredalSet) -> Array:
    """The one distribution in a credal set that attains H*. Bounds need not be reachable.

    >>> max_entropy_distribution(Intervals([0.6, 0.1, 0.0], [0.9, 0.4, 0.1]))
    array([0.6, 0.3, 0.1])
    """
    return in_parts(_maximiser, as_set(intervals))


def _maximiser(credal_set: CredalSet) -> Array:
    if isinstance(credal_set, Intervals):
        bounds = non_empty_bounds(quick_copy(credal_set.lower), quick_copy(credal_set.upper))
        return water_filled(*bounds)
    if shortcuts_allowed():  # for exact types only: a subclass may have changed the set
        if type(credal_set) is Belief:
            focal_sets, K = focal_positions(credal_set), len(credal_set.classes)
            p = np.empty(credal_set._batch_shape)
            for row in np.ndindex(p.shape[:-1]):
                p[row] = share_evenly(focal_sets, credal_set.masses[row], K)
            return p
        if type(credal_set) is Hull:
            mixture = most_even_mixture(credal_set.members, PROVED)
            if mixture is not None:
                return mixture
    return most_even(credal_set)


def water_filled(lower: Array, upper: Array, times: Array | None = None) -> Array:
    """Water filling ends at pᵢ = clip(t, lᵢ, uᵢ), for the level t at which the mass is 1.

    The mass rises with t, and is linear between neighbouring bounds. So bisect the sorted bounds
    for the two that enclose t, and interpolate. Each class may stand for several `times` over.
    """
    *batch, K = lower.shape
    bounds = np.empty((*batch, 2 * K))
    bounds[..., :K], bounds[..., K:] = lower, upper
    bounds.sort()

    def filled_to(t: Array) -> Array:  # np.clip is slower when its bounds are arrays
        return np.minimum(np.maximum(lower, t[..., None]), upper)

    def total(p: Array) -> Array:
        return (p if times is None else times * p).sum(-1)

    # t lies in one of the `pieces` linear pieces that follow bounds.take(first).
    first, pieces = np.arange(0, bounds.size, 2 * K).reshape(batch), 2 * K - 1
    mass_below, mass_above = total(lower), total(upper)  # the closest yet on either side of 1
    while pieces > 1:
        half = pieces // 2
        mass = total(filled_to(bounds.take(first + half)))
        too_low = mass <= 1
        first = first + half * too_low
        mass_below = np.where(too_low, mass, mass_below)
        mass_above = np.where(too_low, mass_above, mass)
        pieces -= half

    t_below, t_above = bounds.take(first), bounds.take(first + 1)
    rise = (mass_above - mass_below).clip(TINY, np.inf)  # where it is flat, any t will do
    fraction = ((1 - mass_below) / rise).clip(0, 1)
    return filled_to(t_below + fraction * (t_above - t_below))
