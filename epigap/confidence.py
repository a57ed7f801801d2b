"""An interval that holds the population's entropy. It is ours, not the paper's.

"An interval for the entropy" in docs/inference.md proves it, in the same symbols.
"""

import math

import numpy as np

from ._input.listed import CountsLike, as_listed, k_of
from ._input.parameters import as_level
from ._input.results import in_base
from ._roots import bisect
from ._types import TINY, TOLERANCE, Array, PerRow
from .errors import InputError
from .sets.shannon import entropy_terms, shannon

LARGE = 100  # from here on, two terms of Stirling's series give log Γ to 1e-13


def entropy_interval(
    counts: CountsLike, level: float = 0.95, *, k: int | None = None, base: float | None = None
) -> tuple[PerRow, PerRow]:
    """A confidence interval for the entropy of the population that the counts were drawn from.

    Let F(x) be the entropy of one class at 1 − x with the other K − 1 equal, and kl the divergence
    of two coins. Each end starts from an estimate F(e), and is the furthest F(x) with

        kl(e ‖ x) ≤ log(2 / (1 − level)) / N.

    The lower end starts from H(p̂), and the upper from the sample's code length per observation.
    The level holds for every N and every population, if the observations are independent draws.

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        Whole counts, with the classes on the last axis.
    level : float, optional
        The least probability that the interval holds the entropy. It is above 0 and below 1.
    k : int
        The number of all classes that could occur, seen or not. It is required, since no sample
        shows it, but a frame from `read_counts(k=)` carries its own. A generous k is safe, and
        only widens the interval.
    base : float, optional
        The base of the logarithm, as 2 for bits. By default the ends are in nats.

    Returns
    -------
    low, high : float or ndarray
        The two ends: floats for one sample, and arrays for a batch.

    Examples
    --------
    >>> [round(end, 6) for end in entropy_interval([25, 5], k=4)]
    [0.090245, 1.090722]
    """
    listed = as_listed(counts, k)
    miss = (1 - as_level(level)) / 2  # the chance that each end may fail
    if k_of(counts, k) is None:
        raise InputError(
            "an interval for the entropy needs k, the number of all classes that could occur, seen "
            "or not. A generous k is safe, and only widens the interval. Only if no others can "
            f"occur is it the {listed.K} that are listed"
        )
    low, high = (listed.map(end, miss, whole=True) for end in (_lower_end, _upper_end))
    return in_base(low, base), in_base(high, base)


def _lower_end(n: Array, N: Array, K: int, miss: float) -> Array:
    """Solve F(e) = H(p̂), and go down to the least x with kl(e ‖ x) ≤ c."""
    H = shannon((n / N).T) - TOLERANCE  # rounding may widen the interval, but must never narrow it
    e, c = _inverse_fano(H, K), -math.log(miss) / N
    x = bisect(lambda x: _kl(e, x) <= c, e)
    return _fano(x, K)


def _upper_end(n: Array, N: Array, K: int, miss: float) -> Array:
    """Solve F(f) = L, and go up to the greatest x with kl(f ‖ x) ≤ c."""
    L = _code_length(n, N, K) / N + TOLERANCE
    f, c, uniform = _inverse_fano(L, K), -math.log(miss) / N, 1 - 1 / K
    x = bisect(lambda x: (x > f) & (_kl(f, x) > c), np.full_like(f, uniform))
    return np.where(x < uniform, np.minimum(_fano(x, K), math.log(K)), math.log(K))


def _fano(e: Array, K: int) -> Array:
    """F(e), the entropy of one class at 1 − e with the other K − 1 equal. It rises to log K."""
    return entropy_terms(e) + entropy_terms(1 - e) + e * math.log(K - 1)


def _inverse_fano(H: Array, K: int) -> Array:
    """The e with F(e) = H, or 1 − 1/K if H is above log K."""
    return bisect(lambda e: _fano(e, K) >= H, np.full_like(H, 1 - 1 / K))


def _kl(e: Array, x: Array) -> Array:
    """The divergence of a coin with bias e from one with bias x."""
    return e * _log_ratio(e, x, e - x) + (1 - e) * _log_ratio(1 - e, 1 - x, x - e)


def _log_ratio(a: Array, b: Array, a_minus_b: Array) -> Array:
    """log(a/b), which keeps its digits when a is near b, as it is for a huge N."""
    return np.copysign(np.log1p(abs(a_minus_b) / (np.minimum(a, b) + TINY)), a_minus_b)


def _code_length(n: Array, N: Array, K: int) -> Array:
    """−log Q, for the chance Q of the observed sequence under two Dirichlet priors, mixed evenly.

    The prior with a = 1/2 suits an even population, and that with a = 1/K a sparse one.
    """
    log_Q = [_log_rising(a, n).sum(0) - _log_rising(K * a, N) for a in (1 / 2, 1 / K)]
    return math.log(2) - np.logaddexp(*log_Q)


def _log_rising(a: float, n: Array) -> Array:
    """log(a(a + 1)…(a + n − 1)), which is log Γ(a + n) − log Γ(a). It is 0 for n = 0."""
    if a < LARGE:
        distinct = np.unique(n)
        values = np.array([math.lgamma(a + m) - math.lgamma(a) for m in distinct.tolist()])
        return values[np.searchsorted(distinct, n)]
    # Two huge values of log Γ would share all their digits, so subtract their series by hand.
    b = a + n
    tails = (1 / b - 1 / a) / 12 - (1 / b**3 - 1 / a**3) / 360
    return (a - 1 / 2) * np.log1p(n / a) + n * (np.log(b) - 1) + tails
