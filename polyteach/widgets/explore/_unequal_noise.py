"""Let the noise grow along x, and see which intervals keep their promise."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from polyteach.analysis.simulation.coverage import coverage
from polyteach.analysis.simulation.scenario import Scenario, read_scenario
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Predictors, Table
from polyteach.plots import style
from polyteach.plots.coverage import draw_coverage
from polyteach.plots.variables import label_x, positions
from polyteach.widgets import Choice, Explorer, Slider, View, follow
from polyteach.widgets.explore._coverage import MOST_POINTS, gentle_bend, usual_degree
from polyteach.widgets.explore._degrees import degrees_offered

RATIOS = (1, 2, 4, 8, 16)
ROWS, GRID = 60, 41
MOST_ROWS = 500  # so that each state can still have thousands of samples
METHODS = {
    "classical": "Classical errors assume one noise level, so they use the average everywhere.",
    "HC3": "HC3 repairs the confidence band. Its prediction band still uses the average noise.",
    "weighted": "With the true weights, 1/σ², both bands follow the noise.",
}


@one_thread()
def unequal_noise(
    truth: Callable[..., ArrayLike] | Fit | None = None,
    x: Predictors | int | None = None,
    sigma: float | Callable[..., ArrayLike] | None = None,
    *,
    data: Table | None = None,
    degree: int | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Explorer:
    """Compare classical, HC3 and weighted intervals as the noise becomes unequal.

    The noise grows by the factor `ratio` from the lowest x to the highest, and keeps its mean
    variance. Of more than 500 rows, 500 with the same spread are simulated.

    Parameters
    ----------
    truth : callable or Fit, optional
        The true curve, x + x² by default. A fit brings its own x and noise.
    x : int, array-like, str or DataFrame, optional
        Where y is observed, or a number of evenly spaced rows (60 on [0, 1] by default).
    sigma : float or callable, optional
        The noise's standard deviation (0.3 by default), or a function of x that gives it.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    degree : int, optional
        The degree fitted: 2, or that of a fit.
    level : float, default 0.95
        The share of the time that an interval should hold the truth.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Explorer
        With the traits `ratio` and `errors`.

    Examples
    --------
    >>> unequal_noise(np.exp, 30, 0.1).errors
    'classical'
    """
    if truth is None:
        truth, x = gentle_bend, ROWS if x is None else x
    scenario, note = read_scenario(truth, x, sigma, data=data).thinned(MOST_ROWS)
    scenario.data.single("This explorer")
    _, degree = degrees_offered(scenario.data, degree, None, (usual_degree(truth),) * 2, least=0)
    scenario, (predictor,) = scenario.judged_on(GRID), scenario.data.predictors
    scenarios = {ratio: _tilted(scenario, ratio) for ratio in RATIOS}
    count = partial(coverage, degree=degree, level=level, seed=seed)
    results = {(r, e): count(scenarios[r], errors=e) for r in RATIOS for e in METHODS}
    shown = style.thin(scenario.data.x[:, 0], most=MOST_POINTS)
    samples = {ratio: next(scenarios[ratio].samples(1, seed))[0, shown] for ratio in RATIOS}
    across, observed = (
        positions(predictor, x[:, 0]) for x in (scenario.at, scenario.data.x[shown])
    )

    figure, (left, right) = style.figure(1, 2)
    points = left.scatter(observed, samples[1], **style.POINTS | {"s": 12})
    left.plot(across, scenario.truth(scenario.at), **style.TRUTH_LINE, label="Truth")
    (curve,) = left.plot([], [], color=style.FIT, linewidth=1.4, zorder=3)
    inner = left.fill_between([], [], **style.CONFIDENCE_BAND)
    outer = left.fill_between([], [], **style.PREDICTION_BAND)
    for result in results.values():
        for sign in (-1, 1):
            edge = result.first.curves[0] + sign * result.first.prediction[0]
            left.update_datalim(np.c_[across, edge])
    left.autoscale()
    label_x(left, predictor)
    style.label(left, y=scenario.data.response, title="One sample")
    lines = draw_coverage(right, min(results.values(), key=lambda r: r.table.lowest.min()))
    style.label(right, title=f"Over {len(result.degrees):,} samples")
    style.legend(figure)

    def update(ratio: int, errors: str) -> View:
        result = results[ratio, errors]
        _, fitted, confidence, prediction = (part[0] for part in result.first)
        points.set_offsets(np.c_[observed, samples[ratio]])
        curve.set_data(across, fitted)
        follow(inner, across, fitted - confidence, fitted + confidence)
        follow(outer, across, fitted - prediction, fitted + prediction)
        readouts = {}
        for kind, line in lines.items():
            shares = result.pointwise[kind]
            line.set_ydata(shares)
            readouts[f"{kind.title()} coverage"] = f"{shares.min():.0%} to {shares.max():.0%}"
        readouts["Mean confidence width"] = f"{result.pointwise.confidence_width.mean():.3g}"
        return View(readouts, METHODS[errors] + note)

    return Explorer(
        figure,
        update,
        alt="A sample whose noise grows along x with its bands, beside their coverage at each x",
        ratio=Slider(RATIOS, "Noise, right ÷ left", value=8, format="{}×"),
        errors=Choice(METHODS.keys()),
    )


def _tilted(scenario: Scenario, ratio: float) -> Scenario:
    low, high = scenario.data.ranges[:, 0]

    def tilted(x: np.ndarray) -> np.ndarray:
        return scenario.sigma(x) * ratio ** ((x[:, 0] - low) / (high - low))

    scale = np.linalg.norm(scenario.noise) / np.linalg.norm(tilted(scenario.data.x))
    return replace(scenario, sigma=lambda x: scale * tilted(x))
