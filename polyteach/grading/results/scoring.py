"""What an answer scores, once the marks that people gave are counted."""

from __future__ import annotations

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from polyteach.grading.results.mark_log import Mark

RESULT = ("points", "value", "pictures")  # the parts of an answer that a mark belongs to
ALIKE = 0.6  # how similar two criteria must be to count as the same one, moved and reworded
NEW_CRITERION = (
    "The rubric has a criterion that nobody has judged. "
    "If only its wording is new, grade again with --reworded."
)


@dataclass(frozen=True)
class Score:
    points: float | None  # None is pending
    outcome: str
    mark: Mark | None = None  # the one that counts, if only for its comment
    by_hand: bool = False
    met: list[str] = field(default_factory=list)  # in the words of today's rubric
    missed: list[str] = field(default_factory=list)  # empty where the points were typed
    set_aside: Mark | None = None  # given to an earlier result
    reason: str = ""  # why a person must look


def score(
    question: Mapping[str, Any],
    answer: Mapping[str, Any],
    submission: str,
    marks: list[Mark],
    lost: str = "",
) -> Score:
    """`marks` are the sender's, oldest first. `lost` tells of a later one that cannot be read."""
    fitting = [mark for mark in marks if _is_for(mark, question, answer, submission)]
    mark = fitting[-1] if fitting else None
    points, met = _rescored(mark, question) if mark else (None, [])
    if lost:
        return Score(None, "pending", mark, met=met, set_aside=mark, reason=lost)
    rubric, most = question["rubric"], question["points"]
    if points is not None:
        outcome = "right" if math.isclose(points, most) else "partial" if points else "wrong"
        ticked = math.isclose(points, _worth(met, rubric), abs_tol=1e-6)
        return Score(
            points, outcome, mark, True, met, [c for c in rubric if ticked and c not in met]
        )

    given = [old for old in marks if old.points is not None and (old is mark or old not in fitting)]
    earlier, reason = given[-1] if given else None, answer["doubt"]
    if earlier and earlier.submission == submission:
        deduction = (earlier.points or 0) < earlier.result.get("points", 0)
        if deduction or answer["points"] < most:
            reason = "The question or its result has changed since it was marked."
    if mark and mark.points is not None and _has_unjudged(mark, question):
        reason = NEW_CRITERION
    if reason or answer["outcome"] == "pending":
        return Score(None, "pending", mark, met=met, set_aside=earlier, reason=reason)
    return Score(answer["points"], answer["outcome"], mark, set_aside=earlier)


def _is_for(
    mark: Mark, question: Mapping[str, Any], answer: Mapping[str, Any], submission: str
) -> bool:
    """Whether this is the result that was marked."""
    then, now = mark.result, answer
    if not then:
        return mark.answer == now["digest"]
    same_points = abs(then["points"] / mark.out_of - now["points"] / question["points"]) < 0.005
    if mark.submission == submission:
        # Only grading has changed. A figure drawn again may differ in its pixels, and that is all.
        unchanged = same_points and len(then["pictures"]) == len(now["pictures"])
        return unchanged or mark.points == mark.out_of
    same_value = then["value"] in ("", now["value"]) and then["pictures"] == now["pictures"]
    return mark.answer == now["digest"] and same_points and same_value


def _rescored(mark: Mark, question: Mapping[str, Any]) -> tuple[float | None, list[str]]:
    """A mark's points and ticks under today's rubric. The points are None if it cannot say."""
    rubric, names = question["rubric"], _names_now(mark, question)
    met = [names[criterion] for criterion in mark.met if criterion in names]
    if mark.points is None or _has_unjudged(mark, question):
        return None, met
    before = _worth(mark.met, mark.rubric)
    if mark.rubric and rubric and math.isclose(mark.points, before, abs_tol=1e-6):
        return _worth(met, rubric), met
    as_it_was = mark.out_of == question["points"] and _worth(met, rubric) == before
    return (mark.points if as_it_was or not mark.points else None), met


def _names_now(mark: Mark, question: Mapping[str, Any]) -> dict[str, str]:
    """Today's wording of each of a mark's criteria that is still in the rubric."""
    rubric, reworded = question["rubric"], question.get("reworded", {})
    names = {old: old for old in mark.rubric if old in rubric}
    for old in (old for old in mark.rubric if old not in rubric):
        same = (new for new in rubric if new == reworded.get(old) or _bare(new) == _bare(old))
        if new := next((new for new in same if new not in names.values()), None):
            names[old] = new
    return names


def _has_unjudged(mark: Mark, question: Mapping[str, Any]) -> bool:
    return bool(mark.rubric) and len(_names_now(mark, question)) < len(question["rubric"])


def _bare(criterion: str) -> list[str]:
    return criterion.rstrip(". ").split()


def rewordings(marks: Iterable[Mark], rubric: Mapping[str, float]) -> dict[str, str]:
    """Today's wording of marked criteria, once the instructor has said that the sense is the same.

    No likeness can show that: "Mentions bias" is much like "Mentions variance".
    """
    found = (_paired(old, tuple(rubric)) for old in dict.fromkeys(tuple(m.rubric) for m in marks))
    return {old: new for names in found for old, new in names.items() if old != new}


def _paired(old: tuple[str, ...], new: tuple[str, ...]) -> dict[str, str]:
    """What each criterion is called now: the likest first, then the rest in order, if as many.

    >>> _paired(("Names it", "Says why"), ("Says why, briefly", "Uses the term"))
    {'Says why': 'Says why, briefly', 'Names it': 'Uses the term'}
    """
    likeness = {(a, b): difflib.SequenceMatcher(None, a, b).ratio() for a in old for b in new}
    names: dict[str, str] = {}
    for a, b in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[a, b] >= ALIKE and a not in names and b not in names.values():
            names[a] = b
    left, right = [a for a in old if a not in names], [b for b in new if b not in names.values()]
    return names | (dict(zip(left, right, strict=True)) if len(left) == len(right) else {})


def _worth(met: Iterable[str], rubric: Mapping[str, float]) -> float:
    return round(sum(rubric.get(criterion, 0) for criterion in met), 6)
