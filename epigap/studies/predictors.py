"""Ways from a sample to a distribution for its next observation.

Each treats classes of equal count alike. So it takes the distinct counts d, which rise from 0, and
the number m of classes that have each, and returns the probability of one class of each count.
Only m[0] may be 0, and then the first probability means nothing.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import brentq

from .._types import Array
from ..models import Model
from ..sets.water import most_even_within


def maximisers(d: Array, m: Array, models: Iterable[Model]) -> Array:
    """A row p* for each of the paper's models, whose bounds depend only on a count and on N."""
    against_the_rest = np.c_[d, d @ m - d]
    sets: list[Any] = [model(against_the_rest) for model in models]
    lower = np.array([each.lower[:, 0] for each in sets])
    upper = np.array([each.upper[:, 0] for each in sets])
    return most_even_within(lower, upper, m)


def additive(d: Array, m: Array, alpha: float) -> Array:
    """Add α to every count."""
    return (d + alpha) / (d @ m + alpha * m.sum())


def tuned_additive(d: Array, m: Array) -> Array:
    """Add the α with the least leave-one-out log loss. An infinite α gives 1/K."""
    N, K = d @ m, m.sum()
    # Adding α to N − 1 observations mixes in a share Kα / (N − 1 + Kα) of the uniform.
    share = _best_mix((d[1:] - 1) / (N - 1), 1 / K, (d * m)[1:])
    weights = (1 - share) * d + share * (N - 1) / K
    return weights / (m @ weights)


def tuned_discounting(d: Array, m: Array) -> Array:
    """Take δ from each class seen, and share it among all K: interpolated absolute discounting.

    δ is the value from 0 to 1 with the least leave-one-out log loss.
    """
    K, seen, left = m.sum(), m[1:].sum(), d[1:] - 1
    with_delta_1 = (left - 1).clip(0) + (seen - (left == 0)) / K
    delta = _best_mix(left, with_delta_1, (d * m)[1:])
    return ((d - delta).clip(0) + delta * seen / K) / (d @ m)


def simple_good_turing(d: Array, m: Array) -> Array:
    """Gale and Sampson's method. The unseen classes, if any, share the singletons' mass f₁/N.

    A count r becomes (r + 1) f(r + 1) / f(r). From the first r at which that is within 1.96
    standard deviations of what a power law fitted to f gives, the power law is used.
    """
    r, f, f_next = d[1:], m[1:], _next(d, m)[1:]
    raw = (r + 1) * f_next / f
    deviation = (r + 1) / f * np.sqrt(f_next * (1 + f_next / f))
    smooth = (r + 1) * (1 + 1 / r) ** _power_law_slope(r, f)
    differs = (f_next > 0) & (abs(raw - smooth) > 1.96 * deviation)
    has_always_differed = np.logical_and.accumulate(differs)
    adjusted = np.where(has_always_differed, raw, smooth)

    singletons, N = _next(d, m)[0], d @ m
    unseen_mass = singletons / N if m[0] else 0.0
    seen = (1 - unseen_mass) * adjusted / (f @ adjusted)
    return np.r_[unseen_mass / max(m[0], 1), seen]


def hybrid_good_turing(d: Array, m: Array) -> Array:
    """Orlitsky and Suresh's variant, which gives every class some mass.

    A count r stays if it exceeds f(r + 1), and otherwise becomes (r + 1)(f(r + 1) + 1) / f(r).
    """
    f_next = _next(d, m)
    weights = np.where(d > f_next, d, (d + 1) * (f_next + 1) / m.clip(1))
    return weights / (m @ weights)


BASELINES: dict[str, Callable[[Array, Array], Array]] = {
    "Laplace": partial(additive, alpha=1),
    "Krichevsky-Trofimov": partial(additive, alpha=0.5),
    "additive, tuned": tuned_additive,
    "discounting, tuned": tuned_discounting,
    "Good-Turing, simple": simple_good_turing,
    "Good-Turing, hybrid": hybrid_good_turing,
}


def _next(d: Array, m: Array) -> Array:
    """How many classes have the count d + 1."""
    return np.r_[m[1:] * (np.diff(d) == 1), 0]


def _power_law_slope(r: Array, f: Array) -> float:
    """Of log f against log r, once each f is spread over the empty counts on either side of it."""
    if len(r) == 1:
        return 0.0
    below = np.r_[0, r[:-1]]
    above = np.r_[r[1:], 2 * r[-1] - r[-2]]  # the last is taken to be as far above as below
    density = 2 * f / (above - below)
    return np.polyfit(np.log(r), np.log(density), 1)[0]


def _best_mix(a: Array, b: Array | float, weights: Array) -> float:
    """The least x from 0 to 1 that maximises Σ weights·log((1 − x)a + xb), which is concave."""
    moves = a != b  # also leaves out a term that is infinite for every x

    def slope(x: float) -> float:
        return (weights * (b - a))[moves] @ (1 / ((1 - x) * a + x * b)[moves])

    least = 1e-100  # a may be 0
    if slope(least) <= 0:
        return 0.0
    return 1.0 if slope(1) >= 0 else brentq(slope, least, 1, xtol=least, maxiter=1000)
