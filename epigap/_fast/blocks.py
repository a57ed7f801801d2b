"""A batch is worked on a block of rows at a time, so that the work stays in the processor's cache
and memory does not grow with the batch. Rows are numbered as if the batch were flat.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from .._types import Array, Mask, Numbers, Shape
from ..errors import InputError

BLOCK_SIZE = 2**16  # numbers: few enough to stay in cache, many enough to hide NumPy's overhead
SHORT_ROW = 128  # NumPy is slow along rows this short, unless they are stored column by column


def split(rows: int, row_size: int) -> Iterator[slice]:
    """One or more blocks that cover the rows, when the work on each holds this many numbers."""
    step = max(1, BLOCK_SIZE // row_size)
    for start in range(0, max(rows, 1), step):
        yield slice(start, min(start + step, rows))


def by_blocks(function: Callable[[slice], Numbers], batch: Shape, row_size: int) -> Numbers:
    """Call function(rows) for each block, and return the results in the shape of the batch."""
    return joined(map(function, split(math.prod(batch), row_size)), batch)


def joined(blocks: Iterator[Numbers], batch: Shape | None) -> Numbers:
    """The blocks' results, in the shape of the batch. With no shape, one block is the whole."""
    if batch is None:
        return next(blocks)
    start = 0
    try:
        for values in blocks:
            if start == 0:
                results = np.empty((math.prod(batch), *values.shape[1:]), values.dtype)
            results[start : start + len(values)] = values
            start += len(values)
    except InputError as error:
        if error.row:  # which counts from the start of the block
            first, *within = error.row
            error.row = (*map(int, np.unravel_index(start + first, batch)), *within)
        raise
    return results.reshape(batch + results.shape[1:])


def quick_copy(table: Numbers) -> Array:
    """A float64 copy of shape (..., K), laid out so that sums over the classes are quick."""
    return table.astype(float, order="F" if table.shape[-1] <= SHORT_ROW else "C")


def quick_view(table: Array) -> Array:
    """The same, for reading only. It copies only rows so short that this pays."""
    return quick_copy(table) if table.shape[-1] <= SHORT_ROW // 2 else table


def quick_rows(table: Array, chosen: Mask) -> Array:
    """Some rows of a table, laid out as the table is."""
    return table.T.compress(chosen, -1).T if table.flags.f_contiguous else table[chosen]
