"""Grading one submission."""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from polyteach.grading.authoring.copies import packed_files, public_data, student_cells
from polyteach.grading.authoring.key import BrokenMaster, Key
from polyteach.grading.authoring.master import Master
from polyteach.grading.authoring.undrawn import undrawn
from polyteach.grading.formats import digest
from polyteach.grading.questions.common import ExerciseQuestion, WrittenQuestion
from polyteach.grading.questions.tolerance import is_rounding
from polyteach.grading.questions.values import ArrayQuestion
from polyteach.grading.running.cell_roles import CellRoles
from polyteach.grading.running.given_data import GivenData, given_data, handout_content
from polyteach.grading.running.graded_work import (
    BLOCKED,
    RAN_FOR_THEM,
    GradedWork,
    failed_only_here,
    is_lacking,
    new_record,
    note_outputs,
    shown_cell,
)
from polyteach.grading.running.judging import Judgement, compare, may_follow, read_answers
from polyteach.grading.running.rendering import has_picture
from polyteach.grading.running.submission import (
    Submission,
    Ungradable,
    read_submission,
    without_setup,
)
from polyteach.grading.sandbox.apart import run_apart
from polyteach.grading.sandbox.launcher import Launcher
from polyteach.grading.sandbox.limits import Limits, OutOfTime, alarm
from polyteach.grading.sandbox.session import Session, Unfinished

NOT_ASKED = "This question was not in this student's handout."
ELSEWHERE = "Its own cell holds no answer; these other cells might."
NOT_FOLLOWED = "It may follow from an earlier answer, but the master could not be run on that."
UNSTATED = "It is right to 2 significant figures, and this handout asked for no precision."
CORRECTED = "It was put right further down, but what counts is its value at its check."


