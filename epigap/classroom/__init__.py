"""Coursework. Students need only the checks; the other modules need the classroom extra."""

from .checks import call_without, expect

__all__ = ["call_without", "expect"]
