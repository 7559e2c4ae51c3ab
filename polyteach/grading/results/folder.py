"""The files of a results folder.

`received/` has the class and a copy of each submission, and `marks.jsonl` the marks given by hand.
`state/` has what grading found, which it can find again.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from polyteach.core.errors import PolyteachError
from polyteach.grading.formats import FORMAT, check_format
from polyteach.reports.page import write_atomically

# Every copy of a handout has the same megabytes in its set-up cell, so they are kept once.
PACKED = re.compile(rb'STUDENT_ID, \\"([^\\]{10000,})')


class ResultsFolder:
    def __init__(self, folder: Path) -> None:
        self.path = folder.resolve()
        self.state, self.received = self.path / "state", self.path / "received"
        self.class_file = self.received / "class.json"

    def load(self, name: str) -> dict[str, Any] | None:
        """A file of `state/`, or None if it is missing or damaged."""
        try:
            stored = dict(json.loads((self.state / f"{name}.json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        check_format(stored, str(self.path))
        return stored

    def save(self, name: str, content: dict[str, Any]) -> None:
        write_atomically(self.state / f"{name}.json", json.dumps({"format": FORMAT, **content}))

    def load_class(self) -> dict[str, Any] | None:
        try:
            stored = dict(json.loads(self.class_file.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise PolyteachError(
                f"{self.class_file} is damaged. Restore it from a backup, or delete it and grade "
                "all the submissions again. Your marks are not in it."
            ) from None
        check_format(stored, str(self.path))
        return stored

    def save_class(self, content: dict[str, Any]) -> None:
        write_atomically(self.class_file, json.dumps({"format": FORMAT, **content}))
        self.save("class", {})  # format 1 kept the class there, so its release now refuses

    def keep(self, raw: bytes) -> str:
        """Keep a copy of a file, and return the name to `recall` it by."""
        if packed := PACKED.search(raw):
            start, end = packed.span(1)
            return f"{self._kept(raw[:start] + raw[end:])}+{self._kept(packed[1])}+{start}"
        return self._kept(raw)

    def recall(self, name: str) -> bytes:
        if "+" not in name:
            return (self.received / "files" / Path(name).name).read_bytes()
        rest, packed, start = name.split("+")
        raw = self.recall(rest)
        return raw[: int(start)] + self.recall(packed) + raw[int(start) :]

    @contextlib.contextmanager
    def locked(self, job: str, seconds: float = 20) -> Iterator[None]:
        """Keep other programs from the same job in this folder."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / f".{job}.lock", mode=0o666).acquire(seconds)
        except Timeout:
            raise PolyteachError(
                f"Another program is busy {job} in {self.path}. Try again when it has finished."
            ) from None
        with held:
            yield

    def _kept(self, raw: bytes) -> str:
        path = self.received / "files" / hashlib.sha256(raw).hexdigest()[:32]
        if not path.exists():
            write_atomically(path, raw)
        return path.name
