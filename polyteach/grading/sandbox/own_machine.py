"""Code that worked on a student's own machine, and cannot work as it stands on this one."""

from __future__ import annotations

import builtins
import dis
import locale
import os
import webbrowser
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from types import CodeType
from typing import Any

from IPython.core.error import UsageError

from polyteach.grading.questions.common import is_blank

# For want of a file, a keyboard, a magic, a language or a browser.
OF_THE_MACHINE = (OSError, EOFError, UsageError, locale.Error, webbrowser.Error)


def may_pass_over(
    error: BaseException, earlier: BaseException | None, code: CodeType, names: Mapping[str, Any]
) -> bool:
    """Whether a cell can go on after this statement's error, given one `earlier` passed over.

    It cannot if a variable would keep an old value, from which a wrong answer could follow.
    """
    if isinstance(error, ImportError):
        return True
    if not (isinstance(error, OF_THE_MACHINE) or (earlier and isinstance(error, NameError))):
        return False
    stores = [step for step in dis.get_instructions(code) if step.opname.startswith("STORE_")]
    return all(step.opname == "STORE_NAME" and is_blank(names.get(step.argval)) for step in stores)


def find_files_anywhere(shipped: Iterable[str]) -> None:
    """Let `open` read the set's files by any path that ends in their name, in any letter case."""
    places = {Path(name).name.casefold(): Path(name).absolute() for name in shipped}
    real_open = builtins.open

    def open_anywhere(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        try:
            return real_open(file, mode, *arguments, **options)
        except (FileNotFoundError, PermissionError):
            place = places.get(PureWindowsPath(os.fsdecode(file)).name.casefold())
            if not place or not set(mode) <= set("rbt"):
                raise
        return real_open(place, mode, *arguments, **options)

    if places:
        builtins.open = open_anywhere
