"""Which x gave this y? Calibration by inverse prediction."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from polyteach.analysis.calibration.unknowns import read_unknowns
from polyteach.analysis.shape.curves import GroupCurve, Predicts, group_curves, with_levels
from polyteach.analysis.shape.roots import extrema, solve_for, stretches
from polyteach.core.arguments import one_of, probability
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import format_number
from polyteach.core.inference.support import in_gaps
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.typing import Column, Table, Value

BEYOND = np.linspace(0, 1, 201)[1:]  # the search goes one range's width past each end
ROUNDING = 1e-14  # the least margin, as a share of y, so that exact data have one

STATUSES = {
    "single": "one answer",
    "extrapolated": "one answer, but {where}",
    "several": "no single answer: more than one {x} fits it",
    "unbounded": "no single answer: the curve is too flat there to pin {x} down",
    "unreached": "no answer: the curve does not reach it within or near the data",
}


class Reading(NamedTuple):
    """What one measured y says of x, in the user's units, with dates as counts from the first."""

    y: float
    status: str  # a key of STATUSES
    roots: tuple[float, ...]  # where the curve has this height
    intervals: tuple[tuple[float, float], ...]  # every x that could have given it
    extrapolated: bool  # whether a root, or for want of one y itself, is away from the standards
    sample: str = ""
    repeats: int = 1
    group: int = 0  # a position in `Calibration.curves`

    @property
    def answer(self) -> tuple[float, float, float]:
        """x and the ends of its interval, or NaN where there is no single answer."""
        if self.status in ("single", "extrapolated"):
            return self.roots[0], *self.intervals[0]
        return np.nan, np.nan, np.nan


def calibrate(
    fit: Fit | Predicts,
    y: float | Column | Table,
    level: float = 0.95,
    *,
    repeats: int | Column | None = None,
    samples: Column | None = None,
    data: Table | None = None,
    at: Mapping[str, Value | Sequence[Value]] | None = None,
    kind: str | None = None,
) -> Calibration:
    """Estimate x from each measured y; or find the x at a probability, such as ED50.

    The estimate solves f(x) = y. Its interval is every x whose prediction interval holds y:
    |y − f(x)| ≤ t·√(σ(x)²/repeats + se(f(x))²). Where that is not one bounded stretch around one
    solution there is no single answer, and `status` says why.

    Parameters
    ----------
    fit : Fit
        The calibration curve: a fit in one numeric predictor, with any groups and blocks.
    y : float, array-like, str, mapping or DataFrame
        The measured values, or their name in `data`; a mapping from samples to their readings;
        or a table of unknowns, with a column named as the fit's y and one of sample names.
    level : float, default 0.95
        The share of the time that an interval should hold the truth.
    repeats : int, array-like or str, optional
        How many readings each value is the mean of: 1, or a table's column "repeats".
    samples : array-like or str, optional
        Each value's sample. Values that share one are its repeats, and are averaged.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    at : mapping, optional
        The unknowns' groups and blocks. For any that neither this nor the table gives, there is
        an answer at each level.
    kind : str, optional
        "prediction" where y was measured, or "confidence" where it is a wanted height of the
        curve. The default is "confidence" for the binomial family, and otherwise "prediction".

    Returns
    -------
    Calibration
        Each x with its interval, in its `table`.

    Examples
    --------
    >>> from polyteach import fit
    >>> line = fit([0, 1, 2, 3, 4], [0.1, 1.9, 4.0, 6.1, 7.9], 1)
    >>> calibrate(line, 5).table.round(2)
         y     x  lower  upper  status  extrapolated
    0  5.0  2.51   2.31    2.7  single         False
    """
    curves, level = calibration_curves(fit, "Calibration", blocks=True), probability(level, "level")
    unknowns = read_unknowns(fit.data, y, repeats, samples, data, at).reset_index(drop=True)
    binomial = fit.data.spec.family == "binomial"
    kind = kind or ("confidence" if binomial else "prediction")
    kind = one_of(kind, "kind", ["confidence", *["prediction"] * (not binomial)])
    if binomial and not unknowns.y.between(0, 1, inclusive="neither").all():
        raise PolyteachError("A yes/no curve is read at a probability, such as 0.5 for ED50.")
    if kind == "confidence" and (unknowns.repeats > 1).any():
        raise PolyteachError("A wanted height of the curve is not measured, so it has no repeats.")

    found = {}
    for group, curve in enumerate(curves):
        mine = unknowns
        for v in set(fit.data.factors) & set(unknowns.columns):
            mine = mine[mine[v].isna() | (mine[v] == curve.point[v])]
        for m, same in mine.groupby("repeats"):
            readings = _read(curve, same.y.to_numpy(), kind, level, int(same.repeats.iloc[0]))
            for (row, sample), reading in zip(same["sample"].items(), readings, strict=True):
                found[row, group] = reading._replace(sample=sample, repeats=m, group=group)
    if lost := set(unknowns.index) - {row for row, _ in found}:
        raise PolyteachError(
            f"No standard has the groups and blocks of the reading {unknowns.y[min(lost)]:g}."
        )
    most = int(unknowns.repeats.max())
    return Calibration(fit, level, most, tuple(found[key] for key in sorted(found)), kind, curves)


