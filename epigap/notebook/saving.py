"""Where what is shown is also saved: in a command's folder, in the user's own, or nowhere."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from IPython.core.getipython import get_ipython

from ..errors import InputError
from .folders import publish, refuse_unwritable

OUTPUT_VARIABLE = "EPIGAP_OUTPUT"  # a command's folder; unset when a person runs the cells
CONTENTS = "contents.jsonl"  # there, one line for each thing saved, in order

_chosen: Path | None = None
_saved: set[tuple[object, ...]] = set()


def save_to(folder: str | os.PathLike[str] | None) -> None:
    """From here on, save each named table and figure in this folder, as a run does. None stops it.

    A result replaces the earlier one of its name, unless you have edited that. Under `epigap run`
    or `sweep`, the command's own folder is used instead.
    """
    global _chosen
    _chosen = None if folder is None else Path(folder).expanduser().absolute()
    if _chosen and not os.environ.get(OUTPUT_VARIABLE):
        _saved.clear()
        refuse_unwritable(_chosen)


def is_saving() -> bool:
    return bool(os.environ.get(OUTPUT_VARIABLE) or _chosen)


def save(kind: str, name: str, files: Mapping[str, str | bytes], **details: object) -> None:
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"a name becomes a file name, so use letters, digits, - and _: {name!r}")
    of_run = os.environ.get(OUTPUT_VARIABLE)
    if not (folder := Path(of_run) if of_run else _chosen):
        return
    # A person may run a cell again. Names that differ only in case are one file on macOS.
    key = (of_run or getattr(get_ipython(), "execution_count", None), kind, name.casefold())
    if key in _saved:
        raise InputError(f"two {kind} are named {name!r}, letter case aside: rename one")
    contents = {
        f"{kind}/{name}.{suffix}": content.encode() if isinstance(content, str) else content
        for suffix, content in files.items()
    }
    publish(folder, contents, replacing=f"{kind}/{name}.*")  # an old .tex must not outlive its CSV
    _saved.add(key)
    report(kind=kind, name=name, **details)


def report(**item: object) -> None:
    """Tell the command that is running the notebook, if one is."""
    if folder := os.environ.get(OUTPUT_VARIABLE):
        with Path(folder, CONTENTS).open("a", encoding="utf-8") as contents:
            print(json.dumps(item), file=contents)
