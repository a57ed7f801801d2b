"""Break each route in turn, and audit the paper's notebooks. Their cells run here, for speed."""

import json
from contextlib import suppress

import pandas as pd
import pytest
from matplotlib import pyplot as plt

from epigap import calibration, gap
from epigap._fast import closed_forms
from epigap.cli import main
from epigap.notebook.saving import CONTENTS, OUTPUT_VARIABLE
from epigap.paper import reproduce
from epigap.runner import notebooks
from epigap.runner.execute import Run

# For each route: the functions to break, and what audit.csv should then say.
BREAKAGES = {
    "definition": (
        [(module, "gap_by_definition") for module in (gap, calibration)],
        "definition fails",
    ),
    "shortcuts": (
        [(closed_forms, f"{model}_gap") for model in ("idm", "contamination", "anpim")],
        "shortcuts fail",
    ),
}


def slightly_wrong(function):
    """The error is added, since a factor would leave a gap of 0 as it is."""
    return lambda *args, **kwargs: function(*args, **kwargs) + 2e-6


def reported_by_the_notebooks(folder, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(folder))
    monkeypatch.setattr("epigap.notebook.show_figure", lambda *_: plt.close())
    for name in ("calibration", "examples"):
        cells = notebooks.read(notebooks.find(name)).cells
        with suppress(AssertionError):  # its verdict
            exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), {})
    return [json.loads(line) for line in (folder / CONTENTS).read_bytes().splitlines()]


@pytest.mark.parametrize("route", BREAKAGES)
def test_a_slightly_wrong_route_fails_the_audit_and_is_named(route, tmp_path, monkeypatch, capsys):
    functions, outcome = BREAKAGES[route]
    for module, name in functions:
        monkeypatch.setattr(module, name, slightly_wrong(getattr(module, name)))
    contents = reported_by_the_notebooks(tmp_path, monkeypatch)
    monkeypatch.setattr(reproduce, "NOTEBOOKS", {"00_start.ipynb": {}})
    monkeypatch.setattr(reproduce, "execute", lambda name, *_: Run(name, b"", {}, contents, "", {}))
    capsys.readouterr()
    assert main(["reproduce", "--out", str(tmp_path / "out")]) == 1

    # Every printed gap really comes by this route, and the other route never touches it.
    audit = pd.read_csv(tmp_path / "out/audit.csv")
    gaps = audit[audit.quantity.str.contains("gap")]
    assert (set(gaps.status), set(gaps.routes)) == ({"mismatch"}, {outcome})
    assert set(audit.routes) == {"both pass", outcome}

    printed = capsys.readouterr().out
    mismatches = [line for line in printed.splitlines() if "mismatch: " in line]
    assert "Eq. 94, IDM gap: expected 0.150331, computed 0.150333" in mismatches[0]
    assert all(f"by the {route}" in line for line in mismatches)
    assert printed.count("computed, 0 mismatches") == 1

    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "The reproduction failed" in report
    assert outcome in report
