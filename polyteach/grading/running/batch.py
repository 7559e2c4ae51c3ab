"""Grading a class."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.filetypes.content import read_bytes
from polyteach.grading.authoring.copies import imports_of, packed_files, student_cells
from polyteach.grading.authoring.master import Master, read_master
from polyteach.grading.authoring.release import questions_of
from polyteach.grading.formats import FORMAT, digest
from polyteach.grading.questions import plain
from polyteach.grading.questions.common import ExerciseQuestion, WrittenQuestion
from polyteach.grading.results import intake
from polyteach.grading.results.folder import ResultsFolder
from polyteach.grading.results.format1 import graded_alike
from polyteach.grading.results.gradebook import Gradebook
from polyteach.grading.results.intake import Received
from polyteach.grading.results.publish import write_outputs
from polyteach.grading.results.scoring import rewordings
from polyteach.grading.results.standing import GradedClass
from polyteach.grading.running.graded_work import GradedWork, in_brief, new_record
from polyteach.grading.running.grader import Grader
from polyteach.grading.running.inbox import InboxFile, collect
from polyteach.grading.running.own_files import own_files
from polyteach.grading.running.preparing import prepare
from polyteach.grading.running.rendering import cells_html, source_html
from polyteach.grading.running.senders import sender_of
from polyteach.grading.running.submission import Ungradable
from polyteach.grading.running.workers import Progress, beside, default_jobs, each, quietly
from polyteach.grading.sandbox.launcher import WarmParent, launcher
from polyteach.grading.sandbox.limits import Limits

RECORD_NAME = re.compile(r"[0-9a-f]{32}")
STALE = "The master has changed, and no copy of this file was kept. Give it to grade again."


def grade_class(
    master_path: Path,
    submissions: Path,
    output: Path,
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    replace_grades: bool = False,
    remove: Sequence[str] = (),
    only: bool = False,
    reworded: bool = False,
    limits: Limits | None = None,
    jobs: int | None = None,
    confined: bool = True,
    progress: Progress = quietly,
    parent: WarmParent | None = None,
) -> str:
    """Add `submissions` to the class in `output`, write every output, and say what was done."""
    master, folder = read_master(master_path.resolve()), ResultsFolder(output)
    limits, source = limits or Limits(), submissions.resolve()
    if folder.path == source:
        raise PolyteachError("The results need a folder of their own. Choose another -o.")
    if gradebook:  # refuse a wrong one before the work
        Gradebook(gradebook.name, sheet := read_bytes(gradebook), master.name, column)
    ours = [master.path, folder.path, *([gradebook.resolve()] if gradebook else [])]
    entries = collect(source, [*ours, *(master.path.parent / name for name in master.files)])
    private = [*ours, master.path.parent, source]

    with folder.locked("grading"):
        graded = GradedClass(output, master.name)
        if graded.name != master.name:
            raise PolyteachError(
                f"{folder.path} holds the results of {graded.name!r}. Choose another -o."
            )
        imports = imports_of(master)
        with launcher(confined, imports, private, parent) as runners, beside(master.path):
            before = set(sys.modules)
            with own_files(master.path.parent) as read:
                asked = questions_of(master)
            questions = describe_questions(master, asked)
            keys = plain.encode([question.key for question in asked])  # it may read other files
            setting = [master.fingerprint, keys, packed_files(master), vars(limits), confined]
            setting += [version("polyteach"), FORMAT, *read.items()]
            rubrics = {question["name"]: question["rubric"] for question in questions}
            work = _Work(Grader(master, runners, limits), folder, digest(*setting), rubrics)

            def grade(
                items: Sequence[InboxFile | Received], label: str
            ) -> list[tuple[Received, bool]]:
                with each(work, items, jobs or default_jobs(), fork=confined) as results:
                    return list(progress(results, len(items), label)) if items else []

            prepare(entries, runners, sorted(set(sys.modules) - before), master.secret)
            done = grade(entries, "Grading")
            arrived = sorted((file for file, _ in done), key=lambda file: (file.file, file.copy))
            for file in arrived:
                file.source = str(source)
            lines = intake.admit(graded.files, arrived, only)
            lines += [intake.remove(graded.files, name) for name in remove]

            fresh = {file.record for file in arrived}
            others = {
                (f.sender, f.id): f for f in intake.current(graded.files) if f.record not in fresh
            }
            for file, _ in grade([f for f in others.values() if f.copy], "Checking earlier work"):
                vars(others[file.sender, file.id]).update(vars(file))

        for file in others.values() if not graded_alike(graded.questions, questions) else []:
            if file.answers and not file.copy and "not regraded" not in file.status:
                file.status, file.notes = [*file.status, "not regraded"], [*file.notes, STALE]
        lines += _note_rewordings(graded, questions, reworded)
        graded.questions = questions
        if gradebook:
            given = {"name": gradebook.name, "column": column, "replace": replace_grades}
            graded.gradebook = given | {"copy": folder.keep(sheet)}
        graded.save()
        _delete_unused(graded)
        if reused := sum(was_stored for _, was_stored in done):
            lines.insert(0, f"Kept the results of {reused} unchanged since the last run.")
        return "\n".join([*lines, write_outputs(graded)])


@dataclass(frozen=True)
class _Work:
    """Grades one file, unless the same file has been graded in the same way before."""

    grader: Grader
    folder: ResultsFolder
    setting: str
    rubrics: dict[str, Any]

    def __call__(self, item: InboxFile | Received) -> tuple[Received, bool]:
        if isinstance(item, Received):
            file = item
        else:
            sender = asdict(sender_of(item.label))
            del sender["attachment"]
            file = Received(item.label, **sender)
        stored, stem = None, Path(file.file).stem
        try:
            raw = self._read(item)
            file.copy = file.copy or self.folder.keep(raw)
            file.record = digest(self.setting, file.file, file.copy)[:32]
            stored = self.folder.load(file.record)
            stored = None if stored and stored["lacking"] else stored  # it may be installed now
            record = stored or self._grade(raw, stem)
        except Ungradable as problem:
            file.record = digest(problem.note)[:32]
            record = new_record(status=[problem.status], notes=[problem.note])
        if not stored:
            self.folder.save(file.record, record)
        vars(file).update(in_brief(record, self.rubrics))
        return file, bool(stored)

    def _read(self, item: InboxFile | Received) -> bytes:
        try:
            return item.read() if isinstance(item, InboxFile) else self.folder.recall(item.copy)
        except FileNotFoundError:
            raise Ungradable("not regraded", "Its copy is gone. Give it to grade again.") from None

    def _grade(self, raw: bytes, fallback_id: str) -> GradedWork:
        try:
            record = self.grader.grade(raw, fallback_id)
        except (PolyteachError, OSError):  # the master or the machine is at fault
            raise
        except Exception as error:
            return new_record(status=["not finished"], notes=[f"Grading failed: {error!r:.200}"])
        shown = zip(cells_html(record["cells"]), record["cells"], strict=True)
        record["cells"] = [{"html": html, "checks": cell["checks"]} for html, cell in shown]
        return record


def _note_rewordings(graded: GradedClass, questions: list[dict[str, Any]], new: bool) -> list[str]:
    """Give each question the rewordings noted before and, with `new`, those made since."""
    earlier, lines = {q["name"]: q.get("reworded", {}) for q in graded.questions}, []
    for question in questions:
        name, found = question["name"], {}
        if new:
            marks = (m for given in graded.log.marks.values() for m in given if m.question == name)
            found = rewordings(marks, question["rubric"])
        lines += [f"Ticks for {old!r} now count for {text!r}." for old, text in found.items()]
        if known := earlier.get(name, {}) | found:
            question["reworded"] = known
    return lines


def _delete_unused(graded: GradedClass) -> None:
    """Delete the records that nothing needs, but none of a file that cannot be graded again."""
    in_use = {file.record for file in graded.files if not (file.gone and file.copy)}
    for path in graded.folder.state.glob("*.json"):
        if RECORD_NAME.fullmatch(path.stem) and path.stem not in in_use:
            with contextlib.suppress(OSError):
                path.unlink()


def describe_questions(master: Master, questions: list[ExerciseQuestion]) -> list[dict[str, Any]]:
    """What the pages and the marking widget need to know of each question."""
    copies, described = student_cells(master, solved=True), []
    for question in questions:
        numbers = [cell.number for cell in master.answer_cells(question.name)]
        prose = [n for n, cell in copies.items() if n < numbers[0] and cell.kind != "code"]
        prompt, solution = (
            "".join(source_html(copies[n].kind, copies[n].source) for n in part if n in copies)
            for part in (prose[-1:], numbers)
        )
        rubric = question.rubric if isinstance(question, WrittenQuestion) else {}
        facts = {"name": question.name, "kind": question.kind, "points": question.points}
        described.append(facts | {"rubric": rubric, "prompt": prompt, "solution": solution})
    return described
