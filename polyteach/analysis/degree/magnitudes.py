"""Pakdemirli's criteria: choose the degree by the sizes of the normalised coefficients.

M. Pakdemirli (2022), "New Criteria for Polynomial Regression", doi:10.37394/232020.2022.2.4.
The paper says "small" and "large" without numbers. The thresholds here are ours, set so that its
two examples read as it describes them.
"""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from polyteach.analysis.degree.candidates import DegreeFits, candidates
from polyteach.analysis.degree.criteria import recommend
from polyteach.analysis.given import read_rows, require_plain
from polyteach.core.arguments import positive, whole_number
from polyteach.core.linalg.conversion import to_raw
from polyteach.core.linalg.decimals import enough_digits, to_decimals
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.typing import Column, Predictors, Table

DEFAULT_MAX_DEGREE = 6
SMALL, LARGE, SINGULAR = 0.2, 4.0, 1e-4
NEGLIGIBLE_ERROR, GOOD_ERROR = 0.01, 0.1
ORDER_ONE = 2.0  # the most that the theorems' O(1) may be

SIGNS = {
    "small_top": "the top coefficient is small",
    "error_rises": "the standard error rises",
    "singular": "the determinant is tiny",
    "opposite_signs": "large coefficients have opposite signs",
    "sum_drifts": "the sum moves away from its ideal value",
    "small_error": "the error was already negligible",
}
DECISIVE = ["small_top", "error_rises"]  # the other signs only lend support


def magnitude_table(
    x: Predictors | Fit,
    y: Column | None = None,
    max_degree: int | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    small: float = SMALL,
    large: float = LARGE,
    singular: float = SINGULAR,
) -> Magnitudes:
    """Divide x and y by their largest magnitudes, and tabulate the fits of degree 1, 2, ….

    The first degree whose top coefficient is below `small`, or whose standard error
    √(RSS / (n − degree − 1)) rises, is one too many. A determinant of X'X below `singular`, and
    coefficients of both signs beyond `large`, support that verdict.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    max_degree : int, optional
        The highest degree to tabulate, 6 by default.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    small : float, optional
        The size below which a top coefficient is small.
    large : float, optional
        The size beyond which a coefficient is large.
    singular : float, optional
        The determinant of X'X that counts as tiny.

    Returns
    -------
    Magnitudes
        The `table`, the `signs` that say to stop, and the `degree` chosen.

    Examples
    --------
    >>> table = magnitude_table(range(9), [1, 1.1, 4.9, 20, 51, 98, 175, 300, 455], max_degree=4)
    >>> table.degree, table.table.std_error.round(4).tolist()
    (3, [0.1682, 0.039, 0.007, 0.0077])
    """
    prepared = require_plain(read_rows(x, y, data, weights), "Pakdemirli's table")
    prepared.single("Pakdemirli's table")
    if max_degree is not None:
        whole_number(max_degree, "max_degree", least=1)
    limits = positive(small, "small"), positive(large, "large"), positive(singular, "singular")
    return Magnitudes(candidates(prepared, max_degree, DEFAULT_MAX_DEGREE), *limits)


