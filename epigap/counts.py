"""The empirical distribution and its entropy (Section 3)."""

from ._input.listed import CountsLike, as_listed
from ._input.results import in_base
from ._types import Array, PerRow
from .sets.shannon import shannon


def empirical(counts: CountsLike, *, k: int | None = None) -> Array:
    """The empirical distribution p̂ᵢ = nᵢ / N (Eq. 18). Any weights are divided by their sum.

    >>> empirical([9, 1, 0])
    array([0.9, 0.1, 0. ])
    """
    listed = as_listed(counts, k)
    N = listed.map(lambda n, N, K: N, least=0 if k is None else 1)
    return listed.written_out() / N[..., None]


def entropy(counts: CountsLike, *, k: int | None = None, base: float | None = None) -> PerRow:
    """Shannon entropy H = −Σ pᵢ log pᵢ (Eq. 11) of counts, or of proportions that sum to 1.

    >>> round(entropy([25, 5, 0, 0]), 6)
    0.450561
    >>> entropy([[1, 1], [4, 0]], base=2)
    array([1., 0.])
    """
    H = as_listed(counts, k).map(lambda n, N, K: shannon((n / N).T))
    return in_base(H, base)
