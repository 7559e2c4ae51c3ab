"""A polynomial held back by a penalty: on its coefficients, or on its curvature."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import legendre

from polyteach.analysis.design import Design
from polyteach.analysis.shrinkage import Shrinkage
from polyteach.analysis.smooth import Smooth, penalty_words, shrunk_kernel
from polyteach.core.bases import basis_name
from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import prepare
from polyteach.core.solution import Solution
from polyteach.core.solver import solve
from polyteach.core.terms import terms_for
from polyteach.core.variables import as_column

PATH_STEPS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Penalised(Smooth):
    """A penalised polynomial at one `penalty`, and its `path` through all the others."""

    penalty: float
    basis: str  # of `coef`
    labels: list[str]
    shrinkage: Shrinkage
    to_coef: np.ndarray  # from the shrinkage's shapes to `basis`

    plotter = "smoothers:plot_penalised"

    @property
    def coef(self) -> pd.Series:
        """The coefficients in `basis`."""
        return self.coef_path([self.penalty]).iloc[0].rename("coef")

    @cached_property
    def path(self) -> pd.DataFrame:
        """edf, rss and gcv by penalty, from almost none to almost overwhelming."""
        path = self.shrinkage
        penalties = pd.Index(np.geomspace(*path.span(), PATH_STEPS), name="penalty")
        columns = [measure(penalties.to_numpy()) for measure in (path.edf, path.rss, path.gcv)]
        return pd.DataFrame(np.transpose(columns), penalties, ["edf", "rss", "gcv"])

    def coef_path(self, penalties: Any = None) -> pd.DataFrame:
        """The coefficients at each of `penalties`, by default those of `path`."""
        path = self.shrinkage
        index = self.path.index if penalties is None else np.ravel(penalties).tolist()
        checked = np.array([path.choose(penalty) for penalty in index])
        coef = (path.kept(checked) * path.effects) @ self.to_coef.T
        return pd.DataFrame(coef, pd.Index(checked, name="penalty"), self.labels)


def ridge(
    x: Any,
    y: Any = None,
    degree: int | None = None,
    penalty: float | None = None,
    *,
    edf: float | None = None,
    basis: str = "scaled",
    term_weights: Any = None,
    data: Any = None,
    weights: Any = None,
) -> Penalised:
    """Ridge regression: minimise Σ wᵢ (yᵢ − f(xᵢ))² + λ Σ vⱼ βⱼ², with the βⱼ in `basis`.

    Give λ as `penalty`, or the effective degrees of freedom as `edf`, or leave the choice to
    GCV. `term_weights` are the vⱼ, one for each term with the constant first; by default the
    constant is free and the rest are 1. Unlike least squares, the curve depends on the basis.

    >>> held = ridge([-1, 0, 1], [0, 2, 4], degree=1, penalty=2)
    >>> held.coef.round(9).to_dict(), round(held.edf, 9)
    ({'1': 2.0, 'z': 1.0}, 1.5)
    """
    prepared, basis = prepare(x, y, data=data, weights=weights), basis_name(basis)
    solution = solve(prepared, terms_for(prepared, degree))
    costs = _read_term_weights(term_weights, len(solution.r))
    order = np.argsort(costs > 0, kind="stable")  # the free terms first
    columns = np.diag(np.where(costs > 0, costs, 1) ** -0.5)[:, order]
    name = f"Ridge on degree {len(set(map(sum, solution.basis.terms))) - 1} in the {basis} basis"
    return _penalise(solution, name, basis, columns, int(np.sum(costs == 0)), penalty, edf)


def curvature_penalty(
    x: Any,
    y: Any = None,
    degree: int | None = None,
    penalty: float | None = None,
    *,
    edf: float | None = None,
    data: Any = None,
    weights: Any = None,
) -> Penalised:
    """The polynomial that minimises Σ wᵢ (yᵢ − f(xᵢ))² + λ ∫ f″(x)² dx over the data's range.

    The penalty is on the curve itself, so no basis changes it, and as the degree rises the curve
    approaches `spline`'s with the same λ. `coef` is in Legendre polynomials. Give `penalty` or
    `edf`, or leave the choice to GCV.

    >>> stiff = curvature_penalty([0, 1, 2, 3], [0, 1, 4, 9], degree=3, edf=2)
    >>> stiff.predict([0, 3]).round(9)  # the least-squares line
    array([-1.,  8.])
    """
    prepared = prepare(x, y, data=data, weights=weights)
    half = np.ptp(prepared.single("A curvature penalty")) / 2
    solution = solve(prepared, terms_for(prepared, degree))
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
) -> Penalised:
    """Ridge on the functions that `columns` combine from `basis`, the first `free` apart."""
    data, design = solution.data, Design.of(solution, basis)
    with np.errstate(over="ignore", invalid="ignore"):  # Shrinkage refuses what overflows
        q, triangle = np.linalg.qr(design.unit * 10**design.log_lengths @ columns)
    r = np.zeros((len(q) + 1, len(q) + 1))
    r[:-1, :-1], r[:-1, -1], r[-1, -1] = triangle, solution.effects @ q, solution.best.rss**0.5
    path = Shrinkage.of(r, free, data)
    chosen = path.choose(penalty, edf)
    kept, rotation = path.kept(chosen), q @ path.rotation
    coef = solution.r_inverse @ rotation @ (kept * path.effects)

    def evaluate(x: np.ndarray) -> np.ndarray:
        parts = [coef @ solution.basis.values(x[rows]) for rows in solution.blocks(len(x))]
        return np.concatenate(parts)

    kernel = shrunk_kernel(data, lambda x: solution.orthonormal(x) @ rotation, kept)
    setting = penalty_words(chosen, penalty is None and edf is None)
    smooth = data, name, setting, evaluate, kernel, float(path.rss(chosen)), float(kept.sum())
    return Penalised(*smooth, chosen, basis, design.labels, path, columns @ path.to_coef)


def _read_term_weights(given: Any, count: int) -> np.ndarray:
    if given is None:
        return np.minimum(np.arange(count), 1.0)
    costs = np.asarray(as_column(given, "term_weights"), dtype=float)
    if len(costs) != count or not (np.isfinite(costs) & (costs >= 0)).all():
        raise PolyteachError(
            f"term_weights needs {count} numbers, 0 or more: one for each term, with the "
            "constant first. A 0 leaves its term free."
        )
    return costs
