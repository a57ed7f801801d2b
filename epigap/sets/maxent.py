"""The greatest entropy in a credal set (Section 2.3)."""

from typing import Any

from .._fast.blocks import joined
from .._fast.switch import shortcuts_allowed
from .._input.distributions import as_distributions
from .._input.results import in_base
from .._types import Array, PerRow
from ..errors import InputError, refuse
from .answers import best_member, shape_of, tolerance_of
from .batches import by_parts, in_parts
from .credal_set import CredalSet, Intervals, as_set, is_a, is_about_its_set
from .membership import is_outside
from .search import most_even_by_search
from .shannon import shannon, surprise


def max_entropy(credal_set: CredalSet, *, base: float | None = None) -> PerRow:
    """H*, the greatest entropy H(p) of any distribution p in a credal set (Eqs. 12-13).

    Parameters
    ----------
    credal_set : CredalSet
        One set or a batch, of any kind, such as `IDM()(counts)` or a `Hull`.
    base : float, optional
        The base of the logarithm, as 2 for bits. By default the result is in nats.

    Returns
    -------
    float or ndarray
        H* for each set.

    Notes
    -----
    It is exact, up to rounding, for Intervals, a Belief and the built-in models' sets. Otherwise
    it is proved to 1e-9, or to within twice the `tolerance` that the set states; if it cannot be,
    the call raises.

    Examples
    --------
    >>> round(max_entropy(Intervals([0.8, 0.0], [1.0, 0.2])), 6)
    0.500402
    """
    parts, batch = in_parts(as_set(credal_set))
    return in_base(joined((shannon(_most_even(part)) for part in parts), batch), base)


def max_entropy_distribution(credal_set: CredalSet) -> Array:
    """The one distribution in a credal set that attains H* (Eq. 12).

    It is the set's `most_even()`, which is checked if it is a formula of your own.

    Parameters
    ----------
    credal_set : CredalSet
        One set or a batch, of any kind. The bounds of Intervals need not be reachable.

    Returns
    -------
    ndarray
        The distribution, of shape (..., K).

    Examples
    --------
    >>> max_entropy_distribution(Intervals([0.6, 0.1, 0.0], [0.9, 0.4, 0.1]))
    array([0.6, 0.3, 0.1])
    """
    return by_parts(_most_even, as_set(credal_set))


def _most_even(credal_set: CredalSet) -> Array:
    """The set's own answer. Without shortcuts, only the paper's water filling is one."""
    has_formula = type(credal_set).most_even is not CredalSet.most_even
    if not has_formula or not (shortcuts_allowed() or is_a(credal_set, Intervals)):
        return most_even_by_search(credal_set)
    return credal_set.most_even() if credal_set._is_built_in else _checked_most_even(credal_set)


def _checked_most_even(credal_set: Any) -> Array:
    """A formula is right if its answer is a member, and no member is more even than that."""
    kind, shape = type(credal_set), shape_of(credal_set)
    name = f"{kind.__name__}.most_even"
    if not is_about_its_set(kind, "contains") or kind.contains is None:
        raise InputError(f"{name} cannot be checked: write a method contains(p) beside it")
    p = as_distributions(credal_set.most_even(), f"the results of {name}")
    if p.shape != shape:
        raise InputError(f"the results of {name} have shape {p.shape} where the set has {shape}")
    outside = is_outside(credal_set, p.copy())[..., None]
    f = surprise(p)  # by Gibbs' inequality, H* is at most its upper expectation
    shortfall = ((best_member(credal_set, f) - p) * f).sum(-1, keepdims=True)
    tolerance = tolerance_of(credal_set)
    refuse(
        {
            f"{name} gives a distribution that the set does not contain": outside,
            f"{name} gives a member that is not the most even": shortfall > tolerance,
            f"{name} gives a distribution that beats the set's maximizer": shortfall < -tolerance,
        }
    )
    return p
