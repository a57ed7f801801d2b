"""Probabilities as real programs give them: summing to 1 only up to rounding."""

import numpy as np

from .._types import Array
from ..errors import refuse
from .arrays import as_vectors

FLOAT32_ERROR = 1e-4  # how far from 1 a float32 softmax, or five printed decimals, may sum
FLOAT16_ERROR = 4e-3
SOLVER_ERROR = 1e-9  # how far below 0 a solver may leave a probability


def as_distributions(values: object, name: str) -> Array:
    """A float64 copy whose rows sum to 1, if they did so up to rounding."""
    given = as_vectors(values, name)
    p, error = given.astype(float, order="C"), allowed_error(given.dtype)
    lowest, total = p.min(initial=0), _totals(p)
    if not (lowest >= -SOLVER_ERROR and abs(total - 1).max(initial=0) <= error):
        refuse(
            {
                f"{name} must not be NaN": np.isnan(p),
                f"{name} must not be negative: if they are logits or logarithms, apply a softmax": p
                < -SOLVER_ERROR,
                f"{name} must sum to 1 over the classes, which come last: apply a softmax to "
                "logits, and divide counts or rounded values by their sum": abs(total - 1) > error,
            }
        )
    if lowest < 0:
        total = _totals(p.clip(0, out=p))
    p /= total
    return p


def allowed_error(dtype: np.dtype[np.generic]) -> float:
    return FLOAT16_ERROR if dtype == np.float16 else FLOAT32_ERROR


def _totals(p: Array) -> Array:
    with np.errstate(all="ignore"):  # bad rows are reported by the caller
        # NumPy sums short rows slowly, and einsum sums long ones less exactly.
        return (np.einsum("...k->...", p) if p.shape[-1] < 64 else p.sum(-1))[..., None]
