"""The three models' gaps, straight from the counts.

Subtracting H from H* loses the digits of a small gap, and building the intervals costs more than
the gap does. These formulas do neither. docs/mathematics.md derives them, under
"Closed forms for the three models".

The counts n have shape (listed classes, rows), so `.sum(0)` sums over the classes, and N holds each
row's total. The rest of the K classes are `unlisted`: they are all at 0, and are never stored.
"""

import numpy as np

from .._types import TINY, Array, Mask, PerRow

NEARLY_UNIFORM = 1e-3  # a gap below this share of its terms has lost digits to their cancelling
NOISE = 1e-14  # what rounding can add to a difference of entropies, as a share of their size
SMALLEST_DIVISOR = 1e-290  # stands in for 0; any count divided by it is still finite


def idm_gap(n: Array, N: Array, K: int, s: PerRow) -> Array:
    """The IDM pours s extra counts onto the rarest classes, which raises them to a level t.

        EG = log(1 + s/N) + s·R_above / (N(N + s)) + R_below/N,

    where R_above and R_below sum nᵢ log(nᵢ/t) over the classes above and below t.
    """
    unlisted = float(K - len(n))
    # Measure from the rarest class, so that a tiny s survives beside a huge N.
    rarest = 0 if unlisted else n.min(0)
    height = n - rarest
    s = np.minimum(s, K * height.max(0) - height.sum(0))  # any more would change nothing
    depth = _depth_of_water(height, unlisted, s)
    t, n_minus_t = np.maximum(rarest + depth, SMALLEST_DIVISOR), height - depth

    terms = _log_ratio(n, t, n_minus_t)
    terms *= n
    R_below = terms.clip(-np.inf, 0).sum(0)
    R_above = terms.sum(0) - R_below
    first_term = np.log1p(s / N)
    gap = first_term + (R_above * s / (N + s) + R_below) / N

    if (rows := gap < NEARLY_UNIFORM * first_term).any():
        gap[rows] = _nearly_uniform_idm_gap(
            n[:, rows], N[rows], unlisted, s[rows], t[rows], n_minus_t[:, rows]
        )
    return gap


def contamination_gap(n: Array, N: Array, K: int, epsilon: float) -> Array:
    """Contamination is the IDM with s = Nε / (1 − ε) (Eqs. 85-89)."""
    s = N * (epsilon / (1 - epsilon)) if epsilon < 1 else np.inf
    return idm_gap(n, N, K, s)


def room(p: Array) -> Array:
    """log K − H(p), which is the gap of the vacuous model (Eq. 75), for K listed probabilities."""
    return contamination_gap(p, p.sum(0), len(p), 1.0)


def anpim_gap(n: Array, N: Array, K: int) -> Array:
    """A-NPI-M moves each count by at most 1 toward a level t, which is near the median count c.

    Step every count toward c, from nᵢ to mᵢ. That adds a surplus S to the total, which the w
    classes that are still free to move give back, so t = c − S/w. With f(x) = x log x,

        N·EG = Σ (f(nᵢ) − f(mᵢ)) + w·c·log(c/t) + S·log t.
    """
    unlisted = float(K - len(n))
    c = _median(n, K)
    steps_up, steps_down = n < c, n > c
    step = steps_up.view(np.int8) - steps_down.view(np.int8)  # mᵢ − nᵢ
    S = step.sum(0, dtype=np.int32) + unlisted * (c > 0)

    # A class is free to go from c to t if it began at c, or at the next count on t's side of c.
    next_to_c = c - np.sign(S)
    w = _count((n == c) | (n == next_to_c)) + unlisted * ((c == 0) | (next_to_c == 0))
    c_minus_t = S / w
    t = c - c_minus_t
    log_t = np.log(t)

    x = n - steps_down.view(np.uint8)  # the smaller of nᵢ and mᵢ
    if (top := x.max(initial=0)) < x.size / 8:  # small counts recur, so work each out once
        f_m_minus_f_n = _f_difference(np.arange(top + 1))[x.astype(np.intp)]
    else:
        f_m_minus_f_n = _f_difference(x)
    f_m_minus_f_n *= step
    N_times_gap = w * c * _log_ratio(c, t, c_minus_t) + S * log_t - f_m_minus_f_n.sum(0)
    gap = N_times_gap / N

    size_of_terms = len(n) * (1 + log_t)
    if (rows := N_times_gap < NEARLY_UNIFORM * size_of_terms).any():
        n_minus_t = n[:, rows] - c[rows] + c_minus_t[rows]
        gap[rows] = _nearly_uniform_anpim_gap(n[:, rows], N[rows], unlisted, t[rows], n_minus_t)
    return gap


