"""What the experiments share: seeds, folds, label noise and the parallel loop."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple, TypeVar

import joblib
import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .._input.parameters import as_count
from .._types import Array, Indices
from ..errors import InputError
from .datasets import checked

T = TypeVar("T")
Datasets = Mapping[str, tuple[ArrayLike, ArrayLike]]  # pairs (X, y), by name


class Trial(NamedTuple):
    """One repeat on one data set. K counts the classes of the whole set."""

    name: str
    X: Array
    y: Indices
    K: int
    repeat: int
    seed: list[int]


def seed_of(seed: int, *identity: object) -> list[int]:
    """A seed that depends on what a job is, never on where or when it runs."""
    return [as_count(seed, "seed", 0), zlib.crc32(" ".join(map(str, identity)).encode())]


def trials(datasets: Datasets, repeats: int, max_rows: int, seed: int) -> Iterator[Trial]:
    """Every repeat of a data set gets the same random `max_rows` of its rows; 0 means all."""
    most = as_count(max_rows, "max_rows", 0) or None
    if not isinstance(datasets, Mapping) or not datasets:
        raise InputError('datasets must map names to pairs, as in {"mine": (X, y)}')
    for name, pair in datasets.items():
        X, y = checked(name, pair)
        rows = np.sort(np.random.default_rng(seed_of(seed, name)).permutation(len(y))[:most])
        chosen = X[rows], y[rows]
        for repeat in range(as_count(repeats, "repeats")):
            yield Trial(name, *chosen, y.max() + 1, repeat, seed_of(seed, name, repeat))


def splits(y: Indices, folds: int, rng: np.random.Generator) -> list[tuple[Indices, Indices]]:
    """Stratified (train, test) indices. A class may have fewer members than there are folds."""
    folds = as_count(folds, "folds", 0)
    if not 2 <= folds <= len(y):
        raise InputError(f"folds must be from 2 to the number of rows, {len(y)}; got {folds}")
    fold = np.empty(len(y), int)
    fold[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % folds
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds)]


def with_noise(y: Indices, K: int, rate: float, rng: np.random.Generator) -> Indices:
    """A copy in which this share of the labels is changed, each to a random other class."""
    chosen = rng.permutation(len(y))[: round(rate * len(y))]
    noisy = y.copy()
    noisy[chosen] = (y[chosen] + rng.integers(1, K, len(chosen))) % K
    return noisy


def run_jobs(
    job: Callable[..., Iterable[T]], arguments: Iterable[Iterable[object]], n_jobs: int
) -> list[T]:
    """job(*each) for each tuple of arguments, with all that they give joined in one list."""
    if n_jobs == 0:
        raise InputError("n_jobs must be a number of processes, or -1 for one on each core; got 0")

    def on_one_thread(each: Iterable[object]) -> list[T]:
        with threadpool_limits(1):  # threads would break ties among neighbours in their own order
            return list(job(*each))

    calls = list(map(joblib.delayed(on_one_thread), arguments))
    results = joblib.Parallel(n_jobs, return_as="generator")(calls)
    return list(chain.from_iterable(tqdm(results, total=len(calls), unit="job", mininterval=1)))
