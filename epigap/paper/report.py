"""Gather the paper's notebooks into the audit's rows and one self-contained page."""

import base64
from collections.abc import Mapping
from typing import Any

from .._types import PerRow
from ..calibration import equivalent_epsilon
from ..gap import entropy_gap
from ..models import ANPIM, IDM, Contamination
from ..runner.execute import versions
from ..runner.page import render
from .audit import judge, summary, summary_by_route
from .printed import PARAMETERS, Row, printed_values

PAPERS_OWN = ("figure1", "table1", "table2", "table3", "table4")


def audit_rows(contents: list[dict[str, Any]]) -> list[Row]:
    """Every printed value in the paper's order. One that lacks either route is a mismatch."""
    computed = [item["row"] for item in contents if item["kind"] == "audit"]
    latest = {(row["location"], row["quantity"]): row for row in printed_values() + computed}
    return list(map(judge, latest.values()))


def report_page(
    rows: list[Row], contents: list[dict[str, Any]], saved: Mapping[str, bytes], failures: list[str]
) -> bytes:
    shown = [item for name in PAPERS_OWN for item in contents if item.get("name") == name]
    shown += [item for item in contents if item not in shown]
    mismatches = [row for row in rows if row["status"] == "mismatch"]
    return render(
        "paper/report.html",
        title="Audit of the paper",
        summary=summary(rows),
        routes=summary_by_route(rows),
        rows=rows,
        mismatches=mismatches,
        failures=failures,
        # After a mismatch, the functions that compute the evidence cannot be trusted.
        evidence=None if mismatches else _evidence(rows),
        figures=[
            item | {"png": base64.b64encode(saved[f"figures/{item['name']}.png"]).decode()}
            for item in shown
            if item["kind"] == "figures"
        ],
        tables=[item for item in shown if item["kind"] == "tables"],
        versions=versions(),
    )


def _evidence(rows: list[Row]) -> dict[str, PerRow]:
    """What the paper's own inputs give, beside Eq. 109 and Eq. 95."""
    counts = PARAMETERS[6]["counts"]
    first = {row["location"]: float(row["printed"]) for row in reversed(rows)}
    target = entropy_gap(counts, ANPIM())
    epsilon = equivalent_epsilon(counts, target)
    return {
        "target": target,
        "gap_at_printed_s": entropy_gap(counts, IDM(first["Eq. 109"])),
        "s_from_epsilon": sum(counts) * epsilon / (1 - epsilon),
        "gap_at_printed_epsilon": entropy_gap(counts, Contamination(first["Eq. 95"])),
    }
