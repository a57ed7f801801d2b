"""The file that students get in place of an installed epigap."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from epigap.classroom.release.kit import kit

PROGRAM = """\
import epigap as eg
from epigap import data, learn, plots
from epigap.classroom import expect

print(round(eg.entropy_gap([25, 5, 0, 0], eg.IDM(1)), 6))
expect(lambda n: 0, eg.entropy, [([4, 0],)])
try:
    expect(lambda n: eg.entropy(n), eg.entropy, [([4, 0],)])
except AssertionError as error:
    print(error)
import epigap.classroom.grade
"""


def kit_of(code):
    return kit(code)


def test_it_stands_in_for_an_installation_and_holds_no_grader(tmp_path):
    (tmp_path / "epigap.py").write_bytes(kit_of(PROGRAM)["epigap.py"])
    libraries = {"PYTHONPATH": str(Path(np.__file__).parents[1]), "PYTHONIOENCODING": "utf-8"}
    command = [sys.executable, "-S", "-c", PROGRAM]  # -S leaves out the link to this clone
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | libraries, capture_output=True, encoding="utf-8"
    )
    gap, passed, refused = done.stdout.splitlines()
    assert (gap, passed[0], "calls epigap" in refused) == ("0.150331", "✓", True)
    assert "No module named 'epigap.classroom.grade'" in done.stderr


@pytest.mark.parametrize("code", ["import numpy", "from epigap import plots, studies"])
def test_there_is_none_where_it_would_not_serve(code):
    assert kit_of(code) == {}
