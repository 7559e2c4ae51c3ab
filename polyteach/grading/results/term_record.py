"""The term's record: several sets' results for each student on a roster, and a weighted total."""

from __future__ import annotations

import contextlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count, listed
from polyteach.data.reader.filetypes.content import read_bytes
from polyteach.grading.formats import normal_id
from polyteach.grading.results.gradebook import Gradebook
from polyteach.grading.results.html_reports import render, spread_of
from polyteach.grading.results.roster import Person, Roster
from polyteach.grading.results.spreadsheet import as_csv, write_or_divert
from polyteach.grading.results.standing import GradedClass, Standing

# In place of points. Missing work counts as 0, excused work not at all, and the rest must wait.
MISSING, EXCUSED, PENDING, HELD = "missing", "excused", "pending", "held"
IN_A_GROUP = "may be in a group. Import the groups' grades, and give a new export as the roster"
OTHER_GRADE = "the gradebook has a grade that is no group's"


@dataclass
class TermLine:
    student: str
    name: str
    points: list[float | str] = field(default_factory=list)  # for each set
    notes: list[str] = field(default_factory=list)
    total: float | None = None  # a percentage


def write_term(
    folders: Sequence[Path], roster_path: Path, output: Path, weights: Mapping[str, float]
) -> str:
    """Write term.csv and term.html in `output`, and say how the term stands."""
    roster, sets = Roster.read(roster_path), [GradedClass(folder) for folder in folders]
    shares = _shares(sets, weights)
    lines = {p: TermLine((*p.ids, p.number)[0], p.name) for p in roster.students()}
    strays: list[str] = []
    for graded in sets:
        if graded.damage:
            raise PolyteachError(graded.damage)
        sent, excused = _sent_by(graded, roster, strays)
        through_groups = _canvas_groups(graded, roster, read_bytes(roster_path))
        for person, line in lines.items():
            points, note = (EXCUSED, "") if person in excused else _points(sent[person])
            if points == MISSING:
                points, note = through_groups.get(person, (MISSING, ""))
            line.points.append(points)
            line.notes += [f"{graded.name}: {note}."] * bool(note)
    for line in lines.values():
        line.total = _total(line.points, sets, shares)

    names, problems = [graded.name for graded in sets], list[str]()
    table: list[list[str | float | None]] = [
        ["student", "name", *names, "missing", "total", "notes"]
    ]
    for line in lines.values():
        counts = [line.points.count(MISSING), line.total]
        table.append([line.student, line.name, *line.points, *counts, " ".join(line.notes)])
    totals = [line.total for line in lines.values() if line.total is not None]
    columns = [(s.name, s.out_of, share) for s, share in zip(sets, shares, strict=True)]
    spread, everyone = spread_of(totals, 100), list(lines.values())
    page = render(
        "term", "The term's record", columns=columns, lines=everyone, spread=spread, strays=strays
    )
    write_or_divert(output / "term.csv", as_csv(table), problems)
    write_or_divert(output / "term.html", page.encode(errors="replace"), problems)

    missing = sum(line.points.count(MISSING) for line in lines.values())
    account = [
        "Weights: " + ", ".join(f"{name} {share:.1%}" for name, _, share in columns) + ".",
        f"{count(len(lines), 'student')}, {len(totals)} with a total. "
        f"{count(missing, 'missing set')} counted as 0.",
    ]
    if waiting := [line.student for line in lines.values() if {PENDING, HELD} & {*line.points}]:
        account.append(f"No total yet (see their notes): {listed(waiting)}")
    if strays:
        account.append(f"Not counted, as the roster does not show whose they are: {listed(strays)}")
    return "\n".join([*account, f"Wrote term.csv and term.html in {output}", *problems])


def _shares(sets: list[GradedClass], weights: Mapping[str, float]) -> list[float]:
    """Each set's share of the total: by its points, unless every set has a weight."""
    names = [normal_id(graded.name) for graded in sets]
    if repeated := [graded.name for graded in sets if names.count(normal_id(graded.name)) > 1]:
        raise PolyteachError(f"Two of the folders hold {repeated[0]!r}. Give each set once.")
    given = {normal_id(name): weight for name, weight in weights.items()}
    if given and given.keys() != set(names):
        wanted = ", ".join(graded.name for graded in sets)
        raise PolyteachError(f"Give a --weight for each of {wanted} and no other, or none at all.")
    amounts = [given[name] for name in names] if given else [graded.out_of for graded in sets]
    if not all(0 <= amount < math.inf for amount in amounts) or not sum(amounts):
        raise PolyteachError("A weight must be 0 or more, and at least one must be more.")
    return [amount / sum(amounts) for amount in amounts]


