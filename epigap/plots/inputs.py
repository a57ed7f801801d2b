"""What a plot needs to know of the counts: one vector, its names, and the classes that k adds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._input.counts import CountsLike, as_listed
from .._types import Array
from ..errors import InputError
from ..models import Model
from .style import note

Models = Mapping[str, Model] | None

UNLISTED = "unlisted"


def one_vector(counts: CountsLike, k: int | None = None) -> Array:
    """The listed counts of one sample, which may be the only row of a frame or sparse matrix."""
    listed = as_listed(counts, k)
    one_row = listed.batch == (1,) and (listed.is_sparse or isinstance(counts, pd.DataFrame))
    if listed.batch and not one_row:
        shape = (*listed.batch, listed.values.shape[1])
        raise InputError(f"this plot shows one vector of counts, not shape {shape}")
    return np.ravel(listed.written_out() if listed.is_sparse else listed.values).astype(float)


def class_names(counts: object, given: Sequence[str] | None) -> Sequence[str] | None:
    """Those given, or else the keys of a mapping, Series or frame, unless they merely count up."""
    if given is not None or not isinstance(counts, Mapping | pd.Series | pd.DataFrame):
        return given
    keys = counts.keys()
    if isinstance(keys, pd.RangeIndex) and keys.start == 0:
        return None
    return list(map(str, keys))


def note_unlisted(ax: Axes, counts: CountsLike, k: int | None) -> None:
    listed = as_listed(counts, k)
    if unlisted := listed.K - listed.values.shape[1]:
        classes = "class" if unlisted == 1 else "classes"
        note(ax, f"K = {listed.K:,}, with {unlisted:,} unlisted {classes} of count 0")
