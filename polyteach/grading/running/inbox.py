"""The files that a class handed in: a folder or a zip, plain or from Canvas or Moodle.

Nothing is ever extracted. An entry is read into memory, up to a limit, so its name cannot lead
anywhere and its size cannot grow.
"""

from __future__ import annotations

import contextlib
import functools
import io
import os
import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from polyteach.core.errors import PolyteachError
from polyteach.grading.running.submission import Ungradable, printable, read_submission

MOST_BYTES = 30_000_000  # in one submission
MOST_FILES = 20_000
MOST_IN_ZIP = 20  # notebooks in a student's own zip, among which theirs is looked for
SAYS_UTF8 = 0x800  # a flag of a zip's entry
CLUTTER = re.compile(r"(^|/)(\.(?![./])|__MACOSX/|__pycache__/|Thumbs\.db$|desktop\.ini$)")


@dataclass(frozen=True)
class InboxFile:
    label: str  # its name within the folder or zip
    path: Path
    member: int | None = None  # its position in the zip at `path`

    def read(self) -> bytes:
        """The file's bytes; of a student's own zip, those of the notebook in it."""
        try:
            if self.member is not None:
                archive = _archive(self.path, self.path.stat().st_mtime_ns, os.getpid())
                raw = _read_member(archive, archive.infolist()[self.member])
            elif self.path.is_symlink() or not self.path.is_file():
                raise Ungradable("unreadable", "This is a link or a device, not a file.")
            else:
                with self.path.open("rb") as file:
                    raw = _read_limited(file)
            return _notebook_in(raw) if raw.startswith(b"PK\x03\x04") else raw
        except Ungradable:
            raise
        except Exception as error:  # each way of compressing has errors of its own
            raise Ungradable("unreadable", f"It cannot be read ({type(error).__name__}).") from None


def collect(source: Path, ours: Collection[Path] = ()) -> list[InboxFile]:
    """Every submission in `source`, in order of name. `ours` are paths that are none."""
    source = source.resolve()
    if source.is_dir():
        found = [(path.relative_to(source).as_posix(), path, None) for path in _walk(source, ours)]
    elif zipfile.is_zipfile(source) or source.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(source) as archive:
                members = list(enumerate(archive.infolist()))
        except zipfile.BadZipFile:
            raise PolyteachError(f"{source} is a damaged zip. Download it again.") from None
        found = [(_name(info), source, i) for i, info in members if not _name(info).endswith("/")]  # type: ignore[misc]
    else:
        found = [(source.name, source, None)]
    entries = [
        InboxFile(printable(name), path, at) for name, path, at in found if not CLUTTER.search(name)
    ]
    if not entries:
        raise PolyteachError(f"There are no submissions in {source}.")
    if len(entries) > MOST_FILES:
        raise PolyteachError(f"{source} holds more than the limit of {MOST_FILES:,} files.")
    return sorted(entries, key=lambda entry: entry.label)


def _walk(source: Path, ours: Collection[Path]) -> list[Path]:
    found: list[Path] = []
    for folder, folders, files in os.walk(source):
        paths = {name: Path(folder, name) for name in folders + files}
        links = [name for name in folders if paths[name].is_symlink()]
        folders[:] = [name for name in folders if paths[name] not in ours and name[0] != "."]
        found += [paths[name] for name in files + links if paths[name] not in ours]
        if len(found) > 2 * MOST_FILES:
            break
    return found


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & SAYS_UTF8:  # many programs write UTF-8 without saying so
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


@functools.lru_cache(maxsize=1)
def _archive(path: Path, modified: int, process: int) -> zipfile.ZipFile:
    """Kept open, since opening reads the whole directory. Processes must not share its position."""
    return zipfile.ZipFile(path)


def _notebook_in(raw: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        notebooks = [
            info
            for info in archive.infolist()
            if _name(info).lower().endswith(".ipynb") and not CLUTTER.search(_name(info))
        ]
        found = len(notebooks)
        if 1 < found <= MOST_IN_ZIP:  # a whole folder, with a lesson or the blank handout in it
            notebooks = [info for info in notebooks if _has_id(_read_member(archive, info))]
        if len(notebooks) != 1:
            raise Ungradable("unreadable", f"It is a zip with {found} notebooks in it.")
        return _read_member(archive, notebooks[0])


def _has_id(raw: bytes) -> bool:
    """Whether it is a handout with an ID typed in."""
    try:
        submission = read_submission(raw)
    except Ungradable:
        return False
    return bool(submission.student) and not submission.practice


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # Python expands bzip2 and LZMA without limit, however little is asked for.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Ungradable("unreadable", "It is compressed in an unusual way. Unzip it first.")
    with archive.open(info) as file:
        return _read_limited(file)


def _read_limited(file: IO[bytes]) -> bytes:
    raw = file.read(MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise Ungradable("too large", f"It is larger than the limit of {MOST_BYTES / 1e6:g} MB.")
    return raw
