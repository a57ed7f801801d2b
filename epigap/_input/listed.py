"""Counts as they are given: an array, a mapping or sparse rows, perhaps short of K classes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._fast.blocks import by_blocks, quick_copy, split
from .._types import Array, Indices, Numbers, PerRow, Shape
from ..errors import InputError, refuse
from . import sparse
from .arrays import as_numbers
from .distributions import allowed_error
from .parameters import as_count

MAX_TOTAL = 2.0**53  # from here on, float64 skips whole numbers
LARGEST_K = 10**15
MOST_WRITTEN = 2 * 10**7  # numbers, when unlisted classes have to be written out
K_ATTRIBUTE = "epigap_k"  # among the attrs of a frame from `read_counts`, which pandas hands on


@dataclass(frozen=True)
class ListedCounts:
    """Rows of counts. Each of the K classes that they do not list has a count of 0."""

    values: Any  # a NumPy array or SciPy's CSR matrix, of shape (rows, listed classes)
    batch: Shape
    K: int

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def map(
        self,
        formula: Callable[..., Array],
        *parameters: PerRow,
        whole: bool = False,
        least: float = 1,
    ) -> Array:
        """A number for each row, from a formula to which order and zeros do not matter.

        It is called as formula(n, N, K, *parameters) on a block of rows at a time. The counts n are
        checked, and have shape (listed classes, rows); N has their totals. A parameter is one
        number, or an array in the shape of the batch. Up to rounding, each N must reach `least`.
        """
        count, listed = self.values.shape
        results, least = np.empty(count), least - allowed_error(self.values.dtype)
        blocks = sparse.blocks_by_length(self.values) if self.is_sparse else split(count, listed)
        for rows in blocks:
            n = self._table(rows)
            with np.errstate(all="ignore"):
                N = n.sum(-1)
            if not _are_samples(n, N, least, whole and self.values.dtype.kind == "f"):
                self._refuse_first_bad_row(least, whole)
            own = [x.flat[rows] if isinstance(x, np.ndarray) else x for x in parameters]
            results[rows] = formula(n.T, N, self.K, *own)
        return results.reshape(self.batch)

    def totals(self, whole: bool = False) -> Array:
        """N for each row. Like `map`, this checks the counts."""
        return self.map(lambda n, N, K: N, whole=whole)

    def written_out(self) -> Array:
        """A new array of shape (..., K)."""
        rows, listed = self.values.shape
        if rows * self.K > MOST_WRITTEN and (self.is_sparse or listed < self.K):
            raise InputError(
                f"this needs every class written out, and {rows:,} × {self.K:,} counts are past "
                f"the limit of {MOST_WRITTEN:,}; only the gaps of the built-in models "
                "take any K"
            )
        n = np.zeros((rows, self.K))
        n[:, :listed] = self.values.toarray() if self.is_sparse else self.values
        return n.reshape(*self.batch, self.K)

    def rows(self, rows: slice) -> "ListedCounts":
        """Some of the rows, numbered as if the batch were flat."""
        values = self.values[rows]
        return ListedCounts(values, values.shape[:1], self.K)

    def row(self, number: int) -> "ListedCounts":
        """One row, as a single vector."""
        return ListedCounts(self.values[number : number + 1], (), self.K)

    def paired_with(self, values: Array, name: str) -> tuple["ListedCounts", Array]:
        """These counts and a value for each row, broadcast against each other."""
        try:
            batch = np.broadcast_shapes(self.batch, values.shape)
        except ValueError:
            shape = (*self.batch, self.values.shape[1])
            raise InputError(
                f"{name} of shape {values.shape} do not match counts of shape {shape}"
            ) from None
        values = np.broadcast_to(values, batch)
        if batch == self.batch:
            return self, values
        numbers = np.arange(self.values.shape[0]).reshape(self.batch)
        repeated = self.values[np.broadcast_to(numbers, batch).ravel()]
        return ListedCounts(repeated, batch, self.K), values

    def _table(self, rows: slice | Indices) -> Array:
        table = sparse.stored_values(self.values, rows) if self.is_sparse else self.values[rows]
        return quick_copy(table)

    def _refuse_first_bad_row(self, least: float, whole: bool) -> None:
        """Go through the rows afresh, since sparse blocks are not in order."""
        longest = np.diff(self.values.indptr).max() if self.is_sparse else self.values.shape[1]
        by_blocks(
            lambda rows: _checked(self._table(rows), least, whole), self.batch, int(longest) + 1
        )


CountsLike = ArrayLike | Mapping[Any, float] | ListedCounts  # or SciPy's sparse rows


def as_counts(counts: CountsLike, whole: bool = False, k: int | None = None) -> tuple[Array, Array]:
    """A checked copy n of shape (..., K), and its totals N of shape (..., 1) (Eq. 17).

    K is k, if that is given: the classes that the counts do not list come last, at 0.
    """
    listed = as_listed(counts, k)
    return listed.written_out(), listed.totals(whole)[..., None]


def k_of(counts: object, k: int | None) -> int | None:
    """The k that was given, or else the one that the counts were read with."""
    return getattr(counts, "attrs", {}).get(K_ATTRIBUTE) if k is None else k


def as_listed(counts: Any, k: int | None = None) -> ListedCounts:
    """Counts of any kind, with K known. Their values are not checked yet, and rarely copied."""
    k = k_of(counts, k)
    if isinstance(counts, ListedCounts):
        return counts if k is None else replace(counts, K=_classes(counts.values.shape, k))
    if hasattr(type(counts), "tocsr"):
        shape, values = counts.shape, sparse.as_rows(counts)
        K = _classes(shape, k)
    else:
        values = _as_array(counts)
        shape, K = values.shape, _classes(values.shape, k)
        values = values.reshape(-1, shape[-1])
    return ListedCounts(values, tuple(shape[:-1]), K)


def _classes(shape: Shape, k: int | None) -> int:
    """K, for counts of this shape."""
    if shape == (0,) and k is not None:
        raise InputError("counts hold no observations: no class is listed")
    listed = shape[-1] if shape else 0
    if listed < (2 if k is None else 1):
        advice = "; give k= if there are classes that they do not list" if listed == 1 else ""
        raise InputError(
            f"counts need at least two classes along the last axis; got shape {shape}{advice}"
        )
    K = listed if k is None else as_count(k, "k", least=2)
    if listed > K:
        raise InputError(f"k is the number of all classes: it is {K}, but {listed} are listed")
    if K > LARGEST_K:
        raise InputError(f"K may be at most {LARGEST_K:.0e}; got {K:.6g}")
    return K


def _as_array(counts: object) -> Numbers:
    if _holds_labels(counts):
        raise InputError(
            "these are non-numeric labels, not counts: count them with .value_counts(), or, "
            "if they name the rows of a table, make them its index"
        )
    if not isinstance(counts, Mapping):
        return as_numbers(counts, "counts")
    values = as_numbers(list(counts.values()), "counts")
    if values.ndim > 1:
        raise InputError("a mapping is one vector, so each class must map to one count")
    return values


def _holds_labels(counts: object) -> bool:
    """Whether pandas stores any of it as categories or text."""
    dtypes: Any = getattr(counts, "dtypes", getattr(counts, "dtype", None))
    distinct = set(dtypes) if np.iterable(dtypes) else {dtypes}
    return any(getattr(dtype, "name", "") in ("category", "str", "string") for dtype in distinct)


def _are_samples(n: Array, N: Array, least: float, whole: bool) -> bool:
    """A quick way to ask whether `_checked` would pass."""
    in_range = (
        n.min(initial=0) >= 0 and N.min(initial=1) > max(0, least) and N.max(initial=1) < MAX_TOTAL
    )
    return bool(in_range and not (whole and (n != np.rint(n)).any()))


def _checked(n: Array, least: float, whole: bool) -> Array:
    """N for each row, if every row is a sample."""
    with np.errstate(all="ignore"):
        N = n.sum(-1)
    refuse(
        {
            "counts must not be NaN": np.isnan(n),
            "counts must not be infinite": np.isinf(n),
            "counts must not be negative": n < 0,
            "counts hold no observations: all are 0": N[..., None] == 0,
            "counts are too large to hold exactly: N must be below 2**53": (
                N[..., None] >= MAX_TOTAL
            ),
            "whole counts are needed here, not proportions or weights, because the result "
            "depends on N": whole & (n != np.rint(n)),
            "fractions that sum to less than 1 are only part of a distribution: divide them by "
            "their sum or, for its top few probabilities, use entropy_from_top": (
                N[..., None] <= least
            ),
        }
    )
    return N
