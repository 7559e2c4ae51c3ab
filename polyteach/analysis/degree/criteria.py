"""Rules that choose a degree from residual sums of squares alone.

Each takes `NestedModels`. Their RSS may be of one response or of many, so a simulation scores all
its runs in one call.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from polyteach.core.inference.distributions import f_pvalue, ratio

GIC_FACTOR = 4.0
ALPHA = 0.05
PENALTY_FACTOR, FEW_ROWS = 0.8, 30  # of the adaptive rule; set by simulation
EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class NestedModels:
    """The fits of degree 0, 1, 2, … to `n` rows. Degree runs along the last axis of `rss`.

    >>> nested = NestedModels(np.array([[90.0, 10.0, 9.9], [90.0, 60.0, 9.9]]), np.arange(1, 4), 20)
    >>> choose(nested, "bic"), recommend(nested)
    (array([1, 2]), array([1, 2]))
    """

    rss: np.ndarray
    sizes: np.ndarray  # how many terms each degree has; the largest is less than n
    n: int
    gic_factor: float = GIC_FACTOR
    alpha: float = ALPHA
    sigma: float | None = None  # the noise's standard deviation, where it is known
    dispersion: float | None = None  # where a family's is known; `rss` then holds deviances
    most_gains: np.ndarray | None = None  # the most that `adaptive` credits each step's fall with

    @property
    def df(self) -> np.ndarray:
        """The residual degrees of freedom."""
        return self.n - self.sizes

    @property
    def test_df(self) -> np.ndarray:
        """Those of an F test's denominator: as good as infinite if the dispersion is known."""
        return self.df if self.dispersion is None else np.full(len(self.sizes), 10**9)

    @cached_property
    def variance(self) -> np.ndarray:
        """Each degree's estimate of σ², unless that is known."""
        if self.dispersion is not None:
            return np.full(self.rss.shape, self.dispersion)
        return self.rss / self.df

    @cached_property
    def neg2_loglik(self) -> np.ndarray:
        """n·log(RSS/n), which is −2 × the Gaussian log-likelihood less a constant."""
        if self.dispersion is not None:
            return self.rss / self.dispersion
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


def aic(nested: NestedModels) -> np.ndarray:
    """n·log(RSS/n) + 2p, for p terms."""
    return nested.neg2_loglik + 2 * nested.sizes


def aicc(nested: NestedModels) -> np.ndarray:
    """AIC + 2p(p + 1)/(n − p − 1): infinite at one residual degree of freedom."""
    correction = ratio(2 * nested.sizes * (nested.sizes + 1), nested.df - 1)
    with np.errstate(invalid="ignore"):
        return np.where(nested.rss == 0, -np.inf, aic(nested) + correction)


def bic(nested: NestedModels) -> np.ndarray:
    """n·log(RSS/n) + p·log n."""
    return nested.neg2_loglik + np.log(nested.n) * nested.sizes


def gic(nested: NestedModels) -> np.ndarray:
    """n·log(RSS/n) + νp, with ν the models' `gic_factor`."""
    return nested.neg2_loglik + nested.gic_factor * nested.sizes


def gmdl(nested: NestedModels) -> np.ndarray:
    """Hansen and Yu's description length, doubled to match the scale of AIC and BIC.

    With k terms beside the constant, S = RSS/(n − 1 − k) and F = (TSS − RSS)/(kS), it is
    (n − 1)·log S + k·log F + 2·log n. Where F ≤ 1 it is the constant's, (n − 1)·log S₀ + log n.
    """
    n, k, variance = nested.n, nested.sizes - nested.sizes[0], nested.variance
    with np.errstate(divide="ignore", invalid="ignore"):
        f = (nested.rss[..., :1] - nested.rss) / (k * variance)
        fit = nested.df[0] * np.log(variance)
        length = np.where(f > 1, fit + k * np.log(f) + 2 * np.log(n), fit[..., :1] + np.log(n))
    return np.where(variance == 0, -np.inf, length)


def adjusted_r2(nested: NestedModels) -> np.ndarray:
    """1 − (RSS/(n − p)) / (TSS/(n − 1))."""
    return 1 - ratio(nested.variance, nested.variance[..., :1])


def chi_square(nested: NestedModels) -> tuple[np.ndarray, np.ndarray]:
    """A test that each degree is enough: the statistics and their degrees of freedom.

    With σ known it is RSS/σ². Otherwise it is the likelihood ratio against the highest degree.
    """
    if nested.sigma is not None:
        return nested.rss / nested.sigma**2, nested.df
    with np.errstate(invalid="ignore"):
        statistic = np.where(
            nested.rss == 0, 0.0, nested.neg2_loglik - nested.neg2_loglik[..., -1:]
        )
    return statistic, nested.sizes[-1] - nested.sizes


def step_f(nested: NestedModels) -> np.ndarray:
    """From degree 1 up, the F statistic of each degree against the one below."""
    return ratio(nested.gains, nested.variance[..., 1:])


def step_pvalues(nested: NestedModels) -> np.ndarray:
    return f_pvalue(step_f(nested), np.diff(nested.sizes), nested.test_df[1:])


