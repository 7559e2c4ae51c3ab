"""The smoothing spline: the curve that best trades closeness to the data against bending."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
import scipy

from polyteach.analysis.given import read_rows, require_plain
from polyteach.analysis.smoothing.shrinkage import Shrinkage
from polyteach.analysis.smoothing.smoother import Penalised
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.options import ModelOptions
from polyteach.core.typing import Column, Predictors, Table

MOST_KNOTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Spline(Penalised):
    """A smoothing spline: cubic between its `knots`, and straight beyond the data."""

    knots: np.ndarray  # the values of x at which the cubics join


@one_thread()
def spline(
    x: Predictors | Fit,
    y: Column | None = None,
    penalty: float | None = None,
    *,
    edf: float | None = None,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Spline:
    """The smoothing spline: of all curves f, the one that minimises Σ wᵢ (yᵢ − f(xᵢ))² + λ ∫ f″².

    This is the curve of scipy's `make_smoothing_spline(x, y, w, lam)`, but x may repeat and be in
    any order. Beyond 200 distinct values, 200 of them serve as knots; all rows still count.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    penalty : float, optional
        λ. With neither this nor `edf`, GCV chooses it.
    edf : float, optional
        The effective degrees of freedom to leave, in place of `penalty`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        `x_scale` and `y_scale`, as for `pt.fit`.

    Returns
    -------
    Spline
        The curve, and its `path` through the other penalties.

    Examples
    --------
    >>> curve = spline([0, 1, 2, 3, 4, 5], [0, 1, 4, 9, 16, 25], edf=4)
    >>> round(curve.edf, 6), curve.predict([2.5]).round(1)
    (4.0, array([6.3]))
    """
    prepared = require_plain(
        read_rows(x, y, data, weights, **model), "A smoothing spline", scales=True
    )
    order = np.argsort(prepared.single("A smoothing spline"))
    knots = spread_knots(prepared.x[order, 0])
    low, width = knots[0], knots[-1] - knots[0]
    basis = _natural_basis((knots - low) / width)
    r = _triangle(prepared, order, knots, basis.c)

    # The first two functions are a free line. The rest cost Σ coefficient², so this is ridge.
    units = np.append([1, 1], np.full(len(knots) - 2, width**1.5))  # ∫ f″² is over x, not 0…1
    path = Shrinkage.of(r * np.append(units, 1), 2, prepared)
    curves = partial(_curves, basis, units[:, None] * path.to_coef, low, width)
    return Spline.of(prepared, "Smoothing spline", path, curves, penalty, edf, knots)


def _curves(
    basis: Any, to_coef: np.ndarray, low: float, width: float, coef: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """The splines with these Demmler–Reinsch coefficients, continued straight beyond the data."""
    curve = scipy.interpolate.PPoly(basis.c @ (to_coef @ coef), basis.x)
    z, (first, last) = (x[:, 0] - low) / width, curve([0, 1], nu=1)
    before, after = np.minimum(z, 0), np.maximum(z - 1, 0)
    return curve(z.clip(0, 1)) + np.multiply.outer(before, first) + np.multiply.outer(after, last)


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


def _natural_basis(knots: np.ndarray) -> Any:
    """1, z, and natural cubic splines on 0…1 whose second derivatives are orthonormal."""
    gaps = np.diff(knots)
    overlaps = np.diag(gaps[1:-1] / 6, 1)[: len(gaps) - 1, : len(gaps) - 1]
    gram = np.diag((gaps[:-1] + gaps[1:]) / 3) + overlaps + overlaps.T  # of the hat functions
    heights = np.pad(np.linalg.inv(np.linalg.cholesky(gram)).T, [(1, 1), (2, 0)])
    pieces = np.array([np.diff(heights, axis=0) / gaps[:, None], heights[:-1]])
    basis = scipy.interpolate.PPoly(pieces, knots).antiderivative(2)
    basis.c[3, :, 0], basis.c[3, :, 1], basis.c[2, :, 1] = 1, knots[:-1], 1
    return basis


def _triangle(data: Data, order: np.ndarray, knots: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """R of √W·[basis, y]. The rows between two knots first shrink to five."""
    level = np.median(data.y[:: data.n // 100 + 1])  # set aside, to keep the digits of the rest
    x, y = data.x[order, 0], data.y[order] - level
    root = np.ones(data.n) if data.weights is None else np.sqrt(data.weights[order])
    starts = [*np.searchsorted(x, knots[:-1]), data.n]
    stacked = []
    for i, rows in enumerate(map(slice, starts, starts[1:])):
        z, one = (x[rows] - knots[i]) / (knots[-1] - knots[0]), root[rows]
        block: Any = np.array([one * z * z * z, one * z * z, one * z, one, one * y[rows]]).T
        if len(block) > 5:
            block = np.linalg.qr(block, mode="r")
        stacked.append(np.column_stack([block[:, :4] @ pieces[:, i], block[:, 4]]))
    r = np.asarray(np.linalg.qr(np.vstack([*stacked, np.zeros(len(knots) + 1)]), mode="r"))
    r[0, -1] += level * r[0, 0]
    return r
