"""The mixture of greatest entropy of a hull, found among the few members that have any weight.

docs/other-sets.md has the method. Every array has a row for each hull.
"""

import numpy as np

from .._types import Array, Indices, Mask
from .interior_point import hull_weights

NEWTON_STEPS = 24  # enough for most ensembles; nearly one-hot members can need many more
FLOOR = 1e-100  # stands in for a probability of 0, in a logarithm or a divisor


def most_even_mixture(members: Array, tolerance: float) -> Array | None:
    """The mixture of greatest entropy of each hull in members, of shape (..., M, K).

    It is None unless Gibbs' bound proves every mixture to be within tolerance of H*.

    >>> most_even_mixture(np.array([[0.9, 0.1], [0.2, 0.8]]), 1e-9).round(4)
    array([0.5, 0.5])
    """
    *batch, M, K = members.shape
    members = members.reshape(-1, M, K)
    p, proved = _by_newton(members, tolerance / 10)  # the last digit is cheap for Newton
    if not proved.all():
        hard = members[~proved]
        p[~proved], excess = _mixture_and_excess(hard, hull_weights(hard))
        if not excess.max() <= tolerance:
            return None
    return p.reshape(*batch, K)


def _by_newton(members: Array, tolerance: float) -> tuple[Array, Mask]:
    """Quick, but with no promise to converge. The mixture of an unproved row is left at 0."""
    n_rows, M, K = members.shape
    mixtures, proved = np.zeros((n_rows, K)), np.zeros(n_rows, bool)
    rows, w = np.arange(n_rows), np.full((n_rows, M), 1 / M)
    # Among few classes few members count, so build up from one. Among many, cut down from all.
    build_up = K < 2 * M
    for step in range(NEWTON_STEPS):
        p, excess = _mixture_and_excess(members, w)
        best = excess.argmax(-1)
        done = excess[np.arange(len(rows)), best] <= tolerance
        if done.any():
            mixtures[rows[done]], proved[rows[done]] = p[done], True
            rows, members, w, p, excess, best = (
                array.compress(~done, 0) for array in (rows, members, w, p, excess, best)
            )
        if len(rows) == 0:
            break
        is_best = best[:, None] == np.arange(M)
        if build_up and step == 0:
            w = is_best.astype(float)
        else:
            w = _newton_step(members, w, p, excess, free=(w > 0) | is_best, stop_at_0=build_up)
    return mixtures, proved


def _newton_step(
    members: Array, w: Array, p: Array, excess: Array, free: Mask, stop_at_0: bool
) -> Array:
    """New weights, after a step in the free ones. Any that it takes below 0 become 0.

    With stop_at_0, the step ends where the first weight reaches 0.
    """
    P, moving = _free_members(members, free)
    v, free = w.take(moving), free.take(moving)
    A = (P * (1 / (p[:, None] + FLOOR))) @ P.swapaxes(1, 2)  # minus the Hessian
    # The 1e-10 is for repeated members, which make A singular. Rows are padded to one length
    # with members that are not free, and the 1e100 holds those still.
    diagonal = np.arange(moving.shape[-1])
    A[:, diagonal, diagonal] *= np.where(free, 1 + 1e-10, 1e100)
    dv = np.linalg.solve(A, excess.take(moving)[..., None])[..., 0] * free
    if stop_at_0:
        overshoot = (-dv / np.where(v > 0, v, np.inf)).max(-1, keepdims=True)
        dv /= np.maximum(overshoot, 1)
    v += dv
    v *= v > 1e-15  # not 0, for the weight that stopped the step is rounded
    new_w = np.zeros(w.shape)
    new_w.put(moving, v / v.sum(-1, keepdims=True))
    return new_w


def _mixture_and_excess(members: Array, w: Array) -> tuple[Array, Array]:
    """The mixture p, and each member's expectation of −log p, less H(p).

    That excess is the gradient in w, and its greatest entry is Gibbs' bound on H* − H(p).
    """
    p = (w[:, None] @ members)[:, 0]
    mean_log = (members @ np.log(p + FLOOR)[..., None])[..., 0]
    return p, np.einsum("rm,rm->r", w, mean_log)[:, None] - mean_log


def _free_members(members: Array, free: Mask) -> tuple[Array, Indices]:
    """Each row's free members, padded with others, and their flat indices in shape (rows, M)."""
    n_rows, M, K = members.shape
    count = np.count_nonzero(free, axis=-1).max()
    if count == M:  # no need to sort or copy
        return members, np.arange(n_rows * M).reshape(n_rows, M)
    indices = (~free).argsort(-1, kind="stable")[:, :count] + M * np.arange(n_rows)[:, None]
    return members.reshape(-1, K).take(indices, 0), indices
