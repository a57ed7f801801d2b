"""The notebooks that `epigap init` copied: all open and import, and the last release's run."""

import ast

import pytest
from matplotlib import pyplot as plt

from epigap.cli import main
from tests.released.questions import code_cells, defaults
from tests.released.stored import LAST, RELEASES, files_of, stored, unpack
from tests.released.upgrades import upgraded

NOTEBOOKS = [(LAST, name) for name in files_of(f"{LAST}/notebooks")]
# These two import from epigap.studies what now lives in epigap.learn.
NOTEBOOKS += [("d20f6b0", f"studies/{name}.ipynb") for name in ("error_flags", "noisy_trees")]
FEW = {"datasets": ["iris"], "max_rows": 60, "folds": 2, "repeats": 1, "n_jobs": 1}
ONE_POPULATION = {"vocabularies": [], "word_lengths": [], "datasets": ["iris"], "sizes": [10, 30]}
SMALL = {
    "studies/error_flags.ipynb": FEW,
    "studies/noisy_trees.ipynb": FEW | {"alphas": [0, 0.02], "s_values": [1]},
    "studies/many_classes.ipynb": {"exponents": [], "word_lengths": [4], "samples": 3, "n_jobs": 1},
    "studies/unseen_classes.ipynb": FEW | {"trees": 2, "networks": 2},
    "studies/caution.ipynb": ONE_POPULATION | {"control_classes": []},
    "studies/error_bars.ipynb": ONE_POPULATION | {"examples": [], "samples": 5, "trials": 5},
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


@pytest.mark.parametrize("release", RELEASES)
def test_every_import_of_a_copied_notebook_works(release):
    statements = {
        ast.unparse(node)
        for notebook in files_of(f"{release}/notebooks").values()
        for node in ast.walk(ast.parse("\n".join(code_cells(notebook))))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert "import epigap as eg" in statements
    for statement in statements:
        exec(statement, {})


@pytest.mark.parametrize(("release", "name"), NOTEBOOKS)
def test_a_copied_notebook_runs(release, name, tmp_path, monkeypatch, capsys):
    parameters, *cells = code_cells(upgraded(name, stored(f"{release}/notebooks", name)))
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
