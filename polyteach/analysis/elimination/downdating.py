"""Dropping raw powers from a solved model, without going back to the rows.

The raw coefficients are b = Tc, where c are the coefficients in the solver's basis, and c has
covariance σ²UU'. Dropping term j imposes T[j]·c = 0. For a predictor such as the year, the rows
of T are parallel to more digits than float64 has. So the constraint is taken out of T in long
decimals, by Gaussian elimination, and only out of the well-conditioned U in float64.
"""

from __future__ import annotations

import math
from copy import copy
from decimal import Decimal

import numpy as np
from scipy.linalg import blas

from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.conversion import to_raw
from polyteach.core.linalg.decimals import enough_digits, to_decimals
from polyteach.core.polynomial import Fit

LARGEST = 1e250
ESTIMATE = -1  # the key, in a row of T, of that row times the solution's c


class Downdated:
    """The least-squares fit of some of a solution's terms. Dropping one changes it in place."""

    kept: np.ndarray  # the positions of the terms that are left
    coef: np.ndarray  # their raw coefficients
    spread: np.ndarray  # the standard errors if σ were 1
    effects: np.ndarray  # coef / spread: dropping a term adds its square to the RSS
    shift: np.ndarray  # how far c has moved. Kept apart, so that a large y costs no digits
    rss: float
    # U, and below it TU: each raw coefficient as a combination of independent ones. Those rows
    # are divided by T's `_sizes`, so that no square overflows, and then have these `_lengths`.
    _roots: np.ndarray
    _sizes: np.ndarray
    _lengths: np.ndarray

    def __init__(self, fit: Fit) -> None:
        self.solution = solution = fit.solution.best
        p = len(fit.terms)
        self._exact: list[dict[int, Decimal]] = []  # the rows of T, without their zeros
        self._rounded = np.zeros((p, p + 1))  # the same in float64
        with enough_digits(solution.basis.products):
            coef = (to_decimals(solution.coef.high) + to_decimals(solution.coef.low)).tolist()
            for dense, rounded in zip(to_raw(solution.basis).tolist(), self._rounded, strict=True):
                row = {k: entry for k, entry in enumerate(dense) if entry}
                row[ESTIMATE] = sum((entry * coef[k] for k, entry in row.items()), Decimal(0))
                rounded[list(row)] = list(map(float, row.values()))
                self._exact.append(row)
        sizes = np.abs(self._rounded[:, :-1]).max(axis=1)
        if not (sizes.min() > 1 / LARGEST and np.abs(self._rounded).max() < LARGEST):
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
        other._exact, other._rounded = [row.copy() for row in self._exact], self._rounded.copy()
        other._start(root, root @ step, max(float(products[-1, -1] - step @ step), 0.0))
        return other

    def drop(self, j: int) -> None:
        """Leave out the j-th of the remaining terms."""
        p, gone, effect = len(self.shift), self.kept.item(j), self.effects.item(j)
        # Householder's reflection turns the lost direction into the last column, which goes.
        mirror = self._roots[p + gone] / self._lengths[j]
        sign = math.copysign(1.0, mirror[-1])
        mirror[-1] += sign
        across = self._roots @ mirror
        roots = blas.dger(-sign / mirror[-1], across, mirror, a=self._roots, overwrite_a=True)
        self._roots, self.shift = roots[:, :-1], self.shift + sign * effect * roots[:p, -1]
        self.kept, self.rss = self.kept[self.kept != gone], self.rss + effect**2
        if changed := self._eliminate(gone):
            self._renew(np.array(changed))
        self._read()

    def _start(self, root: np.ndarray, shift: np.ndarray, rss: float) -> None:
        p = len(root)
        self.kept, self.shift, self.rss = np.arange(p), shift, rss
        self._roots, self._sizes = np.empty((2 * p, p), order="F"), np.empty(p)
        self._roots[:p] = root
        self._renew(self.kept)
        self._read()

    def _eliminate(self, gone: int) -> list[int]:
        """Solve one row of T for its largest entry, and say which other rows that changes."""
        constraint, pivot = self._exact[gone], int(np.abs(self._rounded[gone, :-1]).argmax())
        changed = [i for i in self.kept.tolist() if pivot in self._exact[i]]
        with enough_digits(self.solution.basis.products):
            largest = constraint.pop(pivot)
            for i in changed:
                row, rounded = self._exact[i], self._rounded[i]
                multiple, rounded[pivot] = row.pop(pivot) / largest, 0.0
                for k, entry in constraint.items():
                    rounded[k] = row[k] = row.get(k, 0) - multiple * entry
        return changed

    def _renew(self, rows: np.ndarray) -> None:
        """Some rows of TU afresh. The reflections keep the others up to date."""
        matrix = self._rounded.take(rows, axis=0)[:, :-1]
        magnitudes = np.abs(matrix)
        self._sizes[rows] = sizes = np.maximum.reduce(magnitudes, axis=1)
        used = np.maximum.reduce(magnitudes).nonzero()[0]
        matrix = matrix.take(used, axis=1) / sizes[:, None]
        self._roots[len(self.shift) + rows] = matrix @ self._roots[used]

    def _read(self) -> None:
        directions, kept = self._roots[len(self.shift) :], self.kept
        self._lengths = np.sqrt(np.einsum("ij,ij->i", directions, directions)[kept])
        self.coef = (self._rounded[:, -1] + self._rounded[:, :-1] @ self.shift)[kept]
        self.spread = self._lengths * self._sizes[kept]
        self.effects = self.coef / self.spread
