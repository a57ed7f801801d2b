"""The vertices of probability intervals: at each, every class but one sits on a bound."""

import numpy as np

from .._types import Array, Mask
from ..errors import InputError
from .credal_set import Intervals, non_empty
from .shannon import entropy_terms

MOST_FOR_VERTICES = 20  # classes. There are K·2^(K−1) candidate vertices: ten million here
ERROR_PER_CLASS = np.finfo(float).eps  # how far each term can put a sum of bounds off

Vertices = Array | list["Vertices"]  # a table for one set, nested lists for a batch


def vertices(intervals: Intervals) -> Vertices:
    """The extreme points of the credal set that some intervals define.

    Parameters
    ----------
    intervals : Intervals
        One set or a batch, of at most 20 classes.

    Returns
    -------
    ndarray or list
        An array with a vertex in each row. Sets differ in how many they have, so a batch gives a
        list of such arrays.

    Examples
    --------
    >>> vertices(Intervals([0.5, 0.2, 0.1], [0.7, 0.4, 0.3]))
    array([[0.7, 0.2, 0.1],
           [0.5, 0.4, 0.1],
           [0.5, 0.2, 0.3]])
    """
    lower, upper = non_empty(intervals)
    if lower.shape[-1] > MOST_FOR_VERTICES:
        raise InputError(
            "the number of vertices can be exponential in K; the limit is "
            f"{MOST_FOR_VERTICES} classes, and there are {lower.shape[-1]}"
        )
    return _vertices(lower, upper)


# Both functions below start every class at its lower bound, and raise a subset of the classes to
# their upper bounds. That is a vertex if one other class, j, can take the mass that is left.
# Subsets are numbered so that subset m holds class i if bit i of m is set.


def least_over_vertices(lower: Array, upper: Array) -> Array:
    """The least entropy at any vertex, for bounds of shape (rows, K)."""
    rows, K = lower.shape
    lower, upper = lower.T, upper.T
    width = upper - lower
    tolerance = K * ERROR_PER_CLASS
    mass_left = _mass_left(lower, width)
    terms_at_lower = entropy_terms(lower)
    H_on_bounds = terms_at_lower.sum(0) + _subset_sums(entropy_terms(upper) - terms_at_lower)

    least = np.full(rows, np.inf)
    for j in range(K):
        left = _subsets_without(j, mass_left)
        is_vertex = (left >= -tolerance) & (left <= width[j] + tolerance)
        p_j = lower[j] + left.clip(0, width[j])
        H = _subsets_without(j, H_on_bounds) - terms_at_lower[j] + entropy_terms(p_j)
        least = np.minimum(least, H.min((0, 1), where=is_vertex, initial=np.inf))
    return least.clip(0, np.inf)


def _vertices(lower: Array, upper: Array) -> Vertices:
    if lower.ndim > 1:
        return [_vertices(*bounds) for bounds in zip(lower, upper, strict=True)]
    K = len(lower)
    tolerance = K * ERROR_PER_CLASS
    width = np.where(upper - lower > 2 * tolerance, upper - lower, 0)
    bit_of_class = 2 ** np.arange(K)

    # Raising a class of no width would only list each vertex twice.
    subsets = np.arange(2**K)
    subsets = subsets[(subsets & bit_of_class[width == 0].sum()) == 0]
    left = _mass_left(lower, width)[subsets]

    def on_bounds(chosen: Mask) -> Array:
        is_raised = subsets[chosen, None] & bit_of_class
        return np.where(is_raised, upper, lower)

    found = [on_bounds(abs(left) <= tolerance)]  # no mass is left for any class j
    for j in range(K):
        is_at_lower = (subsets & bit_of_class[j]) == 0
        ends_between_bounds = is_at_lower & (tolerance < left) & (left < width[j] - tolerance)
        points = on_bounds(ends_between_bounds)
        points[:, j] += left[ends_between_bounds]
        found.append(points)
    points = np.concatenate(found)
    falling_order = np.lexsort(-points.T[::-1])  # by the first class, then by the second, …
    return points[falling_order]


def _mass_left(lower: Array, width: Array) -> Array:
    """For each subset, 1 less the total when it is raised. The classes are on the first axis."""
    above_lower_bounds = (1 - lower.sum(0)).clip(0, width.sum(0))
    return above_lower_bounds - _subset_sums(width)


def _subset_sums(values: Array) -> Array:
    """For each subset, the sum of its classes' values."""
    sums = np.zeros((1, *values.shape[1:]))
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _subsets_without(j: int, by_subset: Array) -> Array:
    """A view of the subsets that lack class j. They come in runs of 2ʲ: (runs, 2ʲ, rows)."""
    subsets, rows = by_subset.shape
    return by_subset.reshape(subsets // 2 ** (j + 1), 2, 2**j, rows)[:, 0]
