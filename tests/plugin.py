"""Settings for every test, and the holes in nbval that a notebook must not slip through."""

import os
import re

import nbformat
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
os.environ["TQDM_DISABLE"] = "1"  # as when the outputs were stored
os.environ.pop("MPLBACKEND", None)

OPT_OUT = re.compile(r"NBVAL_|nbval-|raises-exception")


def holes(cell):
    """Why nbval would not really check this cell, if it would not."""
    outputs = nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).partition('"outputs"')[2]
    if cell.execution_count is None:
        yield "it has no stored run"
    if OPT_OUT.search(cell.source + " ".join(cell.metadata.get("tags", []))):
        yield "it opts out of the comparison"
    if re.search(r", \.\.\.,|<t[dh]>\.\.\.</t[dh]>| \.\.\. ", outputs):
        yield "its output is truncated"
    for output in cell.outputs:
        data = output.get("data", {})
        # An assignment's pictures are the student's to draw; its tests check their numbers.
        unseen = "image/png" in data and "numbers" not in data.get("text/plain", "")
        if unseen and "nbgrader" not in cell.metadata:
            yield "its figure did not go through show_figure, so nothing checks its numbers"


def pytest_runtest_call(item):
    if hasattr(item, "cell") and (found := list(holes(item.cell))):
        raise AssertionError(f"nbval cannot check this cell: {'; '.join(found)}")
