import shutil
import subprocess

import pandas as pd
import pytest

from epigap.data import gap_table
from epigap.notebook.formats import as_text
from epigap.notebook.latex import to_latex
from tests.helpers import python

LABELS = ["β = 2, Ω", "p̂ ≤ ½ × x²", "Müller-Lévy", "漢字", "дуб", "a--b ?`", "[x]", "*", "", "😀"]
LABELS += ["long words " * 30, r"\end{tabular} & % $ # _ ^ ~", "e\u0301 x\u0301", "\x07"]
LABELS += ["".join(map(chr, range(start, start + 4))) for start in range(32, 384, 4)]
LABELS += ["".join(map(chr, range(start, start + 4))) for start in range(913, 970, 4)]
GAPS = gap_table([[9, 1], [7, 3], [9e6, 1e6], [7e6, 3e6]]).assign(lead=lambda t: -t.gap)
SUMMARY = GAPS.groupby(["model", "N"])[["gap", "lead"]].agg(["mean", "std"])
HEADINGS = {"gap": r"$H^* - H(\hat p)$ (nats)", "N": "$N$", "ε-contamination": "$ε = 0.1$"}
SIZES = ["10pt", "11pt", "12pt"]


def latex(table, **options):
    return to_latex(as_text(table, **options))


def compiled(tables, size, folder, preamble=""):
    """pdflatex's report on a page for each table."""
    assert shutil.which("pdflatex"), "install TeX: on Debian or Ubuntu, texlive-latex-base"
    body = "\n\\newpage\n".join(tables)
    page = rf"\documentclass[{size}]{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    (folder / "t.tex").write_text(page, encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=folder, capture_output=True, input=b""
    )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-800:]
    return log


@pytest.fixture(scope="module")
def papers_tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    done = python("-m", "epigap", "reproduce", "--out", folder / "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    return {path.stem: path.read_text(encoding="utf-8") for path in folder.rglob("*.tex")}


def test_a_small_table_is_one_plain_tabular():
    assert latex(pd.DataFrame({"β": [0.5], "name": ["a--b"]})).splitlines() == [
        r"\begin{tabular}{@{}rl@{}}",
        r"\hline",
        r"$\beta$ & name \\",
        r"\hline",
        r"0.500000 & a-{}-b \\",
        r"\hline",
        r"\end{tabular}",
    ]


@pytest.mark.latex
@pytest.mark.parametrize("size", SIZES)
def test_the_papers_tables_fit_with_no_package(papers_tables, size, tmp_path):
    assert {"table1", "table2", "table3", "table4"} <= set(papers_tables)
    assert "Overfull" not in compiled(papers_tables.values(), size, tmp_path)


@pytest.mark.latex
@pytest.mark.parametrize("size", SIZES)
def test_no_row_falls_off_the_page(size, tmp_path):
    tables = [
        latex(pd.DataFrame({"text": ["many words " * words] * rows}))
        for rows in (1, 2, 4, 7, 11, 34, 35, 100)
        for words in (1, 3, 5, 9, 20)
    ]
    assert "Overfull" not in compiled(tables, size, tmp_path, r"\usepackage{longtable}")


@pytest.mark.latex
def test_any_label_compiles(tmp_path):
    tables = [latex(pd.DataFrame({label: [label]})) for label in LABELS]
    tables += [latex(SUMMARY, headings=HEADINGS), latex(GAPS[:0])]
    assert "Missing character" not in compiled(tables, "10pt", tmp_path, r"\tracingonline=1")
