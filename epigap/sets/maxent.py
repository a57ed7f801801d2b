"""The greatest entropy in a credal set (Section 2.3)."""

import numpy as np

from .._bisect import bisect
from .._fast import water_level
from .._fast.blocks import quick_copy
from .._fast.flows import share_evenly
from .._fast.hulls import most_even_mixture
from .._fast.switch import shortcuts_allowed
from .._input.bounds import non_empty_bounds
from .._input.results import in_base
from .._types import PROVED, Array, Mask, PerRow
from .belief import Belief, focal_positions
from .credal_set import CredalSet, as_set
from .hull import Hull, in_parts
from .intervals import Intervals, non_empty
from .shannon import shannon
from .solver import is_proved, most_even


def max_entropy(intervals: CredalSet, *, base: float | None = None) -> PerRow:
    """H*, the largest entropy of any distribution in a credal set (Eqs. 12-13).

    It is exact for Intervals. For any other set it is proved to 1e-9, or to the `tolerance` that
    the set states; if it cannot be, the call raises.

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
    if shortcuts_allowed() and (p := _by_shortcut(credal_set)) is not None:
        return p
    if isinstance(credal_set, Intervals):
        return water_filled(*non_empty(credal_set))
    return most_even(credal_set)


def water_filled(lower: Array, upper: Array, times: Array | float = 1.0) -> Array:
    """Water filling ends at pᵢ = clip(t, lᵢ, uᵢ), for the level t at which the mass is 1.

    Each class may stand for several `times` over, all with the same bounds.
    """

    def holds_all_the_mass(t: Array) -> Mask:
        return (times * np.clip(t, lower, upper)).sum(-1, keepdims=True) >= 1

    level = bisect(holds_all_the_mass, upper.max(-1, keepdims=True))
    return np.clip(level, lower, upper)


def _by_shortcut(credal_set: CredalSet) -> Array | None:
    """The same maximiser, if this kind of set has a quicker way to it and the answer is proved."""
    if isinstance(credal_set, Intervals):
        bounds = non_empty_bounds(quick_copy(credal_set.lower), quick_copy(credal_set.upper))
        return water_level.fill(*bounds)
    # Exact types only: a subclass may have changed the set.
    if type(credal_set) is Hull:
        return most_even_mixture(credal_set.members, PROVED)
    if type(credal_set) is Belief:
        focal_sets, masses = focal_positions(credal_set), credal_set.masses
        p = np.empty(credal_set._batch_shape)
        for row in np.ndindex(masses.shape[:-1]):
            p[row] = share_evenly(focal_sets, masses[row], p.shape[-1])
        return p if is_proved(credal_set, p) else None
    return None
