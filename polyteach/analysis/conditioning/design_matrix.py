"""A design matrix in one basis: its condition number, singular values and collinearity.

`numpy.linalg.cond` can't be trusted past about 10¹⁶, where rounding can swamp the smallest
singular value. Here the matrix is never formed. With √W·X = QT, both T and T⁻¹ follow from the
solver's factorisation by an exact change of basis, and κ = ‖T‖·‖T⁻¹‖ needs only the *largest*
singular value of each, which rounding leaves alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev, legendre, polynomial

from polyteach.analysis.conditioning.jacobi import jacobi_svd
from polyteach.core.errors import PolyteachError
from polyteach.core.forms.bases import BASES, basis_name, express, families
from polyteach.core.linalg.decimals import enough_digits
from polyteach.core.linalg.solution import Solution
from polyteach.core.terms import is_power, powers_of

VANDERMONDE: dict[str, Callable[..., np.ndarray]] = {
    "chebyshev": chebyshev.chebvander,
    "legendre": legendre.legvander,
}


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """The triangle T of one basis, as `unit`, whose columns have length 1, times `lengths`."""

    labels: list[str]
    unit: np.ndarray
    unit_inverse: np.ndarray
    log_lengths: np.ndarray  # to base 10, since the lengths themselves can overflow

    @classmethod
    def of(cls, solution: Solution, basis: str) -> DesignMatrix:
        """The design of a hierarchical model in a named basis."""
        basis = basis_name(basis)
        labels, _, sparse = express(solution, basis)
        if basis == "orthogonal":
            identity = np.eye(len(labels))
            return cls(labels, identity, identity, np.zeros(len(labels)))
        conversion = sparse.dense()
        with enough_digits(solution.basis.terms):
            back = _invert(conversion)
            powers = np.array([max(v.adjusted() for v in row if v) for row in back.T])
            triangle = solution.r @ _rounded(back.T, -powers).T
            lengths = np.linalg.norm(triangle, axis=0)
            with np.errstate(over="ignore", invalid="ignore"):
                inverse = lengths[:, None] * (_rounded(conversion, powers) @ solution.r_inverse)
        return cls(labels, triangle / lengths, inverse, np.log10(lengths) + powers)

    def first(self, count: int) -> DesignMatrix:
        """The design with only the first `count` columns."""
        kept = slice(count)
        corners = self.unit[kept, kept], self.unit_inverse[kept, kept]
        return DesignMatrix(self.labels[kept], *corners, self.log_lengths[kept])

    @cached_property
    def condition(self) -> float:
        """κ, the largest singular value over the smallest; infinite beyond 10³⁰⁸."""
        logs = self.log_lengths
        with np.errstate(over="ignore", invalid="ignore"):
            largest = _norm(self.unit * 10 ** (logs - logs.max()))
            inverse = _norm(self.unit_inverse * 10 ** (logs.min() - logs)[:, None])
            return max(float(10 ** (np.ptp(logs) + np.log10(largest * inverse))), 1.0)

    @cached_property
    def unit_condition(self) -> float:
        """κ once every column has length 1: the part that no change of units can remove."""
        return max(_norm(self.unit) * _norm(self.unit_inverse), 1.0)

    @cached_property
    def singular_values(self) -> np.ndarray:
        """Largest first, by Jacobi's method, which keeps the small ones of a graded matrix."""
        if np.abs(self.log_lengths).max() > 300 or not np.isfinite(self.condition):
            raise PolyteachError(
                "In these units the singular values are too large or too small for float64. "
                "Rescale the predictors, or ask for another basis."
            )
        with np.errstate(over="ignore"):
            lengths = 10**self.log_lengths
        _, values, _ = jacobi_svd(self.unit * lengths, vectors=False)
        _, reciprocals, _ = jacobi_svd(self.unit_inverse / lengths[:, None], vectors=False)
        # T is surest of its large singular values, and T⁻¹ of the small ones.
        small = values < values[0] / np.sqrt(self.condition)
        values[small] = 1 / reciprocals[::-1][small]
        return values

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """The correlation of each pair of columns, the constant apart."""
        centred = self.unit[1:, 1:] / self._spreads  # row 0 of T holds the columns' means
        names = self.labels[1:]
        return pd.DataFrame(np.clip(centred.T @ centred, -1, 1), index=names, columns=names)

    @cached_property
    def vif(self) -> pd.Series:
        """Variance inflation, 1 / (1 − R²) of each column regressed on the others."""
        with np.errstate(over="ignore", invalid="ignore"):
            inflation = ((self.unit_inverse[1:] * self._spreads[:, None]) ** 2).sum(axis=1)
        inflation[np.isnan(inflation)] = np.inf
        return pd.Series(np.maximum(inflation, 1.0), index=self.labels[1:], name="vif")

    @property
    def _spreads(self) -> np.ndarray:
        return np.linalg.norm(self.unit[1:, 1:], axis=0)


class Designs(Mapping[str, DesignMatrix]):
    """A solution's design by the name of its basis. With many terms, each takes a while."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        self._found: dict[str, DesignMatrix | None] = dict.fromkeys(BASES)

    def __getitem__(self, basis: str) -> DesignMatrix:
        self._found[basis] = design = self._found[basis] or DesignMatrix.of(self._solution, basis)
        return design

    def __iter__(self) -> Iterator[str]:
        return iter(BASES)

    def __len__(self) -> int:
        return len(BASES)


def design_matrix(solution: Solution, basis: str, x: np.ndarray) -> np.ndarray:
    """The functions of a named basis at the rows of `x`, in plain float64."""
    if basis == "orthogonal":
        return solution.orthonormal(x)
    if basis == "raw":
        z = x + np.array(solution.basis.offsets, dtype=float)
    else:
        chosen = families(solution.data, basis)
        z = (x - [float(family.centre) for family in chosen]) / [family.scale for family in chosen]
    vandermonde = VANDERMONDE.get(basis, polynomial.polyvander)
    matrix = np.ones((len(x), len(solution.basis.terms)))
    for values, powers in zip(
        z.T, np.array([*map(powers_of, solution.basis.terms)]).T, strict=True
    ):
        matrix *= vandermonde(values, powers.max())[:, powers]
    for j, term in enumerate(solution.basis.terms):
        for v, entry in enumerate(term):
            if not is_power(entry):  # a level or a wave is the same in every basis
                matrix[:, j] *= entry.values(x[:, v])
    return matrix


def _invert(upper: np.ndarray) -> np.ndarray:
    """Back-substitution on a triangle of decimals, skipping its zeros."""
    inverse: np.ndarray = np.full(upper.shape, Decimal(0))
    used: dict[int, np.ndarray] = {}  # the columns in which each finished row is not zero
    for i in reversed(range(len(upper))):
        inverse[i, i] = 1 / upper[i, i]
        for k in upper[i].nonzero()[0][1:]:
            inverse[i, used[k]] -= upper[i, k] * inverse[i, i] * inverse[k, used[k]]
        used[i] = inverse[i].nonzero()[0]
    return inverse


def _rounded(decimals: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Each row times 10 to its own power, as floats."""
    rounded = np.zeros(decimals.shape)
    for i, j in zip(*decimals.nonzero(), strict=True):
        rounded[i, j] = decimals[i, j].scaleb(int(powers[i]))
    return rounded


def _norm(matrix: np.ndarray) -> float:
    return float(np.linalg.norm(matrix, 2)) if np.isfinite(matrix).all() else np.inf
