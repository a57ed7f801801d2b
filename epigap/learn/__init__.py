"""epigap with scikit-learn: the credal tree, and the counts and sets behind predictions."""

from ..errors import require

require("learn", "sklearn")

from .ensembles import credal_set
from .evidence import class_counts, read_predictions
from .scores import u65_score, u80_score
from .tree import CredalTreeClassifier

__all__ = [
    "CredalTreeClassifier",
    "class_counts",
    "credal_set",
    "read_predictions",
    "u65_score",
    "u80_score",
]
