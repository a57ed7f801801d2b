"""The files in a zip or a folder of submissions."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...data.cells import plain
from ...errors import InputError
from ..course.limits import limit

MAX_UNPACKED = 2_000_000_000
MAX_FILES = 100_000


class File(NamedTuple):
    parts: tuple[str, ...]
    is_folder: bool
    size: int
    modified: tuple[int, ...]  # greater for a later file of the same download
    read: Callable[[], bytes]

    @property
    def path(self) -> str:
        path = "/".join(self.parts)
        return f"{path}/" if self.is_folder else path

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.name.lower() and not self.is_folder


@contextmanager
def opened(path: Path) -> Iterator[list[File]]:
    """What a folder or a zip holds. Nothing is unpacked to disk, and nothing is changed."""
    if path.is_dir():
        found = list(islice(path.rglob("*"), MAX_FILES + 1))
        limit(path, len(found), MAX_FILES, "files")
        yield _visible([_on_disk(p, path) for p in found if p.is_file() or p.is_dir()])
        return
    if not path.exists():
        raise InputError(f"there is no folder or zip {path.name!r} in {path.absolute().parent}")
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, UnicodeError):
        raise InputError(f"{path} is neither a folder nor a whole zip file") from None
    with archive:
        entries = archive.infolist()
        limit(path, len(entries), MAX_FILES, "files")
        limit(path, sum(entry.file_size for entry in entries), MAX_UNPACKED, "bytes unpacked")
        yield _visible([_in_zip(entry, archive) for entry in entries])


def _on_disk(path: Path, root: Path) -> File:
    status = path.stat()
    parts, modified = path.relative_to(root).parts, (status.st_mtime_ns,)
    return File(parts, path.is_dir(), status.st_size, modified, path.read_bytes)


def _in_zip(entry: zipfile.ZipInfo, archive: zipfile.ZipFile) -> File:
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & 0x800:  # macOS writes UTF-8 and does not say so
        with suppress(UnicodeError):  # Windows writes the format's own code page
            name = name.encode("cp437").decode()
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        raise InputError(f"{archive.filename} would unpack outside its folder: {name!r:.100}")
    read = partial(archive.read, entry)
    return File(parts, name.endswith("/"), entry.file_size, entry.date_time, read)


def _visible(files: list[File]) -> list[File]:
    """In order, with printable names, and without the files that a system hides."""
    visible = []
    for file in files:
        parts = tuple(map(_printable, file.parts))
        if parts and not any(part.startswith((".", "__MACOSX")) for part in parts):
            visible.append(file._replace(parts=parts))
    return sorted(visible, key=lambda file: file.parts)


def _printable(name: str) -> str:
    name = name.encode(errors="backslashreplace").decode()
    return plain(re.sub(r"[\x00-\x1f]", " ", name)) or "_"
