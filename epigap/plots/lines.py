"""The gap as a curve."""

from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ..counts import empirical
from ..gap import entropy_gap
from .style import GAP, Models, axes, legend, looks, named, one_vector


def curves(
    table: pd.DataFrame, *, ylabel: str = GAP, ax: Axes | None = None, **settings: Any
) -> Axes:
    """One curve for each column, against the index. `settings` go to `ax.set`."""
    ax = axes(ax)
    every = max(1, len(table) // 12)
    for name, style in zip(table, looks(table), strict=True):
        ax.plot(table.index, table[name], label=str(name), markevery=every, **style)
    ax.set(**{"xlabel": table.index.name or "", "ylabel": ylabel, **settings})
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    if table.shape[1] > 1:
        legend(ax)
    return ax


def gap_vs_n(
    proportions: ArrayLike, models: Models = None, *, decades: int = 3, ax: Axes | None = None
) -> Axes:
    """Figure 1: the gap as N grows and the proportions stay fixed.

    N starts at the least sample that has exactly these proportions, so that every count is
    whole, and grows by a factor of 10**decades.
    """
    if not 1 <= decades <= 9:
        raise ValueError(f"decades must be from 1 to 9; got {decades}")
    p = empirical(one_vector(proportions))
    shares = [Fraction(x).limit_denominator(10**6) for x in p]
    least = lcm(*(share.denominator for share in shares))
    if least > 10**6 or not np.allclose([float(x) for x in shares], p, rtol=1e-13, atol=0):
        raise ValueError("no sample of up to a million has these proportions: round them")
    times = [m * 10**d for d in range(decades) for m in (1, 2, 4, 6)] + [10**decades]
    counts = np.outer(times, [int(share * least) for share in shares])
    return _against(counts.sum(1), "sample size N", counts, models, ax, xscale="log")


def _against(
    x: Any, xlabel: str, counts: Any, models: Models, ax: Axes | None, **settings: Any
) -> Axes:
    gaps = {name: [entropy_gap(n, model) for n in counts] for name, model in named(models).items()}
    return curves(pd.DataFrame(gaps, pd.Index(x, name=xlabel)), ax=ax, **settings)
