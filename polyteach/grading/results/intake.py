"""Adding newly graded files to a class: whose each is, and what it replaces.

A class only grows. A file stops counting when its sender sends later work, or on request.
"""

from __future__ import annotations

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import astuple, dataclass, field
from pathlib import PurePosixPath
from typing import Any

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count, listed
from polyteach.grading.formats import digest, normal_id
from polyteach.grading.running.senders import sender_of


@dataclass(eq=False)
class Received:
    """One file that was handed in, and in brief what grading found in it."""

    file: str  # its name in the folder or zip
    copy: str = ""  # the name of the copy that was kept; "" if there is none
    source: str = ""  # the folder or zip that it first came in
    platform: str = ""
    user: str = ""
    name: str = ""
    late: bool = False
    typed_id: str = ""
    record: str = ""  # the name of its file in state/
    status: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)  # empty if it was not graded
    sender: str = ""  # marks are filed under this
    id: str = ""  # and say which of the sender's files they were given to
    run: int = 0  # counts the runs of `grade`, up to the one that it first came in
    gone: str = ""  # "replaced" or "removed", once it no longer counts

    @property
    def student(self) -> str:
        return self.typed_id or self.name or PurePosixPath(self.file).stem

    @property
    def base_name(self) -> str:
        return PurePosixPath(self.file).name

    @property
    def identity(self) -> str:
        return normal_id(self.typed_id)


def admit(known: list[Received], arrived: list[Received], only: bool = False) -> list[str]:
    """Add `arrived` to `known`, and say what changed. With `only`, no other file counts."""
    run = 1 + max((file.run for file in known), default=0)
    for file in arrived:
        file.run = run
    _unmask_plain_names(current(known) + arrived)
    whole = _sources_given_again(known, arrived)
    _name_senders(known, arrived, whole)
    before, earlier = current(known), grouped(known, lambda file: file.sender)
    present, news = [], defaultdict(list)
    for sender, files in grouped(arrived, lambda file: file.sender).items():
        old = earlier.get(sender, [])
        files = [_merged(file, old) for file in files]
        known += [file for file in files if file not in old]
        news[_settle(old, files, arrived[0].source, whole)].append(files[0].student)
        present += files

    given, identities = set(present), {file.identity for file in current(present)} - {""}
    for file in known:
        # Of two plain files with one ID, the instructor has taken one out of the folder.
        withdrawn = not file.platform and file.source in whole and file.identity in identities
        if file in given:
            file.gone = "" if only else file.gone
        elif only or withdrawn:
            file.gone = file.gone or "replaced"
    senders = {file.sender for file in present}
    absent = [file for file in before if file.sender not in senders]
    news["Removed"] = [file.student for file in absent if file.gone]
    lines = [
        f"{what}: {listed(sorted(names), 10)}" for what, names in news.items() if what and names
    ]
    if kept := len(current(absent)):
        lines.append(f"The class also has {count(kept, 'submission')} from earlier runs.")
    return lines


def remove(known: list[Received], name: str) -> str:
    """Stop counting the file of this name, or the files of this student."""
    wanted = normal_id(name)
    for names in (lambda f: (f.file, f.base_name), lambda f: (f.student, f.name)):
        found = [file for file in known if wanted and wanted in map(normal_id, names(file))]
        if len({file.sender for file in current(found)}) > 1:
            files = listed([file.file for file in current(found)])
            raise PolyteachError(f"{name!r} could be any of {files}. Give --remove a file's name.")
        for file in found:
            file.gone = "removed"
        if found:
            return f"Removed: {listed(sorted({file.file for file in found}))}"
    raise PolyteachError(f"No file or student in these results is named {name!r}.")


def current(files: Iterable[Received]) -> list[Received]:
    return [file for file in files if not file.gone]


