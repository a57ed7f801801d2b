"""A binary tree as flat arrays. Nothing recurses, so a tree may be of any depth."""

from typing import NamedTuple

import numpy as np

from .._types import TINY, TOLERANCE, Array, Indices, Numbers
from ..counts import entropy


class Nodes(NamedTuple):
    """A child comes after its parent, and a leaf has left = −1, as in scikit-learn."""

    left: Indices
    right: Indices
    feature: Indices
    threshold: Array
    counts: Numbers  # of shape (nodes, K)

    def leaves(self, X: Array) -> Indices:
        """The leaf that each row reaches."""
        node = np.zeros(len(X), int)
        moving = np.flatnonzero(self.left[node] >= 0)
        while len(moving):
            at = node[moving]
            goes_left = X[moving, self.feature[at]] <= self.threshold[at]
            node[moving] = np.where(goes_left, self.left[at], self.right[at])
            moving = moving[self.left[node[moving]] >= 0]
        return node

    def pruned(self, alpha: float) -> "Nodes":
        """Minimise the leaves' mean entropy, in bits, plus alpha for each leaf."""
        if not alpha:  # as in scikit-learn, even a split that gains nothing stays
            return self
        N = self.counts.sum(1)
        cost = (N / N[0] * entropy(as_samples(self.counts), base=2) + alpha).tolist()
        left = self.left.copy()
        for node in np.flatnonzero(left >= 0)[::-1].tolist():
            below = cost[left[node]] + cost[self.right[node]]
            if below < cost[node] - TOLERANCE:
                cost[node] = below
            else:
                left[node] = -1
        return self._replace(left=left)

    def leaf_depths(self) -> list[int]:
        depth = {0: 0}  # of each leaf, as the splits are made again from the root
        for node in np.flatnonzero(self.left >= 0).tolist():
            if node in depth:
                depth[self.left[node]] = depth[self.right[node]] = depth.pop(node) + 1
        return list(depth.values())


def as_samples(counts: Numbers) -> Numbers:
    """Weights that sum to under 1 become proportions, or they would pass for part of a whole."""
    if counts.dtype.kind == "i":
        return counts
    return counts / counts.sum(-1, keepdims=True).clip(TINY, 1)
