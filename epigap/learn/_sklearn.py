"""Names for what scikit-learn passes around, and its refusals as epigap's own error."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from ..errors import InputError

Table: TypeAlias = Any  # a row for each example: an array, a list, a data frame or sparse rows
Labels: TypeAlias = NDArray[Any]  # of words or of numbers
Classes: TypeAlias = Sequence[Hashable]


class Unfitted(InputError, NotFittedError):  # type: ignore[misc]
    """Caught under either name."""


@contextmanager
def as_input_error(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        kind = Unfitted if isinstance(error, NotFittedError) else InputError
        raise kind(f"{prefix}{error}") from error
