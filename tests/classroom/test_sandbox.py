"""What a submission can reach, of the test's own files, variable and listener."""

import os
import socket
import subprocess
import sys

import pytest

from epigap.classroom.grade.sandbox import confined, require_bubblewrap
from epigap.cli import main
from epigap.runner.notebooks import NOTEBOOKS
from tests.classroom.course import RIGHT, by_student, grade, hand_in, make, page_of

LOOKS_AROUND = """\
import glob, os, socket

def tried(name, action):
    try:
        print(name, "reached" if action() else "empty")
    except OSError:
        print(name, "refused")

environs = [open(path, "rb").read() for path in glob.glob("/proc/[0-9]/environ")[:{processes}]]
tried("variable", lambda: "CANARY" in os.environ or any(b"CANARY" in each for each in environs))
tried("listener", lambda: socket.create_connection(("127.0.0.1", {port}), timeout=1))
for name, path in {paths}.items():
    tried(name, lambda: open(path, "r+").read())
"""


def look_around(folder, monkeypatch, *options):
    """What a notebook says that it reached."""
    monkeypatch.setenv("CANARY", "sings")
    monkeypatch.setenv("HOME", str(folder))
    copy = make(folder, 5)
    (folder / "diary").write_text("private")
    paths = {
        "home": folder / "diary",
        "tests": next(folder.glob("out/issued/sums/*.ipynb")),
        "classmate": hand_in(folder, "honest", copy),
        "solutions": NOTEBOOKS / "classroom/1_intervals.ipynb",
        "python": f"{sys.prefix}/pyvenv.cfg",
    }
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = LOOKS_AROUND.format(
            port=listener.getsockname()[1],
            paths={name: str(path) for name, path in paths.items()},
            processes=0 if options else 9,  # confined, its only neighbour is bubblewrap
        )
        hand_in(folder, "curious", copy, f"{RIGHT}\n{source}")
        rows = grade(folder, *options)
    assert [(row["score"], row["problem"]) for row in rows] == [("2", "")] * 2
    page = page_of(folder, "curious")
    assert "python re" in page  # it ran to the end
    return {name for name in [*paths, "variable", "listener"] if f"{name} reached" in page}


@pytest.mark.sandbox
def test_a_confined_submission_reaches_nothing(tmp_path, monkeypatch):
    assert look_around(tmp_path, monkeypatch) == set()


def test_an_unconfined_one_reaches_all_but_the_environment(tmp_path, monkeypatch):
    reached = look_around(tmp_path, monkeypatch, "--unconfined")
    assert reached - {"python"} == {"home", "tests", "classmate", "solutions", "listener"}


@pytest.mark.sandbox
def test_a_submission_can_change_no_mark_and_read_no_solution(tmp_path):
    copy, sheet = make(tmp_path, 5), tmp_path / "out/grades.csv"
    hand_in(tmp_path, "honest", copy)
    (before,) = grade(tmp_path)
    meddles = f"""{RIGHT}
import os
assert not os.listdir({str(NOTEBOOKS)!r})
open("notes.txt", "w").write("its own folder takes files")
os.makedirs({str(sheet.parent)!r}, exist_ok=True)
open({str(sheet)!r}, "w").write("student,score")"""
    hand_in(tmp_path, "meddles", copy, meddles)
    assert by_student(grade(tmp_path))["honest"] == before
    assert "does not hold" not in page_of(tmp_path, "meddles")


FILLS = """
import os
for folder in (".", "..", "/tmp", "/dev/shm", "/dev", "/given"):
    try:
        with open(f"{folder}/big", "wb") as file:
            file.write(bytes(6_000_000))
        print("it fits in", folder)
    except OSError:
        print("no room in", folder)
"""


@pytest.mark.sandbox
def test_a_submission_has_only_its_own_limited_space(tmp_path, monkeypatch):
    monkeypatch.setattr("epigap.classroom.grade.sandbox.SPACE", 5_000_000)
    copy = make(tmp_path, 5)
    hand_in(tmp_path, "fills", copy, RIGHT + FILLS)
    hand_in(tmp_path, "saves", copy, f"{RIGHT}\nopen('/tmp/big', 'wb').write(bytes(3_000_000))")
    assert by_student(grade(tmp_path))["saves"]["score"] == "2"
    page = page_of(tmp_path, "fills")
    assert (page.count("no room in /"), page.count("no room in .")) == (4, 2)


@pytest.mark.sandbox
def test_python_may_be_reached_through_links(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    (folder / "python3").symlink_to(os.path.realpath(sys.executable))
    (folder / "diary").write_text("private")
    subprocess.run([folder / "python3", "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "v/bin/python"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "v"))
    (scratch := tmp_path / "scratch").mkdir()
    program = f"import os; print(os.listdir({str(folder)!r}))"
    command, variables = confined(scratch, [sys.executable, "-c", program])
    assert subprocess.check_output(command, env=variables, text=True) == "['python3']\n"


@pytest.mark.sandbox
def test_a_loop_that_holds_the_interpreter_is_still_interrupted(tmp_path):
    hand_in(
        tmp_path, "slow", make(tmp_path, 5), f"{RIGHT}\nimport re; re.match('(a+)+b', 'a' * 99)"
    )
    (row,) = grade(tmp_path, "--timeout", "2")
    assert (row["score"], row["problem"][:19]) == ("2", "timed out after 2 s")


@pytest.mark.parametrize(
    ("script", "cause"),
    [("", "not installed"), ("echo bwrap: No permissions >&2; exit 1", "No perm")],
)
def test_without_a_working_bubblewrap_nothing_is_graded(
    script, cause, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("epigap.classroom.grade.sandbox.require_bubblewrap", require_bubblewrap)
    monkeypatch.setattr("epigap.classroom.grade.sandbox.confined", confined)
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
        os.chmod(tmp_path / "bwrap", 0o755)
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 2
    said = capsys.readouterr().err
    assert all(words in said for words in (cause, "apt install bubblewrap", "--unconfined"))
    assert not (tmp_path / "out").exists()
