"""A bracket for the entropy of a distribution of which only the top few probabilities are known.

It is not in the paper. docs/language-models.md has the proof, and credits earlier work.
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
    """The least and the greatest entropy of a distribution, given its m greatest probabilities.

    Let h be their −Σ pᵢ log pᵢ, c the least of them, and r the mass that they leave. No other
    class is above c, so with q = ⌊r/c⌋ and d = r − qc,

        h − qc log c − d log d  ≤  H  ≤  h + r log((K − m)/r).

    The bracket is only as exact as the probabilities, and they must be the top ones. If a
    likelier class was left out, the entropy may be below it.

    Parameters
    ----------
    probabilities : array_like
        The top probabilities, in any order, along the last axis. A 0 is padding and is ignored,
        so lists of different lengths can be one batch.
    k : int
        K, the number of all classes, such as the size of a vocabulary.
    base : float, optional
        The base of the logarithm. By default, entropies are in nats.

    Returns
    -------
    low, high : float or ndarray
        The ends of the bracket: floats for one list, and arrays for a batch.

    Examples
    --------
    >>> [round(end, 6) for end in entropy_from_top([0.5, 0.2, 0.08], k=50257)]
    [1.443441, 3.585094]
    >>> low, high = entropy_from_top([[0.5, 0.2, 0.08], [0.9, 0, 0]], k=50257)
    >>> high.round(3).tolist()
    [3.585, 1.408]
    """
    p, K = as_numbers(probabilities, "probabilities"), as_count(k, "k", least=2)
    if p.ndim == 0:
        raise InputError("give a list of the top probabilities, even if there is only one")
    batch, width = p.shape[:-1], p.shape[-1]
    table, rounding = p.reshape(math.prod(batch), width), max(ROUNDING, allowed_error(p.dtype))
    ends = by_blocks(lambda rows: _ends(quick_copy(table[rows]), K, rounding), batch, width + 1)
    return in_base(ends[..., 0], base), in_base(ends[..., 1], base)


def _ends(p: Array, K: int, rounding: float) -> Array:
    with np.errstate(invalid="ignore"):  # bad rows are refused next
        mass, (m, c) = p.sum(-1, keepdims=True), _count_and_least(p)
        r, others = 1 - mass, float(K) - m
        room = c * others
    refuse(
        {
            "probabilities must not be NaN": np.isnan(c),
            "probabilities must not be negative: if they are logarithms, take np.exp": c < 0,
            "probabilities must not sum to more than 1": r < -rounding,
            f"give up to k = {K} probabilities along the last axis": others < 0,
            "the other classes, none likelier than the least of these, cannot hold the rest of "
            "the mass: give the top probabilities, and all the classes as k": r > room + rounding,
        }
    )
    if (mass > 1).any():
        p /= mass.clip(1)
    return shannon(p)[:, None] + np.concatenate(tail_entropies(r, c, others), -1)


def _count_and_least(p: Array) -> tuple[Array, Array]:
    """m and c for each row, without its padding."""
    least = p.min(-1, keepdims=True, initial=1)
    if least.all():  # no row is padded
        return np.full_like(least, p.shape[-1]), least
    is_padding = p == 0
    m = p.shape[-1] - is_padding.sum(-1, keepdims=True, dtype=float)
    return m, (p + is_padding).min(-1, keepdims=True)


def tail_entropies(r: Array, c: Array, classes: Array) -> tuple[Array, Array]:
    """The least and the greatest −Σ pᵢ log pᵢ of classes that share a mass r, with none above c."""
    r = r.clip(0, c * classes)  # rounding may put it just outside
    # Least: r fills as many classes to c as it can, and one more takes the rest.
    full = np.floor(r / c.clip(TINY))
    low = full * entropy_terms(c) + entropy_terms((r - full * c).clip(0))
    # Greatest: water filling shares r evenly.
    high = entropy_terms(r) + r * np.log(classes.clip(1))
    return np.minimum(low, high), high
