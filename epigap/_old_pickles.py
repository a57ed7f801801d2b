"""All that the pickles of earlier releases need in order to open.

A pickle names each class by its module. Where that module has gone, a stand-in takes its place,
and imports the class only when a pickle asks for it.
"""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

MOVED = [  # the old module, the class, and its module now
    ("epigap._input.members", "Members", __name__),
    ("epigap.intervals", "Intervals", "epigap.sets.credal_set"),
    ("epigap.sets.intervals", "Intervals", "epigap.sets.credal_set"),
    ("epigap.procedure", "Step", "epigap.sets.procedure"),
    ("epigap.studies.nodes", "Nodes", "epigap.learn.nodes"),
    ("epigap.studies.tree", "CredalTreeClassifier", "epigap.learn.tree"),
]


class Members:
    """Some releases kept a hull's members in one of these, as its `array`."""


def hull_state(state: dict[str, Any]) -> dict[str, Any]:
    """A pickled hull's fields, as a Hull has them now."""
    if "_given" in state:
        return state
    return state | {"_given": state["_members"].array}


def add_stand_ins() -> None:
    for old, name, new in MOVED:
        sys.modules[old] = stand_in = ModuleType(old)
        vars(stand_in)["__getattr__"] = partial(_find, name, new)


def _find(name: str, module: str, asked: str) -> object:
    if asked != name:
        raise AttributeError(asked)
    return getattr(import_module(module), name)
