"""LOWESS: a separate straight line for every x, fitted to the rows near it."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.polynomial import chebyshev

from polyteach.analysis.given import read_rows, require_plain
from polyteach.analysis.smoothing.smoother import Smooth
from polyteach.analysis.smoothing.spline import spread_knots
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.options import ModelOptions
from polyteach.core.typing import Column, Predictors, Table

USUAL_SPAN, USUAL_LEAST = 2 / 3, 4
LEAST_ROWS = 3  # in a window. The farthest has no weight, and a line needs two
SAMPLE_ROWS = 2000  # a span is matched to an edf on this many rows at most
MANY_ROWS = 20_000  # more than this are condensed first
NODES = 12  # tricube × distance² is a polynomial of degree 11
BLOCK_VALUES = 24_000  # so that the work stays in the processor's cache


@one_thread()
def lowess(
    x: Predictors | Fit,
    y: Column | None = None,
    span: float | None = None,
    *,
    edf: float | None = None,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Smooth:
    """LOWESS: at each x, the height of a line fitted to the nearest `span` of the rows.

    A row at distance d has its weight multiplied by (1 − (d/h)³)³, where h is the distance to the
    farthest of them. The heights at the distinct values of x (200 at most) are joined up. This is
    statsmodels' `lowess` with no robustness steps, so ŷ is linear in y.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    span : float, optional
        The share of the rows in each window: by default 2/3, but at least four rows.
    edf : float, optional
        The effective degrees of freedom to come closest to, in place of `span`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        `x_scale` and `y_scale`, as for `pt.fit`.

    Returns
    -------
    Smooth
        The curve, within the range of x.

    Examples
    --------
    >>> lowess(range(10), [2 * x + 1 for x in range(10)]).predict([4.5]).round(9)
    array([10.])
    """
    prepared = require_plain(read_rows(x, y, data, weights, **model), "LOWESS", scales=True)
    if span is not None and edf is not None:
        raise PolyteachError("Give span or edf, not both: each fixes the other.")
    rows = SortedRows(prepared)
    return rows.fit(_count(span, prepared.n) if edf is None else rows.count_for(edf))


class SortedRows:
    """The rows in order of x, ready for LOWESS with any number of them in a window."""

    def __init__(self, data: Data) -> None:
        x = data.single("LOWESS")
        self.data, order = data, np.argsort(x)
        self.middle = x[order[data.n // 2]]  # set aside, to keep the digits of distances
        self.weights = np.ones(data.n) if data.weights is None else data.weights
        self.y, weights = data.y[order], self.weights[order]
        self.points = Points(x[order] - self.middle, weights, weights * self.y)
        self.anchors = spread_knots(self.points.x)

    def fit(self, count: int) -> Smooth:
        """LOWESS with `count` rows in a window."""
        lines = LocalLines(self.points, self.anchors, count)
        residuals = self.y - np.interp(self.points.x, self.anchors, lines.heights)
        rss, setting = self.points.weights @ residuals**2, f"with span {count / self.data.n:.3g}"
        evaluate, kernel = partial(self._joined, lines.heights), partial(self._kernel, lines)
        return Smooth(self.data, "LOWESS", setting, evaluate, kernel, float(rss), lines.edf)

    def _joined(self, heights: np.ndarray, at: np.ndarray) -> np.ndarray:
        low, high = self.data.ranges
        if ((at < low) | (at > high)).any():
            raise PolyteachError("LOWESS has no curve beyond the data. A spline goes on straight.")
        return np.interp(at[:, 0] - self.middle, self.anchors, heights)

    def _kernel(self, lines: LocalLines, at: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shares = lines.shares(self.data.x[rows] - self.middle) * self.weights[rows, None]
        return np.column_stack([self._joined(heights, at) for heights in shares])

    def count_for(self, edf: Any) -> int:
        """The rows in a window that come closest to `edf`, by bisection: it falls as they grow."""
        n = self.data.n
        if not (isinstance(edf, Real) and 2 <= float(edf) <= n):
            raise PolyteachError(f"edf must be between 2 and {n:,} here, not {edf!r}.")
        size = min(n, SAMPLE_ROWS)
        chosen = np.linspace(0, n - 1, size).round().astype(int)
        sample = Points(*(column[chosen] for column in self.points))
        anchors = spread_knots(sample.x)

        def excess(count: int) -> float:
            return LocalLines(sample, anchors, count).edf - float(edf)

        few, many = min(LEAST_ROWS, size), size
        while many - few > 1:
            middle = (few + many) // 2
            few, many = (middle, many) if excess(middle) > 0 else (few, middle)
        return min(many, few, key=lambda count: abs(excess(count))) * n // size


def _count(span: Any, n: int) -> int:
    """The rows in a window, rounded as statsmodels does."""
    if span is None:
        return max(int(USUAL_SPAN * n + 1e-10), min(USUAL_LEAST, n))
    if not (isinstance(span, Real) and 0 < float(span) <= 1):
        raise PolyteachError(f"span is a share of the rows, above 0 and at most 1, not {span!r}.")
    if (count := int(float(span) * n + 1e-10)) < min(LEAST_ROWS, n):
        raise PolyteachError(
            f"A span of {float(span):.3g} gives each local line {count} of the {n:,} rows, and it "
            f"needs {LEAST_ROWS}. Raise the span, or use a spline."
        )
    return count


class Points(NamedTuple):
    """Rows in order of x."""

    x: np.ndarray
    weights: np.ndarray
    weighted_y: np.ndarray


def condensed(points: Points, cuts: np.ndarray) -> Points:
    """A few points for each run of rows between the `cuts`, that stand for them in any sum of a
    polynomial in x of degree below `NODES`.

    Such a polynomial is fixed by its values at Chebyshev's nodes. So each row's weight can be
    shared among the nodes, as interpolation would share them out at its x.
    """
    nodes = chebyshev.chebpts1(NODES)
    to_nodes = np.linalg.inv(chebyshev.chebvander(nodes, NODES - 1))
    parts = []
    for start, stop in pairwise(np.union1d(cuts, [*range(0, len(points.x), 8192), len(points.x)])):
        x, *weights = (column[start:stop] for column in points)
        middle, half = (x[0] + x[-1]) / 2, (x[-1] - x[0]) / 2
        if len(x) <= NODES:
            parts.append([x, *weights])
        elif not half:
            parts.append([x[:1], *(column.sum(keepdims=True) for column in weights)])
        else:
            moments = weights @ chebyshev.chebvander((x - middle) / half, NODES - 1)
            parts.append([middle + half * nodes, *moments @ to_nodes])
    return Points(*np.concatenate(parts, axis=1))


class LocalLines:
    """For each of the `anchors`, which are values of x, the line on the `count` nearest rows.

    Where only the rows at the anchor itself have any weight, the line is level at their mean.
    """

    def __init__(self, points: Points, anchors: np.ndarray, count: int) -> None:
        x, self.anchors = points.x, anchors
        first = np.searchsorted(x[: len(x) - count] + x[count:], 2 * anchors)
        self.radius = np.maximum(anchors - x[first], x[first + count - 1] - anchors)
        self.radius = np.where(self.radius > 0, self.radius, np.diff(anchors).min() / 2)
        if len(x) > MANY_ROWS:
            cuts = np.searchsorted(x, [anchors, anchors + self.radius]).ravel()
            points = condensed(points, np.r_[cuts, x.searchsorted(anchors - self.radius, "right")])
        self.points = points

        starts, ends = np.searchsorted(points.x, [anchors - self.radius, anchors + self.radius])
        step = max(BLOCK_VALUES // (ends - starts).max(), 1)
        groups = (slice(i, i + step) for i in range(0, len(anchors), step))
        sums = [
            sum(
                self._sums(slice(row, min(row + BLOCK_VALUES, ends[g].max())), g)
                for row in range(starts[g].min(), ends[g].max(), BLOCK_VALUES)
            )
            for g in groups
        ]
        (self.total, moment, squares), (y_sum, y_moment, _) = np.concatenate(sums, axis=2)
        self.centre = moment / self.total
        spread = squares - moment * self.centre
        self.tilt = self.centre / np.where(spread > 0, spread, np.inf)
        self.heights = y_sum / self.total - self.tilt * (y_moment - self.centre * y_sum)

    def shares(self, x: np.ndarray, lines: Any = slice(None)) -> np.ndarray:
        """The share in the heights of these `lines` of a row at x with weight 1."""
        distance = self._distance(x, lines)
        along = 1 / self.total[lines] - self.tilt[lines] * (distance - self.centre[lines])
        return _tricube(distance) * along

    @property
    def edf(self) -> float:
        """The sum of each row's share in its own fitted value, which joins two lines' heights."""
        x, last = self.points.x, len(self.anchors) - 1
        place = np.interp(x, self.anchors, np.arange(last + 1))
        left = np.minimum(place.astype(int), last - 1)
        own = (left + 1 - place) * self.shares(x, left) + (place - left) * self.shares(x, left + 1)
        return float(self.points.weights @ own)

    def _sums(self, rows: slice, lines: slice) -> np.ndarray:
        """Σ w·t·dᵏ and Σ wy·t·dᵏ of each line for k = 0, 1, 2, with distance d and tricube t."""
        distance = self._distance(self.points.x[rows], (lines, None))
        terms = np.empty((3, *distance.shape))
        _tricube(distance, out=terms[0])
        np.multiply(terms[0], distance, out=terms[1])
        np.multiply(terms[1], distance, out=terms[2])
        return np.array([terms @ column[rows] for column in self.points[1:]])

    def _distance(self, x: np.ndarray, lines: Any = slice(None)) -> np.ndarray:
        """From each anchor, as a share of its radius."""
        distance = x - self.anchors[lines]
        distance /= self.radius[lines]
        return distance


def _tricube(distance: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """(1 − |d|³)³ up to |d| = 1. In place where it can be, since LOWESS spends its time here."""
    near = np.abs(distance)
    near[near > 1] = 1
    out = np.multiply(near, near, out=out)
    near *= out
    np.subtract(1, near, out=near)
    np.multiply(near, near, out=out)
    out *= near
    return out
