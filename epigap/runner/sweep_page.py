"""The page of a sweep: a plot for each measure, with a panel for each sample, and the first rows.

The first swept parameter goes along the x axis, and the column `model`, if any, gives the curves.
"""

import base64
import io
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from .. import plots
from ..notebook.formats import as_text, to_html
from .execute import versions
from .page import render
from .parameters import Parameter

MAX_ROWS = 100
MAX_MEASURES = 6
MAX_PANELS = 12
MAX_VALUES = 20  # of one parameter, in the table of parameters
TITLE_WIDTH = 36  # characters
SPREADSHEET_GUARD = r"^'(?=\s*[=+@-])"  # the apostrophe before what looks like a formula


def sweep_page(
    name: str,
    parameters: Mapping[str, Parameter],
    fixed: Mapping[str, object],
    axes: Mapping[str, Sequence[Any]],
    results: pd.DataFrame,
    *,
    columns: Mapping[str, Any],
    points: int,
    failed: Sequence[Mapping[str, object]],
    warned: int,
) -> bytes:
    """`results` is results.csv as text, and `columns` what the notebook said of its table."""
    text = results.replace(SPREADSHEET_GUARD, "", regex=True)
    numbers = _numbers(text.iloc[:, len(axes) :], labels=columns.get("labels", []))
    units = {column: f"{column} ({unit})" for column, unit in columns.get("units", {}).items()}
    text, numbers = text.rename(columns=units), numbers.rename(columns=units)
    x = next(iter(axes))

    pictures, samples = {}, 0
    if not numbers.empty:
        rows = _places(text.drop(columns=numbers.columns), x, axes)
        samples = rows["sample"].nunique()
        for measure in _changing(numbers, rows)[:MAX_MEASURES]:
            pictures[measure] = _png(_draw(rows.assign(y=numbers[measure]), x, measure))

    given = {parameter: repr(value) for parameter, value in fixed.items()}
    given |= {parameter: f"swept: {_listed(values)}" for parameter, values in axes.items()}
    first_rows = text.assign(**numbers).head(MAX_ROWS)
    return render(
        "runner/sweep.html",
        title=f"A sweep of {name} over {', '.join(axes)}",
        points=points,
        failed=failed,
        warned=warned,
        parameters=parameters.values(),
        given=given,
        x=x,
        pictures=pictures,
        not_plotted=[column for column in numbers if column not in pictures],
        samples=samples,
        max_panels=MAX_PANELS,
        rows=len(text),
        max_rows=MAX_ROWS,
        table=to_html(as_text(first_rows)),
        versions=versions(),
    )


def _numbers(table: pd.DataFrame, labels: Sequence[int]) -> pd.DataFrame:
    """The columns of numbers, apart from those at the positions `labels`, which hold names."""
    numbers = {}
    for position, column in enumerate(table):
        if position not in labels:
            with suppress(ValueError):
                numbers[column] = pd.to_numeric(table[column])
    return pd.DataFrame(numbers).select_dtypes("number")


def _places(names: pd.DataFrame, x: str, axes: Mapping[str, Sequence[object]]) -> pd.DataFrame:
    """The x, the curve and the sample of each row, from the columns that are not measures."""
    are_numbers = all(type(value) in (int, float) for value in axes[x])
    along = names.pop(x)
    curve = names.pop("model") if "model" in names else ""
    for column in names.columns.difference(list(axes)):
        is_fixed_by_x = names[column].groupby(along).nunique().max() == 1
        if is_fixed_by_x and names[column].nunique() > 1:
            del names[column]  # it only restates x, as a label does when the counts are swept
    titles = [", ".join(map("{} = {}".format, names.columns, row)) for row in names.to_numpy()]
    rows = pd.DataFrame(
        {"x": along.astype(float) if are_numbers else along, "curve": curve, "sample": titles}
    )
    if rows.duplicated().any():  # nothing but their order tells some rows apart
        order = rows.groupby(list(rows)).cumcount() + 1
        rows["sample"] = (rows["sample"] + " row " + order.astype(str)).str.strip()
    return rows


def _changing(numbers: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """The columns that change along some curve, or all of them if none does. Gaps come first."""
    distinct = numbers.groupby([rows["sample"], rows["curve"]]).nunique().max()
    changing = list(distinct.index[distinct > 1]) or list(numbers)
    return sorted(changing, key=lambda column: "gap" not in column)


def _draw(rows: pd.DataFrame, x: str, measure: str) -> Figure:
    """`rows` has the columns x, y, curve and sample."""
    samples = list(rows.groupby("sample", sort=False))[:MAX_PANELS]
    are_numbers = pd.api.types.is_numeric_dtype(rows["x"])
    xs = sorted(rows["x"].unique()) if are_numbers else rows["x"].unique()
    spans_decades = are_numbers and 0 < 100 * rows["x"].min() <= rows["x"].max()
    panels = plots.panels(len(samples), size=(3.2, 3.1) if len(samples) > 1 else (6.2, 3.8))
    for ax, (title, sample) in zip(panels, samples, strict=True):
        table = sample.pivot(index="x", columns="curve", values="y")
        table = table.reindex(index=xs, columns=rows["curve"].unique())  # alike in every panel
        words = {"title": textwrap.fill(title, TITLE_WIDTH), "ylabel": measure}
        settings = {key: text.replace("$", r"\$") for key, text in words.items()}  # no formulas
        if spans_decades:
            settings["xscale"] = "log"
        plots.curves(table.rename_axis(x), ax=ax, **settings)
        ax.title.set_fontsize(10)
        if not are_numbers:
            plt.setp(ax.lines, linestyle="none", markevery=1)  # nothing lies between two words
    for ax in panels[1:]:
        ax.sharex(panels[0])
        ax.sharey(panels[0])
        ax.autoscale()
    if rows["curve"].nunique() > 1:
        plots.shared_legend(panels)
    return plt.gcf()


def _png(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110, metadata={"Software": None})
    plt.close(figure)
    return base64.b64encode(png.getvalue()).decode()


def _listed(values: Sequence[object]) -> str:
    if len(values) > MAX_VALUES:
        return f"{values[0]!r}, {values[1]!r}, …, {values[-1]!r} ({len(values):,} in all)"
    return ", ".join(map(repr, values))
