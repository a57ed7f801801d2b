"""Scores for rankings with ties, and tests across data sets."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from .._types import Array, Mask
from ..errors import InputError


def auroc(score: Array, wrong: Mask) -> float:
    """The chance that a wrong prediction scores above a right one; a tie counts a half.

    >>> auroc(np.array([1, 2, 2, 3]), np.array([False, False, True, True]))
    0.875
    """
    if np.shape(score) != np.shape(wrong) or not np.isin(wrong, (0, 1)).all():
        raise InputError("wrong must hold one True or False for each score")
    score, wrong = np.asarray(score), np.asarray(wrong, bool)
    bad, good = score[wrong], np.sort(score[~wrong])
    if not len(bad) or not len(good) or np.isnan(score).any():
        return np.nan
    below, up_to = good.searchsorted(bad, "left"), good.searchsorted(bad, "right")
    return float((below + up_to).sum() / 2 / (len(bad) * len(good)))


def errors_among_lowest(score: Array, wrong: Mask, kept: Array) -> Array:
    """Expected errors among the `kept` lowest-scoring predictions, if ties fall at random.

    >>> errors_among_lowest(np.array([1, 2, 2, 3]), np.array([0, 0, 1, 1]), [1, 2, 3, 4])
    array([0. , 0.5, 1. , 2. ])
    """
    _, group, sizes = np.unique(score, return_inverse=True, return_counts=True)
    return np.interp(kept, np.r_[0, sizes.cumsum()], np.r_[0, np.bincount(group, wrong).cumsum()])


def compare(table: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Wins, losses and two-sided Wilcoxon tests, Holm-corrected over these pairs of columns.

    The table has a row for each data set, and higher is better. Ties are left out of the test.
    """
    rows = []
    for ours, theirs in pairs:
        lead = (table[ours] - table[theirs]).dropna().round(10)
        decided = lead[lead != 0]
        # SciPy's default can be a slow, random permutation test when differences tie.
        method = "exact" if decided.abs().is_unique else "approx"
        p = wilcoxon(decided, method=method).pvalue if len(decided) > 1 else 1.0
        rows.append((ours, theirs, lead.mean(), sum(lead > 0), sum(lead == 0), sum(lead < 0), p))
    result = pd.DataFrame(
        rows, columns=["this", "against", "mean lead", "wins", "ties", "losses", "p"]
    )
    rising = result.pop("p").sort_values()
    result["Holm p"] = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
    return result


def against_baselines(table: pd.DataFrame, baselines: list[str]) -> pd.DataFrame:
    return compare(table, product(table.columns.drop(baselines), baselines))
