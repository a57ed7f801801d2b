"""Four standard neighbourhoods of p̂, to set beside the paper's models.

Like contamination they ignore N, so proportions serve as well as counts. Calling one gives its
credal set. Its closed form finds the same most even member without writing out the classes that
are not listed, so it takes any K.
"""

from dataclasses import dataclass

import numpy as np

from ._fast import closed_forms
from ._input.labels import labels_of
from ._input.listed import CountsLike, ListedCounts, as_counts
from ._input.parameters import as_parameter
from ._types import Array
from .sets.credal_set import Intervals, with_labels
from .sets.kullback_leibler import DivergenceBall, tempered
from .sets.odds_ratio import OddsBall, reweighted
from .sets.shannon import entropy_terms, shannon
from .sets.total_variation import VariationBall, levels
from .sets.water import most_even_within

SMALL_GAP = 1e-6  # below this, H* − H has lost digits that the normalised gap needs


@dataclass(frozen=True)
class TotalVariation:
    """The distributions that differ from p̂ by moving a little mass.

    Called as `model(counts, k=None)` on counts or proportions, it gives the set of all p with

        ½ Σ |pᵢ − p̂ᵢ|  ≤  radius.

    The mass may move to an unseen class. The ball can be smaller than its `envelope()`, and so
    have a smaller gap.

    Parameters
    ----------
    radius : float, optional
        How much mass may move, from 0 to 1.

    Examples
    --------
    >>> TotalVariation(radius=0.1)([9, 1, 0]).most_even()
    array([0.8, 0.1, 0.1])
    """

    radius: float = 0.1
    name = "total variation"

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", as_parameter(self.radius, "radius", high=1))

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> VariationBall:
        return VariationBall(_p_hat(counts, k), self.radius, labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        def gap(n: Array, N: Array, K: int) -> Array:
            p = (n / N).T
            floor, ceiling = levels(p, self.radius, K)
            best = np.minimum(np.maximum(p, floor), ceiling)
            if len(n) == K:
                return _gap(p, best)
            unlisted = (K - len(n)) * entropy_terms(floor[:, 0])
            return (shannon(best) - shannon(p) + unlisted).clip(0)

        return counts.map(gap)


@dataclass(frozen=True)
class PariMutuel:
    """The pari-mutuel model: no probability exceeds p̂ᵢ by more than a fixed factor.

    Called as `model(counts, k=None)` on counts or proportions, it gives the `Intervals`

        max(0, (1 + δ)p̂ᵢ − δ)  ≤  pᵢ  ≤  min(1, (1 + δ)p̂ᵢ).

    An unseen class stays at 0.

    Parameters
    ----------
    delta : float, optional
        δ, the share by which a probability may grow. It is 0 or more.

    Examples
    --------
    >>> PariMutuel(delta=0.1)([9, 1])
    Intervals(lower=[0.89, 0.01], upper=[0.99, 0.11])
    """

    delta: float = 0.1
    name = "pari-mutuel"

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", as_parameter(self.delta, "delta"))

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> Intervals:
        p = _p_hat(counts, k)
        return with_labels(Intervals(*self._bounds(p), center=p), labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        return counts.map(lambda n, N, K: _gap(p := (n / N).T, most_even_within(*self._bounds(p))))

    def _bounds(self, p: Array) -> tuple[Array, Array]:
        return (p - self.delta * (1 - p)).clip(0, 1), ((1 + self.delta) * p).clip(0, 1)


@dataclass(frozen=True)
class OddsRatio:
    """The constant odds-ratio model: p̂ with its classes reweighted a little.

    Called as `model(counts, k=None)` on counts or proportions, it gives the set of all p with

        pᵢ ∝ wᵢ p̂ᵢ,  where  1 − δ ≤ wᵢ ≤ 1.

    An unseen class stays at 0.

    Parameters
    ----------
    delta : float, optional
        δ, the share by which the odds of one class against another may fall, from 0 to 1.

    Examples
    --------
    >>> OddsRatio(delta=0.5)([9, 1]).most_even().round(4)
    array([0.8182, 0.1818])
    """

    delta: float = 0.1
    name = "odds ratio"

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", as_parameter(self.delta, "delta", high=1))

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> OddsBall:
        return OddsBall(_p_hat(counts, k), self.delta, labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        return counts.map(lambda n, N, K: _gap(p := (n / N).T, reweighted(p, self.delta)))


@dataclass(frozen=True)
class KullbackLeibler:
    """The distributions within a Kullback-Leibler divergence of p̂.

    Called as `model(counts, k=None)` on counts or proportions, it gives the set of all p with

        KL(p ‖ p̂) = Σ pᵢ log(pᵢ / p̂ᵢ)  ≤  radius.

    An unseen class stays at 0.

    Parameters
    ----------
    radius : float, optional
        The greatest divergence, 0 or more. It is in nats, whatever the base of the gap.

    Examples
    --------
    >>> KullbackLeibler(radius=0.1)([9, 1]).most_even().round(4)
    array([0.7431, 0.2569])
    """

    radius: float = 0.1
    name = "Kullback-Leibler"

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", as_parameter(self.radius, "radius"))

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> DivergenceBall:
        return DivergenceBall(_p_hat(counts, k), self.radius, labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        return counts.map(lambda n, N, K: _gap(p := (n / N).T, tempered(p, self.radius)))


def _p_hat(counts: CountsLike, k: int | None) -> Array:
    n, N = as_counts(counts, k=k)
    return np.divide(n, N, out=n)


def _gap(p: Array, best: Array) -> Array:
    """H(p*) − H(p̂). A small one is taken again from log K − H, which has more digits."""
    gap = shannon(best) - shannon(p)
    if (rows := gap < SMALL_GAP).any():
        before, after = (closed_forms.room(x[rows].T) for x in (p, best))
        gap[rows] = np.where(before - after > closed_forms.NOISE * before, before - after, 0)
    return gap
