"""Running a whole notebook, so that a cell which goes wrong costs only that cell."""

from __future__ import annotations

import builtins
import contextlib
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from polyteach.grading.questions import plain
from polyteach.grading.questions.callables import PRINTED, CallFailed
from polyteach.grading.sandbox.launcher import Launcher
from polyteach.grading.sandbox.limits import MOST_PICTURES, MOST_RESTARTS, MOST_TEXT, Limits
from polyteach.grading.sandbox.process import Process, Stopped

BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")
MORE_FIGURES = "\n(Some figures are left out here. They are in the notebook that was handed in.)"
NOT_IN_LIBRARY = "used a name that a library does not have, at least in this version"
EXPLANATIONS = {
    "timeout": "ran out of time",
    "memory": "ran out of memory",
    "files": "wrote too many files, or too much",
    "threads": "started too many threads",
    "output": "produced too much output",
    "crashed": "ended the Python process",
}


class Unfinished(BaseException):
    """The notebook could not be run to its end. No handler for a student's error may catch it."""


@dataclass(frozen=True)
class CellOutput:
    """What one cell showed."""

    text: str = ""
    figures: list[str] = field(default_factory=list)  # PNG in base 64, or plotly's JSON
    trouble: str = ""  # "error", or a key of EXPLANATIONS
    explanation: str = ""


class Session:
    """A runner that is replaced, and brought back to where it was, whenever it dies."""

    def __init__(
        self,
        launcher: Launcher,
        limits: Limits,
        handle: str,
        data: Any,
        files: Mapping[str, str] | None = None,
    ) -> None:
        self._launcher, self._limits = launcher, limits
        self._job = {"handle": handle, "data": data, "files": files or {}}
        self.exchange: Callable[..., dict[str, Any]] = self._exchange  # a child process swaps it
        self._process: Process | None = None
        self._history: list[tuple[Any, ...]] = []
        self._starts, self._give_up = 0, 0.0
        self._picture_room = MOST_PICTURES

    def run_all(self, sources: dict[int, str]) -> dict[int, CellOutput]:
        """Run cells in order. Those that lacked a name get more tries: they may have been moved."""
        outputs: dict[int, CellOutput] = {}
        waiting = list(sources)
        while waiting:
            outputs |= {index: self._run(sources[index]) for index in waiting}
            failed = [i for i in waiting if outputs[i].explanation.startswith("raised NameError")]
            waiting = failed if len(failed) < len(waiting) else []
        return outputs

    def answer(self, name: str, which: str = "answer") -> Any:
        """The variable's value if it is plain data, and otherwise a stand-in for it.

        With `which="correction"`, what it became after its check, or None.
        """
        try:
            return self.fetch(which, name)
        except CallFailed:
            return object()  # no kind of question accepts this

    def fetch(self, *request: Any) -> Any:
        reply = self.exchange(*request)
        if "stopped" in reply:
            raise CallFailed(EXPLANATIONS[reply["stopped"]])
        if "object" in reply:
            return (RemoteCallable if reply.get("callable") else Remote)(self, reply["object"])
        if reply.get("printed") and request[0] == "call":
            raise CallFailed(PRINTED)
        if "value" in reply:
            with contextlib.suppress(Exception):
                return plain.decode(reply["value"])
        # A name of the student's own making could spell out a hidden case.
        name = str(reply.get("error"))
        if name == "OutOfTime":
            raise CallFailed(EXPLANATIONS["timeout"])
        if reply.get("library"):
            raise CallFailed(NOT_IN_LIBRARY)
        known = name == "LinAlgError" or (name.endswith("Error") and hasattr(builtins, name))
        raise CallFailed(f"raised {name if known else 'an error'}")

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _exchange(self, *request: Any) -> dict[str, Any]:
        try:
            reply = self._ask(*request)
        except Stopped as stop:
            return {"stopped": str(stop)}
        if "object" in reply:
            self._history.append(request)  # a new runner must give it the same number
        return reply

    def _run(self, source: str) -> CellOutput:
        try:
            reply = self._ask("run", source)
        except Stopped as stop:
            return CellOutput(trouble=str(stop), explanation=EXPLANATIONS[str(stop)])
        text, error = str(reply.get("text", "")), str(reply.get("error", ""))[:100]
        if len(text) > MOST_TEXT:
            text = text[:MOST_TEXT] + "\n… (the rest is left out)"
        figures, dropped = [], reply.get("dropped")
        for figure in reply["figures"] if isinstance(reply.get("figures"), list) else []:
            if isinstance(figure, str) and (figure.startswith("{") or BASE64.fullmatch(figure)):
                self._picture_room -= len(figure) + 1000
                figures += [figure] if self._picture_room > 0 else []
                dropped = dropped or self._picture_room <= 0
        text += MORE_FIGURES if dropped else ""
        if error == "OutOfTime":
            return CellOutput(text, figures, "timeout", EXPLANATIONS["timeout"])
        self._history.append(("run", source))
        if "MemoryError" in error:
            return CellOutput(text, figures, "memory", EXPLANATIONS["memory"])
        if error:
            message = f"raised {error}: {str(reply.get('message'))[:1000]}".rstrip(": ")
            return CellOutput(text, figures, "error", message)
        return CellOutput(text, figures)

    def _ask(self, *request: Any) -> dict[str, Any]:
        if self._process is None:
            self._restart()
        assert self._process
        if time.monotonic() > self._give_up:
            raise Unfinished(f"It ran for more than {self._limits.notebook_seconds:g} seconds.")
        try:
            return self._process.ask(*request)
        except Stopped:
            self.close()
            raise

    def _restart(self) -> None:
        self._starts += 1
        if self._starts > MOST_RESTARTS + 1:
            raise Unfinished(f"Python had to be restarted more than {MOST_RESTARTS} times.")
        try:
            self._process = Process(self._launcher, self._limits, self._job)
            self._give_up = self._give_up or time.monotonic() + self._limits.notebook_seconds
            for request in self._history:
                self._ask(*request)
        except Stopped as stop:
            raise Unfinished(f"It {EXPLANATIONS[str(stop)]} again after a restart.") from None


class Remote:
    """Stands for an object that stays in the student's process, such as a fitted model."""

    def __init__(self, session: Session, number: Any) -> None:
        self._session, self._number = session, number

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            with contextlib.suppress(CallFailed):
                return self._session.fetch("attribute", self._number, name)
        raise AttributeError(name)


class RemoteCallable(Remote):
    """Only the arguments of a call go in, and only plain data comes out."""

    _hung = False

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if self._hung:  # one endless loop is enough to wait for
            raise CallFailed(EXPLANATIONS["timeout"])
        try:
            return self._session.fetch("call", self._number, plain.encode((arguments, options)))
        except CallFailed as error:
            self._hung = str(error) in EXPLANATIONS.values()
            raise
