"""Step 1: a file's bytes as rows of text, by a library for each format."""

import bz2
import gzip
import io
import lzma
import sys
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .doubt import Doubt, limit, listing
from .options import Options
from .text import text_rows

MAX_BYTES = 250_000_000  # for a workbook, twice this once unpacked
MAX_CELLS = 50_000_000
MAX_WORKBOOK_CELLS = 15_000_000

# A format is known by the bytes that its files start with.
COMPRESSIONS: dict[bytes, ModuleType] = {b"\x1f\x8b\x08": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
NOT_READ = (b"%%MatrixMarket", b"\x89HDF", b"PAR1", b"ARROW1", b"RDX", b"X\n\0", b"\xd0\xcf\x11")
ERRORS = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"}


def contents(path: Path) -> bytes:
    """The bytes of a file, a pipe or `-`, decompressed."""
    if str(path) == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    elif path.is_dir() or not path.exists():
        raise Doubt(f"there is no such file in {path.absolute().parent}")
    else:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    limit(len(data), MAX_BYTES, "bytes")
    for signature, module in COMPRESSIONS.items():
        if data.startswith(signature):
            try:
                data = module.open(io.BytesIO(data)).read(MAX_BYTES + 1)
            except (OSError, EOFError, zlib.error, lzma.LZMAError):
                raise Doubt("it is compressed, and damaged or cut short") from None
            limit(len(data), MAX_BYTES, "bytes unpacked")
    return data


def rows_of(data: bytes, options: Options) -> tuple[str, Iterable[Sequence[str]]]:
    """The file's form, which is "xlsx", "npy", "uniq" or its separator, and its rows."""
    if data.startswith(NOT_READ):
        raise Doubt("this format is not read: save it as xlsx or CSV")
    if data.startswith((b"PK\3\4", b"PK\5\6")):
        return "xlsx", map(_as_texts, _workbook_rows(data, options.sheet))
    if data.startswith(b"\x93NUMPY"):
        return "npy", map(_as_texts, _array_rows(data))
    return text_rows(data, options)


def _as_texts(row: Iterable[object]) -> list[str]:
    """With 25.0 written as 25."""
    return [f"{x:.17g}" if isinstance(x, float) and x.is_integer() else str(x) for x in row]


def _array_rows(data: bytes) -> Iterator[list[object]]:
    """A matrix's rows, or a vector as one column."""
    try:
        array = np.load(io.BytesIO(data))
    except (ValueError, MemoryError):
        raise Doubt("it is damaged, or not an array of numbers or text") from None
    if array.ndim not in (1, 2) or not array.size:
        raise Doubt(f"its shape is {array.shape}, and a vector or a table is needed")
    limit(array.size, MAX_CELLS, "cells")
    return (row.tolist() for row in array.reshape(len(array), -1))


def _workbook_rows(data: bytes, sheet: str | None) -> list[Sequence[object]]:
    # A formula that was never calculated has no value, and must not pass for a blank.
    formulas = enumerate(_sheet_rows(data, sheet, values=False), 1)
    rows, cells = [], 0
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles that openpyxl cannot read
            for line, row in enumerate(_sheet_rows(data, sheet, values=True), 1):
                cells += len(row)
                limit(cells, MAX_WORKBOOK_CELLS, "cells in a sheet")
                if None in row or not ERRORS.isdisjoint(row):
                    typed = next(typed for i, typed in formulas if i == line)
                    row = list(map(_with_fault_named, row, typed))
                rows.append(row)
    except Doubt:
        raise
    except Exception:  # what openpyxl raises depends on where the file is broken
        raise Doubt("it cannot be read as a workbook: save it as xlsx or CSV") from None
    return rows


def _with_fault_named(value: object, typed: Any) -> object:
    if value in ERRORS or (value is None and typed.value is not None):
        return f"{value or '#UNSAVED!'} in {typed.coordinate}"
    return "" if value is None else value


def _sheet_rows(data: bytes, name: str | None, values: bool) -> Iterator[Sequence[object]]:
    """The values or the typed cells of the named sheet, or of the only one that is not empty."""
    from openpyxl import load_workbook  # slow to import

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limit(sum(part.file_size for part in archive.infolist()), 2 * MAX_BYTES, "bytes unpacked")
        if not any(part.startswith("xl/") for part in archive.namelist()):
            raise Doubt(
                f"it is a zip archive of {listing(archive.namelist(), 4)}, not an xlsx workbook: "
                "give one file of counts, or load an .npz with NumPy or SciPy and call gap_table"
            )
    used = {}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=values).worksheets:
        sheet.reset_dimensions()  # its stated size may be wrong
        if any(cell is not None for row in sheet.values for cell in row):
            used[sheet.title] = sheet
    if name not in used and (name is not None or len(used) > 1):
        cause = "it has several sheets" if name is None else f"no sheet {name!r} has any cells"
        raise Doubt(cause, {f"To read {title!r}": {"sheet": title} for title in used})
    for sheet in [used[name]] if name else used.values():
        yield from sheet.iter_rows(values_only=values)
