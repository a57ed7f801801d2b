import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import LocalCluster

from epigap.cli import main
from tests.helpers import write_notebook

# Each run leaves a mark, and fails or hangs if a file in the folder says so.
SOURCE = """
import os, pathlib, time
import pandas as pd
from epigap.notebook import show_table
pathlib.Path(f"ran-{x}-{time.time_ns()}").touch()
assert not os.path.exists(f"fail-{x}"), "told to fail"
while os.path.exists(f"hang-{x}"):
    time.sleep(0.1)
show_table(pd.DataFrame({"total": [x * sum(counts)]}), "result")
"""
SWEEP = ["sweep", "toy.ipynb", "--out", "out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook(tmp_path / "toy.ipynb", SOURCE, parameters="x = 1\ncounts: list[int] = [1, 1]")
    return tmp_path


def results():
    return pd.read_csv("out/results.csv").to_numpy().tolist()


def test_a_failing_point_loses_no_other_and_only_it_is_rerun(folder):
    (folder / "fail-2").touch()
    assert main([*SWEEP, "-g", "x", "1:3:3"]) == 1
    assert results() == [[1, 2], [3, 6]]
    assert "told to fail" in pd.read_csv("out/failures.csv").error[0]
    (folder / "fail-2").unlink()
    assert main([*SWEEP, "-g", "x", "1:3:3"]) == 0
    assert results() == [[1, 2], [2, 4], [3, 6]]
    assert len(list(folder.glob("ran-*"))) == 4
    assert not (folder / "out/failures.csv").exists()


def test_an_edited_notebook_is_not_taken_as_done(folder):
    assert main([*SWEEP, "-g", "x", "5"]) == 0
    write_notebook(folder / "toy.ipynb", SOURCE, parameters="x = 1\ncounts = [1, 2]")
    assert main([*SWEEP, "-g", "x", "5"]) == 0
    assert results() == [[5, 15]]


def test_it_resumes_after_an_interrupt(folder):
    (folder / "hang-2").touch()
    words = [*SWEEP, "-g", "x", "1,2", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "epigap", *words],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it
    ) as sweep:
        while sweep.poll() is None and not list(folder.glob("ran-2-*")):
            time.sleep(0.1)
        sweep.send_signal(signal.SIGINT)
        assert sweep.wait(60) == 130
    (folder / "hang-2").unlink()
    assert main(words) == 0
    assert results() == [[1, 2], [2, 4]]
    assert len(list(folder.glob("ran-1-*"))) == 1


def test_the_same_sweep_on_a_dask_cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        grid = ["-g", "x", "2", "-g", "counts", "[9,1],[5,0]"]
        assert main([*SWEEP, *grid, "--dask", cluster.scheduler_address]) == 0
        assert cluster.scheduler.n_tasks >= 2
    assert results() == [[2, "[9, 1]", 20], [2, "[5, 0]", 10]]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("x 0:1:1000000000", "limit"),
        ("x 1,two", "type"),
        ("counts 9,1", "is a list"),
        ("y 1", "'x'"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(grid, message, folder, capsys):
    assert main([*SWEEP, "-g", *grid.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(folder.glob("ran-*"))
