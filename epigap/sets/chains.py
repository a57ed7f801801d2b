"""The least entropy of a belief function, as a shortest path through its events.

Take the classes in some order. Adding class i to the event A gives it P(A ∪ i) − P(A), where P is
the lower probability. That makes a vertex of the set, and every vertex comes from some order.
An event is numbered by its bits: class i is in event A if bit i of A is set.
"""

import numpy as np

from .._fast.blocks import by_blocks
from .._types import Array
from ..errors import InputError
from .belief import Belief, focal_positions
from .shannon import entropy_terms

MOST_CLASSES = 20  # a million events


def least_in_belief(belief: Belief) -> Array:
    K = len(belief.classes)
    if K > MOST_CLASSES:
        raise InputError(
            f"the least entropy of a Belief needs all 2^K events, so K may be at most "
            f"{MOST_CLASSES}; got {K:,}. That of its envelope() is a lower bound"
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
