"""The finding in plain words: a headline, a short account, and what to beware of."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from polyteach.analysis.steps import listed
from polyteach.analysis.turning import TurningPoints
from polyteach.core import intervals
from polyteach.core.fitting import Fit
from polyteach.reports.parts import model as rules
from polyteach.reports.parts import words
from polyteach.reports.parts.checks import TO_TRUST
from polyteach.reports.parts.choice import SPARE_ROWS, search_pvalue
from polyteach.reports.parts.words import count, model_name, number, p_is, percent, place, rough

if TYPE_CHECKING:
    from polyteach.reports.report import Report

RIPPLE = 0.05  # a leg below this share of the curve's height stays out of the headline
WEAK = 0.25  # an R² below this leaves most of the variation to other causes
WIDE_GAP = 0.6  # of the range of x
HIGH_DEGREE = 6
MOST_NAMED = 4
WIDTH = 88


@dataclass(frozen=True)
class Finding:
    headline: str
    account: str
    cautions: list[str]

    @property
    def lines(self) -> list[str]:
        """The finding for a terminal."""
        warnings = (fill(f"! {text}", WIDTH, subsequent_indent="  ") for text in self.cautions)
        return [self.headline, fill(self.account, WIDTH), *warnings]


def finding(report: Report) -> Finding:
    tell = {"constant": _constant, "none": _nothing, "poor": _poor}.get(
        report.model.verdict, _related
    )
    headline, *sentences = tell(report)
    return Finding(headline, " ".join(filter(None, sentences)), _cautions(report))


def _constant(report: Report) -> list[str]:
    data = report.fit.data
    return [
        f"{data.response} does not vary.",
        f"It is {report.amount(data.y[0], 0)} in all {data.n:,} rows, so there is nothing for "
        f"{listed(data.names)} to explain.",
    ]


def _nothing(report: Report) -> list[str]:
    model, data, level = report.model, report.fit.data, report.options.level
    xs = data.names[0] if len(data.names) == 1 else f"the predictors ({listed(data.names)})"
    headline = f"No clear relationship between {data.response} and {xs}."
    flat = model.selection.candidates.fit(0)
    mean = report.amount(flat.coef.iloc[0], flat.stderr.iloc[0])
    if model.given and not model.fit.degree:
        return ["Only the mean was fitted, as asked.", f"It is {mean}."]
    opening = (
        f"No polynomial up to degree {model.selection.max_degree} describes these {data.n:,} rows "
        f"convincingly better than their mean, {mean}."
    )
    if model.given:
        opening = (
            f"The {model_name(model.fit)} that was asked for accounts for "
            f"{percent(model.explained)} of the variation, which chance could well give "
            f"({p_is(model.pvalue)})."
        )
        favourite = model.selection.candidates.fit(model.favourite)
        if search_pvalue(favourite, model.selection) <= rules.RELATED:
            instead = f"But a {model_name(favourite)}, which the data favour, does show one."
            return ["The model that was asked for shows no clear relationship.", opening, instead]
    anyway = "To fit a curve regardless, set the option degree." * (
        not model.given and data.n < TO_TRUST
    )
    if len(data.names) > 1:
        return [headline, opening, "That does not prove that there is none.", anyway]
    line = model.selection.candidates.fit(1).with_errors(model.fit.errors, report.options.lags)
    low, high = line.conf_int(level).iloc[1] * np.ptp(data.ranges)
    error = (high - low) / 4
    bound = (
        f"{'There is a hint of one' if low * high > 0 else 'That does not rule one out'}: across "
        f"the range of {xs}, a straight line could change {data.response} by {number(low, error)} "
        f"to {report.amount(high, error)} ({words.level_name(level)} interval)."
    )
    return [headline, opening, bound, anyway]


def _poor(report: Report) -> list[str]:
    model, fit, data = report.model, report.fit, report.fit.data
    name, better = model_name(fit), model.favourite
    misses = f"The {name} misses a typical row by {_miss(report, fit.sigma)}, where"
    if model.too_simple:
        rival = f"degree {better} misses by {_miss(report, model.sigmas[better])}"
        if model.missed and model.sigmas[better] >= rules.WORSE * model.missed.sigma:
            rival += f" and a smoothing spline by {_miss(report, model.missed.sigma)}"
        return ["The model that was asked for fits these data badly.", f"{misses} {rival}."]
    advice = "Use the equation as a rough summary at most; its intervals do not hold."
    if jump := model.jump:
        low, high = (words.place(fit, 0, x) for x in jump.between)
        return [
            f"{data.response} jumps, so polynomials fit it badly.",
            f"It steps {'up' if jump.height > 0 else 'down'} by about "
            f"{report.amount(abs(jump.height), abs(jump.height))} between {data.names[0]} = {low} "
            f"and {high}. A very steep bend would look the same.",
            f"{misses} a line with that step misses by {_miss(report, jump.sigma)}.",
            advice,
        ]
    assert model.missed
    along = data.names[model.missed.along]
    spline = "a smoothing spline" if len(data.names) == 1 else f"one with a spline in {along}"
    return [
        f"Polynomials miss a pattern in {data.response}, and fit it badly.",
        _trend(report),
        f"{misses} {spline} misses by {_miss(report, model.missed.sigma)}.",
        f"What it leaves out may be a cycle, a sharp bend or a random drift. {advice}",
    ]


def _trend(report: Report) -> str:
    """What even a poor curve shows: how the outer fifths of the rows compare."""
    data = report.fit.data
    if len(data.names) > 1 or report.model.explained < WEAK:
        return ""
    x = data.x[:, 0]
    low, high = np.quantile(x, [0.2, 0.8])
    first, last, error = data.y[x <= low].mean(), data.y[x >= high].mean(), data.y.std() / 4
    if abs(last - first) < 4 * error:
        return ""
    return (
        f"Broadly, {data.response} {'rises' if last > first else 'falls'}: it averages "
        f"{report.amount(first, error)} over the first fifth of the rows by {data.names[0]}, and "
        f"{report.amount(last, error)} over the last."
    )


def _related(report: Report) -> list[str]:
    model, fit = report.model, report.fit
    headline, *shape = _curve(report, report.turning) if report.turning else _surface(report)
    rows = f"{'the ' * model.exact}{fit.n:,} rows"
    if model.exact:
        return [f"{headline}.", f"A {model_name(fit)} passes exactly through {rows}.", *shape]
    quality = (
        f"A {model_name(fit)} fitted to {rows} accounts for {percent(model.explained)} of the "
        f"variation in {fit.data.response}, and misses a typical row by {_miss(report, fit.sigma)}."
    )
    if model.verdict == "slight":
        why = "So many rows can detect the effect, but it is of no use for predicting a single row."
        return [f"{headline}, but very slightly.", *shape, quality, why]
    return [headline + (", amid wide scatter." if model.explained < WEAK else "."), *shape, quality]


def _curve(report: Report, turning: TurningPoints) -> list[str]:
    fit, data, level = report.fit, report.fit.data, report.options.level
    (x,), y, ends = data.names, data.response, intervals.interval(fit, data.ranges, level)
    heights = [*ends.fit, *(turn.y for turn in turning.turns)]
    big = (leg for leg in turning.legs if leg.certain and abs(leg.rise) >= RIPPLE * np.ptp(heights))
    ways = [way for way, _ in groupby("rises" if leg.rise > 0 else "falls" for leg in big)]
    first, last = (report.amount(row.fit, (row.upper - row.lower) / 4) for row in ends.itertuples())
    low, high = (place(fit, 0, end) for end in data.ranges[:, 0])
    span = f"The fit goes from {first} at {x} = {low} to {last} at {high}."
    if _turn_in_gap(report):
        return [f"{y} varies with {x}", span]
    if len(ways) == 1:
        return [f"{y} {ways[0]} with {x}{_manner(fit, turning)}", span, _rate(report)]
    if len(ways) != 2:
        moves = f"{ways[0]}, {ways[1]} and {ways[2]} again" if len(ways) == 3 else "rises and falls"
        return [f"{y} {moves if ways else 'varies'} with {x}", span]
    peak = ways[0] == "rises"
    turn = (max if peak else min)(turning.turns, key=lambda turn: turn.y)
    band = intervals.interval(fit, np.array([[turn.x]]), level).iloc[0]
    shape = "rises to a peak and then falls" if peak else "falls to a low and then rises"
    height = report.amount(turn.y, (band.upper - band.lower) / 4)
    return [
        f"{y} {shape} with {x}",
        f"The fit is {'highest' if peak else 'lowest'}, at {height}, "
        f"where {x} is {report.located(turn.x, turn.lower, turn.upper)}.",
    ]


def _turn_in_gap(report: Report) -> str:
    """A caution, if the curve turns in a wide stretch that has no rows."""
    fit, turns = report.fit, report.turning.turns if report.turning else ()
    if not turns or report.model.exact:
        return ""
    x = np.unique(fit.data.x)
    low, high = x[np.diff(x).argmax() :][:2]
    if high - low < WIDE_GAP * np.ptp(x) or not any(low < turn.x < high for turn in turns):
        return ""
    return (
        f"The curve turns between {fit.data.names[0]} = {place(fit, 0, low)} and "
        f"{place(fit, 0, high)}, where there are no rows. Its course there is a guess."
    )


def _manner(fit: Fit, turning: TurningPoints) -> str:
    if fit.degree == 1:
        if len(np.unique(fit.data.x[:1000])) == 2:  # Two values can't show a bend.
            return ""
        return f"{', roughly' * (fit.df_resid < TO_TRUST)} in a straight line"
    grid = np.linspace(fit.data.ranges[0], fit.data.ranges[1], 50)
    curve, slopes = fit.solution.evaluate(grid), np.abs(fit.solution.evaluate(grid, (1,)))
    if np.abs(curve - np.linspace(curve[0], curve[-1], 50)).max() < 0.02 * np.ptp(curve):
        return ", almost in a straight line"
    if turning.turns:
        return " on the whole"
    bends = set(np.sign(np.diff(slopes)))
    return ", ever more steeply" if bends == {1} else ", ever more slowly" if bends == {-1} else ""


def _rate(report: Report) -> str:
    fit = report.fit
    if fit.degree != 1:
        return ""
    length, name = report.step(0)
    slope, low, high = (
        intervals.interval(fit, fit.data.ranges[:1], report.options.level, (1,)).iloc[0, :3]
        * length
    )
    error, level = (high - low) / 4, words.level_name(report.options.level)
    within = (
        ""
        if report.model.exact
        else f" ({level} interval {number(low, error)} to {number(high, error)})"
    )
    return f"The slope is {report.amount(slope, error)} per {name}{within}."


def _surface(report: Report) -> list[str]:
    fit, data, surface = report.fit, report.fit.data, report.surface
    assert surface
    matter = [v for v, p in enumerate(report.predictor_pvalues) if p < rules.RELATED]
    idle = [name for v, name in enumerate(data.names) if v not in matter]
    if not matter:
        tangled = "They move together, so the data cannot say which of them matters."
        return [f"{data.response} varies with {listed(data.names)}, taken together", tangled]
    moves = []
    for v in matter:
        low, high = (level.held[v] for level in surface.levels(v, 2))
        line = np.tile(surface.held, (21, 1))
        line[:, v] = np.linspace(low, high, 21)
        heights = fit.solution.evaluate(line)
        rise, relief = heights[-1] - heights[0], np.ptp(heights)
        way = f"{'rises' if rise > 0 else 'falls'} by {report.amount(abs(rise), abs(rise))}"
        if abs(rise) < 0.75 * relief:
            way = f"turns, over a span of {report.amount(relief, relief)},"
        ends = (place(fit, v, end, 0 if end % 1 == 0 else (high - low) / 10) for end in (low, high))
        moves.append((relief, "{} as {} goes from {} to {}".format(way, data.names[v], *ends)))
    largest = [text for _, text in sorted(moves, reverse=True)[:MOST_NAMED]]
    point = surface.stationary
    others = "predictors at their medians" if len(data.names) > 2 else "predictor at its median"
    return [
        f"{data.response} varies with {listed([data.names[v] for v in matter])}",
        f"With the other {others}, the fit {'; it '.join(largest)}.",
        f"Given the rest, {listed(idle)} add{'s' * (len(idle) == 1)} nothing clear."
        if idle
        else "",
        point.summary
        if point and point.inside and point.certain and point.kind != "saddle"
        else "",
    ]


def _miss(report: Report, sigma: float) -> str:
    """A residual standard deviation in y's own units, whatever the weights."""
    weights = report.fit.data.weights
    typical = sigma * (1.0 if weights is None else float(np.median(weights)) ** -0.5)
    return report.amount(typical, typical)


