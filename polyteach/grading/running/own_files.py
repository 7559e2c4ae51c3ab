"""The files beside a master that it reads or imports, on which its keys may depend."""

from __future__ import annotations

import contextlib
import hashlib
import os
import site
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from polyteach.data.bundled import PACKAGE


@contextlib.contextmanager
def own_files(folder: Path) -> Iterator[dict[str, str]]:
    """After the block, a hash of each file in or below `folder` that it read or imported."""
    found: dict[str, str] = {}
    opened: list[Any] = []
    watching = True

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if watching and event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            opened.append(arguments[0])

    sys.addaudithook(watch)
    try:
        yield found
    finally:
        watching = False
    opened += [getattr(m, "__dict__", {}).get("__file__") for m in list(sys.modules.values())]
    libraries = ["/proc", PACKAGE, Path(os.__file__).parent, *site.getsitepackages()]
    skipped = tuple(f"{place}{os.sep}" for place in [*libraries, site.getusersitepackages()])
    names = {os.fsdecode(name) for name in opened if isinstance(name, str | bytes | os.PathLike)}
    for path in sorted(Path(name).absolute() for name in names if not name.startswith(skipped)):
        if path.is_relative_to(folder) and path.suffix != ".pyc" and path.is_file():
            with contextlib.suppress(OSError), path.open("rb") as file:
                name = path.relative_to(folder).as_posix()
                found[name] = hashlib.file_digest(file, "sha256").hexdigest()
