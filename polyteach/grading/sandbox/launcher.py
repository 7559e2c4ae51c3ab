"""Starting runners: forked from one warm process and confined, or each afresh and not."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from polyteach.core.errors import PolyteachError
from polyteach.data.bundled import PACKAGE
from polyteach.grading.sandbox import separate_user
from polyteach.grading.sandbox.confine import Grant, obstacle, readable
from polyteach.grading.sandbox.scratch import remove_tree

# The only variables that a runner inherits. HOME and the caches let matplotlib find its fonts.
INHERITED = "HOME USERPROFILE SYSTEMROOT XDG_CACHE_HOME MPLCONFIGDIR LD_LIBRARY_PATH PYTHONUSERBASE"
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Launcher:
    folder: str  # holds every scratch folder
    grants: list[Grant] | None = None  # None: not confined
    control: socket.socket | None = None
    closed: list[str] | None = None  # what a separate user must be unable to open

    def preload(self, modules: Sequence[str]) -> None:
        """Have these ready in later runners. They are imported unconfined, so must be trusted."""
        if self.control:
            with contextlib.suppress(OSError):  # if it has died, the first runner says so
                self.control.send(" ".join(["import", *modules]).encode())

    @contextlib.contextmanager
    def pipes(self) -> Iterator[tuple[BinaryIO, BinaryIO]]:
        """Pipes to and from a new runner, which the caller must end before leaving the block."""
        if self.control is None:
            with _python(self.folder, "once", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
                yield run.stdin, run.stdout
            return
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        with os.fdopen(our_out, "wb") as requests, os.fdopen(our_in, "rb") as replies:
            try:
                socket.send_fds(self.control, [b"!"], [their_in, their_out])
            finally:
                os.close(their_in)
                os.close(their_out)
            yield requests, replies


@dataclass(frozen=True)
class WarmParent:
    folder: str
    control: socket.socket | None  # None: runners are not confined, and have no parent


@contextlib.contextmanager
def warm_parent(confined: bool) -> Iterator[WarmParent]:
    """Start the process that forks runners. It loads its libraries while the caller goes on."""
    if confined and (reason := obstacle()):
        raise PolyteachError(
            f"Students' code cannot be confined here: {reason}. Grade on a Linux system, or "
            "pass --unconfined to run that code with all your own access to files and the network."
        )
    folder = tempfile.mkdtemp(prefix="polyteach-")
    try:
        if not confined:
            yield WarmParent(folder, None)
            return
        if separate_user.requested():
            Path(folder).chmod(0o711)  # so that each user can reach their own scratch folder
        # A new interpreter, not a fork: this process reads the master.
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours, theirs, _python(folder, "fork", stdin=theirs) as warm:
            theirs.close()
            try:
                yield WarmParent(folder, ours)
            finally:
                warm.kill()
    finally:
        remove_tree(folder)


@contextlib.contextmanager
def launcher(
    confined: bool,
    imports: Sequence[str],
    private: Sequence[Path],
    started: WarmParent | None = None,
) -> Iterator[Launcher]:
    """A launcher whose runners have `imports` ready, and cannot read the `private` paths."""
    with contextlib.nullcontext(started) if started else warm_parent(confined) as parent:
        if not confined:
            yield Launcher(parent.folder)
            return
        assert parent.control
        closed = [str(path.absolute()) for path in private] if separate_user.requested() else None
        runners = Launcher(parent.folder, readable(imports, private), parent.control, closed)
        runners.preload(imports)
        yield runners


def _python(folder: str, *arguments: str, **streams: Any) -> Any:
    environment = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
    paths = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)), str(PACKAGE.parent)]
    environment |= ONE_THREAD | {
        "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in paths),
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "IPYTHONDIR": folder,
    }
    command = [sys.executable, "-P", "-m", "polyteach.grading.sandbox.runner", *arguments]
    return subprocess.Popen(command, env=environment, cwd=folder, start_new_session=True, **streams)
