"""Write a folder of results in one step, and never over a file that a person put or changed there.

A folder's manifest has the checksums of the files that epigap wrote. Any other file, or one whose
checksum no longer matches, is the user's.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from fnmatch import fnmatch
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from ..errors import InputError

MANIFEST = ".epigap-files"
LOCK = ".epigap-lock"
# Each command writes one of these, which shows whose results a folder holds.
MARKERS = {"audit.csv", "run.json", "results.csv", "releases.txt"}

Manifest = dict[str, list[str]]  # the checksums that each file may have
Change = tuple[Path, bytes | None]  # a file and its new content; None deletes it


def publish(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    replacing: str = "*",
    also: Iterable[Change] = (),
) -> None:
    """Make these files the folder's results, and delete the earlier ones that fit `replacing`.

    The files in `also` change in the same step, but are not recorded in the manifest.
    """
    with locked(folder):
        before = _checked_manifest(folder, files, replacing)
        if MARKERS.intersection(before).difference(files):  # it finished while we were working
            raise _other_command_error(folder)
        after = {name: sums for name, sums in before.items() if not fnmatch(name, replacing)}
        after |= {name: [_checksum(content)] for name, content in files.items()}
        # An edited manifest, or a link, must not make us delete anything outside the folder.
        stale = [folder / name for name in before.keys() - after.keys()]
        stale = [path for path in stale if path.resolve().is_relative_to(folder.resolve())]

        changes: list[Change] = [(path, None) for path in stale]
        changes += also
        changes += [(folder / name, content) for name, content in files.items()]
        changes.append((folder / MANIFEST, json.dumps(after, indent=0, sort_keys=True).encode()))
        write_together(changes)


def write_together(changes: Iterable[Change]) -> None:
    """Make all of these changes, or none, despite a full disk, an open file or an interrupt.

    Each file's old and new contents are first written under hidden names. Only then are the new
    ones renamed into place, and if that stops halfway, the old ones are.
    """
    contents = dict(changes)
    with ExitStack() as hidden, ExitStack() as undo:
        old = {path: hidden.enter_context(_hidden_file(path.parent)) for path in contents}
        new = {path: hidden.enter_context(_hidden_file(path.parent)) for path in contents}
        for path, content in contents.items():
            with _errors_naming(path):
                if path.exists():
                    old[path].write_bytes(_replaceable_content(path))
                if content is not None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    new[path].write_bytes(content)
        for path in contents:
            undo.callback(_put, old[path], path)
            _put(new[path], path)
        undo.pop_all()


def refuse_edits(folder: Path, names: Iterable[str] = ()) -> Manifest:
    """Raise now if we could not publish these names here later; return the manifest."""
    refuse_unwritable(folder)
    # Taking a lock makes its file, which a mere check must not leave in a folder that is not ours.
    with locked(folder) if any(folder.glob(".epigap-*")) else nullcontext():
        return _checked_manifest(folder, names)


def refuse_other_results(folder: Path, marker: str, names: list[str]) -> None:
    """A command may replace its own earlier results, which have its marker, but not another's."""
    manifest = refuse_edits(folder, names)
    if manifest and marker not in manifest:
        raise _other_command_error(folder)


def refuse_unwritable(folder: Path) -> None:
    """Try a write in the folder, or where it would be made, and leave no trace."""
    existing = next(path for path in [folder, *folder.absolute().parents] if os.path.lexists(path))
    if existing.is_file():
        raise InputError(f"{existing} is a file; results need a folder")
    with _errors_naming(folder), _hidden_file(existing) as probe:
        probe.write_bytes(b"?")


def destination(folder: Path, failed: bool) -> Path:
    """A failed run goes beside earlier results instead of over them."""
    return folder / "failed" if failed and (folder / MANIFEST).exists() else folder


def locked(folder: Path) -> FileLock:
    """A lock by which writers take turns. The system frees it if its holder is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / LOCK)


def _checked_manifest(folder: Path, names: Iterable[str], replacing: str = "*") -> Manifest:
    """The manifest, after checking that no file to be written or deleted is the user's."""
    manifest = _read_manifest(folder)
    for name in sorted({*names, *(name for name in manifest if fnmatch(name, replacing))}):
        path = folder / name
        if path.exists() and _checksum(_replaceable_content(path)) not in manifest.get(name, []):
            raise InputError(
                f"{path} was edited or is not epigap's, and would be overwritten: "
                "move or delete it, or choose another folder"
            )
    return manifest


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        return {name: list(sums) for name, sums in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged, so your files cannot be told from epigap's: "
            "move the folder away, or choose another folder"
        ) from None


def _replaceable_content(path: Path) -> bytes:
    with _errors_naming(path):
        path.replace(path)  # changes nothing, but Windows refuses it while the file is open
        return path.read_bytes()


def _put(hidden: Path, path: Path) -> None:
    """Rename the hidden file to `path`. If it was never written, there is to be no `path`."""
    with _errors_naming(path):
        if hidden.exists():
            hidden.replace(path)
        else:
            path.unlink(missing_ok=True)


@contextmanager
def _hidden_file(folder: Path) -> Iterator[Path]:
    """An unused name. On Windows, tempfile can hang in a folder that it may not write in."""
    path = folder / f".{uuid4().hex}.epigap-partial"
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Make any OSError name this file, where the system would name none or a temporary one."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or str(error)
        if isinstance(error, PermissionError) and os.path.isfile(path):
            cause += ". If it is open in a program such as Excel, close it and try again"
        raise OSError(error.errno, cause, str(path)) from None


def _other_command_error(folder: Path) -> InputError:
    return InputError(f"{folder} holds the results of another command: choose another folder")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
