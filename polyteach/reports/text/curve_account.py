"""The account of a curve: its shape, its rate of change, and how any groups differ."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polyteach.analysis.calibration.inverse import calibrate
from polyteach.analysis.choice.claims import Rate, Shape
from polyteach.analysis.shape.curves import GroupCurve
from polyteach.core.formatting import listed
from polyteach.core.inference import intervals
from polyteach.core.terms import YEAR, shifted
from polyteach.reports.checks.check import TO_TRUST
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.text.group_account import group_clause, group_differences
from polyteach.reports.text.language import number, rough, sentence, subject

NEARLY_STRAIGHT = 0.02  # a curve that stays within this share of its height of a straight line
SHAPES = {
    ("rises", "falls"): "rises to a peak and then falls with {x}",
    ("falls", "rises"): "falls to a low and then rises with {x}",
    ("rises", "level"): "rises and levels off with {x}",
    ("falls", "level"): "falls and levels off with {x}",
    ("level", "rises"): "is level at first and then rises with {x}",
    ("level", "falls"): "is level at first and then falls with {x}",
    ("level", "rises", "level"): "rises with {x} in an S-shape, and levels off",
    ("level", "falls", "level"): "falls with {x} in an S-shape, and levels off",
}


def curve_account(found: Outcome) -> list[str]:
    """The headline, without its full stop, and then sentences."""
    model, data = found.model, found.fit.data
    assert found.turning is not None
    (v,), curves = data.numeric, found.turning.curves
    y, pairs = subject(found.fit), list(zip(curves, model.shapes, strict=True))
    if model.step:
        return _step(found, v)
    if len({shape.moves for shape in model.shapes}) > 1 and model.chosen["curves"] == "separate":
        groups = listed([data.names[g] for g in data.groups])
        headline = f"{y} changes with {data.names[v]} differently for each {groups}"
    else:
        headline = f"{y} {_moves(found, *max(pairs, key=lambda pair: len(pair[1].moves)))}"
        headline += ", around a yearly cycle" * bool(data.spec.season) + group_clause(found)
    if model.chosen["curves"] != "separate":
        pairs = pairs[:1]
    told = [_told(found, *pair) for pair in pairs] if len(pairs) < 3 else [_many(found, pairs)]
    return [headline, *told, *group_differences(found), _season(found)]


def _many(found: Outcome, pairs: list[tuple[GroupCurve, Shape]]) -> str:
    """Of several groups, those that change least and most."""
    pairs = sorted(pairs, key=lambda pair: pair[1].rate.value)
    return (
        " ".join(
            rate_sentence(found, shape.rate, f"For {_group_name(curve)}", "average ")
            for curve, shape in (pairs[0], pairs[-1])
        )
        + " The other groups lie between."
    )


def _moves(found: Outcome, curve: GroupCurve, shape: Shape) -> str:
    x, ways = curve.predictor.name, tuple(move for move in shape.moves if move != "level")
    if not ways:
        constant = not found.fit.degree and found.polynomial
        return (
            f"has no clear trend in {x}"
            if constant or found.fit.data.spec.season
            else f"varies with {x}"
        )
    if len(ways) == 1 and len(shape.moves) == 1:
        return f"{ways[0]} with {x}{_manner(found, curve)}"
    several = (
        f"{', '.join(ways[:-1])} and {ways[-1]} again" if len(ways) == 3 else "rises and falls"
    )
    return SHAPES.get(shape.moves, SHAPES.get(ways, several + " with {x}")).format(x=x)


def _manner(found: Outcome, curve: GroupCurve) -> str:
    fit, spec = found.fit, found.fit.data.spec
    if len(np.unique(fit.data.x[:1000, curve.along])) == 2 or spec.family == "binomial":
        return ""  # two values can't show a bend, and a chance always has one
    if found.polynomial and fit.degree == 1:
        few = fit.df_resid < TO_TRUST and not found.model.exact
        line = f"{', roughly' * few} in a straight line"
        known = {
            ("linear", "linear"): line,
            ("linear", "log"): ", exponentially",
            ("log", "log"): ", as a power of it",
        }
        if (scales := (curve.predictor.scale, spec.link_name)) in known:
            return known[scales]
    if spec.season:
        return ""
    low, high = curve.own(curve.ends)
    heights = curve.predict(curve.scaled(np.linspace(low, high, 13)))
    bulge = np.abs(heights - np.linspace(heights[0], heights[-1], 13)).max()
    if bulge < NEARLY_STRAIGHT * np.ptp(heights):
        return ", almost in a straight line"
    steps = np.diff(heights) * np.sign(heights[-1] - heights[0])
    bends = set(np.sign(np.diff(steps)))
    return ", ever more steeply" if bends == {1} else ", ever more slowly" if bends == {-1} else ""


def _told(found: Outcome, curve: GroupCurve, shape: Shape) -> str:
    """One curve's ends or its turn, and its rate."""
    assert found.turning is not None
    v, x, level = curve.along, curve.predictor.name, found.options.level
    named = curve.name and found.model.chosen["curves"] != "one"
    whose = f"For {_group_name(curve)}, the" if named else "The"
    turns = [t for t in found.turning.turns if found.turning.curves[t.group] is curve and t.certain]
    if len(turns) == 1:
        (turn,), place = turns, curve.scaled([turns[0].x, turns[0].lower, turns[0].upper])
        width = np.ptp(curve.band(place[:1], "confidence", level))
        return (
            f"{whose} curve is {'highest' if turn.kind == 'maximum' else 'lowest'}, at "
            f"{found.amount(turn.y, width / 4)}, where {x} is {found.located(v, *place)}."
        )
    if found.fit.data.spec.season:
        return rate_sentence(
            found, shape.rate, f"For {_group_name(curve)}" if named else "On average"
        )
    widths = np.diff(curve.band(curve.ends, "confidence", level), axis=0)[0]
    first, last = map(found.amount, curve.predict(curve.ends), widths / 4)
    low, high = (found.value(v, end) for end in curve.ends)
    text = f"{whose} curve goes from {first} at {x} = {low} to {last} at {high}."
    if found.polynomial and not found.fit.degree:
        text = f"{whose} curve is level, at {first}."
    if turns:
        return text
    if found.fit.data.spec.family == "binomial":
        return f"{text} {_odds(found, curve)}".strip()
    straight = found.polynomial and found.fit.degree == 1 and curve.predictor.scale != "sqrt"
    straight &= found.fit.data.spec.link_name != "sqrt"
    if "level" in shape.moves and not straight:
        return text
    return f"{text} {rate_sentence(found, shape.rate, '' if straight else 'On average')}"


