"""Dependence down a table's rows that no candidate has, as when the order is not that of x."""

from __future__ import annotations

import numpy as np

from polyteach.core.inference.distributions import ratio
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.terms import degree_of

CLEAR = 2.5  # standard errors of the neighbours' correlation
MATTERS = 1.2  # times the curve's variance
SURE = 0.01  # HAC errors that were not asked for answer a search, and tend to be a little small
MOST_LAGS = 500


def with_drift_errors(fit: Fit) -> Fit:
    """The fit with HAC errors, if neighbouring rows clearly err alike and that matters.

    The coefficients stay as they are. Rows are often sorted by something that the table leaves
    out, and a model of that dependence would estimate the curve within those hidden groups.
    """
    rho = neighbour_correlation(fit.solution.weighted_residuals)
    if rho * np.sqrt(fit.n) < CLEAR or dependence_factor(fit) < MATTERS:
        return fit
    return fit.with_errors("HAC", lags_for(rho, fit.n))


def bends_by_drift(fit: Fit) -> bool:
    """Whether HAC errors leave in doubt the highest degree, which was chosen without them."""
    highest = [term for term in fit.terms if degree_of(term) == fit.degree]
    return fit.errors == "HAC" and fit.f_test(highest).pvalue > SURE


def lags_for(rho: float, count: int) -> int:
    """Andrews's bandwidth for HAC errors, where neighbours are correlated by `rho`."""
    wanted = 1.1447 * (4 * rho**2 / (1 - rho**2) ** 2 * count) ** (1 / 3)
    return min(int(wanted) + 1, count // 4, MOST_LAGS)


def dependence_factor(fit: Fit) -> float:
    """About how many times dependence multiplies the curve's variance: (1 + ρr) / (1 − ρr),
    for neighbours' residuals correlated by ρ and their fitted values by r."""
    rho = neighbour_correlation(fit.solution.weighted_residuals)
    if abs(rho) < 2 / np.sqrt(fit.n) or sorted_by_response(fit.data):
        return 1.0
    both = rho * (neighbour_correlation(fit.fitted) if fit.degree else 1)
    return (1 + both) / (1 - both)


def neighbour_correlation(values: np.ndarray) -> float:
    """The correlation of each value with the next.

    >>> neighbour_correlation(np.array([1.0, -1.0, 1.0, -1.0]))
    -0.75
    """
    centred = values - values.mean()
    return float(ratio(centred[1:] @ centred[:-1], centred @ centred))


def sorted_by_response(data: Data) -> bool:
    """Whether the rows were sorted by y, which makes neighbours alike whatever the noise."""
    return in_order(data.y) and not any(map(in_order, data.x.T))


def in_order(values: np.ndarray) -> bool:
    """Whether the values never fall, or never rise."""
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())
