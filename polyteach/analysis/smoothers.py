"""Curves that listen to nearby rows only: the smoothing spline and LOWESS."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import scipy

from polyteach.analysis.shrinkage import Shrinkage, without_rounding
from polyteach.analysis.smooth import Smooth, penalty_words
from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import Data, prepare

MOST_KNOTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Spline(Smooth):
    """A smoothing spline: cubic between its `knots`, and straight beyond the data."""

    penalty: float
    knots: np.ndarray


def spline(
    x: Any,
    y: Any = None,
    penalty: float | None = None,
    *,
    edf: float | None = None,
    data: Any = None,
    weights: Any = None,
) -> Spline:
    """The smoothing spline: of all curves f, the one that minimises Σ wᵢ (yᵢ − f(xᵢ))² + λ ∫ f″².

    Give λ as `penalty`, or the effective degrees of freedom as `edf`, or leave the choice to
    GCV. This is the curve of scipy's `make_smoothing_spline(x, y, w, lam)`, but x may repeat and
    be in any order. Beyond 200 distinct values, 200 of them serve as knots; all rows still count.

    >>> curve = spline([0, 1, 2, 3, 4, 5], [0, 1, 4, 9, 16, 25], edf=4)
    >>> round(curve.edf, 6), curve.predict([2.5]).round(1)
    (4.0, array([6.3]))
    """
    prepared = prepare(x, y, data=data, weights=weights)
    order = np.argsort(prepared.single("A smoothing spline"))
    knots = spread_knots(prepared.x[order, 0])
    low, width = knots[0], knots[-1] - knots[0]
    shapes = _shapes((knots - low) / width)
    level = np.median(prepared.y[:: len(order) // 100 + 1])  # taken out, to keep y's digits
    r = _triangle(prepared, order, knots, shapes.c, level)

    # The first two shapes are a free line. The rest cost Σ coefficient², so this is ridge.
    u, sizes, v = np.linalg.svd(r[2:-1, 2:-1])
    seen = sizes > 1e-14 * sizes.max(initial=0)
    effects = without_rounding(u.T @ r[2:-1, -1], prepared)
    least_rss = float(r[-1, -1] ** 2 + np.sum(effects[~seen] ** 2))
    effects, sizes, v = effects[seen], sizes[seen], v[seen]
    path = Shrinkage(effects, 1 / (sizes**2 * width**3), 2, least_rss, prepared.n)
    chosen = path.choose(penalty, edf)
    bends = (path.kept(chosen) * effects / sizes) @ v
    line = np.linalg.solve(r[:2, :2], r[:2, -1] - r[:2, 2:-1] @ bends)
    curve = scipy.interpolate.PPoly(shapes.c @ np.append(line, bends), shapes.x)

    def evaluate(rows: np.ndarray) -> np.ndarray:
        z = (rows[:, 0] - low) / width
        first, last = curve([0, 1], nu=1)
        beyond = first * np.minimum(z, 0) + last * np.maximum(z - 1, 0)
        return level + curve(z.clip(0, 1)) + beyond

    setting = penalty_words(chosen, penalty is None and edf is None)
    rss, used = float(path.rss(chosen)), float(path.edf(chosen))
    return Spline(prepared, "Smoothing spline", setting, evaluate, rss, used, chosen, knots)


def spread_knots(ordered: np.ndarray) -> np.ndarray:
    """The distinct values of sorted x, or `MOST_KNOTS` of them, spread by rank and by distance."""
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    place = (distinct - distinct[0]) / (distinct[-1] - distinct[0])
    if len(distinct) > MOST_KNOTS:
        blend = (place + np.linspace(0, 1, len(place))) / 2
        chosen = np.unique(np.searchsorted(blend, np.linspace(0, 1, MOST_KNOTS)))
        distinct, place = distinct[chosen], place[chosen]
    apart = (np.diff(place, prepend=-1) > 1e-12) & (place < 1 - 1e-12)  # 0.1 + 0.2 is 0.3
    return np.append(distinct[apart], distinct[-1])


def _shapes(knots: np.ndarray) -> Any:
    """1, z, and natural cubic splines on 0…1 whose second derivatives are orthonormal."""
    gaps = np.diff(knots)
    overlaps = np.diag(gaps[1:-1] / 6, 1)[: len(gaps) - 1, : len(gaps) - 1]
    gram = np.diag((gaps[:-1] + gaps[1:]) / 3) + overlaps + overlaps.T  # of the hat functions
    heights = np.pad(np.linalg.inv(np.linalg.cholesky(gram)).T, [(1, 1), (2, 0)])
    pieces = np.array([np.diff(heights, axis=0) / gaps[:, None], heights[:-1]])
    shapes = scipy.interpolate.PPoly(pieces, knots).antiderivative(2)
    shapes.c[3, :, 0], shapes.c[3, :, 1], shapes.c[2, :, 1] = 1, knots[:-1], 1
    return shapes


def _triangle(
    data: Data, order: np.ndarray, knots: np.ndarray, pieces: np.ndarray, level: float
) -> np.ndarray:
    """R of √W·[shapes, y − level]. The rows between two knots first shrink to five."""
    x, y = data.x[order, 0], data.y[order] - level
    root = np.ones(data.n) if data.weights is None else np.sqrt(data.weights[order])
    starts = [*np.searchsorted(x, knots[:-1]), data.n]
    stacked = []
    for i, rows in enumerate(map(slice, starts, starts[1:])):
        z, one = (x[rows] - knots[i]) / (knots[-1] - knots[0]), root[rows]
        block = np.array([one * z * z * z, one * z * z, one * z, one, one * y[rows]]).T
        if len(block) > 5:
            block = np.linalg.qr(block, mode="r")
        stacked.append(np.column_stack([block[:, :4] @ pieces[:, i], block[:, 4]]))
    return np.linalg.qr(np.vstack([*stacked, np.zeros(len(knots) + 1)]), mode="r")


def lowess(x: Any, y: Any = None, span: float = 0.5, *, data: Any = None) -> Smooth:
    """statsmodels' LOWESS: at each x, a line fitted to the nearest `span` of the rows.

    A row at distance d has weight (1 − (d/h)³)³, where h is the distance to the farthest of
    them. The lines' heights at the distinct values of x (200 at most) are joined up. There are
    no robustness steps, so ŷ is linear in y and has a definite number of degrees of freedom.

    >>> lowess(range(10), [2 * x + 1 for x in range(10)]).predict([4.5]).round(9)
    array([10.])
    """
    from statsmodels.nonparametric.smoothers_lowess import lowess as local_lines

    prepared = prepare(x, y, data=data)
    if prepared.weights is not None:
        raise PolyteachError("LOWESS takes no weights. Leave them out, or use a spline.")
    if not isinstance(span, Real) or not 0 < span <= 1:
        raise PolyteachError(f"span is a share of the rows, above 0 and at most 1, not {span!r}.")
    order = np.argsort(prepared.single("LOWESS"))
    low, high = prepared.ranges[:, 0]
    z = (prepared.x[order, 0] - low) / (high - low)  # statsmodels has absolute tolerances
    anchors = spread_knots(z)
    own = [_own_weight(z, anchor, int(span * len(z) + 1e-10)) for anchor in anchors]
    heights = local_lines(prepared.y[order], z, span, it=0, xvals=anchors, is_sorted=True)

    def evaluate(rows: np.ndarray) -> np.ndarray:
        if ((rows < low) | (rows > high)).any():
            raise PolyteachError("LOWESS has no curve beyond the data. A spline goes on straight.")
        return np.interp((rows[:, 0] - low) / (high - low), anchors, heights)

    rss = float(np.sum((prepared.y[order] - np.interp(z, anchors, heights)) ** 2))
    edf = float(np.interp(z, anchors, own).sum())
    return Smooth(prepared, "LOWESS", f"with span {span:.3g}", evaluate, rss, edf)


def _own_weight(z: np.ndarray, anchor: float, count: int) -> float:
    """How far LOWESS moves at `anchor` when a row there moves by 1."""
    first = np.searchsorted(z[: len(z) - count] + z[count:], 2 * anchor)
    offsets = z[first : first + count] - anchor
    radius = np.abs(offsets).max(initial=0)
    offsets = offsets[np.abs(offsets) < radius * (1 - 1e-4)] / (radius or 1)
    if len(offsets) < 2:
        raise PolyteachError(
            f"This span gives each local line {count} of the {len(z):,} rows, and at some values "
            "of x that is too few to place one. Raise the span, or use a spline."
        )
    near = 1 - np.abs(offsets * offsets * offsets)
    weights = near * near * near
    total = weights.sum()
    centre = weights @ offsets / total
    return float(1 / total + centre**2 / max(weights @ (offsets - centre) ** 2, 1e-300))
