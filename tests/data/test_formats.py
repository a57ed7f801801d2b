"""From a file's bytes to its cells."""

import bz2
import gzip
import io
import lzma
import os
import re
import threading
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from epigap import InputError
from epigap.data import formats, read_counts, table
from tests.data.tables import BOTH, TABLE, TREES

BIRDS = Path(__file__).parent / "files" / "birds.xlsx"


def saved(array, save=np.save):
    save(file := io.BytesIO(), array)
    return file.getvalue()


def workbook(rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for name, number_format in formats.items():
        book.active[name].number_format = number_format
    book.create_sheet("blank")
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        *(module.compress(TABLE.encode()) for module in (gzip, bz2, lzma)),
        saved(BOTH),
        saved(np.array(BOTH, float)),
        workbook([TREES, *BOTH], XFD90000="0.0"),
        workbook([[None, "Trees"], [], [None, *TREES], [None, "12", 7.0, 0, 1], [None, *BOTH[1]]]),
        workbook([["site", *TREES, "notes"], ["N", *BOTH[0], "#N/A"], ["S", *BOTH[1], "wet"]]),
    ],
    ids=lambda _: "",
)
def test_each_format(read, data):
    assert read(data).to_numpy().tolist() == BOTH


@pytest.mark.parametrize("delimiter", [" ", ",", "\t", ";", "|", ", "])
@pytest.mark.parametrize("number_format", ["%d", "%.18e"])
def test_what_numpy_saves_as_text(path, delimiter, number_format):
    np.savetxt(path, BOTH, number_format, delimiter, header=delimiter.join(TREES))
    counts = read_counts(path)
    assert (list(counts), counts.to_numpy().tolist()) == (TREES, BOTH)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook([[12, 7, "#DIV/0!", 1]]), "#DIV/0! in C1 is a spreadsheet error"),
        (workbook([TREES, [12, "#N/A", 0, 1], [3, "#REF!", 2, 0]]), "'oak': #N/A in B2"),
        (workbook([[12, 7, "=A1-B1", 1]]), "C1 is .* never calculated"),
        (workbook([TREES, BOTH[0], [3, True, 2, 0]]), "'True' is not a count"),
        (workbook([TREES, *BOTH])[:-300], "cannot be read as a workbook"),
        (b"%%MatrixMarket matrix coordinate integer general\n2 2 2\n", "format is not read"),
        (gzip.compress(TABLE.encode())[:-12], "cut short"),
        (saved(np.array([{}])), "not an array of numbers"),
        (saved(np.ones((2, 2, 2))), "shape"),
        (saved(BOTH, np.savez), r"zip archive of 'arr_0.npy'.*\.npz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_even_if_blanks_are_filled(read, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, fill_blanks=True)


def test_a_workbook_saved_by_libreoffice():
    assert read_counts(BIRDS, sheet="Birds", classes_in="columns").T.to_dict() == {
        "front": {"wren": 1250, "jay": 7, "rook": 0},
        "back": {"wren": 40, "jay": 14, "rook": 3},
    }
    with pytest.raises(InputError, match="#DIV/0! in C2"):
        read_counts(BIRDS, sheet="Broken", classes_in="columns")
    with pytest.raises(InputError, match=r"(?s)several sheets.*sheet='Birds'"):
        read_counts(BIRDS)


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe(path):
    os.mkfifo(path)
    writer = threading.Thread(target=path.write_text, args=[TABLE])
    writer.start()
    assert read_counts(path).to_numpy().tolist() == BOTH
    writer.join()


def test_a_missing_file_names_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=re.escape(f"no such file in {tmp_path}")):
        read_counts("trees.csv")


@pytest.mark.parametrize(
    ("module", "name", "most", "data", "unit"),
    [
        (formats, "MAX_BYTES", 10, TABLE, "bytes"),
        (formats, "MAX_BYTES", 999, gzip.compress(TABLE.encode() * 100), "bytes unpacked"),
        (formats, "MAX_WORKBOOK_CELLS", 5, workbook(BOTH), "cells in a sheet"),
        (table, "MAX_CELLS", 12, TABLE, "cells"),
        (table, "MAX_CELLS", 12, "1,2,3,4,5\n1\n2\n", "cells"),
        (table, "MAX_COLUMNS", 4, TABLE, "columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, module, name, most, data, unit):
    monkeypatch.setattr(module, name, most)
    with pytest.raises(InputError, match=f"limit of {most} {unit}:"):
        read(data)