def _group_name(curve: GroupCurve) -> str:
    return ", ".join(f"{name} = {level}" for name, level in curve.levels.items())


def rate_sentence(found: Outcome, rate: Rate, opening: str, kind: str = "") -> str:
    """The rate of change with its interval, after an `opening` such as "On average"."""
    data = found.fit.data
    (v,), y = data.numeric, subject(found.fit).replace("The chance", "the chance")
    (length, step), ends, x = found.step(v), np.array(rate[1:]), data.names[v]
    if rate.kind == "slope":
        slope = found.amount(ends[0] * length, np.ptp(ends) * length / 4)
        text = f"the {kind}slope is {slope} per {step}"
        text += found.within(*ends[1:] * length)
    elif rate.kind == "doubling":
        text = f"each doubling of {x} changes {y} by {found.estimated(*ends)}"
    elif rate.kind == "power":
        text = (
            f"the exponent of {x} is {number(ends[0], np.ptp(ends) / 4)}{found.within(*ends[1:])}"
        )
    else:
        logs = np.log1p(ends / 100) * length
        shares = 100 * np.expm1(np.minimum(logs, 600))
        text = f"the {kind}change in {y} is {number(shares[0], np.ptp(shares) / 4)}% per {step}"
        text += found.within(shares[1], shares[2], "%")
        doubling = np.log(2) / max(abs(logs[0]), 1e-300)
        if logs[1] * logs[2] > 0 and doubling * length < np.ptp(data.ranges[:, v]):
            unit = (
                f"{step}s" if data.predictors[v].unit else f"{found.source.unit(x)} in {x}".strip()
            )
            way = "doubles" if logs[0] > 0 else "halves"
            text += f", so it {way} for every {rough(doubling)} {unit}"
    return f"{opening}, {text}." if opening else f"{sentence(text)}."


