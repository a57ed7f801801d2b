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
from ...runner.kernels import Launch, has_room_for_sockets
from ...runner.notebooks import NOTEBOOKS, PACKAGE

PYTHON_NEEDS = ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "LANG", "LC_ALL", "SYSTEMROOT")
SYSTEM = ("/usr/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache")
# Of a prefix, only these: a teacher's own files may lie beside them.
INSTALLED = ("bin", "lib", "lib64", "pyvenv.cfg")
ADVICE = """\
Nothing was graded. Install bubblewrap on Linux, as with `sudo apt install bubblewrap` or
`conda install -c conda-forge bubblewrap`. Ubuntu 24.04 also needs an AppArmor profile for it, or
`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.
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
    options += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in dict.fromkeys(visible):
        options += ["--ro-bind-try", path, path]
    options += ["--tmpfs", str(NOTEBOOKS)]  # a wheel has the solutions inside the package
    options += ["--bind", str(scratch), str(scratch), "--remount-ro", "/"]
    options += ["--unsetenv", "JPY_PARENT_PID"]  # or the kernel would take itself for an orphan

    # Jupyter starts this in a session of its own, with no terminal, and ends a slow cell by
    # interrupting that whole session. Only the kernel, which sets its own handler, may notice.
    deaf = ["/bin/sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    bwrap = shutil.which("bwrap") or "bwrap"
    return unconfined(scratch, [*deaf, bwrap, *options, "--", *command])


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
