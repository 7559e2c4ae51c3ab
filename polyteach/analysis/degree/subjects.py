"""With repeated measures, is a significant term the curve's shape, or a quirk of single days?

What all subjects share on one day, such as a late feed, moves every curve alike. Tests between
subjects then find it significant, however small it is, and a high degree follows it.
"""

import numpy as np

from polyteach.analysis.degree.candidates import DegreeFits
from polyteach.core.inference.distributions import ratio
from polyteach.core.linalg.solution import Solution

ENOUGH_DEGREES = 3  # to estimate a variance from


def gains_over_quirks(fits: DegreeFits) -> np.ndarray | None:
    """From degree 1 up, the fall in RSS over the variance that quirks may have.

    That is the variance within subjects, unless the higher degrees show it to be less: quirks
    would add as much to each of them.
    """
    if not (within := _variance_within_subjects(fits.solution)):
        return None
    rss, sizes = fits.solution.nested_rss[fits.sizes], fits.sizes
    variance = np.full(fits.top, within)
    for k in range(1, fits.top + 1 - ENOUGH_DEGREES):
        variance[k - 1] = min(within, (rss[k] - rss[-1]) / (sizes[-1] - sizes[k]))
    return ratio(-np.diff(rss), variance)


def _variance_within_subjects(solution: Solution) -> float:
    """That of the residuals about a line for each subject; 0 if the lines leave nothing."""
    data = solution.data
    codes = np.unique(np.asarray(data.subjects), return_inverse=True)[1]
    weights = np.ones(data.n) if data.weights is None else data.weights
    first = np.unique(codes, return_index=True)[1][codes]

    def centred(values: np.ndarray) -> np.ndarray:
        values = values - values[first]  # so that a constant leaves exactly 0
        return values - (np.bincount(codes, weights * values) / np.bincount(codes, weights))[codes]

    x, residuals = centred(data.x[:, data.spec.time]), centred(solution.residuals)
    spreads = np.bincount(codes, weights * x * x)
    slopes = ratio(np.bincount(codes, weights * x * residuals), spreads)
    df = data.n - len(spreads) - np.count_nonzero(spreads)
    return float(weights @ (residuals - slopes[codes] * x) ** 2 / df) if df else 0.0
