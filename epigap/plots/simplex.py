"""Credal sets on the three-class simplex. The data coordinates are (p₁, p₂)."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from .._input.listed import CountsLike, as_counts
from .._model_sets import as_models
from .._types import Array
from ..counts import empirical, entropy
from ..errors import InputError
from ..sets.credal_set import CredalSet, Intervals
from ..sets.maxent import max_entropy_distribution
from ..sets.membership import checked_center
from .inputs import UNLISTED, Models, Sets, class_names, classes_of, given_sets, one_sample
from .outline import outline
from .style import GUIDE, axes, legend, styles_for
from .triangle import TO_PAGE, WHOLE, lattice, shrunk, triangle


def credal_sets(
    counts: CountsLike | CredalSet | Sets,
    models: Models = None,
    *,
    classes: Sequence[str] | None = None,
    k: int | None = None,
    zoom: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Each model's credal set and maximiser, with p̂ and contours of entropy, for K = 3.

    In place of counts and models, give one set, or a mapping from names to sets: a star then marks
    each center. With `zoom`, only a small triangle around the sets is drawn.
    """
    sets = given_sets(counts, models, k)
    p_hat = None
    if sets is None:
        listed, K = one_sample(counts, k)
        n, _ = as_counts(listed, k=K)
        sets = {name: model(n) for name, model in as_models(models).items()}
        p_hat = empirical(n)
        classes = _corner_names(class_names(counts, classes), len(listed))
    K, names = classes_of(sets)
    if K != 3:
        raise InputError(f"the simplex shows 3 classes, not {K}; plots.intervals takes any K")

    outlines = {name: outline(credal_set) for name, credal_set in sets.items()}
    floor = _floor_around(outlines.values()) if zoom else WHOLE
    ax = axes(ax, (5.4, 4.6))
    transform = triangle(ax, names if classes is None else classes, floor)
    _draw_entropy_contours(ax, floor)

    star = partial(ax.plot, color="black", marker="*", linestyle="", transform=transform, zorder=5)
    center = partial(star, markersize=10, markeredgewidth=0.6)
    centered = [name for name in sets if getattr(sets[name], "center", None) is not None]
    for name, style in zip(sets, styles_for(sets, markersize=6), strict=True):
        colour = style["color"]
        shape = Polygon(outlines[name], label=f"_{name} vertices", transform=transform, zorder=3)
        shape.set(fc=to_rgba(colour, 0.14), ec=colour, linestyle=style["linestyle"], linewidth=1.4)
        ax.add_artist(shape)
        best = _maximiser(sets[name], floor)
        ax.plot(*best[:2], transform=transform, label=name, zorder=4, **style)
        if p_hat is None and name in centered:
            center(*checked_center(sets[name])[:2], mfc=colour, label=f"_{name} center")
    if p_hat is not None:
        star(*p_hat[:2], markersize=9, label="p̂")
    elif centered:
        center([], [], mfc="white", label="center", in_layout=False)  # for the legend alone
    legend(ax)
    return ax


def _corner_names(names: Sequence[str] | None, listed: int) -> Sequence[str] | None:
    """The names of the listed classes, and then a word for each class that `k` added."""
    if listed == 3 or (names is not None and len(names) != listed):
        return names
    names = names or [f"class {number}" for number in range(1, listed + 1)]
    return [*names, *[UNLISTED] * (3 - listed)]


def _floor_around(outlines: Iterable[Array]) -> Array:
    """The least p₁, p₂ and p₃ in any of the sets, less a margin."""
    points = np.concatenate(list(outlines))
    least = np.append(points.min(0), 1 - points.sum(1).max())
    margin = max(0.12 * (1 - least.sum()), 1e-6)
    return (least - margin).clip(0)


def _maximiser(credal_set: CredalSet, floor: Array) -> Array:
    best = max_entropy_distribution(credal_set)
    if isinstance(credal_set, Intervals):
        return best
    # A solver's last digits depend on the processor, and are far below a pixel.
    side = 1 - floor.sum()
    return best.round(6 - int(np.log10(side)))


def _draw_entropy_contours(ax: Axes, floor: Array) -> None:
    grid = shrunk(lattice(60) / 60, floor)
    x, y = TO_PAGE.transform(grid[:, :2]).T
    contours = ax.tricontour(x, y, entropy(grid), levels=6, colors="0.65", linewidths=0.6)
    contours.set_gid(GUIDE)
    with rc_context({"text.usetex": False}):  # clabel measures its labels at once
        ax.clabel(contours, fontsize=7, colors="0.4")
