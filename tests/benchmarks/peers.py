"""Other programs' answers to the maximum-entropy problem."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr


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


def probly_max_entropy():
    """probly's batched float64 solver on one thread, or None where it is not installed."""
    try:
        import torch
        from probly.quantification.measure.credal_set import upper_entropy
        from probly.representation.credal_set.torch import TorchProbabilityIntervalsCredalSet
    except ImportError:
        return None
    torch.set_num_threads(1)

    def solve(lower, upper):
        bounds = torch.from_numpy(lower), torch.from_numpy(upper)
        return upper_entropy(TorchProbabilityIntervalsCredalSet(*bounds)).numpy()

    return solve
