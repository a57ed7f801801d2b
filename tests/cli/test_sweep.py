"""Sweeps. Most tests stand a function in for the kernel, since each kernel takes seconds."""

import nbformat
import pandas as pd
import pytest
from distributed import LocalCluster
from nbformat import v4

from epigap.cli import main
from epigap.data import read_counts
from epigap.runner import sweep
from epigap.runner.execute import Run
from epigap.studies import load_datasets
from tests.helpers import snapshot, write_notebook

PARAMETERS = "x = 1\ncounts: list[int] = [1, 1]"
SWEEP = ["sweep", "toy.ipynb", "--out", "out", "--jobs", "1"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook(tmp_path / "toy.ipynb", parameters=PARAMETERS)
    return tmp_path


class Kernel:
    """Saves tables that hold `data`, unless `trouble` has an error for this value of x."""

    def __init__(self):
        self.ran, self.data, self.trouble, self.tables = [], 7, {}, {}
        self.printed = ""

    def __call__(self, name, notebook, parameters):
        self.ran.append(x := parameters["x"])
        error = self.trouble.get(str(x), "")
        if error is KeyboardInterrupt:
            raise error
        tables = self.tables.get(str(x), ["t"])
        files = {f"tables/{table}.csv": f"{table}\n{self.data}\n".encode() for table in tables}
        contents = [{"kind": "tables", "name": table, "columns": {}} for table in tables]
        cell = v4.new_code_cell(outputs=[v4.new_output("stream", text=self.printed)])
        executed = nbformat.writes(v4.new_notebook(cells=[cell])).encode()
        return Run(name, executed, files, contents, error, {})


@pytest.fixture
def kernel(monkeypatch):
    monkeypatch.setattr(sweep, "execute", kernel := Kernel())
    monkeypatch.setattr("epigap.runner.sweep_page.MAX_MEASURES", 0)  # drawing is slow too
    return kernel


def results():
    return pd.read_csv("out/results.csv").to_numpy().tolist()


def test_a_real_sweep_on_a_dask_cluster(folder, capsys):
    (folder / "trees.csv").write_text("site,oak,canopy\nnorth,3,70\n")
    source = (
        "from epigap.data import read_counts; read_counts('trees.csv')\n"
        "import pandas as pd; from epigap.notebook import show_table\n"
        "show_table(pd.DataFrame({'year': ['2020'], 'total': [x * sum(counts)]}), 'result')"
    )
    write_notebook(folder / "toy.ipynb", source, parameters=PARAMETERS)
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=1, threads_per_worker=2, protocol="tcp", **options) as cluster:
        grid = ["-g", "x", "2", "-g", "counts", "[9,1],[5,0]"]
        assert main([*SWEEP, *grid, "--dask", cluster.scheduler_address]) == 0
        states = [finish for _, _, finish, *_ in cluster.scheduler.transition_log]
    assert [s for s in states if s in ("processing", "memory")] == ["processing", "memory"] * 2
    assert results() == [[2, "[9, 1]", 2020, 20], [2, "[5, 0]", 2020, 10]]
    page = (folder / "out/report.html").read_text("utf-8")
    assert "total against x" in page
    assert "year against" not in page
    assert page.count("canopy") == capsys.readouterr().err.count("canopy") == 1


def test_each_reading_is_shown_once_even_if_its_points_are_kept(kernel, folder, capsys):
    (folder / "trees.csv").write_text("site,oak,canopy\nnorth,3,70\n")
    read_counts("trees.csv")
    (folder / "plots.csv").write_text("slope,kind\n" + "1.5,wet\n2.5,dry\n" * 10)
    load_datasets(file="plots.csv", target="kind")
    kernel.printed = capsys.readouterr().err + "Something else\n"
    for _ in range(2):
        assert main([*SWEEP, "-g", "x", "1,2", "--resume"]) == 0
        for shown in (capsys.readouterr().err, (folder / "out/report.html").read_text("utf-8")):
            assert [shown.count(word) for word in ("canopy", "slope", "Something")] == [1, 1, 0]
    assert kernel.ran == [1, 2]


def test_a_real_question_stops_the_sweep_with_an_answer_to_paste(folder, capsys):
    (folder / "trees.csv").write_text("year,oak,ash\n2019,4,5\n2020,9,1\n")
    command = ["sweep", "your_counts", "-p", "file", "trees.csv", "--out", "out", "--jobs", "1"]
    assert main([*command, "-g", "k", "3,4,5"]) == 2
    assert capsys.readouterr().err.count("""-p read_options '{"label_columns": ["year"]}'""") == 1
    assert len(list(folder.glob("out/points/*/run.json"))) == 1


@pytest.mark.parametrize(
    ("values", "error", "status"),
    [
        ("1,2", "Doubt: a.csv: it is empty", 2),
        ("1,2", "Doubt: a.csv: x is 1, but it lists 2 classes", 1),
        ("1,2", "Doubt: 1.csv: it is empty", 1),
        ("one,two", "Doubt: a.csv: it is empty", 1),
    ],
)
def test_a_file_stops_the_sweep_unless_the_point_may_be_why(values, error, status, kernel, folder):
    write_notebook(folder / "toy.ipynb", parameters="x = None\nfile = 'data/a.csv'")
    kernel.trouble = {values.split(",")[0]: f"toy.ipynb, cell [2] (x): {error}"}
    assert main([*SWEEP, "-g", "x", values]) == status
    assert (folder / "out/results.csv").exists() == (status == 1)


