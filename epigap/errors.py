"""The errors that are the caller's to fix. Any other exception is a fault in epigap."""

from collections.abc import Iterable
from importlib.util import find_spec
from linecache import getline
from traceback import walk_tb
from typing import SupportsInt

import numpy as np

from ._types import Mask


class InputError(ValueError):
    """Bad input. The message names the cause and, in a batch, the first bad row.

    Parameters
    ----------
    *args
        The message, as for any ValueError.
    row : iterable of int, optional
        The index of the bad row. It is kept as the tuple `row`, which is empty for one sample.

    Examples
    --------
    >>> from epigap import entropy
    >>> try:
    ...     entropy([[9, 1], [3, -1]])
    ... except InputError as error:
    ...     print(error)
    counts must not be negative (row 1)
    """

    def __init__(self, *args: object, row: Iterable[SupportsInt] = ()) -> None:
        super().__init__(*args)
        self.row = tuple(map(int, row))

    def __str__(self) -> str:
        cause = super().__str__()
        if not self.row:
            return cause
        return f"{cause} (row {self.row[0] if len(self.row) == 1 else self.row})"

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback: the message, and the notebook's lines."""
        lines = [f"InputError: {self}\n"]
        for frame, number in walk_tb(self.__traceback__):
            file = frame.f_code.co_filename
            shell = frame.f_globals.get("get_ipython")  # which every notebook has
            if shell and (cell := shell().compile.format_code_name(file)):
                lines.append(f"{' '.join(cell)}, line {number}: {getline(file, number).strip()}")
        return lines


class MissingExtra(ImportError):
    """An optional part of epigap is not installed. The message says what to install."""


def refuse(causes: dict[str, Mask]) -> None:
    """Raise for the first row that any cause marks. A mask has shape (..., K) or (..., 1)."""
    found = [
        (np.unravel_index(mask.argmax(), mask.shape)[:-1], cause)
        for cause, mask in causes.items()
        if mask.any()
    ]
    if found:
        row, cause = min(found, key=lambda pair: pair[0])
        raise InputError(cause, row=row)


def require(extra: str, *modules: str) -> None:
    """Raise MissingExtra unless these modules, which come with the extra, can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtra(
                f"this needs {module}, from epigap's {extra} extra: "
                f'in a clone, run pip install ".[{extra}]"',
                name=module,
            )
