"""Sliders for the counts, s and ε. Needs ipywidgets, from the `lab` extra."""

import html
import math
from collections.abc import Sequence
from functools import partial
from uuid import uuid4

from IPython.display import display, update_display
from matplotlib.axes import Axes

from .. import plots
from ..data import gap_table
from ..data.summary import label_of
from ..data.typed import explorer_counts, sentence_about
from ..errors import InputError, require
from ..models import paper_models
from .formats import as_text, to_html
from .show import WIDGET, as_output, figure_html, in_kernel, preview, show_with

require("lab", "ipywidgets")

import ipywidgets as widgets  # noqa: E402

# JupyterLab saves a widget's output but not the widget. When the notebook is opened again, that
# output holds an error message and no elements. So the explorer's cell has a second output, an
# ordinary picture, and this style shows one of the two: the widget if it is alive, or the picture.
WIDGET_OR_PICTURE = """<style class="explorer">
.jp-OutputArea:has(.explorer) .jp-OutputArea-output:not(:has(*)),
.jp-OutputArea:has(.widget-slider) .explorer + figure { display: none; }
</style>"""


def picture(counts: Sequence[float], s: float, epsilon: float) -> tuple[Axes, str]:
    """The credal sets (or, unless K = 3, the intervals) and the gaps as bars, with a caption."""
    models = paper_models(s, epsilon)
    table = gap_table(counts, models)
    left, right = plots.panels(2, size=(4.3, 3.9))
    draw = plots.credal_sets if len(counts) == 3 else plots.intervals
    draw(counts, models, ax=left)

    names, entropies, gaps = table["model"], table["entropy"], table["gap"]
    right.bar(names, entropies, 0.6, color="0.8", label="H")
    bars = right.bar(names, gaps, 0.6, bottom=entropies, color="0.3", label="gap")
    right.bar_label(bars, [f"gap {gap:.3f}" for gap in gaps], fontsize=9)
    right.set(xlabel="model", ylabel="H* = H + gap (nats)", ylim=(0, 1.12 * math.log(len(counts))))
    settings = f"s = {s:.12g} and ε = {epsilon:.12g}"
    return left, f"The sets and gaps of {label_of(counts)}, with {settings}."


def explorer(counts: Sequence[int], s: float, epsilon: float) -> widgets.VBox:
    """A widget that redraws `picture`, and the numbers, whenever a control changes."""
    counts_box = widgets.Text(
        ", ".join(map(str, counts)), description="counts", continuous_update=False
    )
    # The format shows every digit, and no trailing zeros.
    slider = partial(widgets.FloatSlider, readout_format=".12", continuous_update=False)
    s_slider = slider(s, description="s", max=max(10, s), step=0.1)
    epsilon_slider = slider(epsilon, description="ε", max=1, step=0.005)
    numbers = widgets.HTML().add_class("jp-RenderedHTMLCommon")  # the style of a cell's output
    image = widgets.HTML().add_class("jp-RenderedHTMLCommon")

    def redraw(_change: object = None) -> None:
        try:
            typed = explorer_counts(counts_box.value)
            table = gap_table(typed, paper_models(s_slider.value, epsilon_slider.value))
            numbers.value = to_html(as_text(table))
            ax, caption = picture(typed, s_slider.value, epsilon_slider.value)
            image.value = figure_html(preview(ax.figure), caption, caption)
        except InputError as error:
            numbers.value = f"<b>{html.escape(sentence_about(error))}</b>"
            image.value = ""

    controls = [counts_box, s_slider, epsilon_slider]
    for control in controls:
        control.observe(redraw, "value")
    redraw()
    return widgets.VBox([*controls, numbers, image])


def show_explorer(counts: Sequence[int], s: float, epsilon: float) -> None:
    """The widget, and a copy of its picture for a saved notebook to keep."""
    widget = explorer(counts, s, epsilon)
    image = widget.children[-1]
    copy_id = uuid4().hex

    def update_copy(_change: object) -> None:
        if image.value:  # after bad counts, the last picture stays
            output = {"text/html": as_output(WIDGET_OR_PICTURE + image.value)}
            update_display(output, raw=True, display_id=copy_id)

    image.observe(update_copy, "value")
    if in_kernel():
        display(widget, include=[WIDGET])  # with no text, so that a stored run omits it
    ax, caption = picture(counts, s, epsilon)
    show_with(ax, "explorer", caption, WIDGET_OR_PICTURE, copy_id)
