"""Compare computed values with printed.csv. A printed value is only ever the expected side."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from ..notebook.formats import cell_text
from ..notebook.show import save, show_table

COLUMNS = ["section", "location", "quantity", "printed", "computed", "status", "corrected"]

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


def printed_values() -> list[dict[str, Any]]:
    text = files(__package__).joinpath("printed.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def decimals_of(printed: str) -> int:
    return len(printed.partition(".")[2])


def agrees(computed: float, printed: str) -> bool:
    """Whether computed rounds to the printed digits. A whole number is printed as exact.

    >>> agrees(0.6692524996, "0.669252"), agrees(0.6692524996, "0.669253"), agrees(0.3, "0")
    (True, False, False)
    """
    allowed = Decimal("0.5").scaleb(-decimals_of(printed)) if "." in printed else Decimal("1e-12")
    return bool(np.isfinite(computed)) and abs(Decimal(computed) - Decimal(printed)) <= allowed


def status_of(row: Mapping[str, str], computed: float) -> str:
    if not agrees(computed, row["corrected"] or row["printed"]):
        return "mismatch"
    return row["known"] or "match"


def summary(statuses: list[str]) -> str:
    """
    >>> summary(["match", "match", "erratum"])
    '3 printed values: 2 match, 0 notes, 1 erratum, 0 mismatches'
    """
    count = Counter(statuses)
    plurals = {"match": "match", "note": "notes", "erratum": "errata", "mismatch": "mismatches"}
    parts = [f"{count[one]} {one if count[one] == 1 else many}" for one, many in plurals.items()]
    return f"{len(statuses)} printed values: {', '.join(parts)}"


class Printed:
    """The results that one section prints, for a notebook to hold its own against.

    `applies` says whether the notebook's parameters are the paper's. If they are not, computed
    values are shown alone and nothing is said about the paper.
    """

    def __init__(self, section: int, **parameters: Any) -> None:
        self.applies = all(
            _same(parameters[name], value) for name, value in PARAMETERS[section].items()
        )
        self._rows = [row for row in printed_values() if row["section"].startswith(f"{section}.")]

    def compare(self, where: str, values: Mapping[str, Any], caption: str = "") -> None:
        """Show values beside those printed in a subsection ("6.1") or place ("Table 2", "Eq.")."""
        if not self.applies:
            shown = [(name, np.ravel(value).astype(float)) for name, value in values.items()]
            show_table(pd.DataFrame(shown, columns=["quantity", "computed"]), caption=caption)
            return
        computed = {part: (name, x) for name in values for part, x in _parts(name, values[name])}
        groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for row in self._rows:
            here = row["section"] == where or row["location"].startswith(where)
            if here and row["quantity"] in computed:
                name, value = computed[row["quantity"]]
                row.update(computed=value, status=status_of(row, value))
                groups.setdefault((row["location"], name), []).append(row)
        lines = [
            {
                "where": location,
                "quantity": name,
                "computed": ", ".join(_as_printed(row) for row in rows),
                "printed": ", ".join(row["printed"] for row in rows),
                "status": ", ".join(sorted({row["status"] for row in rows})),
            }
            for (location, name), rows in groups.items()
        ]
        show_table(pd.DataFrame(lines), caption=caption)
        save("audit", "rows", {}, rows=[row for rows in groups.values() for row in rows])

    def verdict(self) -> None:
        """Sum up, and raise if a printed value differs or was never computed."""
        if not self.applies:
            print("These are not the paper's parameters, so nothing was compared with it.")
            return
        print(summary([row.get("status", "mismatch") for row in self._rows]))
        if wrong := [row for row in self._rows if row.get("status", "mismatch") == "mismatch"]:
            first = wrong[0]
            raise AssertionError(
                f"{len(wrong)} values differ from the paper. The first is {first['location']}, "
                f"{first['quantity']}: expected {first['corrected'] or first['printed']}, "
                f"computed {first.get('computed', 'nothing')}"
            )


def _same(given: Any, expected: Any) -> bool:
    if not isinstance(expected, list):
        return bool(given == expected)
    return len(given) == len(expected) and all(map(_same, given, expected))


def _parts(name: str, value: Any) -> Iterator[tuple[str, float]]:
    if isinstance(value, pd.Series):
        yield from ((f"{name} {key}", float(x)) for key, x in value.items())
    elif np.ndim(value):
        yield from ((f"{name}[{i}]", float(x)) for i, x in enumerate(value, 1))
    else:
        yield name, float(value)


def _as_printed(row: Mapping[str, Any]) -> str:
    return cell_text(row["computed"], max(4, decimals_of(row["corrected"] or row["printed"])))
