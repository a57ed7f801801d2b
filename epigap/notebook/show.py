"""Show a table or a figure, and save it if there is a folder for that."""

import base64
import html
import io
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from ..data.export import to_csv
from ..errors import InputError
from .formats import as_text, fingerprint, flattened, label_columns, to_html, to_markdown, to_plain
from .latex import to_latex
from .saving import is_saving, save

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

Panels: TypeAlias = "Axes | Sequence[Axes] | NDArray[np.object_]"  # of one figure

WIDGET = "application/vnd.jupyter.widget-view+json"  # the media type of a widget's output


def show_table(
    table: pd.DataFrame | pd.Series,
    name: str | None = None,
    caption: str = "",
    *,
    decimals: int = 6,
    most: int | None = None,
    headings: Mapping[Hashable, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> None:
    """Show every row, or the first `most`. An unnamed index of integers is left out.

    Labels stay text. For a formula, give a column or a row another heading, with LaTeX between
    dollar signs: `headings={"gap": "$EG$ (nats)"}`.

    Given a name, the whole table is also saved as CSV, and the rows shown as Markdown and LaTeX.
    `units={"gap": "nats"}` is saved with it, for the page of a sweep.
    """
    whole = _as_frame(table)
    text = as_text(whole.iloc[:most], decimals, headings)
    if len(text.body) < len(whole):
        caption = f"{caption} The first {most} of {len(whole):,} rows.".lstrip()
    page = to_html(text)
    plain = f"{caption}\n{to_plain(text)}".lstrip("\n")
    heading = f"<p><em>{html.escape(caption)}</em></p>" if caption else ""
    digest = fingerprint(flattened(whole.iloc[:most]))
    _display(plain, f"{plain}\n[numbers {digest}]", heading + page)
    if name:
        files = {"md": to_markdown(text), "tex": to_latex(text)}
        _save(whole, name, files, units, caption=caption, html=page)


def save_table(table: pd.DataFrame | pd.Series, name: str) -> None:
    """Save a table that is too long to show, as CSV. Its fingerprint lets nbval check it."""
    whole = _as_frame(table)
    _save(whole, name, {})
    line = f"The table {name} has {len(whole):,} rows. A run saves it, and so does save_to."
    _display(
        line, f"{line} [numbers {fingerprint(flattened(whole))}]", f"<p>{html.escape(line)}</p>"
    )


def _save(
    table: pd.DataFrame, name: str, files: dict[str, str], units: Any = None, **details: object
) -> None:
    """A CSV cannot give units, or say which columns hold names that look like numbers."""
    columns = {"labels": label_columns(table), "units": dict(units or {})}
    save("tables", name, {"csv": to_csv(flattened(table))} | files, columns=columns, **details)


def in_kernel() -> bool:
    return hasattr(get_ipython(), "kernel")


def as_output(content: str) -> str:
    """HTML for Jupyter. The classes stop it from reading dollar signs in labels as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _display(
    plain: str, checked: str, seen: str, png: str = "", display_id: str | None = None
) -> None:
    """nbval compares `checked`, with its digest. A reader sees the HTML, or in a script `plain`."""
    if not in_kernel():
        print(plain)
        return
    forms = {"text/plain": checked, "text/html": as_output(seen)}
    if png:
        forms["image/png"] = png
    display(forms, raw=True, display_id=display_id)


def _as_frame(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        return table.to_frame("value" if table.name is None else table.name)
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"a table is a pandas DataFrame or Series; got {type(table).__name__}")
    return table


def show_figure(axes: Panels, name: str, caption: str = "") -> None:
    """Show the figure that holds these axes; it is saved as PNG, PDF and a CSV of its numbers."""
    show_with(axes, name, caption)


def figure_html(picture: str, alt: str, caption: str) -> str:
    """JupyterLab shows neither a caption nor alt text with a bare PNG, here given in base64."""
    image = f'<img alt="{html.escape(alt)}" src="data:image/png;base64,{picture}">'
    words = f"<figcaption><em>{html.escape(caption)}</em></figcaption>" if caption else ""
    return f'<figure style="margin: 0">{image}{words}</figure>'


def show_with(
    axes: Panels, name: str, caption: str, style: str = "", display_id: str | None = None
) -> None:
    """`show_figure`, with a style element, and an id by which the output can be replaced."""
    from .plotted import plotted_numbers  # matplotlib is slow to import, and tables do not need it

    figure = np.asarray(axes).flat[0].figure
    numbers = plotted_numbers(figure)
    stamp = f"numbers {fingerprint(numbers)}"
    picture = preview(figure)
    page = style + figure_html(picture, caption or name, caption)
    plain = f"<Figure {name}> {caption}".rstrip()
    _display(plain, f"<Figure {name}: {stamp}>", page, picture, display_id)
    figure.set_layout_engine("none")  # the layout is settled, and redoing it is slow
    files: dict[str, str | bytes] = {}
    if is_saving():
        files["png"] = _render(figure, "png", 200, Description=stamp)
        files["pdf"] = _render(
            figure, "pdf", 300, Subject=stamp, CreationDate=None, Creator=None, Producer=None
        )
        files["csv"] = to_csv(numbers)
    save("figures", name, files, caption=caption)


def preview(figure: Any) -> str:
    """A PNG for the screen, in base64."""
    return base64.b64encode(_render(figure, "png", 110, Software=None)).decode()


def _render(figure: Any, kind: str, dpi: int, **metadata: str | None) -> bytes:
    from matplotlib import pyplot as plt

    from ..plots.style import without_tex

    without_tex(figure)
    plt.close(figure)  # or Jupyter would show it again
    buffer = io.BytesIO()
    with plt.rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=metadata)
    return buffer.getvalue()