def grouped(items: Iterable[Any], key: Callable[[Any], Hashable]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def same_work(first: Received, second: Received) -> bool:
    """Whether the answers' cells have the same text."""
    shared = first.answers.keys() & second.answers.keys()
    return bool(shared) == bool(first.answers or second.answers) and all(
        first.answers[name]["digest"] == second.answers[name]["digest"] for name in shared
    )


def _settle(old: list[Received], files: list[Received], source: str, whole: set[str]) -> str:
    """Decide which of one sender's files count, now that `files` have come, and say what it did."""
    others = [file for file in current(old) if file not in files]
    is_new = any(file not in old for file in files)
    if not is_new and any(file.gone == "replaced" for file in files):
        # An old download must not undo a resubmission, but a file put back in its folder does.
        is_new = bool(others) and all(file.source == source for file in others)
        if not is_new:
            return "Kept the later work of" * bool(others)
    for file in files:
        file.gone = "" if file.gone == "replaced" else file.gone
    gradable = any(file.answers for file in files)
    replaced = [
        file
        for file in others
        if (gradable or not file.answers) and (is_new or file.source in whole)
    ]
    for file in replaced:
        file.gone = "replaced"
    return "Replaced the earlier work of" * bool(replaced and is_new)


def _merged(new: Received, earlier: list[Received]) -> Received:
    """The earlier entry for this very file, brought up to date, or else the new one."""
    same = [old for old in earlier if _is_same_file(new, old)]
    if not same:
        new.id = digest(new.base_name, new.copy or uuid.uuid4().hex)[:16]
        return new
    old = min(same, key=lambda old: old.file != new.file)
    kept = {"id": old.id, "run": old.run, "gone": old.gone, "source": old.source or new.source}
    vars(old).update(vars(new) | kept)
    return old


def _is_same_file(new: Received, old: Received) -> bool:
    if (new.platform or not old.copy) and new.base_name != old.base_name:
        return False
    if old.copy:
        return new.copy == old.copy
    # Format 1 kept no copies, so the answers must tell.
    shown = [
        sum(len(answer["pictures"]) for answer in file.answers.values()) for file in (old, new)
    ]
    return new.identity == old.identity and same_work(new, old) and shown[0] <= shown[1]


def _unmask_plain_names(files: list[Received]) -> None:
    """Names such as week_1_1001_a only look like Canvas's: one sender has not three IDs."""
    for (platform, *_), group in grouped(files, lambda f: astuple(sender_of(f.file))[:3]).items():
        if platform == "canvas" and len({file.identity for file in group} - {""}) > 2:
            for file in (file for file in group if file.platform):
                file.platform = file.user = file.name = ""
                file.sender = file.sender and f"file:{file.file}:{file.identity}"


def _sources_given_again(known: list[Received], arrived: list[Received]) -> set[str]:
    """The earlier folders and zips of which half or more has come again, unchanged."""
    here = {(file.base_name, file.copy) for file in arrived}
    names = {file.base_name for file in arrived}
    return {
        source
        for source, files in grouped(current(known), lambda file: file.source).items()
        if 2 * sum((f.base_name, f.copy) in here if f.copy else f.base_name in names for f in files)
        >= len(files)
    }


def _name_senders(known: list[Received], arrived: list[Received], whole: set[str]) -> None:
    by_user = grouped(known, lambda file: (file.platform, file.user))
    for file in (file for file in arrived if file.platform):
        same = (
            old.sender
            for old in by_user.get((file.platform, file.user), [])
            if old.name == file.name or file.platform != "canvas" or old.identity == file.identity
        )
        file.sender = next(same, f"{file.platform}:{file.user}:{file.name}")

    # A plain file has only its name and its ID to go by. The surest signs are tried first.
    plain = [file for file in reversed(known) if not file.platform]
    shared = Counter(file.identity for file in current(known))
    again = whole | {arrived[0].source}

    def same_person(new: Received, old: Received) -> bool:
        agree = new.identity == old.identity
        return agree and bool(new.identity or new.copy == old.copy or old.source in again)

    def mended(new: Received, old: Received) -> bool:
        if not (new.answers and old.answers):
            return old.source in again or normal_id(old.student) == normal_id(new.student)
        doubted = not old.identity or shared[old.identity] > 1
        return same_work(new, old) and (doubted or old.source in again)

    def nested(new: Received, old: Received) -> bool:
        return f"/{new.file}".endswith(f"/{old.file}") or f"/{old.file}".endswith(f"/{new.file}")

    signs: list[tuple[Callable[[Received], Hashable], Callable[[Received, Received], bool]]] = [
        (lambda file: file.file, same_person),
        (lambda f: (f.base_name, f.identity), lambda n, o: nested(n, o) and same_person(n, o)),
        (lambda file: file.copy, lambda new, old: bool(new.copy) and old.source in again),
        (lambda file: file.base_name, lambda new, old: nested(new, old) and mended(new, old)),
        (lambda file: file.identity, lambda new, old: bool(new.identity) and old.source in whole),
    ]
    taken = set()
    for key, fits in signs:
        candidates = grouped(plain, key)
        for file in (file for file in arrived if not file.sender):
            found = (
                o for o in candidates.get(key(file), []) if o.sender not in taken and fits(file, o)
            )
            file.sender = next((old.sender for old in found), "")
            taken.add(file.sender)
    used = {file.sender for file in known}
    for file in (file for file in arrived if not file.sender):
        file.sender = f"file:{file.file}:{file.identity}"
        while file.sender in used:
            file.sender += "+"
        used.add(file.sender)
