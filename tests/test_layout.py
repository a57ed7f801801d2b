"""Imports run one way, and whatever is imported is declared."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest

from tests.helpers import ROOT

FOLDERS = ["data", "plots", "learn", "studies", "notebook", "runner", "paper", "classroom", "cli"]
CORE_FOLDERS = ["_fast", "_input", "sets"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in sorted((ROOT / "epigap").rglob("*.py"))
}


def imports(module, source):
    """Every absolute name that the source imports, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{base}.{alias.name}" for alias in node.names)


def rank(name):
    """0 for the core, and then each folder's place. `python -m epigap` counts as cli."""
    folder = f"{name}.".split(".")[1].replace("__main__", "cli")
    return FOLDERS.index(folder) + 1 if folder in FOLDERS else 0


def library(name):
    top = name.partition(".")[0]
    return None if top == "epigap" or top in sys.stdlib_module_names else top


def out_of_order(module, source):
    return [
        name
        for name in imports(module, source)
        if (name.startswith("epigap.") and rank(name) > rank(module))
        or (rank(module) == 0 and library(name) not in (None, "numpy"))
    ]


def test_every_folder_has_a_place():
    assert {m.split(".")[1] for m in SOURCES if m.count(".") > 1} <= {*FOLDERS, *CORE_FOLDERS}


def test_imports_run_one_way():
    assert [(m, name) for m, source in SOURCES.items() for name in out_of_order(m, source)] == []


def test_no_modules_import_each_other_in_a_circle():
    def modules(names):
        return {name for full in names for name in (full, full.rpartition(".")[0])} & set(SOURCES)

    graph = {module: modules(imports(module, source)) for module, source in SOURCES.items()}
    assert "epigap.sets.water" in graph["epigap.sets.credal_set"]
    TopologicalSorter(graph).prepare()  # raises CycleError


@pytest.mark.parametrize(
    ("folder", "may_import"),
    [("_fast", {"_types", "errors"}), ("_input", {"_types", "errors", "_fast"})],
)
def test_shortcuts_and_input_stand_below_the_papers_files(folder, may_import):
    inside = {m: source for m, source in SOURCES.items() if m.startswith(f"epigap.{folder}.")}
    names = {name for m, source in inside.items() for name in imports(m, source)}
    assert {name.split(".")[1] for name in names if name.startswith("epigap.")} <= {
        folder,
        *may_import,
    }


def test_an_import_the_wrong_way_is_seen():
    assert out_of_order("epigap.data.x", "def f():\n from .. import cli") == ["epigap.cli"]
    assert out_of_order("epigap.sets.x", "import numpy, scipy.special") == ["scipy.special"]
    assert out_of_order("epigap.__init__", "from .plots import x") == ["epigap.plots.x"]


def test_every_imported_library_is_declared():
    def plain(requirement):
        return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "test"]
    declared = {plain(name) for names in [project["dependencies"], *extras] for name in names}
    providers = packages_distributions()
    used = {library(name) for m, source in SOURCES.items() for name in imports(m, source)} - {None}
    assert {top for top in used if not declared & set(map(plain, providers[top]))} == set()


def test_no_private_name_of_a_library_is_imported():
    names = {name for m, source in SOURCES.items() for name in imports(m, source)}
    assert {name for name in names if library(name) and re.search(r"\._[a-zA-Z]", name)} == set()
