"""Dropping raw powers from a solved model, without going back to the rows.

The raw coefficients are b = Tc, where c are the coefficients in the solver's basis, and c has
covariance σ²UU'. Dropping term j imposes T[j]·c = 0, which one reflection takes out of U and TU.

For a predictor such as the year, the rows of T are parallel to more digits than float64 has, and
the reflection cancels them. So when a row of TU has shrunk too far, the constraints so far are
taken out of T in long decimals, by Gaussian elimination, and the rows are computed afresh.
"""

from __future__ import annotations

import math
from copy import copy

import numpy as np
from scipy.linalg import blas

from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.conversion import to_raw
from polyteach.core.linalg.decimals import (
    DecimalMatrix,
    enough_digits,
    largest_entry,
    substitute,
)
from polyteach.core.polynomial import Fit

LARGEST = 1e250
SHRINKAGE = 0.01  # a row of TU that shrinks to this has lost two digits


class Downdated:
    """The least-squares fit of some of a solution's terms. Dropping one changes it in place."""

    kept: np.ndarray  # the positions of the terms that are left
    coef: np.ndarray  # their raw coefficients
    spread: np.ndarray  # the standard errors if σ were 1
    effects: np.ndarray  # coef / spread: dropping a term adds its square to the RSS
    shift: np.ndarray  # how far c has moved. Kept apart, so that a large y costs no digits
    rss: float
    # U, and below it TU: each raw coefficient as a combination of independent ones. Those rows
    # are divided by T's `_sizes`, so that no square overflows.
    _roots: np.ndarray
    _estimates: np.ndarray  # for the same rows: the shift, and below it b
    _sizes: np.ndarray
    _floors: np.ndarray  # the length below which each row of TU must be renewed
    _pending: list[int]  # the terms that are dropped, but not yet eliminated from T

    def __init__(self, fit: Fit) -> None:
        self.solution = solution = fit.solution.best
        raw, p = to_raw(solution.basis), len(fit.terms)
        with enough_digits(solution.basis.products):
            for row, coef in zip(raw.rows, raw.times(solution.coef), strict=True):
                row[p] = coef
        self._exact = raw.rows  # T, and Tc as its last column
        self._whole = rounded = DecimalMatrix(raw.rows, p + 1).rounded()
        sizes = np.abs(rounded)
        if not (sizes[:, :p].max(axis=1).min() > 1 / LARGEST and sizes.max() < LARGEST):
            raise PolyteachError(
                "In these units the raw coefficients are too large or too small for float64. "
                "Rescale the predictors, which changes no p-value."
            )
        self._start(solution.r_inverse, np.zeros(p), solution.rss)

    def reweighted(self, products: np.ndarray) -> Downdated:
        """The whole model on rows counted m times each, given [Q e]' diag(m) [Q e]."""
        inverse = np.linalg.inv(np.linalg.cholesky(products[:-1, :-1], upper=True))
        step, root = products[-1, :-1] @ inverse, self.solution.r_inverse @ inverse
        other = copy(self)
        other._exact = [row.copy() for row in self._exact]
        other._start(root, root @ step, max(float(products[-1, -1] - step @ step), 0.0))
        return other

    def drop(self, j: int) -> None:
        """Leave out the j-th of the remaining terms."""
        gone, effect, roots = self.kept.item(j), self.effects.item(j), self._roots
        # Householder's reflection turns the lost direction into the last column, which goes.
        mirror = roots[len(self.shift) + gone] / self._lengths.item(j)
        sign = math.copysign(1.0, mirror.item(-1))
        mirror[-1] = last = mirror.item(-1) + sign
        roots = blas.dger(-sign / last, roots @ mirror, mirror, a=roots, overwrite_a=True)
        self._roots, self._estimates = roots[:, :-1], self._estimates + sign * effect * roots[:, -1]
        self.kept, self.rss = self.kept[self.kept != gone], self.rss + effect**2
        self._pending.append(gone)
        self._measure()
        if np.count_nonzero(self._lengths <= self._floors.take(self.kept)):
            self._eliminate()
        self._read()

    def _start(self, root: np.ndarray, shift: np.ndarray, rss: float) -> None:
        p = len(root)
        self.kept, self.shift, self.rss, self._pending = np.arange(p), shift, rss, []
        self._roots, self._estimates = np.empty((2 * p, p), order="F"), np.empty(2 * p)
        self._roots[:p], self._estimates[:p] = root, shift
        self._sizes, self._floors = np.empty(p), np.empty(p)
        self._renew(self.kept, self._whole)
        self._read()

    def _eliminate(self) -> None:
        """Solve each pending row of T for its largest entry, and renew the rows that change."""
        p, exact, kept = len(self.shift), self._exact, self.kept.tolist()
        changed = set(self.kept[self._lengths <= self._floors[self.kept]].tolist())
        with enough_digits(self.solution.basis.products):
            while self._pending:
                constraint = exact[self._pending.pop()]
                pivot = largest_entry(constraint, p)
                changed.update(holders := [i for i in kept + self._pending if pivot in exact[i]])
                substitute(constraint, pivot, [exact[i] for i in holders])
        rows = sorted(changed.intersection(kept))
        self._renew(np.array(rows), DecimalMatrix([exact[i] for i in rows], p + 1).rounded())

    def _renew(self, rows: np.ndarray, rounded: np.ndarray) -> None:
        """Some rows of TU and of b afresh, given those of `_exact` as floats."""
        p, magnitudes = len(self.shift), np.abs(rounded[:, :-1])
        self._sizes[rows] = sizes = np.maximum.reduce(magnitudes, axis=1)
        used = np.maximum.reduce(magnitudes).nonzero()[0]
        matrix = rounded.take(used, axis=1) / sizes[:, None]
        self._roots[p + rows] = directions = matrix @ self._roots[used]
        self._estimates[p + rows] = rounded[:, -1] / sizes + matrix @ self._estimates[used]
        self._floors[rows] = SHRINKAGE * np.sqrt(np.vecdot(directions, directions))
        self._measure()

    def _measure(self) -> None:
        directions = self._roots[len(self.shift) :]
        self._lengths = np.sqrt(np.einsum("ij,ij->i", directions, directions).take(self.kept))

    def _read(self) -> None:
        p, sizes = len(self.shift), self._sizes.take(self.kept)
        self.shift, estimates = self._estimates[:p], self._estimates[p:].take(self.kept)
        self.coef, self.spread = estimates * sizes, self._lengths * sizes
        self.effects = estimates / self._lengths
