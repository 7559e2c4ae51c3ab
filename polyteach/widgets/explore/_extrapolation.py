"""Stop the clock, fit a polynomial, and see what it would have forecast."""

from typing import Any, Unpack

import numpy as np
from matplotlib.collections import LineCollection

from polyteach.analysis.extrapolation.backtests import Backtest, backtest_at
from polyteach.analysis.extrapolation.forecasts import explained, forecasts, one_x
from polyteach.analysis.given import degree_for, read_rows
from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.forms.display import format_r2
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.options import ModelOptions
from polyteach.core.typing import Column, Predictors, Table, Value
from polyteach.data import datasets
from polyteach.plots import style
from polyteach.plots.extrapolation import HELD, frame, leverage_axis
from polyteach.plots.variables import label_x, label_y, positions
from polyteach.widgets import Explorer, Slider, Toggle, View, follow
from polyteach.widgets.view import plain

MOST_CUTOFFS, MOST_POINTS, MOST_DEGREE = 10, 500, 15


def extrapolation(
    x: Predictors | Fit | None = None,
    y: Column | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    degree: int | None = None,
    max_degree: int = 8,
    to: Value | None = None,
    **model: Unpack[ModelOptions],
) -> Explorer:
    """Move the degree and the last x fitted, and watch the forecast of the rows that follow.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit, optional
        One predictor, as for `pt.fit`, or a fit; `pt.datasets.census()` by default.
    y : array-like or str, optional
        The response, or its name in `data`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    degree : int, optional
        The degree at which it opens: 2, or that of a fit.
    max_degree : int, default 8
        The highest degree on the slider.
    to : number or date, optional
        Where the forecast is read out; the last x by default.
    **model
        The model's options, such as `groups`, `y_scale`, `noise` or `family`, as for `pt.fit`.

    Returns
    -------
    Explorer
        With the traits `degree`, `last` and `others`.

    Examples
    --------
    >>> extrapolation().last
    2000.0
    """
    if x is None and y is None and data is None:
        x, y = "year", "population (millions)"
        data = datasets.census().rename(columns={"population": y})
    rows = read_rows(x, y, data, weights, **model)
    max_degree = whole_number(max_degree, "max_degree", 1, MOST_DEGREE)
    opening = whole_number(degree_for(x, degree, 2), "degree", 1)
    tests = _backtests(rows, max_degree, x)
    (predictor,), (low, high) = rows.predictors, rows.ranges[:, 0]
    target = high if to is None else one_x(rows, to, "to")
    grid = np.linspace(min(low, target), max(high, target) + 0.06 * (high - low), 160)
    places, across = np.append(grid, target)[:, None], positions(predictor, grid)
    ahead = {last: forecasts(test.candidates, places, 0.95) for last, test in tests.items()}
    drawn = rows.take(style.thin(rows.x[:, 0], rows.y, most=MOST_POINTS))
    points = np.c_[positions(predictor, drawn.x[:, 0]), drawn.own_y]

    figure, (top, bottom) = style.figure(2, size=(6.8, 4.7), sharex=True, height_ratios=[2.5, 1])
    seen = top.scatter([], [], **style.POINTS, label="Fitted")
    unseen = top.scatter([], [], **HELD, label="Held out")
    (curve,) = top.plot([], [], **style.FIT_LINE, label="Forecast")
    band = top.fill_between([], [], **style.PREDICTION_BAND, label="95% prediction")
    fan = LineCollection([], colors=style.MUTED, linewidths=0.9, label="Other degrees")
    top.add_collection(fan)
    (leverage,) = bottom.plot([], [], **style.FIT_LINE)
    top.set_xlim(float(positions(predictor, grid[0] - 0.02 * np.ptp(grid))), across[-1])
    shades = [style.shade_beyond(ax, -np.inf, across[-2])[0] for ax in (top, bottom)]
    label_y(top, rows)
    label_x(bottom, predictor)
    frame(top, rows.own_y)
    leverage_axis(bottom)
    bottom.set_ylim(0.5 / rows.n, 1e6)
    figure.align_ylabels()
    style.legend(figure)

    forecast_name = f"Forecast at {predictor.format(target)}"

    def update(degree: int, last: Any, others: bool) -> View:
        test, there = tests[last], ahead[last]
        fits, edge = test.candidates, float(positions(predictor, test.cutoff))
        seen.set_offsets(points[drawn.x[:, 0] <= test.cutoff])
        unseen.set_offsets(points[drawn.x[:, 0] > test.cutoff])
        for shade in shades:
            shade.set_bounds(edge, 0, across[-1] - edge, 1)
        fan.set_segments([np.c_[across, fit[:-1]] for fit in there.fit[1:]])
        fan.set_visible(others)
        used = min(degree, fits.top)
        fit, errors = there.fit[used], test.errors.loc[used]
        lower, upper = there.lower[used].clip(-1e100), there.upper[used].clip(max=1e100)
        span = f" ± {plain(there.margin[used, -1])}"
        if rows.spec.link_name != "linear":
            span = f" ({plain(lower[-1])} to {plain(upper[-1])})"
        follow(curve, across, fit[:-1])
        follow(band, across, lower[:-1], upper[:-1])
        follow(leverage, across, there.leverage[used, :-1])
        caption = (
            f"Degree {used} has a root mean square error of {plain(errors.training_error)} on the "
            f"{fits.data.n:,} rows fitted, and {plain(errors.forecast_error)} on the "
            f"{test.held.n:,} held out."
        )
        if used < degree:
            caption = f"These rows can judge degrees only up to {used}. {caption}"
        readouts = {
            "R²": format_r2(explained(fits)[used]),
            forecast_name: plain(fit[-1]) + span,
            "Leverage there": there.leverage[used, -1],
        }
        return View(readouts, caption)

    highest = max(test.candidates.top for test in tests.values())
    cutoffs = {predictor.format(test.cutoff): last for last, test in tests.items()}
    return Explorer(
        figure,
        update,
        alt=f"A polynomial fitted to {rows.response} up to some {predictor.name} and continued "
        "over the rows held out, above its leverage",
        degree=Slider(range(1, highest + 1), value=min(opening, highest)),
        last=Slider(cutoffs, f"Last {predictor.name} fitted", value=list(tests)[-2:][0]),
        others=Toggle("Other degrees"),
    )


def _backtests(rows: Data, max_degree: int, given: object) -> dict[Any, Backtest]:
    """By the last value fitted, from about the middle of the data to near their end."""
    distinct = np.unique(rows.single("This explorer"))
    if len(distinct) < 5:
        raise PolyteachError(
            f"This explorer needs 5 distinct values of {rows.names[0]}, to have some to fit and "
            f"some to hold out, but there are {len(distinct)}."
        )
    first, final = max(len(distinct) // 2, 2), len(distinct) - 1 - max(len(distinct) // 20, 1)
    cutoffs: Any = distinct[np.unique(np.linspace(first, final, MOST_CUTOFFS).round().astype(int))]
    (predictor,) = rows.predictors
    lasts = predictor.decode(cutoffs).tolist()
    if predictor.offset:  # integers too long for float64
        lasts = [predictor.offset + int(cutoff) for cutoff in cutoffs]
    pairs = zip(lasts, cutoffs, strict=True)
    return {
        last: backtest_at(rows, cutoff, True, max_degree, 0.95, given) for last, cutoff in pairs
    }
