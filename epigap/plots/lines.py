"""The gap as a curve."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, lcm
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter
from numpy.typing import ArrayLike

from .._input.listed import LARGEST_K, CountsLike, as_listed
from .._model_sets import as_models
from .._types import Array, Numbers
from ..counts import empirical
from ..errors import InputError
from ..gap import entropy_gap
from ..models import ANPIM, IDM, Contamination
from .inputs import Models, note_unlisted, one_sample
from .style import GAP, MOST_NAMES, axes, legend, legend_inside, name_ticks, note, styles_for

# The largest N at which a curve may start, so as to have exactly the shares that were given.
LATEST_START_FOR_PROPORTIONS, LATEST_START_FOR_COUNTS = 20, 10**6


def curves(
    table: pd.DataFrame, *, ylabel: str = GAP, ax: Axes | None = None, **settings: Any
) -> Axes:
    """One curve for each column, against the index. `settings` go to `ax.set`."""
    ax = axes(ax)
    every = max(1, len(table) // 12)
    for name, style in zip(table, styles_for(table), strict=True):
        ax.plot(table.index, table[name], label=str(name), markevery=every, **style)
    ax.set(**{"xlabel": table.index.name or "", "ylabel": ylabel, **settings})
    if ax.get_xscale() == "log":
        ax.xaxis.set_minor_formatter(LogFormatter())  # 20, since 2 × 10¹ would meet its neighbour
    elif pd.api.types.is_string_dtype(table.index) and 0 < len(table) <= MOST_NAMES:
        name_ticks(ax, table.index.unique(), start=0)
    ax.grid(color="0.92")
    ax.set_axisbelow(True)
    if table.shape[1] > 1:
        legend(ax)
    return ax


def gap_vs_n(
    proportions: CountsLike, models: Models = None, *, decades: int = 3, ax: Axes | None = None
) -> Axes:
    """Figure 1: the gap as N grows and the proportions stay fixed.

    Proportions must sum to 1; whole numbers are taken as counts. N starts at the least sample that
    has exactly these shares, and grows by a factor of 10**decades. If proportions need more than
    20 observations for that, N starts at 10, and each sample is the nearest one in whole counts.
    """
    if not 1 <= decades <= 9:
        raise InputError(f"decades must be from 1 to 9; got {decades}")
    given, _ = one_sample(proportions)
    p, are_counts = empirical(given), not (given % 1).any()
    if not are_counts and abs(given.sum() - 1) > 5e-7:  # single precision passes
        raise InputError(f"proportions must sum to 1, and these sum to {given.sum():.7g}")
    limit = LATEST_START_FOR_COUNTS if are_counts else LATEST_START_FOR_PROPORTIONS
    exact_start = _least_exact_sample(p, limit)
    multiples = [step * 10**decade for decade in range(decades) for step in (1, 2, 4, 6)]
    sizes = np.multiply([*multiples, 10**decades], exact_start or 10)
    samples = [_nearest_counts(N, p) for N in sizes]

    drawn = curves(_gaps(samples, models, sizes), xlabel="sample size N", xscale="log", ax=ax)
    if exact_start is None:
        note(drawn, "counts are rounded to whole numbers")
    if ax is None and drawn.get_legend():
        legend_inside(drawn)
    return drawn


def gap_vs_s(
    counts: CountsLike,
    values: ArrayLike | None = None,
    *,
    k: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The IDM's gap against s (by default 0 to 10), with A-NPI-M's for comparison."""
    values = np.linspace(0, 10, 61) if values is None else values
    return _gap_vs_parameter(counts, IDM, values, "s", k, ax)


def gap_vs_epsilon(
    counts: CountsLike,
    values: ArrayLike | None = None,
    *,
    k: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Contamination's gap against ε (by default 0 to 1), with A-NPI-M's for comparison."""
    values = np.linspace(0, 1, 61) if values is None else values
    return _gap_vs_parameter(counts, Contamination, values, "ε", k, ax)


def gap_vs_imbalance(N: int, K: int, models: Models = None, *, ax: Axes | None = None) -> Axes:
    """The gap as one class grows from an even share to all N; the others split the rest evenly."""
    largest = np.unique(np.linspace(ceil(N / K), N, 97).round())
    others = (N - largest[:, None] + np.arange(K - 1)) // (K - 1)  # they differ by 1 at most
    samples = np.column_stack([largest, others])
    return curves(_gaps(samples, models, largest / N), xlabel="share of the largest class", ax=ax)


def gap_vs_k(
    counts: CountsLike, models: Models = None, *, most: int = 1000, ax: Axes | None = None
) -> Axes:
    """The gap as unobserved classes are added, up to `most` classes in all."""
    n, _ = one_sample(counts, LARGEST_K)
    least = max(2, len(n))
    greatest = np.clip(most, least, LARGEST_K)
    sizes = np.unique(np.geomspace(least, greatest, 25).round().astype(int))
    samples = [as_listed(n, K) for K in sizes]
    return curves(_gaps(samples, models, sizes), xlabel="number of classes K", xscale="log", ax=ax)


def _least_exact_sample(p: Array, limit: int) -> int | None:
    """The least N, up to the limit, for which N p is whole."""
    shares = [Fraction(x).limit_denominator(10**6) for x in p]
    N = lcm(*(share.denominator for share in shares))
    is_exact = np.allclose([float(share) for share in shares], p, rtol=1e-13, atol=0)
    return N if is_exact and limit >= N else None


def _nearest_counts(N: int, p: Array) -> Array:
    """Round N p down, and give what is left over to the classes with the largest remainders."""
    counts, remainders = np.divmod(N * p, 1)
    counts[np.argsort(-remainders.round(9), kind="stable")[: N - int(counts.sum())]] += 1
    return counts


def _gap_vs_parameter(
    counts: CountsLike,
    family: type[IDM | Contamination],
    values: ArrayLike,
    name: str,
    k: int | None,
    ax: Axes | None,
) -> Axes:
    n, K = one_sample(counts, k)
    index = pd.Index(values, name=name)
    gaps = {family.name: [entropy_gap(n, family(x), k=K) for x in index]}
    if not (n % 1).any():  # A-NPI-M has no gap for proportions
        gaps[ANPIM.name] = [entropy_gap(n, ANPIM(), k=K)] * len(index)
    ax = curves(pd.DataFrame(gaps, index), ax=ax)
    note_unlisted(ax, n, K)
    return ax


def _gaps(samples: Sequence[CountsLike] | Array, models: Models, x: Numbers) -> pd.DataFrame:
    """A column for each model, with the gap of the sample that goes with each x."""
    gaps = {
        name: [entropy_gap(n, model) for n in samples] for name, model in as_models(models).items()
    }
    return pd.DataFrame(gaps, x)
