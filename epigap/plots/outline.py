"""The boundary of a three-class credal set, as points (p₁, p₂) in anticlockwise order."""

import numpy as np

from .._types import TOLERANCE, Array
from ..sets.answers import best_member
from ..sets.corners import vertices
from ..sets.credal_set import CredalSet, Intervals

SMOOTH = 300  # points enough for a curve; a polygon with fewer corners is found exactly


def outline(credal_set: CredalSet) -> Array:
    if not isinstance(credal_set, Intervals):
        return _traced(credal_set)
    corners = np.asarray(vertices(credal_set))[:, :2]
    dx, dy = (corners - corners.mean(0)).round(14).T + 0.0  # arctan2 tells −0 from 0
    return corners[np.argsort(np.arctan2(dy, dx))]


def _traced(credal_set: CredalSet) -> Array:
    """Ask for the member farthest beyond each edge, and make it a corner, until there is none."""

    def farthest(direction: Array) -> Array:
        return best_member(credal_set, np.append(direction, 0.0))[:2]

    points = _distinct([farthest(np.array(d)) for d in ([1.0, 0], [0, 1.0], [-1.0, -1])])
    while 1 < len(points) < SMOOTH:
        grown = []
        for a, b in zip(points, np.roll(points, -1, 0), strict=True):
            outward = np.array([b[1] - a[1], a[0] - b[0]]) / np.hypot(*(b - a))
            beyond = farthest(outward)
            grown += [a, beyond] if (beyond - a) @ outward > TOLERANCE else [a]
        if len(grown) == len(points):
            break
        points = np.array(grown)
    return points


def _distinct(ring: list[Array]) -> Array:
    points = np.array(ring)
    moved = abs(points - np.roll(points, 1, 0)).max(1) > TOLERANCE
    return points[moved] if moved.any() else points[:1]
