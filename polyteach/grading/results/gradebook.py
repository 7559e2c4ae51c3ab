"""Filling in a gradebook exported from Canvas, or a grading worksheet from Moodle.

Only one column is written, and to a copy. A cell whose grade is not certain stays as it was.
"""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count, listed
from polyteach.core.lookup import find_column
from polyteach.grading.results.roster import ASSIGNMENT, Person, Roster
from polyteach.grading.results.standing import GradedClass, Standing

AMOUNT = re.compile(r"\d+([.,]\d+)?([eE][+-]?\d\d?)?")
NOT_GRADES = {"EX": "excused", "N/A": "N/A: not assigned, or anonymous and not yet posted"}


class Gradebook:
    def __init__(
        self,
        name: str,
        content: bytes,
        set_name: str,
        column: str | None = None,
        replace: bool = False,
    ) -> None:
        self.filled_name = "filled-" + re.sub(r"^(filled-)+", "", name)
        self._replace = replace
        try:
            self.roster = Roster(content)
            if not self.roster.platform or content.startswith(b"PK"):
                raise PolyteachError(
                    "it is neither Canvas's, with a column ID, nor Moodle's, with a column "
                    "Identifier. Export it again as CSV, and give that file."
                )
            self._column = self._find_column(column, set_name)
            self._most, self._comma = self._maximum()
        except (PolyteachError, csv.Error) as error:
            raise PolyteachError(f"The gradebook {name}: {error}") from None
        self._encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        self._newline = "\r\n" if b"\r" in content else "\n"

    @classmethod
    def of(cls, graded: GradedClass) -> Gradebook | None:
        """The one last given for this class."""
        if not (given := graded.gradebook):
            return None
        content = graded.folder.recall(given["copy"])
        return cls(given["name"], content, graded.name, given["column"], given["replace"])

    def cell(self, person: Person) -> str:
        return self.roster.cell(person.line, self._column)

    @property
    def column_name(self) -> str:
        return self.roster.header[self._column]

    def holds(self, person: Person) -> float | None:
        """The number in a student's cell."""
        text = self.cell(person)
        return float(text.replace(",", ".")) if AMOUNT.fullmatch(text) else None

    def grade(self, row: Standing, out_of: float) -> float:
        """A submission's total, on the column's scale."""
        return round((row.total or 0) * (self._most / out_of if self._most else 1), 2)

    def owners(self, row: Standing) -> tuple[list[Person], str]:
        """Whose grade a submission is, or nobody's and why."""
        if team := self.roster.team(row):
            return team, ""
        found = self.roster.senders_of(row)
        problem = "in several rows" if found else "not in the gradebook"
        return (found, "") if len(found) == 1 else ([], problem)

    def fill(self, rows: Sequence[Standing], out_of: float) -> tuple[bytes, str]:
        """The filled copy, and an account of what was and was not filled."""
        left: dict[str, list[str]] = defaultdict(list)
        claims: dict[Person, list[Standing]] = defaultdict(list)
        counted = {row.sender for row in rows if row.answers}
        for row in rows:
            if row.answers:
                people, problem = self.owners(row)
                left[problem] += [row.student] * bool(problem)
                for person in people:
                    claims[person].append(row)
            elif row.sender not in counted:
                left["see their status"].append(row.student)

        lines = [list(line) for line in self.roster.lines]
        scale, filled = self._most / out_of if self._most else 1, 0
        for person, (row, *rivals) in claims.items():
            if reason := "more than one submission" if rivals else self._obstacle(person, row):
                left[reason].append(person.name if self.roster.team(row) else row.student)
                continue
            grade, line = f"{self.grade(row, out_of):g}", lines[person.line]
            line += [""] * (self._column + 1 - len(line))
            line[self._column] = grade.replace(".", ",") if self._comma else grade
            filled += 1

        text = io.StringIO()
        csv.writer(text, delimiter=self.roster.separator, lineterminator=self._newline).writerows(
            lines
        )
        scaled = f", scaled from {out_of:g} points to {self._most:g}" if scale != 1 else ""
        scaled = scaled if self._most else f", out of {out_of:g} as the column has no maximum"
        account = [f"Filled {count(filled, 'grade')} under {self.column_name!r}{scaled}."]
        account += [
            f"    {len(n)} not filled ({reason}): {listed(n, 10)}"
            for reason, n in left.items()
            if n
        ]
        return text.getvalue().encode(self._encoding), "\n".join(account)

    def _obstacle(self, person: Person, row: Standing) -> str:
        held = self.cell(person)
        if held.upper() in NOT_GRADES:
            return NOT_GRADES[held.upper()]
        if row.pending:
            return "marking is pending"
        if not row.is_certain:
            return "see their status"
        return "the cell already holds a grade; see --replace-grades" * bool(
            held and not self._replace
        )

    def _find_column(self, wanted: str | None, set_name: str) -> int:
        header = self.roster.header
        if self.roster.platform == "moodle":
            options = header
            if not wanted and "grade" not in self.roster.keys:
                raise PolyteachError(f"name its grade column with --column. It has {options}.")
            wanted = wanted or "Grade"
        else:
            options = [cell for cell in header if ASSIGNMENT.fullmatch(cell)]
            if not options:
                raise PolyteachError("it has no assignment, such as 'Week 1 (1234)'.")
        try:
            chosen = find_column(options, wanted or (options[0] if len(options) == 1 else set_name))
        except PolyteachError:
            if wanted:
                raise
            raise PolyteachError(f"name the assignment with --column. It has {options}.") from None
        return header.index(str(chosen))

    def _maximum(self) -> tuple[float, bool]:
        """The column's full marks, or 0 if it has none; and whether decimals take a comma."""
        sheet, students = self.roster, {person.line for person in self.roster.people}
        if sheet.platform == "canvas":  # "Points Possible", in whatever language, has no ID
            cells = [
                sheet.cell(line, self._column) for line in sheet.body[:3] if line not in students
            ]
        else:  # it follows the grade, in whatever language
            named = "maximumgrade" in sheet.keys
            column = sheet.keys.index("maximumgrade") if named else self._column + 1
            cells = [sheet.cell(line, column) for line in sorted(students)]
        most = next((cell for cell in reversed(cells) if cell), "")
        if sheet.platform == "canvas" and not re.search(r"\d", most):
            return 0, False
        if not AMOUNT.fullmatch(most):
            name = sheet.header[self._column]
            raise PolyteachError(f"the maximum grade of {name!r} is {most!r}, not a number.")
        return float(most.replace(",", ".")), "," in most
