"""The sections on how y changes along one predictor, and how groups differ."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from polyteach.analysis.shape.curves import GroupCurve, group_curves
from polyteach.core.inference import intervals
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, note, paragraph, tag
from polyteach.reports.text.group_account import group_means, group_names
from polyteach.reports.text.language import (
    chance,
    level_name,
    number,
    subject,
)

MOST_GROUPS = 30
MODELS = ("One curve", "Parallel curves", "Separate curves")
MEANS = ("One mean", "A mean for each group", "A mean for each combination")


def slopes_section(found: Outcome) -> Iterator[Block]:
    fit, turning, level = found.fit, found.turning, found.options.level
    if not turning:
        return
    if found.verdict in ("poor", "none"):
        yield paragraph("These describe the polynomial, which is no sure guide to the data here.")
    curves = turning.curves[: MOST_GROUPS if found.model.chosen["curves"] == "separate" else 1]
    v, spec = curves[0].along, fit.data.spec
    if found.polynomial and fit.degree:
        (length, step), along, rows = found.step(v), intervals.direction(fit, v), []
        constant = fit.degree == 1 and {spec.link_name, curves[0].predictor.scale} == {"linear"}
        for curve in curves:
            t = np.linspace(
                curve.ends[0], curve.ends[1], 1 if constant else 5 if len(curves) == 1 else 3
            )
            t = t[t > 0] if curve.predictor.scale == "sqrt" else t
            slopes = intervals.slope_interval(fit, curve.rows(t), level, along).iloc[:, :3] * length
            for x, row in zip(t, slopes.to_numpy(), strict=True):
                place = "Any" if constant else found.value(v, x)
                named = len(curves) > 1 or (curve.name and spec.link_name != "linear")
                rows.append([f"{curve.name}: {place}" if named else place, *found.estimate(*row)])
        what = subject(found.fit).replace("The chance", "the chance")
        yield paragraph(f"The slope is the change in {what} per {step}.")
        uncertain = [f"{level_name(level)} interval"] * (not found.model.exact)
        yield blocks.table([fit.data.names[v], "Slope", *uncertain], rows)
        if uncertain and not found.options.polynomial:
            yield note("Like those of the coefficients, these intervals take the model as right.")
    if fit.degree > 1 or not found.polynomial:
        yield from _turns(found, v)


def _turns(found: Outcome, v: int) -> Iterator[str]:
    turning, poor = found.turning, found.verdict == "poor"
    if not turning or not turning.turns:
        yield paragraph("The data bear out no maximum or minimum within their range.")
        return
    rows, size = [], np.ptp(found.fit.data.own_y) / 50
    for turn in turning.turns:
        curve = turning.curves[turn.group]
        x, low, high = curve.scaled([turn.x, turn.lower, turn.upper])
        rows.append(
            [
                f"{curve.name}: {turn.kind}" if curve.name else turn.kind.capitalize(),
                found.value(v, x) if poor else found.located(v, x, low, high),
                found.amount(turn.y, size),
                "Unknown" if poor else "Yes" if turn.certain else "No",
            ]
        )
    data = found.fit.data
    yield blocks.table(["Turn", f"At {data.names[v]}", data.response, "Borne out"], rows, words=[1])
    if poor:
        yield note("A polynomial that fits badly ripples, so these turns may be only its own.")
    elif not found.model.exact:
        yield note(
            "A turn is borne out if the curve clearly rises on one side and falls on the other."
        )


def groups_section(found: Outcome) -> Iterator[Block]:
    data, level = found.fit.data, level_name(found.options.level)
    if not data.numeric:
        rows = [[str(name), *found.estimate(*row)] for name, row in group_means(found).iterrows()]
        yield blocks.table(
            [group_names(found), data.response, f"{level} interval"][: len(rows[0])], rows
        )
    elif len(data.numeric) == 1:
        yield from _heights(found, group_curves(found.model, "A table")[:MOST_GROUPS])
    if (groups := found.groups) is None:
        return
    names = MODELS if data.numeric else MEANS
    tests = [
        [name, str(row.terms), *([number(row.F, 0, 3), chance(row.p)] if row.p >= 0 else ["", ""])]
        for name, row in zip(names, groups.table.itertuples(), strict=True)
        if name == names[0] or row.p >= 0
    ]
    yield blocks.table(["Model", "Terms", "F", "p"], tests)
    clustered = f"They allow for repeated rows of one {data.spec.subject}." * bool(
        data.spec.subject
    )
    yield note("Each test is against the model above it.", clustered)
    if found.model.chosen["curves"] != "one":
        yield from _differences(found)


def _places(found: Outcome) -> np.ndarray:
    """Low, middle and high values of the only numeric predictor."""
    data = found.fit.data
    return np.unique(np.quantile(data.x[:, data.numeric[0]], [0, 0.5, 1], method="nearest"))


def _heights(found: Outcome, curves: tuple[GroupCurve, ...]) -> Iterator[str]:
    t, v, rows = _places(found), curves[0].along, []
    for curve in curves:
        table = found.model.interval_at(curve.rows(t), "confidence", found.options.level)
        cells = (found.estimate(*row[1:4]) for row in table.itertuples())
        texts = [f"{value} ({ends[0]})" if ends else value for value, *ends in cells]
        outside = (t < curve.ends[0]) | (t > curve.ends[1])
        rows.append([curve.name, *np.where(outside, "No rows there", texts).tolist()])
    yield paragraph(f"Each group's curve, with its {level_name(found.options.level)} interval:")
    header = [f"At {curves[0].predictor.name} = {found.value(v, x)}" for x in t]
    yield blocks.table([group_names(found), *header], rows, words=range(1, 4))


def _differences(found: Outcome) -> Iterator[str]:
    data, groups = found.fit.data, found.groups
    assert groups is not None
    varies = found.model.chosen["curves"] == "separate" or data.spec.link_name != "linear"
    t = _places(found) if len(data.numeric) == 1 and varies else None
    at = None if t is None else data.predictors[data.numeric[0]].decode(t)
    table = groups.differences(at, found.options.level)
    each = len(table) // (1 if t is None else len(t))
    where = (
        [""] * each
        if t is None
        else [f" at {found.value(data.numeric[0], x)}" for x in t.repeat(each)]
    )
    rows = [
        [
            f"{row.group} − {row.against}{place}",
            *found.estimate(row.difference, row.lower, row.upper),
        ]
        for place, row in zip(where, table.itertuples(), strict=True)
        if not row.extrapolated
    ]
    header = ["Difference", data.response, f"{level_name(found.options.level)} interval"]
    yield tag("h3", "Differences") + blocks.table(header, rows[:60])
    if each > 1:
        yield note("Each interval holds by itself. Among many, one may exclude zero by chance.")
