"""Draw sample after sample, and count the intervals that hold the truth."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polyteach.analysis.degree import criteria
from polyteach.analysis.simulation.coverage import coverage as count_coverage
from polyteach.analysis.simulation.scenario import read_scenario
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Predictors, Table
from polyteach.plots import style
from polyteach.plots.variables import label_x, positions
from polyteach.widgets import Choice, Explorer, Slider, Steps, View, follow
from polyteach.widgets.explore._degrees import degrees_offered

SAMPLES, GRID, STOPS = 40, 61, 3
MOST_POINTS = 200
MOST_ROWS, MOST_DRAWS = 20_000, 4_000_000  # in a sample, and in all the samples of one degree
BARS: dict[str, Any] = {"solid_capstyle": "butt", "zorder": 2}


def gentle_bend(x: np.ndarray) -> np.ndarray:
    return x + x**2


def usual_degree(truth: Any) -> int:
    return max(truth.degree, 1) if isinstance(truth, Fit) else 2


@one_thread()
def coverage(
    truth: Callable[..., ArrayLike] | Fit | None = None,
    x: Predictors | int | None = None,
    sigma: float | Callable[..., ArrayLike] | None = None,
    *,
    data: Table | None = None,
    degrees: Sequence[int | str] | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Explorer:
    """Step through samples from a known truth, with the degree fixed or chosen by a rule.

    Parameters
    ----------
    truth : callable or Fit, optional
        The true curve, x + x² by default. A fit brings its own x and noise.
    x : int, array-like, str or DataFrame, optional
        Where y is observed, or a number of evenly spaced rows (30 on [0, 1] by default).
    sigma : float or callable, optional
        The noise's standard deviation (0.3 by default), or a function of x that gives it.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    degrees : Sequence[int or str], optional
        The degrees, and the rules such as "bic", on offer.
    level : float, default 0.95
        The share of the time that an interval should hold the truth.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Explorer
        With the traits `degree`, `x0` and `sample`.

    Examples
    --------
    >>> coverage(np.exp, 20, 0.1, degrees=[3, "bic"]).degree
    3
    """
    scenario = read_scenario(gentle_bend if truth is None else truth, x, sigma, data=data)
    scenario, note = scenario.thinned(MOST_ROWS)
    usual = usual_degree(truth)
    scenario.data.single("This explorer")
    fits, opening = degrees_offered(scenario.data, None, None, usual=(usual, max(usual, 6)))
    if degrees is None:
        degrees = [*sorted({1, opening, fits.top}), "aic", "bic"]
    scenario, (predictor,) = scenario.judged_on(GRID), scenario.data.predictors
    offered = np.ravel(np.array(degrees, dtype=object)).tolist()
    runs = min(scenario.runs(None), MOST_DRAWS // scenario.data.n)
    simulated = partial(count_coverage, scenario, level=level, runs=runs, seed=seed)
    results = {degree: simulated(degree=degree) for degree in offered}
    long_run = {d: result.pointwise.confidence.to_numpy() for d, result in results.items()}
    shown = style.thin(scenario.data.x[:, 0], most=MOST_POINTS)
    samples = np.vstack([y[:, shown] for y in scenario.samples(SAMPLES, seed)])
    true, across = scenario.truth(scenario.at), positions(predictor, scenario.at[:, 0])
    observed, stride = positions(predictor, scenario.data.x[shown, 0]), (GRID - 1) // (STOPS - 1)
    stops, numbers = scenario.at[::stride, 0].tolist(), np.arange(1, SAMPLES + 1)
    names = [predictor.format(stop, (stops[1] - stops[0]) / 10) for stop in stops]

    figure, (left, right) = style.figure(1, 2)
    points = left.scatter(observed, samples[0], **style.POINTS)
    left.plot(across, true, **style.TRUTH_LINE, label="Truth")
    (curve,) = left.plot([], [], **style.FIT_LINE, label="Fit")
    band = left.fill_between([], [], **style.CONFIDENCE_BAND, label=f"{100 * level:g}% confidence")
    (interval,) = left.plot([], [], linewidth=4, solid_capstyle="butt", zorder=4)
    left.update_datalim([(across[0], samples.min()), (across[0], samples.max())])
    left.autoscale()
    label_x(left, predictor)
    style.label(left, y=scenario.data.response, title="One sample")
    (hits,) = right.plot([], [], color=style.FIT, linewidth=2.2, **BARS)
    (misses,) = right.plot(
        [], [], color=style.HIGHLIGHT, linewidth=3.2, label="Misses the truth", **BARS
    )
    right.axhline(0, **style.TRUTH_LINE)
    cursor = right.axvline(1, color=style.MUTED, linewidth=8, alpha=0.3, zorder=1)
    ends = [abs(r.first.curves - true) + r.first.confidence for r in results.values()]
    reach = np.quantile(np.array(ends)[:, :SAMPLES, ::stride], 0.99)
    right.set(xlim=(0, SAMPLES + 1), ylim=(-reach, reach))
    style.label(right, "Sample", "Interval minus the truth", f"{SAMPLES} samples' intervals at x₀")
    style.legend(figure)
    drawn: dict[str, Any] = {}

    def update(degree: Any, sample: int, x0: float) -> View:
        result, run, i = results[degree], sample - 1, stops.index(x0) * stride
        curves, halves = result.first.curves[:SAMPLES], result.first.confidence[:SAMPLES]
        held = np.abs(curves[:, i] - true[i]) <= halves[:, i]
        if drawn.get("sample") != (degree, sample):
            drawn["sample"] = degree, sample
            points.set_offsets(np.c_[observed, samples[run]])
            curve.set_data(across, curves[run])
            follow(band, across, curves[run] - halves[run], curves[run] + halves[run])
            cursor.set_xdata([sample] * 2)
        # Each interval is its two ends and a gap, so that one line draws them all.
        bounds = curves[:, i, None] + np.outer(halves[:, i], [-1, 1, np.nan])
        for line, chosen in [(hits, held), (misses, ~held)]:
            line.set_data(numbers[chosen].repeat(3), bounds[chosen].ravel() - true[i])
        interval.set_data([across[i]] * 2, bounds[run, :2])
        interval.set_color(style.FIT if held[run] else style.HIGHLIGHT)
        return View(
            {
                f"Held at x₀, of these {SAMPLES}": held.sum(),
                f"Held at x₀, of {len(result.degrees):,}": f"{long_run[degree][i]:.1%}",
                "Held at every x at once": f"{result.whole_curve:.1%}",
            },
            f"Sample {sample} is fitted with degree {result.degrees[run]}. Its interval at x₀ "
            f"{'holds' if held[run] else 'misses'} the truth.{note}",
        )

    return Explorer(
        figure,
        update,
        alt="One sample's fit and band around the true curve, beside many samples' intervals",
        degree=Choice(offered, value=opening if opening in offered else None, format=_describe),
        sample=Steps(numbers),
        x0=Slider(stops, "x₀", value=stops[STOPS // 2], format=lambda v: names[stops.index(v)]),
    )


def _describe(degree: Any) -> str:
    return f"by {criteria.NAMES[degree.lower()]}" if isinstance(degree, str) else str(degree)
