"""Least squares by Householder's QR factorisation, a block of rows at a time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.linalg import lapack  # called directly, as the wrappers cost more than a small fit

from polyteach.core.linalg.double_double import DoubleDouble
from polyteach.core.linalg.newton import Basis
from polyteach.core.linalg.solution import SMALL_ROWS, Solution, blocks, whitened
from polyteach.core.observations import Data

LOW_NOISE = 1e-4  # noise below this share of y calls for 32 digits


def solve_by_qr(data: Data, basis: Basis) -> Solution:
    """Factorise √W·[A y]. R's diagonal is positive."""
    p, triangle = len(basis.terms), factorise(data, basis)
    rss = triangle.item(p, p) ** 2 if len(triangle) > p else 0.0
    r, effects = triangle[:p, :p], triangle[:p, p]
    r_inverse, conditions = invert(r)
    coef = DoubleDouble.of(r_inverse @ effects)
    condition = conditions.item(conditions.argmax())  # quicker than max, on so few
    return Solution(data, basis, r, r_inverse, coef, rss, condition, low_noise(data, rss))


def factorise(data: Data, basis: Basis) -> np.ndarray:
    """R of √W·[A y], with at least as many rows as A has columns."""
    by_cell = basis.mix is None and splits_into_cells(data)
    triangle = _triangle(_cell_blocks(data, basis) if by_cell else weighted_blocks(data, basis))
    missing = len(basis.terms) - len(triangle)
    return np.pad(triangle, ((0, missing), (0, 0))) if missing > 0 else triangle


def weighted_blocks(data: Data, basis: Basis) -> Iterator[np.ndarray]:
    """(√W·[A y])', a run of rows at a time."""

    def values(rows: slice) -> np.ndarray:
        y = data.y[rows]
        block = np.empty((len(basis.terms) + 1, len(y)))
        basis.values(data.x[rows], out=block[:-1])
        block[-1] = y
        return block

    return (whitened(data, values, rows) for rows in blocks(data.n, len(basis.products)))


def splits_into_cells(data: Data) -> bool:
    """Whether there are many rows for each combination of levels, a cell."""
    if data.n <= SMALL_ROWS or data.lag is not None or not data.factors:
        return False
    return 20 * np.prod([float(len(data.predictors[v].levels)) for v in data.factors]) < data.n


def _cell_blocks(data: Data, basis: Basis) -> Iterator[np.ndarray]:
    """A few rows for each cell that have the same R as all of its own.

    Within a cell every indicator is constant, so only the plain polynomial is factorised.
    """
    sizes = [len(data.predictors[v].levels) for v in data.factors]
    cells = np.ravel_multi_index(tuple(data.x.T[data.factors].astype(np.intp)), sizes)
    plain, parts = basis.without_levels(), []
    for rows in pd.Series(cells).groupby(cells).indices.values():
        weights = None if data.weights is None else data.weights[rows]
        cell = Data(data.x.T[:, rows].T, data.y[rows], weights, data.spec)
        triangle = _triangle(weighted_blocks(cell, plain))
        spread = triangle[:, :-1] @ basis.in_cell(plain, cell.x[0])
        parts.append(np.column_stack([spread, triangle[:, -1]]))
    stacked = np.concatenate(parts)
    return (stacked[rows].T for rows in blocks(*stacked.shape))


def _triangle(transposed_blocks: Iterable[np.ndarray]) -> np.ndarray:
    triangle = np.empty((0, 0))
    for block in transposed_blocks:
        stacked = np.concatenate([triangle.T, block], axis=1) if len(triangle) else block
        packed = lapack.dgeqrfp(stacked.T, lwork=32 * len(block), overwrite_a=True)[0][: len(block)]
        triangle = packed * _upper(*packed.shape)
    return triangle


@lru_cache(maxsize=8)
def _upper(rows: int, columns: int) -> np.ndarray:
    return np.triu(np.ones((rows, columns)))


def invert(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R⁻¹, and for each function a condition estimate: the cancellation that it takes to make
    it orthonormal to those before."""
    lengths = np.hypot.reduce(r, axis=0, initial=0.0)
    inverse, singular = lapack.dtrtri(r)
    if singular:
        lengths[lengths == 0] = 1.0
        inverse, _ = lapack.dtrtri(r + np.diag(1e-20 * lengths))
    return inverse, np.maximum.reduce(np.abs(inverse * lengths[:, None]))


def low_noise(data: Data, rss: float) -> bool:
    y = data.y if data.weights is None else data.y * np.sqrt(data.weights)
    return rss <= data.n * (LOW_NOISE * max(y.item(y.argmax()), -y.item(y.argmin()))) ** 2
