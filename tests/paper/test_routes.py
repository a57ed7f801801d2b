"""Break each route in turn, in a copy of the package, and run the real audit on that copy."""

import shutil

import pandas as pd
import pytest

from tests.helpers import ROOT, python, write_notebook

# For each route: the file and the functions to break, and what audit.csv should then say.
BREAKAGES = {
    "definition": ("gap.py", ["gap_by_definition"], "definition fails"),
    "shortcuts": (
        "_fast/closed_forms.py",
        ["idm_gap", "contamination_gap", "anpim_gap"],
        "shortcuts fail",
    ),
}

# The error is added, since a factor would leave a gap of 0 as it is.
SLIGHTLY_WRONG = """
right_{name} = {name}
def {name}(*args, **kwargs):
    return right_{name}(*args, **kwargs) + 2e-6
"""


def copy_with_broken(folder, file, functions):
    """The package and the paper's notebooks, of which those with no printed values are empty."""
    shutil.copytree(ROOT / "epigap", folder / "epigap")
    with (folder / "epigap" / file).open("a", encoding="utf-8") as source:
        source.writelines(SLIGHTLY_WRONG.format(name=name) for name in functions)
    shutil.copytree(ROOT / "notebooks/paper", folder / "notebooks/paper")
    for path in (folder / "notebooks/paper").glob("0[!67]*"):
        write_notebook(path)


@pytest.mark.parametrize("route", BREAKAGES)
def test_a_slightly_wrong_route_fails_the_audit_and_is_named(route, tmp_path):
    file, functions, outcome = BREAKAGES[route]
    copy_with_broken(tmp_path, file, functions)
    result = python("-m", "epigap", "reproduce", cwd=tmp_path, PYTHONPATH=tmp_path)
    assert result.returncode == 1

    # Every printed gap really comes by this route, and the other route never touches it.
    audit = pd.read_csv(tmp_path / "build/reproduce/audit.csv")
    gaps = audit[audit.quantity.str.contains("gap")]
    assert (set(gaps.status), set(gaps.routes)) == ({"mismatch"}, {outcome})
    assert set(audit.routes) == {"both pass", outcome}

    mismatches = [line for line in result.stdout.splitlines() if "mismatch: " in line]
    assert "Eq. 94, IDM gap: expected 0.150331, computed 0.150333" in mismatches[0]
    assert all(f"by the {route}" in line for line in mismatches)
    assert result.stdout.count("computed, 0 mismatches") == 1

    report = (tmp_path / "build/reproduce/report.html").read_text(encoding="utf-8")
    assert "The reproduction failed" in report
    assert outcome in report
