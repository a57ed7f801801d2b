"""Settings for every test, and the holes in nbval that a notebook must not slip through."""

import os
import re

import matplotlib
import nbformat
import pytest
from hypothesis import settings
from jupyter_core.utils import ensure_event_loop
from nbval.plugin import comment_markers, metadata_tags

from epigap import InputError
from epigap.classroom.grade import sandbox

settings.register_profile("full", derandomize=True, deadline=None, database=None, max_examples=60)
settings.register_profile("quick", settings.get_profile("full"), max_examples=15)  # `make quick`
settings.load_profile("full")

os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
os.environ["TQDM_DISABLE"] = "1"  # as when the outputs were stored
os.environ.pop("MPLBACKEND", None)
matplotlib.use("Agg")  # on a desktop, each figure would get a window
ensure_event_loop(prefer_selector_loop=True)  # as `in_parallel` does for its jobs

# Every marker but the one that asks for a comparison, which is made anyway.
OPT_OUTS = {name for name, effect in (comment_markers | metadata_tags).items() if effect != "check"}
PICTURES = {"image/png", "image/jpeg"}  # nbval compares neither
STAMP = re.compile(r"<Figure [\w-]+: numbers \w+>")


def pytest_addoption(parser):
    parser.addoption("--require-sandbox", action="store_true", help="fail without bubblewrap")


def pytest_collection_modifyitems(config, items):
    """Without bubblewrap, grade the tests' notebooks unconfined, and skip the sandbox's tests."""
    if config.option.require_sandbox:
        return
    try:
        sandbox.require_bubblewrap()
    except InputError:
        sandbox.confined, sandbox.require_bubblewrap = sandbox.unconfined, lambda: None
        for item in items:
            if item.get_closest_marker("sandbox"):
                item.add_marker(pytest.mark.skip(f"{item.name} needs a working bubblewrap"))


def holes(cell):
    """Why nbval would not really check this cell, if it would not."""
    outputs = nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).partition('"outputs"')[2]
    if cell.execution_count is None:
        yield "it has no stored run"
    if OPT_OUTS & {*re.findall(r"[\w-]+", cell.source), *cell.metadata.get("tags", [])}:
        yield "it opts out of the comparison"
    if re.search(r", \.\.\.,|<t[dh]>\.\.\.</t[dh]>| \.\.\. ", outputs):
        yield "its output is truncated"
    if "is left out of this figure's numbers" in outputs:
        yield "part of its figure has no digest"
    for output in cell.outputs:
        data = output.get("data", {})
        # An assignment's pictures are the student's to draw; its tests check their numbers.
        unseen = PICTURES & set(data) and not STAMP.fullmatch(data.get("text/plain", ""))
        if unseen and "nbgrader" not in cell.metadata:
            yield "its figure did not go through show_figure, so nothing checks its numbers"


def pytest_runtest_call(item):
    if not hasattr(item, "cell"):
        return
    # A figure's HTML holds its PNG, whose bytes vary by machine. Its digest is what is compared.
    item.parent.sanitize_patterns[r"data:image/png;base64,[\w+/=]+"] = "picture"
    found = list(holes(item.cell))
    if item.config.option.nbval_lax or item.config.option.nbval_sanitize_with:
        found.append("an option of this run weakens the comparison")
    if found:
        raise AssertionError(f"nbval cannot check this cell: {'; '.join(found)}")
