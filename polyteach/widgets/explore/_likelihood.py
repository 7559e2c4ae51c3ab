"""Fit a logistic curve by hand, and watch its likelihood."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import prepare
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Column, Predictors, Table
from polyteach.data.events import shuttle
from polyteach.plots import style
from polyteach.widgets import Explorer, Slider, Toggle, View

STEEPNESS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40]) * 0.05
MOST_ROWS = 500


def likelihood(
    x: Predictors | Fit | None = None, y: Column | None = None, *, data: Table | None = None
) -> Explorer:
    """Set the midpoint and steepness of a logistic curve, and find the most likely one.

    Leaving out the rows where the outcomes overlap shows separation: the likelihood then has no
    maximum.

    Parameters
    ----------
    x : array-like, str or Fit, optional
        One numeric predictor, in at most 500 rows; `pt.datasets.shuttle()` by default.
    y : array-like or str, optional
        A yes/no response, or its name in `data`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.

    Returns
    -------
    Explorer
        With the traits `midpoint`, `steepness` (the size of the slope of the log odds) and
        `separated`.

    Examples
    --------
    >>> likelihood().separated
    False
    """
    if x is None and y is None and data is None:
        x, y, data = "temperature", "damage", shuttle()
    rows = prepare(x, y, data=data, family="binomial")
    along, outcome, predictor = rows.single("This explorer"), rows.y, rows.predictors[0]
    if rows.weights is not None or rows.n > MOST_ROWS or not np.ptp(outcome):
        raise PolyteachError(
            f"This explorer takes up to {MOST_ROWS} rows of one yes or no each, with both outcomes."
        )
    low, high = rows.ranges[:, 0]
    sign = 1 if along[outcome == 1].mean() >= along[outcome == 0].mean() else -1
    ticks = np.asarray(MaxNLocator(30, steps=[1, 2, 5, 10]).tick_values(low, high))
    midpoints = [float(f"{tick:.12g}") for tick in ticks]
    slopes = [float(f"{slope:.6g}") for slope in STEEPNESS / (ticks[1] - ticks[0])]
    grid = np.linspace(low - (high - low) / 15, high + (high - low) / 15, 120)
    kept = {False: np.ones(rows.n, bool), True: _separable(sign * along, outcome)}

    # The log of the probability given to each row's own outcome: by midpoint, slope and row.
    eta = sign * np.multiply.outer(along - ticks[:, None], slopes).transpose(0, 2, 1)
    logs = -np.logaddexp(0, (1 - 2 * outcome) * eta)
    totals = {separated: logs[..., used].sum(axis=2) for separated, used in kept.items()}

    figure, (left, right) = style.figure(1, 2, width_ratios=[1.5, 1])
    distinct, scatters = {}, {}
    for key, used in kept.items():
        places, repeats = np.unique(np.c_[along, outcome][used], axis=0, return_counts=True)
        sizes = 22 * repeats / max(repeats.max() / 4, 1)
        look = style.POINTS | {"alpha": 1, "zorder": 4, "s": sizes}
        distinct[key], scatters[key] = places.T, left.scatter(*places.T, **look)
        scatters[key].set_label("Rows (larger where several coincide)")
    (curve,) = left.plot([], [], **style.FIT_LINE, label="Your curve")
    (stems,) = left.plot([], [], color=style.HIGHLIGHT, linewidth=1, solid_capstyle="butt")
    stems.set_label("Probability given to the other outcome")
    left.set(xlim=grid[[0, -1]], ylim=(-0.06, 1.06))
    style.label(left, predictor.label, f"Probability of {rows.response}")
    (profile,) = right.plot(
        [], [], color=style.MUTED, linewidth=1.8, label="Log-likelihood at this midpoint"
    )
    (marker,) = right.plot([], [], "o", color=style.FIT)
    right.set(xlim=np.array([-0.04, 1.04]) * slopes[-1], ylim=(-1.1 * rows.n, 0.05 * rows.n))
    style.label(right, "Steepness", "Log-likelihood")
    style.legend(figure, columns=2)

    def update(midpoint: float, steepness: float, separated: bool) -> View:
        used, total = kept[separated], totals[separated]
        i, j = midpoints.index(midpoint), slopes.index(steepness)
        at_x, at_y = distinct[separated]
        for key, points in scatters.items():
            if points.get_visible() != (key == separated):
                points.set_visible(key == separated)
        at_rows, on_grid = (
            (1 + np.tanh(sign * steepness * (at - midpoint) / 2)) / 2 for at in (at_x, grid)
        )
        curve.set_data(grid, on_grid)
        # Each stem is its two ends and a gap, so that one line draws them all.
        stems.set_data(at_x.repeat(3), np.ravel([at_rows, at_y, at_y * np.nan], "F"))
        profile.set_data(slopes, total[i])
        marker.set_data([steepness], [total[i, j]])
        least = np.flatnonzero(used)[logs[i, j, used].argmin()]
        caption = (
            f"This curve is most surprised by {rows.response} = "
            f"{rows.spec.response.format(outcome[least])} at {predictor.label} = {along[least]:g}, "
            f"to which it gives the probability {np.exp(logs[i, j, least]):.2g}."
        )
        if (logs[i, -1, used] >= logs[i, 0, used]).all():
            caption = "No row is on the wrong side of this midpoint, so steeper is always better."
        elif total[i, j] == total.max():
            caption = "No other setting of the sliders has a higher likelihood."
        return View(
            {"Log-likelihood": f"{total[i, j]:.2f}".replace("-", "−"), "Rows": int(used.sum())},
            caption,
        )

    return Explorer(
        figure,
        update,
        alt=f"{rows.response} against {predictor.name} with a logistic curve, beside its "
        "log-likelihood against its steepness",
        midpoint=Slider(midpoints, value=midpoints[3 * len(midpoints) // 4]),
        steepness=Slider(slopes, value=slopes[2]),
        separated=Toggle("Leave out the rows that overlap"),
    )


def _separable(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The most rows that one threshold sorts correctly, with the ones above it."""
    right = (x >= np.unique(x)[1:, None]) == y
    return right[right.sum(axis=1).argmax()]
