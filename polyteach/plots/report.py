"""The pictures of a report, each a whole figure with its legend above."""

from typing import Any

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyteach.analysis.choice.choice import ModelChoice
from polyteach.analysis.shape.curves import group_curves
from polyteach.analysis.shape.surfaces import Surface
from polyteach.core.formatting import rounded
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification.variables import Predictor
from polyteach.plots import style
from polyteach.plots.contours import plot_contour
from polyteach.plots.curves import curve_grid, curves_shown, draw_curves
from polyteach.plots.variables import (
    draw_points,
    label_x,
    label_y,
    points_label,
    positions,
    response_name,
)

MOST_POINTS = 1200
RIVAL: dict[str, Any] = {"color": style.HIGHLIGHT, "lw": 1.3, "linestyle": "--", "zorder": 2.8}
SET_ASIDE: dict[str, Any] = {"color": style.HIGHLIGHT, "ms": 8, "zorder": 5, "clip_on": False}


def curve_figure(model: ModelChoice, level: float, bands: list[str], plain: bool) -> Figure:
    """The data and the chosen curve with its `bands`, and the `plain` fit beside it."""
    figure, ax = style.figure(size=(7.2, 3.9))
    draw_curves(ax, curves_shown(model), bands, level)
    ax.set_ylim(ax.get_ylim())  # the plain fit may swing far beyond the data
    if plain:
        _draw_rival(ax, model.plain, f"Plain least squares, degree {model.plain.degree}")
    _mark_set_aside(ax, model)
    style.legend(figure)
    return figure


def outlier_figure(model: ModelChoice) -> Figure:
    """The fits without and with the rows that were set aside, on axes that take them in."""
    rows = "the row" + "s" * (len(model.set_aside) > 1)
    figure, ax = style.figure(size=(7.2, 3.2))
    draw_curves(ax, curves_shown(model), (), 0.95)
    if len(ax.lines) == 1:
        ax.lines[0].set_label(f"Without {rows}")
    for error, x in zip(model.set_aside, _places_set_aside(model), strict=True):
        if all(
            s == "linear" or z > 0
            for s, z in [(ax.get_xscale(), x), (ax.get_yscale(), error.value)]
        ):
            ax.update_datalim([(x, error.value)])
    ax.autoscale_view()
    if model.with_outlier:
        _draw_rival(ax, model.with_outlier, f"With {rows}")
    _mark_set_aside(ax, model)
    style.legend(figure)
    return figure


def _draw_rival(ax: Axes, fit: Fit, name: str) -> None:
    ax.set_xlim(ax.get_xlim())
    for curve in group_curves(fit, "A plot")[: len(style.CATEGORIES)]:
        grid = curve_grid(curve)
        if ax.get_xscale() == "log" and curve.predictor.scale == "linear":
            grid = np.geomspace(grid[0], grid[-1], len(grid))
        heights = curve.predict(grid)
        if ax.get_yscale() == "log":
            heights = np.where(heights > 0, heights, np.nan)
        ax.plot(positions(curve.predictor, grid), heights, **RIVAL, label=name)


def _mark_set_aside(ax: Axes, model: ModelChoice) -> None:
    """A cross on each row; or if it is off the picture, an arrow at the edge."""
    (low, high), (left, right) = ax.set_ylim(ax.get_ylim()), ax.get_xlim()
    for error, x in zip(model.set_aside, _places_set_aside(model), strict=True):
        near = np.clip(x, left - (right - left) / 4, right + (right - left) / 4)
        marker = "^" if error.value > high else "v" if error.value < low else "X"
        marker = ">" if x > near else "<" if x < near else marker
        name = f"Row {error.row}, set aside ({rounded(error.value)})"
        ax.plot(near, np.clip(error.value, low, high), marker, **SET_ASIDE, label=name)
        left, right = ax.set_xlim(min(left, near), max(right, near))


def _places_set_aside(model: ModelChoice) -> list[float]:
    rows, v = model.rows, model.rows.numeric[0]
    at = [np.argmax(rows.rows == error.row) for error in model.set_aside]
    return np.atleast_1d(positions(rows.predictors[v], rows.x[at, v])).tolist() if at else []


def means_figure(fit: Fit, means: Any, level: float) -> Figure:
    """Where there are only groups: each one's rows, and its mean with an interval."""
    figure, ax = style.figure(size=(7.2, 3.4))
    data, places = fit.data, np.arange(len(means))
    cells = np.unique(data.cells, return_inverse=True)[1]
    spread = np.random.default_rng(0).uniform(-0.12, 0.12, data.n)
    across = Predictor(", ".join(data.names[v] for v in data.groups), levels=tuple(means.index))
    _dots(ax, across, cells + spread, data.own_y, named=True)
    ax.vlines(
        places + 0.25,
        means.lower,
        means.upper,
        color=style.FIT,
        label=f"{100 * level:g}% confidence",
    )
    ax.plot(places + 0.25, means.fit, "o", color=style.FIT, label="Fit")
    label_y(ax, data)
    style.legend(figure)
    return figure


