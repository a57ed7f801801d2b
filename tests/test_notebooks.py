"""The committed notebooks and figures are current, and the checks on them bite."""

import copy
import re
import shutil

import nbformat
import pandas as pd
import pytest

from epigap.cli.refresh import refresh
from epigap.notebook.formats import fingerprint
from epigap.notebook.plotted import UNREAD
from epigap.runner import notebooks
from tests.helpers import ROOT, copy_with_a_wrong_gap, python, snapshot, write_notebook
from tests.plugin import holes

FIGURES = ROOT / "figures"
# nbval checks each of these against a fresh run, so the files in figures/ must carry them too.
STAMPS = [
    found
    for path in notebooks.shipped()
    for found in re.findall(r"<Figure ([\w-]+): numbers (\w+)>", path.read_text(encoding="utf-8"))
]


def stale_files(folder, name, stamp):
    numbers = pd.read_csv(folder / f"{name}.csv")
    stale = [] if fingerprint(numbers) == stamp else ["csv"]
    return stale + [
        k for k in ("png", "pdf") if stamp.encode() not in (folder / f"{name}.{k}").read_bytes()
    ]


@pytest.mark.parametrize(("name", "stamp"), STAMPS)
def test_a_committed_figure_is_the_one_its_notebook_draws(name, stamp):
    assert stale_files(FIGURES, name, stamp) == []


def test_each_figure_has_one_notebook():
    assert sorted(name for name, _ in STAMPS) == sorted({path.stem for path in FIGURES.iterdir()})


def test_a_stale_figure_is_caught(tmp_path):
    text = (FIGURES / "figure1.csv").read_text(encoding="utf-8")
    (tmp_path / "figure1.csv").write_text(text.replace("0.482685", "0.482686"), encoding="utf-8")
    shutil.copy(FIGURES / "calibration.png", tmp_path / "figure1.png")
    shutil.copy(FIGURES / "figure1.pdf", tmp_path)
    assert stale_files(tmp_path, "figure1", dict(STAMPS)["figure1"]) == ["csv", "png"]


@pytest.mark.parametrize("path", notebooks.shipped(), ids=lambda path: path.stem)
def test_a_committed_notebook_is_tidy_and_parameterized(path):
    notebook = notebooks.read(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert code[0].metadata.tags == ["parameters"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert notebooks.tidy(notebook) == path.read_bytes()
    for cell in notebook.cells:
        for link in re.findall(r"\]\(([^)#:]+)[)#]", cell.source):
            assert (path.parent / link).exists()


def nbval(path, **environment):
    options = [
        "--nbval",
        "--nbval-current-env",
        "-p",
        "tests.plugin",
        "-p",
        "no:cacheprovider",
        "-x",
    ]
    return python("-m", "pytest", *options, path, cwd=path.parent, **environment)


def test_nbval_catches_a_gap_wrong_in_the_eighth_digit(tmp_path):
    copy_with_a_wrong_gap(tmp_path / "wrong", 1 + 1e-8)
    (tmp_path / "wrong/tests").symlink_to(ROOT / "tests")
    page = shutil.copy(notebooks.shipped("paper")[0], tmp_path / "page.ipynb")
    result = nbval(page, PYTHONPATH=tmp_path / "wrong")
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout


def test_nbval_compares_a_figures_caption_but_not_its_pixels(tmp_path):
    notebook = notebooks.read(notebooks.find("explorer"))
    (drawing,) = [cell for cell in notebook.cells if cell.get("outputs")]
    page = drawing.outputs[0].data["text/html"]
    notebook.cells.remove(drawing)
    for old, new in [("base64,i", "base64,x"), ("<em>", "<em>x")]:
        assert old in page
        drawing.outputs[0].data["text/html"] = page.replace(old, new)
        notebook.cells.append(copy.deepcopy(drawing))
    notebook.cells[-1].id = "another"
    nbformat.write(notebook, tmp_path / "page.ipynb")
    result = nbval(tmp_path / "page.ipynb", PYTHONPATH=ROOT)
    assert "1 failed, 2 passed" in result.stdout
    assert "page.ipynb::Cell 2" in result.stdout


def test_a_cell_with_no_stored_run_is_a_hole():
    (found,) = holes(nbformat.v4.new_code_cell("1 + 1"))
    assert "no stored run" in found


@pytest.mark.parametrize(
    ("source", "data", "hole"),
    [
        ("x  # NBVAL_IGNORE_OUTPUT", {}, "opts out"),
        ("x", {"text/plain": "array([0, 1, ..., 9])"}, "truncated"),
        ("x", {"image/png": "", "text/plain": "<Figure size 640x480>"}, "show_figure"),
        ("x", {"image/jpeg": "", "text/plain": "some numbers"}, "show_figure"),
        ("x", {"text/plain": f"a Gauge {UNREAD}"}, "no digest"),
    ],
)
def test_other_holes_are_closed(source, data, hole):
    outputs = [nbformat.v4.new_output("display_data", data)]
    (found,) = holes(nbformat.v4.new_code_cell(source, execution_count=1, outputs=outputs))
    assert hole in found


def test_refreshing_twice_changes_nothing_and_a_failure_changes_nothing(tmp_path):
    source = (
        "import ipywidgets; from epigap import notebook, plots\n"
        "notebook.show_figure(plots.intervals([9, 1]), 'bars'); ipywidgets.IntSlider()"
    )
    page = write_notebook(tmp_path / "page.ipynb", source)
    assert refresh([page], tmp_path / "figures") == 0
    first = snapshot(tmp_path)
    assert refresh([page], tmp_path / "figures") == 0
    assert snapshot(tmp_path) == first
    assert "figures/bars.pdf" in first

    broken = write_notebook(tmp_path / "broken.ipynb", "1 / 0")
    before = snapshot(tmp_path)
    assert refresh([broken], tmp_path / "figures") == 1
    assert snapshot(tmp_path) == before
