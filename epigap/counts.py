"""The empirical distribution and its entropy (Section 3)."""

from ._input.counts import CountsLike, as_counts, as_listed
from ._input.results import in_base
from ._types import Array, PerRow
from .sets.shannon import shannon


def empirical(counts: CountsLike, *, k: int | None = None) -> Array:
    """The empirical distribution p̂ᵢ = nᵢ / N (Eq. 18).

    >>> empirical([9, 1, 0])
    array([0.9, 0.1, 0. ])
    """
    n, N = as_counts(counts, k=k)
    return n / N


def entropy(counts: CountsLike, *, k: int | None = None, base: float | None = None) -> PerRow:
    """Shannon entropy H = −Σ pᵢ log pᵢ (Eq. 11) of counts or proportions, normalised first.

    >>> round(entropy([25, 5, 0, 0]), 6)
    0.450561
    >>> entropy([[1, 1], [4, 0]], base=2)
    array([1., 0.])
    """
    H = as_listed(counts, k).map(lambda n, N, K: shannon((n / N).T))
    return in_base(H, base)
