"""In every notebook, a parameter of the wrong shape is named, and a stop leaves nothing stale."""

import re
import symtable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot as plt

from epigap import InputError
from epigap.notebook import check_parameters
from epigap.runner import notebooks
from epigap.runner.parameters import declared

PARAMETERS = {path: declared(notebooks.read(path)) for path in notebooks.shipped("[pes]*")}
BATCH = [[9, 1], [5, 5]]
WRONG = {  # for each type, values of another shape
    "int": [[9], [], 2.5],
    "float": [[0.1, 0.2], [], "0.1"],
    "str": [["a.csv"], []],
    "bool": [[True], "no"],
    "dict": [[], 9],
    "list[int]": [9, BATCH, "9, 1", {9: 1}],
    "list[float]": [0.5, BATCH],
    "list[str]": ["oak", [["oak"]]],
    "list[list[int]]": [9, [9, 1], [BATCH]],
    "list[list[int]] | list[int]": [9, [], [BATCH], [[9, 1], [5]]],
}


def code_of(path):
    return [cell.source for cell in notebooks.read(path).cells if cell.cell_type == "code"]


def run(cells, variables):
    for source in cells:
        exec(source, variables)


@pytest.mark.parametrize("path", PARAMETERS, ids=lambda path: path.stem)
def test_a_parameter_of_the_wrong_shape_is_named(path):
    parameters, *cells = code_of(path)
    for name, parameter in PARAMETERS[path].items():
        needed = path.parent.name != "studies" and re.match(r"list\[(?!str)", parameter.type)
        for value in WRONG[parameter.type] + [[]] * bool(needed):
            with pytest.raises(InputError, match=f"^{name} "):
                run([parameters, f"{name} = {value!r}", *cells], {})


def test_arrays_tuples_and_paths_pass():
    kinds = {str: "file", float: "s", int: "k", list[list[int]]: "cases", list[int]: "counts"}
    values = {"file": Path("a"), "s": 1, "k": np.int8(2), "cases": np.eye(2), "counts": (25.0, 5)}
    check_parameters(values, kinds)
    with pytest.raises(InputError, match="cases"):
        check_parameters(values | {"cases": np.ones(2)}, kinds)


def globals_used(scope):
    used = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return used.union(*map(globals_used, scope.get_children()))


@pytest.mark.parametrize(
    "path", [path for path in PARAMETERS if "file" in PARAMETERS[path]], ids=lambda path: path.stem
)
def test_each_result_and_whatever_one_cell_hands_to_another_is_forgotten_first(path):
    """A refusal may come in any cell, so this reads the code instead of trying each."""
    _, *cells = code_of(path)
    names = " ".join(re.findall(r'forget\(\s*globals\(\),\s*"(.*)"', cells[0]))
    earlier, handed_on = set(), set()
    for source in cells:
        scope = symtable.symtable(source, "cell", "exec")
        own = {
            s.get_name() for s in scope.get_symbols() if s.is_assigned() and not s.is_namespace()
        }
        handed_on |= (globals_used(scope) - own) & earlier
        handed_on |= set(re.findall(r"\b(?:show|save)_table\(\s*(\w+)", source)) & own
        earlier |= own
    assert handed_on - set(PARAMETERS[path]) <= set(names.split()) <= earlier


@pytest.mark.parametrize("change", ["file = 'absent.csv'", "epsilon = 2", "s = [1, 2]"])
def test_cells_that_run_after_a_stop_show_nothing_of_the_last_file(
    change, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(plt.Figure, "savefig", lambda *_, **__: None)  # it is most of the time
    (file := tmp_path / "ponds.csv").write_text("site,oak,ash\nnorth,9,1\nsouth,5,5\n")
    parameters, *cells = code_of(notebooks.find("your_counts"))
    run([parameters, f"file = {str(file)!r}", *cells], variables := {"mine": 1})
    assert "north" in capsys.readouterr().out
    for source in [parameters, change, *cells]:
        with suppress(Exception):
            run([source], variables)
    plt.close("all")
    assert not re.search("north|south|<Figure", capsys.readouterr().out)
    assert variables["mine"] == 1
