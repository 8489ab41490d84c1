"""Running the real command with one of its durable steps made to fail."""

import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.needs import need, need_program

# The signal that a step raises, and the error that it fails with.
FAULTS = {
    "SIGKILL": (signal.SIGKILL, 0),
    "SIGTERM": (signal.SIGTERM, 0),
    "ENOSPC": (0, errno.ENOSPC),
    "EIO": (0, errno.EIO),
}
KILLED = -signal.SIGKILL
# `make soak` sets this, and tests then take no sample.
SOAKING = bool(os.environ.get("SOAK"))


@dataclass(frozen=True)
class Step:
    number: int
    # create, write, sync, name (a link or a rename), mkdir, unlink or truncate.
    call: str
    path: str
    source: str


@dataclass(frozen=True)
class Ending:
    code: int
    stdout: str
    stderr: str
    steps: list[Step]


class Rig:
    def __init__(self, launcher, folder):
        self._launcher = launcher
        self._files = [folder / name for name in ("stdout", "stderr", "trace")]

    def __call__(self, site, *arguments, fault=None, step=0):
        request = {
            "root": str(site.root),
            "state": str(site.state),
            "files": list(map(str, self._files)),
            "arguments": list(map(str, arguments)),
            "step": step,
            "fault": FAULTS.get(fault, (0, 0)),
            "mutation": site.mutation,
        }
        print(json.dumps(request), file=self._launcher.stdin, flush=True)
        code = int(self._launcher.stdout.readline())
        stdout, stderr, trace = (path.read_text() for path in self._files)
        steps = [Step(number, *line.split("\t")) for number, line in enumerate(trace.split("\n")[:-1], 1)]
        return Ending(code, stdout, stderr, steps)


@contextlib.contextmanager
def open_rig(folder):
    need(sys.platform == "linux", "Linux")
    here, library = Path(__file__).parent, folder / "faults.so"
    compiler = [need_program("cc"), "-shared", "-fPIC", "-U_FORTIFY_SOURCE"]
    subprocess.run([*compiler, "-o", library, here / "faults.c", "-ldl"], check=True)
    with subprocess.Popen(
        [sys.executable, "-m", "tests.crash.launcher"],
        cwd=here.parent.parent,
        env=os.environ | {"LD_PRELOAD": str(library), "NEXTPDF_WORKERS": "0"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as launcher:
        yield Rig(launcher, folder)