def test_a_wrong_table_stops_at_the_first_point_which_is_kept(kernel, folder, capsys):
    write_notebook(folder / "toy.ipynb", 'units = ["H", "tt"]', parameters=PARAMETERS)
    assert main([*SWEEP, "-g", "x", "1,2,3", "--table", "tt"]) == 2
    assert "did you mean 't'" in capsys.readouterr().err
    assert main([*SWEEP, "-g", "x", "1,2,3", "--table", "t", "--resume"]) == 0
    assert "kept 1 of 3" in capsys.readouterr().err


def test_a_repeated_sweep_runs_every_point(kernel):
    assert main([*SWEEP, "-g", "x", "1,2"]) == 0
    kernel.data = 8
    assert main([*SWEEP, "-g", "x", "1,2"]) == 0
    assert results() == [[1, 8], [2, 8]]


def test_a_failing_point_loses_no_other_and_resuming_runs_only_it(kernel, folder, capsys):
    kernel.trouble = {"2": "no /home/me/data.csv"}
    assert main([*SWEEP, "-g", "x", "1:3:3"]) == 1
    assert results() == [[1, 7], [3, 7]]
    assert list(pd.read_csv("out/failures.csv").error) == ["no /home/me/data.csv"]
    page = (folder / "out/report.html").read_text("utf-8")
    assert "x = 2" in page
    assert "/home/me" not in page

    kernel.trouble = {}
    assert main([*SWEEP, "-g", "x", "1:3:3", "--resume"]) == 0
    assert "kept 2 of 3 points" in capsys.readouterr().err
    assert (kernel.ran, results()) == ([1, 2, 3, 2], [[1, 7], [2, 7], [3, 7]])
    assert not (folder / "out/failures.csv").exists()


def test_resuming_an_interrupted_sweep_brings_back_no_point_of_an_earlier_one(kernel):
    assert main([*SWEEP, "-g", "x", "1,2"]) == 0
    kernel.data, kernel.trouble = 8, {"2": KeyboardInterrupt}
    assert main([*SWEEP, "-g", "x", "1,2"]) == 130
    assert results() == [[1, 7], [2, 7]]
    kernel.trouble = {}
    assert main([*SWEEP, "-g", "x", "1,2", "--resume"]) == 0
    assert results() == [[1, 8], [2, 8]]


def test_resuming_keeps_no_point_of_other_code_or_parameters(kernel, folder):
    resume = [*SWEEP, "-g", "x", "1", "--resume"]
    assert main(resume) == main(resume) == 0
    assert len(kernel.ran) == 1
    assert main([*resume, "-p", "counts", "2,2"]) == 0
    write_notebook(folder / "toy.ipynb", "edited = True", parameters=PARAMETERS)
    assert main(resume) == 0
    assert len(kernel.ran) == 3


def test_a_sweep_that_fails_everywhere_leaves_the_earlier_one_whole(kernel, folder):
    assert main([*SWEEP, "-g", "x", "1"]) == 0
    before = snapshot(folder / "out")
    del before[sweep.FINISHED]
    kernel.trouble = {"1": "it failed"}
    assert main([*SWEEP, "-g", "x", "1"]) == 1
    assert snapshot(folder / "out").items() >= before.items()
    assert (folder / "out/failed/failures.csv").exists()


def test_an_edited_point_is_neither_overwritten_nor_gathered(kernel, folder, capsys):
    assert main([*SWEEP, "-g", "x", "1"]) == 0
    next(folder.glob("out/points/*/tables/t.csv")).write_text("t\n9\n")
    assert main([*SWEEP, "-g", "x", "1"]) == main([*SWEEP, "-g", "x", "1", "--resume"]) == 2
    assert "t.csv was edited" in capsys.readouterr().err
    assert kernel.ran == [1]


def test_a_table_that_only_some_points_save_is_gathered_from_those(kernel, folder):
    write_notebook(folder / "toy.ipynb", 'if x > 1: show(x, "other")', parameters=PARAMETERS)
    kernel.tables = {"2": ["other", "t"]}
    assert main([*SWEEP, "-g", "x", "1,2"]) == 0
    assert results() == [[1, 7], [2, 7]]
    assert main([*SWEEP, "-g", "x", "1,2", "--table", "other"]) == 1
    assert results() == [[2, 7]]
    assert "no table 'other'" in pd.read_csv("out/failures.csv").error[0]


@pytest.mark.parametrize(
    ("default", "text", "values"),
    [
        ("1", "-1,1e-9", [-1, 1e-9]),
        ("1.0", "0.1:0.4:4", [0.1, 0.2, 0.3, 0.4]),
        ("1", "1700000000001:1700000000003:3", [1700000000001, 1700000000002, 1700000000003]),
        ("''", "Cooper's hawk,=1+1,12:30:00", ["Cooper's hawk", "=1+1", "12:30:00"]),
        ("[]", "[Cooper's hawk,jay],[owl]", [["Cooper's hawk", "jay"], ["owl"]]),
        ("{}", "{'k': 3},{'k': 4}", [{"k": 3}, {"k": 4}]),
    ],
)
def test_an_axis_has_the_values_that_were_typed(default, text, values, kernel, folder):
    write_notebook(folder / "toy.ipynb", parameters=f"x = {default}")
    assert main([*SWEEP, "-g", "x", text]) == 0
    assert kernel.ran == values
    assert "\n=" not in (folder / "out/results.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("x 0:1:1000000000", "limit"),
        ("x 0:one:3", "START:STOP:COUNT"),
        ("x 1,two", "type"),
        ("counts 9,1", "is a list"),
        ("y 1", "'x'"),
        ("x 1 --jobs 0", "at least 1"),
        ("x 1 --dask nonsense://", "not a scheduler's address"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(grid, message, kernel, capsys):
    assert main([*SWEEP, "-g", *grid.split()]) == 2
    assert message in capsys.readouterr().err
    assert not kernel.ran
