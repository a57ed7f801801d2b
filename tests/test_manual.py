"""Run the examples of the README and the manual, and compare with the output that they show.

A page's blocks run in order, in one namespace and an empty folder. In a `python` block, a comment
that starts with a literal gives its line's value, to the digits shown; words may follow a colon.
In a `console` block, `$ cat FILE` makes that file, and `$ epigap …` must print what follows.
"""

import ast
import re
import shlex
from decimal import Decimal
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

from epigap.cli import main
from tests.helpers import ROOT

BLOCK = re.compile(r"^```(python|console)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
SHOWN = re.compile(r"""\s+# (?P<literal>(?:[-\d\[("]|True|False).*?)(?:: .*)?""")
TEXTS = {
    p.name: p.read_text(encoding="utf-8") for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def is_as_shown(value, literal, node):
    if isinstance(node, ast.List | ast.Tuple):
        return len(value) == len(node.elts) and all(
            is_as_shown(item, literal, part) for item, part in zip(value, node.elts, strict=True)
        )
    shown = ast.literal_eval(node)
    if not isinstance(shown, float):
        return value == shown
    last_digit = Decimal(ast.get_source_segment(literal, node)).as_tuple().exponent
    return abs(value - shown) <= 10.0**last_digit / 2


def run_python(block, namespace):
    for statement in ast.parse(block).body:
        code = ast.get_source_segment(block, statement)
        last_line = block.splitlines()[statement.end_lineno - 1]
        shown = SHOWN.fullmatch(last_line.encode()[statement.end_col_offset :].decode())
        if not shown:
            exec(code, namespace)
            continue
        if isinstance(statement, ast.Assign):
            exec(code, namespace)
            code = ast.unparse(statement.targets[0])
        value, literal = eval(code, namespace), shown["literal"]
        node = ast.parse(literal, mode="eval").body
        assert is_as_shown(value, literal, node), f"{code} is {value!r}, not {literal}"


def run_console(block, capfd):
    for command, output in COMMAND.findall(block):
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(*arguments).write_text(output, encoding="utf-8")
            continue
        assert program == "epigap"
        capfd.readouterr()
        main(arguments)
        printed = capfd.readouterr()
        assert printed.err + printed.out == output


@pytest.mark.parametrize("page", sorted(name for name in TEXTS if BLOCK.search(TEXTS[name])))
def test_a_pages_examples_give_what_it_shows(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in BLOCK.findall(TEXTS[page]):
        if language == "python":
            run_python(block, namespace)
        else:
            run_console(block, capfd)
    plt.close("all")


@pytest.mark.parametrize(
    "line",
    [
        "2 / 3  # 0.666",
        "1 / 2 + 1e-3  # 0.500: a last zero is a digit",
        "x = [1 / 3, 1]  # [0.33, 2]",
        "[1, 2]  # [1]",
        "float('nan')  # 0.0",
        '"é"  # "e"',
        "1 > 2  # True",
    ],
)
def test_a_wrong_value_is_noticed(line):
    with pytest.raises(AssertionError):
        run_python(line, {})


def test_wrong_output_of_a_command_is_noticed(capfd):
    with pytest.raises(AssertionError):
        run_console("$ epigap gap 9 1\nlabel  model\n", capfd)
