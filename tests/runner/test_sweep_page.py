"""A sweep's page plots the numbers of its table, each in the right panel and curve."""

import pandas as pd
import pytest
from matplotlib import rcParams
from matplotlib.figure import Figure

from epigap.runner.sweep_page import MAX_PANELS, sweep_page
from tests.runner.test_pages import EVIL, Page


@pytest.fixture
def figures(monkeypatch):
    drawn = []

    def record(figure, *_, **__):
        figure.draw_without_rendering()
        drawn.append(figure)

    monkeypatch.setattr(Figure, "savefig", record)
    return drawn


def page_of(axes, rows, **columns):
    results = pd.DataFrame(rows).astype(str)
    about = {"title": "a", "parameters": [], "points": 2, "failed": [], "warned": 0}
    return Page(sweep_page(results, columns, {}, axes, readings=[EVIL], **about).decode())


def plotted(figure):
    return {
        (ax.get_title(), line.get_label()): line.get_xydata().tolist()
        for ax in figure.axes
        for line in ax.lines
    }


def test_each_sample_has_a_named_panel_and_each_model_a_curve(figures):
    rows = [
        {"s": s, "label": label, "model": model, "N": 10, "gap": s * int(label) + offset}
        for s in (2, 1)
        for label in ("007", "2020")
        for model, offset in [("IDM", 0), ("other", 0.5)]
    ]
    page = page_of({"s": [2, 1]}, rows, labels=[0, 1], units={"gap": "nats"})
    (figure,) = figures
    assert plotted(figure) == {
        ("label = 007", "IDM"): [[1, 7], [2, 14]],
        ("label = 007", "other"): [[1, 7.5], [2, 14.5]],
        ("label = 2020", "IDM"): [[1, 2020], [2, 4040]],
        ("label = 2020", "other"): [[1, 2020.5], [2, 4040.5]],
    }
    for ax in figure.axes:
        assert ax.get_ylim()[0] < 7 < 4040.5 < ax.get_ylim()[1]
    assert "gap (nats) against s" in page.text
    assert "Not plotted: N." in page.text


def test_rows_without_names_go_by_their_order_and_those_left_out_are_counted(figures):
    rows = [{"k": k, "y": k + row} for k in (10, 1000) for row in range(60)]
    page = page_of({"k": [10, 1000]}, rows)
    assert [ax.get_xscale() for ax in figures[0].axes] == ["log"] * MAX_PANELS
    assert figures[0].axes[2].get_title() == "row 3"
    assert figures[0].axes[2].lines[0].get_ydata().tolist() == [12, 1002]
    assert "first 12 of 60 panels" in page.text
    assert "first 100 of 120 rows" in page.text


def test_words_stay_text_and_keep_their_order(figures, monkeypatch):
    monkeypatch.setitem(rcParams, "text.usetex", True)
    words = ["z $\\x$", EVIL]
    labels = ["'=$\\y$", "b"]
    rows = [{"w": w, "label": a, "$\\z$": i} for i, w in enumerate(words) for a in labels]
    page = page_of({"w": words}, rows)
    ax = figures[0].axes[0]
    assert (ax.get_title(), ax.lines[0].get_ydata().tolist()) == (r"label = =$\y$", [0, 1])
    assert not ax.title.get_usetex()
    assert page.is_inert
    assert EVIL in page.text


def test_a_label_that_restates_the_swept_value_makes_no_panels(figures):
    counts = [[9, 1], [5, 5]]
    page_of({"counts": counts}, [{"counts": c, "label": tuple(c), "y": c[0]} for c in counts])
    (ax,) = figures[0].axes
    assert ax.lines[0].get_ydata().tolist() == [9, 5]


def test_a_result_in_words_does_not_cut_a_curve(figures):
    rows = [(1, "a", 1, "x"), (1, "b", 2, "y"), (2, "b", 4, "y"), (2, "a", 3, "y")]
    page_of({"s": [1, 2]}, pd.DataFrame(rows, columns=["s", "label", "IDM", "most cautious"]))
    curves = {ax.get_title(): ax.lines[0].get_ydata().tolist() for ax in figures[0].axes}
    assert curves == {"label = a": [1, 3], "label = b": [2, 4]}


def test_a_second_swept_parameter_names_the_panels(figures):
    page_of({"s": [1, 2], "k": [3, 4]}, [{"s": s, "k": k, "y": s} for s, k in [(1, 3), (2, 4)]])
    assert [ax.get_title() for ax in figures[0].axes] == ["k = 3", "k = 4"]
