"""A polynomial held back by a penalty: on its coefficients, or on its curvature."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from polyteach.analysis.conditioning.design_matrix import DesignMatrix, design_matrix
from polyteach.analysis.given import degree_for, read_rows, require_plain
from polyteach.analysis.smoothing.shrinkage import Shrinkage
from polyteach.analysis.smoothing.smoother import Penalised
from polyteach.core.errors import PolyteachError
from polyteach.core.forms.bases import basis_name, express
from polyteach.core.linalg.solution import Solution
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.solver import solve
from polyteach.core.specification.coercion import as_column
from polyteach.core.specification.options import ModelOptions
from polyteach.core.terms import degree_of, terms_for
from polyteach.core.typing import Column, Predictors, Table

FEW_VALUES = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class Ridge(Penalised):
    """A penalised polynomial, with its coefficients in `basis`."""

    basis: str  # the basis of the coefficients
    solution: Solution  # the least-squares problem with no penalty, solved
    to_coef: np.ndarray  # the matrix from the Demmler–Reinsch basis to `basis`

    @cached_property
    def labels(self) -> list[str]:
        """The names of the terms."""
        return express(self.solution, self.basis)[0]

    @property
    def coef(self) -> pd.Series:
        """The coefficients at `penalty`."""
        coef = self.shrinkage.shrunk(self.penalty)[0]
        return pd.Series(self.to_coef @ coef, self.labels, name="coef")

    def coef_path(self, penalties: ArrayLike | None = None) -> pd.DataFrame:
        """The coefficients at each of `penalties`, by default those of `path`.

        Parameters
        ----------
        penalties : array-like, optional
            Values of λ.

        Returns
        -------
        DataFrame
            A row a penalty, and a column a term.
        """
        index = self.path.index if penalties is None else pd.Index(np.ravel(penalties))
        coef = self.shrinkage.shrunk(index) @ self.to_coef.T
        return pd.DataFrame(coef, index.rename("penalty"), self.labels)


@one_thread()
def ridge(
    x: Predictors | Fit,
    y: Column | None = None,
    degree: int | None = None,
    penalty: float | None = None,
    *,
    edf: float | None = None,
    basis: str = "scaled",
    term_weights: ArrayLike | None = None,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Ridge:
    """Ridge regression: minimise Σ wᵢ (yᵢ − f(xᵢ))² + λ Σ vⱼ βⱼ², with the βⱼ in `basis`.

    Unlike least squares, the curve depends on the basis.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    degree : int, optional
        The polynomial's total degree; by default that of a fit.
    penalty : float, optional
        λ. With neither this nor `edf`, GCV chooses it.
    edf : float, optional
        The effective degrees of freedom to leave, in place of `penalty`.
    basis : str, default "scaled"
        "raw", "centred", "scaled", "chebyshev", "legendre" or "orthogonal".
    term_weights : array-like, optional
        The vⱼ, one for each term by label or with the constant first. By default the constant is
        free and the rest are 1.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        `x_scale` and `y_scale`, as for `pt.fit`.

    Returns
    -------
    Ridge
        The curve, its `coef`, and its `path` through the other penalties.

    Examples
    --------
    >>> held = ridge([-1, 0, 1], [0, 2, 4], degree=1, penalty=2)
    >>> held.coef.round(9).to_dict(), round(held.edf, 9)
    ({'1': 2.0, 'z': 1.0}, 1.5)
    """
    prepared, basis = (
        require_plain(read_rows(x, y, data, weights, **model), "A penalty", scales=True),
        basis_name(basis),
    )
    solution = solve(prepared, terms_for(prepared, degree_for(x, degree)))
    costs = _read_term_weights(term_weights, solution, basis)
    order = np.argsort(costs > 0, kind="stable")  # the free terms first
    columns = np.diag(np.where(costs > 0, costs, 1) ** -0.5)[:, order]
    name = f"Ridge on degree {degree_of(solution.basis.terms[-1])} in the {basis} basis"
    return _penalise(solution, name, basis, columns, int(np.sum(costs == 0)), penalty, edf)


@one_thread()
def curvature_penalty(
    x: Predictors | Fit,
    y: Column | None = None,
    degree: int | None = None,
    penalty: float | None = None,
    *,
    edf: float | None = None,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Ridge:
    """The polynomial that minimises Σ wᵢ (yᵢ − f(xᵢ))² + λ ∫ f″(x)² dx over the data's range.

    The penalty is on the curve itself, so no basis changes it, and as the degree rises the curve
    approaches `spline`'s with the same λ.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    degree : int, optional
        The polynomial's degree; by default that of a fit.
    penalty : float, optional
        λ. With neither this nor `edf`, GCV chooses it.
    edf : float, optional
        The effective degrees of freedom to leave, in place of `penalty`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        `x_scale` and `y_scale`, as for `pt.fit`.

    Returns
    -------
    Ridge
        The curve, with its `coef` in Legendre polynomials.

    Examples
    --------
    >>> stiff = curvature_penalty([0, 1, 2, 3], [0, 1, 4, 9], degree=3, edf=2)
    >>> stiff.predict([0, 3]).round(9)  # the least-squares line
    array([-1.,  8.])
    """
    prepared = require_plain(read_rows(x, y, data, weights, **model), "A penalty", scales=True)
    half = np.ptp(prepared.single("A curvature penalty")) / 2
    solution = solve(prepared, terms_for(prepared, degree_for(x, degree)))
    size = len(solution.r)
    columns = np.eye(size)  # a free line, then polynomials with orthonormal second derivatives
    if size > 2:
        bends = np.diag(np.sqrt(np.arange(size - 2) + 0.5) * half**1.5)
        columns[:, 2:] = legendre.legint(bends, 2)
    name = f"Degree {size - 1} with its curvature penalised"
    return _penalise(solution, name, "legendre", columns, min(size, 2), penalty, edf)


def _penalise(
    solution: Solution,
    name: str,
    basis: str,
    columns: np.ndarray,
    free: int,
    penalty: Any,
    edf: Any,
) -> Ridge:
    """Ridge on the functions that `columns` combine from `basis`, the first `free` apart."""
    data = solution.data
    with np.errstate(over="ignore", invalid="ignore"):  # Shrinkage refuses what overflows
        q, triangle = np.linalg.qr(_projected(solution, basis) @ columns)
    r = np.zeros((len(q) + 1, len(q) + 1))
    r[:-1, :-1], r[:-1, -1], r[-1, -1] = triangle, solution.effects @ q, solution.best.rss**0.5
    path = Shrinkage.of(r, free, data)
    curves = partial(_curves, solution, solution.r_inverse @ q @ path.rotation)
    coefficients = basis, solution, columns @ path.to_coef
    return Ridge.of(data, name, path, curves, penalty, edf, *coefficients)


def _curves(
    solution: Solution, to_solver: np.ndarray, coef: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """The polynomials with these Demmler–Reinsch coefficients, at the rows of `x`."""
    coef, values = to_solver @ coef, solution.basis.values
    return np.concatenate([values(x[rows]).T @ coef for rows in solution.blocks(len(x))])


def _projected(solution: Solution, basis: str) -> np.ndarray:
    """Q'√W·X for a named basis: directly where that is quick and safe, and otherwise exactly."""
    data = solution.data
    if data.n * len(solution.r) <= FEW_VALUES and basis not in ("raw", "centred"):
        weights = 1.0 if data.weights is None else data.weights
        direct = solution.orthonormal(data.x).T * weights @ design_matrix(solution, basis, data.x)
        if np.linalg.cond(direct) < 1e5:
            return direct
    design = DesignMatrix.of(solution, basis)
    return design.unit * 10**design.log_lengths


def _read_term_weights(given: Any, solution: Solution, basis: str) -> np.ndarray:
    count = len(solution.r)
    if given is None:
        return np.minimum(np.arange(count), 1.0)
    if isinstance(given, Mapping | pd.Series) and isinstance(next(iter(given.keys()), 0), str):
        labels = express(solution, basis)[0]
        if set(given.keys()) != set(labels):
            raise PolyteachError(f"term_weights must name just these terms: {', '.join(labels)}.")
        given = [given[label] for label in labels]
    costs = np.asarray(as_column(given, "term_weights"), dtype=float)
    if len(costs) != count or not (np.isfinite(costs) & (costs >= 0)).all():
        raise PolyteachError(
            f"term_weights needs {count} numbers, 0 or more: one for each term, with the "
            "constant first. A 0 leaves its term free."
        )
    return costs
