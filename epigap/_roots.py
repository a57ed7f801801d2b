"""Two ways to solve an equation for every row at once, to the last digit."""

from collections.abc import Callable

import numpy as np

from ._fast.blocks import quick_rows
from ._types import Array, Mask, PerRow


def bisect(predicate: Callable[[Array], Mask], upper: Array) -> Array:
    """Bisect for the smallest x in [0, upper] at which `predicate(x)` holds.

    Each entry of `upper` is a search of its own. Once the predicate holds, it must hold for every
    larger x. Where it never holds, the answer is `upper`.

    >>> bisect(lambda x: x * x >= 9, np.array([10.0, 2.0]))
    array([3., 2.])
    """
    # Floats from 0 up are in the same order as their 63 bits, read as an integer. So settle the
    # answer's bits from the highest down. That ends on one float, however large or small x is.
    top = np.array(upper, float).view(np.int64)
    answer = np.zeros_like(top)
    for bit in reversed(range(63)):
        greatest_without_bit = np.minimum(answer + (2**bit - 1), top)
        needs_bit = ~predicate(greatest_without_bit.view(float))
        answer += needs_bit.astype(np.int64) << bit
    return np.minimum(answer, top).view(float)


def newton(
    function: Callable[..., tuple[Array, Array]],
    start: Array,
    low: PerRow,
    high: PerRow,
    *tables: Array,
    noise: float,
) -> Array:
    """For each row, the x between low and high at which a rising function is 0, up to its noise.

    function(x, *tables) gives the values and slopes, for x of shape (rows,) and those rows of the
    tables. Where Newton's step would leave the bracket that holds the root, the bracket is cut
    instead. It must not reach below 0.

    >>> newton(lambda x: (x * x - 9, 2 * x), np.array([1.0]), 0, 10, noise=0)
    array([3.])
    """
    roots, rows, x = np.empty(len(start)), np.arange(len(start)), start
    with np.errstate(all="ignore"):  # a slope may be 0
        while True:
            value, slope = function(x, *tables)
            is_open = abs(value) > noise
            if not is_open.any():
                roots[rows] = x
                return roots
            low, high = np.where(value < 0, x, low), np.where(value < 0, high, x)
            step = x - value / slope
            if (leaves := is_open & ~((low < step) & (step < high))).any():
                is_settled = step == x
                # The root is often near x in a wide bracket, so move by a factor at most.
                between = (np.sqrt(low) * np.sqrt(high)).clip(x / 8, 4 * x)
                step = np.where(leaves, between, step)
                is_open &= ~is_settled & (low < step) & (step < high)
            x = np.where(is_open, step, x)
            if 2 * np.count_nonzero(is_open) <= len(x):  # copying the rest is now worth its time
                roots[rows] = x
                rows, x, low, high = rows[is_open], x[is_open], low[is_open], high[is_open]
                tables = tuple(quick_rows(table, is_open) for table in tables)
