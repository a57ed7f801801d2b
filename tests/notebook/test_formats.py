import pandas as pd
import pytest

from epigap import plots
from epigap.notebook import formats, show_table
from epigap.notebook.latex import to_latex
from epigap.notebook.plotted import plotted_numbers

TABLE = pd.DataFrame({"=name": ["=1+1", r"<b>a|b</b> 5% \x $y$"], "gap": [-0.5, 0.25]})


def test_labels_stay_text_in_every_format():
    text = formats.as_text(TABLE, 2)
    assert "&lt;b&gt;a|b" in formats.to_html(text)
    assert r"| \<b\>a\|b\</b\> 5% \\x \$y\$ | 0.25 |" in formats.to_markdown(text)
    assert r"5\% \textbackslash{}x \$y\$ & 0.25" in to_latex(text)


def test_the_fingerprint_sees_below_display_precision_but_not_rounding_noise():
    def after(change):
        return formats.fingerprint(TABLE.assign(gap=TABLE.gap + change))

    assert after(0) == after(1e-15) != after(1e-8)


def test_a_figure_gives_back_the_numbers_it_plots():
    ax = plots.gap_vs_n([0.8, 0.2, 0, 0])
    numbers = plotted_numbers(ax.figure).set_index(["sample size N", "series"])[
        "entropy gap (nats)"
    ]
    assert numbers[5].round(6).tolist() == [0.482685, 0.344357, 0.612054]
    assert numbers[1000].round(6).tolist() == [0.008093, 0.344357, 0.013980]


def test_a_name_cannot_leave_the_results_folder():
    with pytest.raises(ValueError, match="file name"):
        show_table(TABLE, "../elsewhere")
