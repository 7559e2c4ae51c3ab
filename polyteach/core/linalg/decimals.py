"""Small matrices of long decimals, for changes of basis that must lose no digits."""

from __future__ import annotations

import decimal
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from polyteach.core.linalg.double_double import DoubleDouble
from polyteach.core.terms import Terms, degree_of

Row = dict[int, Decimal]  # the entries that are not zero, by column
ZERO, ONE = Decimal(0), Decimal(1)

to_decimals: Callable[[np.ndarray], Any] = np.frompyfunc(Decimal, 1, 1)


def enough_digits(terms: Terms) -> AbstractContextManager[decimal.Context]:
    """Moving the origin can cancel 19 digits for each degree; carry those and 40 more."""
    return decimal.localcontext(decimal.Context(prec=40 + 19 * degree_of(terms[-1])))


@dataclass(slots=True)
class DecimalMatrix:
    """A matrix without its zeros, which in a wide model are nearly all of it.

    Its arithmetic belongs inside `enough_digits`.
    """

    rows: list[Row]
    width: int

    @classmethod
    def of(cls, matrix: np.ndarray) -> DecimalMatrix:
        rows = [{k: Decimal(a) for k, a in enumerate(row) if a} for row in matrix.tolist()]
        return cls(rows, matrix.shape[1])

    def transposed(self) -> DecimalMatrix:
        columns: list[Row] = [{} for _ in range(self.width)]
        for i, row in enumerate(self.rows):
            for k, entry in row.items():
                columns[k][i] = entry
        return DecimalMatrix(columns, len(self.rows))

    def dense(self) -> np.ndarray:
        """An array of decimals."""
        return self._fill(np.full((len(self.rows), self.width), ZERO))

    def rounded(self) -> np.ndarray:
        """An array of floats."""
        return self._fill(np.zeros((len(self.rows), self.width)))

    def precise(self) -> DoubleDouble:
        high = self.rounded()
        lost = [
            {k: entry - Decimal(high.item(i, k)) for k, entry in row.items()}
            for i, row in enumerate(self.rows)
        ]
        return DoubleDouble(high, DecimalMatrix(lost, self.width).rounded())

    def times(self, vector: DoubleDouble) -> list[Decimal]:
        pairs = zip(vector.high.tolist(), vector.low.tolist(), strict=True)
        exact = [Decimal(high) + Decimal(low) for high, low in pairs]
        return [sum([entry * exact[k] for k, entry in row.items()], ZERO) for row in self.rows]

    def __matmul__(self, other: DecimalMatrix) -> DecimalMatrix:
        product: list[Row] = [{} for _ in self.rows]
        for row, total in zip(self.rows, product, strict=True):
            for k, entry in row.items():
                add_multiple(total, entry, other.rows[k])
        return DecimalMatrix(product, other.width)

    def _fill(self, array: np.ndarray) -> np.ndarray:
        for i, row in enumerate(self.rows):
            for k, entry in row.items():
                array[i, k] = entry
        return array


def add_multiple(row: Row, multiple: Decimal, other: Row) -> None:
    for k, entry in other.items():
        row[k] = row.get(k, ZERO) + multiple * entry


def substitute(constraint: Row, pivot: int, rows: Iterable[Row]) -> None:
    """A step of Gaussian elimination: solve `constraint` = 0 for the unknown in column `pivot`,
    and put that into `rows`."""
    rest = constraint.copy()
    divisor = -rest.pop(pivot)
    for row in rows:
        if pivot in row:
            add_multiple(row, row.pop(pivot) / divisor, rest)


def largest_entry(row: Row, width: int) -> int:
    """The column, of the first `width`, that makes the safest pivot."""
    return max([k for k in row if k < width], key=lambda k: row[k].copy_abs())
