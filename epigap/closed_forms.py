"""The three models' gaps, straight from blocks of counts.

Subtracting H from H* loses the digits of a small gap, and building the intervals costs more than
the gap does. These formulas do neither. docs/mathematics.md derives them.
"""

from typing import Any

import numpy as np

from ._inputs import Array

SHY = 1 - 2.0**-51  # a factor that keeps log1p's argument above −1 for an unobserved class
LOWEST_LEVEL = 1e-290  # keeps n / level finite


def saturating_s(n: Array) -> Array:
    """K·max nᵢ − N, the least s whose IDM set holds the uniform distribution."""
    return (n.max(0) - n).sum(0)


def idm_gap(n: Array, N: Array, s: Any) -> Array:
    """The IDM pours s extra counts onto the rarest classes; no upper bound ever binds."""
    K, least = len(n), n.min(0)
    height = n - least  # measured from the rarest class, a tiny s survives beside a huge N
    total = height.sum(0)
    s = np.minimum(s, K * height.max(0) - total)  # more changes nothing
    level = _level(height, s, guess=np.minimum(s, 2 / K * np.sqrt(s * total)))
    height -= level
    height *= SHY / (least + level).clip(LOWEST_LEVEL, np.inf)
    terms = _log1p(height)
    terms *= n  # nᵢ log(nᵢ / t), for the water level t
    everything = terms.sum(0)
    below = terms.clip(-np.inf, 0, out=terms).sum(0)
    return (np.log1p(s / N) + ((everything - below) * s / (N + s) + below) / N).clip(0, np.inf)


def contamination_gap(n: Array, N: Array, epsilon: float) -> Array:
    """Contamination is the IDM with s = Nε / (1 − ε) (Eqs. 85-89)."""
    n, N = rescued(n, N)
    return idm_gap(n, N, N * (epsilon / (1 - epsilon)) if epsilon < 1 else np.inf)


def anpim_gap(n: Array, N: Array) -> Array:
    """A-NPI-M moves each count at most 1 toward a level that is within 1 of the median."""
    median = _median(n)
    depth = median - n
    # The moves must sum to 0. Their sum is linear in the level between whole numbers.
    move = depth.clip(-1, 1)
    surplus = move.sum(0)
    side = -np.sign(surplus)
    beyond = np.add(depth, side, out=move).clip(-1, 1, out=move).sum(0)
    shift = -surplus / abs(surplus - beyond).clip(1, np.inf)
    depth += shift
    depth.clip(-1, 1, out=move)
    # With m = n + move and t = median + shift, N·EG = Σ n log(n / m) − move·log(m / t).
    m_over_t = np.subtract(move, depth, out=depth)
    m_over_t *= SHY / (median + shift)
    n_over_m = n + move
    np.divide(move, n_over_m, out=n_over_m)
    n_over_m *= -SHY
    return ((_dot_log1p(n, n_over_m) - _dot_log1p(move, m_over_t)) / N).clip(0, np.inf)


def rescued(n: Array, N: Array) -> tuple[Array, Array]:
    """Rescale, exactly, weights so small that their products could underflow."""
    if N.min(initial=1) > 1e-9:
        return n, N
    N, exponent = np.frexp(N)
    return np.ldexp(n, -exponent), N


def _level(height: Array, s: Array, guess: Array) -> Array:
    """Solve Σ max(level − heightᵢ, 0) = s.

    Share s among the classes under water, and repeat until they stay the same. This is Newton's
    method on a convex broken line: after one round it only falls, and it soon stops, exactly.
    """
    wet = np.less_equal(height, guess, out=np.empty_like(height))
    level, classes = np.full_like(s, np.inf), wet.sum(0)
    while True:
        level = np.minimum(level, (s + np.einsum("kr,kr->r", wet, height)) / classes)
        before, classes = classes, np.less_equal(height, level, out=wet).sum(0)
        if (classes == before).all():
            return level


def _median(n: Array) -> Array:
    if len(n) == 2:
        return n[0]
    if len(n) == 3:  # NumPy sorts short rows slowly
        return np.maximum(np.minimum(n[0], n[1]), np.minimum(np.maximum(n[0], n[1]), n[2]))
    rows = n.T.copy()
    if len(n) <= 256:  # where NumPy's sort still beats its selection
        rows.sort()
    else:
        rows.partition(len(n) // 2)
    return rows[:, len(n) // 2].copy()


def _log1p(x: Array) -> Array:
    """log(1 + x), corrected for the sum's rounding: faster than np.log1p without AVX-512."""
    rounded = x + 1
    x -= rounded - 1
    x /= rounded
    x += np.log(rounded, out=rounded)
    return x


def _dot_log1p(weights: Array, x: Array) -> Array:
    np.log1p(x, out=x)
    x *= weights
    return x.sum(0)
