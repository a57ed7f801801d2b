"""The types and the small numbers that the whole core shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Numbers = NDArray[Any]  # as the caller gave them: integers or floats, of any width
Shape = tuple[int, ...]

PerRow = float | Array  # a float for one vector or set, and an array for a batch

TOLERANCE = 1e-12  # the paper's allowance for rounding (Section 2.3)
PROVED = 1e-9  # the widest bracket around H* that counts as an answer, for a set that needs one
EPSILON = 2.0**-52  # the gap between 1 and the next float
TINY = 1e-300  # stands in for 0 inside a logarithm, so that 0 log 0 = 0
