"""Checking a master, and making its handout."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count
from polyteach.grading.authoring.copies import (
    imports_of,
    packed_files,
    student_notebook,
)
from polyteach.grading.authoring.dealing import deal
from polyteach.grading.authoring.key import Cells, Key
from polyteach.grading.authoring.leaks import given_away, refuse_leaks
from polyteach.grading.authoring.master import Master
from polyteach.grading.authoring.undrawn import undrawn
from polyteach.grading.distribution.install_cell import folded_in_colab
from polyteach.grading.formats import VARIANTS, file_name, normal_id, pack, signature
from polyteach.grading.notebook_json import DAMAGE, Cell, stamp_of
from polyteach.grading.questions import plain
from polyteach.grading.questions.common import ExerciseQuestion, WrittenQuestion
from polyteach.grading.running.graded_work import GradedWork
from polyteach.grading.running.grader import Grader
from polyteach.grading.running.rendering import has_picture
from polyteach.grading.running.submission import Ungradable, read_submission
from polyteach.grading.running.workers import Progress, beside, default_jobs, each, quietly
from polyteach.grading.sandbox.confine import obstacle
from polyteach.grading.sandbox.launcher import Launcher, launcher
from polyteach.grading.sandbox.limits import Limits
from polyteach.reports.page import write_atomically

MOST_CONTENT = 5_000_000  # characters in the set-up cell
TRIAL_STUDENTS = ("s001", "s002", "s003")
DRAWN = 10  # variants on which the master's figures are made too

VARYING = "to within a tolerance that depends on your data"


class Inspection(NamedTuple):
    """What one variant's questions are like."""

    forms: str
    precision: dict[str, str]
    useless: set[tuple[str, str]]  # the author's mistakes that cannot be recognised


class Release:
    """A master with the data of all its variants.

    `roster` has the IDs of each student. `first_cell` is a stored cell, to install polyteach.
    `id_kind` is what the handout asks a student to type.
    """

    def __init__(
        self,
        master: Master,
        roster: Sequence[Sequence[str]] | None = None,
        first_cell: dict[str, Any] | None = None,
        id_kind: str = "student ID",
    ) -> None:
        self.master, self._first_cell, self._id_kind = master, first_cell, id_kind
        refuse_leaks(master)
        files = packed_files(master)
        with beside(master.path):
            self.questions = questions_of(master)
            self.deal = deal(master, roster or ())
            found = [_inspect(master.code, variant) for variant in self.deal.variants[:3]]
        content = {"set": master.name, "forms": _forms(self.questions), "data": self.deal.data}
        content |= {"roster": self.deal.roster} if roster else {}
        self._unpacked = content | {"signature": signature(master.secret, content), "files": files}
        self._precision: dict[str, str] = {}
        self._pack(found)

    def notebook(self, student: str = "", solved: bool = False) -> dict[str, Any]:
        """The handout or, `solved`, the worked copy for one student."""
        setup = f'open_handout(STUDENT_ID, "{self._content}")'
        notebook = student_notebook(
            self.master, student, setup, solved, self._precision, self._id_kind
        )
        if self._first_cell:
            notebook["cells"] = [self._first_cell, *map(folded_in_colab, notebook["cells"])]
        variants = 0 if self.deal.roster else self.deal.shared
        notebook["metadata"]["polyteach"] |= {"stamp": _stamp(notebook), "variants": variants}
        return notebook

    def account(self) -> str:
        """What the instructor should know of the handout before posting it."""
        points = sum(question.points for question in self.questions)
        lines = [
            f"{count(len(self.questions), 'question')}, {points:g} points. "
            "Solutions earn full marks and blanks none.",
            str(self.deal),
            "Besides its prose, the handout gives away:",
        ]
        return "\n".join(
            lines + [f"    {line}" for line in given_away(self.master, self.questions)]
        )

    def write(self, folder: Path, solved_for: str = "") -> Path:
        """Write the handout, or one student's worked copy. Only an untouched one is replaced."""
        suffix = f"-solved-{file_name(solved_for)}" if solved_for else ""
        path = folder / f"{self.master.path.stem}{suffix}.ipynb"
        notebook = self.notebook(solved_for, solved=bool(solved_for))
        if path.exists() and not _is_copy_for(path, solved_for):
            raise PolyteachError(
                f"{path} exists and is not an unused handout. Move it, or choose another -o."
            )
        write_atomically(path, json.dumps(notebook, indent=1) + "\n")
        return path

    def check(
        self,
        students: Sequence[str] = TRIAL_STUDENTS,
        progress: Progress = quietly,
        jobs: int | None = None,
    ) -> None:
        """Raise unless the variants have keys, solutions earn full marks and blanks earn none."""
        master, confined = self.master, not obstacle()
        private = [master.path.resolve(), master.path.resolve().parent]
        variants = self.deal.variants[: None if master.variants or self.deal.roster else VARIANTS]
        with launcher(confined, imports_of(master), private) as runners, beside(master.path):
            drawn = [_inspect(master.code, variant) for variant in variants[:DRAWN]]
            suspects = set.intersection(*(inspection.useless for inspection in drawn))
            work = functools.partial(_inspect, undrawn(master.code), suspects=suspects)
            variants = variants[DRAWN:]
            with each(work, variants, jobs or default_jobs(), confined) as results:
                found = [*drawn, *progress(results, len(variants), "Checking variants")]
            self._check_variants(found)
            self._pack(found)
            self._try_out(runners, students)

    def _pack(self, found: list[Inspection]) -> None:
        """Make the set-up cell. A tolerance that differs between students could reveal a key."""
        stated = {name: {other.precision[name] for other in found} for name in found[0].precision}
        precision = {
            name: min(texts) if len(texts) == 1 else VARYING for name, texts in stated.items()
        }
        if precision != self._precision:
            self._precision = precision
            self._content = pack(self._unpacked | {"precision": precision})
        if len(self._content) > MOST_CONTENT:
            raise PolyteachError(
                f"The {len(self.deal.data)} variants and any files come to "
                f"{len(self._content) / 1e6:.1f} MB, and a handout holds {MOST_CONTENT / 1e6:.0f}. "
                "Round the data, use fewer rows, or give ExerciseSet a smaller number of variants."
            )

    def _check_variants(self, found: list[Inspection]) -> None:
        if {inspection.forms for inspection in found} != {json.dumps(_forms(self.questions))}:
            raise PolyteachError(
                "Points, options or public cases differ between students. They must not depend "
                "on the data: the class shares one handout, and they could reveal an answer."
            )
        for name, mistake in set.intersection(*(inspection.useless for inspection in found)):
            raise PolyteachError(
                f"In question {name!r}, the mistake {mistake!r} cannot be recognised: its value is "
                "the right answer, or is not an answer of that kind."
            )

    def _try_out(self, runners: Launcher, students: Sequence[str]) -> None:
        grader = Grader(self.master, runners, Limits())

        def graded(student: str, solved: bool) -> GradedWork:
            return grader.grade(json.dumps(self.notebook(student, solved)).encode())

        for student in students:
            record = graded(student, solved=True)
            if record["status"]:
                raise PolyteachError(
                    f"The solutions do not run as a student's copy ({_first_failure(record)}). "
                    "They cannot use hidden code, question cells or other programs, and a file "
                    'only if the set ships it: ExerciseSet(…, files=["crime.csv"]).'
                )
            for name, answer in record["answers"].items():
                if answer["outcome"] not in ("right", "pending"):
                    raise PolyteachError(
                        f"The solution of {name!r} does not earn full marks for student {student}. "
                        f"{answer['detail']} It must give the same answer on every run, and must "
                        "not rely on hidden code."
                    )
                shown = [record["cells"][index] for index in answer["cells"]]
                drawn = any(map(has_picture, shown)) and not answer["doubt"]
                if self.master.kinds[name] == "figure" and not drawn:
                    raise PolyteachError(
                        f"The solution of {name!r} shows no figure. Put the code that draws it "
                        "between ### BEGIN SOLUTION and ### END SOLUTION, or students will get it."
                    )
            for name, answer in graded(student, solved=False)["answers"].items():
                if answer["points"]:
                    raise PolyteachError(
                        f"A blank handout earns marks for {name!r}. Put the line that sets it "
                        "between ### BEGIN SOLUTION and ### END SOLUTION."
                    )


