"""Lists, tables and tensors as arrays of real numbers."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from .._types import Numbers
from ..errors import InputError

MOST_DIMENSIONS = 64  # NumPy's limit


def as_numbers(values: Any, name: str, booleans: bool = False) -> Numbers:
    """A real array of any shape. One that is already real is not copied."""
    if any(map(np.ma.is_masked, found_within(values, "recordmask"))):
        raise InputError(f"{name} must not be masked")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} are ragged: every row needs the same number of classes") from None
    except (TypeError, RuntimeError) as error:  # as from a tensor that NumPy cannot share
        raise InputError(
            f"{name} cannot be read by NumPy: for a PyTorch tensor x, give "
            "x.detach().cpu().double().numpy(), and convert bfloat16 logits before their softmax"
        ) from error
    if array.dtype.kind in "iuf" or (booleans and array.dtype == bool):
        return array
    if array.dtype.name == "bfloat16":
        raise InputError(f"{name} are bfloat16: convert them to float32, before any softmax")
    cells = np.asarray(values, dtype=object)
    for (*row, _), cell in np.ndenumerate(np.atleast_1d(cells)):
        if isinstance(cell, bool) or not isinstance(cell, Real | Decimal):
            kind = "complex" if isinstance(cell, complex) else "non-numeric"
            raise InputError(f"{name} must be real numbers, not the {kind} {cell!r:.60}", row=row)
        if isinstance(cell, int) and cell.bit_length() > 1023:
            raise InputError(f"{name} are too large to hold exactly", row=row)
    return cells.astype(float)


def as_vectors(values: object, name: str, booleans: bool = False) -> Numbers:
    """A real array of shape (..., K), with K at least 2."""
    array = as_numbers(values, name, booleans)
    if array.ndim == 0 or array.shape[-1] < 2:
        raise InputError(
            f"{name} need at least two classes along the last axis; got shape {array.shape}"
        )
    return array


def is_read_only_file(values: object) -> bool:
    """Such an array cannot change, so a set need not copy it."""
    return isinstance(values, np.memmap) and values.mode == "r"


def read_only(array: Numbers) -> Numbers:
    array.flags.writeable = False
    return array


def broadcast(*arrays: Numbers) -> tuple[Numbers, ...]:
    try:
        return np.broadcast_arrays(*arrays)
    except ValueError:
        raise InputError(
            f"shapes {arrays[0].shape} and {arrays[-1].shape} differ in their classes or rows"
        ) from None


def found_within(values: object, attribute: str) -> list[Any]:
    """Whatever has this attribute in these nested lists, whose masks and labels NumPy drops."""
    found: list[Any] = []
    level: list[Any] = [values]
    for _ in range(MOST_DIMENSIONS):
        lists = set()
        for kind in set(map(type, level)):  # far quicker than asking each item
            if hasattr(kind, attribute):
                found += [item for item in level if type(item) is kind]
            elif issubclass(kind, Sequence) and not issubclass(kind, str | bytes):
                lists.add(kind)
        if not lists:
            break
        level = list(chain.from_iterable([item for item in level if type(item) in lists]))
    return found
