"""The arithmetic of LOWESS: weighted straight lines in windows about some anchors."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

NODES = 12  # a tricube weight times a squared distance is a polynomial of degree 11
MANY_ROWS = 4000
LONGEST_RUN = 8192  # rows that stay in the processor's cache


class Points(NamedTuple):
    """Rows in order of x."""

    x: np.ndarray
    weights: np.ndarray
    weighted_y: np.ndarray


class LocalLines:
    """For each of the `anchors`, which are values of x, the line on the `count` nearest rows.

    Where only the rows at the anchor itself have any weight, the line is level at their mean.
    """

    def __init__(self, points: Points, anchors: np.ndarray, count: int) -> None:
        x, self.anchors = points.x, anchors
        first = np.searchsorted(x[: len(x) - count] + x[count:], 2 * anchors)
        self.radius = np.maximum(anchors - x[first], x[first + count - 1] - anchors)
        self.radius = np.where(self.radius > 0, self.radius, np.diff(anchors).min() / 2)
        edges = np.array([anchors - self.radius, anchors, anchors + self.radius])
        if len(x) > MANY_ROWS:
            points = _condensed(points, np.searchsorted(x, edges))
        self.points = points

        # A column for each anchor. Points past its window do no harm, as they have no weight.
        starts, ends = np.searchsorted(points.x, edges[0]), np.searchsorted(points.x, edges[2])
        width = (ends - starts).max()
        window = np.minimum(starts, len(points.x) - width) + np.arange(width)[:, None]
        distance = self._distance(points.x[window])
        closeness = _tricube(distance)
        weights, weighted_y = closeness * points.weights[window], points.weighted_y[window]
        self.total = weights.sum(axis=0)
        self.centre = (weights * distance).sum(axis=0) / self.total
        distance -= self.centre
        spread = (weights * distance * distance).sum(axis=0)
        self.tilt = self.centre / np.where(spread > 0, spread, np.inf)
        self.heights = (closeness * (1 / self.total - self.tilt * distance) * weighted_y).sum(0)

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

    def _distance(self, x: np.ndarray, lines: Any = slice(None)) -> np.ndarray:
        return ((x - self.anchors[lines]) / self.radius[lines]).clip(-1, 1)


def _tricube(distance: np.ndarray) -> np.ndarray:
    near = 1 - np.abs(distance * distance * distance)
    return near * near * near


def _condensed(points: Points, cuts: np.ndarray) -> Points:
    """A few points that give the same sums as all the rows.

    Between two `cuts`, all that is summed is a polynomial in x, times w or wy. A polynomial is
    fixed by its values at `NODES` places, so the rows there can hand their w and wy to those.
    """
    n, nodes = len(points.x), chebyshev.chebpts1(NODES)
    to_nodes = np.linalg.inv(chebyshev.chebvander(nodes, NODES - 1))
    runs = []
    for start, end in pairwise(np.unique([*cuts.flat, *range(0, n, LONGEST_RUN), n])):
        x, *amounts = (column[start:end] for column in points)
        half = (x[-1] - x[0]) / 2
        if len(x) > NODES:
            sums = amounts @ chebyshev.chebvander((x - x[0]) / (half or 1) - 1, NODES - 1)
            x, amounts = x[0] + half * (nodes + 1), sums @ to_nodes
        runs.append([x, *amounts])
    return Points(*np.concatenate(runs, axis=1))