def _odds(found: Outcome, curve: GroupCurve) -> str:
    """For a yes/no y: the odds ratio of a logistic line, and where the chance is one half."""
    fit, v, level, sentences = found.fit, curve.along, found.options.level, []
    if found.polynomial and fit.degree == 1 and curve.predictor.scale != "sqrt":
        along = shifted((0,) * len(fit.data.names), v, 1)
        (slope,), (margin,) = intervals.linear_interval(
            fit, curve.rows(curve.ends[:1]), level, along
        )
        length, step = found.step(v)
        if curve.predictor.scale == "log":
            wide = np.ptp(curve.ends) > np.log(4)
            length, rise = (np.log(2), "doubling of") if wide else (np.log(1.1), "10% rise in")
            step = f"{rise} {curve.predictor.name}"
        odds, low, high = np.exp(
            np.clip(length * (slope + margin * np.array([0, -1, 1])), -600, 600)
        )
        sentences.append(
            f"The odds are multiplied by {number(odds, (high - low) / 4)} for each {step}"
            f"{found.within(low, high)}."
        )
    readings = calibrate(found.model, 0.5, level, at=curve.levels or None).readings
    if len(readings) == 1 and len(readings[0].roots) == 1 and not readings[0].extrapolated:
        place = curve.scaled([*readings[0].roots, *readings[0].intervals[0]])
        sentences.append(
            f"The chance is one half at {curve.predictor.name} = {found.located(v, *place)}."
        )
    return " ".join(sentences)


def _step(found: Outcome, v: int) -> list[str]:
    step, data = found.model.step, found.fit.data
    assert step is not None
    x, values = data.names[v], np.unique(data.x[:, v])
    after = int(np.clip(np.searchsorted(values, step.place.value), 1, len(values) - 1))
    earliest, latest = (found.value(v, end) for end in step.place[1:])
    last, first = (found.value(v, value) for value in values[after - 1 : after + 1])
    return [
        f"{subject(found.fit)} steps {'up' if step.after.value > step.before.value else 'down'} "
        f"between {x} = {last} and {first}",
        f"It is {found.estimated(*step.before)} before the step, and "
        f"{found.estimated(*step.after)} after it.",
        f"On each side there is a steady trend with {x} too." * step.sloping,
        f"The step could lie anywhere from {earliest} to {latest}.",
        "A very steep bend would look the same.",
    ]


def _season(found: Outcome) -> str:
    """The size of the yearly cycle, and when it is highest."""
    fit, data = found.fit, found.fit.data
    if not data.spec.season:
        return ""
    v = data.numeric[0]
    x = np.tile(data.x[data.n // 2], (365, 1))
    x[:, v] += np.linspace(0, YEAR, 365, endpoint=False)
    trend = data.spec.to_response(fit.solution.evaluate(x, (0,) * len(data.names)))
    cycle = fit.predict_at(x) - trend
    top, bottom = (
        pd.Timestamp(data.predictors[v].decode(x[i, v])).month_name()
        for i in (cycle.argmax(), cycle.argmin())
    )
    size = found.amount(np.ptp(cycle), np.ptp(cycle))
    return f"The yearly cycle spans {size}. It is highest in {top}, and lowest in {bottom}."
