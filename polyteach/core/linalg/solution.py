"""A solved least-squares problem, and what follows from its one factorisation."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from polyteach.core.linalg.double_double import DoubleDouble, Sliced, power_above
from polyteach.core.linalg.newton import Basis
from polyteach.core.linalg.threads import threads_for
from polyteach.core.observations import Data
from polyteach.core.terms import Term

BLOCK_VALUES = 48_000  # a block of the design this large stays in the processor's cache
SMALL_ROWS = 8192  # up to here, the last digits cost too little time to go without
MAX_REFINEMENTS = 5


def blocks(rows: int, columns: int) -> list[slice]:
    """Runs of rows that are small enough to work on at once."""
    size = max(BLOCK_VALUES // max(columns, 6), 1024)
    if rows <= size:
        return [slice(0, size)]
    return [slice(start, start + size) for start in range(0, rows, size)]


def whitened(data: Data, values: Callable[[Any], np.ndarray], rows: slice) -> np.ndarray:
    """`values(rows)`, with the rows along the last axis, changed so that their noise is
    independent and of equal size."""
    result = values(rows)
    if data.lag is not None:
        result = result - data.lag.carry[rows] * values(data.lag.previous[rows])
    return result if data.weights is None else result * np.sqrt(data.weights[rows])


def _y_sizes(data: Data) -> tuple[float, float]:
    """The median size of √w·y where it is not zero, from a sample of many rows; and the largest."""
    sizes = np.abs(data.y if data.weights is None else data.y * np.sqrt(data.weights))
    sizes = sizes[sizes > 0]
    if not len(sizes):
        return 0.0, 0.0
    return float(np.median(sizes[:: len(sizes) // SMALL_ROWS + 1])), float(sizes.max())


@dataclass(frozen=True, eq=False)
class Solution:
    """With A the basis functions on the data and W the weights, √W·A = QR.

    Q is never stored: `orthonormal` evaluates its columns at any x. For a hierarchical model
    the first k columns of Q and the first k `effects` are the fit with the first k terms.
    """

    data: Data
    basis: Basis
    r: np.ndarray
    r_inverse: np.ndarray
    coef: DoubleDouble  # in `basis`
    rss: float
    condition: float  # an estimate of how much the basis magnifies rounding errors
    low_noise: bool  # whether the noise is so small that rounding to float64 would show

    @cached_property
    def effects(self) -> np.ndarray:
        """Q'√W·y: the coefficients of the orthonormal functions."""
        return (
            (DoubleDouble.of(self.r) @ self.best.coef).high
            if self.low_noise
            else self.r @ self.coef.high
        )

    @cached_property
    def nested_rss(self) -> np.ndarray:
        """Element k is the residual sum of squares with only the first k functions."""
        return self.best.rss + np.append(np.cumsum(self.effects[::-1] ** 2)[::-1], 0.0)

    def orthonormal(self, x: np.ndarray, derivative: Term | None = None) -> np.ndarray:
        """The functions for which Σ wᵢ qⱼ(xᵢ) qₖ(xᵢ) is 1 or 0: a row for each row of `x`."""
        with threads_for(len(x), len(self.r)):
            return self.basis.values(x, derivative).T @ self.r_inverse

    def blocks(self, rows: int | None = None) -> list[slice]:
        """Runs of rows, of the data by default, for which `orthonormal` fits in the cache."""
        return blocks(self.data.n if rows is None else rows, len(self.basis.products))

    def evaluate(self, x: np.ndarray, derivative: Term | None = None) -> np.ndarray:
        """The fitted polynomial, or a derivative of it, at the rows of `x`."""
        if self.low_noise:
            return self._evaluate_precisely(x, derivative)
        coef, values = self.coef.high, self.basis.values
        result = np.empty(len(x))
        for rows in self.blocks(len(x)):
            result[rows] = coef @ values(x[rows], derivative)
        if derivative is None and self.data.n <= SMALL_ROWS:
            near_zero = np.abs(result) < 1e-5 * math.hypot(*coef.tolist())  # digits cancelled here
            if np.count_nonzero(near_zero):
                result[near_zero] = self._evaluate_precisely(x[near_zero])
        return result

    def _evaluate_precisely(self, x: np.ndarray, derivative: Term | None = None) -> np.ndarray:
        coef, values = self.refined.coef, self.basis.precise_values
        parts = (coef @ values(x[rows], derivative) for rows in self.blocks(len(x)))
        return np.concatenate([part.high for part in parts])

    @cached_property
    def residuals(self) -> np.ndarray:
        """y − ŷ, unweighted."""
        x, y = self.data.x, self.data.y
        if not self.low_noise:
            return y - self.evaluate(x)
        if self.refined.rss == 0:
            return np.zeros(len(y))
        coef, values = self.refined.coef, self.basis.precise_values
        return -np.concatenate([(coef @ values(x[rows]) - y[rows]).high for rows in self.blocks()])

    @property
    def weighted_residuals(self) -> np.ndarray:
        """√w (y − ŷ), and with AR(1) noise less the part that the row before predicts."""
        return whitened(self.data, self.residuals.__getitem__, slice(None))

    @cached_property
    def leverage(self) -> np.ndarray:
        """The diagonal of the hat matrix QQ'."""
        parts = [np.einsum("ij,ij->i", q, q) for _, q in self.q_blocks()]
        return np.minimum(np.concatenate(parts), 1.0)

    def q_blocks(self, runs: list[slice] | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        """Q itself, weights included, a run of rows at a time."""
        data = self.data
        for rows in runs or self.blocks():
            yield rows, whitened(data, lambda some: self.orthonormal(data.x[some]).T, rows).T

    @property
    def best(self) -> Solution:
        """The refined solution where refining matters, else this one."""
        return self.refined if self.low_noise else self

    @cached_property
    def refined(self) -> Solution:
        """Correct the coefficients, with the residuals and A'Wr in double-double."""
        coef, rss = self.coef, self.rss
        typical, largest = _y_sizes(self.data) if self.low_noise else (0.0, 0.0)
        nothing = self.data.n * (1e-24 * typical) ** 2
        for _ in range(MAX_REFINEMENTS):
            # One slice gives 22 digits, two 27 and three 32. Less noise calls for more.
            slices = 1 + int(self.low_noise) + int(rss < self.data.n * (1e-10 * largest) ** 2)
            with threads_for(self.data.n, len(self.r)):
                gradient, squares = self._gradient(coef, slices)
            step = gradient @ self.r_inverse
            coef = coef + self.r_inverse @ step
            explained = float(step @ step)
            rss = max(squares - explained, 0.0)
            if squares <= nothing or explained <= 1e-4 * squares:
                break
        exact = squares <= nothing or self.data.n == len(step)
        return replace(self, coef=coef, rss=0.0 if exact else rss)

    def _gradient(self, coef: DoubleDouble, slices: int) -> tuple[np.ndarray, float]:
        """A'Wr and r'Wr, for the residuals r that `coef` leaves."""
        gradients, squares = [], 0.0
        for rows in blocks(self.data.n, len(self.basis.products) // 2):
            values, y, weights = self._precise_rows(rows)
            design = Sliced(values, slices)
            excess = design.combined(coef) - y
            weighted = excess * weights if weights else excess
            gradients.append(design.times(weighted, 1))
            squares += float(excess.high @ weighted.high)
        total = sum(gradients[1:], gradients[0])
        return -total.high - total.low, squares

    def _precise_rows(self, rows: slice) -> tuple[DoubleDouble, Any, DoubleDouble | None]:
        """A', y and the weights. Powers of two take most of √w into the first two, exactly."""
        data, precise_values = self.data, self.basis.precise_values
        values, y = precise_values(data.x[rows]), data.y[rows]
        if data.weights is None:
            return values, y, None
        precise_y = DoubleDouble.of(y)
        if data.lag is not None:
            before, carry = data.lag.previous[rows], DoubleDouble.of(data.lag.carry[rows])
            values = values - precise_values(data.x[before]) * carry
            precise_y = precise_y - DoubleDouble.of(data.y[before]) * carry
        root = power_above(np.sqrt(data.weights[rows]))
        return (
            values.scaled(root),
            precise_y.scaled(root),
            DoubleDouble.of(data.weights[rows] / root**2),
        )
