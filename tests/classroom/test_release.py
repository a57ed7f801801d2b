import json
import re
import shutil

import nbformat
import pytest
from nbformat import v4

from epigap import InputError
from epigap.classroom.course.releases import issued
from epigap.classroom.grade import sandbox
from epigap.classroom.release.folders import current_seed, handed_out
from epigap.classroom.release.source import instructor_copy
from epigap.cli import main
from epigap.runner.notebooks import KERNEL, read
from tests.classroom.course import RIGHT, grade, hand_in, make, marked
from tests.helpers import snapshot


def test_the_terms_seed_is_kept_and_nothing_is_released_over_an_edit_or_a_failure(tmp_path, capsys):
    first = make(tmp_path, 2027)
    before = snapshot(tmp_path / "out")
    assert make(tmp_path, None) == first
    assert capsys.readouterr().out.count("Seed: 2027") == 2
    assert make(tmp_path, 1, "def add(x):\n    return 0") is None
    assert snapshot(tmp_path / "out") == before

    path = tmp_path / "out/source/sums/sums.ipynb"
    path.write_text(path.read_text("utf-8").replace("Because.", "My own."), "utf-8")
    assert make(tmp_path, None) is None
    assert "My own" in path.read_text("utf-8")


def test_a_copy_that_jupyter_only_saved_again_is_no_edit(tmp_path):
    make(tmp_path, 1)
    for folder in ("source", "release"):
        notebook = read(path := tmp_path / "out" / folder / "sums/sums.ipynb")
        notebook.metadata.language_info.version = "3.99"
        nbformat.write(notebook, path)
    assert make(tmp_path, 2)


