"""What a notebook does before it computes: forget an earlier run, and check its parameters."""

import reprlib
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np

from ..errors import InputError

CLASSES = {int: Integral, float: Real, bool: bool, dict: Mapping}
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


def check_parameters(
    variables: Mapping[str, Any], kinds: Mapping[type, str], *, may_be_empty: bool = False
) -> None:
    """Refuse a variable of another kind than it is listed under, or an empty list of numbers.

    Annotations would not serve, since people paste over them.

    >>> check_parameters({"counts": 9, "s": 1}, {list[int]: "counts", float: "s"})
    Traceback (most recent call last):
    epigap.errors.InputError: counts must be one list of whole numbers, such as [9, 1]; got 9
    """
    for kind, names in kinds.items():
        needs_items = get_args(kind) not in [(), (str,)] and not may_be_empty
        for name in names.split():
            value = variables[name]
            if not _fits(value, kind) or (needs_items and not len(value)):
                raise InputError(f"{name} must be {WORDS[kind]}; got {reprlib.repr(value)}")


def _fits(value: Any, kind: type) -> bool:
    if kind in CLASSES:
        return isinstance(value, CLASSES[kind])
    is_one = isinstance(value, str) or not np.iterable(value)
    if kind is str:  # a path or a year will do
        return is_one
    if is_one or isinstance(value, Mapping):
        return False
    (item,) = get_args(kind)  # 25.0 is a good count, and the models explain what is wrong with 2.5
    return all(_fits(each, float if item is int else item) for each in value)
