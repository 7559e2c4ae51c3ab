"""Rules that choose a degree from residual sums of squares alone.

Each takes a `Ladder`. Its RSS may be of one response or of many, so a simulation scores all its
runs in one call.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from polyteach.core.distributions import f_pvalue, ratio

GIC_FACTOR = 4.0
ALPHA = 0.05
EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Ladder:
    """The fits of degree 0, 1, 2, … to `n` rows. Degree runs along the last axis of `rss`.

    >>> ladder = Ladder(np.array([[90.0, 10.0, 9.9], [90.0, 60.0, 9.9]]), np.arange(1, 4), n=20)
    >>> choose(ladder, "bic"), recommend(ladder)
    (array([1, 2]), array([1, 2]))
    """

    rss: np.ndarray
    sizes: np.ndarray  # how many terms each degree has; the largest is less than n
    n: int
    gic_factor: float = GIC_FACTOR
    alpha: float = ALPHA
    sigma: Any = None  # the noise's standard deviation, where it is known

    @property
    def df(self) -> np.ndarray:
        return self.n - self.sizes

    @cached_property
    def variance(self) -> np.ndarray:
        """Each degree's estimate of σ²."""
        return self.rss / self.df

    @cached_property
    def misfit(self) -> np.ndarray:
        """n·log(RSS/n), which is −2 × the Gaussian log-likelihood less a constant."""
        with np.errstate(divide="ignore"):
            return self.n * np.log(self.rss / self.n)

    @cached_property
    def gains(self) -> np.ndarray:
        """From degree 1 up, the fall in RSS for each term that the degree adds."""
        return -np.diff(self.rss) / np.diff(self.sizes)


def without_rounding(rss: np.ndarray, squares: Any) -> np.ndarray:
    """`rss` with zeros where all that is left is the rounding of a y whose Σwy² is `squares`."""
    unit = EPSILON**2 * np.asarray(squares)[..., None]
    # Two thresholds, so that noise just on the first can't make one degree exact by chance.
    return np.where((rss[..., -1:] <= 4**2 * unit) & (rss <= 32**2 * unit), 0.0, rss)


def aic(ladder: Ladder) -> np.ndarray:
    """n·log(RSS/n) + 2p, for p terms."""
    return ladder.misfit + 2 * ladder.sizes


def aicc(ladder: Ladder) -> np.ndarray:
    """AIC + 2p(p + 1)/(n − p − 1): infinite where only one row is spare."""
    correction = ratio(2 * ladder.sizes * (ladder.sizes + 1), ladder.df - 1)
    with np.errstate(invalid="ignore"):
        return np.where(ladder.rss == 0, -np.inf, aic(ladder) + correction)


def bic(ladder: Ladder) -> np.ndarray:
    """n·log(RSS/n) + p·log n."""
    return ladder.misfit + np.log(ladder.n) * ladder.sizes


def gic(ladder: Ladder) -> np.ndarray:
    """n·log(RSS/n) + νp, with ν the ladder's `gic_factor`."""
    return ladder.misfit + ladder.gic_factor * ladder.sizes


def gmdl(ladder: Ladder) -> np.ndarray:
    """Hansen and Yu's description length, doubled to match the scale of AIC and BIC.

    With k terms beside the constant, S = RSS/(n − 1 − k) and F = (TSS − RSS)/(kS), it is
    (n − 1)·log S + k·log F + 2·log n. Where F ≤ 1 it is the constant's, (n − 1)·log S₀ + log n.
    """
    n, k, variance = ladder.n, ladder.sizes - 1, ladder.variance
    with np.errstate(divide="ignore", invalid="ignore"):
        f = (ladder.rss[..., :1] - ladder.rss) / (k * variance)
        fit = (n - 1) * np.log(variance)
        length = np.where(f > 1, fit + k * np.log(f) + 2 * np.log(n), fit[..., :1] + np.log(n))
    return np.where(variance == 0, -np.inf, length)


def adjusted_r2(ladder: Ladder) -> np.ndarray:
    """1 − (RSS/(n − p)) / (TSS/(n − 1))."""
    return 1 - ratio(ladder.variance, ladder.variance[..., :1])


def chi_square(ladder: Ladder) -> np.ndarray:
    """RSS/σ². An unknown σ² is estimated from the highest degree."""
    known = ladder.sigma is not None
    noise = np.square(ladder.sigma)[..., None] if known else ladder.variance[..., -1:]
    return ratio(ladder.rss, noise)


def step_pvalues(ladder: Ladder) -> np.ndarray:
    """From degree 1 up, the F-test of each degree against the one below."""
    return f_pvalue(_step_f(ladder), np.diff(ladder.sizes), ladder.df[1:])


def _step_f(ladder: Ladder) -> np.ndarray:
    return ratio(ladder.gains, ladder.variance[..., 1:])


def _significant(ladder: Ladder) -> np.ndarray:
    """Comparing with a critical value spares a tail area for every response."""
    from scipy.special import fdtri

    return _step_f(ladder) > fdtri(np.diff(ladder.sizes), ladder.df[1:], 1 - ladder.alpha)


def _forward_f(ladder: Ladder) -> np.ndarray:
    """Climb until a step is not significant."""
    return np.logical_and.accumulate(_significant(ladder), axis=-1).sum(axis=-1)


def _top_down(ladder: Ladder) -> np.ndarray:
    """Anderson's procedure: descend until a step is significant."""
    return (_significant(ladder) * np.arange(1, len(ladder.sizes))).max(axis=-1, initial=0)


def _first_adequate(ladder: Ladder) -> np.ndarray:
    """The lowest degree that passes the chi-square test, or else the highest."""
    from scipy.special import chdtri

    adequate = chi_square(ladder) <= chdtri(ladder.df, ladder.alpha)
    adequate[..., -1] = True
    return adequate.argmax(axis=-1)


SCORES = {"gmdl": gmdl, "aic": aic, "aicc": aicc, "bic": bic, "gic": gic}  # lower is better
RULES: dict[str, Callable[[Ladder], np.ndarray]] = {
    **{
        name: lambda ladder, score=score: score(ladder).argmin(axis=-1)  # type: ignore[misc]
        for name, score in SCORES.items()
    },
    "adj_r2": lambda ladder: ladder.variance.argmin(axis=-1),
    "chi2": _first_adequate,
    "f_forward": _forward_f,
    "f_top_down": _top_down,
}
RECOMMENDED = "gmdl"

NAMES = {
    "gmdl": "gMDL",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "gic": "GIC",
    "adj_r2": "Adjusted R²",
    "chi2": "Chi-square",
    "f_forward": "Forward F-tests",
    "f_top_down": "Top-down F-tests",
    "loo": "Leave-one-out",
    "kfold": "k-fold",
    "kfold_1se": "k-fold, one-SE rule",
    "forward_split": "Forward splits",
    "differences": "Differences",
}


def choose(ladder: Ladder, rule: str) -> np.ndarray:
    """The degree that one of `RULES` picks for each response. An exact fit settles it."""
    chosen, exact = RULES[rule](ladder), ladder.rss[..., -1] == 0
    return np.where(exact, (ladder.rss == 0).argmax(axis=-1), chosen) if exact.any() else chosen


def recommend(ladder: Ladder) -> np.ndarray:
    """The degree that `select_degree` recommends for each response."""
    return choose(ladder, RECOMMENDED)
