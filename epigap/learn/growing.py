"""Grow a credal tree: split each node on its greatest gain, until no gain is positive."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._types import TOLERANCE, Array, Indices, Numbers
from ..counts import entropy
from ..gap import entropy_gap
from ..models import Model
from .nodes import Nodes, as_samples

BATCH = 2**22  # counts scored at once; only a very large node needs more than one batch
LEAF = {"left": -1, "right": -1, "feature": 0, "threshold": 0.0}


@dataclass
class Grower:
    """The training rows, and the rules for splitting them.

    Each feature is sorted only once. A node is known by its `order`, which has a line for each
    feature: the node's rows, in rising order of that feature.
    """

    columns: Array  # of shape (features, rows)
    y: Indices
    weights: Numbers  # positive; integers are repeats
    K: int
    model: Model
    min_leaf: int = 1
    group_size: int = sys.maxsize  # a node tries so many features at a time,
    shuffled: Callable[[Indices], Indices] = np.array  # in this order

    def __post_init__(self) -> None:
        self.columns = np.ascontiguousarray(self.columns)  # or each `take` would copy them

    def grow(self, max_depth: float = np.inf) -> Nodes:
        nodes: list[dict[str, object]] = []
        pending: list[tuple[int, Indices, int]] = []  # leaves that may yet be split, with depths

        def add_leaf(order: Indices, depth: int) -> int:
            (counts,) = self._tally(order[0], np.zeros_like(order[0]))
            nodes.append({**LEAF, "counts": counts})
            if depth < max_depth and np.count_nonzero(counts) > 1:
                pending.append((len(nodes) - 1, order, depth))
            return len(nodes) - 1

        add_leaf(self.columns.argsort(kind="stable"), depth=0)
        while pending:
            node, order, depth = pending.pop()
            if split := self._best_split(order):
                feature, threshold = split
                goes_left = self.columns[feature].take(order).ravel() <= threshold
                left, right = (
                    add_leaf(order.compress(side).reshape(len(order), -1), depth + 1)
                    for side in (goes_left, ~goes_left)
                )
                nodes[node].update(left=left, right=right, feature=feature, threshold=threshold)
        return Nodes(*(np.array([node[name] for node in nodes]) for name in Nodes._fields))

    def _best_split(self, order: Indices) -> tuple[int, float] | None:
        """Its feature and threshold, from the first group of features that gains anything."""
        least, greatest = np.take_along_axis(self.columns, order[:, [0, -1]], axis=1).T
        varying = self.shuffled(np.flatnonzero(least < greatest))
        # The features of a batch share a running total, which is exact only for whole counts.
        size = max(1, BATCH // (order.shape[1] * self.K)) if self.weights.dtype.kind == "i" else 1
        for start in range(0, len(varying), self.group_size):
            group = np.sort(varying[start:][: self.group_size])
            found = [self._splits(order, group[i : i + size]) for i in range(0, len(group), size)]
            gain, feature, low, high = map(np.concatenate, zip(*found, strict=True))
            if gain.max(initial=0) > TOLERANCE:
                first = (gain >= gain.max() - TOLERANCE).argmax()  # rounding must not break a tie
                return feature[first], _midpoint(low[first], high[first])
        return None

    def _splits(self, order: Indices, features: Indices) -> tuple[Array, Indices, Array, Array]:
        """Each split on these features: its gain, its feature, and the values on either side."""
        order = order[features]
        values = self.columns.take(order + features[:, None] * len(self.y))
        is_last = np.ones(order.shape, bool)  # of the rows that share a value
        is_last[:, :-1] = values[:, :-1] < values[:, 1:]
        line, place = np.divmod(np.flatnonzero(is_last), order.shape[1])
        running = self._tally(order.ravel(), is_last.cumsum() - is_last.ravel()).cumsum(0)
        counts = running[line == 0][-1]
        left = running - line[:, None] * counts  # each earlier line has counted every row once

        if self.weights.dtype.kind == "i":
            allowed = np.minimum(left.sum(1), counts.sum() - left.sum(1)) >= self.min_leaf
        else:
            allowed = np.minimum(place + 1, order.shape[1] - place - 1) >= self.min_leaf
            allowed &= (left < counts).any(1)  # rounding may have left no weight on the right
        line, place = line[allowed], place[allowed]
        gain = _gains(counts, left[allowed], self.model)
        return gain, features[line], values[line, place], values[line, place + 1]

    def _tally(self, rows: Indices, group: Indices) -> Numbers:
        """The class counts of each group of rows. Groups are numbered from 0, in rising order."""
        cells, size = group * self.K + self.y.take(rows), (group[-1] + 1) * self.K
        totals = np.bincount(cells, self.weights.take(rows), size)
        return totals.astype(self.weights.dtype).reshape(-1, self.K)


def _gains(counts: Numbers, left: Numbers, model: Model) -> Array:
    """H*(node) − Σ (Nⱼ/N)·H*(child j), for each row of the left child's counts."""
    samples = as_samples(np.concatenate([counts[None], left, counts - left]))
    H_star = np.add(entropy(samples), entropy_gap(samples, model))
    H_left, H_right = H_star[1:].reshape(2, -1)
    share = left.sum(1) / counts.sum()
    return H_star[0] - share * H_left - (1 - share) * H_right


def _midpoint(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return middle if middle < high else low  # between neighbouring floats, it may round up
