"""The built-in sets can be indexed like arrays without their last axis, the classes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar, cast

import numpy as np

from .._fast.blocks import BLOCK_SIZE, joined, split
from .._types import Numbers, Shape

Kind = TypeVar("Kind")


class Batch(ABC):
    @property
    @abstractmethod
    def _batch_shape(self) -> Shape:
        """(..., K)."""

    @abstractmethod
    def _rows(self, index: tuple[Any, ...]) -> Self:
        """The sets at an index whose last item is `:`, for all the classes."""

    @property
    def _row_size(self) -> int:
        """Half the numbers in a row, since the sets' methods do best on blocks of double size."""
        return self._batch_shape[-1] // 2

    def __getitem__(self, index: Any) -> Self:
        np.broadcast_to(0, self._batch_shape[:-1])[index]  # raises unless it picks only rows
        rows = index if isinstance(index, tuple) else (index,)
        return self._rows((*rows, slice(None)))

    def __len__(self) -> int:
        if len(self._batch_shape) == 1:
            raise TypeError(f"this {type(self).__name__} is one set, not a batch")
        return self._batch_shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return True


def in_parts(credal_set: Kind) -> tuple[Iterator[Kind], Shape | None]:
    """A large batch a few rows at a time, and the shape for `joined`. Any other set comes whole."""
    whole = cast(Any, credal_set)
    batch = whole._batch_shape[:-1] if whole._is_built_in else ()  # a subclass may keep more
    if not batch or math.prod(batch) * whole._row_size <= BLOCK_SIZE:
        return iter([credal_set]), None
    blocks = split(math.prod(batch), whole._row_size)
    if len(batch) == 1:
        return (whole[rows] for rows in blocks), batch
    return (whole[np.unravel_index(np.r_[rows], batch)] for rows in blocks), batch


def by_parts(measure: Callable[[Kind], Numbers], credal_set: Kind) -> Numbers:
    """measure(credal_set), a few rows at a time, since a batch may not fit in memory."""
    parts, batch = in_parts(credal_set)
    return joined(map(measure, parts), batch)
