"""Checks on probability intervals, and the repair of those that only float32 rounding spoils.

A network's probabilities are float32, and sum to 1 only roughly. A box drawn around them can then
be empty, or miss their mean, by a hair.
"""

import numpy as np

from .._types import TOLERANCE, Array, Mask, Numbers
from ..errors import InputError, refuse
from .arrays import as_vectors, broadcast, is_read_only_file, read_only
from .distributions import FLOAT32_ERROR, as_distributions


def as_bounds(given_lower: object, given_upper: object) -> tuple[Array, Array]:
    """Read-only bounds with 0 ≤ lᵢ ≤ uᵢ ≤ 1."""
    lower, upper = _frozen(given_lower, "lower bounds"), _frozen(given_upper, "upper bounds")
    if lower.shape != upper.shape:
        raise InputError(f"lower and upper bounds differ in shape: {lower.shape} and {upper.shape}")
    # A bound computed as (1 − ε)p + ε may round to just above 1.
    in_range = lower.min(initial=0) >= -TOLERANCE and upper.max(initial=1) <= 1 + TOLERANCE
    if not (in_range and (lower <= upper).all()):
        both = np.concatenate([lower, upper], -1)
        refuse(
            {
                "bounds must not be NaN": np.isnan(both),
                "bounds must lie between 0 and 1": (both < -TOLERANCE) | (both > 1 + TOLERANCE),
                "bounds are crossed: a lower one exceeds its upper one": lower > upper + TOLERANCE,
            }
        )
    return lower, upper


def with_center(lower: Array, upper: Array, center: object) -> tuple[Array, Array, Array]:
    """The bounds and a center within them. They widen to one that only float32 left outside."""
    given = as_vectors(center, "the probabilities of the center")
    p = as_distributions(given, "the probabilities of the center")
    inside = are_within(lower, upper, given) & sum_to_1(given)
    if not (inside.all() and are_within(lower, upper, p).all()):
        margin = 2 * FLOAT32_ERROR * p
        rounded = are_within(lower - margin, upper + margin, p)
        rounded &= _are_float32(lower) & _are_float32(upper) & _are_float32(given)
        refuse({"the center must be in the set": ~(inside | rounded)})
        lower = read_only(np.where(rounded, np.minimum(lower, p), lower))
        upper = read_only(np.where(rounded, np.maximum(upper, p), upper))
    return lower, upper, np.broadcast_to(p, lower.shape)


def repaired(lower: Array, upper: Array) -> tuple[Array, Array]:
    """The bounds, rescaled in each row where only float32 leaves no room for a distribution."""
    least, most = lower.sum(-1, keepdims=True), upper.sum(-1, keepdims=True)
    miss = np.maximum(least - 1, 1 - most)
    rounded = (miss > TOLERANCE) & (miss <= FLOAT32_ERROR)
    if not rounded.any():
        return lower, upper
    rounded &= _are_float32(lower) & _are_float32(upper)
    scale = np.where(rounded, np.where(least > 1, least, most), 1)
    return lower / scale, (upper / scale).clip(max=1)


def non_empty_bounds(lower: Array, upper: Array) -> tuple[Array, Array]:
    """The repaired bounds, if some distribution fits them."""
    if np.minimum(*slack(lower, upper)).min(initial=0) >= -TOLERANCE:
        return lower, upper
    lower, upper = repaired(lower, upper)
    spare, excess = slack(lower, upper)
    refuse(
        {
            "the credal set is empty: the lower bounds sum to more than 1": spare < -TOLERANCE,
            "the credal set is empty: the upper bounds sum to less than 1": excess < -TOLERANCE,
        }
    )
    return lower, upper


def slack(lower: Array, upper: Array) -> tuple[Array, Array]:
    """How far the lower bounds sum below 1, and the upper bounds above it."""
    return 1 - lower.sum(-1, keepdims=True), upper.sum(-1, keepdims=True) - 1


def are_within(lower: Array, upper: Array, p: Numbers) -> Mask:
    """Whether lᵢ ≤ pᵢ ≤ uᵢ for every class, with shape (..., 1)."""
    lower, upper, p = broadcast(lower, upper, p)
    return np.all((lower - TOLERANCE <= p) & (p <= upper + TOLERANCE), axis=-1, keepdims=True)


def sum_to_1(p: Numbers) -> Mask:
    """Whether Σpᵢ = 1, as nearly as float64 or float32 allows, with shape (..., 1)."""
    miss = abs(p.astype(float, order="C").sum(-1, keepdims=True) - 1)
    exact = miss <= TOLERANCE
    return exact if exact.all() else exact | ((miss <= FLOAT32_ERROR) & _are_float32(p))


def _frozen(values: object, name: str) -> Array:
    vectors = as_vectors(values, name)
    if is_read_only_file(values):
        return read_only(vectors.astype(float, copy=False))
    return read_only(vectors.astype(float, order="C"))


def _are_float32(p: Numbers) -> Mask:
    """Judged by the values, which survive a cast to float64 or to a list."""
    with np.errstate(over="ignore"):
        return (p.astype(np.float32) == p).all(-1, keepdims=True)
