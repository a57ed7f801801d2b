"""The notebooks that `epigap init` copied: every release's open, and the last release's run."""

import pytest
from matplotlib import pyplot as plt

from epigap.cli import main
from tests.released.questions import code_cells, defaults
from tests.released.stored import LAST, RELEASES, files_of, unpack
from tests.released.upgrades import upgraded

NOTEBOOKS = files_of(f"{LAST}/notebooks")
FEW = {"datasets": ["iris", "wine"], "max_rows": 60, "folds": 2, "repeats": 1, "n_jobs": 1}
SMALL = {
    "studies/error_flags.ipynb": FEW,
    "studies/noisy_trees.ipynb": FEW | {"alphas": [0, 0.02], "s_values": [1]},
    "studies/many_classes.ipynb": {"K": 100, "word_lengths": [4], "samples": 3, "n_jobs": 1},
    "studies/unseen_classes.ipynb": FEW | {"trees": 5, "networks": 2},
    "studies/caution.ipynb": {"vocabularies": [100], "word_lengths": [3], "sizes": [10, 100]},
    "explore/beyond_the_paper.ipynb": {"largest_N": 4},
    "explore/maps.ipynb": {"N": 8},
}


@pytest.mark.parametrize("release", RELEASES)
def test_a_copied_notebook_opens_with_its_parameters(release, tmp_path, capsys):
    unpack(f"{release}/notebooks", tmp_path)
    for path in tmp_path.rglob("*.ipynb"):
        assert main(["run", str(path), "--list"]) == 0
        listed = [line.partition(":")[0] for line in capsys.readouterr().out.splitlines()]
        assert listed == list(defaults(path.read_bytes()))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_copied_notebook_runs(name, tmp_path, monkeypatch, capsys):
    parameters, *cells = code_cells(upgraded(name, NOTEBOOKS[name]))
    monkeypatch.chdir(tmp_path)
    # Drawing is most of the time, and nbval does it for the present notebooks.
    monkeypatch.setattr(plt.Figure, "savefig", lambda *_, **__: None)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    variables = {"__name__": "__main__", "display": print}
    exec(parameters, variables)
    variables |= SMALL.get(name, {})
    for cell in cells:
        exec(cell, variables)
    assert "✗" not in capsys.readouterr().out
