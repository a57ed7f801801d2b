"""What the paper prints: its inputs, and its results as it spells them in printed.csv."""

import csv
from decimal import Decimal
from importlib.resources import files
from math import isfinite
from typing import Any

Row = dict[str, Any]  # a line of printed.csv, and later what was computed for it

# The inputs from which the paper's results follow.
PARAMETERS: dict[int, dict[str, Any]] = {
    6: {"counts": [25, 5, 0, 0], "s": 1},
    7: {
        "examples": [[5, 5], [9, 1], [10, 10, 10], [24, 5, 1], [25, 5, 0, 0]],
        "scenario": [[9, 1, 0], [90, 10, 0], [900, 100, 0]],
        "proportions": [0.8, 0.2, 0, 0],
        "s": 1,
        "epsilon": 0.1,
    },
}


def printed_values() -> list[Row]:
    lines = files(__package__).joinpath("printed.csv").read_text("utf-8").splitlines()
    return [row | {"expected": row["corrected"] or row["printed"]} for row in csv.DictReader(lines)]


def decimals_of(printed: str) -> int:
    return len(printed.partition(".")[2])


def agrees(computed: float, printed: str) -> bool:
    """Whether computed rounds to the printed digits. A whole number is printed as exact.

    >>> agrees(0.6692524996, "0.669252"), agrees(0.6692524996, "0.669253"), agrees(0.3, "0")
    (True, False, False)
    """
    allowed = Decimal("0.5").scaleb(-decimals_of(printed)) if "." in printed else Decimal("1e-12")
    return isfinite(computed) and abs(Decimal(computed) - Decimal(printed)) <= allowed
