"""The weights of a hull's most even mixture, by a primal-dual interior-point method.

In the symbols of docs/other-sets.md, P holds the members, w their weights, g the gradient, and z
how far each member's gradient falls short of the greatest. At the optimum every wᵢzᵢ is 0. Newton
steps aim at wᵢzᵢ = μ for a shrinking μ, and keep w and z positive. Every array has a row for each
hull.
"""

import numpy as np

from .._types import TINY, Array

MAX_STEPS = 60
ACCURACY = 5e-11  # well inside the 1e-9 that callers prove


def hull_weights(members: Array, offset: Array | float = 0.0) -> Array:
    """The weights w that maximise H(wP) − wP·offset, for each P in members of shape (rows, M, K).

    >>> hull_weights(np.array([[[1.0, 0.0], [0.2, 0.8]]])).round(4).tolist()
    [[0.375, 0.625]]
    """
    n_rows, M, K = members.shape
    P, offset = members, np.broadcast_to(offset, (n_rows, K))
    weights, rows = np.empty((n_rows, M)), np.arange(n_rows)
    w = np.full((n_rows, M), 1 / M)
    g = _gradient(P, w, offset)
    z = 2 * g.max(-1, keepdims=True) - g
    step_length = np.full((n_rows, 1), 0.7)  # as if a fair step had come before
    for _ in range(MAX_STEPS):
        weights[rows] = w
        unfinished = g.max(-1) > ACCURACY  # Gibbs' bound on what is left to gain
        if not unfinished.any():
            break
        if not unfinished.all():
            rows, P, offset, w, z, g, step_length = (
                array[unfinished] for array in (rows, P, offset, w, z, g, step_length)
            )
        dw, dz = _newton_direction(P, w, z, g, _next_mu(w, z, g, step_length))
        w_length, z_length = _longest_step(w, dw), _longest_step(z, dz)
        w, z = w + w_length * dw, z + z_length * dz
        w /= w.sum(-1, keepdims=True)
        g, step_length = _gradient(P, w, offset), np.minimum(w_length, z_length)
    return weights


def _mixture(P: Array, w: Array) -> Array:
    return np.maximum((w[:, None] @ P)[:, 0], TINY)


def _gradient(P: Array, w: Array, offset: Array) -> Array:
    """The objective's slope from the mixture toward each member."""
    f = -np.log(_mixture(P, w)) - offset
    expectations = (P @ f[..., None])[..., 0]
    return expectations - (w * expectations).sum(-1, keepdims=True)


def _next_mu(w: Array, z: Array, g: Array, step_length: Array) -> Array:
    """A share of the mean wᵢzᵢ, which is smaller after a long step."""
    share = ((1 - step_length) ** 2).clip(0.005, 0.5)
    # If μ ran far ahead of the true error, weights that are still needed would stick near 0.
    lowest = 0.1 * g.max(-1, keepdims=True) / w.shape[-1]
    return share * np.maximum((w * z).mean(-1, keepdims=True), lowest)


def _newton_direction(P: Array, w: Array, z: Array, g: Array, mu: Array) -> tuple[Array, Array]:
    """Newton's dw and dz toward g + z = Mμ and wz = μ, which together say that w sums to 1."""
    M = w.shape[-1]
    B = P / np.sqrt(_mixture(P, w))[:, None]  # BBᵀ is minus the Hessian
    ridge = 1e-13 * np.einsum("rmk,rmk->rm", B, B)  # repeated members would make BBᵀ singular
    dw = _solve(B, z / w + ridge, g + mu / w - M * mu)
    dz = (mu - z * dw) / w - z
    return dw, dz


def _solve(B: Array, d: Array, r: Array) -> Array:
    """The x with (BBᵀ + diag(d))·x = r, from M equations or from K, whichever are fewer."""
    _, M, K = B.shape
    scale = 1 / np.sqrt(d)[..., None]
    C, s = scale * B, scale * r[..., None]  # now (CCᵀ + I)·y = s, and x = scale·y
    C_T = C.swapaxes(1, 2)
    if M <= K:
        y = np.linalg.solve(C @ C_T + np.eye(M), s)
    else:  # Woodbury's identity
        y = s - C @ np.linalg.solve(C_T @ C + np.eye(K), C_T @ s)
    return (scale * y)[..., 0]


def _longest_step(x: Array, dx: Array) -> Array:
    """The largest length up to 1 at which x + length·dx keeps 0.5% of every entry of x."""
    return 1 / np.maximum((-dx / x).max(-1, keepdims=True) / 0.995, 1)
