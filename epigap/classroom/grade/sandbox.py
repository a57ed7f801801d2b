"""Confine a submission's kernel with bubblewrap: it sees Python and its own scratch folder."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib

from ...errors import InputError
from ...runner.kernels import SOCKETS, Launch, has_room_for_sockets
from ...runner.notebooks import NOTEBOOKS, PACKAGE

SPACE = 500_000_000  # bytes, in each of the three folders that take files
PYTHON_NEEDS = ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "LANG", "LC_ALL", "SYSTEMROOT")
SYSTEM = ("/usr/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache")
# Of a prefix, only these: a teacher's own files may lie beside them.
INSTALLED = ("bin", "lib", "lib64", "pyvenv.cfg")
ON_LINUX = """\
Install bubblewrap, as with `sudo apt install bubblewrap` or, for a version that has --size,
`conda install -c conda-forge bubblewrap`. Ubuntu 24.04 also needs an AppArmor profile for it, or
`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."""
ELSEWHERE = "It exists only for Linux, so grade there, or in a Linux virtual machine."
ADVICE = f"""\
Nothing was graded. {ON_LINUX if sys.platform == "linux" else ELSEWHERE}
Or add --unconfined (UNCONFINED=1 for make), which lets submissions read and change your files."""


def unconfined(scratch: Path, command: list[str]) -> Launch:
    """The command as it is, with only the variables that Python needs."""
    # Without its list of fonts, matplotlib would search for them anew in every kernel.
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(fonts, scratch)
    variables = {name: os.environ[name] for name in PYTHON_NEEDS if name in os.environ}
    variables |= dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "MPLCONFIGDIR"], str(scratch))
    return command, variables | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # A cell's `pip install` must not change the packages that the whole class is graded with.
        "PIP_DRY_RUN": "1",
        "PIP_NO_INDEX": "1",
    }


def confined(scratch: Path, command: list[str]) -> Launch:
    """The command under bubblewrap. That gets the same few variables, since /proc shows its own."""
    prefixes = ["/", "/usr", sys.base_prefix, sys.prefix]
    visible = [os.path.join(prefix, part) for prefix in prefixes for part in INSTALLED]
    visible += [*SYSTEM, str(PACKAGE), *filter(sys.path.__contains__, [site.getusersitepackages()])]

    options = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    options += ["--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/dev/shm", str(scratch)):  # in memory, and this kernel's alone
        options += ["--size", str(SPACE), "--tmpfs", folder]
    for path in dict.fromkeys(visible):
        options += ["--ro-bind-try", path, path]
    link = Path(sys.executable)
    while link.is_symlink():  # each link on the way to Python, but not what lies beside it
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if not any(map(link.is_relative_to, visible)):
            options += ["--symlink", os.path.realpath(link), str(link)]
    # The scratch folder is copied in from /given. Only its sockets are shared with Jupyter.
    (sockets := scratch / SOCKETS).mkdir(exist_ok=True)
    options += ["--ro-bind", str(scratch), "/given", "--dir", str(scratch / "work")]
    options += ["--bind", str(sockets), str(sockets)]
    hidden = [f"/given/{SOCKETS}", str(NOTEBOOKS)]  # a wheel has the solutions inside the package
    for folder in hidden:
        options += ["--tmpfs", folder]
    for folder in (*hidden, "/dev", "/"):
        options += ["--remount-ro", folder]
    options += ["--unsetenv", "JPY_PARENT_PID"]  # or the kernel would take itself for an orphan

    # Jupyter starts this in a session of its own, with no terminal, and ends a slow cell by
    # interrupting that whole session. Only the kernel, which sets its own handler, may notice.
    deaf = ["/bin/sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    bwrap = shutil.which("bwrap") or "bwrap"
    copying = ["/bin/sh", "-c", 'cp -R /given/. "$HOME" && exec "$@"', "sh"]
    return unconfined(scratch, [*deaf, bwrap, *options, "--", *copying, *command])


def require_bubblewrap() -> None:
    """It can be installed and still be refused, so try it."""
    if not shutil.which("bwrap"):
        raise InputError(f"submissions run under bubblewrap, which is not installed.\n{ADVICE}")
    with TemporaryDirectory(prefix="epigap-") as scratch:
        if not has_room_for_sockets(Path(scratch)):
            raise InputError("the temporary folder's path is too long: set TMPDIR to a shorter one")
        python = [sys.executable, "-c", "import epigap, ipykernel_launcher"]
        command, variables = confined(Path(scratch), python)
        trial = subprocess.run(command, env=variables, cwd=scratch, capture_output=True, text=True)
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2]
        raise InputError(f"bubblewrap cannot run Python here: {cause}\n{ADVICE}")