def calibration_curves(fit: Predicts, purpose: str, blocks: bool = False) -> tuple[GroupCurve, ...]:
    curves = group_curves(fit, purpose, blocks)
    if fit.data.spec.season:
        raise PolyteachError(
            f"{purpose} has no meaning with a season: the curve passes each value every year."
        )
    return curves


def search_grid(curve: GroupCurve) -> np.ndarray:
    """Where to search: the data, with their turns, and beyond each end until the curve turns."""
    low, high = curve.ends
    grid = np.concatenate(
        [low - (high - low) * BEYOND[::-1], curve.grid, high + (high - low) * BEYOND]
    )
    if curve.predictor.scale == "sqrt":
        grid = np.unique(grid.clip(0))
    with np.errstate(over="ignore", invalid="ignore"):
        grid = grid[np.abs(curve.predict(grid)) < 1e100]  # an exponential soon overflows
    turns = extrema(curve.predict, grid)
    grid = np.union1d(grid, turns)
    start, end = turns[turns <= low].max(initial=-np.inf), turns[turns >= high].min(initial=np.inf)
    return grid[(grid >= start) & (grid <= end)]


def _read(
    curve: GroupCurve, ys: np.ndarray, kind: str, level: float, repeats: int
) -> Iterator[Reading]:
    """An interval ends wherever one edge of the band passes y."""
    grid, (low, high) = search_grid(curve), curve.ends
    least, slack = ROUNDING * np.abs(ys) + 1e-300, 1e-12 * (high - low)

    def edge(side: int, targets: np.ndarray) -> list[np.ndarray]:
        return solve_for(lambda t: curve.band(t, kind, level, repeats)[side], grid, targets)

    (first_lower,), (first_upper,) = curve.band(grid[:1], kind, level, repeats)
    starts_inside = (first_lower < ys + least) & ~(first_upper < ys - least)
    edges = map(np.append, edge(0, ys + least), edge(1, ys - least))
    solved = zip(ys, solve_for(curve.predict, grid, ys), edges, starts_inside, strict=True)
    for y, roots, ends, inside in solved:
        pieces = stretches(ends, inside)
        if curve.predictor.scale == "sqrt" and grid[0] == 0:
            pieces = pieces.clip(0)
        within = (pieces[:, 0] <= high + slack) & (pieces[:, 1] >= low - slack)
        pieces = pieces[within] if within.any() else pieces
        roots = np.array([t for t in roots if any(a - slack <= t <= b + slack for a, b in pieces)])
        beyond = not len(roots) or bool(curve.is_beyond(roots).any())
        if len(pieces) > 1 or len(roots) > 1:
            status = "several"
        elif not len(roots) and not within.any():
            status, pieces = "unreached", pieces[:0]
        elif not len(roots) or np.isinf(pieces).any():
            status = "unbounded"
        else:
            status = "extrapolated" if beyond else "single"
        intervals = tuple((a, b) for a, b in curve.own(pieces).tolist())
        yield Reading(float(y), status, tuple(curve.own(roots).tolist()), intervals, beyond)


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(Result):
    """One of `readings` for each unknown, on each curve that it could belong to."""

    fit: Fit | Predicts  # the calibration curve
    level: float  # the level of the intervals
    repeats: int  # how many readings each y is the mean of; the most, if they differ
    readings: tuple[Reading, ...]  # what each measured y says of x
    kind: str  # which band gave the intervals: "prediction" or "confidence"
    curves: tuple[GroupCurve, ...]  # each group's curve, with its `name`

    plotter = "inverse:plot_calibration"

    @property
    def table(self) -> pd.DataFrame:
        """y, x, lower, upper, status and extrapolated, after any samples, groups and repeats.
        x is missing wherever there is no single answer."""
        given = pd.DataFrame(self.readings)
        answers = np.array([reading.answer for reading in self.readings]).T
        x, lower, upper = map(self.curves[0].column, answers)
        table = given[["y", *["repeats"] * (self.repeats > 1)]].assign(
            x=x, lower=lower, upper=upper
        )
        table = table.join(given[["status", "extrapolated"]])
        table = with_levels(table, [self.curves[group] for group in given.group])
        if given["sample"].ne("").any():
            table.insert(0, "sample", given["sample"], allow_duplicates=True)
        return table

    @property
    def summary(self) -> str:
        sentences = []
        for reading in self.readings[:5]:
            curve = self.curves[reading.group]
            name, text = curve.predictor.name, STATUSES[reading.status]
            in_gap = in_gaps(curve.gaps, curve.scaled(reading.roots)).any()
            where = "in a wide gap between the standards" if in_gap else "beyond the data"
            text = text.format(x=name, where=where)
            if np.isfinite(reading.answer).all():
                x, low, high = (curve.format(x, reading.answer[1:]) for x in reading.answer)
                text += f" ({name} = {x})"
                text += f", with a {100 * self.level:g}% interval of {low} to {high}" * (
                    low != high
                )
            elif reading.status == "several" and reading.roots:
                text += f" ({name} = {' or '.join(map(curve.format, reading.roots))})"
            if reading.extrapolated and reading.status in ("several", "unbounded"):
                text += f", and it is {where}"
            whose = ", ".join(filter(None, [reading.sample, curve.name]))
            measured = f"{self.fit.data.response} = {format_number(reading.y)}"
            sentences.append(f"{measured}{f' ({whose})' * bool(whose)} has {text}.")
        return " ".join(sentences)
