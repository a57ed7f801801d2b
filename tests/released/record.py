"""Store what a release offers and writes. Run it with that release's code: see README.md."""

import contextlib
import csv
import inspect
import json
import pickle
import pkgutil
import re
import sys
import tempfile
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

import epigap as eg
from epigap import cli
from epigap.learn import CredalTreeClassifier
from tests.helpers import ROOT
from tests.released.questions import ask_model, ask_set, ask_tree, defaults, flags
from tests.released.stored import stored
from tests.test_manual import BLOCK

PACKAGES = ["", ".plots", ".notebook", ".data", ".learn", ".studies", ".classroom", ".paper"]


def run(*words):
    assert cli.main(list(words)) == 0, words


def arguments(thing):
    """[name, kind] or [name, kind, default] for each; None for a constant, property or error."""
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return None
    return [
        [p.name, p.kind.name] if p.default is p.empty else [p.name, p.kind.name, repr(p.default)]
        for p in inspect.signature(thing).parameters.values()
    ]


def own_methods(thing):
    """A class's public methods and properties, without those that scikit-learn gives it."""
    for name, member in inspect.getmembers(thing) if inspect.isclass(thing) else ():
        function = member.fget if isinstance(member, property) else member
        if not name.startswith("_") and getattr(function, "__module__", "").startswith("epigap"):
            yield name


def public_names():
    """Each package's exports, with their own methods."""
    for package in PACKAGES:
        module = import_module(f"epigap{package}")
        for name in module.__all__:
            yield f"{module.__name__}:{name}"
            for method in own_methods(getattr(module, name)):
                yield f"{module.__name__}:{name}.{method}"


def documented_names():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    prose = "\n".join(page.read_text("utf-8") for page in pages if page.stem != "development")
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", prose))
    words = set(re.findall(r"\w+", code))
    return [name for name in public_names() if re.split("[:.]", name)[-1] in words]


def interface(notebooks):
    """As JSON, with one entry to a line."""
    names = documented_names()
    parts = {
        "names": {name: arguments(pkgutil.resolve_name(name)) for name in names},
        "flags": {command: flags(command) for command in cli.COMMANDS},
        "parameters": {name: defaults(notebook) for name, notebook in notebooks.items()},
    }
    blocks = []
    for title, entries in parts.items():
        lines = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in entries.items())
        blocks.append(f' "{title}": {{\n{lines}\n }}')
    return "{\n" + ",\n".join(blocks) + "\n}\n"


def copied_notebooks():
    run("init", "copies")
    files = {}
    for path in sorted(Path("copies").rglob("*.ipynb")):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
        files[path.relative_to("copies").as_posix()] = json.dumps(notebook, indent=1).encode()
    return files


