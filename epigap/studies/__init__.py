"""Our experiments on the paper's open questions. None of this is in the paper."""

from ..errors import require

require("studies", "sklearn")

# The first release's notebooks, of which people keep copies, import these from here.
from ..learn import CredalTreeClassifier, class_counts, read_predictions  # noqa: F401
from .caution import caution_study
from .datasets import Dataset, load_datasets
from .error_flags import error_flag_study
from .many_classes import many_classes_study
from .noisy_trees import noisy_tree_study
from .populations import kmer_counts, read_population, word_counts, zipf
from .statistics import auroc, compare
from .unseen_classes import unseen_class_study

__all__ = [
    "Dataset",
    "auroc",
    "caution_study",
    "compare",
    "error_flag_study",
    "kmer_counts",
    "load_datasets",
    "many_classes_study",
    "noisy_tree_study",
    "read_population",
    "unseen_class_study",
    "word_counts",
    "zipf",
]
