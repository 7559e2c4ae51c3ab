"""Where does a fit's error come from: a wrong shape, or a noisy sample?"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from polyteach.analysis.degree.candidates import DegreeFits, candidates
from polyteach.analysis.simulation.scenario import Scenario, read_scenario
from polyteach.core.arguments import whole_number
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.typing import NewValues, Predictors, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEFAULT_MAX_DEGREE = 12


def bias_variance(
    truth: Callable[..., ArrayLike] | Fit | None = None,
    x: Predictors | int | None = None,
    sigma: float | Callable[..., ArrayLike] | None = None,
    max_degree: int | None = None,
    *,
    data: Table | None = None,
    at: NewValues | None = None,
    runs: int | None = None,
    seed: int = 0,
) -> BiasVariance:
    """Split each degree's expected test error, E(y − f̂)² = bias² + variance + σ².

    The split is exact, since f̂ is linear in y. Simulated samples give a second opinion.

    Parameters
    ----------
    truth : callable or Fit, optional
        The true curve, sin 2πx by default. A fit brings its own x and noise.
    x : int, array-like, str or DataFrame, optional
        Where y is observed, or a number of evenly spaced rows (30 on [0, 1] by default).
    sigma : float or callable, optional
        The noise's standard deviation (0.3 by default), or a function of x that gives it.
    max_degree : int, optional
        The highest degree to compare, 12 by default.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    at : array-like, DataFrame or mapping, optional
        Where errors are averaged: by default a grid across x, or the rows of several predictors.
    runs : int, optional
        The number of simulated samples; up to 2,000 by default.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    BiasVariance
        The `exact` and `simulated` splits, and the best `degree`.

    Examples
    --------
    >>> split = bias_variance(lambda x: np.sin(2 * np.pi * x), 30, sigma=0.3)
    >>> split.degree, split.exact.loc[3, ["bias2", "variance", "noise"]].round(3).tolist()
    (3, [0.005, 0.011, 0.09])
    """
    scenario = read_scenario(truth, x, sigma, data=data, at=at)
    fits = candidates(scenario.data, max_degree, DEFAULT_MAX_DEGREE)
    shortened = max_degree is not None and fits.top < fits.wanted
    return BiasVariance(scenario, fits, scenario.runs(runs), whole_number(seed, "seed"), shortened)


@dataclass(frozen=True)
class Moments:
    """How the orthonormal coefficients Q'y vary between samples, and the top degree's mean RSS."""

    mean: np.ndarray
    cov: np.ndarray
    rss: float


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance(Result):
    """The decomposition for every degree. The simulation runs on first use."""

    setting: Scenario  # the true curve, the x observed and the noise
    fits: DegreeFits  # every degree's fit to the truth without noise
    runs: int = 2  # the number of simulated samples
    seed: int = 0  # the seed of those samples
    shortened: bool = False  # whether the rows could not support the max_degree asked for

    plotter = "bias_variance:plot_bias_variance"

    @cached_property
    def exact(self) -> pd.DataFrame:
        """By degree: bias², variance, noise, their sum `test`, and the mean `training` error."""
        return self._averages(self._exact_moments)

    @cached_property
    @one_thread()
    def simulated(self) -> pd.DataFrame:
        """The same, with the mean and variance of `runs` fits in place of the formulas."""
        effects, rss = [], 0.0
        q = self.fits.solution.orthonormal(self.setting.data.x)
        for y in self.setting.samples(self.runs, self.seed):
            effects.append(y @ q)
            rss += float(np.sum((y - effects[-1] @ q.T) ** 2))
        drawn = np.vstack(effects)
        cov = np.atleast_2d(np.cov(drawn.T, ddof=0))
        return self._averages(Moments(drawn.mean(axis=0), cov, rss / self.runs))

    @property
    def table(self) -> pd.DataFrame:
        """The exact figures beside the simulated ones."""
        return self.exact.join(self.simulated.drop(columns="noise").add_prefix("simulated_"))

    @property
    def degree(self) -> int:
        """The degree with the least expected test error."""
        return int((self.exact.bias2 + self.exact.variance).argmin())

    def pointwise(self, degree: int | None = None) -> pd.DataFrame:
        """The truth, the mean fit and the exact split at each value of `at`, for one degree.

        Parameters
        ----------
        degree : int, optional
            The best one by default.

        Returns
        -------
        DataFrame
            The columns truth, mean_fit, bias2, variance, noise and test.
        """
        degree = self.degree if degree is None else degree
        row = whole_number(degree, "degree", most=self.fits.top)
        mean, variance = (part[row] for part in self._curves(self._exact_moments))
        truth, noise = self.setting.truth_at, self.setting.noise_at**2
        columns = {"truth": truth, "mean_fit": mean, "bias2": (mean - truth) ** 2}
        columns |= {"variance": variance, "noise": noise}
        columns["test"] = columns["bias2"] + variance + noise
        return pd.DataFrame(columns, self.setting.index)

    @property
    def mean_fits(self) -> np.ndarray:
        """The mean fit at `at`, which is the fit to the noiseless truth: a row a degree."""
        return self._curves(self._exact_moments)[0]

    def sample_fits(self, count: int = 20) -> tuple[np.ndarray, np.ndarray]:
        """The first `count` samples' y, and their fits at `at`: indexed by degree, then sample.

        Parameters
        ----------
        count : int, default 20
            How many samples.

        Returns
        -------
        tuple[ndarray, ndarray]
            The samples, a row each, and their fitted curves.
        """
        y = np.vstack(list(self.setting.samples(self.setting.runs(count), self.seed)))
        effects = y @ self.fits.solution.orthonormal(self.setting.data.x)
        return y, (self.fits.included[:, None] * effects) @ self._functions.T

    @property
    def summary(self) -> str:
        best, top = self.exact.loc[self.degree], self.fits.top
        text = (
            f"With {self.setting.data.n:,} rows, degree {self.degree} has the least expected test "
            f"error: {best.test:.3g} = bias² {best.bias2:.2g} + variance {best.variance:.2g} + "
            f"noise {best.noise:.3g}. Its training error is {best.training:.3g}."
        )
        if self.shortened:
            return f"{text} These rows can judge degrees only up to {top}."
        return f"{text} A degree above {top} may do better." if self.degree == top else text

    @cached_property
    @one_thread()
    def _exact_moments(self) -> Moments:
        """Q'y has mean Q'f and covariance Q'ΣQ, where Σ holds the noise's variances."""
        solution, f, noise = self.fits.solution, self.setting.data.y, self.setting.noise
        size = len(solution.r)
        mean, cov = np.zeros(size), np.zeros((size, size))
        for rows, q in solution.q_blocks():
            mean += f[rows] @ q
            cov += (q.T * noise[rows] ** 2) @ q
        lack_of_fit = sum(np.sum((f[rows] - q @ mean) ** 2) for rows, q in solution.q_blocks())
        return Moments(mean, cov, float(lack_of_fit + noise @ noise - np.trace(cov)))

    def _curves(self, moments: Moments) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of each degree's fit at `at`: a row a degree."""
        q, last = self._functions, self.fits.sizes - 1
        added = q * (q @ (2 * np.triu(moments.cov) - np.diag(moments.cov.diagonal())))
        return (q * moments.mean).cumsum(axis=1).T[last], added.cumsum(axis=1).T[last]

    def _averages(self, moments: Moments) -> pd.DataFrame:
        mean, variance = self._curves(moments)
        bias2, variance = ((mean - self.setting.truth_at) ** 2).mean(axis=1), variance.mean(axis=1)
        noise = np.mean(self.setting.noise_at**2)
        left_out = (1 - self.fits.included) @ (moments.mean**2 + moments.cov.diagonal())
        columns = {"bias2": bias2, "variance": variance, "noise": noise}
        columns["test"] = bias2 + variance + noise
        columns["training"] = (moments.rss + left_out) / self.setting.data.n
        return pd.DataFrame(columns, self.fits.index)

    @cached_property
    def _functions(self) -> np.ndarray:
        return self.fits.solution.orthonormal(self.setting.at)

    def plot(self, ax: Axes | None = None, *, degree: int | None = None) -> Axes:
        """Draw the split by degree, with the simulation as dots.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.
        degree : int, optional
            A degree, to draw its split along x instead.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        return self._draw(ax, degree=degree)
