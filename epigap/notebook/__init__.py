"""What notebooks call to show their results, so that formatting and files stay out of the cells."""

from .show import check, show_figure, show_table

__all__ = ["check", "show_figure", "show_table"]
