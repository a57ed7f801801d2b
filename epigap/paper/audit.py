"""Compare computed values with printed.csv. A printed value is only ever the expected side.

epigap has two routes to a value, and the audit takes both:

- the definition: the paper's equations as written, which run inside `without_shortcuts()`;
- the shortcuts, which run by default: a closed form for each model's gap.

p̂, H, the intervals and water filling have no shortcut, so for them both routes run the same code.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import isnan, nan
from typing import Any

import numpy as np
import pandas as pd

from .. import without_shortcuts
from ..notebook.formats import cell_text
from ..notebook.saving import report
from ..notebook.show import show_table
from .printed import PARAMETERS, Row, agrees, decimals_of, printed_values

Values = Mapping[str, Any]  # a number, a vector or a Series for each quantity, by name

COLUMNS = [
    "section",
    "location",
    "quantity",
    "printed",
    "computed",
    "status",
    "corrected",
    "by_definition",
    "routes",
]

# Each route, and the column that holds its value.
DEFINITION, SHORTCUTS = "the definition (Eq. 40)", "the shortcuts (closed forms for gaps)"
ROUTES = {DEFINITION: "by_definition", SHORTCUTS: "computed"}


def status_of(row: Mapping[str, str], computed: float) -> str:
    if not agrees(computed, row["corrected"] or row["printed"]):
        return "mismatch"
    return row["known"] or "match"


def failed_routes(row: Row) -> list[str]:
    """The routes whose value is wrong or missing."""
    expected = row["corrected"] or row["printed"]
    return [route for route, column in ROUTES.items() if not agrees(row.get(column, nan), expected)]


def judge(row: Row) -> Row:
    """The row with its status. A value holds only if it holds by both routes."""
    failed = failed_routes(row)
    if not failed:
        return row | {"status": status_of(row, row["computed"]), "routes": "both pass"}
    if failed == [DEFINITION]:
        routes = "definition fails"
    elif failed == [SHORTCUTS]:
        routes = "shortcuts fail"
    else:
        routes = "both fail" if was_computed(row) else "not computed"
    return row | {"status": "mismatch", "routes": routes}


def was_computed(row: Row) -> bool:
    return any(not isnan(row.get(column, nan)) for column in ROUTES.values())


def describe_mismatch(row: Row) -> str:
    """What was expected, and what each route that failed gave in its place."""
    if "by_definition" not in row:  # given to `Printed.compare`, or never computed
        found = f"{row.get('computed', 'nothing')}"
    else:
        found = " and ".join(f"{row[ROUTES[route]]:.9g} by {route}" for route in failed_routes(row))
    expected = row["corrected"] or row["printed"]
    return f"{row['location']}, {row['quantity']}: expected {expected}, computed {found}"


def summary_by_route(rows: Sequence[Row]) -> list[str]:
    """A line for each route: how many values it computed, and how many of those it got wrong."""
    lines = []
    for route, column in ROUTES.items():
        computed = [row for row in rows if not isnan(row.get(column, nan))]
        wrong = sum(route in failed_routes(row) for row in computed)
        mismatches = "1 mismatch" if wrong == 1 else f"{wrong} mismatches"
        lines.append(f"By {route}: {len(computed)} of {len(rows)} computed, {mismatches}")
    return lines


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

    def audit(
        self, where: str, compute: Callable[..., Values], *arguments: Any, caption: str = ""
    ) -> Values:
        """Call `compute(*arguments)` by each route, and hold both results against the paper.

        `where` is a subsection ("6.1") or a place ("Table 2", "Eq."). `compute` gives values by
        name, and must work them out from its arguments: a result that it takes from an earlier
        cell would come by one route only. The values of the default route are returned.
        """
        if not self.applies:
            values = compute(*arguments)
            _show_alone(values, caption)
            return values

        with _naming(SHORTCUTS):
            values = compute(*arguments)
        with _naming(DEFINITION), without_shortcuts():
            by_definition = _numbers(compute(*arguments))

        groups = self._fill_in(where, values)
        for rows in groups.values():
            for row in rows:
                row["by_definition"] = by_definition.get(row["quantity"], nan)
                row.update(judge(row))
        _show_beside_printed(groups, ["status", "routes"], caption)
        return values

    def compare(self, where: str, values: Values, caption: str = "") -> None:
        """Like `audit`, for values that are already computed, and so by one route only."""
        if not self.applies:
            _show_alone(values, caption)
            return
        groups = self._fill_in(where, values)
        for rows in groups.values():
            for row in rows:
                row.pop("by_definition", None)  # that was of an earlier computation
                row["status"] = status_of(row, row["computed"])
        _show_beside_printed(groups, ["status"], caption)

    def verdict(self) -> None:
        """Sum up, and raise if a printed value differs or was never computed."""
        if not self.applies:
            print("These are not the paper's parameters, so nothing was compared with it.")
            return
        if any("by_definition" in row for row in self._rows):
            print(*summary_by_route(self._rows), sep="\n")
        print(summary([row.get("status", "mismatch") for row in self._rows]))
        if wrong := [row for row in self._rows if row.get("status", "mismatch") == "mismatch"]:
            first = describe_mismatch(wrong[0])
            raise AssertionError(f"{len(wrong)} values differ from the paper. The first is {first}")

    def _fill_in(self, where: str, values: Values) -> dict[tuple[str, str], list[Row]]:
        """Write each number into its row, and group those rows by location and quantity."""
        computed = {part: (name, x) for name in values for part, x in _parts(name, values[name])}
        groups: dict[tuple[str, str], list[Row]] = {}
        for row in self._rows:
            here = row["section"] == where or row["location"].startswith(where)
            if here and row["quantity"] in computed:
                name, row["computed"] = computed[row["quantity"]]
                groups.setdefault((row["location"], name), []).append(row)
        return groups


@contextmanager
def _naming(route: str) -> Iterator[None]:
    """The paper's inputs are valid, so an error is the fault of the route that raised it."""
    try:
        yield
    except Exception as error:
        raise AssertionError(f"computing by {route} raised {error!r}") from error


