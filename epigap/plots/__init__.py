"""Matplotlib views of the mathematics.

Each function draws on `ax=`, or on new axes, and returns them. None changes matplotlib's global
settings. `models` maps names to models, and defaults to the paper's three.
"""

from .bounds import intervals, water_step
from .lines import curves, gap_vs_epsilon, gap_vs_imbalance, gap_vs_k, gap_vs_n, gap_vs_s
from .maps import equivalent_s_map, gap_map, most_cautious_map
from .samples import ranked, readings
from .simplex import credal_sets
from .style import panels, shared_legend

__all__ = [
    "credal_sets",
    "curves",
    "equivalent_s_map",
    "gap_map",
    "gap_vs_epsilon",
    "gap_vs_imbalance",
    "gap_vs_k",
    "gap_vs_n",
    "gap_vs_s",
    "intervals",
    "most_cautious_map",
    "panels",
    "ranked",
    "readings",
    "shared_legend",
    "water_step",
]
