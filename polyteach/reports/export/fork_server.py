"""Starts kernels as copies of one process that has already imported the slow libraries."""

import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil
from jupyter_client.provisioning import LocalProvisioner

from polyteach.preloading import load

# None of these, or of the popular names, needs a running IPython as it is imported.
PRELOADED = (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "numpy.random",
    "pandas",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.special",
    "matplotlib.pyplot",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_svg",
)
LAUNCHER = [sys.executable, "-m", "ipykernel_launcher"]


class ForkServer:
    """Starts at the first request, and ends with `close`. Only Linux forks safely."""

    def __init__(self, imports: Sequence[str]) -> None:
        self._imports = imports
        self._process: Any = None
        self._lock = threading.Lock()

    def fork(self, arguments: list[str], folder: str, environment: dict[str, str]) -> int:
        """Start a kernel, and return its process id."""
        with self._lock:
            if not self._process:
                self._empty = tempfile.TemporaryDirectory()  # So that it imports no user's file
                self._process = subprocess.Popen(
                    [sys.executable, "-m", __name__, *self._imports],
                    cwd=self._empty.name,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    start_new_session=True,
                )
            print(json.dumps([arguments, folder]), file=self._process.stdin, flush=True)
            if not (reply := self._process.stdout.readline()):
                raise RuntimeError("The process that starts kernels has stopped.")
            return int(reply)

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._empty.cleanup()


class ForkProvisioner(LocalProvisioner):
    """Has `server` start this Python's own kernel. Any other starts in the usual way."""

    server: ForkServer

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        if cmd[:3] != LAUNCHER or self.kernel_spec.env:
            return await super().launch_kernel(cmd, **options)
        self.pid = self.pgid = self.server.fork(cmd[3:], options["cwd"], options["env"])
        self.process = _Forked(self.pid)
        return self.connection_info


class _Forked(psutil.Process):
    """A process that is not our child, with what a provisioner needs of Popen."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return None if self.is_running() else 0

    def send_signal(self, signum: int) -> None:
        with suppress(psutil.NoSuchProcess):
            super().send_signal(signum)


def serve() -> None:
    """Fork for each line of input. The copy becomes a kernel, and its process id is the reply."""
    del sys.path[0]
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.disable()
    load([*PRELOADED, *sys.argv[1:]])
    gc.freeze()  # No kernel need search these objects for garbage.
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # So that a kernel that has ended is gone
    for line in requests:
        if child := os.fork():
            print(child, file=replies, flush=True)
        else:
            requests.close()
            replies.close()
            return _become_kernel(*json.loads(line))
    os._exit(0)


def _become_kernel(arguments: list[str], folder: str) -> None:
    import numpy as np
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    os.chdir(folder)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    np.random.seed()  # noqa: NPY002  Or every copy would draw the same numbers.
    sys.argv[1:] = arguments
    IPKernelApp.launch_instance(parent_handle=os.getppid())


if __name__ == "__main__":
    serve()
