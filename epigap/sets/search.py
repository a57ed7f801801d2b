"""The greatest entropy of any credal set, with a proof. docs/other-sets.md has the method.

For any p in the set, H(p) ≤ H* ≤ the upper expectation of −log p, by Gibbs' inequality. The two
sides meet at the maximiser, so they both stop the search and prove its answer.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._types import Array, Mask
from ..errors import InputError, refuse
from .answers import AnySet, best_member, shape_of, tolerance_of
from .interior_point import hull_weights
from .shannon import surprise

MOST_ROUNDS = 3000
MOST_MEMBERS = 800
NO_WEIGHT = 1e-8  # members with less weight than this are merged


class Bracket(NamedTuple):
    """One round of the search: for each row, the best member so far and bounds on the optimum."""

    p: Array
    low: Array
    high: Array


def most_even_by_search(credal_set: AnySet) -> Array:
    """The member of greatest entropy."""
    tolerance = tolerance_of(credal_set)
    for bracket in search(credal_set):
        unproved = bracket.high - bracket.low > tolerance / 2
        if not unproved.any():
            return bracket.p
    row = np.unravel_index(unproved.argmax(), unproved.shape)
    raise InputError(
        f"H* could not be proved to {tolerance:g}: "
        f"it lies between {bracket.low[row]:.12g} and {bracket.high[row]:.12g}",
        row=row,
    )


def separate(credal_set: AnySet, p: Array, most_rounds: int | None = None) -> tuple[Mask, Mask]:
    """The rows in which p is proved to lie outside the set, and those that are left undecided.

    p is a member just if the least divergence of any member from p is 0.
    """
    tolerance = tolerance_of(credal_set)
    for bracket in islice(search(credal_set, reference=p), most_rounds):
        at_least, at_most = -bracket.high, -bracket.low
        outside, inside = at_least > tolerance / 2, at_most <= tolerance
        if (outside | inside).all():
            break
    return np.asarray(outside & ~inside), np.asarray(~outside & ~inside)


def search(credal_set: AnySet, reference: Array | None = None) -> Iterator[Bracket]:
    """Close in on the greatest H(p) in the set or, given a reference, the greatest −KL(p ‖ it).

    Keep a few members and solve their hull. Then ask the set for the member that this solution
    would find most surprising, and repeat until there is no surprise left.
    """
    *batch, K = shape = shape_of(credal_set)
    tolerance = tolerance_of(credal_set)
    # −KL(p ‖ reference) is H(p) − p·offset. Inside the search, the batch is flat.
    offset = np.broadcast_to(0.0 if reference is None else surprise(reference), shape)
    offset = offset.reshape(-1, K)

    def best_for(f: Array) -> Array:
        return best_member(credal_set, f.reshape(shape)).reshape(f.shape)

    p = best_for(-offset).copy()
    open_rows, kept = np.arange(len(p)), p[:, None].copy()  # kept has shape (open rows, M, K)
    for _ in range(MOST_ROUNDS):
        f = surprise(p) - offset
        best = best_for(f)
        low, high = (p * f).sum(-1), (best * f).sum(-1)
        _check_maximizer((low - high).reshape(*batch, 1), tolerance)
        yield Bracket(p.reshape(shape), low.reshape(batch), high.reshape(batch))

        still_open = (high - low)[open_rows] > tolerance / 2
        if not still_open.any() or kept.shape[1] > MOST_MEMBERS:
            return
        open_rows = open_rows[still_open]
        kept = np.concatenate([kept[still_open], best[open_rows, None]], 1)
        weights = hull_weights(kept, offset[open_rows])
        p[open_rows] = (weights[:, None] @ kept)[:, 0]
        kept = _merge_weightless(kept, weights)


def _check_maximizer(shortfall: Array, tolerance: float) -> None:
    """No mixture of a set's members can beat its best member."""
    cause = (
        f"the set's maximizer missed a better member, by {shortfall.max(initial=0):.1g}. If it "
        f"calls a solver, give the set a `tolerance` above that solver's error; it is {tolerance:g}"
    )
    refuse({cause: shortfall > tolerance})


def _merge_weightless(members: Array, weights: Array) -> Array:
    """Replace the members of next to no weight by their mixture, which keeps the solution."""
    heaviest_first = np.argsort(-weights)
    members = np.take_along_axis(members, heaviest_first[..., None], 1)
    weights = np.take_along_axis(weights, heaviest_first, 1)
    heavy = (weights > NO_WEIGHT).sum(-1).max()
    if heavy >= weights.shape[1] - 1:
        return members
    light = weights[:, None, heavy:]
    mixture = (light / light.sum(-1, keepdims=True)) @ members[:, heavy:]
    return np.concatenate([members[:, :heavy], mixture], 1)
