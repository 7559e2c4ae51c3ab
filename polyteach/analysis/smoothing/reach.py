"""A polynomial beside local curves that are just as flexible: their fit, and one row's reach."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.given import degree_for, read_rows, require_plain
from polyteach.analysis.smoothing.lowess import SortedRows
from polyteach.analysis.smoothing.smoother import Penalised, Smooth, shrunk_kernel
from polyteach.analysis.smoothing.spline import spline
from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import format_number
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.solver import solve
from polyteach.core.specification.options import ModelOptions
from polyteach.core.terms import terms_for
from polyteach.core.typing import Column, Predictors, Table, Value

GRID = 401
FAR = 1 / 3  # "far away" is more than this share of the range of x


@one_thread()
def compare_smoothers(
    x: Predictors | Fit,
    y: Column | None = None,
    degree: int | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Comparison:
    """A polynomial, and a smoothing spline and LOWESS with degree + 1 degrees of freedom too.

    LOWESS comes as close to that as whole rows allow.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    degree : int, optional
        The polynomial's degree; by default that of a fit.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        `x_scale` and `y_scale`, as for `pt.fit`.

    Returns
    -------
    Comparison
        The three `fits`.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 50)
    >>> compare_smoothers(x, np.abs(x), degree=5).table.edf.round(1).tolist()
    [6.0, 6.0, 6.1]
    """
    prepared = require_plain(
        read_rows(x, y, data, weights, **model), "Comparing smoothers", scales=True
    )
    return next(comparisons(prepared, [whole_number(degree_for(x, degree), "degree", least=1)]))


def comparisons(data: Data, degrees: Iterable[int]) -> Iterator[Comparison]:
    """`compare_smoothers` for several degrees, which share the work on the rows."""
    data.single("Comparing smoothers")
    free, rows = spline(data, penalty=0), SortedRows(data)
    for degree in degrees:
        solution, edf = solve(data, terms_for(data, degree)), degree + 1.0
        kernel = partial(shrunk_kernel, data, solution.orthonormal, 1.0)
        named = data, f"Degree {degree}", "by least squares"
        polynomial = Smooth(*named, solution.evaluate, kernel, solution.best.rss, edf)
        bent = Penalised.of(data, free.name, free.shrinkage, free.shapes, None, edf)
        yield Comparison(data, (polynomial, bent, rows.fit(rows.count_for(edf))))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """The polynomial, the spline and LOWESS."""

    data: Data  # the rows that were fitted
    fits: tuple[Smooth, ...]  # the polynomial, the spline and LOWESS, in that order

    plotter = "smoothers:plot_comparison"

    @property
    def table(self) -> pd.DataFrame:
        """edf, rss, sigma and gcv of each."""
        return pd.concat([fit.table for fit in self.fits])

    @property
    def summary(self) -> str:
        opening = f"The curves have about {self.fits[0].edf:g} effective degrees of freedom each."
        best = min(self.fits, key=lambda fit: fit.gcv)
        if best.gcv == np.inf:
            return f"{opening} No residual degree of freedom is left to compare them by."
        return (
            f"{opening} {best.name} has the least GCV, an estimate of the mean squared error on "
            f"new rows: {format_number(best.gcv)}."
        )


@one_thread()
def reach(
    x: Predictors | Fit,
    y: Column | None = None,
    degree: int | None = None,
    *,
    at: Value | None = None,
    data: Table | None = None,
    weights: Column | None = None,
) -> Reach:
    """How each of `compare_smoothers`' curves moves when one y rises by 1.

    All three fits are linear in y, so the answer depends on x and the weights alone.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    degree : int, optional
        The polynomial's degree; by default that of a fit.
    at : number or date, optional
        The row nearest this x is raised: by default a quarter of the way along.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.

    Returns
    -------
    Reach
        Each curve's `changes`.

    Examples
    --------
    >>> far = reach(range(30), np.zeros(30), degree=7, at=0).table.far_away
    >>> bool(far["Degree 7"] > 5 * far["Smoothing spline"]), float(far["LOWESS"])
    (True, 0.0)
    """
    compared = compare_smoothers(x, y, degree, data=data, weights=weights)
    prepared = compared.data
    place = [0.75, 0.25] @ prepared.ranges if at is None else prepared.encode(at)
    if place.size != 1:
        raise PolyteachError("at must be one value of x: the row nearest to it is changed.")
    return Reach(compared, int(np.abs(prepared.x - place).argmin()))


@dataclass(frozen=True, eq=False, repr=False)
class Reach(Result):
    """What a rise of 1 in the y at position `row` does to each curve."""

    compared: Comparison  # the three curves
    row: int  # the position of the row that is raised

    plotter = "smoothers:plot_reach"

    @property
    def place(self) -> float:
        """That row's x, as a number."""
        return float(self.compared.data.x[self.row, 0])

    @cached_property
    @one_thread()
    def changes(self) -> pd.DataFrame:
        """Each curve's change along the range of x, on the scales that were fitted."""
        low, high = self.compared.data.ranges[:, 0]
        grid = np.union1d(np.linspace(low, high, GRID), self.place)
        rows, fits = np.array([self.row]), self.compared.fits
        return pd.DataFrame({f.name: f.kernel(grid[:, None], rows)[:, 0] for f in fits}, grid)

    @property
    def table(self) -> pd.DataFrame:
        """The change at the row itself, and the largest more than a third of the range away."""
        changes = self.changes
        far = np.abs(changes.index - self.place) > FAR * np.ptp(changes.index.to_numpy())
        edf = [fit.edf for fit in self.compared.fits]
        columns = {"at_the_row": changes.loc[self.place], "far_away": changes[far].abs().max()}
        return pd.DataFrame({"edf": edf, **columns})

    @property
    def summary(self) -> str:
        data = self.compared.data
        moves = ", ".join(f"{size:.2g} ({name})" for name, size in self.table.far_away.items())
        return (
            f"Raise {data.spec.response.symbol} by 1 in row {data.rows[self.row]}. More than a "
            f"third of the range away, the curves move by up to {moves}."
        )
