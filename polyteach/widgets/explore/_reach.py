"""Drag one point under a global and a local fit, and see how far the change travels."""

import math

import numpy as np

from polyteach.analysis.given import read_rows, require_plain
from polyteach.analysis.smoothing.reach import FAR, comparisons
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Column, Predictors, Table
from polyteach.plots import style
from polyteach.plots.extrapolation import frame
from polyteach.plots.smoothers import LOOKS
from polyteach.plots.variables import label_x, positions
from polyteach.widgets import Choice, Drag, Explorer, Live, Slider, View, follow
from polyteach.widgets.explore._absorption import measurements

DEGREES, USUAL_DEGREE = (3, 5, 7, 9, 11, 13), 9
MOST_DRAGGED, GRID = 50, 110


@one_thread()
def reach(
    x: Predictors | Fit | None = None,
    y: Column | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
) -> Explorer:
    """Drag a point under a polynomial and an equally flexible spline or LOWESS.

    One point starts out raised, and the lower panel shows how each curve differs from its fit to
    the data as given. Up to 50 points can be dragged.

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

    Returns
    -------
    Explorer
        With the traits `degree`, `local` and `y`.

    Examples
    --------
    >>> reach().local
    'Smoothing spline'
    """
    if x is None and y is None and data is None:
        x, y, data = "time", "signal", measurements()
    rows = require_plain(read_rows(x, y, data, weights), "This explorer")
    values, (predictor, *_) = rows.single("This explorer"), rows.predictors
    distinct = len(np.unique(values))
    if distinct < 6:
        raise PolyteachError(
            f"This explorer needs 6 distinct values of {predictor.name}, but there are {distinct}."
        )
    degrees = [degree for degree in DEGREES if degree < distinct]
    compared = {d: found.fits for d, found in zip(degrees, comparisons(rows, degrees), strict=True)}
    names = [fit.name for fit in compared[degrees[0]][1:]]
    drawn, grid = (
        style.thin(values, rows.y, most=MOST_DRAGGED),
        np.linspace(rows.ranges[0], rows.ranges[1], GRID),
    )
    given, lift = rows.y[drawn], 0.9 * (np.ptp(rows.y) or 1)
    start = int(np.abs(values[drawn] - [0.2, 0.8] @ rows.ranges).argmin())
    digits = f".{3 - math.floor(math.log10(lift))}f" if 1e-4 < lift < 1e4 else ".2g"
    raised = given + lift * (np.arange(len(drawn)) == start)
    places, across = positions(predictor, values[drawn]), positions(predictor, grid[:, 0])
    moves = {fit: fit.kernel(grid, drawn) for fits in compared.values() for fit in fits}

    figure, (top, bottom) = style.figure(2, size=(6.8, 4.7), sharex=True, height_ratios=[1.2, 1])
    if len(drawn) < rows.n:
        rest = np.setdiff1d(style.thin(values, rows.y, most=600), drawn)
        faint = style.POINTS | {"s": 8, "alpha": 0.3, "label": "Fixed rows"}
        top.scatter(positions(predictor, values[rest]), rows.y[rest], **faint)
    points = top.scatter(places, raised, **style.POINTS, label="Data")
    stems = top.vlines(places, given, given, **style.GUIDE_LINE, linestyle=":")
    labelled = zip(["Polynomial", *names], LOOKS, strict=True)
    lines = [(top.plot([], [], **k, label=n)[0], bottom.plot([], [], **k)[0]) for n, k in labelled]
    bottom.axhline(0, **style.GUIDE_LINE)
    frame(top, rows.y)
    limit = 1.1 * lift * max(np.abs(move[:, start]).max() for move in moves.values())
    bottom.set_ylim(-0.6 * limit, limit)
    style.label(top, y=rows.response)
    style.label(bottom, y="Change in the curve")
    label_x(bottom, predictor)
    figure.align_ylabels()
    style.legend(figure)

    def update(degree: int, y: Live, local: str) -> View:
        follow(stems, places, given, y)
        readouts = {}
        for k, (fit, (curve, change)) in enumerate(zip(compared[degree], lines, strict=True)):
            shift, shown = moves[fit] @ (y - given), k == 0 or fit.name == local
            follow(curve, across, fit.evaluate(grid) + shift)
            follow(change, across, shift)
            curve.set_visible(shown)
            change.set_visible(shown)
            if shown:
                name = fit.name if k else "Polynomial"
                readouts[f"{name}, far left"] = f"{abs(shift[: int(FAR * GRID)]).max():{digits}}"
        return View(
            readouts,
            f"Both curves have about {degree + 1} effective degrees of freedom. The read-outs are "
            f"their largest changes in the first third of the range of {predictor.name}.",
        )

    return Explorer(
        figure,
        update,
        alt=f"A polynomial and a local fit to {rows.response}, above the change in each when "
        "points are moved",
        degree=Slider(list(compared), value=min(USUAL_DEGREE, max(compared))),
        local=Choice(names, "Local fit"),
        y=Drag(points, start=start),
    )