def test_data_files_travel_with_their_assignment(tmp_path):
    files = {"data/birds.csv": "4", "tool.py": "TWO = 2", "key.txt": "8", "data/other.csv": "0"}
    for name, text in files.items():
        (path := tmp_path / "sources" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    test = "import shutil\nopen(shutil.copy('tool.py', 'copy.txt'), 'w')\n"
    test += "import tool\nn = int(open('data/birds.csv').read())\n# BEGIN HIDDEN TESTS\n"
    test += "assert add(n * tool.TWO) == int(open('key.txt').read())\n# END HIDDEN TESTS"
    copy = make(tmp_path, 0, more=[marked(v4.new_code_cell(test), "data", 1)])
    assert set(snapshot(tmp_path / "out/release/sums")) == {
        "sums.ipynb",
        "data/birds.csv",
        "tool.py",
    }
    (tmp_path / "sources/key.txt").write_text("changed since")
    hand_in(tmp_path, "a", copy)
    assert grade(tmp_path)[0]["score"] == "3"


@pytest.mark.parametrize("solution", ["%%writefile out.py\nX = 1", "open('out.py', 'w')"])
def test_a_file_that_the_solution_wrote_is_not_handed_out(tmp_path, capsys, solution):
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources/out.py").write_text("X = 1")
    cells = [marked(v4.new_code_cell(solution), "write", solution=True)]
    assert (
        make(tmp_path, 0, more=[*cells, marked(v4.new_code_cell("import out"), "uses", 1)]) is None
    )
    assert re.search(r"'out.py'.*delete it", capsys.readouterr().err, re.DOTALL)


@pytest.mark.parametrize("code", ["import numpy as np, epigap as eg", "import tool"])
def test_epigap_goes_with_whatever_imports_it(tmp_path, code):
    (tmp_path / "tool.py").write_text("from epigap.classroom import expect\n# epigap.notebook")
    assert "epigap.py" in handed_out(instructor_copy(source(tmp_path, v4.new_code_cell(code)), 0))


def release(folder, sources, *options):
    return main(["assignments", "--sources", str(sources), "--out", str(folder / "out"), *options])


def test_each_cell_that_would_cost_the_teacher_a_mark_is_named(tmp_path, capsys):
    faults = {
        "0.22": "its last line gives a number",
        "22": "its last line gives a number",
        "assert 0, 'No.'": "No.",
        "import os; os._exit(0)": "the kernel died",
    }
    for i, test in enumerate(faults):
        cells = v4.new_markdown_cell("Try."), marked(v4.new_code_cell(test), "check", 1)
        source(tmp_path, *cells).rename(tmp_path / f"a{i}.ipynb")
    assert release(tmp_path, tmp_path) == 1
    error = capsys.readouterr().err
    for i, (test, cause) in enumerate(faults.items()):
        assert f"a{i}, cell 2 (id 'check', starting {test!r}): {cause}" in error
    assert not (tmp_path / "out/release").exists()


@pytest.mark.sandbox
def test_the_teachers_copy_is_tried_in_the_sandbox_if_there_is_one(tmp_path, capsys, monkeypatch):
    (tmp_path / "private").write_text("")
    solution = f"{RIGHT}\nopen({str(tmp_path / 'private')!r}).close()"
    assert make(tmp_path, 0, solution) is None
    assert "cell 2 (id 'add'" in capsys.readouterr().err
    monkeypatch.setattr(sandbox.shutil, "which", lambda _: None)
    assert make(tmp_path, 0, solution)


NBGRADERS_WAYS = [
    "kept = add\ndel add\ntry:\n    twice(1)\nexcept NameError:\n    pass\n"
    "else:\n    raise AssertionError\nfinally:\n    add = kept",
    "assert 'twice' in globals() and 'twice' in dir()",
    "seed = 10\nassert twice(1) == 21",
    "from unittest.mock import patch\nwith patch('__main__.add') as spy:\n    twice(1)\n"
    "assert spy.call_count == 2",
    "import sys\nprint('A warning', file=sys.stderr)\n0.5;",
]


def test_tests_share_one_namespace_with_the_answers_as_in_nbgrader(tmp_path):
    twice = "def twice(x):\n    return add(add(x))"
    cells = [marked(v4.new_code_cell(twice), "twice", solution=True)]
    cells += [marked(v4.new_code_cell(x), f"way-{i}", 1) for i, x in enumerate(NBGRADERS_WAYS)]
    cells += [v4.new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]})]
    cells += [v4.new_code_cell("twice(1)")]
    copy = make(tmp_path, 0, more=cells)
    last = read(tmp_path / "out/source/sums/sums.ipynb").cells[-2]
    assert (last.execution_count, last.outputs[0].data["text/plain"]) == (11, "21")
    hand_in(tmp_path, "a", copy, change=lambda c: c[4].update(source=twice))
    hand_in(tmp_path, "b", copy, change=lambda c: c[4].update(source="twice = lambda x: x + 20"))
    assert [row["score"] for row in grade(tmp_path)] == ["7", "5"]


def test_format_4_4_is_released_and_a_course_that_issued_it_opens(tmp_path):
    def make_old(path, with_ids):
        notebook = json.loads(path.read_bytes()) | {"nbformat_minor": 4}
        for cell in notebook["cells"]:
            if cell["id"] not in with_ids:
                del cell["id"]
        path.write_text(json.dumps(notebook), "utf-8")
        return notebook

    make(tmp_path, 0)
    shutil.rmtree(tmp_path / "out")
    make_old(tmp_path / "sources/sums.ipynb", [])
    assert release(tmp_path, tmp_path / "sources") == 0
    copy = tmp_path / "out/release/sums/sums.ipynb"
    assert read(copy).nbformat_minor == 5
    make_old(*tmp_path.glob("out/issued/sums/*.ipynb"), ["release"])  # as it used to be stored
    hand_in(tmp_path, "a", make_old(copy, ["release"]))
    assert grade(tmp_path)[0]["score"] == "2"


def test_only_students_get_the_file_that_stands_in_for_epigap(tmp_path):
    make(tmp_path, 0, more=[v4.new_code_cell("import epigap as eg")])
    assert [x for x in snapshot(tmp_path / "out") if ".py" in x] == ["release/sums/epigap.py"]


def test_an_autotest_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"cell 1 .* would pass any answer"):
        instructor_copy(source(tmp_path, marked(v4.new_code_cell("### AUTOTEST f(1)"), "a", 1)), 0)


def source(folder, *cells):
    notebook = v4.new_notebook(cells=list(cells), metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / "mine.ipynb")
    return folder / "mine.ipynb"


