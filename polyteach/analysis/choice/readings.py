"""Where a new reading may fall: the average's own spread, corrected by how the rows really scatter.

The candidates' noise is normal, with a size that follows one of a few patterns. Enough rows can
show another pattern, or other tails. Each correction is made only where they clearly do.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from polyteach.analysis.choice.mixture import Average
from polyteach.analysis.choice.models.numbers import Rows
from polyteach.analysis.choice.widening import likeliest_widening
from polyteach.core.inference.support import bin_means

CLEAR = 2.5  # standard errors by which a quantile of the scores must miss the normal one


@dataclass(frozen=True, eq=False)
class Readings:
    """The distribution of new readings, from an average and the rows that it was fitted to."""

    fitted: Average
    rows: Rows
    subjects: bool  # whether the rows' series are subjects

    def quantiles(self, new: Rows, levels: list[float], repeats: int) -> np.ndarray:
        """A row for each level: quantiles of the mean of `repeats` readings."""
        moved = [self.level_for(level, repeats) for level in levels]
        return self.average.quantiles(new, moved, repeats)

    @cached_property
    def average(self) -> Average:
        """With the size of the noise corrected. A single series says too little about that."""
        rows, clusters = self.rows, self._clusters
        if (clusters is None and self._dependent) or not self._free.n:
            return self.fitted
        average = self.fitted if clusters is None else _rescaled(self.fitted, rows, clusters)
        if not self.subjects and clusters is not None:
            return average
        widening = likeliest_widening(average.parts[0], self._free, average.scores(self._free) ** 2)
        average = replace(average, widening=widening)
        return _rescaled(average, rows, clusters) if clusters is not None and widening else average

    def level_for(self, level: float, repeats: int = 1) -> float:
        """The level at which the average's quantile has a share `level` of the rows below it."""
        if self.subjects or self._dependent or not self._free.n:
            return level
        z = scipy.special.ndtri(level)
        error = np.sqrt(level * (1 - level) / self._free.n * 2 * np.pi) * np.exp(z**2 / 2)
        miss = np.quantile(self._scores, level, method="weibull") - z
        if abs(miss) <= CLEAR * error:
            return level
        # Shrunk, so that it sets in gradually; and a mean of readings is more nearly normal.
        miss *= (1 - (CLEAR * error / miss) ** 2) / np.sqrt(repeats)
        return float(scipy.special.ndtr(z + miss))

    @cached_property
    def _scores(self) -> np.ndarray:
        return self.average.scores(self._free)

    @cached_property
    def _free(self) -> Rows:
        """The rows whose residuals keep most of their noise: the curve follows the others."""
        return self.rows.take(self.fitted.weights @ self.fitted.residuals(self.rows)[1] > 0.5)

    @cached_property
    def _dependent(self) -> bool:
        return self.fitted.weights @ [part.noise.independent for part in self.fitted.parts] < 0.5

    @cached_property
    def _clusters(self) -> np.ndarray | None:
        """Where rows share an error that a new reading has afresh: a code for each row."""
        if self.subjects:
            return np.unique(self.rows.series, return_inverse=True)[1]
        if self.fitted.weights @ [part.noise.by_level for part in self.fitted.parts] > 0.5:
            return np.cumsum(self.rows.gaps > 0) - 1
        return None


def _rescaled(average: Average, rows: Rows, clusters: np.ndarray) -> Average:
    """A candidate may have roughly the right correlation within clusters, and the wrong variance
    between them. Their own scatter about its curve shows that variance directly."""
    parts = []
    for part, z, left in zip(average.parts, *average.residuals(rows), strict=True):
        factor = float(np.sqrt(np.mean(z**2)))
        df = _independent(z, clusters) * left.mean() + 1  # the priors are worth about one more
        sigma, root = part.sigma * factor, part.root * factor
        parts.append(replace(part, sigma=sigma, root=root, df=df))
    return replace(average, parts=tuple(parts))


def _independent(z: np.ndarray, codes: np.ndarray) -> float:
    """How many independent squares there are: a cluster's k rows with correlation ρ count as
    k / (1 + (k − 1)ρ²)."""
    k = len(z) / (codes.max() + 1)
    between = np.mean(bin_means(codes, z) ** 2) / np.mean(z**2)
    rho = np.clip((k * between - 1) / max(k - 1, 1), 0, 1)
    return float(len(z) / (1 + (k - 1) * rho**2))