@dataclass(frozen=True, eq=False, repr=False)
class Magnitudes(Result):
    """Pakdemirli's table, each criterion's verdict, and his four theorems as checks."""

    candidates: DegreeFits  # the fits of every degree tabulated
    small: float  # the size below which a top coefficient is small
    large: float  # the size beyond which a coefficient is large
    singular: float  # the determinant of X'X that counts as tiny

    plotter = "magnitudes:plot_magnitudes"

    @cached_property
    def scales(self) -> tuple[float, float]:
        """What x and y are divided by."""
        data = self.candidates.data
        x_scale = np.abs(data.ranges + float(data.predictors[0].offset)).max()
        return float(x_scale), float(np.abs(data.y).max()) or 1.0

    @property
    def ideal_sum(self) -> float:
        """The coefficients add up to the curve at normalised x = 1. This is the y observed there:
        1 if the largest y comes last, and NaN if the x of largest magnitude is negative."""
        data = self.candidates.data
        last = data.x[:, 0] + float(data.predictors[0].offset) == self.scales[0]
        return float(data.y[last].mean() / self.scales[1]) if last.any() else np.nan

    @property
    def table(self) -> pd.DataFrame:
        """By degree: det(X'X), the coefficients a0, a1, …, their sum, the error and its fall."""
        return self._table.copy()

    @property
    def coefficients(self) -> pd.DataFrame:
        """The normalised coefficients alone, lowest power first."""
        return self._table.filter(regex=r"^a\d+$")

    @cached_property
    def _table(self) -> pd.DataFrame:
        fits, (x_scale, y_scale) = self.candidates, self.scales
        solution, weights = fits.solution, fits.data.weights
        mean_weight = 1.0 if weights is None else float(weights.mean())
        effects = np.where(np.append(1.0, fits.rss[:-1]) > 0, solution.effects, 0.0) / y_scale
        with enough_digits(solution.basis.products):
            # Column k holds the k-th orthonormal function in powers of the normalised x.
            powers = to_raw(solution.basis).dense() @ to_decimals(np.triu(solution.r_inverse))
            powers *= np.array([[Decimal(x_scale) ** k] for k in fits.index])
            coef = np.cumsum(powers * to_decimals(effects), axis=1).T
            det = np.cumprod(1 / (powers.diagonal() ** 2 * Decimal(mean_weight)))
            total = coef.sum(axis=1)
        error = np.sqrt(fits.nested().variance / mean_weight) / y_scale
        coef = np.where(fits.included, coef.astype(float), np.nan)
        columns = {
            "det": det.astype(float),
            **{f"a{k}": coef[:, k] for k in fits.index},
            "coef_sum": total.astype(float),
            "std_error": error,
            "delta": np.append([np.nan, np.nan], error[1:-1] - error[2:]),
        }
        return pd.DataFrame(columns, fits.index).iloc[1:]

    @property
    def signs(self) -> pd.DataFrame:
        """By degree, which signs say "stop". The method starts from a line, which shows none."""
        table, coef = self._table, self.coefficients
        signs = pd.DataFrame(
            {
                "small_top": np.abs(np.diagonal(coef, 1)) < self.small,
                "error_rises": table.delta < 0,
                "singular": table.det < self.singular,
                "opposite_signs": (coef.max(axis=1) > self.large)
                & (coef.min(axis=1) < -self.large),
                "sum_drifts": (table.coef_sum - self.ideal_sum).abs().diff() > 0,
                "small_error": table.std_error.shift() < NEGLIGIBLE_ERROR,
            }
        )
        signs.iloc[0] = False
        return signs

    @property
    def verdicts(self) -> dict[str, int | None]:
        """The degree just before each sign first shows, or None if it never does."""
        signs = self.signs.items()
        return {str(name): int(shows.argmax()) if shows.any() else None for name, shows in signs}

    @cached_property
    def degree(self) -> int:
        """The degree before the first decisive sign, or the highest tried."""
        verdicts = self.verdicts
        return min(verdicts[name] or self.candidates.top for name in DECISIVE)

    @cached_property
    def fit(self) -> Fit:
        """The fit of that degree, in the data's own units."""
        return self.candidates.fit(self.degree)

    @property
    def theorems(self) -> pd.DataFrame:
        """By degree, whether each theorem holds: <NA> where its premise is not met.

        1. With no negative coefficient, none is large.
        2. A large coefficient is offset by others of the opposite sign.
        3. The coefficients' sum is at most of order 1.
        4. The standard error of a good fit is far below 1.
        """
        table, coef = self._table, self.coefficients
        largest = coef.abs().max(axis=1)
        offset = np.minimum(coef.clip(lower=0).sum(axis=1), -coef.clip(upper=0).sum(axis=1))
        reaches_one = table.det.notna() & np.isfinite(self.ideal_sum)
        checks = {
            "1_none_large": (largest <= self.large, reaches_one & (coef.min(axis=1) >= 0)),
            "2_large_offset": (offset >= largest - ORDER_ONE, reaches_one & (largest > self.large)),
            "3_sum_bounded": (table.coef_sum.abs() <= ORDER_ONE, reaches_one),
            "4_error_small": (table.std_error < GOOD_ERROR, table.det.notna()),
        }
        return pd.DataFrame(
            {name: holds.astype("boolean").where(met) for name, (holds, met) in checks.items()}
        )

    def reasons(self, degree: int) -> str:
        """The signs that show at one degree, in words.

        Parameters
        ----------
        degree : int
            A degree in the table.

        Returns
        -------
        str
            The signs, joined by semicolons; empty if none shows.
        """
        shown = self.signs.iloc[degree - 1]
        return "; ".join(words for name, words in SIGNS.items() if shown[name])

    @property
    def summary(self) -> str:
        degree, fits = self.degree, self.candidates
        if degree == fits.top:
            text = f"No decisive sign shows up to degree {degree}.{fits.limit_note(degree)}"
        else:
            text = f"Degree {degree} is chosen. At degree {degree + 1}, {self.reasons(degree + 1)}."
        if (supported := int(recommend(fits.nested()))) != degree:
            text += (
                " These signs stop at the first weak term and are not tests; select_degree "
                f"recommends degree {supported}."
            )
        return text
