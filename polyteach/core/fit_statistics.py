"""The numbers that describe a fit: its coefficients, how well it fits, and each row's part."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.estimation import averaging, families
from polyteach.core.estimation.estimates import LEAST_SQUARES, Estimation, estimate
from polyteach.core.forms import bases
from polyteach.core.forms.coefficients import Coefficients
from polyteach.core.inference.covariance import FULL_LEVERAGE, cluster_df, cluster_root, robust_root
from polyteach.core.inference.distributions import chi2_pvalue, ratio
from polyteach.core.linalg.solution import SMALL_ROWS, Solution
from polyteach.core.observations import Data
from polyteach.core.result import Result
from polyteach.core.terms import Terms, degree_of

OVERDISPERSED = 0.05  # the level of Pearson's test


@dataclass(frozen=True, eq=False, repr=False)
class FitStatistics(Result):
    """The attributes of a `Fit`."""

    solution: Solution  # the last weighted least-squares solution, on the polynomial's scale
    errors: str = "classical"  # the kind of standard errors
    lags: int = 0  # for "HAC" errors, how many rows apart the noise may be correlated
    estimation: Estimation = LEAST_SQUARES  # the noise model and aliasing

    # The model

    @property
    def data(self) -> Data:
        """The rows that were fitted, and in `data.spec` the model's specification."""
        return self.estimation.data or self.solution.data

    @property
    def terms(self) -> Terms:
        """Exponent tuples, by total degree."""
        return self.solution.basis.terms

    @property
    def aliased(self) -> list[str]:
        """The labels of the terms that were dropped because the design can't estimate them."""
        found = self.estimation.aliasing
        return self.data.spec.labels(tuple(found.relations)) if found else []

    @property
    def degree(self) -> int:
        """The highest total degree of any term."""
        return degree_of(self.terms[-1])

    @property
    def n(self) -> int:
        """The number of rows used."""
        return self.data.n

    @property
    def df_resid(self) -> int:
        """The residual degrees of freedom: rows less terms."""
        return self.n - len(self.terms)

    @cached_property
    def df(self) -> float:
        """The degrees of freedom of tests and intervals; infinite if the dispersion is known."""
        if self.errors == "cluster":
            return cluster_df(self.data)
        return self.df_resid if self._dispersion_is_estimated else np.inf

    # Coefficients

    def in_basis(self, basis: str) -> Coefficients:
        """The same curve in another basis.

        Parameters
        ----------
        basis : {"raw", "centred", "scaled", "chebyshev", "legendre", "orthogonal"}
            The functions that the coefficients multiply.

        Returns
        -------
        Coefficients
            With `coef`, `stderr`, `pvalues`, `cov` and `table`.
        """
        return Coefficients(self, *bases.express(self.solution, bases.basis_name(basis)))

    @cached_property
    def _raw(self) -> Coefficients:
        return self.in_basis("raw")

    @property
    def coef(self) -> pd.Series:
        """The coefficients of the raw powers, on the scales that were fitted."""
        return self._raw.coef

    @property
    def stderr(self) -> pd.Series:
        """Their standard errors."""
        return self._raw.stderr

    @property
    def tvalues(self) -> pd.Series:
        """Each coefficient over its standard error."""
        return self._raw.tvalues

    @property
    def pvalues(self) -> pd.Series:
        """Two-sided p-values for each coefficient being zero, given all the others."""
        return self._raw.pvalues

    @property
    def cov(self) -> pd.DataFrame:
        """The coefficients' covariance matrix."""
        return self._raw.cov

    @property
    def table(self) -> pd.DataFrame:
        """Coefficients, standard errors, t and p-values, and 95% intervals."""
        return self._raw.table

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
        return self._raw.conf_int(level)

    # How well it fits

    @property
    def rss(self) -> float:
        """The weighted residual sum of squares; for a family, Pearson's χ²."""
        return (self.solution.refined if self.n <= SMALL_ROWS else self.solution.best).rss

    @cached_property
    def deviance(self) -> float:
        """For a family, twice the log-likelihood lost beside a perfect fit; otherwise `rss`."""
        if self.data.spec.family == "normal":
            return self.rss
        return families.deviance(self.data, self.solution.evaluate(self.data.x))

    @cached_property
    def log_likelihood(self) -> float:
        """Of y in its own units, so that fits on different scales can be compared."""
        data, weights = self.data, self.solution.data.weights
        if data.spec.family != "normal":
            return families.saturated_log_likelihood(data) - self.deviance / 2
        with np.errstate(divide="ignore"):
            jacobian = -np.log(data.spec.link.slope(data.y)).sum()
            normal = -self.n / 2 * (np.log(2 * np.pi * self.rss / self.n) + 1)
        return float(normal + jacobian + (0 if weights is None else np.log(weights).sum() / 2))

    @cached_property
    def _dispersion_is_estimated(self) -> bool:
        spec = self.data.spec
        if spec.family == "normal" or spec.dispersion is not None:
            return not isinstance(spec.dispersion, float)
        if spec.family == "binomial" and not (spec.trials and np.any(self.data.weights != 1)):
            return False  # single trials can't be overdispersed
        return bool(self.df_resid and chi2_pvalue(self.rss, self.df_resid) < OVERDISPERSED)

    @property
    def dispersion(self) -> float:
        """σ²: the variance at weight 1, or for a family the variance over the family's own."""
        if not self._dispersion_is_estimated:
            return float(self.data.spec.dispersion or 1.0)
        return self.rss / self._checked_df_resid()

    @property
    def sigma(self) -> float:
        """The residual standard deviation at weight 1: √(RSS / df_resid), or √`dispersion`."""
        return math.sqrt(self.dispersion)

    @property
    def noise_parameter(self) -> float | None:
        """The fitted power of the mean; the mean at which two parts are equal; or AR(1)'s ρ."""
        noise = self.estimation.noise
        return noise.model.value(noise.theta) if noise else None

    @cached_property
    def r2(self) -> float:
        """The share of y's variation, or deviance, explained; about zero without a constant."""
        solution, constant = self.solution, not any(self.terms[0])
        if self.data.spec.family != "normal":
            mean = np.average(self.data.y, weights=self.data.weights)
            null = np.full(self.n, self.data.spec.from_response(mean) if constant else 0.0)
            return float(1 - ratio(self.deviance, families.deviance(self.data, null)))
        if not constant or self.terms == solution.basis.products:
            explained = np.sum(solution.effects[int(constant) :] ** 2)
        else:
            explained = max(estimate(solution.data, self.terms[:1])[0].best.rss - self.rss, 0.0)
        return float(explained / (explained + self.rss)) if self.rss else 1.0

    @property
    def adj_r2(self) -> float:
        """R² with each sum of squares divided by its degrees of freedom."""
        return 1 - (1 - self.r2) * (self.n - (not any(self.terms[0]))) / self._checked_df_resid()

    # Each row

    @property
    def fitted(self) -> np.ndarray:
        """ŷ at the rows that were fitted, in y's own units."""
        return self.data.spec.to_response(self.solution.evaluate(self.data.x))

    @property
    def residuals(self) -> np.ndarray:
        """y − ŷ, in y's own units."""
        if self.data.spec.link_name == "linear":
            return self.solution.residuals.copy()
        return self.data.own_y - self.fitted

    @property
    def weighted_residuals(self) -> np.ndarray:
        """√w (y − ŷ) on the fitted scale, whose squares add up to `rss`."""
        return self.solution.weighted_residuals.copy()

    @property
    def leverage(self) -> np.ndarray:
        """How far each ŷᵢ moves when yᵢ moves by 1."""
        return self.solution.leverage.copy()

    @property
    def standardized_residuals(self) -> np.ndarray:
        """Each residual over its own standard deviation; 0 where a row is fitted exactly."""
        leverage = self.solution.leverage
        residuals = np.where(leverage > FULL_LEVERAGE, 0.0, self.solution.weighted_residuals)
        return ratio(residuals, self.sigma * np.sqrt(1 - leverage))

    @property
    def cooks_distance(self) -> np.ndarray:
        """How far the curve moves without each row; infinite if it can't be fitted without."""
        h = self.solution.leverage
        distance = ratio(self.standardized_residuals**2 * h, len(self.terms) * (1 - h))
        return np.where(h > FULL_LEVERAGE, np.inf, distance)

    # Uncertainty

    @cached_property
    def noise_root(self) -> np.ndarray:
        """S such that SS' is the covariance of the orthonormal coefficients."""
        if self.errors == "classical" or self.sigma == 0:
            return self.sigma * np.eye(len(self.terms))
        if self.errors == "cluster":
            cluster_df(self.data)  # refuses too few subjects
            return cluster_root(self.solution)
        return robust_root(self.solution, self.errors, self.lags)

    @cached_property
    def variants(self) -> list[averaging.Variant]:
        """The fit at other plausible values of `noise_parameter`, which intervals allow for."""
        noise = self.estimation.noise
        found = averaging.variants(self.solution, noise) if noise and self.df_resid else []
        if self.errors == "classical":
            return found
        return [v._replace(root=self.noise_root, shift=0 * v.shift) for v in found]

    def _checked_df_resid(self) -> int:
        if self.df_resid == 0:
            raise PolyteachError(
                f"{self.n} terms pass exactly through {self.n} rows, which leaves nothing to "
                "estimate the noise from. Lower the degree or add rows."
            )
        return self.df_resid