def questions_of(master: Master) -> list[ExerciseQuestion]:
    questions = Key(master.code, 0).all_questions()
    if missing := set(master.kinds) - {question.name for question in questions}:
        raise PolyteachError(f"Running the master never reaches question {min(missing)!r}.")
    return questions


def _stamp(notebook: dict[str, Any]) -> str:
    return stamp_of("\n".join(Cell.read(cell).source for cell in notebook["cells"]))


def _is_copy_for(path: Path, student: str) -> bool:
    """Whether the file is this student's copy, just as it was released."""
    raw = path.read_bytes()
    try:
        notebook = json.loads(raw)
        untouched = notebook["metadata"]["polyteach"]["stamp"] == _stamp(notebook)
        return untouched and normal_id(read_submission(raw).student) == normal_id(student)
    except (*DAMAGE, Ungradable):
        return False


def _forms(questions: list[ExerciseQuestion]) -> Any:
    return plain.encode([{"kind": question.kind, **question.form()} for question in questions])


def _inspect(code: Cells, variant: int, suspects: set[tuple[str, str]] | None = None) -> Inspection:
    """With `suspects`, the author's other mistakes are not tried: they are known to be of use."""
    questions = Key(code, variant).all_questions()
    useless = {
        (question.name, mistake)
        for question in questions
        for mistake, value in question.mistakes.items()
        if suspects is None or (question.name, mistake) in suspects
        if not isinstance(question, WrittenQuestion) and not _is_wrong(question, value)
    }
    precision = {question.name: question.precision() for question in questions}
    return Inspection(json.dumps(_forms(questions)), precision, useless)


def _is_wrong(question: ExerciseQuestion, value: Any) -> bool:
    try:
        return question.credit(question.read(value), question.key) < 1
    except Exception:
        return False


def _first_failure(record: GradedWork) -> str:
    for cell in record["cells"]:
        if cell.get("trouble"):
            start = next(iter(cell["source"].strip().splitlines()), "")
            return f"the cell that starts {start!r} {cell['explanation']}"
    return " ".join(record["notes"])
