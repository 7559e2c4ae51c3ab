"""Reading a curve backwards: which x gave a y, where it turns, and the limits of detection."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from polyteach.analysis.calibration.detection import DetectionLimits, Thresholds
from polyteach.analysis.calibration.inverse import Calibration
from polyteach.analysis.calibration.standards import Recovery
from polyteach.analysis.shape.curves import GroupCurve
from polyteach.analysis.shape.turning import TurningPoints
from polyteach.plots import style
from polyteach.plots.curves import draw_curves, group_looks, wants_log_x
from polyteach.plots.variables import label_x, positions

MOST_WITHIN, MOST_BEYOND = 12, 200  # readings drawn, of those within and beyond the standards
SPAN: dict[str, Any] = {"color": style.HIGHLIGHT, "linewidth": 3.5, "alpha": 0.6, "zorder": 4}


def plot_turning_points(found: TurningPoints, ax: Axes | None = None) -> Axes:
    """The curve with each turn and its interval. An uncertain turn is hollow."""
    ax = draw_curves(ax, found.curves, ["confidence"], found.level)
    for turn in found.turns:
        curve = found.curves[turn.group]
        _span(ax, curve, turn.y, (turn.lower, turn.upper), curve.ends, found.level)
        _dots(
            ax, curve, [turn.x], turn.y, "Turn" if turn.certain else "Uncertain turn", turn.certain
        )
    style.legend(ax)
    return ax


def plot_calibration(calibration: Calibration, ax: Axes | None = None) -> Axes:
    """Each y as a level line, with the values of x that could have given it."""
    curves, level = calibration.curves, calibration.level
    within = [one for one in calibration.readings if not one.extrapolated]
    beyond = [one for one in calibration.readings if one.extrapolated]
    drawn = style.thin([one.y for one in beyond], most=MOST_BEYOND)
    readings = within[:MOST_WITHIN] + [beyond[i] for i in drawn]
    shown = [x for one in readings for x in (*one.roots, *np.ravel(one.intervals))]
    reach = np.append(curves[0].scaled(shown), [curve.ends for curve in curves])
    reach = reach[np.isfinite(reach)]
    ends = np.array([reach.min(), reach.max()])
    roots = curves[0].scaled([x for one in readings for x in one.roots])
    if wants_log_x(calibration.fit.data, roots):  # an interval that reaches zero runs off
        least = np.append(roots, [curve.ends for curve in curves]).min()
        ends = np.array([max(ends[0], least / 3) / 1.2, ends[1] * 1.2])
    elif np.ptp(ends) > np.ptp([curve.ends for curve in curves]):
        ends += np.array([-0.03, 0.03]) * np.ptp(ends)
    ax = draw_curves(ax, curves, [calibration.kind], level, ends)
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    if ax.get_yscale() == "log" and (heights := [one.y for one in readings if one.y > 0]):
        ax.set_ylim(min(bottom, min(heights) / 1.5), max(top, max(heights) * 1.5))
    for one in readings:
        curve = curves[one.group]
        if one.status == "unreached":
            ax.axhline(
                one.y, color=style.HIGHLIGHT, linewidth=1, linestyle=":", label="Not reached"
            )
            continue
        name = "Measured" if calibration.kind == "prediction" else "Wanted"
        ax.axhline(one.y, **style.GUIDE_LINE, linestyle="--", label=name)
        for interval in one.intervals:
            _span(ax, curve, one.y, interval, ends, level)
        for x in one.roots:
            inside = not curve.is_beyond(curve.scaled([x]))[0]
            _dots(ax, curve, [x], one.y, "Solution" if inside else "Extrapolated solution", inside)
    ax.set_xlim(left, right)
    style.legend(ax)
    return ax


def plot_recovery(recovery: Recovery, ax: Axes | None = None) -> Axes:
    """Each standard's recovery against its nominal value."""
    ax, curves = style.axes(ax, size=(6.8, 3)), recovery.curves
    nominal, share = recovery.nominal, recovery.rows["recovery"].to_numpy()
    for k, look in enumerate(group_looks(len(curves))):
        mine = recovery.groups == k
        ax.scatter(
            nominal[mine], share[mine], **style.POINTS | look, label=curves[k].name or "Standards"
        )
    ax.axhline(100, **style.GUIDE_LINE)
    label_x(ax, curves[0].predictor)
    if (amounts := nominal[nominal != 0]).max() > 50 * amounts.min() > 0:
        label_x(ax, replace(curves[0].predictor, scale="log"))
    style.label(ax, y="Recovery (%)")
    style.legend(ax)
    return ax


def plot_detection_limits(found: DetectionLimits, ax: Axes | None = None) -> Axes:
    """The low end of the curve, from the blank, with each limit."""
    curves = found.curves
    ax = draw_curves(ax, curves, ["prediction"], 1 - 2 * found.alpha, [0.0])
    for limits in found.limits:
        for name, x, dashes in zip(Thresholds._fields, limits, [":", "--", "-"], strict=True):
            if np.isfinite(x):
                look: dict[str, Any] = {"color": style.HIGHLIGHT, "lw": 1.2, "linestyle": dashes}
                ax.axvline(x, **look, label=f"{name.capitalize()} limit")
    if (right := 3 * found.quantification) < curves[0].own(curves[0].ends[1]):
        t = curves[0].scaled(np.linspace(0, right, 20))
        heights = [curve.band(t, "prediction", 0.995) for curve in curves]
        ax.set(xlim=(0, right), ylim=(np.min(heights), np.max(heights)))
    style.legend(ax)
    return ax


def _span(
    ax: Axes, curve: GroupCurve, y: float, interval: ArrayLike, limits: np.ndarray, level: float
) -> None:
    """An interval for x. An arrow marks an open end."""
    t = curve.scaled(interval)
    ends = positions(curve.predictor, t.clip(*limits))
    ax.plot(ends, [y, y], **SPAN, solid_capstyle="butt", label=f"{100 * level:g}% interval for x")
    for end, arrow in zip(ends[np.isinf(t)], np.array(["<", ">"])[np.isinf(t)], strict=True):
        ax.plot(end, y, arrow, color=style.HIGHLIGHT, clip_on=False, zorder=5)


def _dots(ax: Axes, curve: GroupCurve, x: list[float], y: float, name: str, filled: bool) -> None:
    places, face = (
        positions(curve.predictor, curve.scaled(x)),
        style.HIGHLIGHT if filled else style.PAPER,
    )
    ax.plot(places, [y] * len(x), "o", color=style.HIGHLIGHT, mfc=face, zorder=5, label=name)
