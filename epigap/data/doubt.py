"""The reader's one kind of message: a cause, the file's first rows, and the ways to settle it."""

from collections.abc import Callable, Collection, Mapping
from itertools import islice
from typing import Any

from ..errors import InputError

Keywords = dict[str, Any]  # of `read_counts`
Ways = dict[str, Keywords]  # the keywords for each thing that a file may mean


def as_keywords(keywords: Keywords) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in keywords.items())


class Doubt(InputError):
    """A file cannot be read as it stands. `ways` has the options for each thing it may mean."""

    def __init__(self, cause: str, ways: Mapping[str, Keywords] | None = None) -> None:
        super().__init__(cause)
        self.cause, self.ways = cause, dict(ways or {})
        self.first_rows = ""
        self.written: Callable[[Keywords], str] = as_keywords  # a command shows its flags instead

    def __str__(self) -> str:
        ways = "\n".join(f"{meaning}:  {self.written(way)}" for meaning, way in self.ways.items())
        return "\n\n".join(filter(None, [self.cause, self.first_rows, ways]))


def limit(size: int, most: int, unit: str) -> None:
    if size > most:
        raise Doubt(f"it is over the limit of {most:,} {unit}: split it")


def listing(names: Collection[object], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:40]) for name in islice(names, most)) + more
