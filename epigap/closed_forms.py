"""The three models' gaps, straight from blocks of counts.

Subtracting H from H* loses the digits of a small gap, and building the intervals costs more than
the gap does. These formulas do neither. docs/mathematics.md derives them.
"""

from typing import Any

import numpy as np

from ._inputs import Array

ALMOST_MINUS_ONE = -1 + 2.0**-53  # keeps log1p finite for an unobserved class
LOWEST_LEVEL = 1e-290  # keeps n / level finite


def saturating_s(n: Array) -> Array:
    """K·max nᵢ − N, the least s whose IDM set holds the uniform distribution."""
    return (n.max(0) - n).sum(0)


def idm_gap(n: Array, N: Array, s: Any) -> Array:
    """The IDM pours s extra counts onto the rarest classes; no upper bound ever binds."""
    least = n.min(0)
    height = n - least  # measured from the rarest class, a tiny s survives beside a huge N
    s = np.minimum(s, (height.max(0) - height).sum(0))
    level = _level(height, s)
    height -= level
    height /= (least + level).clip(LOWEST_LEVEL, np.inf)
    terms = _log1p(height)
    terms *= n  # nᵢ log(nᵢ / t)
    above = terms.clip(0, np.inf).sum(0)
    below = terms.clip(-np.inf, 0, out=terms).sum(0)
    return (np.log1p(s / N) + (above * s / (N + s) + below) / N).clip(0, np.inf)


def contamination_gap(n: Array, N: Array, epsilon: float) -> Array:
    """Contamination is the IDM with s = Nε / (1 − ε) (Eqs. 85-89)."""
    n, N = rescued(n, N)
    return idm_gap(n, N, N * (epsilon / (1 - epsilon)) if epsilon < 1 else np.inf)


def anpim_gap(n: Array, N: Array) -> Array:
    """A-NPI-M moves each count at most 1 toward a level that is within 1 of the median."""
    median = _median(n)
    depth = median - n
    # The moves must sum to 0. Their sum is linear in the level between whole numbers.
    surplus = depth.clip(-1, 1).sum(0)
    side = -np.sign(surplus)
    beyond = (depth + side).clip(-1, 1).sum(0)
    shift = side * abs(surplus) / abs(surplus - beyond).clip(1, np.inf)
    depth += shift
    move = depth.clip(-1, 1)
    # With m = n + move and t = median + shift, N·EG = Σ n log(n / m) − move·log(m / t).
    divergence = n * _log1p(-move / (n + move))
    divergence -= move * _log1p((move - depth) / (median + shift))
    return (divergence.sum(0) / N).clip(0, np.inf)


def rescued(n: Array, N: Array) -> tuple[Array, Array]:
    """Scale up, exactly, any weights so small that LOWEST_LEVEL would distort them."""
    if N.min(initial=1) > 1e-150:
        return n, N
    scale = np.where(N > 1e-150, 1.0, 2.0**490)
    return n * scale, N * scale


def _level(height: Array, s: Array) -> Array:
    """Solve Σ max(level − heightᵢ, 0) = s.

    Start too high, and share s among the classes under water until none emerges. This is Newton's
    method on a convex broken line, so it stops, exactly, after a few rounds.
    """
    level, wet = s, np.empty_like(height)
    while True:
        np.less_equal(height, level, out=wet)
        classes = wet.sum(0)
        wet *= height
        lower = (s + wet.sum(0)) / classes
        if (lower >= level).all():
            return level
        level = np.minimum(level, lower)


def _median(n: Array) -> Array:
    if len(n) == 2:
        return n[0]
    if len(n) == 3:  # NumPy sorts short rows slowly
        return np.maximum(np.minimum(n[0], n[1]), np.minimum(np.maximum(n[0], n[1]), n[2]))
    rows = n.T.copy()
    rows.partition(len(n) // 2)
    return rows[:, len(n) // 2].copy()


def _log1p(x: Array) -> Array:
    return np.log1p(x.clip(ALMOST_MINUS_ONE, np.inf, out=x), out=x)
