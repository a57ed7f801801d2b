"""The numbers that the paper prints, and their audit."""

from .audit import Printed

__all__ = ["Printed"]
