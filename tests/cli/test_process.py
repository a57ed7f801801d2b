"""Commands as real processes: closed pipes, signals, exit codes and the caller's state."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from epigap.cli import init, main
from epigap.errors import InputError, MissingExtra
from tests.helpers import python, write_notebook

EPIGAP = [sys.executable, "-m", "epigap"]


def unread(words, cwd):
    """The exit status of a command whose output and errors go to a pipe with no reader."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.call([*EPIGAP, *words.split()], cwd=cwd, stdout=pipe, stderr=pipe)


def test_a_closed_pipe_changes_neither_the_results_nor_the_status(tmp_path):
    noise = "import os, sys; print('a', file=sys.stderr); os.write(1, b'b'); os.write(2, b'c')"
    write_notebook(tmp_path / "a.ipynb", noise, "1 / 0", parameters="x: float = 1")
    assert unread("run a.ipynb -p x -1e-3 --out out", tmp_path) == 1
    record = json.loads((tmp_path / "out/run.json").read_bytes())
    assert record["parameters"] == {"x": -0.001}
    assert "ZeroDivisionError" in record["error"]
    assert "BrokenPipe" not in (tmp_path / "out/a.ipynb").read_text("utf-8")
    assert unread("run missing", tmp_path) == 2


def test_output_can_be_thrown_away():
    assert subprocess.call([*EPIGAP, "gap", "3", "1"], stdout=subprocess.DEVNULL) == 0


def test_a_sweep_draws_without_the_desktops_backend(tmp_path):
    code = "import pandas, epigap.notebook as nb; nb.show_table(pandas.DataFrame({'y': [x]}), 't')"
    write_notebook(tmp_path / "a.ipynb", code, parameters="x: float = 1")
    words = ["sweep", "a.ipynb", "-g", "x", "1,2", "--out", "out"]
    result = python("-m", "epigap", *words, cwd=tmp_path, MPLBACKEND="module://no_display")
    assert result.returncode == 0, result.stderr
    assert "<img" in (tmp_path / "out/report.html").read_text("utf-8")


def test_gap_ends_quietly_when_its_reader_leaves(tmp_path):
    (tmp_path / "big.csv").write_text("a,b\n" + "3,1\n" * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*EPIGAP, "gap", "big.csv"], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline().startswith(b"label")
        assert b"5,000 samples" in process.stderr.readline()
        assert b"in nats" in process.stderr.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="looks for kernels in /proc")
@pytest.mark.parametrize(
    ("words", "ready", "stop", "status"),
    [
        ("run a.ipynb", "tmp/*/kernel.json", signal.SIGINT, 130),
        ("sweep a.ipynb -g x -1,2,3 --jobs 2", "started", signal.SIGTERM, 143),
    ],
)
def test_a_stopped_command_leaves_nothing_behind(words, ready, stop, status, tmp_path):
    source = "import time; open('started', 'w').close(); time.sleep(600)"
    write_notebook(tmp_path / "a.ipynb", source, parameters="x: int = 1")
    (scratch := tmp_path / "tmp").mkdir()
    process = subprocess.Popen(
        [*EPIGAP, *words.split()],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    )
    while process.poll() is None and not any(tmp_path.glob(ready)):
        time.sleep(0.01)
    process.send_signal(stop)
    errors = process.communicate(timeout=60)[1].decode().strip()
    assert (process.returncode, errors) == (
        status,
        "epigap: interrupted; finished results are kept",
    )
    assert not any(scratch.iterdir())
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            assert bytes(scratch) not in command.read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="makes a symbolic link")
@pytest.mark.parametrize("words", ["reproduce", "run start", "sweep start -g s 1"])
def test_an_unwritable_folder_is_found_before_the_work(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "none"))  # so no kernel can start
    (tmp_path / "out").symlink_to("unmounted")  # which even root cannot write in
    assert main([*words.split(), "--out", "out"]) == 2
    assert capsys.readouterr().err == "epigap: out: No such file or directory\n"


@pytest.mark.parametrize(
    ("error", "status"),
    [(InputError, 2), (MissingExtra, 2), (OSError, 2), (ValueError, 3), (ImportError, 3)],
)
def test_only_a_bug_shows_a_traceback(error, status, monkeypatch, capsys):
    def fail(_):
        raise error("the cause")

    monkeypatch.setattr(init, "main", fail)
    assert main(["init", "anywhere"]) == status
    shown = capsys.readouterr().err
    assert shown == "epigap: the cause\n" if status == 2 else "Traceback" in shown


def test_a_library_that_is_not_installed_is_named_and_not_called_a_bug(tmp_path):
    code = "import sys; sys.modules['pandas'] = None; from epigap.cli import main; "
    result = python("-c", code + "sys.exit(main(['gap', '3', '1']))", cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr.startswith("epigap: this needs pandas, which is not installed")


CALLER = """
import gc, logging, os, pathlib, signal, sys
from epigap.cli import main
from epigap.cli.refresh import refresh

def state():
    logs = [logging.getLogger(name) for name in ("traitlets", "papermill", "")]
    return (
        dict(os.environ),
        [(log.disabled, log.level, log.filters[:]) for log in logs],
        [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        (sys.stdout, sys.stderr, sys.stdout.encoding, os.fstat(1).st_ino),
    )

reader, writer = os.pipe()
os.close(reader)
os.dup2(writer, 1)
before = state()
assert main(["gap", "3", "1"]) == 0
assert state() == before
os.dup2(2, 1)
before, path = state(), pathlib.Path("a.ipynb")
assert refresh([path], pathlib.Path("figures")) == 0
assert state() == before
gc.collect()
"""


def test_the_callers_process_is_left_as_it_was(tmp_path):
    write_notebook(tmp_path / "a.ipynb", "1")
    result = python("-W", "always::ResourceWarning", "-c", CALLER, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "unclosed" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="signals one thread")
def test_an_interrupt_that_lands_on_another_thread_still_stops_the_work():
    code = """
import signal, threading, time
from epigap.runner.execute import in_parallel
from epigap.runner.kernels import ON_STOP
signal.signal(signal.SIGINT, signal.default_int_handler)
def job():
    stopped = threading.Event()
    ON_STOP.get().append(stopped.set)
    time.sleep(0.3)
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)
    print(stopped.wait(20))
try:
    list(in_parallel([job, job], 1))
except KeyboardInterrupt:
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\nstopped\n"
