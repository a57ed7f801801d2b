"""Choosing the IDM's s from the data. The paper leaves that choice open (Section 6)."""

from ._fast.held_out_loss import least_loss_s
from ._input.counts import CountsLike, as_listed
from ._input.results import as_result
from ._types import PerRow
from .errors import refuse


def choose_s(counts: CountsLike, *, k: int | None = None) -> PerRow:
    """The least s that minimises the leave-one-out log loss of the IDM's maximiser.

    Leave out one observation of class i, find the maximum-entropy distribution p* of the other
    N − 1, and pay −log p*ᵢ. The loss is the mean over all N. Only classes seen once are evidence
    of classes not yet seen, so without any, s can be 0.

    >>> round(choose_s([25, 5, 1, 1], k=100), 6)
    2.066667
    >>> choose_s([[25, 5], [1, 1]], k=4)
    array([0., 3.])
    """
    listed = as_listed(counts, k)
    N = listed.totals(whole=True)
    refuse({"to leave one out, s needs at least 2 observations": N[..., None] < 2})
    return as_result(listed.map(lambda n, N, K: least_loss_s(n.T, K)))
