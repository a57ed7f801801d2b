"""What a reader sees in the notebooks: links, captions, and words that suit the parameters."""

import re
from functools import cache
from html import unescape

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

import epigap as eg
from epigap.runner import markup, notebooks

DIGEST = r"numbers [0-9a-f]{12}"


def prose(path):
    return "\n\n".join(c.source for c in notebooks.read(path).cells if c.cell_type == "markdown")


@cache
def anchors(path):
    """JupyterLab names a heading by its text, with hyphens for spaces."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", markup.prose(prose(path)))
    return [unescape(re.sub("<.*?>", "", heading)).replace(" ", "-") for heading in headings]


def test_a_link_leads_to_one_heading():
    for path in notebooks.shipped():
        for target, anchor in re.findall(r"\]\(([^)#:]+\.ipynb)#([^)]+)\)", prose(path)):
            assert anchors(path.parent / target).count(anchor) == 1, (path, anchor)
            assert anchor.isascii()  # JupyterLab stays at the top for any other


def test_the_start_page_reaches_every_notebook_and_the_place_of_every_table_and_figure():
    start = prose(notebooks.find("start"))
    for path in notebooks.shipped("[pes]*"):
        assert path.name in start or path.stem == "00_start"
    for name in ["Figure 1", "Table 1", "Table 2", "Table 3", "Table 4"]:
        assert re.search(rf"{name}\*\*\]\(\w+\.ipynb#[^)]*{name.replace(' ', '-')}\)", start)


@pytest.mark.parametrize("path", notebooks.shipped("[pes]*"), ids=lambda path: path.stem)
def test_figures_have_captions_and_no_digest_shows(path):
    for output in (out for cell in notebooks.read(path).cells for out in cell.get("outputs", [])):
        data = output.get("data", {})
        seen = data.get("text/html") or data.get("text/plain") or output.get("text", "")
        assert not re.search(DIGEST, seen)
        if data.get("text/plain", "").startswith("<Figure "):
            assert re.search(r'<img alt="([^"]{20,})".*<figcaption><em>\1</em>', seen)


def mixing(counts):
    """A model whose set is not intervals: up to a fifth of each class may move to the next."""
    p = eg.empirical(counts)
    return eg.Hull(np.stack([p, 0.8 * p + 0.2 * np.roll(p, 1, -1)], -2))


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a notebook's code with other parameters and (old, new) edits; return what it printed."""
    monkeypatch.setattr(plt.Figure, "savefig", lambda *_, **__: None)  # it is most of the time

    def printed(name, *edits, **values):
        cells = notebooks.read(notebooks.find(name)).cells
        parameters, *code = (cell.source for cell in cells if cell.cell_type == "code")
        for old, new in edits:
            assert any(old in source for source in code), old
            code = [source.replace(old, new) for source in code]
        variables = {"__name__": "__main__", "mixing": mixing}
        exec(parameters, variables)
        assert values.keys() <= variables.keys()
        variables |= values
        for source in code:
            exec(source, variables)
        exec(next(x for x in code if "check_parameters(" in x), variables)  # a reader may do so
        text = capsys.readouterr().out
        assert not re.search(DIGEST, text)
        return text

    yield printed
    plt.close("all")


@pytest.mark.parametrize(
    ("name", "values", "sample"),
    [
        ("background", {"lower": [1 / 3, 2 / 3], "upper": [1 / 3, 2 / 3]}, "[0.3333, 0.6667]"),
        ("models", {"counts": [7, 7, 7], "s": 0, "epsilon": 1}, "(7, 7, 7), with s = 0, ε = 1"),
        ("limits", {"counts": [7, 0], "s": 0, "epsilon": 0}, "(7, 0)"),
        ("calibration", {"counts": [7, 7], "s": 0}, "(7, 7)"),
        ("readings", {"cases": [[7, 7]], "s": 0}, "s = 0"),
        ("beyond_the_paper", {"counts": [7, 7], "s": 0, "largest_N": 2}, "(7, 7)"),
        ("credal_sets", {"counts": [7, 7], "s": 0, "radius": 0}, "radius 0."),
        ("explorer", {"counts": [7, 7], "s": 0, "epsilon": 1}, "(7, 7)"),
        ("in_practice", {"counts": [[7, 7], [1, 0]], "s": 0, "seed": 1}, "s = 0"),
        ("maps", {"N": 1, "s": 0, "epsilon": 0}, "s = 0, ε = 0"),
        ("new_model", {"counts": [7, 1], "z": 0, "s": 0, "epsilon": 1}, "(7, 1)"),
        ("your_counts", {"counts": [[7, 7], [7, 7]], "s": 0, "epsilon": 0}, "(7, 7)"),
    ],
)
def test_with_other_parameters_a_notebook_runs_and_names_its_sample(run, name, values, sample):
    assert re.search(rf"<Figure \w+> .*{re.escape(sample)}", run(name, **values))


