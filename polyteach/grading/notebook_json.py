"""A notebook's cells, read and written as JSON. Importing nbformat can take seconds."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from polyteach.grading.formats import digest

MAGIC = re.compile(r"^(%%?[A-Za-z]|!\w).*", re.MULTILINE)
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)  # in reading JSON


@dataclass(frozen=True)
class Cell:
    kind: str  # "code" or "markdown"
    source: str
    id: str = ""
    answers: list[str] = field(default_factory=list)  # the questions that it was left blank for
    stamp: str = ""  # of its source in the handout
    pictures: dict[str, Any] = field(default_factory=dict)  # pasted into markdown
    is_solution: bool = False  # as a whole, by nbgrader's metadata or a tag
    ran_well: bool = False  # it was saved as run, with no error among its outputs

    @classmethod
    def read(cls, stored: dict[str, Any]) -> Cell:
        metadata = stored.get("metadata", {})
        ours, tags = metadata.get("polyteach", {}), map(str, metadata.get("tags") or [])
        text = stored["source"]
        text = text if isinstance(text, str) else "".join(text)
        return cls(
            "code" if stored["cell_type"] == "code" else "markdown",
            text.replace("\r\n", "\n") if "\r" in text else text,  # the test is much quicker
            str(stored.get("id", "")),
            [str(name) for name in ours.get("answers", [])],
            str(ours.get("stamp", "")),
            dict(stored.get("attachments") or {}),
            bool((metadata.get("nbgrader") or {}).get("solution"))
            or any(tag.lower() in ("solution", "solutions", "answer") for tag in tags),
            bool(stored.get("execution_count")) and not _has_error(stored.get("outputs")),
        )

    def stored(self, **metadata: Any) -> dict[str, Any]:
        if self.answers:
            metadata["deletable"] = False
        metadata["polyteach"] = {"answers": self.answers, "stamp": self.stamp}
        cell = {"cell_type": self.kind, "id": self.id, "metadata": metadata, "source": self.source}
        if self.kind == "code":
            return cell | {"outputs": [], "execution_count": None}
        return cell | ({"attachments": self.pictures} if self.pictures else {})


def _has_error(outputs: Any) -> bool:
    return isinstance(outputs, list) and any(
        isinstance(output, dict) and output.get("output_type") == "error" for output in outputs
    )


def stamp_of(source: str) -> str:
    """Tells, whatever becomes of the master, whether a student has changed a cell."""
    return digest(source.split())[:8]


def python_of(source: str) -> str:
    """A cell without its magics and shell commands, line for line."""
    return MAGIC.sub("", source)
