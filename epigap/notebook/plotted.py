"""Read the numbers back out of a figure, so that they cannot differ from the picture."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import (
    FillBetweenPolyCollection,
    LineCollection,
    PathCollection,
    PolyCollection,
)
from matplotlib.container import BarContainer, ErrorbarContainer, StemContainer
from matplotlib.figure import Figure
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import PathPatch, Polygon, Wedge
from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter
from numpy.typing import ArrayLike

from ..plots.style import GUIDE, NUMBERED

Series = tuple[str, ArrayLike]  # a name, and rows of (x, y) or (x, y, value)

COLUMNS = ["panel", "series", "x", "y", "value"]
UNREAD = "is left out of this figure's numbers"


def plotted_numbers(figure: Figure) -> pd.DataFrame:
    """One row for each point that is drawn. Whatever cannot be read gives a warning."""
    for part in (figure, *figure.subfigs):
        for artist in (*part.lines, *part.patches, *part.images, *part.artists):
            _warn_unread(artist)
    panels = [ax for ax in figure.findobj(Axes) if ax.get_label() != "<colorbar>"]
    tables = [_panel(ax, number) for number, ax in enumerate(panels, 1)]
    return pd.concat(tables or [pd.DataFrame()], ignore_index=True)


def _panel(ax: Axes, number: int) -> pd.DataFrame:
    """One panel's points, under the labels of its axes."""
    panel = ax.get_title().replace("\n", " ") or f"panel {number}"
    rows = [
        dict(zip(COLUMNS, [panel, name, *point], strict=False))
        for name, points in _series_of(ax)
        for point in np.ma.asarray(points, float).filled(np.nan).tolist()
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    for letter, axis in {"x": ax.xaxis, "y": ax.yaxis}.items():
        if names := _place_names(axis):
            table[f"{letter} position"] = table[letter]
            table[letter] = table[letter].astype(float).round().map(names)
        label = axis.get_label_text().replace("\n", " ")
        if label and label not in [*COLUMNS, *table]:
            table = table.rename(columns={letter: label})
    return table if table["value"].notna().any() else table.drop(columns="value")


def _place_names(axis: Axis) -> dict[float, str]:
    """What each whole number stands for, if the axis is a row of places and not a scale."""
    locator, labels = axis.get_major_locator(), axis.get_major_formatter()
    ticks = list(locator())
    given = isinstance(locator, FixedLocator) and isinstance(labels, FixedFormatter | FuncFormatter)
    is_row = not np.mod(ticks, 1).any() and (np.diff(ticks) == 1).all()
    if isinstance(locator, StrCategoryLocator) or (given and is_row):
        return dict(zip(ticks, labels.format_ticks(ticks), strict=True))
    if axis.get_gid() == NUMBERED:
        return {place: str(place) for place in range(1, int(max(axis.get_view_interval())) + 1)}
    return {}


def _series_of(ax: Axes) -> Iterator[Series]:
    """Plots that matplotlib draws in one piece, and then those that it keeps in a container."""
    pieces = {piece for plot in ax.containers for piece in plot.get_children()}
    for artist in (*ax.lines, *ax.collections, *ax.patches, *ax.images, *ax.tables, *ax.artists):
        if artist not in pieces and artist.get_gid() != GUIDE:
            yield from _one_piece(artist, _name(artist) or "unnamed")

    errors_of_bars = [plot.errorbar for plot in ax.containers if isinstance(plot, BarContainer)]
    for number, plot in enumerate(ax.containers, 1):
        name = _name(plot) or f"plot {number}"
        if isinstance(plot, BarContainer):
            yield from _bars(plot, name)
        elif isinstance(plot, ErrorbarContainer) and plot not in errors_of_bars:
            yield from _error_bars(plot, name)
        elif isinstance(plot, StemContainer):
            yield name, plot.markerline.get_xydata()
            yield f"{name}: base", plot.baseline.get_xydata()


def _one_piece(artist: Any, name: str) -> Iterator[Series]:
    kind = type(artist)  # a subclass, such as Line3D, shows more than is read here
    has_values = hasattr(artist, "get_array") and artist.get_array() is not None
    if kind is Line2D:
        # The ends of an axhline or an axvline are shares of the frame, and no values on its axis.
        ax, transform = artist.axes, artist.get_transform()
        is_share = [transform is ax.get_yaxis_transform(), transform is ax.get_xaxis_transform()]
        yield name, np.where(is_share, np.nan, artist.get_xydata())
    elif kind is AxLine and artist.get_slope() is not None:
        yield f"{name}: slope", [[*artist.get_xy1(), artist.get_slope()]]
    elif kind is LineCollection and not has_values:  # hlines and vlines
        yield name, [point for segment in artist.get_segments() for point in segment]
    elif kind is PathCollection and len(set(artist.get_sizes())) < 2:  # scatter
        values = [artist.get_array()] if has_values else []
        yield name, np.ma.column_stack([artist.get_offsets(), *values])
    elif kind is PolyCollection and has_values and not artist.get_offsets().any():  # a map
        centres = [np.mean(cell.vertices[:-1], 0).round(12) + 0.0 for cell in artist.get_paths()]
        yield name, np.ma.column_stack([centres, artist.get_array()])
    elif kind is FillBetweenPolyCollection and artist.t_direction == "x":
        yield from _band(artist, name)
    elif kind is Polygon:
        yield name, artist.get_xy()[: -1 if artist.get_closed() else None]
    elif kind is PathPatch:  # a filled box of a box plot
        yield name, artist.get_path().vertices
    elif kind is Wedge:
        yield f"{name}: degrees", [[*artist.center, artist.theta2 - artist.theta1]]
    else:
        _warn_unread(artist)


def _band(band: FillBetweenPolyCollection, name: str) -> Iterator[Series]:
    """The two edges of `fill_between`. Its outline runs out along one, and back along the other."""
    for path in band.get_paths():
        outline = np.asarray(path.vertices)[1:-1]  # less the points that open and close it
        n = len(outline) // 2
        lower, upper = np.sort([outline[:n], outline[:n:-1]], axis=0)
        yield f"{name}: lower end", lower
        yield f"{name}: upper end", upper


def _error_bars(plot: ErrorbarContainer, name: str) -> Iterator[Series]:
    means, _caps, bars = plot.lines
    if means is not None:
        yield name, means.get_xydata()
    sides = [("left", "right")] if plot.has_xerr else []
    sides += [("lower", "upper")] if plot.has_yerr else []
    for lines, (low, high) in zip(bars, sides, strict=True):
        ends = np.reshape([path.vertices for path in lines.get_paths()], (-1, 2, 2))
        yield f"{name}: {low} end", ends[:, 0]
        yield f"{name}: {high} end", ends[:, 1]


def _bars(plot: BarContainer, name: str) -> Iterator[Series]:
    """The middle of each bar's tip, and the two corners of its base."""
    for bar in plot.patches:
        name = _name(bar) or name  # `hist` puts its label on the first bar
        (left, bottom), (right, top) = bar.get_bbox().get_points()
        if plot.orientation == "horizontal":
            yield name, [(right, (bottom + top) / 2)]
            yield f"{name}: base", [(left, bottom), (left, top)]
        else:
            yield name, [((left + right) / 2, top)]
            yield f"{name}: base", [(left, bottom), (right, bottom)]
    if plot.errorbar is not None:
        yield from _error_bars(plot.errorbar, name)


def _name(plot: Any) -> str:
    """The label that the author gave, or "" if matplotlib made it up."""
    label = str(plot.get_label() or "")
    return "" if label.startswith(("_child", "_nolegend", "_container")) else label.lstrip("_")


def _warn_unread(artist: Artist) -> None:
    warnings.warn(f"a {type(artist).__name__} {UNREAD}", stacklevel=2)
