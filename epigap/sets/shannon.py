"""The entropy of one distribution (Eq. 11)."""

import numpy as np

from .._types import TINY, Array


def shannon(p: Array) -> Array:
    """H = −Σ pᵢ log pᵢ, along the last axis."""
    terms = p.clip(TINY, 1)
    np.log(terms, out=terms)
    terms *= p
    return 0.0 - terms.sum(-1)  # a bare minus would turn 0.0 into −0.0


def entropy_terms(p: Array) -> Array:
    """−pᵢ log pᵢ for each class."""
    return p * surprise(p)


def surprise(p: Array) -> Array:
    """−log pᵢ for each class."""
    return -np.log(p.clip(TINY, 1))
