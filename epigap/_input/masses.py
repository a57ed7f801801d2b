"""The classes, focal sets and masses of a belief function, as people write them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from .._types import Array
from ..errors import InputError, refuse
from .arrays import as_numbers, read_only
from .distributions import allowed_error
from .labels import Labels
from .parameters import as_count

MOST_NAMES = 10**7  # each is stored with its name


def as_classes(classes: Iterable[Hashable] | int | None, focal_sets: Sequence[object]) -> Labels:
    """All K classes in order: as listed, 0 to K − 1, or else those that the focal sets mention."""
    if classes is None:
        classes = _mentioned(focal_sets)
    elif not isinstance(classes, Iterable):
        classes = range(as_count(classes, "classes"))
    beyond_limit = isinstance(classes, range) and classes[MOST_NAMES:]
    if beyond_limit or len(names := tuple(islice(classes, MOST_NAMES + 1))) > MOST_NAMES:
        raise InputError(f"a Belief may have at most {MOST_NAMES:,} classes")
    if len(names) < 2 or len(set(names)) < len(names):
        raise InputError(f"classes must list two or more, each once; got {names!r:.60}")
    return names


def positions_of(some_classes: object, position: Mapping[Hashable, int]) -> list[int]:
    """Where the classes of a focal set or an event stand among all K, in rising order."""
    names = _names(some_classes)
    if unknown := [name for name in names if name not in position]:
        raise InputError(
            f"{unknown[0]!r:.60} is not among the classes; write a set of them as a tuple, "
            'such as ("a", "b")'
        )
    return sorted({position[name] for name in names})


def as_masses(values: Sequence[object]) -> Array:
    """Read-only masses that sum to 1, with shape (..., focal sets)."""
    columns = [as_numbers(value, "masses") for value in values]
    try:
        m = np.stack(np.broadcast_arrays(*columns), -1).astype(float)
    except ValueError:
        raise InputError("the masses of a batch must be arrays of one shape") from None
    with np.errstate(all="ignore"):
        total = m.sum(-1, keepdims=True)
    refuse(
        {
            "masses must be finite": ~np.isfinite(total),
            "masses must not be negative": m < 0,
            "masses that sum to less than 1 leave some over: give it to the group of all classes, "
            "or divide them by their sum": total < 1 - max(allowed_error(x.dtype) for x in columns),
        }
    )
    return read_only(m / total)


def _mentioned(focal_sets: Sequence[object]) -> list[Hashable]:
    if words := [key for key in focal_sets if isinstance(key, str) and len(key) > 1]:
        raise InputError(
            f"{words[0]!r:.60} could be one class or several: write a tuple, or give classes="
        )
    try:
        return sorted({name for key in focal_sets for name in _names(key)})
    except TypeError:
        raise InputError("these classes cannot be sorted: give their order as classes=") from None


def _names(key: Any) -> list[Any]:
    """A word is one class, never its letters. pandas pads short tuples with missing values."""
    names = key if isinstance(key, Iterable) and not isinstance(key, str) else [key]
    return [name for name in names if isinstance(name, str) or str(name) not in ("nan", "<NA>")]
