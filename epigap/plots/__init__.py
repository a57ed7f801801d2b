"""Matplotlib views of the mathematics.

Each function draws on `ax=`, or on new axes, and returns them. None changes matplotlib's global
settings. `models` maps names to models, and defaults to the paper's three.
"""

from .bounds import intervals, water_step
from .lines import curves, gap_vs_n
from .plane import readings
from .simplex import credal_sets
from .style import panels

__all__ = ["credal_sets", "curves", "gap_vs_n", "intervals", "panels", "readings", "water_step"]