def surface_figure(surface: Surface) -> Figure:
    """Contours beside observed against fitted; or, for a flat fit, y against two predictors."""
    fit, data = surface.fit, surface.fit.data
    figure, panels = style.figure(
        1, 2, size=(8.4, 3.7), width_ratios=[1 + 0.15 * bool(fit.degree), 1]
    )
    figure.set_layout_engine("constrained", wspace=0.08)
    fitted = fit.fitted
    if fit.degree:
        plot_contour(surface, panels[0])
        _dots(panels[1], Predictor(f"Fitted {data.response}"), fitted, data.own_y)
        ends = [fitted.min(), fitted.max()]
        panels[1].plot(ends, ends, **style.FIT_LINE | {"linewidth": 1.2}, label="Observed = fitted")
        style.label(panels[1], y=f"Observed {data.response}")
    else:
        for ax, v in zip(panels, data.numeric, strict=False):
            draw_points(ax, data.only([v]))
            ax.axhline(fitted.mean(), **style.FIT_LINE, label="Fit")
    style.legend(figure)
    return figure


def residual_figure(fit: Fit, normal: bool) -> Figure:
    """The residuals across the data and, if the noise should be `normal`, their shape."""
    ratios = [1.5, 1][: 1 + normal]
    figure, panels = style.figure(
        1, len(ratios), size=(8.2 if normal else 7.2, 2.9), width_ratios=ratios
    )
    figure.set_layout_engine("constrained", wspace=0.05)
    data, residuals, left = fit.data, fit.solution.weighted_residuals, figure.axes[0]
    if len(data.numeric) <= 1 or not fit.degree:
        v = (data.numeric or [0])[0]
        _residuals(left, fit, data.predictors[v], data.x[:, v])
    else:
        _residuals(left, fit, Predictor(f"Fitted: {response_name(data)}"), fit.fitted)
    left.set_ylim(np.array([-1.1, 1.1]) * np.abs(residuals).max())
    if not normal:
        return figure

    # Of many rows, ranks that are evenly spaced on the normal scale, so the tails show.
    edge, right = scipy.special.ndtri(0.5 / fit.n), panels[1]
    spaced = np.unique((scipy.special.ndtr(np.linspace(edge, -edge, 250)) * fit.n).astype(int))
    ranks = np.arange(fit.n) if fit.n <= 250 else spaced
    expected = scipy.special.ndtri((ranks + 0.5) / fit.n)
    right.scatter(expected, np.sort(fit.standardized_residuals)[ranks], **style.POINTS | {"s": 12})
    right.plot([edge, -edge], [edge, -edge], **style.FIT_LINE | {"linewidth": 1.2})
    style.label(right, "Expected of normal noise", "Standardised residual")
    return figure


def order_figure(fit: Fit) -> Figure:
    """The residuals in the order of the rows."""
    figure, ax = style.figure(size=(7.2, 2.2))
    _residuals(ax, fit, Predictor("Position among the rows used"), np.arange(1.0, fit.n + 1))
    return figure


def result_figure(result: Result, **options: Any) -> Figure:
    """A result's own plot, with its legend moved above."""
    figure, ax = style.figure(size=(7.2, 3.4))
    if legend := result.plot(ax, **options).get_legend():
        legend.remove()
        style.legend(figure)
    return figure


def _residuals(ax: Axes, fit: Fit, predictor: Predictor, x: np.ndarray) -> None:
    _dots(ax, predictor, x, fit.solution.weighted_residuals)
    ax.axhline(0, **style.FIT_LINE | {"linewidth": 1.2})
    name = "Residual" if fit.solution.data.weights is None else "Weighted residual"
    y = fit.data.spec.response
    style.label(ax, y=name if y.scale == "linear" else f"{name} of {y.symbol}")


def _dots(
    ax: Axes, predictor: Predictor, x: np.ndarray, y: np.ndarray, named: bool = False
) -> None:
    rows = style.thin(x, y, most=MOST_POINTS)
    look: dict[str, Any] = style.POINTS | {
        "s": 22 if len(rows) < 60 else 14 if len(rows) < 400 else 7
    }
    name = points_label(len(rows), len(x)) if named else None
    ax.scatter(positions(predictor, x[rows]), y[rows], **look, label=name)
    label_x(ax, predictor)