def _cautions(report: Report) -> list[str]:
    model, fit, selection = report.model, report.fit, report.model.selection
    found = list(report.source.notes)
    if report.source.missing_count > max(0.1 * fit.n, 2):
        found.append(
            f"{count(report.source.missing_count, 'row')} could not be used, for missing values."
        )
    if model.exact:
        few = f"Only {count(fit.df_resid, 'row')} put{'s' * (fit.df_resid == 1)} that to the test."
        return found + [few] * (fit.df_resid < SPARE_ROWS and model.verdict == "exact")
    if fit.df_resid < TO_TRUST:
        spent = f" for {len(fit.terms)} terms" * (len(fit.terms) > 3)
        found.append(
            f"With only {fit.n} rows{spent}, other models may fit as well, "
            "and the assumptions behind the intervals can hardly be checked."
        )
    if model.verdict != "poor" and model.too_simple:
        times = rough(fit.sigma / max(model.sigmas[model.favourite], 1e-6 * fit.sigma))
        found.append(f"Degree {model.favourite} fits better: its misses are {times} times smaller.")
    if model.verdict != "poor" and not model.given and fit.degree:
        if fit.df_resid >= TO_TRUST and fit.degree == selection.candidates.wanted:
            found.append(
                f"Degree {fit.degree} is the highest that was tried. A higher one may do better, "
                "or the true curve may not be a polynomial."
            )
        elif fit.degree >= HIGH_DEGREE:
            found.append(
                "So high a degree describes the data, but is unlikely to be the law behind them. "
                "It will be wild just beyond their range."
            )
    if model.verdict == "poor":  # The missed pattern sets off the other checks too.
        return found
    cautions = {check.name: check.caution for check in report.checks}
    if report.influential.outlier.sum() == 1 and cautions["Influential rows"]:
        cautions.pop("Shape of the noise")  # That one row is the cause.
    return [*found, *filter(None, [_turn_in_gap(report), *cautions.values()])]
