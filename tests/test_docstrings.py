"""The core's docstrings have SciPy's sections. Their examples run as doctests."""

import inspect
import re

import pytest

import epigap as eg

PUBLIC = [name for name in eg.__all__ if callable(getattr(eg, name))]


def sections(docstring):
    """The text under each underlined heading."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-+\n", inspect.cleandoc(docstring), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_explains_its_parameters_and_result_and_has_an_example(name):
    thing = getattr(eg, name)
    found = sections(thing.__doc__)
    # An entry is a line of names, perhaps with a type, and then an indented description.
    entries = re.findall(r"^\**(\w[\w, ]*?)(?: : .+)?\n +\S", found.get("Parameters", ""), re.M)
    explained = [parameter for entry in entries for parameter in entry.split(", ")]
    assert explained == list(inspect.signature(thing).parameters)
    assert inspect.isclass(thing) or found.get("Returns") or found.get("Yields")
    assert ">>> " in found["Examples"]
