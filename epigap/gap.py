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
from .sets.balls import Ball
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
    """The entropy that a model's imprecision adds to that of the counts (Eq. 40).

    With p̂ the observed proportions, and H* the greatest entropy in the model's credal set,

        EG = H* − H(p̂).

    Parameters
    ----------
    counts : array_like, mapping, sparse rows or CredalSet
        How often each class was seen. A list, Series or mapping from class to count is one sample.
        An array of shape (..., K), a DataFrame or a SciPy sparse matrix is a batch, with a sample
        in each row. `IDM` and `ANPIM` need whole counts; the other built-in models take
        proportions too. A credal set may stand in for counts and model, with its center as p̂.
    model : callable, optional
        What turns counts into a credal set: `IDM(s=1)`, say, or your own function of an array of
        shape (..., K). It is required with counts.
    k : int, optional
        K, the number of all classes, if the counts do not list them all. The others count as 0,
        and can widen the gap. The built-in models take up to 1e15.
    base : float, optional
        The base of the logarithm, as 2 for bits. By default the gap is in nats.

    Returns
    -------
    float or ndarray
        The gap, from 0 to log K − H(p̂): a float for one sample, and shape (...) for a batch.

    Raises
    ------
    InputError
        If a row is no sample (it has a NaN or a negative count, or only zeros), or if the credal
        set does not hold p̂.

    Examples
    --------
    >>> from epigap import ANPIM, IDM, Hull
    >>> round(entropy_gap([25, 5, 0, 0], ANPIM()), 6)
    0.223354
    >>> round(entropy_gap([25, 5, 0, 0], ANPIM(), base=2), 6)
    0.322232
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
    """The gap as a share of the most that it could be (Eq. 42).

    That share is EG / (log K − H(p̂)), which is the same in every base.

    Parameters
    ----------
    counts : array_like, mapping, sparse rows or CredalSet
        One sample, a batch or a credal set, as for `entropy_gap`.
    model : callable, optional
        What turns counts into a credal set, such as `IDM(s=1)`. It is required with counts.
    k : int, optional
        The number of all classes, if the counts do not list them all.

    Returns
    -------
    float or ndarray
        A number from 0 to 1 for each row. It is nan for uniform counts, where it would be 0/0.

    Notes
    -----
    Except for Intervals and the built-in models' sets, it is also nan when log K − H(p̂) is
    below 1e-6, or 1,000 times the set's tolerance: H* is then not known well enough.

    Examples
    --------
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
    if not isinstance(credal_set, Intervals | Ball):  # with less room, not three digits are certain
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
