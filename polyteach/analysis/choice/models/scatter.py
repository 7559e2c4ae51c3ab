"""The candidates for how y scatters about its mean."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial.legendre import legval, legvander
from scipy.linalg import lapack

from polyteach.analysis.choice.models.numbers import Axes, Rows, to_scale

if TYPE_CHECKING:
    from polyteach.analysis.choice.comparing.posteriors import Posterior


@dataclass(frozen=True, eq=False)
class MeanSize:
    """The size of y's mean, from a pilot fit, as a share of its largest."""

    pilot: Posterior
    least: float  # at any row
    most: float

    def __call__(self, rows: Rows) -> np.ndarray:
        return np.maximum(np.abs(self.pilot.curve_at(rows)), self.least) / self.most


@dataclass(frozen=True, eq=False)
class Position:
    """Where a row lies, from 0 to 1, along a predictor or a group's indicator."""

    axes: Axes
    column: int
    backwards: bool

    def __call__(self, rows: Rows) -> np.ndarray:
        along = np.hstack([(self.axes(rows.x) + 1) / 2, rows.groups])[:, self.column]
        return np.maximum(1 - along if self.backwards else along, 0.0)


@dataclass(frozen=True, eq=False)
class Profile:
    """A standard deviation whose logarithm is a polynomial in x at the rows. Between them it is
    interpolated, since the polynomial may swing there."""

    levels: np.ndarray
    sizes: np.ndarray

    def __call__(self, rows: Rows) -> np.ndarray:
        return np.interp(rows.x[:, 0], self.levels, self.sizes)

    @classmethod
    def fitted(cls, rows: Rows, squares: np.ndarray, degree: int) -> tuple[Profile, float]:
        """The most probable profile for these squared residuals, and its log Occam factor."""
        axes = Axes.of(rows, ("linear",))
        coef, occam = log_sd_fit(legvander(axes(rows.x)[:, 0], degree), squares / squares.mean())
        sizes = np.exp(legval(axes(rows.levels[:, None])[:, 0], coef) - coef[0])
        return cls(rows.levels, sizes), occam


def log_sd_fit(design: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, float]:
    """The most probable coefficients of log σ, and the log of their Occam factor. All but the
    first, which is the constant, have a standard normal prior."""
    prior, coef = np.diag(np.arange(design.shape[1]) > 0), np.zeros(design.shape[1])
    precision = 2 * design.T @ design + prior
    for _ in range(30):  # Fisher scoring, with steps that can't overshoot far
        scores = squares * np.exp(-2 * design @ coef) - 1
        step = np.linalg.solve(precision, scores @ design - prior @ coef)
        longest = np.abs(design @ step).max()
        coef += step / max(2 * longest, 1.0)
        if longest < 0.01:
            break
    volume = np.linalg.slogdet(precision)[1] - np.log(precision[0, 0])
    return coef, float(-(coef[1:] @ coef[1:] + volume) / 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter:
    """A family, a scale for y, and the noise's covariance up to a constant factor.

    The standard deviation is √(floor² + driver^(2·power)), over the root of the row's weight.
    """

    kind: str
    log_prior: float
    family: str = "normal"
    y_scale: str = "linear"  # for a family other than the normal, its link
    driver: MeanSize | Position | Profile | None = None
    power: float = 1.0
    floor: float = 0.0
    memory: float = 0.0  # AR(1): the distance in x over which the correlation falls to 1/e
    drift: float = 0.0  # that distance, over the longest that dies away within the data
    discount: float = 1.0  # the factor that its prior lost for the series being short
    white: float = 0.0  # the share of its variance that is independent error of measurement
    effects: np.ndarray | None = None  # a root of the covariance of subjects' levels and slopes
    axes: Axes | None = None  # for those slopes
    by_level: bool = False  # whether the effects belong to each value of x, not to each subject
    dispersion: float = 0.0  # of the negative binomial or the beta-binomial

    @property
    def independent(self) -> bool:
        return not self.memory and self.effects is None

    def sd(self, rows: Rows, known: dict[object, np.ndarray]) -> np.ndarray:
        """The standard deviations, without subjects' effects. `known` caches the drivers."""
        if self.driver is None:
            return rows.weights**-0.5
        if self.driver not in known:
            known[self.driver] = self.driver(rows)
        return np.hypot(self.floor, known[self.driver] ** self.power) * rows.weights**-0.5

    def variance(self, rows: Rows, known: dict[object, np.ndarray], repeats: int) -> np.ndarray:
        """Of the mean of new readings: of a new subject, or at a time far from the others."""
        shared = 0.0 if self.effects is None else np.sum(self._loadings(rows) ** 2, axis=1)
        return self.sd(rows, known) ** 2 * (1 / repeats + shared)

    def whitened(
        self, rows: Rows, design: np.ndarray, known: dict[object, np.ndarray]
    ) -> tuple[np.ndarray, float]:
        """[design, y] with independent and equal noise, and half the covariance's log
        determinant."""
        sd = self.sd(rows, known)
        table = np.empty((rows.n, design.shape[1] + 1), order="F")
        table[:, :-1], table[:, -1] = design, to_scale(rows.y, self.y_scale)
        table /= sd[:, None]
        half_log_det = np.log(sd).sum()
        if self.memory:
            steps = rows.gaps / self.memory
            carry, fresh = np.exp(-steps), -np.expm1(-2 * steps)
            table[1:] -= carry[1:, None] * table[:-1]
            # What is left has a tridiagonal covariance, which is diagonal without white noise.
            diagonal = (1 - self.white) * fresh + self.white * (1 + carry**2)
            root = lapack.dpbtrf([diagonal, -self.white * np.roll(carry, -1)], lower=1)[0]
            table = lapack.dtbtrs(root, table, uplo="L")[0] if self.white else table / root[:1].T
            half_log_det += np.log(root[0]).sum()
        if self.effects is not None:
            # A subject's covariance is I + ZZ'. Its inverse root is I − Z·M·Z', with M small.
            starts = np.flatnonzero(rows.gaps) if self.by_level else rows.starts
            z, counts = self._loadings(rows), np.diff(starts, append=rows.n)
            values, vectors = np.linalg.eigh(np.add.reduceat(z[:, :, None] * z[:, None], starts))
            roots = np.sqrt(1 + values)
            middle = (vectors / (roots * (1 + roots))[:, None]) @ vectors.mT
            sums = middle @ np.add.reduceat(z[:, :, None] * table[:, None], starts)
            table -= np.einsum("ij,ijk->ik", z, np.repeat(sums, counts, axis=0))
            half_log_det += np.log(roots).sum()
        return table, float(half_log_det)

    def _loadings(self, rows: Rows) -> np.ndarray:
        assert self.axes is not None
        assert self.effects is not None
        along = np.hstack([(self.axes(rows.x) + 1) / 2, np.zeros((rows.n, 1))])[:, 0]
        return np.c_[np.ones(rows.n), along] @ self.effects
