"""The switch that turns the shortcuts off."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ALLOWED = ContextVar("shortcuts", default=True)


def shortcuts_allowed() -> bool:
    return _ALLOWED.get()


@contextmanager
def without_shortcuts() -> Iterator[None]:
    """Inside this `with` block, gaps, H* and equivalent parameters come from their definitions.

    Use it to check a result by a second route. A model builds its credal set, and H* is found by
    water filling for Intervals, and by the general search for any other set.

    Yields
    ------
    None
        The shortcuts return when the block ends.

    Notes
    -----
    It is slower, and rounding may leave a gap of 0 at ±1e-16. The definitions write out every
    class, so they stop at K = 2e7: the closed forms are the only route for a huge k.

    Examples
    --------
    >>> from epigap import IDM, entropy_gap
    >>> with without_shortcuts():
    ...     round(entropy_gap([25, 5, 0, 0], IDM(s=1)), 6)
    0.150331
    """
    token = _ALLOWED.set(False)
    try:
        yield
    finally:
        _ALLOWED.reset(token)
