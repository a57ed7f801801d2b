"""Compare computed values with printed.csv. A printed value is only ever the expected side.

epigap has two routes to a value, and the audit takes both:

- the definition: the paper's equations as written, which run inside `without_shortcuts()`;
- the shortcuts, which run by default: a closed form for each model's gap.

p̂, H, the intervals and water filling have no shortcut, so for them both routes run the same code.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from .. import without_shortcuts
from ..notebook.formats import cell_text
from ..notebook.saving import report
from ..notebook.show import show_table
from .printed import PARAMETERS, Row, agrees, decimals_of, printed_values

Values = Mapping[str, Any]  # a number, a vector or a Series for each quantity, by name

# Each route, and the column that holds its value. A row lacks the column of a route not taken.
DEFINITION, SHORTCUTS = "the definition (Eq. 40)", "the shortcuts (closed forms for gaps)"
ROUTES = {DEFINITION: "by_definition", SHORTCUTS: "computed"}
OUTCOMES = {  # by the routes that failed
    (): "both pass",
    (DEFINITION,): "definition fails",
    (SHORTCUTS,): "shortcuts fail",
    (DEFINITION, SHORTCUTS): "both fail",
}
PLURALS = {"match": "match", "note": "notes", "erratum": "errata", "mismatch": "mismatches"}


def holds(row: Row, route: str) -> bool:
    return agrees(row.get(ROUTES[route], nan), row["expected"])


def judge(row: Row, routes: Iterable[str] = ROUTES) -> Row:
    """The row with its status. A value holds only if it holds by each of these routes."""
    failed = tuple(route for route in routes if not holds(row, route))
    return row | {
        "status": "mismatch" if failed else row["known"] or "match",
        "routes": OUTCOMES[failed] if "computed" in row else "not computed",
    }


def remark(row: Row) -> str:
    """Why a value is no plain match. A mismatch says what each route that failed gave."""
    place = f"{row['location']}, {row['quantity']}"
    if row["status"] == "note":
        return f"{place}: holds with a caveat, given in the report"
    if row["status"] == "erratum":
        return f"{place}: printed {row['printed']}, computed {row['computed']:.6f}"
    found = " and ".join(
        f"{row[column]:.9g} by {route}"
        for route, column in ROUTES.items()
        if column in row and not holds(row, route)
    )
    return f"{place}: expected {row['expected']}, computed {found or 'nothing'}"


def summary_by_route(rows: Sequence[Row]) -> Iterator[str]:
    """A line for each route: how many values it computed, and how many of those it got wrong."""
    for route, column in ROUTES.items():
        held = [holds(row, route) for row in rows if column in row]
        mismatches = _counted(held.count(False), "mismatch")
        yield f"By {route}: {len(held)} of {len(rows)} computed, {mismatches}"


def summary(rows: Sequence[Row]) -> str:
    """
    >>> summary([{"status": "match"}, {"status": "erratum"}])
    '2 printed values: 1 match, 0 notes, 1 erratum, 0 mismatches'
    """
    statuses = [row["status"] for row in rows]
    parts = [_counted(statuses.count(status), status) for status in PLURALS]
    return f"{len(rows)} printed values: {', '.join(parts)}"


def _counted(count: int, status: str) -> str:
    return f"{count} {status if count == 1 else PLURALS[status]}"


class Printed:
    """The results that one section prints, for a notebook to hold its own against.

    `applies` says whether the notebook's parameters are the paper's. If they are not, computed
    values are shown alone and nothing is said about the paper.
    """

    def __init__(self, section: int, **parameters: Any) -> None:
        self.applies = all(
            _same(parameters[name], value) for name, value in PARAMETERS[section].items()
        )
        rows = map(judge, printed_values())  # each is a mismatch until it is computed
        self._rows = [row for row in rows if row["section"].startswith(f"{section}.")]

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
            self.compare(where, values, caption)
            return values

        with _naming(SHORTCUTS):
            values = compute(*arguments)
        with _naming(DEFINITION), without_shortcuts():
            by_definition = compute(*arguments)
        self._hold(where, {DEFINITION: by_definition, SHORTCUTS: values}, caption)
        return values

    def compare(self, where: str, values: Values, caption: str = "") -> None:
        """Like `audit`, for values that are already computed, and so by one route only."""
        if self.applies:
            self._hold(where, {SHORTCUTS: values}, caption)
        else:
            shown = [(name, np.ravel(value).astype(float)) for name, value in values.items()]
            show_table(pd.DataFrame(shown, columns=["quantity", "computed"]), caption=caption)

    def verdict(self) -> None:
        """Sum up, and raise if a printed value differs or was never computed."""
        if not self.applies:
            print("These are not the paper's parameters, so nothing was compared with it.")
            return
        if any("by_definition" in row for row in self._rows):
            print(*summary_by_route(self._rows), sep="\n")
        print(summary(self._rows))
        if wrong := [row for row in self._rows if row["status"] == "mismatch"]:
            first = remark(wrong[0])
            raise AssertionError(f"{len(wrong)} values differ from the paper. The first is {first}")

    def _hold(self, where: str, by_route: Mapping[str, Values], caption: str) -> None:
        """Judge each row that these values fill, and show a line for each vector or number."""
        numbers: dict[str, Row] = defaultdict(dict)
        for route, values in by_route.items():
            for name, value in values.items():
                for quantity, x in _parts(name, value).items():
                    numbers[quantity] |= {"name": name, ROUTES[route]: float(x)}

        groups = defaultdict(list)
        for row in self._rows:
            here = row["section"] == where or row["location"].startswith(where)
            if here and row["quantity"] in numbers:
                row.pop("by_definition", None)  # that was of an earlier computation
                row |= judge(row | numbers[row["quantity"]], by_route)
                groups[row["location"], row["name"]].append(row)
                report(kind="audit", row=row)

        outcomes = ["status", "routes"] if DEFINITION in by_route else ["status"]
        lines = [
            {
                "where": location,
                "quantity": name,
                "computed": ", ".join(map(_as_printed, rows)),
                "printed": ", ".join(row["printed"] for row in rows),
                **{key: ", ".join(sorted({row[key] for row in rows})) for key in outcomes},
            }
            for (location, name), rows in groups.items()
        ]
        show_table(pd.DataFrame(lines), caption=caption)


@contextmanager
def _naming(route: str) -> Iterator[None]:
    """The paper's inputs are valid, so an error is the fault of the route that raised it."""
    try:
        yield
    except Exception as error:
        raise AssertionError(f"computing by {route} raised {error!r}") from error


def _same(given: Any, expected: Any) -> bool:
    if not isinstance(expected, list):
        return bool(given == expected)
    return len(given) == len(expected) and all(map(_same, given, expected))


def _parts(name: str, value: Any) -> Values:
    """Each number of a value, under the name that printed.csv gives it."""
    if isinstance(value, pd.Series):
        return {f"{name} {key}": x for key, x in value.items()}
    if np.ndim(value):
        return {f"{name}[{i}]": x for i, x in enumerate(value, 1)}
    return {name: value}


def _as_printed(row: Row) -> str:
    return cell_text(row.get("computed", nan), max(4, decimals_of(row["expected"])))
