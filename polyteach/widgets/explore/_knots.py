"""Move the knots of a regression spline, and see where it can bend."""

from collections.abc import Callable
from functools import cache

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from polyteach.analysis.given import read_rows, require_plain
from polyteach.analysis.simulation.scenario import read_scenario
from polyteach.analysis.smoothing.regression_spline import fit_pieces
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Column, NewValues, Predictors, Table
from polyteach.plots import style
from polyteach.plots.extrapolation import frame
from polyteach.plots.knots import KNOT_LINE
from polyteach.plots.variables import draw_points, positions
from polyteach.widgets import Choice, Explorer, Slider, View
from polyteach.widgets.explore._absorption import measurements, peak
from polyteach.widgets.explore._rows import few_enough

PIECES = {"Straight": 1, "Cubic": 3}
MOST_PLACES, GRID = 12, 240


@one_thread()
def knots(
    x: Predictors | Fit | None = None,
    y: Column | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    places: NewValues | None = None,
    truth: Callable[..., ArrayLike] | None = None,
) -> Explorer:
    """Move the three knots of a regression spline, with straight or cubic pieces.

    Every choice of knots is fitted ahead, so of more than 5,000 rows it uses a random sample.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit, optional
        One predictor, as for `pt.fit`, or a fit; a simulated absorption peak by default.
    y : array-like or str, optional
        The response, or its name in `data`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    places : array-like, optional
        From 3 to 12 values of x that a knot can take. By default they are evenly spaced.
    truth : callable, optional
        The true curve, if it is known.

    Returns
    -------
    Explorer
        With the traits `first`, `second` and `third` for the knots, and `degree`.

    Examples
    --------
    >>> knots(places=[2, 5, 8]).second
    5.0
    """
    if x is None and y is None and data is None:
        x, y, data, truth = "time", "signal", measurements(), peak
    rows = require_plain(read_rows(x, y, data, weights), "This explorer")
    rows.single("This explorer")
    rows, note = few_enough(rows)
    fit_pieces(rows, np.empty(0), 3)  # refuses rows that are too few for one cubic
    (predictor,), (low, high) = rows.predictors, rows.ranges[:, 0]
    offered, grid = _places(rows, places), np.linspace([low], [high], GRID)
    across = positions(predictor, grid[:, 0])
    at = dict(zip(offered.tolist(), positions(predictor, offered), strict=True))

    figure, ax = style.figure()
    draw_points(ax, rows)
    exact = None if truth is None else read_scenario(truth, rows, None).truth(grid)
    if exact is not None:
        ax.plot(across, exact, **style.TRUTH_LINE, label="Truth")
    (curve,) = ax.plot([], [], **style.FIT_LINE, label="Regression spline")
    lines = [ax.axvline(across[0], **KNOT_LINE, label="Knots") for _ in range(3)]
    frame(ax, rows.y)
    style.legend(figure)

    @cache  # the order of the knots makes no difference
    def fitted(chosen: frozenset[float], degree: int) -> tuple[np.ndarray, View]:
        try:
            fit = fit_pieces(rows, np.array([*chosen]), degree)
            values, caption = fit.evaluate(grid), f"{len(chosen) + 1} pieces."
            readouts = {"Coefficients": int(fit.edf), "RSS": fit.rss, "GCV": fit.gcv}
        except PolyteachError:
            values, caption = np.full(GRID, np.nan), "Too few rows lie between these knots."
            readouts = dict.fromkeys(["Coefficients", "RSS", "GCV"], np.nan)
        if exact is not None:
            readouts["Distance from the truth"] = np.sqrt(np.mean((values - exact) ** 2))
        if len(chosen) < 3:
            caption += " Knots in the same place count as one."
        return values, View(readouts, caption + note)

    def update(first: float, second: float, third: float, degree: int) -> View:
        values, view = fitted(frozenset([first, second, third]), degree)
        curve.set_data(across, values)
        for line, knot in zip(lines, [first, second, third], strict=True):
            if line.get_xdata()[0] != at[knot]:  # what is drawn already stays
                line.set_xdata([at[knot]] * 2)
        return view

    def slider(number: int) -> Slider:
        """Knot 1, 2 or 3, which starts near that many quarters of the way along."""
        start = offered[np.abs(offered - low - number * (high - low) / 4).argmin()]
        step = np.diff(offered).min() / 10
        return Slider(
            offered, f"Knot {number}", value=start, format=lambda v: predictor.format(v, step)
        )

    return Explorer(
        figure,
        update,
        alt=f"A regression spline through {rows.response}, with a line at each of three knots",
        first=slider(1),
        second=slider(2),
        third=slider(3),
        degree=Choice(PIECES, "Pieces", value=3),
    )


def _places(rows: Data, given: NewValues | None) -> np.ndarray:
    """The encoded values that a knot can take: those given, or round ones."""
    low, high = rows.ranges[:, 0]
    if given is None:
        ticks = np.asarray(MaxNLocator(10).tick_values(low, high))
        return ticks[(low < ticks) & (ticks < high)]
    places = np.unique(rows.encode(given))
    if not (3 <= len(places) <= MOST_PLACES and low < places[0] and places[-1] < high):
        name = rows.predictors[0].name
        raise PolyteachError(
            f"Give from 3 to {MOST_PLACES} places, all between the least and greatest {name}."
        )
    return places
