"""Many samples at a glance."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._input.listed import CountsLike
from ..counts import entropy
from ..diagnosis import READINGS, diagnose
from ..errors import InputError
from ..gap import entropy_gap
from ..models import Model
from .inputs import note_unlisted
from .lines import curves
from .style import GAP, GUIDE, MOST_NAMES, axes, legend, name_ticks, styles_for

MOST_POINTS = 500  # a sorted curve loses nothing visible between so many ranks


def readings(
    counts: CountsLike,
    model: Model,
    *,
    entropy_threshold: float,
    gap_threshold: float,
    k: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each sample as a point (H, gap), marked by its reading in Table 4."""
    found = diagnose(
        counts, model, entropy_threshold=entropy_threshold, gap_threshold=gap_threshold, k=k
    )
    H, EG = entropy(counts, k=k), entropy_gap(counts, model, k=k)
    points = np.column_stack([np.ravel(H), np.ravel(EG)])
    ax = axes(ax, (6.2, 4.4))
    styles = styles_for(READINGS, linestyle="none", fillstyle="none")
    for reading, style in zip(READINGS, styles, strict=True):
        own = points[np.ravel(found) == reading]
        _, distinct = np.unique(own.round(12), axis=0, return_index=True)
        ax.plot(*own[distinct].T, label=reading, **style)
    ax.axvline(entropy_threshold, color="0.4", linewidth=0.8, gid=GUIDE)
    ax.axhline(gap_threshold, color="0.4", linewidth=0.8, gid=GUIDE)
    ax.set(xlabel="empirical entropy H (nats)", ylabel=GAP)
    note_unlisted(ax, counts, k)
    legend(ax)
    return ax


def ranked(gaps: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The gaps of every sample (a row) under each model (a column), the largest first.

    Up to 40 samples are named. For more, each model's gaps are sorted into a curve.
    """
    if gaps.select_dtypes("number").shape != gaps.shape:
        raise InputError(
            'ranked needs a column for each model: table.pivot(index="label", columns="model", '
            'values="gap")'
        )
    if len(gaps) > MOST_NAMES:
        ranks = np.unique(np.linspace(1, len(gaps), MOST_POINTS).round().astype(int))
        falling = np.sort(gaps.to_numpy(), axis=0)[-ranks]
        index = pd.Index(ranks, name="rank of the sample, under each model")
        ax = curves(pd.DataFrame(falling, index, gaps.columns), ax=ax)
        ax.locator_params(axis="x", nbins=5, integer=True)
        return ax
    gaps = gaps.iloc[np.argsort(-gaps.max(axis=1).to_numpy().round(12), kind="stable")]
    ax, places = axes(ax), range(1, len(gaps) + 1)
    styles = styles_for(gaps, linestyle="none", fillstyle="none", markersize=6)
    for name, style in zip(gaps, styles, strict=True):
        ax.plot(places, gaps[name], label=str(name), **style)
    ax.set(xlabel="sample", ylabel=GAP, xlim=(0.4, len(gaps) + 0.6))
    ax.grid(color="0.92")
    name_ticks(ax, gaps.index)
    legend(ax)
    return ax