def pickles():
    rng = np.random.default_rng(0)
    members = rng.dirichlet([4, 2, 1, 1], (3, 5))
    lower, upper = [0.45, 0.2, 0.05, 0], [0.9, 0.35, 0.3, 0.1]
    votes = {("oak",): 6, ("elm",): 1, ("oak", "elm"): 2, ("elm", "ash"): 1}
    sets = {
        "intervals": eg.Intervals(lower, upper),
        "intervals_with_center": eg.Intervals(lower, upper, center=[0.7, 0.2, 0.1, 0]),
        "intervals_batch": eg.IDM(1)([[25, 5, 0, 0], [9, 1, 1, 0]]),
        "hull": eg.Hull(members[0]),
        "hull_batch": eg.Hull(members),
        "hull_batch_float32": eg.Hull(members.swapaxes(0, 1).astype(np.float32), axis=0),
        "hull_from_a_batch": eg.Hull(members)[1],
        # Too large to copy, so it keeps other fields. Its rows repeat, so it zips to little.
        "hull_batch_large": eg.Hull(np.tile(members[0].astype(np.float32), (210_000, 1, 1))),
        "belief": eg.Belief(votes, classes=["oak", "elm", "ash", "yew"]),
        "belief_batch": eg.Belief({(0,): [6, 1], (0, 1): [2, 2], (1, 2): [1, 5]}, classes=3),
        "intervals_named": eg.IDM(1)({"oak": 25, "ash": 5, "elm": 0}),
        "hull_named": eg.Hull(pd.DataFrame(members[0], columns=["oak", "elm", "ash", "yew"])),
        "hull_with_center": eg.Hull(members[0], center=members[0, 0]),
    }
    models = {"idm": eg.IDM(2), "contamination": eg.Contamination(0.2), "anpim": eg.ANPIM()}
    models["idm_for_each_row"] = eg.IDM([1, 2])
    X = rng.normal(size=(80, 4)).round(2)
    y = np.digitize(X[:, 0] + X[:, 1] + rng.normal(size=80) / 2, [-0.5, 0.5])
    trees = {
        "tree": CredalTreeClassifier().fit(X, y),
        "tree_with_options": CredalTreeClassifier(
            eg.Contamination(0.2), max_features=2, random_state=0, classes=[0, 1, 2, 3]
        ).fit(X, y),
    }
    expected = {"X": X, "y": y}
    for name, each in sets.items():
        expected[name] = ask_set(each[-2:] if name == "hull_batch_large" else each)
    expected |= {name: ask_model(model) for name, model in models.items()}
    expected |= {name: ask_tree(tree, X[:12]) for name, tree in trees.items()}
    files = {f"{name}.pickle": pickle.dumps(each) for name, each in (sets | models | trees).items()}
    return files | {"expected.json": json.dumps(expected, default=lambda a: a.tolist()).encode()}


def results():
    Path("mine").mkdir()
    Path("mine/tiny.ipynb").write_bytes(stored("d20f6b0/results", "mine/tiny.ipynb"))
    run("run", "mine/tiny.ipynb", "--out", "results")
    run("sweep", "mine/tiny.ipynb", "-g", "name", "first", "--jobs", "1", "--out", "sweep")
    return files_in("mine", "results", "sweep")


def course():
    """Two Moodle downloads, in the second of which Student B corrects a wrong answer."""
    source = json.loads(stored("d20f6b0/course", "course/source/sums/sums.ipynb"))
    del source["cells"][-1]  # the stamp of that release
    Path("sources").mkdir()
    Path("sources/sums.ipynb").write_text(json.dumps(source), "utf-8")
    run("assignments", "--sources", "sources", "--seed", "7", "--out", "course")
    for download, student, answer in [
        ("first", "Student A_11", "x + seed"),
        ("first", "Student B_12", "seed"),
        ("late", "Student B_12", "seed + x"),
    ]:
        copy = json.loads(Path("course/release/sums/sums.ipynb").read_bytes())
        copy["cells"][1]["source"] = f"def add(x):\n    return {answer}"
        copy["cells"][3]["source"] = "It adds."
        path = Path(download, f"{student}_assignsubmission_file/sums.ipynb")
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(copy), "utf-8")
    run("grade", "first", "--out", "course")

    grades = Path("course/grades.csv")
    rows = list(csv.DictReader(grades.read_text("utf-8-sig").splitlines()))
    rows[0] |= {"score": "1.5", "manual_score": "2.5", "comment": "Say why."}
    with grades.open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([rows[0], *(row.values() for row in rows)])
    run("grade", "late", "--out", "course")
    return files_in("sources", "course", "first", "late")


def manual():
    """The examples of the README and the manual, without their prose."""
    return {
        page.name: "\n\n".join(block[0] for block in BLOCK.finditer(text)).encode()
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        if BLOCK.search(text := page.read_text("utf-8"))
    }


def files_in(*folders):
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*"))
    return {path.as_posix(): path.read_bytes() for path in paths if path.is_file()}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


def record(out):
    out.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        notebooks = copied_notebooks()
        (out / "interface.json").write_text(interface(notebooks), "utf-8")
        write_zip(out / "notebooks.zip", notebooks)
        for make in (pickles, results, course, manual):
            write_zip(out / f"{make.__name__}.zip", make())


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
