"""The most even member of intervals and of the four neighbourhoods, against their peers."""

from functools import partial

import numpy as np
import scipy.stats

import epigap as eg
from tests.benchmarks.measure import agree, best_times
from tests.benchmarks.peers import ensemble, probly_ball_entropy, probly_max_entropy

CLASSES = (3, 10, 30, 100, 300, 1000, 10_000, 50_000)
SIZES = {"3e5": 300_000, "3e6": 3_000_000}  # numbers in a batch: probly slows once out of cache
rng = np.random.default_rng(2)


def some_bounds(rows, K):
    p = rng.dirichlet(np.ones(K), rows)
    return p * rng.random(p.shape), (p * (1 + rng.random(p.shape))).clip(0, 1)


def some_envelopes(rows, K):
    members = ensemble(rng, (rows, 5, K))
    return members.min(1), members.max(1)


def some_steps(rows, K):
    """Narrow intervals far apart, so that the mass is level for most t."""
    intervals = eg.ANPIM()(rng.zipf(1.5, (rows, K)).clip(0, 10**6))
    return np.array(intervals.lower), np.array(intervals.upper)


KINDS = {"any bounds": some_bounds, "envelopes": some_envelopes, "Zipf counts": some_steps}


def max_entropy(lower, upper):
    return eg.max_entropy(eg.Intervals(lower, upper))


def intervals_speed():
    if not (probly := probly_max_entropy()):
        print("probly 0.9 is not installed, so it is left out")
        return
    for size, numbers in SIZES.items():
        for K in CLASSES:
            for name, draw in KINDS.items():
                bounds = draw(numbers // K, K)
                jobs = partial(max_entropy, *bounds), partial(probly, *bounds)
                agree(jobs[0](), jobs[1](), 1e-12)
                mine, theirs = best_times(*jobs, rounds=3)
                yield "probly / max_entropy", f"{size}, K = {K}", name, mine, theirs / mine, "≥ 3"


def ball_speed():
    """probly takes the greatest entropy of the ball's envelope, which is never less."""
    if not (probly := probly_ball_entropy()):
        return
    for size, numbers in SIZES.items():
        for K in CLASSES:
            p = rng.dirichlet(np.full(K, 0.3), numbers // K)
            jobs = lambda p=p: eg.max_entropy(eg.TotalVariation(0.1)(p)), partial(probly, p, 0.1)
            agree(eg.max_entropy(eg.TotalVariation(0.1)(p).envelope()), jobs[1](), 1e-9)
            mine, theirs = best_times(*jobs, rounds=3)
            yield "probly / max_entropy", f"{size}, K = {K}", "a ball", mine, theirs / mine, "≥ 2"


def neighbourhood_speed():
    models = [eg.TotalVariation(), eg.PariMutuel(), eg.OddsRatio(), eg.KullbackLeibler()]
    for K in (3, 100, 1000, 50_000):
        shape = (10**6 // K, K)
        for kind, n in {"even": rng.integers(1, 50, shape), "Zipf": rng.zipf(1.5, shape)}.items():
            jobs = [partial(eg.entropy_gap, n.clip(0, 10**9), model) for model in models]
            theirs, *ours = best_times(partial(scipy.stats.entropy, n, axis=-1), *jobs, rounds=3)
            for model, mine in zip(models, ours, strict=True):
                case = f"{kind}, K = {K}"
                yield "gap / scipy.stats.entropy", case, model.name, mine, mine / theirs, "≤ 30"