class Grader:
    def __init__(self, master: Master, launcher: Launcher, limits: Limits) -> None:
        self.master, self._launcher, self._limits = master, launcher, limits
        self._code = undrawn(master.code)
        self._data_names, self._files = public_data(master), packed_files(master)
        self._handout = list(student_cells(master, solved=False).values())
        self._text = "\n".join(cell.source for cell in student_cells(master, solved=True).values())
        self._text += "\n".join(cell.source for cell in self._handout)

    def grade(
        self, raw: bytes, fallback_id: str = "", student: str = "", released: str = ""
    ) -> GradedWork:
        """A judgement of every answer, or none and the reason why.

        The data are those of `student` if given, else of the typed ID, else of `fallback_id`.
        `released` is a true set-up cell's content, to be used in place of the notebook's own.
        """
        record = new_record()
        try:
            submission = read_submission(raw)
            roles = CellRoles(submission.cells, self._handout, self.master.handle)
            self._check_set(submission, roles)
            if released:
                submission = replace(submission, content=released)
            record["student"] = student or submission.student
            if not record["student"]:
                record["status"].append("missing ID")
                record["notes"].append(
                    "It has no STUDENT_ID, so its data may not be the student's."
                )
            student = record["student"] or fallback_id
            given = given_data(
                self.master, self._code, submission, student, self._data_names, self._files
            )
            record["status"] += given.status
            record["notes"] += given.notes
            self._run(submission, roles, given, record)
        except Ungradable as problem:
            record.update(status=[problem.status], notes=[problem.note], answers={})
        except (BrokenMaster, Unfinished, OutOfTime) as problem:
            note = str(problem)[:300] or "Comparing its answers took too long."
            record.update(status=["not finished"], notes=[*record["notes"], note], answers={})
        return record

    def _check_set(self, submission: Submission, roles: CellRoles) -> None:
        name = self.master.name
        if submission.practice:
            raise Ungradable("wrong set", "This is a practice copy, not the handout.")
        released = str(handout_content(submission.content, self.master.secret)[0].get("set", ""))
        if (found := submission.set_name or released) and found != name:
            raise Ungradable("wrong set", f"This is a copy of {found[:80]!r}, not of {name!r}.")
        if not (found or set(itertools.chain(*roles.checks)) & set(self.master.kinds)):
            raise Ungradable("wrong set", f"This notebook is not a copy of {name!r}.")

    def _run(
        self, submission: Submission, roles: CellRoles, given: GivenData, record: GradedWork
    ) -> None:
        key = given.key
        questions = key.all_questions()
        data = {**key.data(self._data_names), **key.released}
        sources = {
            index: without_setup(cell.source)
            for index, cell in enumerate(submission.cells)
            if cell.kind == "code" and cell.source.strip()
        }
        cells = record["cells"] = [shown_cell(roles, index) for index in range(len(roles.cells))]
        session = Session(self._launcher, self._limits, self.master.handle, data, self._files)
        with contextlib.closing(session):
            session.run_all(self._deleted_opening(submission))
            note_outputs(record, session.run_all(sources))
            with alarm(self._limits.notebook_seconds):
                readings, judgements = self._judge(key, session)

        lacking = any(is_lacking(cell.get("explanation", "")[:40]) for cell in cells)
        only_here = failed_only_here(roles, cells)
        for question in questions:
            name = question.name
            if isinstance(question, WrittenQuestion):
                answer = self._for_a_person(question, roles, cells)
                missing = question.kind == "figure" and not any(
                    has_picture(cells[index]) for index in roles.region(name)
                )
                answer["blocked"] = bool(only_here) and missing and answer["outcome"] == "pending"
            else:
                answer = _automatic(question, judgements[name], readings[name], roles, cells, given)
                missing = answer["outcome"] == "blank" or "raised NameError" in answer["detail"]
                cut_short = answer["points"] < question.points and only_here & {*answer["cells"]}
                answer["blocked"] = bool(
                    (only_here and missing) or cut_short or is_lacking(judgements[name].detail)
                )
            unearned = answer["points"] < question.points and answer["outcome"] != "pending"
            if unearned and given.asked is not None and name not in given.asked:
                answer["doubt"] = NOT_ASKED
            record["answers"][name] = answer | {"hint": question.hint}
        if any(answer["blocked"] for answer in record["answers"].values()):
            record["status"].append("blocked")
            record["notes"].append(RAN_FOR_THEM if only_here and not lacking else BLOCKED)
        record["lacking"] = lacking or "blocked" in record["status"]

    def _judge(self, key: Key, session: Session) -> tuple[dict[str, Any], dict[str, Judgement]]:
        names = [q.name for q in key.all_questions() if not isinstance(q, WrittenQuestion)]
        answers = {name: session.answer(name) for name in names}
        readings = read_answers(key, answers)

        def with_following() -> dict[str, Any]:
            return {name: asdict(found) for name, found in compare(key, answers, readings).items()}

        followers, folder = may_follow(key, readings), self.master.path.resolve().parent
        found = followers and run_apart(
            with_following, session, self._launcher, self._limits, folder
        )
        if found:
            judgements = {name: Judgement(**found[name]) for name in readings}
        else:
            judgements = compare(key, answers, readings, follow=False)
            judgements |= {n: replace(judgements[n], doubt=NOT_FOLLOWED) for n in followers}

        for name, judgement in judgements.items():
            if judgement.outcome in ("partial", "wrong", "malformed"):
                later = read_answers(key, {name: session.answer(name, "correction")})[name]
                question = key.questions[name]
                if not isinstance(later, Judgement) and question.credit(later, question.key) == 1:
                    detail = f"{judgement.detail} {CORRECTED}".strip()
                    judgements[name] = replace(judgement, detail=detail)
        return readings, judgements

    def _for_a_person(
        self, question: WrittenQuestion, roles: CellRoles, cells: list[dict[str, Any]]
    ) -> dict[str, Any]:
        """The cells to mark: those in the answer's place, and others if it is not there."""

        def could_answer(index: int) -> bool:
            if question.kind == "figure":
                return has_picture(cells[index])
            return roles.has_prose(index, self._text)

        own = roles.region(question.name)
        others = []
        if not any(map(could_answer, own)):
            others = [
                index for index in roles.changed() if index not in own and could_answer(index)
            ]
        kind = "markdown" if question.kind == "written" else "code"
        added = [i for i in roles.strays() if i in others and roles.cells[i].kind == kind]
        judgement = Judgement(
            "pending" if own or others else "blank", doubt=ELSEWHERE * bool(others)
        )
        return asdict(judgement) | {
            "cells": sorted(own + others),
            "digest": _digest_of(roles, own or added),
            "value": _digest_of(roles, others) if others else "",
        }

    def _deleted_opening(self, submission: Submission) -> dict[int, str]:
        """The given code above the first question, such as imports, that the student removed."""
        kept = {text for cell in submission.cells for text in (cell.id, cell.source)}
        opening = itertools.takewhile(lambda cell: not cell.answers, self._handout)
        code = [cell for cell in opening if cell.kind == "code"]
        missing = any(not {cell.id, cell.source} & kept for cell in code)
        return {index: cell.source for index, cell in enumerate(code) if missing}


def _automatic(
    question: ExerciseQuestion,
    judgement: Judgement,
    reading: Any,
    roles: CellRoles,
    cells: list[dict[str, Any]],
    given: GivenData,
) -> dict[str, Any]:
    """A judgement, with what the notebook and its handout add to it."""
    answer, own = asdict(judgement), roles.region(question.name)
    failures = [cells[index]["explanation"] for index in own if cells[index].get("trouble")]
    if failures and judgement.points < question.points:
        answer["detail"] = f"{judgement.detail} Its cell {failures[0][:200].rstrip('.')}.".strip()
    if judgement.outcome in ("wrong", "partial"):
        coarse = isinstance(question, ArrayQuestion) and question.rounding
        coarse = coarse and not given.stated_precision and is_rounding(reading, question.key, 2)
        answer["doubt"] = judgement.doubt or given.doubt or UNSTATED * bool(coarse)
    value = digest(_in_print(reading))[:16]
    return answer | {"cells": own, "digest": _digest_of(roles, own), "value": value}


def _digest_of(roles: CellRoles, indices: list[int]) -> str:
    """Stored marks hold this digest, so it must never change."""
    return digest([(roles.cells[i].source.split(), roles.cells[i].pictures) for i in indices])[:16]


def _in_print(reading: Any) -> Any:
    """A reading as text, without the last digits, which may differ from run to run."""
    if isinstance(reading, np.ndarray):
        reading = reading.tolist()
    if isinstance(reading, set):
        return sorted(map(repr, reading))
    if isinstance(reading, list | tuple):
        return [_in_print(item) for item in reading]
    return f"{reading:.8g}" if isinstance(reading, float) else repr(reading)
