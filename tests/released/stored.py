"""The files that each release left. An archive is named as in "fac0a3f/pickles"."""

import pickle
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = ["d20f6b0", "fac0a3f", "c81e01f", "ae5bde4"]
LAST = RELEASES[-1]


def stored(archive, name):
    with zipfile.ZipFile(HERE / f"{archive}.zip") as files:
        return files.read(name)


def files_of(archive):
    with zipfile.ZipFile(HERE / f"{archive}.zip") as files:
        return {name: files.read(name) for name in files.namelist()}


def unpack(archive, folder):
    with zipfile.ZipFile(HERE / f"{archive}.zip") as files:
        files.extractall(folder)


def unpickled(release, name):
    return pickle.loads(stored(f"{release}/pickles", f"{name}.pickle"))
