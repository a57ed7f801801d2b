"""Entropy-equivalent parameters (Section 6).

The gap stops growing once the credal set holds the uniform distribution, so an equivalent
parameter is not always unique. Every function here returns the smallest.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ._fast import closed_forms
from ._fast.switch import shortcuts_allowed
from ._input.arrays import as_numbers
from ._input.labels import check_same_rows
from ._input.listed import CountsLike, ListedCounts, as_counts, as_listed
from ._input.parameters import as_parameter, nats_per_unit
from ._input.results import as_result
from ._roots import bisect
from ._types import TOLERANCE, Array, PerRow
from .errors import InputError
from .gap import entropy_gap, gap_by_definition, room
from .models import Model, has_closed_form
from .sets.answers import tolerance_of
from .sets.credal_set import Intervals

GAP_ERROR = 8 * np.finfo(float).eps  # of a closed form, relative to the terms that it sums
GRID = 17  # points at which a user's family is checked for monotonicity
JUMP = 1e-9  # a gap that changes by more between two neighbouring floats is not continuous


def equivalent_s(
    counts: CountsLike, gap: ArrayLike, *, k: int | None = None, base: float | None = None
) -> PerRow:
    """The smallest s at which the IDM has a given gap (Eq. 104).

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        Whole counts: one sample or a batch, as for `entropy_gap`.
    gap : float or array_like
        The gap to match: one number, or one for each row.
    k : int, optional
        The number of all classes, if the counts do not list them all.
    base : float, optional
        The base of the logarithm in `gap`, as 2 for bits. By default it is in nats.

    Returns
    -------
    float or ndarray
        s for each row.

    Raises
    ------
    InputError
        If a gap is not from 0 to log K − H(p̂), so that no parameter gives it.

    Examples
    --------
    >>> from epigap import ANPIM
    >>> counts = [25, 5, 0, 0]
    >>> round(equivalent_s(counts, entropy_gap(counts, ANPIM())), 6)
    1.713829
    """
    listed, target = _attainable(counts, gap, k, base)
    return as_result(listed.map(_least_s, target, whole=True))


def equivalent_epsilon(
    counts: CountsLike, gap: ArrayLike, *, k: int | None = None, base: float | None = None
) -> PerRow:
    """The smallest ε at which contamination has a given gap (Eqs. 84 and 96).

    It is s / (N + s), for the s at which the IDM has that gap (Eq. 90).

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        One sample or a batch, as for `entropy_gap`. Proportions that sum to 1 serve too, as do
        weights that sum to more.
    gap : float or array_like
        The gap to match: one number, or one for each row.
    k : int, optional
        The number of all classes, if the counts do not list them all.
    base : float, optional
        The base of the logarithm in `gap`, as 2 for bits. By default it is in nats.

    Returns
    -------
    float or ndarray
        ε for each row.

    Raises
    ------
    InputError
        If a gap is not from 0 to log K − H(p̂), so that no parameter gives it.

    Examples
    --------
    >>> round(equivalent_epsilon([25, 5, 0, 0], 0.223354), 4)
    0.054
    """
    listed, target = _attainable(counts, gap, k, base)
    return as_result(listed.map(_least_epsilon, target))


def equivalent_parameter(
    counts: CountsLike,
    gap: ArrayLike,
    family: Callable[[float], Model],
    bounds: tuple[float, float],
    *,
    k: int | None = None,
    base: float | None = None,
) -> PerRow:
    """The smallest θ at which the model family(θ) has a given gap (Section 6.4, Eq. 110).

    Parameters
    ----------
    counts : array_like, mapping or sparse rows
        One sample or a batch, as for `entropy_gap`.
    gap : float or array_like
        The gap to match: one number, or one for each row.
    family : callable
        What makes a model from one number, as the classes `IDM` and `TotalVariation` do.
    bounds : (float, float)
        The least and the greatest θ to try.
    k : int, optional
        The number of all classes, if the counts do not list them all.
    base : float, optional
        The base of the logarithm in `gap`, as 2 for bits. By default it is in nats.

    Returns
    -------
    float or ndarray
        θ for each row.

    Raises
    ------
    InputError
        If no θ within the bounds gives the gap, or if the gap both rises and falls with θ. That is
        checked on a grid of 17 points and at each step of the search; a turn that lies between
        those points cannot be seen.

    Examples
    --------
    >>> from epigap import IDM
    >>> round(equivalent_parameter([25, 5, 0, 0], 0.223354, IDM, (0, 10)), 4)
    1.7138
    """
    unit = nats_per_unit(base)
    if np.shape(bounds) != (2,) or not bounds[0] < bounds[1]:
        raise InputError(f"bounds must be a pair (low, high) with low < high; got {bounds!r}")
    low, high = (as_parameter(bound, "each of the bounds", low=-np.inf) for bound in bounds)
    grid = {theta: family(theta) for theta in np.linspace(low, high, GRID).tolist()}
    listed, targets = _paired(counts, gap, k)
    listed.totals()  # which checks the counts
    solutions = np.empty(targets.shape)
    for number, row in enumerate(np.ndindex(targets.shape)):  # a family takes one θ at a time
        try:
            target = float(targets[row])
            solutions[row] = _least_theta(listed.row(number), target, family, grid, unit)
        except InputError as error:
            raise InputError(str(error), row=row) from None
    return as_result(solutions)


def _least_s(n: Array, N: Array, K: int, target: Array) -> Array:
    """For counts or weights of shape (listed classes, rows)."""
    idm_gap = closed_forms.idm_gap if shortcuts_allowed() else _idm_gap_by_definition
    top = n.max(0)
    s_uniform = (top - n).sum(0) + (K - len(n)) * top  # enough to level the counts
    s = bisect(lambda s: idm_gap(n, N, K, s) >= target, s_uniform)
    # The gap flattens at its ceiling, where bisection would keep only half the digits.
    ceiling = idm_gap(n, N, K, s_uniform)
    at_ceiling = target >= ceiling - GAP_ERROR * (ceiling + np.log1p(s_uniform / N))
    return np.select([target <= 0, at_ceiling], [0.0, s_uniform], s)


def _least_epsilon(n: Array, N: Array, K: int, target: Array) -> Array:
    s = _least_s(n, N, K, target)
    return s / (N + s)  # Eq. 90


def _idm_gap_by_definition(n: Array, N: Array, K: int, s: PerRow) -> Array:
    """Eq. 63. `IDM` itself would refuse weights."""
    n, N = as_counts(ListedCounts(n.T, N.shape, K))
    s = np.expand_dims(s, -1)
    return gap_by_definition(Intervals(n / (N + s), (n + s) / (N + s)), n / N)


def _least_theta(
    n: ListedCounts,
    target: float,
    family: Callable[[float], Model],
    grid: dict[float, Model],
    unit: float,
) -> float:
    """Find the cell of the grid in which the gap reaches the target, and bisect that cell."""
    gap = {theta: _one_gap(n, model) for theta, model in grid.items()}
    noise = _error_of_gap(n, grid[min(grid)])
    sign = 1 if gap[max(grid)] >= gap[min(grid)] else -1  # so that sign × gap rises
    _check_monotone(gap, sign, noise)
    _check_attainable(target, max(0, min(gap.values()) - noise), max(gap.values()) + noise, unit)

    # Aim just short, so that where the gap is level the search ends at the stretch's start.
    goal = min(sign * target * unit, max(sign * each for each in gap.values())) - noise
    high = min(theta for theta in grid if sign * gap[theta] >= goal)
    low = max((theta for theta in grid if theta < high), default=high)
    while abs(gap[high] - gap[low]) > noise and low < (middle := (low + high) / 2) < high:
        gap[middle] = _one_gap(n, family(middle))
        low, high = (low, middle) if sign * gap[middle] >= goal else (middle, high)
    _check_monotone(gap, sign, noise)
    if low < high and sign * gap[high] - goal > JUMP + noise:
        raise InputError(
            f"no parameter gives a gap of {target:.9g}: at {high:.6g} the gap jumps from "
            f"{gap[low] / unit:.9g} to {gap[high] / unit:.9g}"
        )
    return high


def _check_monotone(gap: dict[float, float], sign: int, noise: float) -> None:
    for before, after in pairwise(sorted(gap)):
        if sign * (gap[after] - gap[before]) < -noise - TOLERANCE:
            raise InputError(
                f"the gap is not monotone in the parameter near {before:.6g}: narrow the bounds"
            )


def _error_of_gap(n: ListedCounts, model: Model) -> float:
    """Only closed forms and intervals are exact."""
    if has_closed_form(model) or isinstance(credal_set := model(n.written_out()), Intervals):
        return GAP_ERROR * np.log(n.K)
    return tolerance_of(credal_set)


def _attainable(
    counts: CountsLike, gaps: ArrayLike, k: int | None, base: float | None
) -> tuple[ListedCounts, Array]:
    """The counts, and a gap in nats for each row, if all are from 0 to log K − H(p̂)."""
    unit = nats_per_unit(base)
    listed, target = _paired(counts, gaps, k)
    _check_attainable(target, 0.0, room(listed), unit)
    return listed, target * unit


def _paired(counts: CountsLike, gaps: ArrayLike, k: int | None) -> tuple[ListedCounts, Array]:
    check_same_rows(counts, gaps, "gaps")
    return as_listed(counts, k).paired_with(as_numbers(gaps, "gaps").astype(float), "gaps")


def _one_gap(n: ListedCounts, model: Model) -> float:
    if np.ndim(gap := entropy_gap(n, model)):
        raise InputError(
            "a family's models take one row at a time, so none may have a parameter for each row"
        )
    return float(gap)


def _check_attainable(target: PerRow, low_nats: PerRow, high_nats: PerRow, unit: float) -> None:
    targets, low, high = np.broadcast_arrays(target, low_nats / unit, high_nats / unit)
    attainable = (low - TOLERANCE <= targets) & (targets <= high + TOLERANCE)
    if not attainable.all():
        row = np.unravel_index(attainable.argmin(), attainable.shape)
        raise InputError(
            f"no parameter gives a gap of {targets[row]:.9g}: "
            f"the attainable range is {low[row]:.9g} to {high[row]:.9g}",
            row=row,
        )
