"""A plot shows names whole, apart, in real letters, and off the data."""

import itertools
import warnings

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.font_manager import get_font_names

import epigap as eg
from epigap import plots

LONG = [f"Quercus robur, northern stand, plot {i}" for i in range(40)]


def counts(names, K):
    return dict(zip(names, range(K + 2, 2, -1), strict=False))


def models(names):
    return {name: eg.IDM(s) for s, name in enumerate(names[:3], 1)}


def table(names, rows):
    return pd.DataFrame(np.arange(3 * rows).reshape(-1, 3), names[:rows], names[:3])


def narrow():
    return plots.panels(2)[0]


PLOTS = {
    "intervals of 2": lambda n: plots.intervals(counts(n, 2), models(n)),
    "intervals of 3, narrow": lambda n: plots.intervals(counts(n, 3), ax=narrow()),
    "intervals of 9": lambda n: plots.intervals(counts(n, 9), k=20),
    "intervals of 40": lambda n: plots.intervals(counts(n, 40), k=500),
    "simplex": lambda n: plots.credal_sets(counts(n, 3), models(n)),
    "simplex, narrow": lambda n: plots.credal_sets(counts(n, 3), zoom=True, ax=narrow()),
    "against K": lambda n: plots.gap_vs_k([9, 1, 0], models(n), most=9, ax=narrow()),
    "map": lambda n: plots.most_cautious_map(6, models(n)),
    "curves": lambda n: plots.curves(table(n, 3), ax=narrow()),
    "ranked": lambda n: plots.ranked(table(n, 5)),
}


@pytest.fixture(autouse=True)
def strict():
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing glyph, or a layout that collapsed
        yield
    plt.close("all")


def assert_readable(figure):
    """Return all the text of the first panel and the legends, without white space."""
    figure.draw_without_rendering()
    ax = figure.axes[0]
    texts = [ax.title, *(text for text in ax.texts if isinstance(text, mpl.text.Annotation))]
    if ax.axison:
        low, high = ax.get_xlim()
        ticks = [t for t in ax.get_xticklabels(which="both") if low <= t.get_position()[0] <= high]
        assert len(ticks) >= 2
        texts += [*ticks, ax.xaxis.label, ax.yaxis.label]
    legends = [made for made in (ax.get_legend(), *figure.legends) if made]
    shown = [text for text in texts if text.get_text()] + legends
    for a, b in itertools.combinations(shown, 2):
        assert not a.get_window_extent().overlaps(b.get_window_extent()), (a, b)
    for each in shown:
        box = each.get_window_extent()
        assert figure.bbox.padded(1).count_contains(box.corners()) == 4, each
    for made, line in itertools.product(legends, ax.lines):
        path = line.get_transform().transform_path(line.get_path())
        assert not path.intersects_bbox(made.get_window_extent(), filled=False)
    assert min(ax.bbox.size) > 1.5 * figure.dpi
    texts += [text for made in legends for text in made.get_texts()]
    return "".join("".join(text.get_text().split()) for text in texts)


@pytest.mark.parametrize("plot", PLOTS)
def test_long_names_are_readable(plot):
    assert LONG[1].replace(" ", "") in assert_readable(PLOTS[plot](LONG).figure)


@pytest.mark.skipif("Noto Sans CJK JP" not in get_font_names(), reason="Noto CJK is not installed")
@pytest.mark.parametrize("plot", ["intervals of 2", "simplex"])
def test_other_scripts_come_from_a_fallback_font(plot):
    assert "落葉樹" in assert_readable(PLOTS[plot](["落葉樹", "고양이", "дуб"]).figure)


def test_with_no_layout_to_make_room_the_legend_stays_on_the_figure():
    figure, ax = plt.subplots()
    box = plots.gap_vs_s([9, 1], ax=ax).get_legend().get_window_extent()
    assert figure.bbox.count_contains(box.corners()) == 4


def test_a_very_long_name_keeps_both_ends():
    ax = plots.intervals({"start" + "ACGT" * 500 + "end": 9, "b": 1})
    assert ax.get_xticklabels()[0].get_text().replace("ACGT", "") == "startA…GTend"


def test_names_stay_text():
    assert "$\\x$" in assert_readable(plots.intervals({"$\\x$": 9, "_b": 1}).figure)