def _depth_of_water(height: Array, unlisted: float, s: Array) -> Array:
    """Solve Σ max(depth − heightᵢ, 0) = s.

    Share s among the classes under water, see which are under the new level, and repeat until they
    stay the same. This is Newton's method on a convex broken line: from any first guess, the level
    only falls after the first round, and it soon stops, exactly.
    """
    # The depth if the heights were evenly spread. Starting there saves rounds when s is large.
    guess = np.minimum(s, 2 / (len(height) + unlisted) * np.sqrt(s * height.sum(0)))
    under_water = height <= guess
    classes = _count(under_water) + unlisted
    depth = np.full_like(s, np.inf)
    while True:
        shared = (s + (height * under_water.view(np.uint8)).sum(0)) / classes
        depth = np.minimum(depth, shared)  # or rounding could make it rise and fall for ever
        under_water = height <= depth
        classes_before, classes = classes, _count(under_water) + unlisted
        if (classes == classes_before).all():
            return depth


def _median(n: Array, K: int) -> Array:
    """The median over all K classes. For an even K it is the upper of the two middle counts."""
    rank = K // 2 - (K - len(n))  # among the listed counts, from 0
    if rank < 0:
        return np.zeros(n.shape[1])
    if rank == len(n) - 1:  # NumPy is slow to partition short rows
        return n.max(0)
    if len(n) == K == 3:
        return n[0].clip(n[1:].min(0), n[1:].max(0))
    rows = n.T.copy()
    rows.partition(rank)
    return rows[:, rank].copy()


def _count(mask: Mask) -> Array:
    """How many classes of each row are marked. NumPy sums bytes into 32 bits quickest."""
    return mask.view(np.uint8).sum(0, dtype=np.int32).astype(float)


def _log_ratio(x: Array, t: Array, x_minus_t: Array) -> Array:
    """log(x/t), with all the digits of x − t, whether x is near t or far from it. Finite at x = 0.

    Rounding takes a small δ from the ratio r, and log(r + δ) = log r + δ/r.
    """
    one_over_t = 1 / t
    r = x * one_over_t
    r += TINY
    delta = x_minus_t * one_over_t
    delta -= r - 1
    # Below 1, δ/r is δ where it matters, near 1. Dividing by a tiny r would only magnify noise.
    delta /= r.clip(1, np.inf)
    return np.add(np.log(r, out=r), delta, out=r)  # reusing arrays keeps the work in the cache


def _f_difference(x: Array) -> Array:
    """f(x + 1) − f(x) = log(x + 1) + x·log(1 + 1/x), for a whole x. Nothing cancels in this."""
    r = 1 / (x + TINY) + 1
    result = np.log(r)
    r -= 1  # which stands for 1/x, and was rounded as the logarithm's argument was
    result /= r
    result += np.log(np.add(x, 1, out=r), out=r)
    return result


# For nearly uniform counts, the gap is summed again from terms that are never negative.


def _nearly_uniform_idm_gap(
    n: Array, N: Array, unlisted: float, s: Array, t: Array, n_minus_t: Array
) -> Array:
    """Here p*ᵢ = max(nᵢ, t) / (N + s)."""
    received = -n_minus_t.clip(-np.inf, 0)
    listed = _sum_without_cancelling(
        q=np.maximum(n, t) * (N / (N + s)),
        n_minus_q=(n * s - received * N) / (N + s),
        log_over_level=np.log1p(n_minus_t.clip(0, np.inf) / t),
    )
    return listed / N + unlisted * t / (N + s)


def _nearly_uniform_anpim_gap(
    n: Array, N: Array, unlisted: float, t: Array, n_minus_t: Array
) -> Array:
    """Here p*ᵢ = clip(t, nᵢ − 1, nᵢ + 1) / N."""
    n_minus_q = n_minus_t.clip(-1, 1)
    listed = _sum_without_cancelling(
        q=t.clip(n - 1, n + 1),
        n_minus_q=n_minus_q,
        log_over_level=np.log1p((n_minus_t - n_minus_q) / t),
    )
    each_unlisted = np.minimum(t, 1) * (1 + np.log(np.maximum(t, 1)))
    return (listed + unlisted * each_unlisted) / N


def _sum_without_cancelling(q: Array, n_minus_q: Array, log_over_level: Array) -> Array:
    """N·EG = Σ qᵢ·g(nᵢ/qᵢ − 1) + Σ (nᵢ − qᵢ)·log(qᵢ/level), for q = N·p*. No term is negative."""
    x = n_minus_q / q.clip(SMALLEST_DIVISOR, np.inf)
    return (q * _g(x) + n_minus_q * log_over_level).sum(0)


def _g(x: Array) -> Array:
    """g(x) = (1 + x) log(1 + x) − x, for x ≥ −1."""
    just_above_minus_one = np.nextafter(-1.0, 0.0)  # so that 0 log 0 = 0
    formula = (1 + x) * np.log1p(x.clip(just_above_minus_one, np.inf)) - x

    # Near 0 those two terms cancel, so sum the series x²/(2·1) − x³/(3·2) + x⁴/(4·3) − … instead.
    small_x = x.clip(-0.01, 0.01)
    series = np.zeros_like(x)
    for j in range(9, 1, -1):
        series = 1 / (j * (j - 1)) - small_x * series
    return np.where(x == small_x, small_x**2 * series, formula)
