"""An IPython shell that runs a student's cells and keeps what they show."""

from __future__ import annotations

import base64
import contextlib
import io
import json
import os
import re
import sys
import tokenize
import traceback
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from polyteach.grading.sandbox.limits import MOST_FIGURES, MOST_TEXT, alarm
from polyteach.grading.sandbox.own_machine import OF_THE_MACHINE, may_pass_over
from polyteach.grading.sandbox.pictures import from_jpeg, png

PLOTLY = "application/vnd.plotly.v1+json"
NOT_SHOWN = "(Interactive output is not shown here. It is in the notebook that was handed in.)"
PYLAB = "import numpy, matplotlib; from pylab import *"
CONSEQUENCES = (NameError, ImportError, *OF_THE_MACHINE)
REPEATS = re.compile(r"^(\s*-[nr]\s*\d+)*")


class Transcript(io.TextIOBase):
    """One cell's output, as text and figures. What exceeds the limits is dropped as it comes."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.room = MOST_TEXT + 1
        self.figures: list[str] = []  # PNG in base 64, or plotly's JSON
        self.dropped = False  # whether there were more

    def write(self, text: str) -> int:
        if self.room > 0 and text:
            self.parts.append(text[: self.room])
            self.room -= len(text)
        return len(text)

    def show(self, bundle: dict[str, Any]) -> None:
        picture = bundle.get("image/png")
        if picture is None and "image/jpeg" in bundle:
            picture = from_jpeg(bundle["image/jpeg"])
        if (picture or PLOTLY in bundle) and len(self.figures) == MOST_FIGURES:
            self.dropped = True
        elif PLOTLY in bundle:
            drawn = {part: bundle[PLOTLY].get(part) for part in ("data", "layout")}
            self.figures.append(json.dumps(drawn, default=str))
        elif picture is None:
            if "text/plain" in bundle or NOT_SHOWN + "\n" not in self.parts:
                self.write(bundle.get("text/plain", NOT_SHOWN) + "\n")
        else:
            encoded = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
            self.figures.append(encoded.replace("\n", ""))


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        self.shell.transcript.show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Hook(DisplayHook):
    def quiet(self) -> bool:
        """Whether the cell ends in a semicolon. IPython would look in the history, which is off."""
        shell: Any = self.shell
        code = shell.transform_cell(shell.source) if ";" in shell.source else ""
        tokens = tokenize.generate_tokens(io.StringIO(code).readline)
        return [t.string for t in tokens if t.string.strip()[:1] not in "#"][-1:] == [";"]

    def update_user_ns(self, result: Any) -> None:
        """Keep the last result, but not all of them as IPython would."""
        self.shell.user_ns["_"] = result  # type: ignore[union-attr]

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.transcript.show(format_dict)  # type: ignore[union-attr]


class Shell(InteractiveShell):
    transcript, source = Transcript(), ""
    passed_over: BaseException | None = None  # the cell's first such error
    lacked_name = False  # whether work was passed over because of it

    async def run_code(self, code_obj: Any, result: Any = None, **options: Any) -> bool:
        """Run one statement, and say whether its cell must stop.

        An import, a save or a prompt that worked on the student's machine may fail on this one.
        That is reported, and the cell goes on.
        """
        if not await super().run_code(code_obj, result, **options):
            return False
        error = result and result.error_in_exec
        if not (error and may_pass_over(error, self.passed_over, code_obj, self.user_ns)):
            return True
        self.passed_over = self.passed_over or error
        self.lacked_name = self.lacked_name or isinstance(error, NameError)
        return False

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the cell to find out."""
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(
            raw_cell, **options
        )

    def run(self, source: str, seconds: float) -> dict[str, Any]:
        """Run a cell, and return its text, its figures and the error that ended it."""
        self.transcript = out = Transcript()
        self.source = source
        self.passed_over, self.lacked_name = None, False
        error: BaseException | None
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(out):
            try:
                with alarm(seconds):
                    result = self.run_cell(source)
                    error = result.error_before_exec or result.error_in_exec
                    follows = isinstance(error, Exception if self.lacked_name else CONSEQUENCES)
                    if self.passed_over and follows:
                        error = self.passed_over  # the cause
                    self.show_figures()
            except BaseException as late:
                error = late
        plt.close("all")
        reply: dict[str, Any]
        reply = {"text": "".join(out.parts), "figures": out.figures, "error": "", "message": ""}
        reply["dropped"] = out.dropped
        if error is not None:
            traceback.clear_frames(error.__traceback__)
            reply.update(error=type(error).__name__, message=str(error)[:1000])
        return reply

    def show_figures(self, *_: object, **__: object) -> None:
        for number in plt.get_fignums()[: MOST_FIGURES + 1]:
            self.transcript.show({"image/png": png(plt.figure(number))})
        plt.close("all")

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """`run` reports the error. IPython's own account of it is slow to make."""

    showsyntaxerror = show_usage_error = showindentationerror = showtraceback

    def system(self, command: str) -> None:
        print("(Shell commands and installations are skipped in grading.)")

    def getoutput(self, command: str, *_: Any, **__: Any) -> list[str]:  # type: ignore[override]
        self.system(command)
        return []

    def _tee(self, *_: Any, **__: Any) -> Any:
        """IPython would keep its own copy of everything printed, without limit."""
        return contextlib.nullcontext()

    def ask_exit(self) -> None:
        raise SystemExit


def make_shell(folder: str) -> Shell:
    """A shell that keeps no history, and shows text and pictures only."""
    config = Config(HistoryManager={"enabled": False}, InteractiveShell={"cache_size": 0})
    shell = Shell.instance(
        config=config, ipython_dir=folder, display_pub_class=Publisher, displayhook_class=Hook
    )
    formatter: Any = shell.display_formatter
    formatter.active_types = ["text/plain", "image/png", "image/jpeg"]
    formatter.formatters["image/png"].for_type(Figure, png)
    for magic in ("matplotlib", "pip", "conda", "mamba", "micromamba", "uv"):
        skip = (lambda line: None) if magic == "matplotlib" else shell.system
        shell.register_magic_function(skip, magic_name=magic)
    shell.register_magic_function(lambda line: shell.ex(PYLAB), magic_name="pylab")
    timeit = shell.find_line_magic("timeit")

    def time_once(line: str, cell: str | None = None) -> Any:
        return timeit(REPEATS.sub("-n1 -r1 ", line), cell, local_ns=shell.user_ns)

    shell.register_magic_function(time_once, "line_cell", "timeit")
    shell.db = {}  # %cd would write its history to disk
    os.environ["PLOTLY_RENDERER"] = "plotly_mimetype"
    os.environ["USER"] = "student"  # which some libraries ask for
    plt.rcdefaults()
    plt.switch_backend("agg")
    plt.show = shell.show_figures
    sys.stdin = io.StringIO()  # input() fails at once
    return shell
