"""The process that runs a submission: `python -m polyteach.grading.sandbox.runner`.

It is given a student's cells and data, and nothing else. It answers requests, one JSON line
each, and is believed about nothing but that student's own answers.
"""

from __future__ import annotations

import builtins
import contextlib
import gc
import json
import os
import signal
import socket
import sys
import tempfile
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np

from polyteach.grading.questions import plain
from polyteach.grading.questions.common import is_blank
from polyteach.grading.sandbox.confine import check_readable, confine, prepare_confinement
from polyteach.grading.sandbox.limits import alarm
from polyteach.grading.sandbox.own_machine import find_files_anywhere
from polyteach.grading.sandbox.shell import Shell, Transcript, make_shell
from polyteach.grading.student.workspace import Answers, place_files, select
from polyteach.preloading import load

# It fills the caches that each submission's first figure would otherwise have to fill.
FIRST_FIGURE = """%matplotlib inline
(lambda plt: [
    plt.scatter([0, 1], [0, 1], label="y"), plt.plot([0, 1]), plt.xlabel("x"), plt.legend()
])(__import__("matplotlib.pyplot").pyplot);"""


class GradingChecks:
    """`ex` during grading. A check only notes the answer."""

    def __init__(self, data: dict[str, Any], answers: Answers) -> None:
        self._data, self.check = data, answers.note

    def data(self, *names: str) -> Any:
        return select(self._data, names)


class Runner:
    """Each public method is one kind of request."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._objects: list[Any] = []

    def start(self, job: dict[str, Any]) -> dict[str, Any]:
        self._seconds, self._megabytes = job["seconds"], job["megabytes"]
        os.chdir(job["scratch"])
        sys.path.append(job["scratch"])  # for a module made by %%writefile
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = job["scratch"]
        self._answers = Answers(self._shell.user_ns)
        # Among the builtins, %reset cannot remove it.
        setattr(builtins, job["handle"], GradingChecks(job["data"], self._answers))
        if job["grants"] is not None:
            try:
                confine(job["grants"], job["scratch"], self._megabytes, job["closed"])
                check_readable()
            except OSError as error:
                return {"refused": str(error)}
        place_files(job["files"])
        find_files_anywhere(job["files"])
        return {}

    def run(self, source: str) -> dict[str, Any]:
        reply = self._shell.run(source, self._seconds)
        if "MemoryError" in reply["error"]:
            gc.collect()
            np.empty(self._megabytes * 2**18, np.uint8)  # fails if the cell still holds the memory
        return reply

    def answer(self, name: str) -> dict[str, Any]:
        return self._attempt(lambda: self._answers[name])

    def correction(self, name: str) -> dict[str, Any]:
        return self._attempt(lambda: self._answers.correction(name))

    def attribute(self, number: int, name: str) -> dict[str, Any]:
        return self._attempt(lambda: getattr(self._objects[number], name))

    def call(self, number: int, encoded: Any) -> dict[str, Any]:
        arguments, options = plain.decode(encoded)
        return self._attempt(lambda: self._objects[number](*arguments, **options))

    def _attempt(self, work: Any) -> dict[str, Any]:
        """Plain data is sent. Any other object stays here, to be used by its number."""
        printed: Any = Transcript()
        try:
            with contextlib.redirect_stdout(printed), alarm(self._seconds):
                value = work()
                if is_blank(value):
                    return {"value": None, "printed": bool(printed.parts)}
                with contextlib.suppress(plain.NotPlain):
                    return {"value": plain.encode(value)}
        except BaseException as error:
            owner = error.obj if isinstance(error, AttributeError) else None
            return {"error": type(error).__name__, "library": isinstance(owner, ModuleType)}
        self._objects.append(value)
        return {"object": len(self._objects) - 1, "callable": callable(value)}


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO) -> None:
    """Answer requests until there are no more, and never return."""
    leave, encode, decode = os._exit, json.JSONEncoder().encode, json.JSONDecoder().decode
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        os.close(nowhere)
        runner = Runner(shell)
        reply: Any = {"pid": os.getpid()}
        while True:
            replies.write(encode(reply).encode() + b"\n")
            replies.flush()
            method, *arguments = decode(requests.readline().decode())
            reply = getattr(runner, method)(*arguments)
    except MemoryError:
        os.write(replies.fileno(), b'{"stopped": "memory"}\n')
    finally:
        leave(0)


def fork_on_request(shell: Shell, control: socket.socket) -> None:
    """Fork a runner for each pair of pipes. Only those and modules' names enter this process."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (request := socket.recv_fds(control, 2**18, 2))[0]:
        message, pipes = request[:2]
        load(message.decode().split()[1:])
        gc.freeze()  # so that a child's collections do not copy the parent's pages
        if pipes and os.fork() == 0:
            gc.enable()
            control.close()
            serve(shell, os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))
        for pipe in pipes:
            os.close(pipe)


def main(mode: str) -> None:
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(2, 1)
    shell = make_shell(os.environ["IPYTHONDIR"])
    if mode == "once":
        if hasattr(os, "register_at_fork"):  # a student's child must not hold the pipes open
            os.register_at_fork(after_in_child=lambda: os.closerange(requests, replies + 1))
        serve(shell, os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    os.close(replies)
    gc.disable()  # importing leaves little to collect
    prepare_confinement()
    np.linalg.lstsq(np.eye(2), np.ones(2))  # BLAS reserves its memory on first use
    shell.run(FIRST_FIGURE, seconds=600)
    fork_on_request(shell, socket.socket(fileno=requests))


if __name__ == "__main__":
    main(*sys.argv[1:])
