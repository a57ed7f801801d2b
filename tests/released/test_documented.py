"""What the last release's manual showed still works: its names, flags, parameters and examples."""

import inspect
import json
import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from matplotlib import pyplot as plt

from epigap.cli import main
from tests.helpers import ROOT
from tests.released.questions import defaults, flags
from tests.released.stored import HERE, LAST, files_of
from tests.released.upgrades import BY_POSITION, REMOVED_PARAMETERS, upgraded
from tests.test_manual import BLOCK, COMMAND, run_python

INTERFACE = json.loads((HERE / LAST / "interface.json").read_bytes())
PAGES = files_of(f"{LAST}/manual")


@pytest.mark.parametrize("name", INTERFACE["names"])
def test_a_name_takes_the_arguments_that_it_took(name):
    found, old = pkgutil.resolve_name(name), INTERFACE["names"][name]
    if old is None:  # a constant, a property or an error
        return
    if name.removeprefix("epigap:") in BY_POSITION:
        old = [["credal_set", *old[0][1:]], *old[1:]]
    if name == "epigap.plots:panels":  # the changelog has this step
        old = [old[0], ["columns", old[1][1], "2"], *old[2:]]
    signature = inspect.signature(found)
    new = signature.parameters
    for position, (argument, kind, *default) in enumerate(old):
        assert new[argument].kind.name in (kind, "POSITIONAL_OR_KEYWORD")
        assert kind != "POSITIONAL_OR_KEYWORD" or list(new)[position] == argument
        assert default in ([], [repr(new[argument].default)])
    required = [argument for argument, kind, *default in old if not default and "VAR" not in kind]
    signature.bind(**dict.fromkeys(required))


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_a_command_keeps_its_flags(command):
    assert set(INTERFACE["flags"][command]) <= set(flags(command))


@pytest.mark.parametrize("name", INTERFACE["parameters"])
def test_a_notebook_keeps_its_parameters(name):
    today = defaults((ROOT / "notebooks" / name).read_bytes())
    lost = [key for key in INTERFACE["parameters"][name] if key not in today]
    assert lost == REMOVED_PARAMETERS.get(name, [])
    assert all(today.get(key, old) == old for key, old in INTERFACE["parameters"][name].items())


def decimals_in(text):
    return re.findall(r"\d\.\d{6}", text)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_give_the_numbers_that_they_gave(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, block in BLOCK.findall(upgraded(page, PAGES[page]).decode()):
        if language == "python":
            run_python(block, namespace)
            continue
        for command, output in COMMAND.findall(block):
            program, *arguments = shlex.split(command)
            if program == "cat":
                Path(*arguments).write_text(output, encoding="utf-8")
            else:  # the wording of a note or a message may change
                capfd.readouterr()
                main(arguments)
                assert decimals_in(capfd.readouterr().out) == decimals_in(output)
    plt.close("all")
