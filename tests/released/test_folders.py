"""`run` and `sweep` go on working in the folders that a release wrote."""

import json
from pathlib import Path

import pytest

from epigap.cli import main
from tests.helpers import snapshot
from tests.released.stored import RELEASES, stored, unpack


@pytest.mark.parametrize("release", RELEASES)
def test_a_new_run_replaces_a_results_folder_but_not_an_edited_one(release, tmp_path):
    unpack(f"{release}/results", tmp_path)
    out, table = tmp_path / "results", tmp_path / "results/tables/first.csv"
    command = ["run", str(tmp_path / "mine/tiny.ipynb"), "-p", "name", "second", "--out", str(out)]
    (out / "notes.txt").write_text("mine")
    table.write_text("edited")
    before = snapshot(out)
    assert main(command) == 2
    assert snapshot(out) == before

    table.write_bytes(stored(f"{release}/results", "results/tables/first.csv"))
    assert main(command) == 0
    assert {path.stem for path in (out / "tables").iterdir()} == {"second"}
    assert (out / "notes.txt").read_text() == "mine"
    record = json.loads((out / "run.json").read_bytes())
    assert record["parameters"] == {"name": "second"}
    assert record.keys() >= json.loads(before["run.json"]).keys() - {"notes"}


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_sweep_goes_on_in_its_folder(release, tmp_path, monkeypatch):
    unpack(f"{release}/results", tmp_path)
    monkeypatch.chdir(tmp_path)
    before = snapshot(Path("sweep"))
    Path("sweep/results.csv").unlink()
    grid = ["-g", "name", "first"]
    assert main(["sweep", "mine/tiny.ipynb", *grid, "--resume", "--out", "sweep"]) == 0
    del before["report.html"], before[".epigap-files"]
    assert snapshot(Path("sweep")).items() >= before.items()
