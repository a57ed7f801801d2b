"""Three ways from counts to probability intervals (Section 3).

Calling a model gives its intervals, for all k classes if k is given. Beside them stands its closed
form: the gap of those intervals, straight from the counts. That is quicker, keeps the digits of a
small gap, and is the only route for a huge K, since it never writes the classes out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeGuard

import numpy as np

from ._fast import closed_forms
from ._fast.switch import shortcuts_allowed
from ._input.labels import labels_of
from ._input.listed import CountsLike, ListedCounts, as_counts, as_listed
from ._input.parameters import as_parameter, as_row_parameter
from ._types import Array, PerRow
from .errors import InputError
from .sets.credal_set import CredalSet, Intervals, with_labels

Model = Callable[[Any], CredalSet]  # it is given counts as an array of shape (..., K)


class HasClosedForm(Protocol):
    def closed_form_gap(self, counts: ListedCounts) -> Array: ...


@dataclass(frozen=True)
class IDM:
    """The imprecise Dirichlet model of Walley (1996).

    Called as `model(counts, k=None)` on whole counts, it gives the `Intervals` (Eq. 19)

        nᵢ / (N + s)  ≤  pᵢ  ≤  (nᵢ + s) / (N + s).

    Parameters
    ----------
    s : float or array_like, optional
        How many further observations could fall in any class. With s = 0 the set is p̂ alone. An
        array gives each row of a batch its own s, as `choose_s` does.

    Examples
    --------
    >>> IDM(s=1)([3, 1])
    Intervals(lower=[0.6, 0.2], upper=[0.8, 0.4])
    """

    s: float | Array = 1.0
    name = "IDM"

    def __post_init__(self) -> None:
        object.__setattr__(self, "s", as_row_parameter(self.s, "s"))

    def __eq__(self, other: object) -> bool:  # a dataclass's own cannot compare arrays
        return type(other) is type(self) and np.array_equal(self.s, other.s)

    def __hash__(self) -> int:
        return hash(tuple(np.ravel(self.s)))

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> Intervals:
        listed, s = self._with_s(as_listed(counts, k))
        n, N = as_counts(listed, whole=True)
        s = np.expand_dims(s, -1)  # the same for every class
        lower, upper = n / (N + s), (n + s) / (N + s)
        return with_labels(Intervals(lower, upper, center=n / N), labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        counts, s = self._with_s(counts)
        return counts.map(closed_forms.idm_gap, s, whole=True)

    def _with_s(self, counts: ListedCounts) -> tuple[ListedCounts, PerRow]:
        """The counts and s, which is one number or has the shape of their batch."""
        if not isinstance(self.s, np.ndarray):
            return counts, self.s
        if self.s.size > 1 and self.s.shape == (*counts.batch, 1):
            raise InputError(
                f"s has shape {self.s.shape}, which would pair every row with every s: "
                f"give it the shape {counts.batch}"
            )
        return counts.paired_with(self.s, "values of s")


@dataclass(frozen=True)
class Contamination:
    """The ε-contamination model: p̂ mixed with any other distribution (Eq. 23).

    Called as `model(counts, k=None)` on counts or proportions, it gives the `Intervals` (Eq. 25)

        (1 − ε)p̂ᵢ  ≤  pᵢ  ≤  (1 − ε)p̂ᵢ + ε.

    They ignore N, so more data does not narrow them.

    Parameters
    ----------
    epsilon : float, optional
        ε, the other distribution's share. At 0 the set is p̂ alone, and at 1 it is every
        distribution.

    Examples
    --------
    >>> Contamination(epsilon=0.1)([9, 1])
    Intervals(lower=[0.81, 0.09], upper=[0.91, 0.19])
    """

    epsilon: float = 0.1
    name = "ε-contamination"

    def __post_init__(self) -> None:
        object.__setattr__(self, "epsilon", as_parameter(self.epsilon, "epsilon", high=1))

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> Intervals:
        n, N = as_counts(counts, k=k)
        p_hat = n / N
        lower = (1 - self.epsilon) * p_hat
        return with_labels(Intervals(lower, lower + self.epsilon, center=p_hat), labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        return counts.map(closed_forms.contamination_gap, self.epsilon)


@dataclass(frozen=True)
class ANPIM:
    """Approximate non-parametric predictive inference (Abellán, Baker and Coolen, 2011).

    It has no parameter. Called as `model(counts, k=None)` on whole counts, it gives the
    `Intervals` (Eq. 34)

        max(0, (nᵢ − 1) / N)  ≤  pᵢ  ≤  min(1, (nᵢ + 1) / N).

    Examples
    --------
    >>> ANPIM()([9, 1, 0])
    Intervals(lower=[0.8, 0. , 0. ], upper=[1. , 0.2, 0.1])
    """

    name = "A-NPI-M"

    def __call__(self, counts: CountsLike, *, k: int | None = None) -> Intervals:
        n, N = as_counts(counts, whole=True, k=k)
        lower, upper = ((n - 1) / N).clip(0, 1), ((n + 1) / N).clip(0, 1)
        return with_labels(Intervals(lower, upper, center=n / N), labels_of(counts))

    def closed_form_gap(self, counts: ListedCounts) -> Array:
        return counts.map(closed_forms.anpim_gap, whole=True)


def has_closed_form(model: object) -> TypeGuard[HasClosedForm]:
    """Whether the model's own class has one, and `without_shortcuts` has not turned it off.

    A subclass inherits none, since it may have changed the set.
    """
    return "closed_form_gap" in vars(type(model)) and shortcuts_allowed()


def paper_models(s: float | Array = 1.0, epsilon: float = 0.1) -> dict[str, Model]:
    """The paper's three models, by default with its parameters.

    Parameters
    ----------
    s : float or array_like, optional
        The parameter of `IDM`.
    epsilon : float, optional
        The parameter of `Contamination`.

    Returns
    -------
    dict
        The models by name, in the paper's order.

    Examples
    --------
    >>> list(paper_models())
    ['IDM', 'ε-contamination', 'A-NPI-M']
    """
    return {IDM.name: IDM(s), Contamination.name: Contamination(epsilon), ANPIM.name: ANPIM()}
