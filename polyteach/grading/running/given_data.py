"""Which data a student worked on, and so which key is theirs."""

from __future__ import annotations

import functools
import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.grading.authoring.key import Cells, Key
from polyteach.grading.authoring.master import Master
from polyteach.grading.formats import (
    MOST_VARIANTS,
    VARIANTS,
    dealt_to,
    signature,
    unpack,
    variant_of,
)
from polyteach.grading.questions import plain
from polyteach.grading.running.submission import Submission

OTHER_DATA = "Graded on its handout's data, which the master no longer gives."
UNSURE = "It may have been worked out on other data than grading used."


@dataclass
class GivenData:
    key: Key
    status: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubt: str = ""  # on any answer that is wrong
    asked: set[str] | None = None  # the questions in the handout, if it says
    stated_precision: bool = True


def given_data(
    master: Master,
    code: Cells,
    submission: Submission,
    student: str,
    names: list[str],
    files: dict[str, str],
) -> GivenData:
    """The key for the very data in the student's handout, even if the master has changed."""
    content, signed = handout_content(submission.content, master.secret)
    if not signed or content["set"] != master.name:
        count = submission.variants or master.variants
        given = GivenData(Key(code, variant_of(student, master.name, count or VARIANTS)))
        given.notes.append("The set-up cell is missing or changed; the data were remade.")
        # After a change of secret, the student worked on other data. A count may have been edited.
        if content or submission.variants not in (0, master.variants or MOST_VARIANTS):
            given.status.append("unsigned data")
        elif not submission.variants:
            given.doubt = UNSURE
        return given

    variant, data = dealt_to(student, content)
    given = GivenData(Key(code, variant, data), stated_precision="precision" in content)
    given.asked = content["asked"]
    generated = Key(code, variant).data(names)
    if not all(_same(item, generated.get(name)) for name, item in data.items()):
        given.notes.append(OTHER_DATA)
        given.status += ["unsigned data"] * (not master.secret)
    if changed := [n for n, text in content.get("files", {}).items() if files.get(n) != text]:
        given.notes.append(f"{changed[0][:80]!r} has changed since this handout was released.")
        given.doubt = UNSURE
    return given


@functools.lru_cache(maxsize=4)
def handout_content(word: str, secret: str) -> tuple[dict[str, Any], bool]:
    """What a set-up cell carries, or {}; and whether its data bear the master's signature."""
    try:
        content = unpack(word)
        content["asked"] = {form["name"] for form in plain.decode(content["forms"])}
        content["files"] = dict(content.get("files", {}))
        return content, content["signature"] == signature(secret, content)
    except (PolyteachError, LookupError, TypeError, ValueError, RecursionError):
        return {}, False


def _same(first: Any, second: Any) -> bool:
    """Whether encoded data agree but for the last digits. Blank cells agree with each other."""
    if json.dumps(first) == json.dumps(second):
        return True
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    floats = isinstance(first, float) and isinstance(second, float)
    return floats and bool(np.isclose(first, second, rtol=1e-9, atol=1e-12))
