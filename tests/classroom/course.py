"""A tiny course, and a teacher's and students' doings in it."""

import csv
import json

import nbformat
from nbformat import v4

from epigap.classroom.grade import sandbox
from epigap.cli import main
from epigap.runner.notebooks import KERNEL

RIGHT = "def add(x):\n    return x + seed"
TEST = "helper = sum([7])\nassert add(0) == seed\n"
TEST += "# BEGIN HIDDEN TESTS\nassert add(7) == 7 + seed\n# END HIDDEN TESTS"


def skip_probe(monkeypatch):
    """Trying bubblewrap takes most of a regrading's time. Kernels still run in it."""
    monkeypatch.setattr(sandbox, "require_bubblewrap", lambda: None)


def marked(cell, name, points=None, solution=False):
    flags = {"grade": points is not None, "solution": solution, "locked": not solution}
    cell.metadata.nbgrader = {"grade_id": name, "schema_version": 3, "task": False, **flags}
    cell.metadata.nbgrader.update({"points": points} if points else {})
    cell.id = f"cell-{name}"
    return cell


def write_source(folder, solution=RIGHT, name="sums", more=()):
    cells = [
        marked(v4.new_code_cell("seed: int = 0", metadata={"tags": ["parameters"]}), "seed"),
        marked(v4.new_code_cell(solution), "add", solution=True),
        marked(v4.new_code_cell(TEST), "check", 2),
        marked(v4.new_markdown_cell("Because."), "why", 3, solution=True),
        *more,
    ]
    (folder / "sources").mkdir(exist_ok=True)
    notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / f"sources/{name}.ipynb")


def make(folder, seed, solution=RIGHT, name="sums", more=()):
    """Release a tiny assignment, and return its student copy."""
    write_source(folder, solution, name, more)
    options = [
        "--sources",
        folder / "sources",
        "--out",
        folder / "out",
        *["--seed", seed] * (seed is not None),
    ]
    if main(["assignments", *map(str, options)]) == 0:
        return json.loads((folder / f"out/release/{name}/{name}.ipynb").read_bytes())


def hand_in(folder, student, copy, answer=RIGHT, change=None, name="sums/sums.ipynb"):
    copy = json.loads(json.dumps(copy))
    copy["cells"][1]["source"] = answer
    if change:
        change(copy["cells"])
    path = folder / "in" / student / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(copy), encoding="utf-8")
    return path


def grade(folder, *options, source="in", status=0):
    assert main(["grade", str(folder / source), "--out", str(folder / "out"), *options]) == status
    with (folder / "out/grades.csv").open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def by_student(rows):
    return {row["student"]: row for row in rows}


def save(folder, rows, title=""):
    with (folder / "out/grades.csv").open("w", encoding="utf-8", newline="") as table:
        above = [[title], []] if title else []
        csv.writer(table).writerows([*above, rows[0], *(row.values() for row in rows)])


def page_of(folder, student, name="sums"):
    return (folder / "out/feedback" / student / f"{name}.html").read_text(encoding="utf-8")
