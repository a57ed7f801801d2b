"""The gaps of several samples under several models, as one tidy table."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from typing import TypeGuard, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._input.listed import CountsLike, ListedCounts, as_listed
from .._input.parameters import nats_per_unit
from .._model_sets import as_models
from .._types import Array, Indices
from ..confidence import entropy_interval
from ..counts import entropy
from ..errors import InputError
from ..gap import entropy_gap, normalized_gap
from ..models import Model

MOST_SHOWN = 12  # counts, in a label that is made of them


def label_of(counts: ArrayLike) -> str:
    """Counts as the paper writes them, shortened if there are many.

    >>> label_of([25.0, 5, 0, 0])
    '(25, 5, 0, 0)'
    """
    n = np.asarray(counts)
    shown = [f"{count:.15g}" for count in n[:MOST_SHOWN]]
    if len(n) > MOST_SHOWN:
        shown.append("…")
    return f"({', '.join(shown)})"


def gap_table(
    counts: CountsLike | Sequence[CountsLike],
    models: Mapping[str, Model] | None = None,
    labels: Sequence[str] | None = None,
    *,
    k: int | None = None,
    base: float | None = None,
    level: float | None = None,
) -> pd.DataFrame:
    """One row for each sample and model, in nats unless there is a base.

    `counts` is one vector or mapping, a table or sparse matrix with a sample in each row, or a
    list of vectors or mappings of different lengths. Labels default to a data frame's index, the
    numbers of sparse rows, or else the counts themselves. A `level` adds the ends of
    `entropy_interval`, as the columns entropy_low and entropy_high, and so needs k.

    >>> gap_table([9, 1])[["label", "model", "gap"]].round(6)
        label            model       gap
    0  (9, 1)              IDM  0.149056
    1  (9, 1)  ε-contamination  0.161140
    2  (9, 1)          A-NPI-M  0.175319
    """
    models = as_models(models, per_row=True)
    if _is_ragged(counts):
        one_each = [None] * len(counts) if labels is None else [[label] for label in labels]
        _check_labels(one_each, len(counts))
        tables = [
            gap_table(n, models, label, k=k, base=base, level=level)
            for n, label in zip(counts, one_each, strict=True)
        ]
        return pd.concat(tables, ignore_index=True)

    listed = as_listed(cast(CountsLike, counts), k)
    H, N = np.ravel(entropy(listed, base=base)), listed.totals().ravel()
    if not (N % 1).any():
        N = N.astype(np.int64)
    names = _own_labels(counts, listed) if labels is None else labels
    _check_labels(names, len(H))
    gap, share = _gaps_and_shares(listed, models)
    gap /= nats_per_unit(base)

    sample, model = np.divmod(np.arange(gap.size), len(models))  # of each row of the table
    columns = {
        "label": _repeated(names, sample),
        "model": _repeated(models, model),
        "N": N[sample],
        "K": listed.K,
        "entropy": H[sample],
        "max_entropy": H[sample] + gap,
        "gap": gap,
        "normalized_gap": share,
    }
    if level is not None:
        low, high = entropy_interval(cast(CountsLike, counts), level, k=k, base=base)
        columns |= {"entropy_low": np.ravel(low)[sample], "entropy_high": np.ravel(high)[sample]}
    return pd.DataFrame(columns, copy=False)


def _gaps_and_shares(listed: ListedCounts, models: Mapping[str, Model]) -> tuple[Array, Array]:
    """The gaps and the normalised gaps, sample by sample and then model by model."""
    gaps, shares, samples = [], [], listed.values.shape[0]
    for name, model in models.items():
        gaps.append(np.ravel(entropy_gap(listed, model)))
        if len(gaps[-1]) != samples:
            raise InputError(f"the model {name!r} gives {len(gaps[-1])} gaps for {samples} samples")
        shares.append(np.ravel(normalized_gap(listed, model)))
    return np.stack(gaps, -1).ravel(), np.stack(shares, -1).ravel()


def _is_ragged(counts: object) -> TypeGuard[Sequence[CountsLike]]:
    """Whether these are samples that need not have the same classes."""
    if not isinstance(counts, list | tuple):
        return False
    if any(isinstance(n, Mapping) for n in counts):
        return True
    return len({np.shape(n) for n in counts}) > 1


def _own_labels(counts: object, listed: ListedCounts) -> Collection[object]:
    if isinstance(counts, pd.DataFrame):
        return counts.index.tolist()
    if listed.is_sparse:
        return range(listed.values.shape[0])
    return [label_of(row) for row in listed.values]


def _check_labels(labels: Sized, samples: int) -> None:
    if len(labels) != samples:
        raise InputError(f"there are {len(labels)} labels for {samples} samples")


def _repeated(names: Iterable[object], index: Indices) -> pd.Series:
    once = pd.Series(np.fromiter(names, dtype=object))
    return pd.Series(once.array.take(index), dtype=once.dtype)
