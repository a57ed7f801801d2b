"""The least entropy in a credal set: what a zero gap leaves unsaid (Section 8).

Entropy is concave, so its minimum is at a vertex. docs/mathematics.md has the methods for
intervals, and docs/other-sets.md the one for belief functions.
"""

import heapq
from dataclasses import dataclass, field

import numpy as np

from .._fast.blocks import by_blocks
from .._input.results import in_base
from .._types import TOLERANCE, Array, PerRow, Shape
from ..errors import InputError
from .batches import by_parts
from .belief import Belief, focal_positions
from .corners import MOST_FOR_VERTICES, least_over_vertices
from .credal_set import CredalSet, Intervals, as_set, is_a, non_empty
from .hull import Hull
from .shannon import entropy_terms, shannon
from .water import fill_in_order

FEW_CLASSES = 12  # up to here, trying every vertex is quicker than searching
BUDGET = 2 * 10**7  # for one search: its boxes times (K + 1000), which is about a second
CLOSED = TOLERANCE / 10  # a bracket this narrow is an answer


def min_entropy(credal_set: CredalSet, *, base: float | None = None) -> PerRow:
    """The least entropy H(p) of any distribution p in a credal set, exactly.

    Parameters
    ----------
    credal_set : Intervals, Hull or Belief
        One set or a batch. A Belief may have up to 20 classes. For any other kind of set, the
        least entropy of its `envelope()` is a lower bound.
    base : float, optional
        The base of the logarithm, as 2 for bits. By default the result is in nats.

    Returns
    -------
    float or ndarray
        The least entropy of each set.

    Notes
    -----
    One sort finds it when the lower and the upper bounds rank the classes alike, as they do in the
    paper's three models. Other intervals need a search, which beyond K = 20 gives up after about
    a second, with an InputError that says what it found.

    Examples
    --------
    >>> round(min_entropy(Intervals([0.4, 0.4], [0.6, 0.6])), 6)
    0.673012
    """
    as_set(credal_set)
    if is_a(credal_set, Hull):
        return in_base(by_parts(lambda part: shannon(part.members).min(-1), credal_set), base)
    if is_a(credal_set, Intervals):
        return in_base(by_parts(_least_in_intervals, credal_set), base)
    if is_a(credal_set, Belief):
        return in_base(_least_in_belief(credal_set), base)
    raise InputError(
        f"there is no exact method for the least entropy of a {type(credal_set).__name__}, "
        "short of trying all of its vertices; that of its envelope() is a lower bound"
    )


def _least_in_intervals(intervals: Intervals) -> Array:
    lower, upper = non_empty(intervals)
    K, order = lower.shape[-1], np.lexsort((-upper, -lower))
    # Where both bounds fall in this order, filling in this order gives the least entropy.
    H = np.asarray(shannon(fill_in_order(lower, upper, order)))
    others = (np.diff(np.take_along_axis(upper, order, -1)) > 0).any(-1)
    if K > FEW_CLASSES:
        for row in map(tuple, np.argwhere(others)):
            H[row] = _searched(lower[row], upper[row], row)
    elif others.any():
        lower, upper = lower[others], upper[others]
        H[others] = by_blocks(
            lambda rows: least_over_vertices(lower[rows], upper[rows]), (len(lower),), 2**K // 2
        )
    return H


def _searched(lower: Array, upper: Array, row: Shape) -> float:
    K = len(lower)
    low, high = _branch_and_bound(lower, upper, max(20, BUDGET // (K + 1000)))
    if high - low <= CLOSED:
        return high
    if K <= MOST_FOR_VERTICES:
        return float(least_over_vertices(lower[None], upper[None])[0])
    raise InputError(
        "the search for the least entropy is too large, as it can be when many intervals are "
        f"nearly alike: it lies between {low:.12g} and {high:.12g}",
        row=row,
    )


@dataclass(order=True)
class _Box:
    """A part of the set that is still to be searched. The most promising sorts first."""

    floor: float  # no entropy in the box is below this
    narrowed: dict[int, tuple[float, float]] = field(compare=False)  # new bounds, by class


def _branch_and_bound(lower: Array, upper: Array, most_boxes: int) -> tuple[float, float]:
    """A bracket on the least entropy, which is closed unless the search needs too many boxes.

    On an interval, −x log x lies above its chord. A greedy fill minimises the sum of the chords,
    and leaves one class between its bounds. Split that class's interval there, and repeat.
    """
    best, boxes = np.inf, [_Box(0.0, {})]
    for _ in range(most_boxes):
        if boxes[0].floor >= best - CLOSED:
            break
        narrowed = heapq.heappop(boxes).narrowed
        low, high = lower.copy(), upper.copy()
        for i, bounds in narrowed.items():
            low[i], high[i] = bounds
        at_low = entropy_terms(low)
        slope = (entropy_terms(high) - at_low) / np.where(high > low, high - low, 1)
        p = fill_in_order(low, high, slope.argsort())
        terms, chords = entropy_terms(p), at_low + slope * (p - low)
        best = min(best, terms.sum())
        j = int((terms - chords).argmax())
        for half in ((low[j], p[j]), (p[j], high[j])):
            heapq.heappush(boxes, _Box(float(chords.sum()), narrowed | {j: half}))
    return min(best, boxes[0].floor), float(best) + 0.0  # adding zero turns −0.0 into 0.0


def _least_in_belief(belief: Belief) -> Array:
    """Each order of the classes is a vertex, and a path from the empty event to the whole.

    Adding class i to the event A gives it P(A ∪ i) − P(A), where P is the lower probability.
    An event is numbered by its bits: class i is in event A if bit i of A is set.
    """
    K = len(belief.classes)
    if K > MOST_FOR_VERTICES:
        raise InputError(
            f"the least entropy of a Belief needs all 2^K events, so K may be at most "
            f"{MOST_FOR_VERTICES}; got {K:,}. That of its envelope() is a lower bound"
        )
    focal_events = [sum(1 << i for i in focal_set) for focal_set in focal_positions(belief)]
    masses = belief.masses.reshape(-1, len(focal_events))

    def on_block(rows: slice) -> Array:
        return _shortest_path(_lower_probabilities(focal_events, masses[rows], K), K)

    return by_blocks(on_block, belief.masses.shape[:-1], row_size=2**K)


def _lower_probabilities(focal_events: list[int], masses: Array, K: int) -> Array:
    """P(A), the total mass of the focal sets inside A, with shape (2^K, rows)."""
    events, P = np.arange(2**K), np.zeros((2**K, len(masses)))
    np.add.at(P, focal_events, masses.T)
    for i in range(K):
        with_i = events[events & (1 << i) > 0]
        P[with_i] += P[with_i - (1 << i)]
    return P


def _shortest_path(P: Array, K: int) -> Array:
    """From the empty event to the whole, where a step that adds probability x costs −x log x."""
    sizes = np.bitwise_count(np.arange(2**K))
    cost = np.full(P.shape, np.inf)
    cost[0] = 0
    for size in range(K):
        events = np.flatnonzero(sizes == size)
        for i in range(K):
            before = events[events & (1 << i) == 0]
            after = before + (1 << i)
            step = entropy_terms((P[after] - P[before]).clip(0, 1))
            cost[after] = np.minimum(cost[after], cost[before] + step)
    return cost[-1]
