"""How hard is it to compute the coefficients, and which basis makes it easy?"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.conditioning import rounding
from polyteach.analysis.conditioning.design_matrix import DesignMatrix, Designs
from polyteach.analysis.conditioning.perturbation import Perturbation, perturb
from polyteach.analysis.given import degree_for, read_rows
from polyteach.core.arguments import positive, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit_terms
from polyteach.core.forms.bases import BASES, basis_name
from polyteach.core.inputs import prepare, prepare_x
from polyteach.core.linalg.solution import Solution
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.solver import solve
from polyteach.core.specification.options import ModelOptions
from polyteach.core.specification.variables import Predictor
from polyteach.core.terms import degree_of, terms_for
from polyteach.core.typing import Column, Predictors, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HARMLESS = 1e3  # even the normal equations keep ten digits
HOPELESS = 1e15  # even QR can keep none
MOST_TRIALS = 1000


def conditioning(
    x: Predictors | Fit,
    y: Column | int | None = None,
    degree: int | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Conditioning:
    """The conditioning of a polynomial's design matrix √W·X in each of six bases.

    Call it as `conditioning(x, degree)` or, like `fit`, as `conditioning(x, y, degree)`. The
    condition number κ = σ_max / σ_min depends on x alone, and is right even far beyond 10¹⁶.
    Only `digits_lost` and `perturb` use y; without one they make up a response.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and degree are used.
    y : Column or int, optional
        The response; or the degree, if there is no response.
    degree : int, optional
        The polynomial's total degree.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        The model's options, such as `groups`, `y_scale`, `noise` or `family`, as for `pt.fit`.

    Returns
    -------
    Conditioning
        The condition numbers in its `table`, and `advice`.

    Examples
    --------
    >>> result = conditioning(range(1900, 2001, 10), 3)
    >>> [f"{result.table.condition[basis]:.2g}" for basis in ("raw", "scaled")]
    ['2.3e+15', '7.1']
    """
    if degree is None:
        y, degree = None, degree_for(x, y)
    if degree is None or np.ndim(degree):
        raise PolyteachError("Give a degree, as in conditioning(x, 3) or conditioning(x, y, 3).")
    if y is None and not isinstance(x, Fit):
        rows = prepare_x(x, data=data, weights=weights)
        prepared = prepare(rows, **model)
    else:
        prepared = read_rows(x, y, data, weights, **model)
    prepared.require_least_squares("The conditioning of a design")
    return Conditioning(fit_terms(prepared, terms_for(prepared, degree)).solution)


@dataclass(frozen=True, eq=False, repr=False)
class Conditioning(Result):
    """One model's design matrix in every basis. Each part is computed on first use."""

    solution: Solution  # the least-squares problem, solved

    plotter = "conditioning:plot_conditioning"

    @property
    def degree(self) -> int:
        """The highest total degree of any term."""
        return degree_of(self.solution.basis.terms[-1])

    @cached_property
    def designs(self) -> Mapping[str, DesignMatrix]:
        """The design in each basis, worked out when it is first asked for."""
        return Designs(self.solution)

    @property
    def table(self) -> pd.DataFrame:
        """By basis: κ, κ with columns of length 1, and the worst correlation and inflation."""
        rows = {
            basis: {
                "condition": design.condition,
                "unit_condition": design.unit_condition,
                "max_correlation": np.abs(np.triu(design.correlations, 1)).max(initial=0.0),
                "max_vif": design.vif.to_numpy().max(initial=1.0),
            }
            for basis, design in self.designs.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("basis")

    @property
    def by_degree(self) -> pd.DataFrame:
        """κ for every degree up to this one: a column a basis."""
        counts = np.bincount([degree_of(term) for term in self.solution.basis.terms]).cumsum()
        columns = {
            basis: [design.first(count).condition for count in counts.tolist()]
            for basis, design in self.designs.items()
        }
        return pd.DataFrame(columns).rename_axis("degree")

    def singular_values(self, basis: str = "raw") -> np.ndarray:
        """The design's singular values, largest first.

        Parameters
        ----------
        basis : str, default "raw"
            "raw", "centred", "scaled", "chebyshev", "legendre" or "orthogonal".

        Returns
        -------
        ndarray
            One for each term.
        """
        return self.designs[basis_name(basis)].singular_values.copy()

    def correlations(self, basis: str = "raw") -> pd.DataFrame:
        """The correlation of each pair of columns, the constant apart.

        Parameters
        ----------
        basis : str, default "raw"
            "raw", "centred", "scaled", "chebyshev", "legendre" or "orthogonal".

        Returns
        -------
        DataFrame
            A row and a column for each term.
        """
        return self.designs[basis_name(basis)].correlations.copy()

    def vif(self, basis: str = "raw") -> pd.Series:
        """Each column's variance inflation factor: 1 / (1 − its R² on the other columns).

        Parameters
        ----------
        basis : str, default "raw"
            "raw", "centred", "scaled", "chebyshev", "legendre" or "orthogonal".

        Returns
        -------
        Series
            One for each term but the constant.
        """
        return self.designs[basis_name(basis)].vif.copy()

    @cached_property
    def digits_lost(self) -> pd.DataFrame:
        """Of float64's 16 digits, how many the normal equations, QR and the SVD lose in each
        basis, against the exact coefficients. Large data are measured on a sample of rows."""
        problem = _with_response(rounding.miniature(self.solution))
        rows = {basis: rounding.digits_lost(problem, basis) for basis in BASES}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("basis").round(1)

    def perturb(
        self, share: float = 0.01, *, basis: str = "raw", trials: int = 20, seed: int = 0
    ) -> Perturbation:
        """Refit `trials` times, with y nudged by noise that is `share` of its standard deviation.

        Parameters
        ----------
        share : float, default 0.01
            The size of the nudges, over y's standard deviation.
        basis : str, default "raw"
            "raw", "centred", "scaled", "chebyshev", "legendre" or "orthogonal".
        trials : int, default 20
            How many refits.
        seed : int, default 0
            The seed of the random numbers.

        Returns
        -------
        Perturbation
            How far the coefficients and the curve moved.

        Examples
        --------
        >>> nudged = conditioning(range(1900, 2001, 10), 3).perturb()
        >>> bool(nudged.term_moves["x"].max() > 10_000 * nudged.curve_moves.max())
        True
        """
        solution = _with_response(self.solution)
        y = solution.data.y
        size = positive(share, "share") * float(y.std() if np.ptp(y) else abs(y[0]))
        trials = whole_number(trials, "trials", least=1, most=MOST_TRIALS)
        return perturb(solution, basis_name(basis), size, trials, whole_number(seed, "seed"))

    @property
    def advice(self) -> str:
        """What the numbers mean for someone who computes or reads the coefficients."""
        raw = self.designs["raw"]
        if raw.condition <= HARMLESS:
            return "Raw powers are safe here with any solver."
        if raw.unit_condition <= HARMLESS:
            return (
                "That comes mostly from the columns' different sizes, not from their being alike: "
                "a change of units removes it, and QR is not harmed by it."
            )
        risk = round(np.log10(min(raw.unit_condition, HOPELESS)))
        loss = (
            "any float64 solver that is given them can lose every digit"
            if raw.unit_condition >= HOPELESS
            else f"QR can lose about {risk} of float64's 16 digits, and the normal equations "
            + ("all of them" if 2 * risk >= rounding.DIGITS else f"about {2 * risk}")
        )
        safe = next(basis for basis in BASES if self.designs[basis].condition <= HARMLESS)
        return (
            f"The raw columns are nearly dependent: {loss}. polyteach does not solve in raw "
            f"powers, so its fit is unharmed. In other software use the {safe} basis, which gives "
            "the same curve. Interpret the curve and its slopes, not single raw coefficients."
        )

    @property
    def summary(self) -> str:
        raw, scaled = (_in_words(self.designs[basis].condition) for basis in ("raw", "scaled"))
        names = [self.solution.data.spec.symbols[v] for v in self.solution.data.numeric]
        subject = names[0] if len(names) == 1 else "each predictor"
        return (
            f"At degree {self.degree} the condition number is {scaled} with {subject} scaled to "
            f"[−1, 1], and {raw} in raw powers. {self.advice}"
        )

    def plot(self, ax: Axes | None = None, *, kind: str = "condition") -> Axes:
        """Draw one measure of the conditioning, in every basis.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.
        kind : str, default "condition"
            The "condition" number by degree, the "singular" values, or the "digits" lost.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        return self._draw(ax, kind=kind)


def _with_response(solution: Solution) -> Solution:
    """The solution itself or, if y is all zero, that for an equal part of each orthonormal
    polynomial with 1% of noise."""
    data = solution.data
    if data.y.any():
        return solution
    y = np.concatenate([solution.orthonormal(data.x[rows]).sum(1) for rows in solution.blocks()])
    y = y / np.sqrt(np.mean(y**2)) + np.random.default_rng(0).normal(0, 0.01, data.n)
    return solve(
        replace(data, y=y, spec=replace(data.spec, response=Predictor("a made-up y"))),
        solution.basis.terms,
    )


def _in_words(condition: float) -> str:
    if np.isinf(condition):
        return "beyond 1e+308"
    return f"{condition:,.0f}" if 100 <= condition < 1e5 else f"{condition:.3g}"
