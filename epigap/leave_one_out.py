"""Choosing the IDM's s from the data. The paper leaves that choice open (Section 6).

"Choosing s" in docs/inference.md derives this, in the same symbols. When an observation of a
class with count d is left out, the maximiser raises that class to u counts. As s grows, u first
stays at d − 1, then rises from d − 1 to d, and then has joined the common level.
"""

from typing import NamedTuple

import numpy as np

from ._input.listed import CountsLike, as_listed
from ._input.results import as_result
from ._roots import bisect
from ._types import TINY, Array, Indices, Mask, PerRow
from .errors import refuse

RELATIVE_ERROR = 16 * np.finfo(float).eps  # of each term of a loss, at most
MOST_RISING = 2  # distinct counts at any one s


def choose_s(counts: CountsLike, *, k: int | None = None) -> PerRow:
    """The least s that minimises the leave-one-out log loss of the IDM's maximiser.

    Leave out one observation of class i, find the maximum-entropy distribution p* of the other
    N − 1, and pay −log p*ᵢ. The loss is the mean over all N. This rule is not in the paper.

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        Whole counts, as for `entropy_gap`, with at least two observations in each row.
    k : int, optional
        The number of all classes, if the counts do not list them all.

    Returns
    -------
    float or ndarray
        s for each row, ready for `IDM(s)`. Only classes seen once are evidence of classes not yet
        seen, so without any, s can be 0.

    Examples
    --------
    >>> round(choose_s([25, 5, 1, 1], k=100), 6)
    2.066667
    >>> choose_s([[25, 5], [1, 1]], k=4)
    array([0., 3.])
    """
    listed = as_listed(counts, k)
    N = listed.totals(whole=True)
    refuse({"to leave one out, s needs at least 2 observations": N[..., None] < 2})
    return as_result(listed.map(_least_loss_s))


def _least_loss_s(n: Array, N: Array, K: int) -> Array:
    """Find the minimum of each stretch, and take the best in each row."""
    stretches = _cut_into_stretches(*_distinct_counts(n.T, K))
    # Where the loss falls to the very end of a stretch, the next one does at least as well.
    stretches = stretches.select(stretches.has_stopped_falling(stretches.end))
    s = stretches.start.copy()
    falls_at_first = ~stretches.has_stopped_falling(s)
    falling = stretches.select(falls_at_first)
    s[falls_at_first] = bisect(falling.has_stopped_falling, falling.end)
    loss, error = stretches.loss_and_error(s)

    # Losses that agree to within their errors are a tie, which goes to the least s.
    least_loss, least_s = np.full((2, len(N)), np.inf)
    np.minimum.at(least_loss, stretches.row, loss + error)
    is_best = loss - error <= least_loss[stretches.row]
    np.minimum.at(least_s, stretches.row[is_best], s[is_best])
    return least_s


class Stretches(NamedTuple):
    """Ranges of s, from all the rows, on each of which the loss has one formula:

        N·loss = N·log(1 + s/(N − 1)) − Σ w·log((s + a)/b) + constant.

    The sum has three terms: one for the counts that have joined, and one for each that may be
    rising. So w, a and b have shape (3, stretches), and the other fields (stretches,).
    """

    row: Indices
    start: Array
    end: Array
    N: Array
    w: Array
    a: Array
    b: Array
    constant: Array

    def select(self, mask: Mask) -> "Stretches":
        return Stretches(*(field.compress(mask, -1) for field in map(np.asarray, self)))

    def has_stopped_falling(self, s: Array) -> Mask:
        """Whether the slope is not negative. Once so, it stays so."""
        N, w, a = self.N, self.w, self.a
        with np.errstate(over="ignore"):
            return (w * (N - 1 - a) / (s + a).clip(TINY, np.inf)).sum(0) <= N - w.sum(0)

    def loss_and_error(self, s: Array) -> tuple[Array, Array]:
        """N·loss by the formula above, and how far rounding may have put it off."""
        first_term = self.N * np.log1p(s / (self.N - 1))
        terms = self.w * np.log((s + self.a).clip(TINY, np.inf) / self.b)
        loss = first_term - terms.sum(0) + self.constant
        return loss, RELATIVE_ERROR * (first_term + abs(terms).sum(0) + self.constant)


def _distinct_counts(n: Array, K: int) -> tuple[Array, Array]:
    """Each row's distinct counts d, in order from 0, and the number m of classes that have each.

    Rows are padded with their top count and m = 0, so that every count has two after it.
    """
    n = np.sort(n, -1)
    rows, listed = n.shape
    row = np.arange(rows)[:, None]
    is_new_count = np.diff(n, prepend=0) > 0
    column = is_new_count.cumsum(-1)
    columns = column.max(initial=0) + 1 + MOST_RISING

    d = n[:, -1:].repeat(columns, -1)
    d[row, column] = n
    d[:, 0] = 0
    cell = row * columns + column
    m = np.bincount(cell.ravel(), minlength=d.size).reshape(d.shape).astype(float)
    m[:, 0] += K - listed
    return d, m


def _cut_into_stretches(d: Array, m: Array) -> Stretches:
    """Cut the s axis wherever a count starts to rise or joins the common level."""
    w = m * d  # the observations in the classes with count d
    M, S = m.cumsum(-1), w.cumsum(-1)  # the classes and the observations, with counts up to d
    N = S[:, -1]

    # Rising, u = (s + a)/M_rising. Joined, u = (s + S − 1)/M, at the last count to have joined.
    a_rising, M_rising = (S - w) + d - 1, (M - m) + 1
    starts_rising = np.where(m > 0, (d - 1) * M_rising - a_rising, np.inf)
    joins = np.where(d > 0, d * M - (S - 1), 0)

    # From one join to the next, at first no count is rising, then the next one, then the next two.
    # So there are three stretches to a count, and the empty ones are left out.
    this_join, next_join = joins[:, :-2], joins[:, 1:-1]
    first_rises = starts_rising[:, 1:-1].clip(this_join, next_join)
    second_rises = starts_rising[:, 2:].clip(this_join, next_join)
    cuts = np.stack([this_join, first_rises, second_rises, next_join])
    start, end = cuts[:-1], cuts[1:]
    is_kept = start < end
    # After the last join the loss is constant, so that one point stands for every larger s.
    is_kept[0] |= (S[:, :-2] == N[:, None]) & (m[:, :-2] > 0)
    kept = np.flatnonzero(is_kept)
    number_rising, row, column = np.unravel_index(kept, is_kept.shape)
    joined = row * d.shape[1] + column  # as `take` numbers the cells
    first, second = joined + 1, joined + 2

    # Each u is measured against its value above the water. That shifts a row's losses by a
    # constant, and keeps the digits that its large counts would take.
    u_above = np.maximum(d - 1, 1)
    b_rising = M_rising * u_above
    w_first = np.where(number_rising >= 1, w.take(first), 0)
    w_second = np.where(number_rising >= 2, w.take(second), 0)
    S_joined = S.take(joined)
    return Stretches(
        row=row,
        start=start.take(kept),
        end=end.take(kept),
        N=N[row],
        w=np.stack([S_joined, w_first, w_second]),
        a=np.stack([np.maximum(S_joined - 1, 0), a_rising.take(first), a_rising.take(second)]),
        b=np.stack([np.maximum(M.take(joined), 1), b_rising.take(first), b_rising.take(second)]),
        constant=(w * np.log(u_above)).cumsum(-1).take(joined),
    )
