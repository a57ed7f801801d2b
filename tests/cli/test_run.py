import json

import pandas as pd
import papermill
import pytest

from epigap.cli import main
from epigap.runner import notebooks
from epigap.runner.parameters import declared
from tests.helpers import python, snapshot, write_notebook


@pytest.mark.parametrize("path", notebooks.shipped(), ids=lambda path: path.stem)
def test_bare_papermill_sees_every_parameter(path):
    assert list(papermill.inspect_notebook(path)) == list(declared(notebooks.read(path)))
    assert notebooks.find(path.stem.lstrip("0123456789_")) == path


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("your_counts -p epsilom 0.2", "did you mean 'epsilon'"),
        ("your_count", "did you mean 'your_counts'"),
        ("your_counts -p s 1 -p s 2", "twice"),
        ("untagged.ipynb -p s 2", "no cell tagged parameters"),
        ("derived.ipynb -p a 2", "b is derived from a"),
    ],
)
def test_a_mistake_stops_the_run_before_it_starts(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_notebook(tmp_path / "untagged.ipynb", "s = 1")
    write_notebook(tmp_path / "derived.ipynb", parameters="a = 1\nb = 2 * a")
    assert main(["run", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "build").exists()


def test_listing_parameters(capsys):
    assert main(["run", "calibration", "--list"]) == 0
    assert "s: float = 1.0  # the IDM's caution" in capsys.readouterr().out


def test_a_run_on_a_file_with_awkward_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my {data}.csv").write_text("site,$\\x$,b_1,<i>\n=a $\\y$ <script>,9,1,0\n")
    (tmp_path / "build/runs/your_counts-1").mkdir(parents=True)
    given = {"file": "my {data}.csv", "epsilon": "1e-1", "read_options": '{"k": 1000}'}
    settings = [word for name, text in given.items() for word in ("-p", name, text)]
    assert main(["run", "your_counts", *settings]) == 0
    out = tmp_path / "build/runs/your_counts-2"
    record = json.loads((out / "run.json").read_bytes())
    assert record["parameters"] == given | {"epsilon": 0.1, "read_options": {"k": 1000}}
    assert "numpy" in record["versions"]
    assert set(pd.read_csv(out / "tables/gaps.csv").K) == {1000}
    assert "\n'=a" in (out / "tables/gaps.csv").read_text("utf-8")
    assert ">=a $\\\\y$ &lt;script&gt;" in (out / "your_counts.ipynb").read_text("utf-8")


def test_init_overwrites_nothing_and_its_copies_run_under_bare_papermill(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / "explore/maps.ipynb").write_text("my edits")
    before = snapshot(tmp_path)
    assert main(["init", str(tmp_path)]) == 0
    assert snapshot(tmp_path) == before
    assert len(before) == len(notebooks.shipped())
    result = python("-m", "papermill", "paper/00_start.ipynb", "-", "-p", "s", "2", cwd=tmp_path)
    assert "0.248953" in result.stdout
