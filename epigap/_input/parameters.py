"""Single numbers, such as s, k and base."""

import math

import numpy as np

from .._types import Array
from ..errors import InputError, refuse
from .arrays import as_numbers, read_only
from .labels import labels_of


def as_parameter(value: object, name: str, low: float = 0, high: float = math.inf) -> float:
    """One finite number from low to high."""
    number = as_numbers(value, f"values of {name}")
    if number.ndim or not (np.isfinite(number) and low <= number <= high):
        raise InputError(f"{name} must be one finite number in [{low}, {high}]; got {value!r:.60}")
    return float(number)


def as_row_parameter(values: object, name: str) -> float | Array:
    """One finite number that is not negative, or a read-only array of them: one for each row."""
    numbers = as_numbers(values, f"values of {name}")
    if numbers.ndim == 0:
        return as_parameter(values, name)
    if labels_of(values) not in (None, tuple(range(numbers.shape[-1]))):
        raise InputError(f"{name} is matched to rows by position: give its values in their order")
    numbers = numbers.astype(float)
    is_valid = np.isfinite(numbers) & (numbers >= 0)
    refuse({f"{name} must be finite, and not negative": ~is_valid[..., None]})
    return read_only(numbers)


def as_level(level: object) -> float:
    number = as_numbers(level, "values of level")
    if number.ndim or not 0 < number < 1:
        raise InputError(f"level must be above 0 and below 1, as 0.95 is; got {level!r:.60}")
    return float(number)


def as_count(value: int, name: str, least: int = 1) -> int:
    if as_parameter(value, name, low=least) % 1:
        raise InputError(f"{name} must be a whole number; got {value}")
    return int(value)


def nats_per_unit(base: float | None) -> float:
    """What to divide an entropy in nats by. Below 1, a base would turn maxima into minima."""
    if base is None:
        return 1.0
    if as_parameter(base, "base", low=-math.inf) <= 1:
        raise InputError(f"base must be greater than 1; got {base!r}")
    return math.log(base)
