"""Your own counts in, a table of gaps out."""

from .reader import read_counts
from .summary import gap_table

__all__ = ["gap_table", "read_counts"]
