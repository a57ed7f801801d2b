import re
from functools import partial

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from pytest import approx

import epigap as eg
from epigap import plots
from epigap.data import gap_table
from epigap.notebook.explorer import explorer
from epigap.notebook.plotted import plotted_numbers

CASES = [
    (plots.intervals, [np.arange(200)], {}),
    (plots.credal_sets, [[9, 0, 0], eg.paper_models(0, 1)], {"zoom": True}),
    (plots.credal_sets, [[9, 1, 0], {"$\\x$": eg.IDM(0)}], {"zoom": True}),
    (plots.gap_vs_n, [[1 / 3, 2 / 3]], {}),
    (plots.gap_vs_s, [[9, 1]], {}),
    (plots.gap_vs_epsilon, [[0.9, 0.1]], {}),
    (plots.gap_vs_imbalance, [10, 4], {}),
    (plots.gap_vs_k, [[9, 1]], {}),
    (plots.gap_map, [1, eg.IDM()], {}),
    (plots.most_cautious_map, [6], {}),
    (plots.equivalent_s_map, [6], {}),
    (plots.readings, [[9, 1], eg.IDM()], {"entropy_threshold": 0.5, "gap_threshold": 0.1}),
]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(("plot", "arguments", "options"), CASES)
def test_a_plot_draws_on_the_axes_given_and_changes_no_setting(plot, arguments, options):
    figure, ax = plt.subplots()
    before = dict(mpl.rcParams)
    assert plot(*arguments, **options, ax=ax) is ax
    figure.canvas.draw()
    assert len(plotted_numbers(figure))
    assert (dict(mpl.rcParams), len(plt.get_fignums())) == (before, 1)


def test_a_map_puts_table_2s_value_at_its_proportions():
    cells = plotted_numbers(plots.gap_map(10, eg.ANPIM()).figure).set_index(["p1", "p2"])
    assert len(cells) == 66
    assert cells.value[0.9, 0.1] == approx(0.313949, abs=5e-7)


def test_the_simplex_marks_equation_153s_maximiser():
    points = plotted_numbers(plots.credal_sets([24, 5, 1]).figure).set_index("series")
    assert points.loc["A-NPI-M", ["p1", "p2"]].tolist() == approx([0.7667, 0.1667], abs=5e-5)
    assert len(points.loc["A-NPI-M vertices"]) == 6


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="3 classes"):
        plots.credal_sets([25, 5, 0, 0])
    with pytest.raises(ValueError, match="from 1 to 500"):
        plots.gap_map(10**6, eg.IDM())


@pytest.mark.parametrize("wrong", [[0.5, 0.2], [0.8, 0.3], [0.3333] * 3, [np.pi, 1]])
def test_proportions_must_sum_to_one(wrong):
    with pytest.raises(eg.InputError, match="must sum to 1"):
        plots.gap_vs_n(wrong)


@pytest.mark.parametrize(
    ("given", "first", "last"),
    [
        ([0.8, 0.2, 0], [4, 1, 0], [4000, 1000, 0]),
        ([24, 5, 1], [24, 5, 1], [24000, 5000, 1000]),  # counts, as callers have always passed
        ([80, 20], [4, 1], [4000, 1000]),
        ([0.6123, 0.2544, 0.1333, 0], [6, 3, 1, 0], [6123, 2544, 1333, 0]),
        ([1 / np.pi, 1 - 1 / np.pi], [3, 7], [3183, 6817]),
    ],
)
def test_figure_1_runs_through_real_samples_from_a_small_one(given, first, last):
    ax = plots.gap_vs_n(given)
    for line, model in zip(ax.lines, eg.paper_models().values(), strict=True):
        ends = [[sum(n), eg.entropy_gap(n, model)] for n in (first, last)]
        assert line.get_xydata()[[0, -1]] == approx(np.array(ends))
    assert ("rounded" in ax.get_title("right")) == (sum(first) == 10)


