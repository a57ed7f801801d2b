"""Fetch Python and NumPy for the browser, and put them in the book with epigap's core."""

import hashlib
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from .. import ROOT, BookError

HERE = Path(__file__).resolve().parent


class Download(NamedTuple):
    file: str
    sha256: str
    command: list[str]  # saves the file in the current folder


PYODIDE = Download(
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    ["npm", "pack", "pyodide@314.0.8"],
)
NUMPY = Download(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    [
        *(sys.executable, "-m", "pip", "download", "numpy==2.6.0", "--only-binary=:all:"),
        *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"),
    ],
)
PYODIDE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
]
# The core, and three files of the tools. Their folders' __init__.py would import pandas.
EPIGAP_FILES = [
    "epigap/*.py",
    "epigap/_fast/*.py",
    "epigap/_input/*.py",
    "epigap/sets/*.py",
    "epigap/data/typed.py",
    "epigap/paper/printed.py",
    "epigap/paper/printed.csv",
]


def fetch(folder: Path) -> Path:
    """Download whatever the folder still lacks, and return the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for download in (PYODIDE, NUMPY):
        if not _is_whole(download, folder):
            _download(download, folder)
    return folder


def install(runtime: Path, out: Path) -> None:
    """Write all that the explorer's page loads. `runtime` is a folder that `fetch` has filled."""
    shutil.copytree(HERE / "browser", out, ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    pack_python(out / "epigap.zip")
    shutil.copy(runtime / NUMPY.file, out / "numpy.whl")
    with tarfile.open(runtime / PYODIDE.file) as archive:
        for name in PYODIDE_FILES:
            member = archive.extractfile(f"package/{name}")
            assert member is not None
            (out / name).write_bytes(member.read())

    licences = out / "licences"
    licences.mkdir()
    shutil.copy(ROOT / "LICENSE", licences / "epigap.txt")
    shutil.copy(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), licences / "Python.txt")
    with zipfile.ZipFile(runtime / NUMPY.file) as wheel:
        texts = [name for name in wheel.namelist() if ".dist-info/licenses/" in name]
        parts = [f"{name}\n\n".encode() + wheel.read(name) for name in texts if name[-1] != "/"]
        (licences / "NumPy.txt").write_bytes(b"\n\n".join(parts))


def pack_python(path: Path) -> None:
    """A zip of epigap's files, unchanged, and of the explorer's own as the package `explorer`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for pattern in EPIGAP_FILES:
            for file in sorted(ROOT.glob(pattern)):
                archive.write(file, file.relative_to(ROOT))
        for file in sorted(HERE.glob("browser/*.py")):
            archive.write(file, f"explorer/{file.name}")


def _download(download: Download, folder: Path) -> None:
    program = download.command[0]
    if not shutil.which(program):
        raise BookError(f"{download.file} is fetched with {program}, which is not installed")
    with TemporaryDirectory(dir=folder) as aside:
        done = subprocess.run(download.command, cwd=aside, capture_output=True, text=True)
        if done.returncode:
            raise BookError(f"{download.file} could not be fetched:\n{done.stderr.strip()}")
        if not _is_whole(download, Path(aside)):
            raise BookError(f"{download.file} does not have the checksum that is pinned for it")
        Path(aside, download.file).replace(folder / download.file)


def _is_whole(download: Download, folder: Path) -> bool:
    path = folder / download.file
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == download.sha256
