"""`python -m tests.benchmarks.files [NAME...]`: `epigap gap` on files at the stated limits.

Each command runs in a process of its own, so that its CPU time and peak memory are its own.
"""

import gzip
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
from openpyxl.xml.constants import SHEET_MAIN_NS

MOST_MB = 4000
rng = np.random.default_rng(0)


def table(rows, K, low=1, high=99, label=None):
    yield ",".join(["sample"] * bool(label) + [f"c{j}" for j in range(K)]) + "\n"
    for i in range(rows):
        if i % (step := max(1, 100_000 // K)) == 0:
            block = rng.integers(low, high, (step, K)).tolist()
        yield (f"{label}{i}," if label else "") + ",".join(map(str, block[i % step])) + "\n"


def observations(rows, groups, K):
    yield "group,class\n"
    for _ in range(rows // 100_000):
        yield from (f"{g},{c}\n" for g, c in rng.integers(0, (groups, K), (100_000, 2)).tolist())


def text(lines, opener=open):
    def write(path):
        with opener(path, "wt", encoding="utf-8") as file:
            file.writelines(lines)

    return write


def workbook(path):
    """1.5 million cells, written as XML, which is quicker than openpyxl."""
    openpyxl.Workbook().save(empty := path.with_suffix(".xlsx"))
    cells = (f'<c r="{name}@"><v>{j * 7 % 11}</v></c>' for j, name in enumerate("ABCDEFGHIJKLMNO"))
    row, sheet = f'<row r="@">{"".join(cells)}</row>', "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for part in set(old.namelist()) - {sheet}:
            new.writestr(part, old.read(part))
        with new.open(sheet, "w") as xml:
            xml.write(f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>'.encode())
            xml.writelines(row.replace("@", str(i + 1)).encode() for i in range(10**5))
            xml.write(b"</sheetData></worksheet>")


RAW = ["--class-column", "class", "--group-column", "group"]
CASES = {  # how to write it, its options, and the exit status expected
    "million": (text(table(10**6, 4, label="s")), [], 0),
    "million-raw": (text(observations(10**6, 100, 4)), RAW, 0),
    "tall": (text(table(9_900_000, 4, label="s")), [], 0),
    "wide": (text(table(24, 1_990_000)), [], 0),
    "large-counts": (text(table(3_500_000, 10, 10**5, 10**6)), [], 0),
    "long-labels": (text(table(20_000, 2, label="é" + "x" * 12_000)), [], 0),
    "raw": (text(observations(24_000_000, 7000, 7000)), RAW, 0),
    "word-list": (text(f"w{i} {i % 97 + 1}\n" for i in range(4_990_000)), [], 0),
    "workbook": (workbook, [], 0),
    "gzip-past-limit": (text(["1,2\n" * 2_500_000] * 100, gzip.open), [], 2),
}


def main(names):
    for name in names or CASES:
        write, options, expected = CASES[name]
        with TemporaryDirectory() as folder:
            write(path := Path(folder, name))
            command = [sys.executable, "-m", "epigap", "gap", path, "--format", "csv", *options]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            note = child.stderr.read().decode()
            _, status, used = os.wait4(child.pid, 0)
        assert os.waitstatus_to_exitcode(status) == expected, note
        mb = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        verdict = "met" if mb <= MOST_MB else "MISSED"
        seconds = used.ru_utime + used.ru_stime
        print(f"{name:18}{seconds:6.1f} s{mb:7.0f} MB  ≤ {MOST_MB} {verdict}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