def test_ranked_shows_the_whole_range_of_any_number_of_samples():
    gaps = pd.DataFrame({"a": np.random.default_rng(0).permutation(100_000)})
    ranks, values = plots.ranked(gaps).lines[0].get_data()
    assert (ranks[0], ranks[-1], len(ranks)) == (1, 100_000, 500)
    assert (values == 100_000 - ranks).all()
    few = plots.ranked(pd.DataFrame({"a": [1, 2, 0], "b": [0, 0, 3]}, list("xyz")))
    assert [text.get_text() for text in few.get_xticklabels()] == list("zyx")


def test_the_explorer_follows_its_controls():
    counts, s, epsilon, numbers, image = explorer([25, 5, 0, 0], 1, 0.1).children
    first = image.value.partition("src=")[2].partition(">")[0]
    assert "0.150331" in numbers.value
    s.value, epsilon.value = 2, 0.03225
    assert "0.248953" in numbers.value
    assert first not in image.value
    assert 'alt="The sets and gaps of (25, 5, 0, 0), with s = 2 and ε = 0.03225."' in image.value
    assert float(format(epsilon.value, epsilon.readout_format)) == 0.03225
    counts.value = "<b>9"
    assert "&lt;b&gt;9" in numbers.value


def test_the_explorer_answers_bad_counts_in_a_sentence():
    counts, *_, numbers, image = explorer([1, 1], 1, 0.1).children
    for counts.value in ["", "5", "abc", "-1, 2", "0, 0", "1.5 2", "1e400 1", "1e17 1"]:
        assert re.fullmatch(r"<b>[A-Z][^=()*]+\. Try counts such as 9, 1, 0\.</b>", numbers.value)
        assert image.value == ""


@pytest.mark.parametrize("kind", [dict, pd.Series, lambda counts: pd.DataFrame([counts])])
def test_plots_keep_the_names_of_classes(kind):
    counts = kind({"oak": 6, "ash": 2, "elm": 1})
    ticks = plots.intervals(counts).get_xticklabels()
    assert [text.get_text() for text in ticks] == ["oak", "ash", "elm"]
    assert {"oak", "ash", "elm"} <= {text.get_text() for text in plots.credal_sets(counts).texts}


def test_one_place_stands_for_the_unlisted_classes():
    short, written = plots.intervals([9, 1], k=7), plots.intervals([9, 1, 0, 0, 0, 0, 0])
    for ours, theirs in zip(short.lines[:3], written.lines, strict=True):
        assert ours.get_ydata() == pytest.approx(theirs.get_ydata()[:3])


@pytest.mark.parametrize(("counts", "first"), [({"oak": 1}, "oak"), ([1] * 40, "1")])
def test_that_place_is_named(counts, first):
    ticks = plots.intervals(counts, k=10**9).get_xticklabels()
    assert (ticks[0].get_text(), ticks[-1].get_text()) == (first, "each unlisted")


@pytest.mark.parametrize(
    "plot",
    [
        plots.intervals,
        plots.gap_vs_s,
        plots.gap_vs_epsilon,
        partial(plots.readings, model=eg.IDM(), entropy_threshold=1, gap_threshold=0.1),
    ],
)
def test_a_plot_says_what_k_added(plot):
    assert plot([9, 1], k=500).get_title("right") == "K = 500, with 498 unlisted classes of count 0"
    assert plot([9, 1], k=2).get_title("right") == ""


@pytest.mark.parametrize(("classes", "second"), [(None, "class 2"), (["oak", "ash"], "ash")])
def test_a_corner_that_k_added_is_called_unlisted(classes, second):
    corners = plots.credal_sets([9, 1], classes=classes, k=3).texts[:3]
    assert [text.get_text() for text in corners[1:]] == [second, "unlisted"]


def test_a_belief_names_the_corners():
    ax = plots.credal_sets(eg.Belief({("oak",): 6, ("ash", "elm"): 1}))
    assert {"ash", "elm", "oak"} <= {text.get_text() for text in ax.texts}


def test_tables_of_the_wrong_shape_are_refused_with_advice_that_works():
    with pytest.raises(eg.InputError, match="map names to models"):
        gap_table([9, 1], eg.IDM())
    table = gap_table([[9, 1], [5, 3]])
    with pytest.raises(eg.InputError, match="pivot"):
        plots.ranked(table)
    assert len(plots.ranked(table.pivot(index="label", columns="model", values="gap")).lines) == 3