def _show_alone(values: Values, caption: str) -> None:
    shown = [(name, np.ravel(value).astype(float)) for name, value in values.items()]
    show_table(pd.DataFrame(shown, columns=["quantity", "computed"]), caption=caption)


def _show_beside_printed(
    groups: Mapping[tuple[str, str], list[Row]], outcomes: list[str], caption: str
) -> None:
    """Show a line for each group, with these columns last, and save the rows for the report."""
    lines = []
    for (location, name), rows in groups.items():
        line = {
            "where": location,
            "quantity": name,
            "computed": ", ".join(_as_printed(row) for row in rows),
            "printed": ", ".join(row["printed"] for row in rows),
        }
        for column in outcomes:
            line[column] = ", ".join(sorted({row[column] for row in rows}))
        lines.append(line)
    show_table(pd.DataFrame(lines), caption=caption)
    report(kind="audit", rows=[row for rows in groups.values() for row in rows])


def _same(given: Any, expected: Any) -> bool:
    if not isinstance(expected, list):
        return bool(given == expected)
    return len(given) == len(expected) and all(map(_same, given, expected))


def _numbers(values: Values) -> dict[str, float]:
    return {part: x for name, value in values.items() for part, x in _parts(name, value)}


def _parts(name: str, value: Any) -> Iterator[tuple[str, float]]:
    """Each number of a value, under the name that printed.csv gives it."""
    if isinstance(value, pd.Series):
        yield from ((f"{name} {key}", float(x)) for key, x in value.items())
    elif np.ndim(value):
        yield from ((f"{name}[{i}]", float(x)) for i, x in enumerate(value, 1))
    else:
        yield name, float(value)


def _as_printed(row: Mapping[str, Any]) -> str:
    return cell_text(row["computed"], max(4, decimals_of(row["corrected"] or row["printed"])))
