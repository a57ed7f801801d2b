import json
import re
import shutil
import zipfile

import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from epigap.cli import main
from epigap.notebook import folders
from epigap.paper import reproduce
from epigap.runner import notebooks
from epigap.runner.execute import execute
from tests.helpers import ROOT, copy_with_a_wrong_gap, python, snapshot, write_notebook

MODELS = "models = eg.paper_models(s, epsilon)\n"


@pytest.fixture(scope="module")
def reproduced(tmp_path_factory):
    """One real run from a wheel, in an empty folder, with a decoy kernel named python3.

    A reader has changed the parameters of Sections 6 and 7, added a model as Section 7 suggests,
    and saved them with another kernel.
    """
    home, empty = tmp_path_factory.mktemp("wheel"), tmp_path_factory.mktemp("empty")
    assert python("-m", "hatchling", "build", "-t", "wheel", "-d", home, cwd=ROOT).returncode == 0
    zipfile.ZipFile(next(home.glob("*.whl"))).extractall(home / "site")
    for path in home.glob("site/epigap/notebooks/paper/0[67]*.ipynb"):
        notebook = notebooks.read(path)
        notebook.metadata.kernelspec.name = "mine"
        for cell in notebook.cells:
            if "parameters" in cell.metadata.get("tags", []):
                cell.source = cell.source.replace("= 1.0", "= 2.0").replace("25", "24")
            cell.source = cell.source.replace(MODELS, f'{MODELS}models["mine"] = eg.IDM(30)\n')
        nbformat.write(notebook, path)
    decoy = home / "jupyter/kernels/python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "decoy"}))
    settings = {"PYTHONPATH": home / "site", "JUPYTER_PATH": home / "jupyter", "MPLBACKEND": "Agg"}
    code = "from epigap.runner.notebooks import NOTEBOOKS; print(NOTEBOOKS)"
    assert python("-c", code, cwd=empty, **settings).stdout.startswith(str(home))
    return python("-m", "epigap", "reproduce", cwd=empty, **settings), empty / "build/reproduce"


def test_the_wheel_reproduces_the_paper(reproduced):
    result, out = reproduced
    assert result.returncode == 0, result.stderr
    assert result.stdout.strip().endswith("1 note, 1 erratum, 0 mismatches")
    assert result.stdout.count("229 of 229 computed, 0 mismatches") == 2
    audit = pd.read_csv(out / "audit.csv", dtype={"printed": str})
    assert set(audit.routes) == {"both pass"}
    remarks = audit[audit.status != "match"]
    assert remarks[["location", "printed"]].values.tolist() == [
        ["Eq. 95", "0.150331"],
        ["Eq. 109", "1.54"],
    ]
    assert len(list(out.glob("notebooks/*.ipynb"))) == 8
    assert len(list(out.glob("tables/table[1-4].*"))) == 12


def test_a_readers_model_joins_the_tables(reproduced):
    assert "mine" in set(pd.read_csv(reproduced[1] / "tables/table3.csv").model)


def test_the_report_stands_alone_and_opens_with_the_verdict(reproduced):
    page = (reproduced[1] / "report.html").read_text(encoding="utf-8")
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    landmarks = ["0 mismatches", "1.713829", "Figure 1.", "Table 3.", "Eq. 169", "numpy"]
    assert sorted(landmarks, key=page.index) == landmarks


def test_the_committed_pictures_look_like_fresh_ones(reproduced):
    for path in reproduced[1].glob("figures/*.png"):
        if path.stem in ("figure1", "examples"):  # they have the reader's model too
            continue
        fresh, committed = Image.open(path), Image.open(ROOT / "figures" / path.name)
        if fresh.info["Software"] != committed.info["Software"]:
            pytest.skip("another matplotlib draws the same numbers differently")
        changed = abs(np.asarray(fresh, int) - np.asarray(committed, int)).max(-1) > 64
        assert changed.mean() < 1e-3, path.name


def test_a_broken_definition_fails_although_the_shortcuts_are_right(tmp_path):
    copy_with_a_wrong_gap(tmp_path, 1 + 1e-9, plain=True)
    shutil.copytree(ROOT / "notebooks/paper", tmp_path / "notebooks/paper")
    result = python("-m", "epigap", "run", "gap", cwd=tmp_path, PYTHONPATH=tmp_path)
    assert result.returncode == 1
    assert "does not hold: the definition gives the table's gaps" in result.stderr


@pytest.mark.parametrize(
    ("source", "error"),
    [("1 / 0", "ZeroDivisionError"), ("raise SystemExit(0)", "SystemExit")],
)
def test_a_failure_is_named_and_leaves_earlier_results_whole(
    source, error, tmp_path, monkeypatch, capsys
):
    write_notebook(tmp_path / "paper/bad.ipynb", source, parameters="x = 1")
    monkeypatch.setattr(notebooks, "NOTEBOOKS", tmp_path)
    monkeypatch.setattr(reproduce, "NOTEBOOKS", {"bad.ipynb": {}})
    out = tmp_path / "out"
    folders.publish(out, {"audit.csv": b"earlier"})
    before = snapshot(out)
    assert main(["reproduce", "--out", str(out)]) == 1
    said = capsys.readouterr().err
    assert f"bad.ipynb, cell [2] ({source}): {error}" in said
    assert before.items() <= snapshot(out).items()
    assert (out / "failed/notebooks/bad.ipynb").exists()


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("04_gap", {"counts": [3, 3], "s": 0, "epsilon": 1}),
        ("06_calibration", {"counts": [9, 1], "s": 20}),
        ("07_examples", {"examples": [[1, 0]], "proportions": [0.25, 0.75], "s": 2}),
    ],
)
def test_other_parameters_run_and_claim_nothing(name, parameters):
    run = execute(name, notebooks.read(ROOT / f"notebooks/paper/{name}.ipynb"), parameters)
    outputs = [cell.get("outputs") for cell in json.loads(run.notebook)["cells"]]
    assert run.error == ""
    assert not re.search("printed|[Ee]rratum", str(outputs))
