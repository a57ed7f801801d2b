"""What a notebook does before it computes: forget an earlier run, and check its parameters."""

import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from types import ModuleType
from typing import Any, get_args, get_type_hints

import numpy as np

from ..errors import InputError

WORDS = {
    int: "one whole number",
    float: "one number",
    str: "one name",
    bool: "True or False",
    dict: "a dict",
    list[int]: "one list of whole numbers, such as [9, 1]",
    list[float]: "one list of numbers, such as [0.9, 0.1]",
    list[str]: 'a list of names, such as ["oak", "ash"]',
    list[list[int]]: "a list of samples, such as [[9, 1], [5, 5]]",
}


def forget(variables: dict[str, Any], names: str) -> None:
    """Delete these variables from `globals()`, so that after a stop no cell can show old results.

    The names are separated by spaces.
    """
    for name in names.split():
        variables.pop(name, None)


def check_parameters(variables: Mapping[str, Any], **needed: Any) -> None:
    """Refuse a variable in `globals()` that does not have the shape of its annotation.

    A keyword gives the type of a list that must not be empty. It holds even if the parameter's
    line is retyped with no annotation.

    >>> check_parameters({"counts": 9}, counts=list[int])
    Traceback (most recent call last):
    epigap.errors.InputError: counts must be one list of whole numbers, such as [9, 1]; got 9
    """
    module = ModuleType("notebook")  # since Python 3.14, only a module can give its annotations
    vars(module).update(variables)
    for name, kind in (get_type_hints(module) | needed).items():
        if kind not in WORDS or name not in variables:
            continue
        value = variables[name]
        if not _fits(value, kind) or (name in needed and not len(value)):
            raise InputError(f"{name} must be {WORDS[kind]}; got {reprlib.repr(value)}")


def _fits(value: Any, kind: Any) -> bool:
    is_list = np.iterable(value) and not isinstance(value, str)
    match get_args(kind):
        case [item] if is_list and not isinstance(value, Mapping):
            # 25.0 is a good count, and the models explain what is wrong with 2.5.
            return all(_fits(each, float if item is int else item) for each in value)
        case [] if kind is str:  # a path or a year will do
            return not is_list
        case []:
            return isinstance(value, {int: Integral, float: Real}.get(kind, kind))
    return False
