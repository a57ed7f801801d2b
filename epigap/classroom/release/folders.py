"""Release every source, and record it in issued/.

source/NAME/     the teacher's copy, with solutions and their outputs
release/NAME/    the students' copy, with all that it needs to run
"""

import hashlib
import json
import re
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests

from ...errors import InputError
from ...notebook.folders import MANIFEST, publish, refuse_other_results, write_together
from ...runner import notebooks
from ...runner.execute import in_parallel
from ..course import datafiles
from ..course.releases import CURRENT_RELEASES, Release, current_ids, digest_of, issued
from ..grade import sandbox
from .kit import kit
from .source import instructor_copy
from .trial import trial

MAX_SEED = 999_999_999


def release_all(sources: Path, seed: int, out: Path, timeout: int) -> list[str]:
    """Release every source with this seed. If any loses a mark, release none and say where."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must be from 0 to {MAX_SEED:,}; got {seed}")
    releases = {path.stem: instructor_copy(path, seed) for path in sorted(sources.glob("*.ipynb"))}
    if not releases:
        raise InputError(f"there is no notebook in {sources}")
    _accept_resaved_copies(out)
    refuse_other_results(out, CURRENT_RELEASES, [CURRENT_RELEASES])

    try:
        sandbox.require_bubblewrap()
        launcher = sandbox.confined
    except InputError:  # the code is the teacher's own
        launcher = sandbox.unconfined
    jobs = [partial(trial, release, timeout, launcher) for release in releases.values()]
    trials = sorted(in_parallel(jobs))
    if errors := [each.error for each in trials if each.error]:
        return errors

    listing = "".join(f"{name} {release.id}\n" for name, release in releases.items())
    files = {CURRENT_RELEASES: listing.encode()}
    records = []
    for name, _, solved in trials:
        files |= _copies(releases[name], solved)
        records += _issued_files(out, releases[name])
    publish(out, files, also=records)
    return []


def _accept_resaved_copies(out: Path) -> None:
    """Jupyter saves a notebook that was only opened. With the same cells, it is no edit."""
    with suppress(FileNotFoundError, ValueError):  # then every changed file counts as an edit
        manifest = json.loads((out / MANIFEST).read_bytes())
        for name, by_id in issued(out).items():
            *_, current = by_id.values()
            for folder, made in (("source", current.instructor), ("release", current.student)):
                file = f"{folder}/{name}/{name}.ipynb"
                path = out / file
                if file in manifest and path.exists() and _has_cells_of(made, path):
                    manifest[file] = [hashlib.sha256(path.read_bytes()).hexdigest()]
        write_together([(out / MANIFEST, json.dumps(manifest, indent=0, sort_keys=True).encode())])


def _has_cells_of(notebook: NotebookNode, path: Path) -> bool:
    return digest_of(notebooks.read(path), {}) == digest_of(notebook, {})


def _copies(release: Release, solved: bytes) -> dict[str, bytes]:
    """The teacher's and the students' folders for one assignment."""
    notebook = f"{release.assignment}.ipynb"
    folders = {
        "source": release.files | {notebook: solved},
        "release": handed_out(release) | {notebook: notebooks.tidy(release.student)},
    }
    return {
        f"{folder}/{release.assignment}/{file}": content
        for folder, files in folders.items()
        for file, content in files.items()
    }


def handed_out(release: Release) -> dict[str, bytes]:
    """What a student's copy needs of epigap, the files that it names, and its solutions' data."""
    solved, _ = ClearHiddenTests().preprocess(deepcopy(release.instructor), {})
    solved.cells = [cell for cell in solved.cells if cell.cell_type == "code"]
    data = [name for name in release.files if not name.endswith(".py")]
    names = datafiles.named_in(release.student, release.files) + datafiles.named_in(solved, data)
    code = [cell.source for cell in release.student.cells if cell.cell_type == "code"]
    code += [release.files[name].decode(errors="replace") for name in names if name not in data]
    return kit("\n".join(code)) | {name: release.files[name] for name in names}


def _issued_files(out: Path, release: Release) -> list[tuple[Path, bytes]]:
    """What to add to issued/. A release that is there stays, as its tests may be corrected."""
    path = out / "issued" / release.assignment / f"{release.id}.ipynb"
    if path.exists():
        return []
    data = [(path.with_suffix("") / file, content) for file, content in release.files.items()]
    return [*data, (path, notebooks.tidy(release.instructor))]


def current_seed(out: Path) -> int:
    """That of the last release into this folder, or 0."""
    ids = current_ids(out) or [path.stem for path in out.glob("issued/*/*.ipynb")]
    seeds = sorted({int(found[1]) for id in ids if (found := re.match(r"(\d+)-", id))})
    if len(seeds) > 1:
        raise InputError(
            f"{out} has lost {CURRENT_RELEASES}, and issued the seeds {seeds}: name the seed"
        )
    return seeds[0] if seeds else 0
