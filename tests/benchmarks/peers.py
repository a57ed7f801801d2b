"""Other programs' answers to the maximum-entropy problem, and ensembles to try them on."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr


def ensemble(rng, shape, shared=3.0, own=1.0):
    """Softmax outputs of shape (..., M, K), whose members share most of their logits."""
    logits = shared * rng.normal(size=(*shape[:-2], 1, shape[-1])) + own * rng.normal(size=shape)
    p = np.exp(logits - logits.max(-1, keepdims=True))
    return p / p.sum(-1, keepdims=True)


def dirichlet(rng, shape, concentration):
    """Members of shape (..., M, K) that are drawn independently."""
    return rng.dirichlet(np.full(shape[-1], concentration), shape[:-1])


KINDS_OF_MEMBERS = {
    "close softmaxes": ensemble,
    "loose softmaxes": partial(ensemble, own=3),
    "nearly one-hot": partial(ensemble, own=30),
    "Dirichlet(0.05)": partial(dirichlet, concentration=0.05),
    "Dirichlet(50)": partial(dirichlet, concentration=50),
}


def slsqp_max_entropy(lower, upper):
    def solve(low, high):
        start = low + (high - low) * (1 - low.sum()) / (high - low).sum()
        return -minimize(
            lambda p: -entr(p).sum(),
            start,
            jac=lambda p: np.log(p.clip(1e-300)) + 1,
            method="SLSQP",
            bounds=list(zip(low, high, strict=True)),
            constraints={"type": "eq", "fun": lambda p: p.sum() - 1, "jac": np.ones_like},
            options={"ftol": 1e-13, "maxiter": 1000},
        ).fun

    return np.array([solve(*row) for row in zip(lower, upper, strict=True)])


def slsqp_hull_entropy(P):
    """The greatest entropy of a mixture of the rows of P."""
    found = minimize(
        lambda w: -entr((w @ P).clip(0)).sum(),
        np.full(len(P), 1 / len(P)),
        jac=lambda w: P @ (np.log((w @ P).clip(1e-30)) + 1),
        method="SLSQP",
        bounds=[(0, 1)] * len(P),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    w = found.x.clip(0)
    return entr(w @ P / w.sum()).sum()


def probly_max_entropy():
    """probly's batched float64 solvers, for bounds or for members, on one thread, or None."""
    try:
        import torch
        from probly.quantification.measure.credal_set import upper_entropy
        from probly.representation.credal_set import torch as sets
        from probly.representation.distribution import torch_categorical as distributions
    except ImportError:
        return None
    torch.set_num_threads(1)

    def solve(*arrays):
        tensors = [torch.from_numpy(array) for array in arrays]
        if len(tensors) == 2:
            return upper_entropy(sets.TorchProbabilityIntervalsCredalSet(*tensors)).numpy()
        members = distributions.TorchProbabilityCategoricalDistribution(*tensors)
        return upper_entropy(sets.TorchConvexCredalSet(tensor=members)).numpy()

    return solve


def probly_ball_entropy():
    """probly's H* for total-variation balls of one radius, or None."""
    if not probly_max_entropy():
        return None
    import torch
    from probly.quantification.measure.credal_set import upper_entropy
    from probly.representation.credal_set.torch import TorchDistanceBasedCredalSet

    def solve(p, radius):
        radii = torch.full((len(p),), radius, dtype=torch.float64)
        return upper_entropy(TorchDistanceBasedCredalSet(torch.from_numpy(p), radii)).numpy()

    return solve
