"""Water filling (Abellán and Moral, 2003a) as Eqs. 14-16 give it, one step at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._types import TOLERANCE, Array
from ..errors import InputError
from .credal_set import Intervals, non_empty


class Step(NamedTuple):
    """The state after one step."""

    p: Array
    remaining: float  # r, the mass still to pour
    active: tuple[int, ...]  # A, the classes just raised, counted from 0
    delta: float  # δ, how far they rose
    limit: str  # the term of Eq. 16 that stopped them, or "start"


def water_filling(intervals: Intervals) -> Iterator[Step]:
    """Follow the paper's procedure for H*, one step at a time (Eqs. 14-16).

    It starts at the lower bounds, with the mass r = 1 − Σ lᵢ left to pour. Each step raises the
    lowest classes that still have room, until one meets its upper bound, they meet the next level,
    or the mass runs out.

    Parameters
    ----------
    intervals : Intervals
        One set, not a batch.

    Yields
    ------
    Step
        The start, and then the state after each step. It is a named tuple of the probabilities
        `p`, the `remaining` mass, the `active` classes just raised (counted from 0), the `delta`
        by which they rose, and the `limit` that stopped them.

    Notes
    -----
    This takes up to about 2K steps of K operations each. It is here to learn from and to check
    against; `max_entropy_distribution` goes straight to the end.

    Examples
    --------
    >>> for step in water_filling(Intervals([0.6, 0.15, 0.0], [0.9, 0.4, 0.1])):
    ...     print(step.p, step.limit)
    [0.6  0.15 0.  ] start
    [0.6  0.15 0.1 ] upper bound
    [0.6 0.3 0.1] remaining mass
    """
    lower, upper = non_empty(intervals)
    if lower.ndim > 1:
        raise InputError("water_filling follows one system of intervals, not a batch")
    return _steps(lower.copy(), upper)


def _steps(p: Array, upper: Array) -> Iterator[Step]:
    r = float(1 - p.sum())
    yield Step(p.copy(), r, (), 0.0, "start")
    while r >= TOLERANCE and (free := upper - p >= TOLERANCE).any():
        a = p[free].min()
        A = free & (p < a + TOLERANCE)
        b = p[p >= a + TOLERANCE].min(initial=np.inf)
        limits = {
            "upper bound": (upper - p)[A].min(),
            "next level": b - a,
            "remaining mass": r / A.sum(),
        }
        limit = min(limits, key=limits.__getitem__)
        delta = float(limits[limit])
        p[A] += delta
        r -= int(A.sum()) * delta
        yield Step(p.copy(), r, tuple(np.flatnonzero(A).tolist()), delta, limit)
