"""The empirical distribution and its entropy (Section 3)."""

from ._input.listed import CountsLike, as_listed
from ._input.results import in_base
from ._types import Array, PerRow
from .sets.shannon import shannon


def empirical(counts: CountsLike, *, k: int | None = None) -> Array:
    """The empirical distribution, p̂ᵢ = nᵢ / N (Eq. 18).

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        One sample or a batch, as for `entropy_gap`. Any weights are divided by their sum, but
        with k that sum must be at least 1.
    k : int, optional
        The number of all classes. Those that the counts do not list come last, at 0.

    Returns
    -------
    ndarray
        p̂, of shape (..., K).

    Examples
    --------
    >>> empirical([9, 1, 0])
    array([0.9, 0.1, 0. ])
    """
    listed = as_listed(counts, k)
    N = listed.map(lambda n, N, K: N, least=0 if k is None else 1)
    return listed.written_out() / N[..., None]


def entropy(counts: CountsLike, *, k: int | None = None, base: float | None = None) -> PerRow:
    """The Shannon entropy, H(p̂) = −Σ p̂ᵢ log p̂ᵢ (Eq. 11).

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        One sample or a batch, as for `entropy_gap`. Proportions that sum to 1 serve too, as do
        weights that sum to more.
    k : int, optional
        The number of all classes. Unseen ones add no entropy, so it is needed only when a single
        class is listed.
    base : float, optional
        The base of the logarithm, as 2 for bits. By default the result is in nats.

    Returns
    -------
    float or ndarray
        The entropy of each row, from 0 to log K.

    Examples
    --------
    >>> round(entropy([25, 5, 0, 0]), 6)
    0.450561
    >>> entropy([[1, 1], [4, 0]], base=2)
    array([1., 0.])
    """
    H = as_listed(counts, k).map(lambda n, N, K: shannon((n / N).T))
    return in_base(H, base)
