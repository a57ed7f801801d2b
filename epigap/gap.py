"""The entropy gap and its normalised form (Section 4)."""

import numpy as np

from ._fast import closed_forms
from ._fast.blocks import joined
from ._fast.switch import shortcuts_allowed
from ._input.listed import CountsLike, as_listed
from ._input.results import as_result, in_base
from ._model_sets import sets_and_centers
from ._types import Array, PerRow
from .counts import empirical
from .errors import refuse
from .models import Model, has_closed_form
from .sets.answers import tolerance_of
from .sets.credal_set import CredalSet, Intervals
from .sets.maxent import max_entropy, max_entropy_distribution
from .sets.shannon import shannon


def gap_by_definition(credal_set: CredalSet, p_hat: Array) -> Array:
    """Eq. 40: EG = H* − H(p̂)."""
    return max_entropy(credal_set) - shannon(p_hat)


def entropy_gap(
    counts: CountsLike | CredalSet,
    model: Model | None = None,
    *,
    k: int | None = None,
    base: float | None = None,
) -> PerRow:
    """EG = H* − H(p̂), the entropy that the model adds to that of the counts (Eq. 40).

    Give k, the number of all classes, if some are not listed. Given a credal set and no model,
    its center takes the place of p̂.

    >>> from epigap import ANPIM, IDM, Hull
    >>> round(entropy_gap([25, 5, 0, 0], ANPIM()), 6)
    0.223354
    >>> round(entropy_gap({"cat": 25, "dog": 5}, ANPIM(), k=10**6), 6)
    1.098178
    >>> entropy_gap([[5, 5], [9, 1]], IDM(s=1)).round(6)
    array([0.      , 0.149056])
    >>> round(entropy_gap(Hull([[1, 0], [0.8, 0.2]])), 6)
    0.175319
    """
    if has_closed_form(model) and not isinstance(counts, CredalSet):
        # The same number, for any K, without building the set.
        return in_base(model.closed_form_gap(as_listed(counts, k)), base)
    pairs, batch = sets_and_centers(counts, model, k)  # a few rows at a time
    gaps = (_cleared(gap_by_definition(P, p_hat), P, p_hat) for P, p_hat in pairs)
    return in_base(joined(gaps, batch), base)


def normalized_gap(
    counts: CountsLike | CredalSet, model: Model | None = None, *, k: int | None = None
) -> PerRow:
    """The gap as a share of its upper bound, log K − H(p̂) (Eq. 42).

    It is nan for uniform counts, where that bound is 0. For a set other than Intervals it is nan
    whenever the bound is below 1e-6 (1,000 times the set's tolerance): H* is not known well enough.

    >>> from epigap import IDM
    >>> normalized_gap([[5, 5], [9, 1]], IDM(s=1)).round(6)
    array([     nan, 0.404974])
    """
    if has_closed_form(model) and not isinstance(counts, CredalSet):
        listed = as_listed(counts, k)
        return as_result(share_of_room(model.closed_form_gap(listed), room(listed)))
    pairs, batch = sets_and_centers(counts, model, k)
    return as_result(joined((_normalized_gap(P, p_hat) for P, p_hat in pairs), batch))


def room(counts: CountsLike) -> Array:
    """log K − H(p̂), the most that a gap can be (Eq. 55). Uniform counts leave none."""
    if shortcuts_allowed():  # the vacuous model takes all the room (Eq. 75)
        return as_listed(counts).map(closed_forms.contamination_gap, 1.0)
    p_hat = empirical(counts)
    is_uniform = np.ptp(p_hat, -1) == 0
    return np.where(is_uniform, 0.0, np.log(p_hat.shape[-1]) - shannon(p_hat))


def share_of_room(gap: Array, room: Array) -> Array:
    """Eq. 42, with nan where there is no room."""
    return np.minimum(gap, room) / np.where(room > 0, room, np.nan)


def _normalized_gap(credal_set: CredalSet, p_hat: Array) -> Array:
    # Eq. 40 with log K taken from both entropies. Near the uniform distribution two entropies
    # share their leading digits, and two rooms do not.
    most = room(p_hat)
    gap = most - room(max_entropy_distribution(credal_set).clip(0))
    _check_not_negative(gap, credal_set)
    if not isinstance(credal_set, Intervals):  # with less room, not three digits are certain
        most = np.where(most >= 1000 * tolerance_of(credal_set), most, 0.0)
    return share_of_room(np.maximum(gap, 0), most)


def _cleared(gap: Array, credal_set: CredalSet, p_hat: Array) -> Array:
    """The gap, checked, and with the rounding noise around 0 cleared away."""
    _check_not_negative(gap, credal_set)
    if shortcuts_allowed():
        return np.where(gap > closed_forms.NOISE * np.log(p_hat.shape[-1]), gap, 0.0)
    return np.asarray(gap)


def _check_not_negative(gap: Array, credal_set: CredalSet) -> None:
    """Proposition 2: the gap from a member of the set is never negative."""
    is_negative = np.expand_dims(gap < -2 * tolerance_of(credal_set), -1)
    refuse({"the center is not in its set (Proposition 2)": is_negative})
