"""Maps over the simplex, with one cell for each way to observe three classes N times."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from .._model_sets import as_models
from .._types import Array
from ..calibration import equivalent_s
from ..errors import InputError
from ..gap import entropy_gap
from ..models import ANPIM, Model
from .inputs import Models
from .style import GAP, axes, legend, styles_for
from .triangle import lattice, triangle

MAX_N = 500  # 125,751 cells, which is finer than a page can show
HEXAGON = np.array([[2, -1], [1, 1], [-1, 2], [-2, 1], [-1, -1], [1, -2]]) / 3


def gap_map(N: int, model: Model, *, vmax: float | None = None, ax: Axes | None = None) -> Axes:
    """The gap of every sample of size N. Give several maps one `vmax` to share a scale."""
    counts = _samples(N)
    return _shade(counts, entropy_gap(counts, model), GAP, ax, clim=(0, vmax))


def equivalent_s_map(N: int, model: Model | None = None, *, ax: Axes | None = None) -> Axes:
    """The least s at which the IDM has the gap of `model` (by default A-NPI-M)."""
    counts = _samples(N)
    s_star = equivalent_s(counts, entropy_gap(counts, model or ANPIM()))
    return _shade(counts, s_star, "s*", ax)


def most_cautious_map(N: int, models: Models = None, *, ax: Axes | None = None) -> Axes:
    """Which model has the largest gap. Gaps within 1e-12 of each other tie."""
    counts, models = _samples(N), as_models(models)
    gaps = np.array([entropy_gap(counts, model) for model in models.values()])
    is_largest = gaps >= gaps.max(0) - 1e-12  # by model and sample
    is_tie = is_largest.sum(0) > 1

    ax = axes(ax, (5.4, 4.6))
    # A model that never wins has no points, which the layout would put at the figure's corner.
    on_triangle = partial(ax.plot, transform=triangle(ax), clip_on=False, zorder=3, in_layout=False)
    p1, p2 = counts[:, 0] / N, counts[:, 1] / N
    size = float(np.clip(150 / N, 0.5, 8))
    styles = styles_for(models, linestyle="none", markersize=size, markeredgewidth=0)
    for name, wins, style in zip(models, is_largest & ~is_tie, styles, strict=True):
        on_triangle(p1[wins], p2[wins], label=name, **style)
    on_triangle(p1[is_tie], p2[is_tie], "x", color="0.5", markersize=0.7 * size, label="tie")
    legend(ax, markerscale=6 / size)
    return ax


def _samples(N: int) -> Array:
    if not (1 <= N <= MAX_N and N % 1 == 0):
        raise InputError(f"a map needs a whole N from 1 to {MAX_N}; got {N}")
    return lattice(int(N))


def _shade(counts: Array, values: ArrayLike, label: str, ax: Axes | None, **look: object) -> Axes:
    ax = axes(ax, (5.4, 4.4))
    transform = triangle(ax)
    corners = (counts[:, None, :2] + HEXAGON) / counts[0].sum()
    # Cividis rises steadily in lightness, so it survives printing in grey.
    cells = PolyCollection(
        list(corners), array=values, cmap="cividis", edgecolors="face", linewidths=0.3
    )
    cells.set(transform=transform, label=f"_{label}", **look)
    ax.add_collection(cells, autolim=False)
    cells.set_clip_path(Polygon([(1, 0), (0, 1), (0, 0)], transform=transform))
    ax.figure.colorbar(cells, ax=ax, label=label, shrink=0.7)
    return ax
