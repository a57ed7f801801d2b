"""What a notebook does before it computes: forget an earlier run, and check its parameters."""

import re
import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..errors import InputError

# Since Python 3.14, Jupyter keeps no annotations, so they are read from the cells that have run.
DECLARATION = re.compile(r"^(\w+): (\S+) = ", re.MULTILINE)
CLASSES = {"int": Integral, "float": Real, "bool": bool, "dict": Mapping}
WORDS = {
    "int": "one whole number",
    "float": "one number",
    "str": "one name",
    "bool": "True or False",
    "dict": "a dict",
    "list[int]": "one list of whole numbers, such as [9, 1]",
    "list[float]": "one list of numbers, such as [0.9, 0.1]",
    "list[str]": 'a list of names, such as ["oak", "ash"]',
    "list[list[int]]": "a list of samples, such as [[9, 1], [5, 5]]",
}


def forget(variables: dict[str, Any], names: str) -> None:
    """Delete these variables from `globals()`, so that after a stop no cell can show old results.

    The names are separated by spaces.
    """
    for name in names.split():
        variables.pop(name, None)


def check_parameters(variables: Mapping[str, Any], **needed: Any) -> None:
    """Given a notebook's `globals()`, refuse a value that does not fit its line `s: float = 1.0`.

    A keyword gives the type of a list that must not be empty. It holds even if the parameter's
    line is retyped with no annotation.

    >>> check_parameters({"counts": 9}, counts=list[int])
    Traceback (most recent call last):
    epigap.errors.InputError: counts must be one list of whole numbers, such as [9, 1]; got 9
    """
    kinds = dict(DECLARATION.findall("\n".join(variables.get("In", []))))
    for name, kind in (kinds | needed).items():
        if (kind := str(kind)) not in WORDS or name not in variables:
            continue
        value = variables[name]
        if not _fits(value, kind) or (name in needed and not len(value)):
            raise InputError(f"{name} must be {WORDS[kind]}; got {reprlib.repr(value)}")


def _fits(value: Any, kind: str) -> bool:
    if kind in CLASSES:
        return isinstance(value, CLASSES[kind])
    is_one = isinstance(value, str) or not np.iterable(value)
    if kind == "str":  # a path or a year will do
        return is_one
    if is_one or isinstance(value, Mapping):
        return False
    # 25.0 is a good count, and the models explain what is wrong with 2.5.
    item = kind.removeprefix("list[").removesuffix("]").replace("int", "float")
    return all(_fits(each, item) for each in value)