@pytest.mark.parametrize(
    ("line", "tags"), [("seed = 0", []), ("seed = 1 + 1", ["parameters"]), ("", [])]
)
def test_a_source_that_cannot_take_the_seed(tmp_path, line, tags):
    with pytest.raises(InputError, match="tagged parameters"):
        instructor_copy(source(tmp_path, v4.new_code_cell(line, metadata={"tags": tags})), 2027)


def test_no_file_or_picture_of_a_solution_reaches_a_student(tmp_path):
    for name in ("model.py", "notes.md", "birds.csv"):
        (tmp_path / name).write_text("")
    code = v4.new_code_cell("import model\nanswer = model.count('birds.csv')")
    text = v4.new_markdown_cell("See notes.md, and ![](attachment:answer.png)")
    text.attachments = {"answer.png": {"image/png": "AAAA"}}
    cells = [marked(cell, cell.cell_type, 1, solution=True) for cell in (code, text)]
    release = instructor_copy(source(tmp_path, *cells), 0)
    assert (len(release.files), list(handed_out(release))) == (3, ["birds.csv"])
    assert "AAAA" not in json.dumps(release.student)


@pytest.mark.parametrize("marker", ["HIDDEN TEST", "hidden tests", "SOLUTIOn"])
def test_a_misspelt_marker_is_refused(tmp_path, marker):
    cell = marked(v4.new_code_cell(f"# BEGIN {marker}\nassert 1\n# END {marker}"), "check", 1)
    with pytest.raises(InputError, match=r"cell 1 .* not an exact marker"):
        instructor_copy(source(tmp_path, cell), 0)


@pytest.mark.parametrize("name", ["has space", "first"])
def test_a_bad_cell_id_is_named(tmp_path, name):
    cells = [marked(v4.new_code_cell(f"x = {i}"), f"c{i}") for i in range(3)]
    cells[0].metadata.nbgrader.grade_id, cells[1].metadata.nbgrader.grade_id = "first", name
    with pytest.raises(InputError, match=rf"cell 2 \(id '{name}', starting 'x = 1'\)"):
        instructor_copy(source(tmp_path, *cells), 0)


def test_a_cell_that_jupyter_would_refuse_is_named(tmp_path):
    notebook = v4.new_notebook(cells=[v4.new_code_cell(), v4.new_markdown_cell()])
    notebook.cells[1].id = "my answer"
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook), "utf-8")
    with pytest.raises(InputError, match="cell 2, id: 'my answer'"):
        read(tmp_path / "a.ipynb")


def test_issued_alone_keeps_the_seed_and_a_slip_in_it_is_named(tmp_path):
    make(tmp_path, 2027)
    out = tmp_path / "out"
    (out / "releases.txt").unlink()
    assert current_seed(out) == 2027
    (path,) = out.glob("issued/sums/*.ipynb")
    shutil.copy(path, path.with_stem("5-0123abcd"))
    with pytest.raises(InputError, match=r"\[5, 2027\]: name the seed"):
        current_seed(out)
    path.write_text(path.read_text("utf-8").replace("# END HIDDEN TESTS", ""), "utf-8")
    with pytest.raises(InputError, match=rf"{path.name}, cell 3 \(id 'check'"):
        issued(out)


@pytest.mark.parametrize(
    ("questions", "titles"),
    [
        (["# Sums\n## A\n### Hint", "## B\n### Hint"], ["A", "B"]),
        (["# Sums\n## A\n### Hint"], ["A"]),
        (["## A\n```python\n# an example\n```", "## B\n\n    # indented"], ["A", "B"]),
        (["First", "Second", "## Last"], ["the notebook", "the notebook", "Last"]),
    ],
)
def test_an_answer_has_its_tasks_heading(tmp_path, questions, titles):
    cells = []
    for i, question in enumerate(questions):
        answer = marked(v4.new_code_cell(), f"answer-{i}", solution=True)
        cells += [v4.new_markdown_cell(question), answer]
    assert instructor_copy(source(tmp_path, *cells), 0).titles[1::2] == titles
