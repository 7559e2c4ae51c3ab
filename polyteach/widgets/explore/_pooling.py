"""Slide the groups onto one centre, and watch the pooled line turn."""

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import rounded
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.typing import Column, Predictors, Table
from polyteach.data.biology import penguins
from polyteach.plots import style
from polyteach.plots.curves import group_looks
from polyteach.plots.variables import label_x, label_y, positions
from polyteach.widgets import Explorer, Slider, View, follow
from polyteach.widgets.explore._groups import lines_by_group, sample_of

SHARES = [k / 10 for k in range(11)]


@one_thread()
def pooling(
    x: Predictors | Fit | None = None, y: Column | None = None, *, data: Table | None = None
) -> Explorer:
    """Remove the distances between the groups' centres, and see what is left of a pooled trend.

    With all the distance removed, the pooled line has the slope of the parallel lines.

    Parameters
    ----------
    x : list of str, DataFrame or Fit, optional
        One numeric predictor and a column of up to eight groups. By default, the bill lengths
        and species of `pt.datasets.penguins()`. For groups coded as numbers, give a fit.
    y : array-like or str, optional
        The response, or its name in `data`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.

    Returns
    -------
    Explorer
        With the trait `removed`, a share from 0 to 1.

    Examples
    --------
    >>> pooling().removed
    0.0
    """
    if x is None and y is None and data is None:
        x, y, data = ["bill_length", "species"], "bill_depth", penguins()
    lines = lines_by_group(x, y, data)
    rows, predictor = lines[0].model.data, lines[0].predictor
    if rows.blocks:
        raise PolyteachError("This explorer moves groups only. Leave out the blocks.")
    points = np.c_[rows.x[:, lines[0].along], rows.y]
    weights = np.ones(rows.n) if rows.weights is None else rows.weights
    middle, centres = np.average(points, axis=0, weights=weights), np.empty_like(points)
    for line in lines:
        members = line.members
        centres[members] = np.average(points[members], axis=0, weights=weights[members])
    samples = [sample_of(line, len(lines)) for line in lines]

    def slope(offsets: np.ndarray) -> float:
        """Of the least-squares line through points whose mean is zero."""
        dx, dy = offsets.T
        return float((weights * dx) @ dy / ((weights * dx) @ dx))

    def drawn(places: np.ndarray) -> np.ndarray:
        return np.c_[positions(predictor, places[:, 0]), rows.spec.to_response(places[:, 1])]

    def segment(t: np.ndarray, through: np.ndarray, rise: float) -> np.ndarray:
        t = np.linspace(t.min(), t.max(), 20)
        return drawn(np.c_[t, through[1] + rise * (t - through[0])]).T

    within = slope(points - centres)
    figure, ax = style.figure()
    marks = []
    for line, shown, look in zip(lines, samples, group_looks(len(lines)), strict=True):
        faint = style.POINTS | look | {"alpha": 0.45}
        dots = ax.scatter(*drawn(points[shown]).T, **faint, label=line.name)
        marks.append((dots, ax.plot([], [], **style.FIT_LINE | {"color": look["color"]})[0]))
    (pooled,) = ax.plot([], [], color=style.INK, lw=2.4, ls="--", zorder=4, label="Pooled line")
    ax.update_datalim(drawn(points - centres + middle))
    label_x(ax, predictor)
    label_y(ax, rows)
    ax.autoscale()
    style.legend(figure)

    def update(removed: float) -> View:
        shift = removed * (middle - centres)
        moved = points + shift
        for line, shown, (dots, own) in zip(lines, samples, marks, strict=True):
            dots.set_offsets(drawn(moved[shown]))
            follow(own, *segment(moved[line.members, 0], (centres + shift)[shown[0]], within))
        overall = slope(moved - middle)
        follow(pooled, *segment(moved[:, 0], middle, overall))
        caption = {
            0.0: "These are the data as measured. The solid lines share one slope.",
            1.0: "The groups now have one centre. Only the differences within them are left.",
        }.get(removed, "Each group has moved as a whole, so nothing within a group has changed.")
        slopes = {"Pooled slope": overall, "Slope within the groups": within}
        return View({name: rounded(value, digits=3) for name, value in slopes.items()}, caption)

    return Explorer(
        figure,
        update,
        alt=f"{rows.response} against {predictor.name}, with a line through each group and a "
        "dashed line through all the rows",
        removed=Slider(SHARES, "Distance removed", format="{:.0%}"),
    )
