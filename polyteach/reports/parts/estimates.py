"""The sections on what was estimated: coefficients, slopes and turns, or the surface."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from polyteach.analysis.surfaces import Surface
from polyteach.analysis.turning import TurningPoints
from polyteach.analysis.wording import listed
from polyteach.core import intervals
from polyteach.core.covariance import ERRORS
from polyteach.core.display import format_r2
from polyteach.core.result import SUPERSCRIPTS
from polyteach.plots import report as figures
from polyteach.reports.parts import blocks
from polyteach.reports.parts.blocks import Block, note, paragraph, tag
from polyteach.reports.parts.model import RELATED
from polyteach.reports.parts.words import chance, level_name, number, p_is, place

if TYPE_CHECKING:
    from polyteach.reports.report import Report

MOST_PAIRS = 15


def coefficients_section(report: Report) -> Iterator[Block]:
    fit, level, found = report.fit, report.options.level, report.coefficients
    names = found.labels
    if report.basis == "raw":
        names = [_term_name(term, fit.data.names) for term in fit.terms]
    else:
        yield paragraph("In raw powers the coefficients overflow.", found.summary)
    if report.model.exact:
        yield paragraph("The fit is exact, so the coefficients have no uncertainty to report.")
        values = (number(value, 0, 12) for value in found.coef)
        yield blocks.table(["Term", "Estimate"], zip(names, values, strict=True))
    else:
        about = " about zero" if any(fit.terms[0]) else ""
        yield paragraph(
            f"The residual standard deviation is {number(fit.sigma, 0, 4)}"
            f"{' at weight 1' * (fit.data.weights is not None)}, "
            f"on {fit.df_resid:,} degrees of freedom.",
            f"R²{about} is {format_r2(fit.r2)}, or {format_r2(fit.adj_r2)} adjusted."
            * bool(fit.degree),
            f"Standard errors are {fit.errors}: they assume {ERRORS[fit.errors]}.",
        )
        columns = zip(
            names,
            found.coef,
            found.stderr,
            found.conf_int(level).to_numpy(),
            found.pvalues,
            strict=True,
        )
        rows = [
            [
                name,
                number(coef, min(error / 10, abs(coef) / 1e4)),
                number(error, error / 10),
                between(*ends),
                chance(p),
            ]
            for name, coef, error, ends, p in columns
        ]
        yield blocks.table(
            ["Term", "Estimate", "Standard error", f"{level_name(level)} interval", "p"], rows
        )
        if fit.degree:
            yield note(
                "To predict, use the formulas above: these estimates are rounded.",
                "A term's p-value asks only whether the others could stand in for it; below the "
                "highest degree it depends on where zero is." * (fit.degree > 1),
                "The same data chose the degree, so the intervals and p-values are somewhat "
                "optimistic." * (not report.model.given),
            )
    if fit.degree and report.conditioning:
        yield tag("h3", "Conditioning") + paragraph(report.conditioning.summary)


def _term_name(term: tuple[int, ...], names: list[str]) -> str:
    pairs = zip(names, term, strict=True)
    factors = [
        name + str(power).translate(SUPERSCRIPTS) * (power > 1) for name, power in pairs if power
    ]
    return " · ".join(factors) or "Constant"


def between(low: float, high: float) -> str:
    """An interval, with the digits that its width deserves."""
    return f"{number(low, (high - low) / 4)} to {number(high, (high - low) / 4)}"


def slopes_section(report: Report) -> Iterator[Block]:
    fit, turning, level = report.fit, report.turning, report.options.level
    if not turning or not fit.degree:
        return
    (name,), (length, step), exact = fit.data.names, report.step(0), report.model.exact
    if report.model.verdict in ("poor", "none"):
        yield paragraph("These describe the polynomial, which is no sure guide to the data here.")
    points = np.linspace(fit.data.ranges[0], fit.data.ranges[1], 5 if fit.degree > 1 else 1)
    slopes = intervals.interval(fit, points, level, (1,)).iloc[:, :3].to_numpy() * length
    rows = [
        [place(fit, 0, x) if fit.degree > 1 else "Any", *report.estimate(*row)]
        for (x,), row in zip(points, slopes, strict=True)
    ]
    yield paragraph(f"The slope is the change in {fit.data.response} per {step}.")
    yield blocks.table([name, "Slope", *[f"{level_name(level)} interval"] * (not exact)], rows)
    if fit.degree > 1:
        yield from _turns(report, turning)


def _turns(report: Report, turning: TurningPoints) -> Iterator[str]:
    if not turning.turns:
        yield paragraph(turning.summary)
        return
    fit, poor = report.fit, report.model.verdict == "poor"
    rows = [
        [
            turn.kind.capitalize(),
            place(fit, 0, turn.x, digits=3)
            if poor
            else report.located(turn.x, turn.lower, turn.upper),
            report.amount(turn.y, report.model.sigmas[0] / 10 if fit.data.weights is None else 0),
            "Unknown" if poor else "Yes" if turn.certain else "No",
        ]
        for turn in turning.turns
    ]
    yield blocks.table(
        ["Turn", f"At {fit.data.names[0]}", fit.data.response, "Borne out"], rows, words=[1]
    )
    if poor:
        yield note("A polynomial that fits badly ripples, so these turns may be only its own.")
    elif not report.model.exact:
        yield note(
            "A turn is borne out if the curve clearly rises on one side "
            "and clearly falls on the other.",
            "Even so, a high degree can ripple where the true curve is flat." * (fit.degree > 3),
        )


def surface_section(report: Report) -> Iterator[Block]:
    fit, surface, level = report.fit, report.surface, report.options.level
    if not surface or not fit.degree:
        return
    yield paragraph(
        surface.shape, _stationary_errors(report, surface), _interactions(report, surface)
    )
    rows = []
    for v, (name, p) in enumerate(zip(fit.data.names, report.predictor_pvalues, strict=True)):
        (length, step), direction = report.step(v), intervals.direction(fit, v)
        slope = intervals.interval(fit, surface.held[None], level, direction).iloc[0, :3] * length
        per = f" (per {step})" * bool(fit.data.predictors[v].unit)
        rows.append(
            [
                name + per,
                place(fit, v, surface.held[v]),
                *report.estimate(*slope),
                *[chance(p)] * (not report.model.exact),
            ]
        )
    uncertain = [f"{level_name(level)} interval", "p"] * (not report.model.exact)
    yield blocks.table(["Predictor", "Median", "Slope there", *uncertain], rows)
    yield note(
        f"A slope is the change in {fit.data.response} per unit of one predictor, "
        "with the others held.",
        "The p-value tests every term that holds the predictor." * (not report.model.exact),
        "These are associations: it takes an experiment to show cause.",
    )
    if fit.degree > 1:
        a, b = (fit.data.names[v] for v in surface.pair())
        figure = figures.result_figure(surface, kind="slices")
        yield blocks.picture(
            figure, f"The fit along {a} at low, middle and high {b}, with 95% bands."
        )


def _stationary_errors(report: Report, surface: Surface) -> str:
    point = surface.stationary
    if point is None or not point.inside or report.model.exact:
        return ""
    pairs = zip(report.fit.data.predictors, point.stderr, strict=True)
    errors = [
        f"{number(e, e)} {p.unit or ''}".strip() + f" in {p.name}"
        for p, e in pairs
        if np.isfinite(e)
    ]
    return f"Its place has a standard error of about {listed(errors)}." if errors else ""


def _interactions(report: Report, surface: Surface) -> str:
    d = len(surface.held)
    if report.model.exact or d * (d - 1) / 2 > MOST_PAIRS or surface.interactions.empty:
        return ""
    pvalues = surface.interactions["p"]
    found = [f"{pair} ({p_is(p)})" for pair, p in pvalues.items() if p < RELATED / len(pvalues)]
    if not found:
        return "No predictor's effect clearly depends on another's value."
    return f"One predictor's effect depends on another's value for {listed(found)}."
