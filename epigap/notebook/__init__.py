"""What notebooks call to show their results, so that formatting and files stay out of the cells."""

from .claims import check
from .inputs import check_parameters, forget
from .reading import offering_options
from .saving import save_to
from .show import save_table, show_figure, show_table

__all__ = [
    "check",
    "check_parameters",
    "forget",
    "offering_options",
    "save_table",
    "save_to",
    "show_figure",
    "show_table",
]
