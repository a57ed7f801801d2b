"""Counts and the empirical distribution (Section 3)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._blocks import by_block, refuse
from ._inputs import Array, as_vectors

MAX_TOTAL = 2.0**53  # from here on, float64 skips whole numbers


def over_counts(
    formula: Callable[..., Any], counts: ArrayLike, *extra: Array, whole: bool = False
) -> Any:
    """Check the counts and apply formula(n, N, *extra) to each block n, with totals N."""
    array = as_vectors(counts, "counts")
    check_whole = whole and array.dtype.kind == "f"

    def checked(n: Array, *rest: Array) -> Any:
        with np.errstate(all="ignore"):  # bad rows are reported below
            N = n.sum(0)
        # One quick test clears a good block; only a bad one pays for finding the cause.
        fine = n.min(initial=0) >= 0 and ((N > 0) & (N < MAX_TOTAL)).all()
        if not fine or (check_whole and (n != np.rint(n)).any()):
            refuse(
                {
                    "counts must not be NaN": np.isnan(n).any(0),
                    "counts must not be infinite": np.isinf(n).any(0),
                    "counts must not be negative": (n < 0).any(0),
                    "counts hold no observations: all are 0": N == 0,
                    "counts are too large to hold exactly: N must be below 2**53": N >= MAX_TOTAL,
                    "whole counts are needed here, not proportions or weights, because the "
                    "result depends on N": (n != np.rint(n)).any(0) & whole,
                }
            )
        return formula(n, N, *rest)

    return by_block(checked, array, *extra)


def empirical(counts: ArrayLike) -> Array:
    """The empirical distribution p̂ᵢ = nᵢ / N (Eq. 18).

    >>> empirical([9, 1, 0])
    array([0.9, 0.1, 0. ])
    """
    return over_counts(lambda n, N: n / N, counts)
