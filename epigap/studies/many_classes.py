"""Study 3: does [H, H*] hold the population's entropy when K is large and N small?"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr

from .._input.parameters import as_count, as_parameter
from .._model_sets import as_models
from .._types import TOLERANCE, Array, Numbers
from ..counts import entropy
from ..errors import InputError
from ..gap import entropy_gap
from ..models import Model
from .populations import MAX_SAMPLE, as_populations, draws
from .protocol import run_jobs, seed_of


def miller_madow(n: Numbers) -> Array:
    """H plus its first-order bias, (observed classes − 1) / 2N."""
    return entropy(n) + ((n > 0).sum(-1) - 1) / (2 * n.sum(-1))


def chao_shen(n: Numbers) -> Array:
    """Shrink p̂ by the estimated coverage, and weight each class by its chance of being seen."""
    N = n.sum()
    singletons = min((n == 1).sum(), N - 1)  # all N would leave no coverage
    p = (1 - singletons / N) * n[n > 0] / N
    return (entr(p) / (1 - (1 - p) ** N)).sum()


def many_classes_study(
    populations: Mapping[str, ArrayLike],
    models: Mapping[str, Model] | None = None,
    *,
    ratios: Sequence[float] = (0.1, 0.3, 1, 3, 10, 30, 100),
    samples: int = 200,
    seed: int = 0,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Draw samples of size N = K / ratio, and hold each upper end against the true entropy.

    A population is a vector of counts or proportions, such as `np.bincount(y)`. For each method
    the result has the mean `width` above H, the share of samples in which [H, that end] `covers`
    the truth, and the end's mean error (`bias`) and root mean square error (`rmse`).
    N is rounded, and a ratio above a population's K is left out, since no sample has it.
    """
    if not len(ratios) or min(as_parameter(ratio, "each ratio") for ratio in ratios) == 0:
        raise InputError("ratios must be one or more positive values of K/N")
    shares = as_populations(populations)
    if max(map(len, shares.values())) / min(ratios) > MAX_SAMPLE:
        raise InputError(f"a sample is limited to N = {MAX_SAMPLE:,}: raise the smallest ratio")
    cases = [(name, float(r)) for name, p in shares.items() for r in ratios if r <= len(p)]
    if not cases:
        raise InputError("every ratio is above K, which leaves less than one observation")
    models, samples = as_models(models), as_count(samples, "samples")

    def measure(name: str, ratio: float) -> list[pd.DataFrame]:
        p, rng = shares[name], np.random.default_rng(seed_of(seed, name, ratio))
        K, N, truth = len(p), round(len(p) / ratio), entropy(p)
        counts = (np.bincount(drawn, minlength=K) for drawn in draws(p, N, samples, rng))
        ends = pd.DataFrame(_upper_ends(n, models) for n in counts)
        error = ends - truth
        covers = (error >= -TOLERANCE).mul(error["H"] <= TOLERANCE, axis=0)
        columns = {
            "population": name,
            "K/N": ratio,
            "K": K,
            "N": N,
            "width": ends.sub(ends["H"], axis=0).mean(),
            "covers": covers.mean(),
            "bias": error.mean(),
            "rmse": np.sqrt((error**2).mean()),
        }
        return [pd.DataFrame(columns).reset_index(names="method")]

    return pd.concat(run_jobs(measure, cases, n_jobs)).set_index(["population", "K/N", "method"])


def _upper_ends(n: Numbers, models: Mapping[str, Model]) -> dict[str, Array | float]:
    H = entropy(n)
    ends = {name: H + entropy_gap(n, model) for name, model in models.items()}
    rivals = {"Miller-Madow": miller_madow(n), "Chao-Shen": chao_shen(n), "log K": np.log(len(n))}
    return ends | rivals | {"H": H}
