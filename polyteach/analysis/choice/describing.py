"""The claims about each group's curve, and about a step."""

from __future__ import annotations

import numpy as np

from polyteach.analysis.choice.bands import Predictions
from polyteach.analysis.choice.claims import (
    Estimate,
    Jump,
    Shape,
    SureTurn,
    average_rate,
    estimate,
    moves_and_turns,
)
from polyteach.analysis.choice.comparing.posteriors import Candidate
from polyteach.analysis.choice.models.means import Polynomial, StepCurve
from polyteach.analysis.choice.models.numbers import to_scale
from polyteach.core.inference.intervals import margin
from polyteach.core.observations import Data
from polyteach.core.specification.factors import AVERAGE

POINTS = 121  # at which curves are drawn


def shapes_of(
    curve: Predictions, rate: Predictions, related: bool, level: float
) -> tuple[Shape, ...]:
    """Each group's shape, from `curve`, and its average rate of change, from `rate`."""
    data, found = curve.fit.data, []
    if len(data.numeric) != 1:
        return ()
    v = data.numeric[0]
    predictor = data.predictors[v]
    x_log = curve.centred and predictor.scale == "log"
    y_log = curve.centred and data.spec.link_name == "log"
    flexible = not curve.centred or (curve.average is not None and curve.fit.degree > 3)
    for name, grid in _grids(data):
        x = predictor.decode(grid[:, v]) if predictor.scale != "linear" else grid[:, v]
        speed = average_rate(x[[0, -1]], _change(rate, grid[[0, -1]], y_log, level), x_log, y_log)
        moves: tuple[str, ...] = ("level",)
        turns: tuple[SureTurn, ...] = ()
        if related:
            curves = _with_centre(curve, grid)
            moves, turns = moves_and_turns(x, curves[0], curves[1:], flexible, level)
            turns = tuple(
                turn._replace(x=Estimate(*predictor.scaled(np.array(turn.x)).tolist()))
                for turn in turns
            )
            if _never_levels(curve, speed.value):
                moves = tuple(move for move in moves if move != "level") or moves
            if moves == ("level",) and speed.lower * speed.upper > 0:
                moves = ("rises" if speed.value > 0 else "falls",)
        found.append(Shape(name, moves, turns, speed))
    return tuple(found)


def _never_levels(curve: Predictions, rate: float) -> bool:
    """Whether the curve is very probably a straight line on scales that give it no limit. Growth
    and a logarithm then only look level."""
    link, average = curve.fit.data.spec.link_name, curve.average
    lines = (
        average.weights @ [isinstance(p.curve, Polynomial) for p in average.parts] if average else 1
    )
    has_limit = link == "logit" or (link == "log" and rate < 0)
    return bool(curve.centred and curve.fit.degree == 1 and lines > 0.9 and not has_limit)


def step_of(steps: list[Candidate], curve: Predictions, level: float) -> Jump:
    """The step's place and its two levels, in the first group, from candidates with a step."""
    data = curve.fit.data
    v = data.numeric[0]
    between = np.array([c.curve.between for c in steps if isinstance(c.curve, StepCurve)])
    order = np.argsort(between[:, 0])
    shares = np.cumsum([steps[i].weight for i in order])
    first, last = order[np.searchsorted(shares, np.array([1 - level, 1 + level]) / 2 * shares[-1])]
    places = [
        between[0].mean(),
        min(between[first, 0], between[0, 0]),
        max(between[last, 1], between[0, 1]),
    ]
    place = Estimate(*data.predictors[v].scaled(np.array(places)).tolist())
    sides = next(iter(_grids(data)))[1][:2]
    sides[:, v] = place.lower, place.upper
    draws = curve.draws(sides)
    before, after = (estimate(np.median(side), side, level) for side in draws.T)
    return Jump(place, before, after, steps[0].degree > 1)


def _change(curve: Predictions, ends: np.ndarray, y_log: bool, level: float) -> Estimate:
    """How much y, or its logarithm, changes from one row to another. For one fit it is exact."""
    fit, flat = curve.fit, (0,) * ends.shape[1]
    if curve.average is None and fit.data.spec.link_name == ("log" if y_log else "linear"):
        value = float(np.diff(fit.solution.evaluate(ends, flat))[0])
        width = float(margin(fit, np.diff(fit.solution.orthonormal(ends, flat), axis=0), level)[0])
        return Estimate(value, value - width, value + width)
    changes = np.diff(to_scale(_with_centre(curve, ends), "log" if y_log else "linear"))[:, 0]
    return estimate(changes[0], changes[1:], level)


def _with_centre(curve: Predictions, x: np.ndarray) -> np.ndarray:
    """The curve without any seasonal cycle, and below it the draws."""
    draws, fit = curve.draws(x), curve.fit
    centre = np.median(draws, axis=0)
    if curve.centred:
        centre = fit.data.spec.to_response(fit.solution.evaluate(x, (0,) * x.shape[1]))
    return np.vstack([centre, draws])


def _grids(data: Data) -> list[tuple[str | None, np.ndarray]]:
    """Each group's name, and rows across its own range that crowd where its data do."""
    v, found = data.numeric[0], []
    for cell in np.unique(data.cells) if data.groups else [0]:
        rows = data.x[data.cells == cell] if data.groups else data.x
        along = rows[:, v] if np.ptp(rows[:, v]) else data.x[:, v]
        seen = np.unique([*along[:: max(len(along) // 2000, 1)], along.min(), along.max()])
        ranks = np.linspace(0, 1, len(seen)) + (seen - seen[0]) / np.ptp(seen)
        grid = np.tile(rows[0], (POINTS, 1))
        grid[:, v], grid[:, data.blocks] = (
            np.interp(np.linspace(0, 2, POINTS), ranks, seen),
            AVERAGE,
        )
        found.append((data.cell_name(rows[0]) if data.groups else None, grid))
    return found
