"""Start Jupyter kernels in this Python, each with a temporary folder of its own."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from ..notebook.folders import write_together
from ..notebook.saving import OUTPUT_VARIABLE

Launch = tuple[list[str], dict[str, str]]  # a command, and its whole environment
Launcher = Callable[[Path, list[str]], Launch]  # from the scratch folder and the kernel's command
Workspace = tuple[Path, type[AsyncKernelManager]]  # where kernels save results; what starts them

KERNEL_COMMAND = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
SOCKETS = "s"  # their folder, in the scratch folder
MAX_SOCKET_FOLDER = 88  # bytes; a socket's whole path is limited to about 100
# What to call to cut this thread's job short. `in_parallel` gives each job a list.
ON_STOP: ContextVar[list[Callable[[], object]]] = ContextVar("on_stop")


def as_the_user(scratch: Path, command: list[str]) -> Launch:
    """With the user's whole environment, and saving what the notebook shows."""
    return command, {**os.environ, OUTPUT_VARIABLE: str(scratch / "saved")}


@contextmanager
def workspace(launcher: Launcher, files: Mapping[str, bytes] | None = None) -> Iterator[Workspace]:
    """Given `files`, a kernel starts in a folder that holds just those, and not the current one."""
    with TemporaryDirectory(prefix="epigap-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        saved, work = scratch / "saved", scratch / "work"
        for folder in (saved, work, scratch / SOCKETS):
            folder.mkdir()
        write_together((work / file, content) for file, content in (files or {}).items())
        command, variables = launcher(scratch, KERNEL_COMMAND)
        variables["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        on_stop = ON_STOP.get([])

        class ThisInterpreter(AsyncKernelManager):
            """Ignores installed kernels, one of which may be another Python called "python3"."""

            def __init__(self, **options: Any) -> None:
                options["connection_file"] = str(scratch / "kernel.json")
                if has_room_for_sockets(scratch):  # no race for ports, and no warning about TCP
                    options.update(transport="ipc", ip=str(scratch / SOCKETS / "k"))
                super().__init__(**options)
                on_stop.append(lambda: _kill(self))

            @property
            def kernel_spec(self) -> KernelSpec:
                return KernelSpec(argv=command, language="python")

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # Our own streams may be closed pipes. The notebook records what it prints.
                options.update(env=variables, stdout=DEVNULL, stderr=DEVNULL)
                if files is not None:
                    options["cwd"] = str(work)
                await super().start_kernel(**options)

        yield saved, ThisInterpreter


def has_room_for_sockets(folder: Path) -> bool:
    return os.name == "posix" and len(os.fsencode(folder)) < MAX_SOCKET_FOLDER


def _kill(kernel: AsyncKernelManager) -> None:
    process = getattr(kernel.provisioner, "process", None)
    if process is None:  # not started yet, or already shut down
        return
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:  # and whatever the notebook started
            os.killpg(process.pid, signal.SIGKILL)
