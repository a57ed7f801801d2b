"""Claims that a notebook makes, and that stop it if they are false."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..errors import InputError


def check(claims: Mapping[str, object]) -> None:
    """List claims with whether each holds, and raise AssertionError if one does not.

    A claim holds if it is True (or the integer 1), or an array or list of nothing else. So NaN,
    None, text, other numbers, a generator and a masked or missing value all fail. So do an empty
    array and a call with no claims, which test nothing.

    One empty claim is allowed: a boolean Series, as `(table.gap > 0)[rows]` gives when no row
    qualifies, if another claim of the call holds. It is listed as having no cases, with no tick.

    >>> check({"sums commute": 1 + 2 == 2 + 1, "squares are positive": np.square([-1, 2]) > 0})
    ✓ sums commute
    ✓ squares are positive
    """
    if not isinstance(claims, Mapping):
        raise InputError('check takes claims by name, as in check({"it is positive": gap > 0})')
    if not claims:
        raise AssertionError("there are no claims to check")
    vacuous = [
        claim
        for claim, truth in claims.items()
        if isinstance(truth, pd.Series) and truth.dtype == bool and truth.empty
    ]
    failed = []
    for claim, truth in claims.items():
        if claim in vacuous and len(vacuous) < len(claims):
            print(f"– {claim} (no cases)")
        elif (fault := _fault(truth)) is None:
            print(f"✓ {claim}")
        else:
            failed.append(f"{claim}{fault}")
            print(f"✗ {failed[-1]}")
    if failed:
        raise AssertionError("this does not hold: " + "; ".join(failed))


def _fault(truth: object) -> str | None:
    """None if it is all true, "" if some is false, or else why it is neither."""
    if isinstance(truth, int | np.integer | np.bool) and truth in (0, 1):
        return None if truth else ""
    if np.ma.is_masked(truth):
        return " (a value is masked)"
    if hasattr(truth, "__array__") and not isinstance(truth, np.generic):
        truth = np.asarray(truth).ravel()
        if truth.dtype == bool and truth.size:
            return None if truth.all() else ""
    elif not isinstance(truth, list | tuple):
        return f" ({truth!s:.40} is not True or False)"
    if not len(truth):
        return " (it is empty, so nothing was tested)"
    return next((fault for fault in map(_fault, truth) if fault is not None), None)
