"""What a plot needs to know of counts or sets: the classes, their names, and those that k adds."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._input.labels import check_same_labels
from .._input.listed import CountsLike, as_listed
from .._types import Array
from ..errors import InputError
from ..models import Model
from ..sets.answers import shape_of
from ..sets.credal_set import CredalSet, as_set, class_labels
from .style import note

Models = Mapping[str, Model] | None
Sets = Mapping[str, CredalSet]

UNLISTED = "unlisted"


def one_sample(counts: object, k: int | None = None) -> tuple[Array, int]:
    """Its listed counts, and K. It may be the only row of a frame or sparse matrix."""
    listed = as_listed(counts, k)
    one_row = listed.batch == (1,) and (listed.is_sparse or isinstance(counts, pd.DataFrame))
    if listed.batch and not one_row:
        shape = (*listed.batch, listed.values.shape[1])
        raise InputError(f"this plot shows one vector of counts, not shape {shape}")
    values = listed.written_out() if listed.is_sparse else listed.values
    return np.ravel(values).astype(float), listed.K


def class_names(counts: object, given: Sequence[str] | None) -> Sequence[str] | None:
    """Those given, or else the keys of a mapping, Series or frame, unless they merely count up."""
    if given is not None or not isinstance(counts, Mapping | pd.Series | pd.DataFrame):
        return given
    keys = counts.keys()
    if isinstance(keys, pd.RangeIndex) and keys.start == 0:
        return None
    return list(map(str, keys))


def given_sets(given: object, models: Models, k: int | None) -> Sets | None:
    """The sets by name, or None if counts were given."""
    if isinstance(given, CredalSet):
        given = {type(given).__name__: given}
    if not isinstance(given, Mapping) or any(isinstance(n, Real) for n in given.values()):
        return None
    if models is not None or k is not None:
        raise InputError("give credal sets alone, or counts with models and k")
    return given


def classes_of(sets: Sets) -> tuple[int, list[str] | None]:
    """K, and the class names that the sets were made with. They share a plot, so must agree."""
    if not sets:
        raise InputError("there are no credal sets to draw")
    shapes = {shape_of(as_set(credal_set)) for credal_set in sets.values()}
    if len(shapes) > 1 or len(min(shapes)) > 1:
        raise InputError(f"draw one row of each set, all with one K; got shapes {sorted(shapes)}")
    (K,) = min(shapes)
    named = [own for own in map(class_labels, sets.values()) if own and own != tuple(range(K))]
    for labels in named:
        check_same_labels(named[0], labels, "the sets")
    return K, ([*map(str, named[0]), *[UNLISTED] * (K - len(named[0]))] if named else None)


def note_unlisted(ax: Axes, counts: CountsLike, k: int | None) -> None:
    listed = as_listed(counts, k)
    if unlisted := listed.K - listed.values.shape[1]:
        classes = "class" if unlisted == 1 else "classes"
        note(ax, f"K = {listed.K:,}, with {unlisted:,} unlisted {classes} of count 0")
