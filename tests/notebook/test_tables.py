"""What `show_table` saves, as an author would paste it into a paper."""

import itertools
import json

import pandas as pd
import pytest

from epigap import InputError, plots
from epigap.notebook import save_table, save_to, show_figure, show_table
from epigap.notebook.saving import CONTENTS, OUTPUT_VARIABLE

ROWS = pd.DataFrame({"site": ["$a$", "$a$"], "N": [5, 5], "gap": [0.25, 0.75]})
SUMMARY = ROWS.groupby(["site", "N"]).agg({"gap": ["min", "max"]})


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))
    numbers = itertools.count()

    def save(table, **options):
        show_table(table, name := f"t{next(numbers)}", decimals=3, **options)
        paths = tmp_path.glob(f"tables/{name}.*")
        files = {path.suffix[1:]: path.read_text("utf-8") for path in paths}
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
        (pd.Series({0.5: 0.25}, name="gap"), ",gap\n0.5,0.25\n"),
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


def show_curve(table, name):
    show_figure(plots.curves(table[["gap"]]), name)


@pytest.mark.parametrize("again", ["gaps", "GAPS"])
@pytest.mark.parametrize("show", [show_table, save_table, show_curve])
def test_a_run_refuses_a_name_twice_but_a_person_may_rerun_a_cell(
    show, again, tmp_path, monkeypatch
):
    monkeypatch.delenv(OUTPUT_VARIABLE, raising=False)
    show(ROWS, again)
    show(ROWS, again)
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))
    show(ROWS, "gaps")
    with pytest.raises(InputError, match=f"are named '{again}'"):
        show(ROWS[:1], again)
    (csv,) = tmp_path.glob("*/*.csv")
    assert len(pd.read_csv(csv)) == 2


def test_a_figure_saves_every_digit_and_may_share_a_tables_name(tmp_path, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))
    small = pd.DataFrame({"gap": [1.234567e-11]})
    save_table(small, "small")
    show_curve(small, "small")
    assert (tmp_path / "figures/small.csv").read_text("utf-8").endswith(",1.234567e-11\n")


def test_a_repeated_label_is_shown_once_but_stays_in_the_csv(saved):
    index = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 2)], names=["site", "N"])
    files = saved(pd.DataFrame({"n": [7, 7, 7]}, index))
    assert "a & 1 & 7 \\\\\n & 2 & 7 \\\\\nb & 2 & 7" in files["tex"]
    assert "| a | 1 | 7 |\n|  | 2 | 7 |" in files["md"]
    assert "a,2,7" in files["csv"]


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.delenv(OUTPUT_VARIABLE, raising=False)
    yield tmp_path / "paper"
    save_to(None)


def test_save_to_replaces_its_own_files_and_never_the_users(paper, capsys):
    save_table(ROWS, "long")
    assert ".csv" not in capsys.readouterr().out
    save_to(paper)
    for show in (show_table, show_curve):
        show(ROWS, "gaps")
    suffixes = {path.suffix for path in paper.glob("*/gaps.*")}
    assert suffixes == {".csv", ".md", ".tex", ".png", ".pdf"}
    with pytest.raises(InputError, match="two tables"):
        show_table(ROWS[:1], "gaps")

    save_to(paper)  # as when the script is run again
    show_table(ROWS[:1], "gaps")
    (paper / "tables/gaps.tex").write_text("mine")
    save_to(paper)
    with pytest.raises(InputError, match=r"gaps\.tex was edited"):
        show_table(ROWS, "gaps")
    save_table(ROWS, "long")
    assert len(pd.read_csv(paper / "tables/gaps.csv")) == 1
    assert len(pd.read_csv(paper / "tables/long.csv")) == 2
    assert (paper / "tables/gaps.tex").read_text() == "mine"


def test_no_file_of_an_earlier_result_outlives_it(paper):
    save_to(paper)
    for name in ("gaps", "gaps-2"):
        show_table(ROWS, name)
    save_to(paper)
    save_table(ROWS[:1], "gaps")
    assert [path.name for path in paper.glob("*/gaps.*")] == ["gaps.csv"]
    assert len(list(paper.glob("*/gaps-2.*"))) == 3


def test_a_command_keeps_its_own_folder_despite_save_to(paper, tmp_path, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))
    save_to(paper)
    save_table(ROWS, "long")
    assert ((tmp_path / "tables/long.csv").exists(), paper.exists()) == (True, False)
