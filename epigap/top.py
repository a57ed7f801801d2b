"""A bracket for the entropy of a distribution of which only the top few probabilities are known.

It is ours, not the paper's, and elementary: see "The top few probabilities" in docs/mathematics.md.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ._fast.blocks import by_blocks, quick_copy
from ._input.arrays import as_numbers
from ._input.distributions import allowed_error
from ._input.parameters import as_count
from ._input.results import in_base
from ._types import TINY, Array, PerRow
from .errors import InputError, refuse
from .sets.shannon import entropy_terms, shannon

ROUNDING = 1e-3  # how far a server's rounding may put the mass off


def entropy_from_top(
    probabilities: ArrayLike, *, k: int, base: float | None = None
) -> tuple[PerRow, PerRow]:
    """(low, high), which holds the entropy for certain, given the m greatest of k probabilities.

    Each other class lies between 0 and the least of the m. These are the least and the greatest
    entropy of those intervals. The m may come in any order, along the last axis of a batch.

    >>> [round(end, 6) for end in entropy_from_top([0.5, 0.2, 0.08], k=50257)]
    [1.443441, 3.585094]
    """
    p, K = as_numbers(probabilities, "probabilities"), as_count(k, "k", least=2)
    if p.ndim == 0 or p.shape[-1] > K:
        raise InputError(f"give up to k = {K} probabilities along the last axis; got {p.shape}")
    batch, m = p.shape[:-1], p.shape[-1]
    table, rounding = p.reshape(math.prod(batch), m), max(ROUNDING, allowed_error(p.dtype))
    ends = by_blocks(lambda rows: _ends(quick_copy(table[rows]), K - m, rounding), batch, m + 1)
    return in_base(ends[..., 0], base), in_base(ends[..., 1], base)


def _ends(p: Array, others: int, rounding: float) -> Array:
    with np.errstate(invalid="ignore"):  # bad rows are refused next
        mass, c = p.sum(-1, keepdims=True), p.min(-1, keepdims=True, initial=1)
        r, room = 1 - mass, c * float(others)
    refuse(
        {
            "probabilities must not be NaN": np.isnan(c),
            "probabilities must not be negative: if they are logarithms, take np.exp": c < 0,
            "probabilities must not sum to more than 1": r < -rounding,
            "the other classes, none likelier than the least of these, cannot hold the rest of "
            "the mass: give the top probabilities, without padding, and all the classes as k": (
                r > room + rounding
            ),
        }
    )
    h, r = shannon(p / mass.clip(1))[:, None], r.clip(0, room)

    # Least: the missing mass r fills as many classes to c as it can, and one more takes the rest.
    full = np.floor(r / c.clip(TINY))
    low = h + full * entropy_terms(c) + entropy_terms((r - full * c).clip(0))
    # Greatest: water filling shares r evenly.
    high = h + entropy_terms(r) + r * math.log(max(others, 1))
    return np.concatenate([np.minimum(low, high), high], -1)
