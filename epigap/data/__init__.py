"""Your own counts in, a table of gaps out."""

from .summary import gap_table

__all__ = ["gap_table"]
