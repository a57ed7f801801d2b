"""One look for every figure. Series differ in marker and dashes, so colour is never needed."""

import itertools
import math
import shutil
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import get_font_names
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from ..models import paper_models

Style = dict[str, Any]  # keywords for matplotlib

GUIDE = "guide"  # the gid of frames and contours, which are not among a figure's numbers
NUMBERED = "numbered"  # the gid of an axis whose whole numbers are classes
OURS = "panels"  # the gid of figures made here, which may grow to hold their labels
MOST_NAMES = 40  # more names than this cannot be read, so the axis shows numbers
PLOT_HEIGHT, AXIS_DEPTH, LETTER = 2.2, 0.45, 0.075  # inches
GAP = "entropy gap (nats)"
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#AA4499", "#222222", "#997700", "#56B4E9")
MARKERS = "os^DvPX"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (7, 3)), (0, (1, 3)))
# Letters that the usual font lacks come from the first of these that has them.
FALLBACK_FONTS = (
    *("Noto Sans", "Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai"),  # Linux
    *("Arial Unicode MS", "Hiragino Sans"),  # macOS
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),  # Windows
)


def styles_for(names: Iterable[Hashable], **changes: object) -> list[Style]:
    """A style for each series. The paper's models have the same one in every figure."""
    names = list(names)
    reserved: dict[Hashable, int] = {name: i for i, name in enumerate(paper_models())}
    taken = {reserved[name] for name in names if name in reserved}
    spare = (i for i in itertools.count() if i not in taken)
    styles = []
    for name in names:
        lap, i = divmod(reserved[name] if name in reserved else next(spare), len(COLOURS))
        marker = MARKERS[(i + lap) % len(MARKERS)]  # a colour comes back with another marker
        style = {"color": COLOURS[i], "marker": marker, "linestyle": DASHES[i]}
        styles.append(style | {"markersize": 4.5} | changes)
    return styles


def panels(count: int, columns: int = 2, size: tuple[float, float] = (3.2, 3.1)) -> list[Axes]:
    """Axes for `count` plots in one figure, each `size` inches. Two in a row suit a phone."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = plt.figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    figure.set_gid(OURS)
    for number in range(1, count + 1):
        ax = figure.add_subplot(rows, columns, number)
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(labelsize=9)
        for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
            text.set_fontfamily(fonts())
    without_tex(figure)
    return figure.axes


def axes(ax: Axes | None, size: tuple[float, float] = (6.2, 3.8)) -> Axes:
    return panels(1, size=size)[0] if ax is None else ax


def fonts() -> list[str]:
    installed = get_font_names()  # matplotlib complains of each that is not
    return [*plt.rcParams["font.family"], *(font for font in FALLBACK_FONTS if font in installed)]


def without_tex(figure: Figure) -> None:
    """Overrule `text.usetex`, except in a figure of the user's own that LaTeX can typeset."""
    if figure.get_gid() == OURS or not shutil.which("latex"):
        for text in figure.findobj(Text):
            text.set_usetex(False)


def note(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="right", size=8, color="0.3")


def shortened(name: object) -> str:
    """A very long name loses its middle, since names often differ at the end."""
    text = str(name)
    return text if len(text) <= 60 else f"{text[:30]}…{text[-29:]}"


def name_ticks(ax: Axes, names: Iterable[object], start: int = 1) -> None:
    """Names along the x axis: level if they fit side by side, and otherwise upright."""
    labels = list(map(shortened, names))
    slot = ax.bbox.width / ax.figure.dpi / len(labels)  # the inches for each name
    ax.set_xticks(
        range(start, start + len(labels)),
        labels,
        rotation=0 if LETTER * max(map(len, labels)) < slot else 90,
        size=min(9, 72 * slot),
        family=fonts(),
        parse_math=False,
        usetex=False,
    )
    _make_room(ax, _depth(ax))


def legend(ax: Axes, **options: Any) -> None:
    """Below the plot, where it covers no data, if the figure's layout will leave room there."""
    if ax.figure.figure.get_layout_engine() is None:
        return legend_inside(ax, **options)
    depth = _depth(ax)
    below = ax.transAxes + ScaledTranslation(0, -depth, ax.figure.dpi_scale_trans)
    made = _legend(ax, loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=below, **options)
    _make_room(ax, depth + made.get_window_extent().height / ax.figure.dpi + 0.1)


def legend_inside(ax: Axes, **options: Any) -> None:
    _legend(ax, most_columns=1, loc="best", **options)


def shared_legend(panels: Sequence[Axes]) -> None:
    """Replace the legends of panels that show the same series by one below the figure."""
    for ax in panels:
        if own := ax.get_legend():
            own.remove()
    handles, labels = panels[0].get_legend_handles_labels()
    _legend(panels[0].figure, handles=handles, labels=labels, loc="outside lower center")


def _legend(owner: Axes | Figure | SubFigure, most_columns: int = 5, **options: Any) -> Legend:
    """A legend with as many columns as fit across its owner."""
    font = {"family": fonts(), "size": 9}
    made = owner.legend(ncols=most_columns, prop=font, frameon=False, handlelength=2.8, **options)
    for text in made.get_texts():
        text.set(parse_math=False, usetex=False)
    if most_columns == 1 or made.get_window_extent().width <= owner.bbox.width:
        return made
    made.remove()
    return _legend(owner, most_columns - 1, **options)


def _depth(ax: Axes) -> float:
    """The inches that labels take below the axes."""
    without_tex(ax.figure.figure)
    labels = [ax.xaxis] if ax.axison else ax.texts
    lowest = min(box.y0 for label in labels if (box := label.get_tightbbox()))
    return max(1.04 * (ax.bbox.y0 - lowest) / ax.figure.dpi, AXIS_DEPTH if ax.axison else 0.2)


def _make_room(ax: Axes, below: float) -> None:
    """A figure that was made here grows, until each plot has these inches below it."""
    figure, grid = ax.figure.figure, ax.get_gridspec()
    if figure.get_gid() == OURS and grid is not None:
        title = 0.2 if ax.get_title() else 0
        figure.set_figheight(
            max(figure.get_figheight(), grid.nrows * (title + PLOT_HEIGHT + below))
        )