def _sent_by(
    graded: GradedClass, roster: Roster, strays: list[str]
) -> tuple[dict[Person, list[Standing]], set[Person]]:
    """Each student's submissions, and who is excused. Those of nobody are added to `strays`."""
    book, sent = Gradebook.of(graded), defaultdict(list)
    for row in graded.rows:
        people = _owners(row, book, roster)
        strays += [f"{graded.name}: {row.file}"] * (not people and row.status != ["extra file"])
        for person in people:
            sent[person].append(row)
    excused = [p for p in book.roster.people if book.cell(p).upper() == "EX"] if book else []
    return sent, {same for person in excused for same in _in_roster(person, roster)}


def _canvas_groups(
    graded: GradedClass, roster: Roster, content: bytes
) -> dict[Person, tuple[float | str, str]]:
    """Students' points and notes, if groups handed in. `content` is the roster's file.

    Canvas gives a group's file the group's name and one member's number. Who else is in it shows
    only once it has passed that member's grade on to them.
    """
    own = Gradebook.of(graded)
    known = own.roster if own else roster
    rows = [
        row
        for row in graded.rows
        if row.platform == "canvas" and row.status != ["extra file"]
        if (people := known.senders_of(row)) and not any(p.may_be(row.name) for p in people)
    ]
    if not rows:
        return {}
    books = [own] if own else []
    with contextlib.suppress(PolyteachError):
        books.insert(0, Gradebook("", content, graded.name, own.column_name if own else None))
    for book in books:
        totals = {book.grade(row, graded.out_of): row.total or 0 for row in rows}
        if all(_is_imported(row, book, graded.out_of) for row in rows):
            return {
                same: (totals[grade], "a group's work") if grade in totals else (HELD, OTHER_GRADE)
                for person in book.roster.people
                if (grade := book.holds(person)) is not None
                for same in _in_roster(person, roster)
            }
    return dict.fromkeys(roster.people, (HELD, IN_A_GROUP))


def _is_imported(row: Standing, book: Gradebook, out_of: float) -> bool:
    held = [book.holds(person) for person in book.owners(row)[0]]
    return row.is_certain and held == [book.grade(row, out_of)]


def _owners(row: Standing, book: Gradebook | None, roster: Roster) -> list[Person]:
    """The platform's word comes first, since a typed ID may be another student's.

    Moodle numbers the class anew for each assignment, so only a set's own worksheet fits.
    """
    known = book.owners(row)[0] if book else []
    if found := [same for person in known for same in _in_roster(person, roster)]:
        return found
    if team := roster.team(row):
        return team
    if row.platform == roster.platform == "canvas":
        found = roster.senders_of(row)
        return found if len(found) == 1 else []
    named, typed = roster.named(row.name), roster.with_id(row.typed_id or row.student)
    likely = [
        p
        for p in typed
        if p.may_be(row.name) and not (row.platform and "duplicate ID" in row.status)
    ]
    found = [person for person in named if person in typed] or named or likely
    return found if len(found) == 1 else []


def _in_roster(person: Person, roster: Roster) -> list[Person]:
    """The one student on the roster who is this person of a set's gradebook, if there is one."""
    candidates = [*map(roster.with_id, person.ids), roster.named(person.name)]
    return next((found for found in candidates if len(found) == 1), [])


def _points(rows: list[Standing]) -> tuple[float | str, str]:
    graded = [row for row in rows if row.answers]
    if not rows:
        return MISSING, ""
    if len(graded) > 1:
        return HELD, "more than one submission"
    row = (graded or rows)[0]
    if row.is_certain and row.total is not None:
        return row.total, "late" * row.late
    return (PENDING if row.pending else HELD), row.full_status


def _total(points: list[float | str], sets: list[GradedClass], shares: list[float]) -> float | None:
    parts = [p for p in zip(points, sets, shares, strict=True) if p[0] != EXCUSED and p[2]]
    if not parts or any(amount in (PENDING, HELD) for amount, _, _ in parts):
        return None
    earned = sum(share * float(got) / s.out_of for got, s, share in parts if got != MISSING)
    return round(100 * earned / sum(share for _, _, share in parts), 2)
