"""The data with their fitted curve, or with a curve for each group."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from polyteach.analysis.shape.curves import GroupCurve, Predicts, group_curves
from polyteach.core.arguments import one_of
from polyteach.core.inference.support import wide_gaps
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.variables import Predictor
from polyteach.core.terms import YEAR
from polyteach.plots import style
from polyteach.plots.variables import draw_points, label_axis, label_x, positions, response_name

BANDS = {
    "both": ("prediction", "confidence"),
    "confidence": ("confidence",),
    "prediction": ("prediction",),
    "none": (),
}
MOST_NAMED = 30


def plot_curve(
    fit: Predicts,
    ax: Axes | None,
    bands: str | None = "confidence",
    level: float = 0.95,
    to: Any = None,
) -> Axes:
    """The data and each curve with its `bands`, continued `to` one or two values of x."""
    curves = curves_shown(fit)
    reach = () if to is None else fit.data.only(fit.data.numeric).encode(to)
    ax = draw_curves(ax, curves, BANDS[one_of(bands, "bands", BANDS)], level, reach)
    style.legend(ax)
    return ax


def curves_shown(fit: Predicts) -> tuple[GroupCurve, ...]:
    """A curve for each block too, if there are few enough to tell apart."""
    curves = group_curves(fit, "A plot of the curve", blocks=True)
    few = len(curves) <= len(style.CATEGORIES) or not fit.data.blocks
    return curves if few else group_curves(fit, "A plot of the curve")


def group_looks(count: int) -> list[dict[str, Any]]:
    """Groups differ in marker as well as in colour."""
    colours = style.CATEGORIES if count <= len(style.CATEGORIES) else style.sequence(count)
    pairs = zip(colours[:count], cycle("os^Dv"))
    return [{"color": colour, "marker": marker} for colour, marker in pairs]


def crowded(values: np.ndarray) -> bool:
    """Whether positive values span over two decades and crowd into the corner of a linear axis."""
    levels = np.unique(values[:: len(values) // 2000 + 1])
    low, middle, high = values.min(), np.median(levels), values.max()
    return bool(0 < 100 * low < high and middle - low < (high - low) / 10 and middle > 2 * low)


def wants_log_x(data: Data, reach: ArrayLike = ()) -> bool:
    """Whether x, though not fitted on a log scale, is better drawn on one, as dilutions are."""
    v = data.numeric[0]
    predictor = data.predictors[v]
    if predictor.scale == "log" or predictor.origin is not None or np.any(np.less_equal(reach, 0)):
        return False
    return crowded(positions(predictor, data.x[:, v]))


def use_log_axes(ax: Axes, data: Data) -> None:
    """Put x on a log axis, and y too if it is crowded. A band that reaches zero runs off."""
    label_x(ax, replace(data.predictors[data.numeric[0]], scale="log"))
    if data.spec.family != "binomial" and crowded(y := data.own_y):
        top = ax.get_ylim()[1]
        label_axis(ax, "y", Predictor(response_name(data), scale="log"))
        ax.set_ylim(y.min() / 3, max(top, 2 * y.max()))


def curve_grid(curve: GroupCurve, reach: ArrayLike = (), points: int = 400) -> np.ndarray:
    """Even steps over a group's data and as far as `reach`; closer, to follow a season."""
    ends = np.append(curve.ends, reach)
    if wants_log_x(curve.model.data, reach):
        return np.geomspace(ends.min(), ends.max(), points)
    waves = curve.model.data.spec.season * np.ptp(ends) / YEAR
    return np.linspace(ends.min(), ends.max(), int(np.clip(16 * waves, points, 10 * points)))


def draw_curves(
    ax: Axes | None,
    curves: Sequence[GroupCurve],
    bands: Sequence[str],
    level: float,
    reach: ArrayLike = (),
) -> Axes:
    """`reach` holds fitted numbers that the curves must run to. Beyond the data is shaded."""
    fit, predictor, grouped = curves[0].model, curves[0].predictor, len(curves) > 1
    data, name = fit.data, f"Degree {fit.degree}" if isinstance(fit, Fit) else "Fit"
    named = min(len(curves), MOST_NAMED)
    ax = style.axes(ax, size=(7.4, max(3.7, 0.23 * named + 1)) if grouped else None)
    if isinstance(fit, Fit) and not fit.df_resid:
        bands = ()
    if not grouped:
        draw_points(ax, data)
    for k, (curve, look) in enumerate(zip(curves, group_looks(len(curves)), strict=True)):
        grid, colour = curve_grid(curve, reach), {"color": look["color"]}
        across = positions(predictor, grid)
        if grouped:
            most = max(style.MOST_POINTS // len(curves), 50)
            draw_points(ax, data.take(curve.members), **look, most=most, label=None)
            name = f" {curve.name}" if curve.name.startswith("_") else curve.name
        line = style.FIT_LINE | colour | {"label": name if k < named else None}
        ax.plot(
            across, curve.predict(grid), **line | {"linewidth": 1.2} if data.spec.season else line
        )
        for kind in bands:
            band = style.PREDICTION_BAND if kind == "prediction" else style.CONFIDENCE_BAND
            band = band | colour | {"alpha": band["alpha"] / 2} if grouped else band
            label = None if grouped else f"{100 * level:g}% {kind}"
            ax.fill_between(across, *curve.band(grid, kind, level), **band, label=label)
    for kind in bands if grouped else ():
        depth = 0.15 if kind == "prediction" else 0.35
        ax.fill([], [], color=style.MUTED, alpha=depth, lw=0, label=f"{100 * level:g}% {kind}")
    if wants_log_x(data, reach):
        use_log_axes(ax, data)
    ends = data.ranges[:, curves[0].along]
    if np.ptp(whole := np.append(ends, reach)) > np.ptp(ends):
        ax.set_xlim(*positions(predictor, [whole.min(), whole.max()]))
        style.shade_beyond(ax, *positions(predictor, ends))
    for gap in wide_gaps(data.x[:, curves[0].along]):
        ax.axvspan(*positions(predictor, gap), **style.BEYOND_SHADE, label="Gap in the data")
    return ax
