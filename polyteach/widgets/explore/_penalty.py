"""Turn up a penalty, and watch a wild polynomial calm down."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polyteach.analysis.degree.candidates import solve_highest
from polyteach.analysis.given import read_rows, require_plain
from polyteach.analysis.simulation.scenario import read_scenario
from polyteach.analysis.smoothing.ridge import curvature_penalty, ridge
from polyteach.analysis.smoothing.spline import spline
from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Column, Predictors, Table
from polyteach.plots import style
from polyteach.plots.extrapolation import frame
from polyteach.plots.smoothers import EDF
from polyteach.plots.variables import draw_points, positions
from polyteach.widgets import Choice, Explorer, Slider, View, follow
from polyteach.widgets.explore._absorption import measurements, peak

USUAL_DEGREE, STEPS = 18, 33
KINDS = {"Powers": "powers", "Legendre": "legendre", "Curvature": "curvature", "Spline": "spline"}
MEANINGS = {
    "powers": "Degree {}, penalising the squared coefficients of z, z², …, with x scaled to ±1.",
    "legendre": "Degree {}, penalising the squared coefficients of the Legendre polynomials.",
    "curvature": "Degree {}, penalising its curvature, ∫ f″², which is the same in every basis.",
    "spline": "Any smooth curve, penalising its curvature, ∫ f″².",
}


@one_thread()
def penalty(
    x: Predictors | Fit | None = None,
    y: Column | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    degree: int | None = None,
    truth: Callable[..., ArrayLike] | None = None,
) -> Explorer:
    """Raise four kinds of penalty, and watch the curve and its GCV score.

    Each kind has its own scale of λ, so the slider sets the effective degrees of freedom that the
    penalty leaves.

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
    degree : int, optional
        The degree of the penalised polynomials: 18, or as much as the rows allow.
    truth : callable, optional
        The true curve, if it is known.

    Returns
    -------
    Explorer
        With the traits `edf` and `kind`.

    Examples
    --------
    >>> penalty().edf
    17.4
    """
    if x is None and y is None and data is None:
        x, y, data, truth = "time", "signal", measurements(), peak
    rows = require_plain(read_rows(x, y, data, weights), "This explorer")
    degree = _degree(rows, degree)
    fits = {
        "powers": ridge(rows, degree=degree),
        "legendre": ridge(rows, degree=degree, basis="legendre"),
        "curvature": curvature_penalty(rows, degree=degree),
        "spline": spline(rows),
    }
    steps = np.unique(np.linspace(2, degree + 1, STEPS).round(1))[::-1].tolist()
    grid = np.linspace(rows.ranges[0], rows.ranges[1], 240)
    across = positions(rows.predictors[0], grid[:, 0])
    penalties = {k: fit.shrinkage.with_edf(np.array(steps)) for k, fit in fits.items()}
    curves = {k: fit.shapes(fit.shrinkage.shrunk(penalties[k]).T, grid) for k, fit in fits.items()}
    scores = {k: fit.shrinkage.gcv(penalties[k]) for k, fit in fits.items()}

    figure, (left, right) = style.figure(1, 2, width_ratios=[1.6, 1])
    draw_points(left, rows)
    exact = None if truth is None else read_scenario(truth, rows, None).truth(grid)
    if exact is not None:
        left.plot(across, exact, **style.TRUTH_LINE, label="Truth")
    (curve,) = left.plot([], [], **style.FIT_LINE, label="Penalised fit")
    frame(left, rows.y)
    for i, score in enumerate(scores.values()):
        right.plot(steps, score, **style.GUIDE_LINE, label=None if i else "Other penalties")
    (chosen,) = right.plot([], [], **style.FIT_LINE)
    (marker,) = right.plot([], [], "o", color=style.INK, zorder=4)
    best = np.min([*scores.values()])
    right.set_ylim(0, min(1.05 * np.max([*scores.values()]), 8 * best) or 1)
    right.invert_xaxis()  # so that the marker moves with the slider
    style.label(right, EDF, "GCV")
    style.legend(figure)

    def update(edf: float, kind: str) -> View:
        step, fit = steps.index(edf), fits[kind]
        values, score = curves[kind][:, step], scores[kind]
        follow(curve, across, values)
        follow(chosen, steps, score)
        follow(marker, edf, score[step])
        rss = fit.shrinkage.rss(penalties[kind][step])
        size = f"{penalties[kind][step]:.3g}".replace("inf", "∞")
        readouts = {"Penalty λ": size, "RSS": rss, "GCV": score[step]}
        if exact is not None:
            readouts["Distance from the truth"] = np.sqrt(np.mean((values - exact) ** 2))
        return View(readouts, f"{MEANINGS[kind].format(degree)} GCV chooses {fit.edf:.1f} edf.")

    return Explorer(
        figure,
        update,
        alt=f"A penalised curve through {rows.response}, beside its GCV score for every penalty",
        edf=Slider(steps, "Penalty", value=steps[len(steps) // 10], format="leaves {:.1f} edf"),
        kind=Choice(KINDS, "Kind"),
    )


def _degree(rows: Data, given: Any) -> int:
    rows.single("This explorer")
    wanted = USUAL_DEGREE if given is None else whole_number(given, "degree", least=2)
    highest = len(solve_highest(rows, wanted, df_resid=1).r) - 1
    if highest < (2 if given is None else wanted):
        raise PolyteachError(
            f"With a residual degree of freedom left, these data allow only degree {highest}. "
            "The explorer needs degree 2 or more, and no more than that limit."
        )
    return highest
