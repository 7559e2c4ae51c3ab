"""What is stored of one submission: its cells as they ran, its status and the reasons for it."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from polyteach.grading.formats import FORMAT, digest
from polyteach.grading.questions.mistakes import advice_for
from polyteach.grading.running.cell_roles import CellRoles
from polyteach.grading.running.rendering import FIGURE
from polyteach.grading.running.submission import SETUP, printable
from polyteach.grading.sandbox.session import NOT_IN_LIBRARY, CellOutput

GradedWork = dict[str, Any]
BLOCKED = "An answer may be missing for want of a library, file or program that grading lacks."
RAN_FOR_THEM = "A cell that failed here was saved as run without error, so a person must look."
LACKING = tuple(
    f"raised {name}Error"
    for name in ("ModuleNotFound", "Import", "Permission", "FileNotFound", "URL", "OS", "EOF")
)
TROUBLE_STATUS = {
    "error": "cell error",
    "timeout": "timed out",
    "memory": "out of memory",
    "crashed": "crashed",
}


def new_record(**known: Any) -> GradedWork:
    blank = {"student": "", "status": [], "notes": [], "cells": [], "answers": {}, "lacking": False}
    return {"format": FORMAT, **blank, **known}


def in_brief(record: GradedWork, rubrics: Mapping[str, Any]) -> dict[str, Any]:
    """What the class's list keeps of a record whose cells are HTML: all that decides a score."""
    answers = {}
    for name, answer in record["answers"].items():
        cells = answer.get("cells", []) if rubrics.get(name) else []
        figures = FIGURE.findall("".join(record["cells"][index]["html"] for index in cells))
        defaults = {"value": "", "doubt": "", "blocked": False}
        kept = ("outcome", "points", "mistake", "digest", *defaults)
        answers[name] = {part: (defaults | answer)[part] for part in kept}
        answers[name]["pictures"] = [digest(figure)[:12] for figure in figures]
    found = {"status": record["status"], "notes": record["notes"]}
    return found | {"typed_id": record["student"], "answers": answers}


def shown_cell(layout: CellRoles, index: int) -> dict[str, Any]:
    cell = layout.cells[index]
    checks_only = layout.checks[index] and layout.untouched[index] and not layout.answers[index]
    source = "" if checks_only else SETUP.sub("", cell.source)
    if layout.untouched[index] and source != cell.source:
        source = ""
    return {
        "kind": cell.kind,
        "source": source,
        "pictures": cell.pictures,
        "checks": layout.checks[index],
    }


def explanation(answer: dict[str, Any]) -> list[str]:
    """What a student is told of an automatic result: what was found, then advice or the hint."""
    advice = advice_for(answer["mistake"])
    if (
        not advice
        and answer.get("hint")
        and answer["outcome"] not in ("right", "follows", "pending")
    ):
        advice = f"Hint: {answer['hint']}"
    return [line for line in (answer.get("detail"), advice) if line]


def is_lacking(text: str) -> bool:
    """Whether `text` tells of an error that the student's own machine might not raise."""
    return any(error in text for error in (*LACKING, NOT_IN_LIBRARY))


def failed_only_here(layout: CellRoles, cells: list[dict[str, Any]]) -> set[int]:
    """The cells that lack something here, or ran for the student with other versions or more time.

    A missing name is left out: it is the mark of a notebook that does not run from the top.
    """
    return {
        index
        for index, cell in enumerate(cells)
        if (error := cell.get("explanation", "")[:40])
        and (is_lacking(error) or (layout.cells[index].ran_well and "NameError" not in error))
    }


def note_outputs(record: GradedWork, outputs: dict[int, CellOutput]) -> None:
    troubled = {index: output for index, output in outputs.items() if output.trouble}
    for index, output in outputs.items():
        record["cells"][index] |= vars(output)
    statuses = (TROUBLE_STATUS.get(output.trouble, "over a limit") for output in troubled.values())
    record["status"] += dict.fromkeys(statuses)
    for index, output in itertools.islice(troubled.items(), 3):
        what, _, message = output.explanation.partition(":")
        library = printable(message[:80]) if what == LACKING[0] else ""  # the one to install
        record["notes"].append(f"Cell {index + 1} {what}{':' * bool(library)}{library}.")
    if len(troubled) > 3:
        record["notes"].append(f"{len(troubled) - 3} more cells failed.")
