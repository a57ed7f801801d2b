"""The generalised Hartley measure: how unspecific a credal set is, whatever its entropy."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np

from .._fast.blocks import split
from .._input.results import in_base
from .._types import Array, PerRow
from ..errors import InputError
from .answers import shape_of
from .belief import Belief
from .credal_set import CredalSet, as_set, is_a

MOST_FOR_EVENTS = 16  # classes: a set other than a Belief is asked about each of its 2^K events


def hartley(credal_set: CredalSet, *, base: float | None = None) -> PerRow:
    """The generalised Hartley measure of how unspecific a set is (Abellán and Moral, 2000).

    With a mass m(A) for each event A, it is

        Σ m(A) log |A|.

    A Belief gives its masses. For any other set, m is the Möbius transform of its lower
    probabilities, and some m(A) may be negative.

    Parameters
    ----------
    credal_set : CredalSet
        One set or a batch. Unless it is a Belief, it may have at most 16 classes.
    base : float, optional
        The base of the logarithm, as 2 for bits. By default the result is in nats.

    Returns
    -------
    float or ndarray
        The measure of each set: 0 for a single distribution, and log K for the set of them all.

    Examples
    --------
    >>> from epigap import ANPIM
    >>> hartley(Belief({("a",): 1, ("a", "b"): 1}), base=2)
    0.5
    >>> round(hartley(ANPIM()([9, 1, 0])), 6)
    0.179176
    """
    if is_a(credal_set, Belief):
        return in_base(credal_set.masses @ np.log(credal_set._sizes), base)

    shape = shape_of(as_set(credal_set))
    K = shape[-1]
    if K > MOST_FOR_EVENTS:
        raise InputError(
            f"the Hartley measure needs all 2^K events, so K may be at most {MOST_FOR_EVENTS} "
            f"unless the set is a Belief; got {K:,}"
        )
    weight, total = _weight_by_size(K), np.zeros(shape[:-1])
    every_event = (np.arange(2**K)[:, None] >> np.arange(K)) % 2 == 1
    for block in split(2**K, max(1, math.prod(shape))):
        events = every_event[block]
        if credal_set._is_built_in:  # which takes many events at once
            masks = np.expand_dims(events, tuple(range(1, len(shape))))
            lower = credal_set.lower_probability(masks)
        else:
            lower = np.array([credal_set.lower_probability(event) for event in events])
        total += np.tensordot(weight[events.sum(-1)], lower, 1)
    return in_base(total, base)


def _weight_by_size(K: int) -> Array:
    """The w for which Σ m(A) log |A| = Σ P(B)·w(|B|), so that no table of m need be kept.

    m(A) sums ±P(B) over the B inside A. So w(b) sums ±log |A| over the A that hold B, which is
    the (K − b)th difference of the logarithm at b. Differences of logarithms are logarithms of
    ratios, and those are kept exact.
    """
    weight, ratios = np.zeros(K + 1), [Fraction(size) for size in range(1, K + 1)]
    for b in range(K, 0, -1):
        weight[b] = math.log1p(ratios[-1] - 1)
        ratios = [left / right for left, right in pairwise(ratios)]
    return weight
