"""SciPy's sparse rows, read without importing SciPy.

No gap depends on the order of the classes, so a sparse row is just its stored counts, with the
other classes unlisted.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._fast.blocks import split
from .._types import Indices, Numbers
from ..errors import InputError

SparseRows = Any  # scipy.sparse.csr_array or csr_matrix


def as_rows(counts: Any) -> SparseRows:
    """Any sparse format as CSR, with each entry stored once."""
    if counts.dtype.kind not in "iuf":
        raise InputError(f"counts must be real numbers, not {counts.dtype}")
    if counts.format == "csr" and counts.ndim == 2 and counts.has_canonical_format:
        return counts
    entries = counts.tocoo(copy=True)
    entries.data = entries.data.astype(float)  # repeated entries add up, and must not overflow
    return entries.reshape(-1, counts.shape[-1]).tocsr()


def blocks_by_length(matrix: SparseRows) -> Iterator[Indices]:
    """Blocks of rows that store about as many values, so that their tables need little padding."""
    lengths = np.diff(matrix.indptr).clip(1)
    band = np.ceil(4 * np.log2(lengths)).astype(np.uint8)  # lengths in a band differ by under 19%
    for each in np.unique(band):
        rows = np.flatnonzero(band == each)
        for block in split(len(rows), int(lengths[rows].max())):
            yield rows[block]


def stored_values(matrix: SparseRows, rows: slice | Indices) -> Numbers:
    """A table of what these rows store, padded with zeros."""
    starts, ends = matrix.indptr[:-1][rows, None], matrix.indptr[1:][rows, None]
    positions = starts + np.arange((ends - starts).max(initial=1))
    if not len(matrix.data):
        return np.zeros(positions.shape)
    return np.where(positions < ends, matrix.data.take(positions, mode="clip"), 0)
