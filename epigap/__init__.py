"""The entropy gap of credal sets generated from counts.

A model turns counts into a credal set: the distributions that the counts leave plausible. The gap
is how far the greatest entropy in that set exceeds the entropy of the observed proportions. Start
with `entropy_gap`. Equations and sections are numbered as in the paper.

>>> import epigap as eg
>>> round(eg.entropy_gap([25, 5, 0, 0], eg.IDM(s=1)), 6)
0.150331
"""

from . import _old_pickles
from ._fast.switch import without_shortcuts
from .calibration import equivalent_epsilon, equivalent_parameter, equivalent_s
from .confidence import entropy_interval
from .counts import empirical, entropy
from .diagnosis import READINGS, diagnose
from .errors import InputError
from .gap import entropy_gap, normalized_gap
from .leave_one_out import choose_s
from .models import ANPIM, IDM, Contamination, paper_models
from .neighbourhoods import KullbackLeibler, OddsRatio, PariMutuel, TotalVariation
from .sets.belief import Belief
from .sets.corners import vertices
from .sets.credal_set import CredalSet, Intervals
from .sets.hartley import hartley
from .sets.hull import Hull
from .sets.maxent import max_entropy, max_entropy_distribution
from .sets.minent import min_entropy
from .sets.procedure import water_filling
from .top import entropy_from_top

__version__ = "0.5.0"

_old_pickles.add_stand_ins()

__all__ = [
    "ANPIM",
    "IDM",
    "READINGS",
    "Belief",
    "Contamination",
    "CredalSet",
    "Hull",
    "InputError",
    "Intervals",
    "KullbackLeibler",
    "OddsRatio",
    "PariMutuel",
    "TotalVariation",
    "choose_s",
    "diagnose",
    "empirical",
    "entropy",
    "entropy_from_top",
    "entropy_gap",
    "entropy_interval",
    "equivalent_epsilon",
    "equivalent_parameter",
    "equivalent_s",
    "hartley",
    "max_entropy",
    "max_entropy_distribution",
    "min_entropy",
    "normalized_gap",
    "paper_models",
    "vertices",
    "water_filling",
    "without_shortcuts",
]
