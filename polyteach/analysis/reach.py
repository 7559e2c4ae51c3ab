"""A polynomial beside local curves that are just as flexible: their fit, and one row's reach."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from polyteach.analysis.local import lowess
from polyteach.analysis.smooth import Smooth, shrunk_kernel
from polyteach.analysis.smoothers import spline
from polyteach.core.checks import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import Data, prepare
from polyteach.core.result import Result, format_number
from polyteach.core.solver import solve
from polyteach.core.terms import terms_for

GRID = 401
FAR = 1 / 3  # "far away" is more than this share of the range of x


def compare_smoothers(
    x: Any, y: Any = None, degree: int | None = None, *, data: Any = None, weights: Any = None
) -> Comparison:
    """A polynomial, and a smoothing spline and LOWESS with degree + 1 degrees of freedom too.

    LOWESS comes as close to that as whole rows allow. It is left out if there are weights.

    >>> x = np.linspace(-1, 1, 50)
    >>> compare_smoothers(x, np.abs(x), degree=5).table.edf.round(1).tolist()
    [6.0, 6.0, 6.1]
    """
    prepared = prepare(x, y, data=data, weights=weights)
    prepared.single("Comparing smoothers")
    size = whole_number(degree, "degree", least=1) + 1
    solution = solve(prepared, terms_for(prepared, size - 1))
    kernel = shrunk_kernel(prepared, solution.orthonormal, 1.0)
    named = prepared, f"Degree {size - 1}", "by least squares"
    fits = [Smooth(*named, solution.evaluate, kernel, solution.best.rss, float(size))]
    fits.append(spline(prepared, edf=size))
    with suppress(PolyteachError):  # weights, or too few rows: the summary says so
        fits.append(lowess(prepared, edf=size))
    return Comparison(prepared, tuple(fits))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """The polynomial, the spline and, where it can be fitted, LOWESS."""

    data: Data
    fits: tuple[Smooth, ...]

    plotter = "smoothers:plot_comparison"

    @property
    def table(self) -> pd.DataFrame:
        """edf, rss, sigma and gcv of each."""
        return pd.concat([fit.table for fit in self.fits])

    @property
    def note(self) -> str:
        if len(self.fits) == 3:
            return ""
        weighted = self.data.weights is not None
        return f" LOWESS is left out: it {'takes no weights' if weighted else 'needs more rows'}."

    @property
    def summary(self) -> str:
        scores = "; ".join(f"{fit.name}, {format_number(fit.gcv)}" for fit in self.fits)
        return (
            f"With about {self.fits[0].edf:g} effective degrees of freedom each, GCV estimates "
            f"these mean squared errors on new rows: {scores}.{self.note}"
        )


def reach(
    x: Any,
    y: Any = None,
    degree: int | None = None,
    *,
    at: Any = None,
    data: Any = None,
    weights: Any = None,
) -> Reach:
    """How each of `compare_smoothers`' curves moves when one y rises by 1.

    The row is the one nearest `at`, by default a quarter of the way along. All three fits are
    linear in y, so the answer depends on x and the weights alone.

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

    compared: Comparison
    row: int

    plotter = "smoothers:plot_reach"

    @property
    def place(self) -> float:
        return float(self.compared.data.x[self.row, 0])

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each curve's change along the range of x."""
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
        moves = "; ".join(f"{name}, {size:.2g}" for name, size in self.table.far_away.items())
        return (
            f"Raise {data.response} by 1 in row {data.rows[self.row]}. More than a third of the "
            f"range away, the curves move by up to: {moves}.{self.compared.note}"
        )