def critical_f(nested: NestedModels) -> np.ndarray:
    """Comparing with a critical value spares a tail area for every response."""
    return scipy.special.fdtri(np.diff(nested.sizes), nested.test_df[1:], 1 - nested.alpha)


def adaptive(nested: NestedModels) -> tuple[np.ndarray, np.ndarray]:
    """From degree 1 up, the gain over the last degree accepted, and the penalty to beat.

    The gain is the likelihood ratio, with Bartlett's correction for few rows. Each degree added
    costs 0.8·log max(n, F), with F the statistic of the last degree accepted. A strong term
    followed by weak ones suggests that the polynomial has ended, so more is asked of the next.
    Terms beyond one a degree cost AIC's 2.
    """
    if nested.most_gains is not None:
        falls = np.minimum(-np.diff(nested.rss), nested.most_gains)
        nested = replace(nested, rss=nested.rss[0] - np.append(0, falls.cumsum()))
    n, sizes, f, first = nested.n, nested.sizes, step_f(nested), _first_penalties(nested)
    gain, penalty = np.empty((2, *f.shape))
    accepted, accepted_rss = np.zeros(f.shape[:-1], dtype=int), nested.rss[..., 0]
    rate = np.zeros(accepted.shape)
    for k in range(1, len(sizes)):
        rss, added = nested.rss[..., k], sizes[k] - sizes[accepted]
        rows = nested.df[k] + added / 2 - 1  # Bartlett's, in place of n
        with np.errstate(divide="ignore", invalid="ignore"):
            gain[..., k - 1] = rows * np.log(accepted_rss / rss)
        if nested.dispersion is not None:
            gain[..., k - 1] = rows / n * (accepted_rss - rss) / nested.dispersion
        later = (rate - 2) * (k - accepted) + 2 * added
        penalty[..., k - 1] = np.where(accepted == 0, first[k - 1], later)
        accept = gain[..., k - 1] > penalty[..., k - 1]
        accepted, accepted_rss = np.where(accept, k, accepted), np.where(accept, rss, accepted_rss)
        rate = np.where(accept, PENALTY_FACTOR * np.log(np.maximum(n, f[..., k - 1])), rate)
    return gain, penalty


def _first_penalties(nested: NestedModels) -> np.ndarray:
    """From degree 1 up, what a move from degree 0 must gain: log n a degree, as in BIC.

    Few rows often show a pattern by chance, so the first two degrees cost at least log 30 each.
    With few rows to spare, Bartlett's gain is also large more often than chi-square says. So the
    penalty becomes the gain that is as rare by the exact F test.
    """
    n, df, added = nested.n, nested.df[1:], nested.sizes[1:] - nested.sizes[0]
    k = np.arange(1, len(nested.sizes))
    penalty = (np.log(n) - 2) * k + 2 * added + np.log(max(FEW_ROWS / n, 1)) * np.minimum(k, 2)
    if nested.dispersion is not None:
        return penalty
    left = scipy.special.betaincinv(df / 2, added / 2, scipy.special.chdtrc(added, penalty))
    with np.errstate(divide="ignore"):
        return -(df + added / 2 - 1) * np.log(left)


def _highest(passes: np.ndarray) -> np.ndarray:
    """The highest degree that passes, given the outcomes from degree 1 up."""
    return (passes * np.arange(1, passes.shape[-1] + 1)).max(axis=-1, initial=0)


def _significant(nested: NestedModels) -> np.ndarray:
    return step_f(nested) > critical_f(nested)


def _forward_f(nested: NestedModels) -> np.ndarray:
    """Raise the degree until a step is not significant."""
    return np.logical_and.accumulate(_significant(nested), axis=-1).sum(axis=-1)


def _first_adequate(nested: NestedModels) -> np.ndarray:
    """The lowest degree that passes the chi-square test, or else the highest."""
    statistic, df = chi_square(nested)
    adequate = statistic <= scipy.special.chdtri(df, nested.alpha)
    adequate[..., -1] = True
    return adequate.argmax(axis=-1)


SCORES = {"gmdl": gmdl, "aic": aic, "aicc": aicc, "bic": bic, "gic": gic}  # lower is better
RULES: dict[str, Callable[[NestedModels], np.ndarray]] = {
    "adaptive": lambda nested: _highest(np.greater(*adaptive(nested))),
    **{
        name: lambda nested, score=score: score(nested).argmin(axis=-1)
        for name, score in SCORES.items()
    },
    "adj_r2": lambda nested: nested.variance.argmin(axis=-1),
    "chi2": _first_adequate,
    "f_forward": _forward_f,
    "f_top_down": lambda nested: _highest(_significant(nested)),  # Anderson's procedure
}
RECOMMENDED = "adaptive"

NAMES = {
    "adaptive": "Adaptive penalty",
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


def choose(nested: NestedModels, rule: str) -> np.ndarray:
    """The degree that one of `RULES` picks for each response. An exact fit settles it."""
    chosen, exact = RULES[rule](nested), nested.rss[..., -1] == 0
    return np.where(exact, (nested.rss == 0).argmax(axis=-1), chosen) if exact.any() else chosen


def recommend(nested: NestedModels) -> np.ndarray:
    """The degree that `select_degree` recommends for each response."""
    return choose(nested, RECOMMENDED)
