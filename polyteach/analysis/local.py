"""LOWESS: a separate straight line for every x, fitted to the rows near it."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np

from polyteach.analysis.smooth import Smooth
from polyteach.analysis.smoothers import spread_knots
from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import Data, prepare

SAMPLE_ROWS = 2000  # a span is matched to an edf on this many rows at most


def lowess(
    x: Any, y: Any = None, span: float | None = None, *, edf: float | None = None, data: Any = None
) -> Smooth:
    """statsmodels' LOWESS: at each x, a line fitted to the nearest `span` of the rows.

    A row at distance d has weight (1 − (d/h)³)³, where h is the distance to the farthest of
    them. The lines' heights at the distinct values of x (200 at most) are joined up. There are
    no robustness steps, so ŷ is linear in y. Give `span`, which is 2/3 by default, or `edf` for
    the span that comes closest to those effective degrees of freedom.

    >>> lowess(range(10), [2 * x + 1 for x in range(10)]).predict([4.5]).round(9)
    array([10.])
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess as local_lines

    prepared = prepare(x, y, data=data)
    _check(prepared, span, edf)
    order = np.argsort(prepared.single("LOWESS"))
    low, high = prepared.ranges[:, 0]
    z = (prepared.x[order, 0] - low) / (high - low)  # statsmodels has absolute tolerances
    anchors = spread_knots(z)
    span = (span or 2 / 3) if edf is None else _span_for(z, edf)
    used = _edf(z, anchors, span)
    if used == np.inf:
        raise PolyteachError(
            f"A span of {span:.3g} gives each local line {_count(z, span):,} of the {len(z):,} "
            "rows, and at some values of x that is too few. Raise the span, or use a spline."
        )
    heights = local_lines(prepared.y[order], z, span, it=0, xvals=anchors, is_sorted=True)

    def joined(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if ((rows < low) | (rows > high)).any():
            raise PolyteachError("LOWESS has no curve beyond the data. A spline goes on straight.")
        return np.interp((rows[:, 0] - low) / (high - low), anchors, values)

    def kernel(at: np.ndarray, rows: np.ndarray) -> np.ndarray:
        places = (prepared.x[rows, 0] - low) / (high - low)
        shares = _shares(z, anchors, span, places - anchors[:, None])
        return np.column_stack([joined(column, at) for column in shares.T])

    rss = float(np.sum((prepared.y[order] - np.interp(z, anchors, heights)) ** 2))
    setting = f"with span {span:.3g}"
    return Smooth(prepared, "LOWESS", setting, lambda at: joined(heights, at), kernel, rss, used)


def _check(data: Data, span: Any, edf: Any) -> None:
    if data.weights is not None:
        raise PolyteachError("LOWESS takes no weights. Leave them out, or use a spline.")
    if span is not None and edf is not None:
        raise PolyteachError("Give span or edf, not both: each fixes the other.")
    if span is not None and not (isinstance(span, Real) and 0 < float(span) <= 1):
        raise PolyteachError(f"span is a share of the rows, above 0 and at most 1, not {span!r}.")
    if edf is not None and not (isinstance(edf, Real) and 2 <= float(edf) <= data.n):
        raise PolyteachError(f"edf must be between 2 and {data.n:,} here, not {edf!r}.")


def _count(z: np.ndarray, span: float) -> int:
    return int(span * len(z) + 1e-10)  # as statsmodels rounds it


def _tricube(distance: np.ndarray) -> np.ndarray:
    near = 1 - np.minimum(np.abs(distance * distance * distance), 1)
    return near * near * near


def _shares(z: np.ndarray, anchors: np.ndarray, span: float, offsets: np.ndarray) -> np.ndarray:
    """The share that a row has in each anchor's height, by its offsets from the anchors.

    Infinite where fewer than two rows count, so that no line can be placed.
    """
    count = max(_count(z, span), 1)
    firsts = np.searchsorted(z[: len(z) - count] + z[count:], 2 * anchors)
    windows = np.lib.stride_tricks.sliding_window_view(z, count)
    shares = np.empty(offsets.shape)
    step = max(50_000 // count, 1)
    for some in (slice(i, i + step) for i in range(0, len(anchors), step)):
        near = windows[firsts[some]] - anchors[some, None]
        radius = np.maximum(np.maximum(-near[:, :1], near[:, -1:]), 1e-300)
        weights = _tricube(near / radius)
        enough = ((weights > 1e-12).sum(axis=1, keepdims=True) >= 2) & (radius > 1e-300)
        total = np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
        centre = np.vecdot(weights, near)[:, None] / total
        spread = np.maximum(np.vecdot(weights, (near - centre) ** 2)[:, None] / total, 1e-12)
        line = 1 - centre * (offsets[some] - centre) / spread
        own = _tricube(offsets[some].clip(-radius, radius) / radius) / total * line
        shares[some] = np.where(enough, own, np.inf)
    return shares


def _edf(z: np.ndarray, anchors: np.ndarray, span: float) -> float:
    """The sum over the rows of each one's share in its own fitted value."""
    own = _shares(z, anchors, span, np.zeros((len(anchors), 1)))[:, 0]
    return float(np.interp(z, anchors, own).sum()) if np.isfinite(own).all() else np.inf


def _span_for(z: np.ndarray, edf: float) -> float:
    """Bisection on the number of rows in a window: edf falls as that grows."""
    z = z[np.linspace(0, len(z) - 1, min(len(z), SAMPLE_ROWS)).astype(int)]
    anchors, few, many = spread_knots(z), 1, len(z)
    while many - few > 1:
        middle = (few + many) // 2
        few, many = (middle, many) if _edf(z, anchors, middle / len(z)) > edf else (few, middle)
    return min(many / len(z), few / len(z), key=lambda span: abs(_edf(z, anchors, span) - edf))
