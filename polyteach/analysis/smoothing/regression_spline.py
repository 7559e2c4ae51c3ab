"""The regression spline: polynomial pieces that join smoothly at a few knots."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np
import scipy

from polyteach.analysis.given import read_rows, require_plain
from polyteach.analysis.smoothing.smoother import Smooth, shrunk_kernel
from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import listed
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.options import ModelOptions
from polyteach.core.typing import Column, NewValues, Predictors, Table

USUAL_KNOTS, MOST_KNOTS, HIGHEST_DEGREE = 3, 100, 5
BLOCK_ROWS = 5000
MOST_CONDITION = 1e10  # beyond this, the rows do not determine every piece


@dataclass(frozen=True, eq=False, repr=False)
class RegressionSpline(Smooth):
    """A least-squares spline. Beyond the data, its first and last pieces continue."""

    knots: np.ndarray  # where the pieces join, in increasing order, encoded as `data.x` is
    degree: int  # the degree of each piece

    plotter = "knots:plot_regression_spline"


@one_thread()
def regression_spline(
    x: Predictors | Fit,
    y: Column | None = None,
    knots: NewValues | None = None,
    *,
    count: int | None = None,
    degree: int = 3,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> RegressionSpline:
    """Fit polynomial pieces that join smoothly at the knots, by least squares.

    The curve is that of a polynomial of this degree plus, for each knot ξ, a term that is zero up
    to ξ and (x − ξ)^degree after it. It is computed from B-splines, which are well conditioned.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        One predictor, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    knots : array-like, optional
        Where the pieces join, given the way that x was. A repeated knot counts once.
    count : int, optional
        In place of `knots`, how many to put at quantiles of the distinct x; 3 by default.
    degree : int, default 3
        The degree of each piece, from 1 (straight lines) to 5.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        `x_scale` and `y_scale`, as for `pt.fit`.

    Returns
    -------
    RegressionSpline
        The curve. Its `edf` is its number of coefficients: the knots, plus the degree, plus 1.

    Examples
    --------
    >>> tent = regression_spline([0, 1, 2, 3, 4], [0, 1, 2, 1, 0], knots=[2], degree=1)
    >>> tent.edf, tent.predict([1.5, 3.5]).round(6)
    (3.0, array([1.5, 0.5]))
    """
    rows = require_plain(
        read_rows(x, y, data, weights, **model), "A regression spline", scales=True
    )
    values = rows.single("A regression spline")
    degree = whole_number(degree, "degree", least=1, most=HIGHEST_DEGREE)
    if knots is None:
        count = whole_number(USUAL_KNOTS if count is None else count, "count", most=MOST_KNOTS)
        places = np.quantile(np.unique(values), np.linspace(0, 1, count + 2)[1:-1])
    elif count is None:
        empty = isinstance(knots, list | tuple | np.ndarray) and np.size(knots) == 0
        places = np.empty(0) if empty else rows.encode(knots)[:, 0]
        whole_number(len(places), "The number of knots", most=MOST_KNOTS)
    else:
        raise PolyteachError("Give the knots or their count, not both.")
    return fit_pieces(rows, places, degree)


def fit_pieces(rows: Data, knots: np.ndarray, degree: int) -> RegressionSpline:
    """The regression spline with these encoded knots."""
    (predictor,), (low, high), knots = rows.predictors, rows.ranges[:, 0], np.unique(knots)
    for knot in knots[~((low < knots) & (knots < high))]:
        raise PolyteachError(
            f"A knot must lie between the least and greatest {predictor.name}, "
            f"{predictor.format(low)} and {predictor.format(high)}, but one is "
            f"{predictor.format(knot)}."
        )
    joints = np.concatenate([[low] * (degree + 1), knots, [high] * (degree + 1)])
    size = len(knots) + degree + 1
    triangle = _triangle(rows, joints, degree)
    r, effects, rss = triangle[:size, :size], triangle[:size, size], triangle[size, size] ** 2

    setting = "with no knots"
    if len(knots):
        names = [predictor.format(knot, (high - low) / 1000) for knot in knots]
        setting = f"with {'a knot' if len(knots) == 1 else 'knots'} at {listed(names)}"
    lengths = np.linalg.norm(r, axis=0)
    if not lengths.all() or np.linalg.cond(r / lengths) > MOST_CONDITION:
        raise PolyteachError(
            f"A spline of degree {degree} {setting} has {size} coefficients, and these values of "
            f"{predictor.name} cannot determine them all. Use fewer knots, or move them to where "
            "there are rows."
        )
    to_coef = np.linalg.inv(r)  # its columns give splines that are orthonormal on the data
    curve = partial(_curves, joints, to_coef @ effects, degree)
    kernel = partial(shrunk_kernel, rows, partial(_curves, joints, to_coef, degree), 1.0)
    name = f"Regression spline of degree {degree}"
    return RegressionSpline(
        rows, name, setting, curve, kernel, float(rss), float(size), knots, degree
    )


def _curves(joints: np.ndarray, coef: np.ndarray, degree: int, x: np.ndarray) -> np.ndarray:
    """The splines with these B-spline coefficients, at encoded rows."""
    return scipy.interpolate.BSpline(joints, coef, degree)(x[:, 0])


def _triangle(rows: Data, joints: np.ndarray, degree: int) -> np.ndarray:
    """R of √W·[B-splines, y], updated with one block of rows at a time."""
    size = len(joints) - degree - 1
    r = np.zeros((size + 1, size + 1))
    for start in range(0, rows.n, BLOCK_ROWS):
        part = slice(start, start + BLOCK_ROWS)
        basis = scipy.interpolate.BSpline.design_matrix(rows.x[part, 0], joints, degree)
        block = np.column_stack([basis.toarray(), rows.y[part]])
        if rows.weights is not None:
            block *= np.sqrt(rows.weights[part, None])
        r = np.asarray(np.linalg.qr(np.vstack([r, block]), mode="r"))
    return r
