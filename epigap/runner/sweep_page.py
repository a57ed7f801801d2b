"""The page of a sweep: a plot for each measure, with a panel for each sample, and the first rows.

The first swept parameter goes along the x axis, and the column `model`, if any, gives the curves.
"""

import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
from matplotlib import pyplot as plt

from .. import plots
from ..notebook.formats import as_text, to_html
from ..notebook.show import preview
from .execute import versions
from .page import render

MAX_ROWS = 100
MAX_MEASURES = 6
MAX_PANELS = 12
MAX_LISTED = 200  # characters, of one swept parameter's values
TITLE_WIDTH = 36  # characters
SPREADSHEET_GUARD = r"^'(?=\s*[=+@-])"  # the apostrophe before what looks like a formula


def sweep_page(
    results: pd.DataFrame,
    columns: Mapping[str, Any],
    fixed: Mapping[str, object],
    axes: Mapping[str, Sequence[object]],
    **about: object,
) -> bytes:
    """`results` is results.csv as text, and `columns` what the notebook said of its table.

    The rest of what sweep.html shows is in `about`.
    """
    units = {column: f"{column} ({unit})" for column, unit in columns.get("units", {}).items()}
    text = results.replace(SPREADSHEET_GUARD, "", regex=True).rename(columns=units)
    numbers = _numbers(text.iloc[:, len(axes) :], labels=columns.get("labels", []))
    x, *others = axes

    pictures, samples = {}, 0
    if not numbers.empty:
        rows = _places(text.drop(columns=numbers.columns), x, others)
        if all(type(value) in (int, float) for value in axes[x]):
            rows["x"] = rows["x"].astype(float)
        samples = rows["sample"].nunique()
        for measure in _changing(numbers, rows)[:MAX_MEASURES]:
            pictures[measure] = _picture(rows.assign(y=numbers[measure]), x, measure)

    given = {name: repr(value) for name, value in fixed.items()}
    given |= {name: textwrap.shorten(f"swept: {axes[name]}", MAX_LISTED) for name in axes}
    return render(
        "runner/sweep.html",
        given=given,
        x=x,
        pictures=pictures,
        not_plotted=[column for column in numbers if column not in pictures],
        samples=samples,
        max_panels=MAX_PANELS,
        rows=len(text),
        max_rows=MAX_ROWS,
        table=to_html(as_text(text.assign(**numbers).head(MAX_ROWS))),
        versions=versions(),
        **about,
    )


def _numbers(table: pd.DataFrame, labels: Sequence[int]) -> pd.DataFrame:
    """The columns of numbers, apart from those at the positions `labels`, which hold names."""
    numbers = {}
    for position, column in enumerate(table):
        if position not in labels:
            with suppress(ValueError):
                numbers[column] = pd.to_numeric(table[column])
    return pd.DataFrame(numbers).select_dtypes("number")


def _places(names: pd.DataFrame, x: str, other_axes: list[str]) -> pd.DataFrame:
    """The x, the curve and the sample of each row, from the columns that are not measures.

    A column names samples only if it tells rows apart that the columns before it do not. Any other
    text is a result, such as the most cautious model, and may change along a curve.
    """
    along = names.pop(x)
    curve = names.pop("model") if "model" in names else ""
    rows = pd.DataFrame({"x": along, "curve": curve, "sample": ""})
    for column in names:
        finer = rows.assign(sample=rows["sample"] + f", {column} = " + names[column])
        if column in other_axes or finer.duplicated().sum() < rows.duplicated().sum():
            rows = finer
    if rows.duplicated().any():  # nothing but their order tells some rows apart
        rows["sample"] += ", row " + (rows.groupby(list(rows)).cumcount() + 1).astype(str)
    return rows


def _changing(numbers: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """The columns that change along some curve, or all of them if none does. Gaps come first."""
    distinct = numbers.groupby([rows["sample"], rows["curve"]]).nunique().max()
    changing = list(distinct.index[distinct > 1]) or list(numbers)
    return sorted(changing, key=lambda column: "gap" not in column)


def _picture(rows: pd.DataFrame, x: str, measure: str) -> str:
    """A PNG in base64. `rows` has the columns x, y, curve and sample."""
    samples = list(rows.groupby("sample", sort=False))[:MAX_PANELS]
    xs = rows["x"].unique()
    are_numbers = xs.dtype == float
    if are_numbers:
        xs.sort()
    panels = plots.panels(len(samples), size=(3.2, 3.1) if len(samples) > 1 else (6.2, 3.8))
    for ax, (title, sample) in zip(panels, samples, strict=True):
        ax.sharex(panels[0])
        ax.sharey(panels[0])
        if are_numbers and 0 < 100 * xs[0] <= xs[-1]:
            ax.set_xscale("log")
        table = sample.pivot(index="x", columns="curve", values="y")
        table = table.reindex(index=xs, columns=rows["curve"].unique())  # alike in every panel
        plots.curves(table.rename_axis(x), ax=ax)
        title = textwrap.fill(str(title).removeprefix(", "), TITLE_WIDTH)
        ax.set_title(title, size=10, parse_math=False)
        ax.set_ylabel(measure, parse_math=False)
        if not are_numbers:
            plt.setp(ax.lines, linestyle="none", markevery=1)  # nothing lies between two words
    if rows["curve"].nunique() > 1:
        plots.shared_legend(panels)
    return preview(panels[0].figure)
