"""`text.usetex: True` in a matplotlibrc stops no figure, and leaves labels as text."""

import shutil

import pytest
from matplotlib import pyplot as plt

from epigap import plots
from epigap.notebook import show_figure
from epigap.plots.style import without_tex

COUNTS = {r"a_b $\x$": 5, "50% & #2": 1, "ε": 1}


@pytest.fixture(autouse=True)
def usetex_with_no_latex(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(plt.rcParams, "text.usetex", True)
    yield
    assert plt.rcParams["text.usetex"]
    plt.close("all")


@pytest.mark.parametrize("plot", [plots.intervals, plots.credal_sets, plots.gap_vs_s])
@pytest.mark.parametrize("axes", [lambda: None, plt.gca], ids=["our axes", "the user's"])
def test_a_figure_is_shown(plot, axes, capsys):
    ax = plot(COUNTS, ax=axes())
    ax.annotate("a later note", (1, 0))
    show_figure(ax, "drawn")
    assert "<Figure drawn>" in capsys.readouterr().out


def test_where_there_is_latex_only_the_users_own_figure_gets_it(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    theirs, (ours,) = plt.gca(), plots.panels(1)
    without_tex(theirs.figure)
    assert (theirs.title.get_usetex(), ours.title.get_usetex()) == (True, False)
