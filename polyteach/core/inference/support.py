"""Where new rows lie among the data: whether they are beyond them, and how noisy rows are there."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from polyteach.core.linalg.gram import spread_rows
from polyteach.core.linalg.solution import Solution
from polyteach.core.observations import Data

if TYPE_CHECKING:
    from polyteach.core.fit_statistics import FitStatistics

NOISE_BINS, SAMPLED_ROWS = 10, 10_000
WIDE_GAP, GAP_STEPS = 0.25, 10  # a wide gap is over this share of the range, and this many steps
SWING = 2  # times any row's leverage; between even levels the curve's variance is a little higher


def extrapolated(fit: FitStatistics, x: np.ndarray, swings: bool = True) -> np.ndarray:
    """Whether each row lies outside a predictor's range, or that of its own group's curve.

    With several numeric predictors, also whether it has more leverage than any row of the data:
    a combination of values that was never seen. So is a row that needs an aliased term.
    With one, also whether it is in a wide gap, or where the curve `swings` between the rows.
    """
    data, solution = fit.data, fit.solution
    numeric, (low, high) = data.numeric, data.ranges
    separate = bool(data.groups) and data.spec.curves == "separate"
    if separate:
        by_cell, cells = pd.DataFrame(data.x).groupby(data.cells), data.cells_of(x)
        low, high = (ends.reindex(cells).to_numpy() for ends in (by_cell.min(), by_cell.max()))
    outside = ~((x >= low) & (x <= high))[:, numeric].all(axis=1)
    if aliasing := fit.estimation.aliasing:
        outside |= aliasing.unknowable(x)
    if len(numeric) != 1:
        return outside | _more_leverage(solution, x, 1 + 1e-9) if numeric else outside
    along, new = data.x[:, numeric[0]], x[:, numeric[0]]
    if separate:
        for cell in np.unique(cells[~outside]):
            outside |= (cells == cell) & in_gaps(wide_gaps(along[by_cell.indices[cell]]), new)
    else:
        outside |= in_gaps(wide_gaps(along), new)
    if swings:
        outside[~outside] = _more_leverage(solution, x[~outside], SWING)
    return outside


def wide_gaps(along: np.ndarray) -> np.ndarray:
    """The breaks between stretches of data, less a step at each side: a row for each, of its ends.

    The levels of a planned experiment, or of a series of dilutions, have no such break.
    """
    least = WIDE_GAP * np.ptp(along)
    if len(along) > SAMPLED_ROWS:  # a gap in the rows is a gap in any sample, which sorts faster
        ends = [along.min(), along.max()]
        if np.diff(np.sort([*ends, *along[spread_rows(len(along), 100)]])).max() <= least:
            return np.empty((0, 2))
    values, found = np.unique(along), []
    gaps = np.diff(values)
    for i in np.flatnonzero(gaps[2:-2] > least) + 2:  # with three values or more on each side
        if gaps[i] > GAP_STEPS * (step := np.median(gaps)):
            found.append((values[i] + step, values[i + 1] - step))
    return np.reshape(found, (-1, 2))


def in_gaps(gaps: np.ndarray, new: np.ndarray) -> np.ndarray:
    return np.logical_or.reduce((gaps[:, :1] < new) & (new < gaps[:, 1:]))


def _more_leverage(solution: Solution, x: np.ndarray, times: float) -> np.ndarray:
    """Whether each row has more than so many `times` the leverage of any row of the data."""
    data, leverage = solution.data, _leverage(solution, x) / times
    if data.n > SAMPLED_ROWS:  # the outermost rows often settle it
        outermost = data.x[np.append(data.x.argmin(axis=0), data.x.argmax(axis=0))]
        if (leverage <= _leverage(solution, outermost).max()).all():
            return np.zeros(len(x), bool)
    if data.lag is not None:
        return leverage > _leverage(solution, data.x).max()
    return leverage > (solution.leverage / (1.0 if data.weights is None else data.weights)).max()


def _leverage(solution: Solution, x: np.ndarray) -> np.ndarray:
    parts = (solution.orthonormal(x[rows]) for rows in solution.blocks(len(x)))
    return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])


def local_variance(data: Data, x: np.ndarray) -> Any:
    """One over the weight of new rows: that of the rows nearby, or else the data's average."""
    if data.weights is None:
        return 1.0
    if len(data.numeric) != 1:
        return np.mean(1 / data.weights)
    along = data.x[:, data.numeric[0]]
    bins = bins_along(along, NOISE_BINS)
    spread = np.sqrt(bin_means(bins, 1 / data.weights))
    return np.interp(x[:, data.numeric[0]], bin_means(bins, along), spread) ** 2


def bins_along(values: np.ndarray, count: int) -> np.ndarray:
    """Each row's bin, of up to `count` of about equal size. Equal values stay together.

    >>> bins_along(np.array([5, 1, 1, 1, 7, 9]), 3).tolist()
    [1, 0, 0, 0, 2, 2]
    """
    sample = values
    if len(values) > SAMPLED_ROWS:
        sample = np.random.default_rng(0).choice(values, SAMPLED_ROWS)
    tops = np.unique(np.quantile(sample, np.arange(1, count) / count, method="inverted_cdf"))
    return sum((values > top for top in tops), np.zeros(len(values), np.int8))


def bin_means(bins: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(bins, values) / np.bincount(bins)
