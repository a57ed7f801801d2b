"""Read a student's notebook, whichever editor saved it, and find which release it is a copy of."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...errors import InputError
from ...runner.markup import PICTURES
from ..course.limits import limit
from ..course.platforms import Sender
from ..course.releases import STAMP, Release, Releases
from .download import File

MAX_BYTES = 50_000_000
MAX_CELLS = 1000
IN_HTML = "in HTML: "  # starts the name of a picture that was found there
PASTED_PICTURE = re.compile(r"data:(?P<type>image/[\w+]+);base64,(?P<content>[\w+/=]+)")
IMG_TAG = re.compile(
    r"""(?i)<img\b[^<>]{0,200}?src=["'](?P<address>attachment:[^"']{1,200})["'][^<>]{0,200}>"""
)

Pictures = dict[str, dict[str, str]]  # by name, and then by media type


class Cell(NamedTuple):
    grade_id: str  # nbgrader's name for it, or ""
    id: str  # Jupyter's, or ""
    is_code: bool
    source: str
    pictures: Pictures  # attached to text, or drawn by code before it was handed in


@dataclass
class Copy:
    """A file that a student or group handed in, or an empty folder."""

    file: File
    sender: Sender
    assignment: str  # empty if neither the file nor its folder says
    release: Release | None = None  # only for a notebook that can be graded
    fault: str = ""  # why a notebook cannot
    digest: str = ""  # the same for the same work, however it was downloaded, unpacked or dated
    has_work: bool = False
    notes: list[str] = field(default_factory=list)  # for its row, if this is the copy that counts


def examine(file: File, sender: Sender, releases: Releases) -> Copy:
    """A notebook says which assignment it is. For any other file, the teacher's folder may."""
    folder = "" if sender.platform else file.path.split("/")[1]
    assignment = folder if folder in releases else ""
    if not file.is_notebook:
        return Copy(file, sender, assignment)
    try:
        cells = read_cells(file)
        release = _release_of(cells, file.name, releases)
    except InputError as error:
        return Copy(file, sender, assignment, fault=str(error))
    has_work = any(is_own(cell, release) for cell in cells)
    return Copy(file, sender, release.assignment, release, digest=_digest(cells), has_work=has_work)


def is_own(cell: Cell, release: Release) -> bool:
    """Whether the student wrote it."""
    return cell.source.strip() not in release.texts | {""}


def read_cells(file: File) -> list[Cell]:
    """Only what grading needs, so that an editor's own metadata or a repeated id does no harm."""
    limit(file.name, file.size, MAX_BYTES, "bytes")
    if not file.size:
        raise InputError(f"{file.name} is empty")
    try:
        stored = json.loads(file.read())["cells"]
        cells = [read_cell(cell) for cell in stored[:MAX_CELLS]]
    except Exception:  # whatever is wrong with one file, or its entry in a zip, stays in its row
        cells = []
    if not cells:
        raise InputError(f"{file.name} is corrupt")
    limit(file.name, len(stored), MAX_CELLS, "cells")
    return cells


def _release_of(cells: list[Cell], name: str, releases: Releases) -> Release:
    """The one in its stamp; without that, the only one with its name or a third of its cells."""
    stamps = {stamp for cell in cells for stamp in STAMP.findall(cell.source)}
    if len(stamps) == 1:
        [(id, assignment)] = stamps
        if id not in releases.get(assignment, {}):
            raise InputError(f"release {id} of {assignment} is not in issued/: make it again")
        return releases[assignment][id]

    texts = {cell.source.strip() for cell in cells}
    alike = [
        release
        for by_id in releases.values()
        for release in by_id.values()
        if release.assignment in name or 3 * len(release.texts & texts) >= len(release.texts)
    ]
    if len(alike) != 1:
        raise InputError(f"the last cell of {name} should name one release, as it was handed out")
    return alike[0]


def _digest(cells: list[Cell]) -> str:
    """What a copy is known by in marked/, so it must stay the same from release to release."""
    as_stored = [
        cell._replace(
            grade_id=cell.grade_id or "None",
            id=cell.id or "None",
            pictures={name: x for name, x in cell.pictures.items() if not name.startswith(IN_HTML)},
        )
        for cell in cells
    ]
    return hashlib.sha256(ascii(as_stored).encode()).hexdigest()


def read_cell(stored: dict[str, Any]) -> Cell:
    is_code = stored["cell_type"] == "code"
    source = as_text(stored["source"])
    pictures = _stored_pictures(stored)
    if not is_code:
        source = _attach_pasted_pictures(source, pictures)
        source = IMG_TAG.sub(r"![picture](\g<address>)", source)  # a page shows HTML as text
    metadata = stored.get("metadata") or {}
    grade_id = (metadata.get("nbgrader") or {}).get("grade_id") or ""
    id = stored.get("id") or metadata.get("id") or ""  # Colab keeps it in the metadata
    return Cell(str(grade_id), str(id), is_code, source, pictures)


def _stored_pictures(stored: dict[str, Any]) -> Pictures:
    outputs = stored.get("outputs") or []
    drawn = {str(i): output.get("data", {}) for i, output in enumerate(outputs)}
    pictures = {}
    for name, bundle in drawn.items():  # `%matplotlib notebook` saves a figure inside HTML
        embedded = PASTED_PICTURE.search(as_text(bundle.get("text/html", "")))
        if embedded and bundle.keys().isdisjoint(PICTURES):
            pictures[f"{IN_HTML}{name}"] = {embedded["type"]: embedded["content"]}
    for name, bundle in (stored.get("attachments") or drawn).items():
        forms = {kind: as_text(bundle[kind]) for kind in PICTURES if kind in bundle}
        if forms:
            pictures[name] = forms
    return pictures


def _attach_pasted_pictures(source: str, pictures: Pictures) -> str:
    """Colab pastes a picture into the text itself. Move it to `pictures`, and leave its name."""

    def attach(pasted: re.Match[str]) -> str:
        name = f"pasted-{len(pictures)}"
        pictures[name] = {pasted["type"]: pasted["content"]}
        return f"attachment:{name}"

    return PASTED_PICTURE.sub(attach, source)


def as_text(lines: str | list[str]) -> str:
    """One string with Unix line ends, and without characters that UTF-8 cannot encode."""
    return "".join(lines).encode(errors="replace").decode().replace("\r\n", "\n")