@pytest.mark.parametrize(
    ("values", "claims"),
    [
        ({}, ["H is the same", "IDM gap falls", "contamination gap is the same"]),
        ({"s": 0}, ["IDM gap is the same in every row: 0.000000", "A-NPI-M gap falls"]),
        ({"scenario": [[5, 5], [9, 1], [7, 3]]}, ["H goes both up and down"]),
        ({"scenario": [[50, 50], [9, 1]]}, ["H falls", "contamination gap rises"]),
    ],
)
def test_what_is_said_of_table_2_is_read_from_it(run, values, claims):
    text = run("examples", examples=[[9, 1]], **values)
    assert [claim for claim in claims if claim not in text] == []


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("examples", {"proportions": [80, 20]}, "must sum to 1"),
        ("credal_sets", {"radius": 1.5}, "radius must be .*; got 1.5"),
        ("maps", {"N": -1}, "N must be from 1 to 500"),
        ("beyond_the_paper", {"largest_N": 0}, "largest_N must be at least 1"),
        ("your_counts", {"level": 95}, "level"),
        ("your_counts", {"sample": 2019}, "no sample is labelled '2019'"),
        ("your_counts", {"file": "absent.csv"}, "absent.csv: there is no such file in"),
        ("your_ensemble", {"file": "absent.npy"}, "absent.npy: there is no such file in"),
        ("your_ensemble", {"file": "."}, "it is a folder"),
        ("your_ensemble", {"seed": -1}, "seed must not be negative"),
    ],
)
def test_a_bad_parameter_is_named(run, name, values, cause):
    with pytest.raises(eg.InputError, match=cause):
        run(name, **values)


ADD_A_MODEL = ("eg.paper_models(s, epsilon)", 'eg.paper_models(s, epsilon) | {"mixing": mixing}')
MIXED_GAP = eg.entropy([0.72, 0.26, 0.02]) - eg.entropy([9, 1, 0])  # that of (9, 1, 0)


def test_section_7_takes_a_model_that_is_not_intervals_and_still_matches_the_paper(run):
    text = run("examples", ADD_A_MODEL)
    assert re.search(rf"\(9, 1, 0\) .* {MIXED_GAP:.6f}\n", text)
    assert re.search(rf"\(9, 1\) +mixing +0.325083 +{eg.entropy([0.74, 0.26]):.6f}", text)
    assert "0 errata, 0 mismatches" in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("models", "mixing +1 +0.7200 +0.9000 +0.9000"),
        ("04_gap", f"mixing .* {MIXED_GAP:.6f}"),
        ("limits", f"mixing +{MIXED_GAP:.6f}"),
    ],
)
def test_the_other_sections_take_that_model_too(run, name, expected):
    assert re.search(expected, run(name, ADD_A_MODEL, counts=[9, 1, 0]))


def test_credal_sets_follows_new_names_and_a_center_on_the_edge(run, monkeypatch):
    figures = []
    monkeypatch.setattr(plt.Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    names = [('"a"', '"owl"'), ('"b"', '"hawk"'), ('"c"', '"kite"')]
    text = run("credal_sets", *names, ("(radius)(votes.center)", "(radius)([0.9, 0.1, 0])"))
    assert f"gap {eg.entropy([0.75, 0.125, 0.125]) - eg.entropy([9, 1]):.6f}" in text
    assert "✓ the gap is at least KL" in text
    assert {"owl", "hawk", "kite"} <= {label.get_text() for label in figures[-1].axes[0].texts}


def test_your_ensemble_shows_the_largest_gaps_and_saves_every_row(run, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE", "EPIGAP_OUTPUT"):
        monkeypatch.setenv(variable, str(tmp_path))
    P = np.tile([[0.8, 0.1, 0.1], [0.7, 0.2, 0.1]], (40, 1, 1))
    P[31] = [[1, 0, 0], [0.5, 0.5, 0]]
    np.save(tmp_path / "mine.npy", P)
    text = run("your_ensemble", file="~/mine.npy")
    H = eg.entropy([3, 1])
    assert re.search(rf"largest hull gaps.*\n.*\n +31 +{H:.6f} +{np.log(2) - H:.6f}", text)
    assert list(pd.read_csv(tmp_path / "tables/ensemble.csv").row) == list(range(40))


def test_your_counts_takes_numbers_as_names_and_shows_the_interval(run, tmp_path):
    rows = ["1,2", *["2018,oak"] * 3, *["2019,oak"] * 25, *["2019,ash"] * 5]
    (file := tmp_path / "trees.csv").write_text("\n".join(rows))
    names = {"group_column": 1, "class_column": 2, "unobserved": [7], "sample": 2019}
    text = run("your_counts", file=file, read_options={"header": True}, level=0.9, k=3, **names)
    assert "The credal sets of 2019, where N = 30, K = 3" in text
    low, high = eg.entropy_interval([25, 5, 0], 0.9, k=3)
    assert re.search(rf"(?s)90% confidence.*2019 +{low:.6f} +0.450561 +{high:.6f}", text)


def test_your_counts_gives_proportions_only_what_needs_no_sample_size(run):
    text = run("your_counts", counts=[0.9, 1 - 0.9, 0])
    assert "Most cautious: ε-contamination, on (0.9, 0.1, 0), with a gap of 0.292838." in text
    assert "Proportions have no confidence interval" in text
    assert "IDM" not in text


def test_your_counts_shows_every_sample_and_names_the_most_cautious(run, tmp_path):
    counts = np.random.default_rng(0).integers(20, 90, (100, 3))
    counts[76] = [2, 0, 0]
    labels = pd.Index([f"pond {i}" for i in range(100)], name="site")
    pd.DataFrame(counts, labels, ["oak", "ash", "elm"]).to_csv(file := tmp_path / "ponds.csv")
    text = run("your_counts", file=str(file), k=5)
    # A-NPI-M keeps a half for the oak, and shares a half among four classes.
    assert f"Most cautious: A-NPI-M, on pond 76, with a gap of {np.log(4):.6f}." in text
    assert "ε-contamination in 99, A-NPI-M in 1; a tie in 0" in text
    assert "<Figure your_samples> The gaps of all 100 samples" in text
    assert set(re.findall(r"pond \d+", text)) == set(labels)
