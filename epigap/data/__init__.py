"""Your own counts or a language model's reply in, and a table out."""

from .reader import read_counts
from .reply import read_reply
from .summary import gap_table

__all__ = ["gap_table", "read_counts", "read_reply"]
