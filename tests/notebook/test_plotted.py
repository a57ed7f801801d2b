"""Whatever draws a number, changing that number changes the digest, or else there is a warning."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from epigap import plots
from epigap.notebook.formats import fingerprint
from epigap.notebook.plotted import plotted_numbers

X, Y = [0, 1, 0, 1], [0, 0, 1, 1]
READ = {
    "plot": lambda ax, v: ax.plot([1, v]),
    "vlines": lambda ax, v: ax.vlines([0, 1], 0, [1, v]),
    "scatter": lambda ax, v: ax.scatter(X, Y, c=[1, 2, 3, v]),
    "pie": lambda ax, v: ax.pie([1, v]),
    "errorbar": lambda ax, v: ax.errorbar([0], [0], v),
    "axline": lambda ax, v: ax.axline((0, 0), slope=v),
    "open": lambda ax, v: ax.add_patch(Polygon([(0, 0), (1, 0), (1, v)], closed=False)),
    "filled box": lambda ax, v: ax.boxplot([0, v, 2, 3, 4], patch_artist=True),
    "inset": lambda ax, v: ax.inset_axes((0, 0, 1, 1)).inset_axes((0, 0, 1, 1)).plot([v]),
}
UNREAD = {
    "imshow": lambda ax: ax.imshow([X, Y]),
    "pcolormesh": lambda ax: ax.pcolormesh([X, Y]),
    "contour": lambda ax: ax.contour([X, Y]),
    "hexbin": lambda ax: ax.hexbin(X, Y, gridsize=3),
    "quiver": lambda ax: ax.quiver([X], [Y]),
    "fill_betweenx": lambda ax: ax.fill_betweenx([1, 2], [4, 5], [7, 8]),
    "table": lambda ax: ax.table([X]),
    "sizes": lambda ax: ax.scatter(X, Y, [1, 2, 3, 4]),
    "on the figure": lambda ax: ax.figure.add_artist(Line2D(X, Y)),
    "3d": lambda ax: ax.figure.add_subplot(projection="3d").plot(X, Y, X),
}


def numbers(draw, *arguments):
    ax = Figure().add_subplot()
    draw(ax, *arguments)
    return plotted_numbers(ax.figure)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # those are other tests' litter
@pytest.mark.parametrize("name", READ)
def test_the_digest_follows_the_data(name):
    a, again, b = (fingerprint(numbers(READ[name], v)) for v in (0.5, 0.5, 0.50001))
    assert a == again != b


@pytest.mark.parametrize("name", UNREAD)
def test_what_is_not_read_is_named(name):
    with pytest.warns(UserWarning, match=r"\w+ is left out of this figure's numbers"):
        numbers(UNREAD[name])


def series(draw):
    table = numbers(draw)
    return {name: rows[["x", "y"]].to_numpy().tolist() for name, rows in table.groupby("series")}


def test_error_bars_give_named_means_apart_from_their_ends():
    def draw(ax):
        ax.errorbar([1, 2], [5, 7], [[1, 2], [3, 4]], capsize=3, label="IDM")
        ax.errorbar([1], [9], xerr=0.5, yerr=1, fmt="none")

    assert series(draw) == {
        "IDM": [[1, 5], [2, 7]],
        "IDM: lower end": [[1, 4], [2, 5]],
        "IDM: upper end": [[1, 8], [2, 11]],
        "plot 2: left end": [[0.5, 9]],
        "plot 2: right end": [[1.5, 9]],
        "plot 2: lower end": [[1, 8]],
        "plot 2: upper end": [[1, 10]],
    }


def test_a_missing_mean_keeps_its_place():
    found = series(lambda ax: ax.errorbar([1, 2], [np.nan, 7], 1, label="a"))
    assert found["a"][1] == [2, 7]
    assert found["a: upper end"][1] == [2, 8]


def test_bars_lend_their_name_to_their_error_bars():
    assert series(lambda ax: ax.bar([1], [5], 1, yerr=2, label="a")) == {
        "a": [[1, 5]],
        "a: base": [[0.5, 0], [1.5, 0]],
        "a: lower end": [[1, 3]],
        "a: upper end": [[1, 7]],
    }
    assert series(lambda ax: ax.barh([1], [5], label="a"))["a"] == [[5, 1]]


def test_histograms_and_stems_keep_their_names():
    assert series(lambda ax: ax.hist([1, 1, 3], [0, 2, 4], label="a"))["a"] == [[1, 2], [3, 1]]
    assert series(lambda ax: ax.stem([1, 2], [5, 7], label="a")) == {
        "a": [[1, 5], [2, 7]],
        "a: base": [[1, 0], [2, 0]],
    }


def test_the_parts_of_a_box_plot_can_be_named_outside_the_legend():
    ax = Figure().add_subplot()
    names = {f"{part}props": {"label": f"_{part}"} for part in ["whisker", "box", "cap", "flier"]}
    ax.boxplot([1, 2, 3, 4, 50], label="a", **names)
    heights = plotted_numbers(ax.figure).groupby("series")["y"].agg(set).to_dict()
    assert heights == {"a": {3}, "box": {2, 4}, "whisker": {1, 2, 4}, "cap": {1, 4}, "flier": {50}}
    assert ax.get_legend_handles_labels()[1] == ["a"]


def test_a_band_gives_its_two_edges():
    assert series(lambda ax: ax.fill_between([1, 2, 3], [7, 8, 9], [4, 5, 6], label="a")) == {
        "a: lower end": [[1, 4], [2, 5], [3, 6]],
        "a: upper end": [[1, 7], [2, 8], [3, 9]],
    }


def test_a_gap_stays_with_the_name_of_its_sample():
    gaps = pd.DataFrame({"IDM": {"2": 0.1, "3": 0.3, "1": 0.2}})
    found = plotted_numbers(plots.ranked(gaps).figure).set_index("sample")
    assert found["entropy gap (nats)"].to_dict() == gaps["IDM"].to_dict()


@pytest.mark.parametrize(
    ("counts", "names"),
    [({"oak": 3, "ash": 1}, ["oak", "ash"]), (range(60), list(map(str, range(1, 61))))],
)
def test_models_drawn_side_by_side_share_their_class(counts, names):
    found = plotted_numbers(plots.intervals(counts).figure)
    for _, rows in found.groupby("series"):
        assert list(rows["class"].unique()) == names


def test_names_come_from_ticks_in_a_row_and_not_from_those_on_a_scale():
    assert numbers(lambda ax: ax.barh(["a", "b"], [5, 7], label="n")).y.tolist() == [*"aaabbb"]
    found = numbers(lambda ax: (ax.plot([1, 3], [5, 7]), ax.set_xticks([1, 10], ["one", "ten"])))
    assert found.x.tolist() == [1, 3]


def test_each_panel_fills_the_columns_of_its_own_labels():
    left, right = Figure().subplots(1, 2)
    for ax, label, x in [(left, "s", 2), (right, "ε", 0.1)]:
        ax.plot(x, 0.3, label="a")
        ax.set(xlabel=label, ylabel="gap")
    right.axhline(0.5, label="b")
    assert plotted_numbers(left.figure).to_csv(index=False).splitlines() == [
        "panel,series,s,gap,ε",
        "panel 1,a,2.0,0.3,",
        "panel 2,a,,0.3,0.1",
        *["panel 2,b,,0.5,"] * 2,
    ]
