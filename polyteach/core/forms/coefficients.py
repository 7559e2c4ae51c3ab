"""A fit's coefficients in one basis, with their uncertainty."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.inference import distributions, intervals
from polyteach.core.linalg.decimals import DecimalMatrix, enough_digits
from polyteach.core.linalg.solution import SMALL_ROWS, Solution
from polyteach.core.result import Result

if TYPE_CHECKING:
    from polyteach.core.fit_statistics import FitStatistics

EPSILON = np.finfo(float).eps
TOLERATED_ERROR = 1e-11  # on large data, refining is skipped while the coefficients keep this
OUT_OF_RANGE = (
    "In these units the coefficients are too large or too small for float64. Predictions still "
    'work. Rescale the predictors, or use fit.in_basis("scaled").'
)


@dataclass(frozen=True, eq=False, repr=False)
class Coefficients(Result):
    """The same curve written in one basis. `Fit.in_basis` makes these."""

    fit: FitStatistics  # whose coefficients these are
    labels: list[str]  # the functions that they multiply
    description: str  # what the labels mean
    conversion: DecimalMatrix  # from the solver's coefficients to these

    plotter = "fit:plot_coefficients"

    @cached_property
    def solution(self) -> Solution:
        """The solution, refined wherever that is cheap or buys digits."""
        quick = self.fit.solution
        if quick.data.n <= SMALL_ROWS or quick.low_noise:
            return quick.refined
        # Rounding acts like extra noise of about ε|y| a row, magnified by the basis.
        noise = np.sqrt(
            (quick.effects @ quick.effects + quick.rss * quick.condition**2) / self.fit.n
        )
        error = EPSILON * noise * _lengths(self._directions)
        size = np.abs(self._rounded @ quick.coef.high)
        if quick.data.factors or self.fit.estimation.data:
            size += self._errors  # differences between groups are often nothing but noise
        enough = error <= TOLERATED_ERROR * size
        return quick if enough.all() else quick.refined

    @property
    def coef(self) -> pd.Series:
        """The estimates."""
        return self._series(self._estimates, "coef")

    @property
    def stderr(self) -> pd.Series:
        """Their standard errors."""
        return self._series(self._errors, "stderr")

    @property
    def cov(self) -> pd.DataFrame:
        """Their covariance matrix."""
        return pd.DataFrame(self._root @ self._root.T, index=self.labels, columns=self.labels)

    @property
    def tvalues(self) -> pd.Series:
        """Estimate over standard error; on exact data, infinite unless the estimate is zero."""
        return self._series(distributions.ratio(self._estimates, self._errors), "t")

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided p-values for each coefficient being zero, given all the others."""
        return self._series(intervals.pvalues(self.fit, self._estimates, self._directions), "p")

    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """A confidence interval for each coefficient.

        Parameters
        ----------
        level : float, default 0.95
            The share of such intervals that hold the truth.

        Returns
        -------
        pandas.DataFrame
            lower and upper.
        """
        margin = intervals.margin(self.fit, self._directions, level)
        return pd.DataFrame({"lower": self.coef - margin, "upper": self.coef + margin})

    @property
    def table(self) -> pd.DataFrame:
        """Estimates, standard errors, t and p-values, and 95% intervals."""
        if self.fit.df == 0:
            return self.coef.to_frame()
        return pd.concat(
            [self.coef, self.stderr, self.tvalues, self.pvalues, self.conf_int()], axis=1
        )

    @property
    def summary(self) -> str:
        return self.description

    @cached_property
    def _estimates(self) -> np.ndarray:
        solution, rounded = self.solution, self._rounded
        with enough_digits(self.fit.terms):
            coef = _finite(np.array(self.conversion.times(solution.coef), dtype=float))
        if solution.rss == 0:  # on exact data, what is too small to resolve is zero
            resolution = 1e-29 * np.abs(solution.coef.high).max() * np.abs(rounded).sum(axis=1)
            coef[np.abs(coef) <= resolution] = 0.0
        return coef

    @cached_property
    def _errors(self) -> np.ndarray:
        return _finite(_lengths(self._root))

    @cached_property
    def _rounded(self) -> np.ndarray:
        rounded = self.conversion.rounded()
        sizes = np.maximum.reduce(np.abs(rounded), axis=1)
        for row, size in zip(self.conversion.rows, sizes.tolist(), strict=True):
            if row and not 1e-290 < size < 1e290:
                raise PolyteachError(OUT_OF_RANGE)
        return rounded

    @cached_property
    def _directions(self) -> np.ndarray:
        """Each coefficient as a combination of the orthonormal ones."""
        return self._rounded @ self.fit.solution.r_inverse

    @cached_property
    def _root(self) -> np.ndarray:
        return self._directions @ self.fit.noise_root

    @cached_property
    def _index(self) -> pd.Index:
        return _index_of(tuple(self.labels)).view()  # a view, since a user may give it a name

    def _series(self, values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values, index=self._index, name=name, copy=True)


@lru_cache(maxsize=64)
def _index_of(labels: tuple[str, ...]) -> pd.Index:
    return pd.Index(labels, dtype=object)


def _finite(values: np.ndarray) -> np.ndarray:
    if not all(map(math.isfinite, values.tolist())):
        raise PolyteachError(OUT_OF_RANGE)
    return values


def _lengths(rows: np.ndarray) -> np.ndarray:
    """Each row's Euclidean length, even where its square would overflow."""
    return np.hypot.reduce(rows, axis=1, initial=0.0)
