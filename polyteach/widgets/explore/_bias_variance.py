"""A cloud of fits to fresh samples, beside the split of their error."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from polyteach.analysis.degree.candidates import candidates
from polyteach.analysis.simulation.bias_variance import BiasVariance
from polyteach.analysis.simulation.scenario import Scenario, like, read_scenario
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Predictors, Table
from polyteach.plots import style
from polyteach.plots.bias_variance import PARTS, draw_split
from polyteach.plots.variables import label_x, positions
from polyteach.widgets import Explorer, Slider, View
from polyteach.widgets.explore._degrees import degrees_offered

FITS, MOST_POINTS = 16, 300
SIZES, NOISES = (0.5, 1, 3, 10), (1 / 3, 1, 2)  # as multiples of those given
MOST_ROWS = 100_000  # in a sample


@one_thread()
def bias_variance(
    truth: Callable[..., ArrayLike] | Fit | None = None,
    x: Predictors | int | None = None,
    sigma: float | Callable[..., ArrayLike] | None = None,
    *,
    data: Table | None = None,
    degree: int | None = None,
    max_degree: int | None = None,
    seed: int = 0,
) -> Explorer:
    """Move the degree, the number of rows and the noise, and watch bias and variance trade.

    Parameters
    ----------
    truth : callable or Fit, optional
        The true curve, sin 2πx by default. A fit brings its own x and noise.
    x : int, array-like, str or DataFrame, optional
        Where y is observed, or a number of evenly spaced rows (30 on [0, 1] by default).
    sigma : float or callable, optional
        The noise's standard deviation (0.3 by default), or a function of x that gives it.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    degree : int, optional
        The degree at which it opens, 1 by default.
    max_degree : int, optional
        The highest degree on the slider, 10 by default.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Explorer
        With the traits `degree`, `rows` and `noise`, the root mean square of the noise's standard
        deviation.

    Examples
    --------
    >>> bias_variance(np.exp, 20, 0.1, max_degree=4).rows
    20
    """
    scenario, note = read_scenario(truth, x, sigma, data=data).thinned(MOST_ROWS)
    scenario.data.single("This explorer")
    fits, degree = degrees_offered(scenario.data, degree, max_degree, usual=(1, 10), least=0)
    n, top, (predictor,) = scenario.data.n, fits.top, scenario.data.predictors
    typical = float(np.sqrt(np.mean(scenario.noise**2)))
    splits, clouds = {}, {}
    for rows in sorted({max(round(n * f), top + 2) for f in SIZES if n * f <= MOST_ROWS}):
        resized = scenario if rows == n else scenario.on(like(scenario.data, rows))
        if (fits := candidates(resized.data, top)).top < top:
            continue
        shown = style.thin(resized.data.x[:, 0], most=MOST_POINTS)
        for factor in NOISES:
            split = splits[rows, typical * factor] = BiasVariance(
                _noisier(resized, factor), fits, seed=seed
            )
            y, curves = split.sample_fits(FITS)
            sample = np.c_[positions(predictor, resized.data.x[shown, 0]), y[0, shown]]
            clouds[rows, typical * factor] = sample, curves, split.mean_fits
    across = positions(predictor, scenario.at[:, 0])

    figure, (left, right) = style.figure(1, 2, size=(8.6, 3.9))
    points = left.scatter([], [], **style.POINTS | {"s": 10, "alpha": 0.5})
    cloud = LineCollection([], colors=style.CONFIDENCE, linewidths=0.9, alpha=0.7, zorder=1.8)
    left.add_collection(cloud)
    (mean,) = left.plot([], [], **style.FIT_LINE, label="Mean fit")
    true = scenario.truth(scenario.at)
    left.plot(across, true, **style.TRUTH_LINE | {"zorder": 4}, label="Truth")
    left.set_ylim(true.min() - 4 * typical, true.max() + 4 * typical)
    label_x(left, predictor)
    style.label(left, y=scenario.data.response, title=f"{FITS} fits, and one fit's sample")
    tables = {key: split.exact.to_dict("list") for key, split in splits.items()}
    lines = draw_split(right, splits[n, typical].exact)
    least = min(min(table["variance"]) for table in tables.values())
    right.set_ylim(least, 2 * max(max(table["test"]) for table in tables.values()))
    right.minorticks_off()  # over so many decades they are clutter, and slow to lay out
    cursor = right.axvline(degree, color=style.MUTED, linewidth=8, alpha=0.3, zorder=1)
    (best,) = right.plot([], [], "o", color=style.INK, label="Best degree")
    style.label(right, title="Averaged over all samples")
    style.legend(figure)

    def update(degree: int, rows: int, noise: float) -> View:
        table, (sample, curves, means) = tables[rows, noise], clouds[rows, noise]
        points.set_offsets(sample)
        cloud.set_segments([np.column_stack([across, fit]) for fit in curves[degree]])
        mean.set_data(across, means[degree])
        for part, line in lines.items():
            line.set_ydata(table[part])
        winner = int(np.argmin(table["test"]))
        best.set_data([winner], [table["test"][winner]])
        cursor.set_xdata([degree] * 2)
        larger = "Bias²" if table["bias2"][degree] > table["variance"][degree] else "Variance"
        parts = ("bias2", "variance", "noise", "test", "training")
        return View(
            {PARTS[part]["label"]: f"{table[part][degree]:.3g}" for part in parts},
            f"{larger} is the larger part of this degree's avoidable error. With these rows and "
            f"this noise, degree {winner} has the least test error.{note}",
        )

    return Explorer(
        figure,
        update,
        alt="Fits to many samples around the true curve, beside bias, variance and error by degree",
        degree=Slider(range(top + 1), value=degree),
        rows=Slider(sorted({rows for rows, _ in splits}), value=n),
        noise=Slider([typical * f for f in NOISES], "Noise σ", value=typical, format="{:.2g}"),
    )


def _noisier(scenario: Scenario, factor: float) -> Scenario:
    return replace(scenario, sigma=lambda x: factor * scenario.sigma(x))
