import json
import shutil

import nbformat
import pytest
from nbformat import v4

from epigap import InputError
from epigap.classroom.course.releases import current_seed, instructor_copy, issued
from epigap.runner.notebooks import KERNEL, read
from tests.classroom.course import grade, hand_in, make, marked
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
    test = "import tool\nn = int(open('data/birds.csv').read())\n# BEGIN HIDDEN TESTS\n"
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


def test_a_test_that_ends_with_a_stray_number_is_refused(tmp_path, capsys):
    stray = marked(v4.new_code_cell("add(0.22)"), "stray", 1)
    assert make(tmp_path, 0, more=[stray]) is None
    error = capsys.readouterr().err
    assert "cell 5 (id 'stray', starting 'add(0.22)'): its last line gives 0.22" in error
    assert not (tmp_path / "out/release").exists()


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
    assert (len(release.files), release.handed_out) == (3, ["birds.csv"])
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
