"""Read the numbers back out of a figure, so that they cannot differ from the picture."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import Collection, LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle

from ..plots.style import GUIDE


def plotted_numbers(figure: Figure) -> pd.DataFrame:
    """One row for each point of each line, marker, bar, polygon and map cell."""
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    rows = [
        (ax.get_title() or f"panel {i}", _series(artist), *map(float, point))
        for i, ax in enumerate(panels, 1)
        for artist in (*ax.lines, *ax.collections, *ax.patches)
        if artist.get_gid() != GUIDE
        for point in _points(artist)
    ]
    table = pd.DataFrame(rows, columns=["panel", "series", "x", "y", "value"])
    names = {"x": {ax.get_xlabel() for ax in panels}, "y": {ax.get_ylabel() for ax in panels}}
    shared = {axis: found.pop() or axis for axis, found in names.items() if len(found) == 1}
    if len(set(shared.values()) - set(table.columns)) == len(shared):
        table = table.rename(columns=shared)
    return table.drop(columns="value") if table["value"].isna().all() else table


def _series(artist: Any) -> str:
    label = artist.get_label() or "_child"
    return "unnamed" if label.startswith(("_child", "_nolegend")) else label.lstrip("_")


def _points(artist: Any) -> Iterator[tuple[Any, Any, Any]]:
    values = artist.get_array() if isinstance(artist, Collection) else None
    if isinstance(artist, Line2D):
        xy: Any = artist.get_xydata()
    elif isinstance(artist, Polygon):
        xy = artist.get_xy()[:-1]
    elif isinstance(artist, Rectangle):
        xy = artist.get_bbox().get_points()
    elif isinstance(artist, PathCollection):
        xy = artist.get_offsets()
    elif isinstance(artist, PolyCollection) and values is not None:
        xy = [np.mean(np.asarray(path.vertices)[:-1], 0).round(12) for path in artist.get_paths()]
    elif isinstance(artist, PolyCollection | LineCollection):
        xy = [point for path in artist.get_paths() for point in np.asarray(path.vertices)]
    else:
        xy = []
    for i, (x, y) in enumerate(xy):
        yield x, y, np.nan if values is None else np.ma.filled(values[i], np.nan)
