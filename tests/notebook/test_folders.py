import hashlib
import itertools
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial, partialmethod
from pathlib import Path

import pytest

from epigap.cli.process import exit_status
from epigap.errors import InputError
from epigap.notebook import folders
from epigap.runner import notebooks, run
from epigap.runner.execute import Run, execute
from tests.helpers import python, snapshot, write_notebook

OLD = {"figures/a": b"1", "tables/a": b"1", "stale": b"1", "run.json": b"1"}
NEW = {"figures/a": b"2", "tables/a": b"2", "fresh": b"2", "run.json": b"2"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")


def held(folder):
    """Everything but the manifest and the lock."""
    return {n: c for n, c in snapshot(folder).items() if not n.startswith(".epigap-")}


def test_a_dead_kernel_is_a_failure(tmp_path):
    path = write_notebook(tmp_path / "dies.ipynb", "import os; os._exit(1)")
    assert "dies.ipynb: Kernel died" in execute(path.name, notebooks.read(path), {}).error


def test_results_replace_only_their_own_unedited_files(tmp_path):
    folders.publish(tmp_path, {"a": b"1", "old": b"1"})
    (tmp_path / "mine").write_text("notes")
    folders.publish(tmp_path, {"a": b"2"})
    assert set(held(tmp_path)) == {"a", "mine"}
    with pytest.raises(ValueError, match="mine was edited or is not"):
        folders.publish(tmp_path, {"a": b"3", "mine": b"3"})
    (tmp_path / "a").write_text("edited")
    with pytest.raises(ValueError, match="a was edited"):
        folders.publish(tmp_path, {"a": b"3"})
    assert [(tmp_path / name).read_text() for name in ("a", "mine")] == ["edited", "notes"]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), PermissionError(13, "Access is denied")])
@pytest.mark.parametrize("method", ["write_bytes", "replace", "unlink"])
def test_a_stop_at_any_step_leaves_the_old_run_and_the_next_works(
    method, error, tmp_path, monkeypatch
):
    real = getattr(Path, method)
    for step in itertools.count():
        folders.publish(tmp_path, OLD)
        before, calls = snapshot(tmp_path), itertools.count(-step)

        def stopping(path, *args, calls=calls, **options):
            is_tidying = method == "unlink" and path.suffix == ".epigap-partial"
            if not is_tidying and next(calls) == 0:
                raise error
            return real(path, *args, **options)

        with monkeypatch.context() as patch:
            patch.setattr(Path, method, stopping)
            try:
                folders.publish(tmp_path, NEW)
                break  # there are no more steps
            except type(error):
                assert snapshot(tmp_path) == before
    assert step > 0
    assert held(tmp_path) == NEW


@contextmanager
def open_in_excel(file, monkeypatch):
    """Windows will neither rename, replace nor delete an open file. Elsewhere, we pretend."""

    def guarded(real, *paths, **options):
        if file in map(Path, paths):
            raise PermissionError(13, "Access is denied")
        return real(*paths, **options)

    with file.open("rb"), monkeypatch.context() as patch:
        if os.name != "nt":
            for method in ("replace", "unlink"):
                patch.setattr(Path, method, partialmethod(partial(guarded, getattr(Path, method))))
        yield


@pytest.mark.parametrize("name", [*OLD, folders.MANIFEST])
def test_an_open_result_is_named_and_nothing_is_replaced(name, tmp_path, monkeypatch, capsys):
    folders.publish(tmp_path, OLD)
    before = snapshot(tmp_path), [(tmp_path / old).stat().st_ino for old in OLD]
    with open_in_excel(tmp_path / name, monkeypatch):
        assert exit_status(lambda: folders.publish(tmp_path, NEW)) == 2
    said = capsys.readouterr().err
    assert said.startswith(f"epigap: {tmp_path / name}: ")
    assert "close it" in said
    assert (snapshot(tmp_path), [(tmp_path / old).stat().st_ino for old in OLD]) == before
    folders.publish(tmp_path, NEW)
    assert held(tmp_path) == NEW


def test_an_open_result_is_found_before_the_work(tmp_path, monkeypatch):
    folders.publish(tmp_path, OLD)
    with open_in_excel(tmp_path / "tables/a", monkeypatch), pytest.raises(OSError, match="close"):
        folders.refuse_edits(tmp_path)


@posix
def test_a_failed_write_names_its_file_and_changes_nothing(tmp_path):
    folders.publish(tmp_path, OLD)
    before = snapshot(tmp_path)
    code = f"""
import pathlib, resource
from epigap.cli.process import exit_status
from epigap.notebook.folders import publish
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
raise SystemExit(exit_status(lambda: publish(pathlib.Path(), {NEW} | dict(big=bytes(9000)))))
"""
    result = python("-c", code, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (2, "epigap: big: File too large\n")
    assert snapshot(tmp_path) == before


def test_writers_into_one_folder_take_turns(tmp_path):
    def write(files):
        folders.refuse_other_results(tmp_path, "run.json", list(files))
        folders.publish(tmp_path, files)

    folders.publish(tmp_path, OLD)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [OLD, NEW] * 6))
    assert held(tmp_path) in (OLD, NEW)


def test_results_that_another_command_wrote_meanwhile_are_kept(tmp_path):
    folders.refuse_other_results(tmp_path, "audit.csv", ["audit.csv"])
    folders.publish(tmp_path, OLD)
    with pytest.raises(InputError, match="another command"):
        folders.publish(tmp_path, {"audit.csv": b""})
    assert held(tmp_path) == OLD


def test_runs_that_race_for_a_name_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_notebook(tmp_path / "a.ipynb", "1")
    done = Run(path.name, path.read_bytes(), {}, [], "", {})
    monkeypatch.setattr(run, "execute", lambda *_, **__: done)
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: run.run_notebook(path, [], None)[1].name, range(16)))
    assert folders == {f"a-{n}" for n in range(1, 17)}


def test_a_folder_with_only_a_manifest_of_checksums_is_replaced(tmp_path):
    (tmp_path / "stale").write_bytes(b"1")
    manifest = {"stale": [hashlib.sha256(b"1").hexdigest()]}
    (tmp_path / ".epigap-files").write_text(json.dumps(manifest, indent=0))
    folders.publish(tmp_path, NEW)
    assert held(tmp_path) == NEW


@pytest.mark.parametrize("text", [b"", b'{"a": ["1', b"[]", b'{"a": 1}', b"\xff\xfe\x00"])
def test_a_damaged_manifest_is_bad_input(text, tmp_path):
    (tmp_path / folders.MANIFEST).write_bytes(text)
    with pytest.raises(InputError, match="epigap-files is damaged"):
        folders.refuse_edits(tmp_path)
