"""Study 4: H* promises a log loss for its maximiser. Is the promise kept, and is the loss low?"""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import xlogy

from .._input.parameters import as_count
from .._types import TOLERANCE, Array, Indices
from ..counts import entropy
from ..errors import InputError
from ..leave_one_out import choose_s
from ..models import IDM, Model, paper_models
from .populations import MAX_SAMPLE, as_populations, draws
from .predictors import BASELINES, maximisers
from .protocol import run_jobs, seed_of

CHOSEN, FLOORED = "IDM, chosen s", "IDM, chosen s ≥ 1"


def caution_study(
    populations: Mapping[str, ArrayLike],
    *,
    sizes: Sequence[int] = (10, 100, 1000, 10_000),
    samples: int = 100,
    s: float = 1.0,
    epsilon: float = 0.1,
    seed: int = 0,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """Draw samples of each size N, predict from them, and score against the population itself.

    A population is a vector of counts or proportions. The methods are the maximisers of the
    paper's models, of the IDM at `choose_s` and at the greater of that and 1, and six baselines.
    The result has a row for each population, N and method, in nats:

    - `promise`: the mean entropy of the prediction, which for a credal model is H*
    - `loss`: the mean cross-entropy, exactly; infinite if it is so in any sample
    - `infinite`: the share of samples in which a class that can occur was given no mass
    - `kept`: the share of samples in which the loss was no more than the promise
    - `excess`: the mean of loss − promise, over the samples with a finite loss
    - `regret`: the mean of loss − the population's entropy, over the same samples
    - `s`: the median s, for the IDM

    `excess error` and `regret error` are the standard errors of those means.
    """
    sizes = list(dict.fromkeys(as_count(N, "each size", 2) for N in sizes))
    if not sizes or max(sizes) > MAX_SAMPLE:
        raise InputError(f"sizes must be one or more values of N, from 2 to {MAX_SAMPLE:,}")
    shares, models = as_populations(populations), paper_models(s, epsilon)
    samples = as_count(samples, "samples")

    def measure(name: str, N: int) -> list[dict[str, object]]:
        p, rng = shares[name], np.random.default_rng(seed_of(seed, name, N))
        found = pd.DataFrame(scores(p, drawn, models) for drawn in draws(p, N, samples, rng))
        setting, truth = {"population": name, "N": N, "K": len(p)}, float(entropy(p))
        return [
            setting | {"method": method} | _summary(*np.transpose(each.tolist()), truth=truth)
            for method, each in found.items()
        ]

    table = pd.DataFrame(run_jobs(measure, product(shares, sizes), n_jobs))
    return table.set_index(["population", "N", "method"])


def scores(p: Array, drawn: Indices, models: Mapping[str, Model]) -> dict[str, tuple[float, ...]]:
    """Each method's promise, loss and s, on one sample: the classes of its observations."""
    seen, n = np.unique(drawn, return_counts=True)
    # Group the classes by count, as the predictors do. Group 0 holds those that were not seen.
    d, group = np.unique(np.r_[0.0, n], return_inverse=True)  # each group's count
    m = np.bincount(group).astype(float)  # its number of classes
    m[0] = len(p) - len(seen)
    mass = np.bincount(group, np.r_[0, p[seen]])  # and its share of the population
    mass[0] = 1 - mass.sum()
    if mass[0] < 1e-6:  # rounding must not decide whether a loss is infinite
        mass[0] = np.delete(p, seen).sum()

    chosen = float(choose_s(np.r_[n, 0][: len(p)], k=len(p)))
    models = {**models, CHOSEN: IDM(chosen), FLOORED: IDM(max(chosen, 1))}
    predictions = dict(zip(models, maximisers(d, m, models.values()), strict=True))
    predictions |= {name: predict(d, m) for name, predict in BASELINES.items()}
    return {
        name: (
            -xlogy(m * q, q).sum(),
            -xlogy(mass, q).sum(),
            getattr(models.get(name), "s", np.nan),
        )
        for name, q in predictions.items()
    }


def _summary(promise: Array, loss: Array, s: Array, *, truth: float) -> dict[str, float]:
    finite = np.isfinite(loss)
    excess, regret = pd.Series((loss - promise)[finite]), pd.Series((loss - truth)[finite])
    return {
        "promise": promise.mean(),
        "loss": loss.mean(),
        "infinite": (~finite).mean(),
        "kept": (loss <= promise + TOLERANCE).mean(),
        "excess": excess.mean(),
        "excess error": excess.sem(),
        "regret": regret.mean(),
        "regret error": regret.sem(),
        "s": float(np.median(s)),
    }
