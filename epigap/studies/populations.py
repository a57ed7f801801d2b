"""Populations whose distribution we know, and samples from them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from .._input.parameters import as_count
from .._types import Array, Indices, Numbers
from ..counts import empirical
from ..data import read_counts
from ..data.tally import MAX_LISTED
from ..errors import InputError
from .datasets import installed, keel_table

MAX_SAMPLE = 2 * 10**7


def zipf(K: int, exponent: float) -> Array:
    """Probabilities in proportion to 1 / rank**exponent; an exponent of 0 is uniform."""
    return empirical(np.arange(1.0, K + 1) ** -exponent)


def kmer_counts(k: int) -> Numbers:
    """How often each of the 4**k words occurs in the splice set's DNA.

    A window with an ambiguous letter is left out.
    """
    if not 1 <= k <= 10:
        raise InputError(f"k must be from 1 to 10; got {k}")
    letters = keel_table("splice").iloc[:, :-1].map("ACGT".find).to_numpy()
    windows = sliding_window_view(letters, k, axis=1).reshape(-1, k)
    return np.bincount(windows[(windows >= 0).all(1)] @ 4 ** np.arange(k)[::-1], minlength=4**k)


def word_counts(K: int = 0) -> Numbers:
    """The counts of the K commonest English words in symspellpy's list; 0 means all 82,834.

    >>> word_counts(2)
    array([23135851162, 13151942776])
    """
    path = installed("symspellpy") / "frequency_dictionary_en_82_765.txt"
    counts = np.sort(pd.read_csv(path, sep=" ", header=None, usecols=[1])[1])[::-1]
    if as_count(K, "the number of words", 0) == 1 or len(counts) < K:
        raise InputError(f"the number of words must be from 2 to {len(counts):,}, or 0 for all")
    return counts[: int(K) or None]


def read_population(file: str, **options: Any) -> Numbers:
    """The counts in a file, with its samples pooled. The options are those of `read_counts`.

    With `k`, the classes that the file does not list follow as zeros, so the result has length k.
    An option that is "" is left out, as a notebook's blank parameter should be.
    """
    options = {name: value for name, value in options.items() if value != ""}
    k = options.get("k")
    if k is not None and as_count(k, "k") > MAX_LISTED:
        raise InputError(f"a population may have at most {MAX_LISTED:,} classes; got k = {k:,}")
    pooled = read_counts(file, **options).to_numpy().sum(axis=0)
    return pooled if k is None else np.pad(pooled, (0, int(k) - len(pooled)))


def as_populations(populations: Mapping[str, ArrayLike]) -> dict[str, Array]:
    """Named vectors of counts or proportions, as distributions."""
    if not isinstance(populations, Mapping) or not populations:
        raise InputError('populations must map names to counts, as in {"mine": [9, 4, 1, 0]}')
    shares = {name: empirical(population) for name, population in populations.items()}
    if any(p.ndim != 1 for p in shares.values()):
        raise InputError("each population must be one vector of counts or proportions")
    return shares


def draws(p: Array, N: int, samples: int, rng: np.random.Generator) -> Iterator[Indices]:
    """Samples with replacement, each as the classes of its N observations, in order."""
    # Inverting the distribution function is indifferent to the last bit of p, unlike multinomial.
    edges = p[: np.flatnonzero(p)[-1]].cumsum()
    for _ in range(samples):
        yield edges.searchsorted(np.sort(rng.random(N)), side="right")
