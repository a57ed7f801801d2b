"""What `show_table` saves, as an author would paste it into a paper."""

import json

import pandas as pd
import pytest

from epigap import InputError
from epigap.notebook import show_table
from epigap.notebook.show import CONTENTS, OUTPUT_VARIABLE

ROWS = pd.DataFrame({"site": ["$a$", "$a$"], "N": [5, 5], "gap": [0.25, 0.75]})
SUMMARY = ROWS.groupby(["site", "N"]).agg({"gap": ["min", "max"]})


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))

    def save(table, **options):
        show_table(table, "t", decimals=3, **options)
        files = {path.suffix[1:]: path.read_text("utf-8") for path in tmp_path.glob("tables/*")}
        last = (tmp_path / CONTENTS).read_text("utf-8").splitlines()[-1]
        return files | {"html": json.loads(last)["html"]}

    return save


def test_two_levels_of_columns_and_of_rows(saved):
    files = saved(SUMMARY)
    assert files["csv"] == "site,N,gap min,gap max\n$a$,5,0.25,0.75\n"
    assert files["md"].startswith("| site | N | gap min | gap max |\n")
    assert '"text-align: center">gap</th></tr><tr><th>site</th><th>N</th><th>min' in files["html"]
    assert files["tex"].splitlines()[2:6] == [
        r"\multicolumn{2}{c}{} & \multicolumn{2}{c}{gap} \\",
        r"site & N & min & max \\",
        r"\hline",
        r"\$a\$ & 5 & 0.250 & 0.750 \\",
    ]


@pytest.mark.parametrize(
    ("table", "csv"),
    [
        (SUMMARY.T, ",,$a$ 5\ngap,min,0.25\ngap,max,0.75\n"),
        (ROWS[["gap"]].agg(["min"]), ",gap\nmin,0.25\n"),
        (ROWS.groupby("N").agg({"N": "size"}), "N,N\n5,2\n"),
        (ROWS.groupby("N").gap.mean(), "N,gap\n5,0.5\n"),
        (ROWS[["gap"]][1:], "gap\n0.75\n"),
    ],
)
def test_row_labels_are_kept_and_row_numbers_are_not(saved, table, csv):
    assert saved(table)["csv"] == csv


def test_only_the_authors_headings_hold_formulas(saved):
    files = saved(SUMMARY, headings={"gap": "$|E_G|$ in %"})
    assert "{$|E_G|$ in \\%}" in files["tex"]
    assert r"\$a\$ & 5" in files["tex"]
    assert r"| $\vert{}E_G\vert{}$ in % min |" in files["md"]
    assert r"| \$a\$ |" in files["md"]
    assert files["csv"] == saved(SUMMARY)["csv"]
    assert files["html"].count("<math") == 1
    assert "<msub><mi>E</mi><mi>G</mi></msub>" in files["html"]
    assert ">$a$</td>" in files["html"]


def test_a_spreadsheet_runs_no_label(saved):
    assert saved(pd.DataFrame({"=name": ["=1+1"], "gap": [-0.5]}))["csv"] == (
        "'=name,gap\n'=1+1,-0.5\n"
    )


def test_a_row_takes_a_heading_too(saved):
    assert "gap & $m$ & 0.250" in saved(SUMMARY.T, headings={"min": "$m$"})["tex"]


@pytest.mark.parametrize(
    ("headings", "cause"),
    [
        ({"gaps": "$EG$"}, "no column or row is named 'gaps'"),
        ({"gap": "$EG"}, "at each end"),
        (["$EG$"], "must map labels"),
    ],
)
def test_a_bad_heading_is_refused(headings, cause):
    with pytest.raises(InputError, match=cause):
        show_table(SUMMARY, headings=headings)


def test_a_small_gap_is_not_printed_as_zero(saved):
    files = saved(pd.DataFrame({"gap": [0.00031, -4.9e-8, 0, 2e-16, -0.5]}))
    shown = ["0.00031", "-4.9e-08", "0.000", "0.000", "-0.500"]
    assert files["md"].replace("|", "").split()[2:] == shown
    assert r"$-4.9\times10^{-8}$ \\" in files["tex"]
    assert r"$-$0.500 \\" in files["tex"]
    assert r"\begin{tabular}{@{}r@{}}" in files["tex"]
