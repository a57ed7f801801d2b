"""Gather the paper's notebooks into audit.csv and one self-contained page."""

import base64
from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._types import PerRow
from ..calibration import equivalent_epsilon
from ..gap import entropy_gap
from ..models import ANPIM, IDM, Contamination
from ..runner.page import render
from .audit import COLUMNS, judge, summary, summary_by_route
from .printed import PARAMETERS, Row, printed_values


def audit_table(contents: list[dict[str, Any]]) -> pd.DataFrame:
    """Every printed value in the paper's order. One that lacks either route is a mismatch."""
    computed = {
        (row["location"], row["quantity"]): row
        for item in contents
        if item["kind"] == "audit"
        for row in item["rows"]
    }
    rows = [
        judge(computed.get((row["location"], row["quantity"]), row)) for row in printed_values()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def rows_of(audit: pd.DataFrame) -> list[Row]:
    return [dict(row) for _, row in audit.iterrows()]


def report_page(
    audit: pd.DataFrame,
    contents: list[dict[str, Any]],
    saved: Mapping[str, bytes],
    failures: list[str],
    versions: Mapping[str, str],
) -> bytes:
    def of_kind(kind: str, first: tuple[str, ...]) -> list[dict[str, Any]]:
        """The paper's own come first, and then the notebooks' other ones."""
        items = [item for item in contents if item["kind"] == kind]
        papers = [item for name in first for item in items if item["name"] == name]
        return papers + [item for item in items if item["name"] not in first]

    return render(
        "paper/report.html",
        title="Audit of the paper",
        summary=summary(list(audit["status"])),
        routes=summary_by_route(rows_of(audit)),
        rows=rows_of(audit),
        failures=failures,
        # After a mismatch, the functions that compute the evidence cannot be trusted.
        evidence=None if (audit["status"] == "mismatch").any() else _evidence(audit),
        figures=[
            item | {"png": base64.b64encode(saved[f"figures/{item['name']}.png"]).decode()}
            for item in of_kind("figures", ("figure1",))
        ],
        tables=of_kind("tables", ("table1", "table2", "table3", "table4")),
        versions=versions,
    )


def _evidence(audit: pd.DataFrame) -> dict[str, PerRow]:
    """What the paper's own inputs give, beside Eq. 109 and Eq. 95."""
    counts = PARAMETERS[6]["counts"]
    printed = audit.groupby("location")["printed"].first()
    target = entropy_gap(counts, ANPIM())
    epsilon = equivalent_epsilon(counts, target)
    return {
        "target": target,
        "gap_at_printed_s": entropy_gap(counts, IDM(float(printed["Eq. 109"]))),
        "s_from_epsilon": sum(counts) * epsilon / (1 - epsilon),
        "gap_at_printed_epsilon": entropy_gap(counts, Contamination(float(printed["Eq. 95"]))),
    }
