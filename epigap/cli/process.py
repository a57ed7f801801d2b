"""A command's exit status. The caller gets its streams and signal handlers back as they were."""

import errno
import io
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from ..errors import InputError, MissingExtra


class Terminated(KeyboardInterrupt):
    """SIGTERM, which must unwind and tidy as Ctrl-C does."""


def exit_status(command: Callable[[], int]) -> int:
    """The command's own 0 or 1; 2 for bad input; 3 for a bug; 130 or 143 if stopped."""
    stdout, stderr = _for_any_reader(sys.stdout), _for_any_reader(sys.stderr)
    with redirect_stdout(stdout), redirect_stderr(stderr), _sigterm_as_interrupt():
        try:
            return command()
        except KeyboardInterrupt as stop:
            print("\nepigap: interrupted; finished results are kept", file=sys.stderr)
            return 143 if isinstance(stop, Terminated) else 130
        except (InputError, MissingExtra, ModuleNotFoundError, OSError) as error:
            print(f"epigap: {_cause(error)}", file=sys.stderr)
            return 2
        except Exception:
            traceback.print_exc()
            print("epigap: this is a bug in epigap, not a fault in your input", file=sys.stderr)
            return 3


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ModuleNotFoundError):  # as after installing the core alone
        return f"this needs {error.name}, which is not installed: in a clone, run pip install ."
    return str(error)


class _Pipe(io.FileIO):
    """Its reader may leave early, as `head` does. The command carries on without it."""

    def write(self, data: Any) -> int:  # any buffer, for which Python 3.11 has no type
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows says the second
                raise
            return len(data)


def _for_any_reader(stream: TextIO) -> TextIO:
    """UTF-8 to a file or a pipe. A terminal, or a stream of the caller's, is left alone."""
    if not stream or stream not in (sys.__stdout__, sys.__stderr__):
        return stream
    if stream.isatty() and stream.encoding == "utf-8":  # Windows calls NUL a terminal too
        return stream
    stream.flush()
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, "utf-8", "backslashreplace", line_buffering=True)


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """Only the main thread may set a handler, and a handler of the caller's is left alone."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _terminate(*_: object) -> None:
    raise Terminated
