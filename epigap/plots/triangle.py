"""The three-class simplex as a triangle on the page. The data coordinates are (p₁, p₂)."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D, Transform

from .._types import Array
from ..errors import InputError
from .style import GUIDE, fonts, shortened

WHOLE = np.zeros(3)  # the floor that leaves all of the simplex
HEIGHT = 3**0.5 / 2
# Class 1 at the left, class 2 at the right and class 3 at the top.
TO_PAGE = Affine2D.from_values(-0.5, -HEIGHT, 0.5, -HEIGHT, 0.5, HEIGHT)


def lattice(N: int) -> Array:
    """Every way to share N observations among three classes."""
    i, j = np.triu_indices(N + 1)
    return np.column_stack([i, j - i, N - j]).astype(float)


def shrunk(p: Array, floor: Array) -> Array:
    """Points of the whole simplex, moved to the same places in the part where p ≥ floor."""
    return floor + (1 - floor.sum()) * p


def triangle(ax: Axes, classes: Sequence[str] | None = None, floor: Array = WHOLE) -> Transform:
    """Draw the part of the simplex where p ≥ floor, and return the transform from (p₁, p₂)."""
    names = ["class 1", "class 2", "class 3"] if classes is None else list(map(shortened, classes))
    if len(names) != 3:
        raise InputError(f"there are {len(names)} names for 3 classes")
    corners = shrunk(np.eye(3), floor)
    if np.any(floor):  # then no corner is at 1, so each says where it is
        names = [f"{name} = {corners[i, i]:.3g}" for i, name in enumerate(names)]

    on_page = TO_PAGE.transform(corners[:, :2])
    ax.add_patch(Polygon(on_page, fill=False, edgecolor="0.3", linewidth=0.8, zorder=2, gid=GUIDE))
    # Short names stand under the base. Long ones would meet there, so they straddle its ends.
    are_short = len(names[0] + names[1]) <= 30
    across = ["left", "right", "center"] if are_short else ["center"] * 3
    names = [textwrap.fill(name, 20) for name in names]
    for name, corner, ha, rise in zip(names, on_page, across, [-6, -6, 5], strict=True):
        text = ax.annotate(name, corner, (0, rise), textcoords="offset points", parse_math=False)
        text.set(ha=ha, va="top" if rise < 0 else "bottom", size=9, family=fonts())

    left, right, top = on_page
    side = right[0] - left[0]
    headroom = 0.1 * len(names[2].splitlines())  # so that a title clears the top name
    ax.set(
        xlim=(left[0] - 0.04 * side, right[0] + 0.04 * side),
        ylim=(left[1] - 0.02 * side, top[1] + headroom * side),
        aspect="equal",
        xlabel="p1" if classes is None else f"p({classes[0]})",
        ylabel="p2" if classes is None else f"p({classes[1]})",
    )
    ax.set_axis_off()
    return TO_PAGE + ax.transData
