"""The points of a sweep: every combination of the values typed for its parameters."""

import itertools
import math
from collections.abc import Mapping
from decimal import Decimal

from ..errors import InputError
from .parameters import Parameter
from .values import split_list

MAX_POINTS = 10_000  # each starts a kernel, so this is already hours of work


def axis_values(parameter: Parameter, text: str) -> list[object]:
    """The values in "1,2,5", or in a range START:STOP:COUNT."""
    may_hold_colons = "str" in parameter.type or "{" in text  # as 12:30:00 and dicts do
    if text.count(":") == 2 and not may_hold_colons:
        items = _range_items(text)
    else:
        items = split_list(text, of_lists=parameter.type.startswith("list"))
    if not items:
        raise InputError(f"no values are given for {parameter.name}")
    return [parameter.parse(item) for item in items]


def combinations(axes: Mapping[str, list[object]]) -> list[dict[str, object]]:
    """
    >>> combinations({"s": [1, 2], "k": [3]})
    [{'s': 1, 'k': 3}, {'s': 2, 'k': 3}]
    """
    _refuse_too_many(math.prod(len(values) for values in axes.values()))
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _range_items(text: str) -> list[str]:
    """Evenly spaced numbers, as text, so that the parameter's type decides what they become."""
    first, last, size = text.split(":")
    try:
        start, stop, count = Decimal(first), Decimal(last), int(size)  # so 0.1 + 0.2 is 0.3
        step = (stop - start) / max(count - 1, 1)
    except (ValueError, ArithmeticError):
        raise InputError(f"{text!r} is not START:STOP:COUNT, as in 0.5:5:10") from None
    _refuse_too_many(count)
    return [str(start + step * i) for i in range(count)]


def _refuse_too_many(points: int) -> None:
    if points > MAX_POINTS:
        raise InputError(
            f"the grid has {points:,} points and the limit is {MAX_POINTS:,}; "
            "for more, call entropy_gap on a batch"
        )
