"""Hide one end of the data, and see what each degree would have forecast."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.degree.candidates import DegreeFits
from polyteach.analysis.extrapolation.forecasts import (
    HELD_SHARE,
    degrees_from_one,
    forecasts,
    limit_note,
    one_x,
)
from polyteach.analysis.given import read_rows
from polyteach.core.arguments import one_of, probability
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import format_number
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification.options import ModelOptions
from polyteach.core.typing import Column, Predictors, Table, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def backtest(
    x: Predictors | Fit,
    y: Column | None = None,
    cutoff: Value | None = None,
    *,
    max_degree: int | None = None,
    end: str = "high",
    level: float = 0.95,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Backtest:
    """Fit each degree to the rows with x ≤ `cutoff`, and score its forecast of the rest.

    Errors are root mean squares, √(Σ wᵢ (yᵢ − ŷᵢ)² / m), in y's own units.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    cutoff : number or date, optional
        The last x to fit. By default a fifth of the range is held out.
    max_degree : int, optional
        The highest degree, 5 by default.
    end : str, default "high"
        Which end to hold out: "high", or "low" for the rows with x < `cutoff`.
    level : float, default 0.95
        The share of the time that an interval should hold the truth.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        The model's options, such as `groups`, `y_scale`, `noise` or `family`, as for `pt.fit`.

    Returns
    -------
    Backtest
        Each degree's errors, and the `degree` that forecast best.

    Examples
    --------
    >>> test = backtest(range(10), [x**2 for x in range(10)], cutoff=6)
    >>> test.degree, test.held.n
    (2, 3)
    """
    prepared = read_rows(x, y, data, weights, **model)
    values, late = prepared.single("A back-test"), one_of(end, "end", ("high", "low")) == "high"
    if cutoff is None:
        edge = values.min() + np.ptp(values) * (1 - HELD_SHARE if late else HELD_SHARE)
        place = values[values <= edge].max() if late else values[values >= edge].min()
    else:
        place = one_x(prepared, cutoff, "cutoff")
    return backtest_at(prepared, place, late, max_degree, probability(level, "level"), x)


def backtest_at(
    prepared: Data, place: float, late: bool, max_degree: int | None, level: float, given: object
) -> Backtest:
    """`backtest` with the cutoff as a fitted number. `given` may be a fit with robust errors."""
    values, predictor = prepared.x[:, 0], prepared.predictors[0]
    held = values > place if late else values < place
    if not held.any() or np.sum(~held) < 3 or not np.ptp(values[~held]):
        raise PolyteachError(
            f"A cutoff at {predictor.name} = {predictor.format(place)} leaves {np.sum(~held):,} "
            f"rows to fit and {held.sum():,} to test. It takes 3 to fit, with more than one "
            "value of x, and 1 to test. Move the cutoff or add rows."
        )
    fits = degrees_from_one(prepared.take(np.flatnonzero(~held)), max_degree, given)
    rest = prepared.take(np.flatnonzero(held))  # positions are quicker than a mask
    return Backtest(fits, rest, float(place), level)


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Result):
    """How each degree would have done on the `held` rows at one end."""

    candidates: DegreeFits  # every degree's fit to the rows that were not held out
    held: Data  # the rows held out
    cutoff: float  # where the rows were cut, as a number
    level: float  # the level of the prediction intervals

    plotter = "extrapolation:plot_backtest"

    @cached_property
    def table(self) -> pd.DataFrame:
        """By degree: the error on the rows fitted and on those held out, and the share of the
        latter that fell inside their prediction intervals."""
        fits, held = self.candidates, self.held
        inside, y = np.zeros(fits.top + 1), held.own_y
        for rows in fits.solution.blocks(held.n):
            weights = None if held.weights is None else held.weights[rows]
            there = forecasts(fits, held.x[rows], self.level, weights)
            exact = np.abs(y[rows] - there.fit) <= self._rounding
            inside += ((there.lower <= y[rows]) & (y[rows] <= there.upper) | exact).sum(axis=1)
        return self.errors.assign(covered=inside[self.errors.index] / held.n)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The same without the intervals."""
        fits, held = self.candidates, self.held
        squares, y = np.zeros(fits.top + 1), held.own_y
        for rows in fits.solution.blocks(held.n):
            errors = np.abs(y[rows] - held.spec.to_response(fits.curves(held.x[rows])))
            errors[errors <= self._rounding] = 0
            weighted = errors if held.weights is None else errors * held.weights[rows]
            squares += np.vecdot(errors, weighted)
        training, data = fits.rss, fits.data
        if fits.measure != "rss" or data.spec.link_name != "linear":
            errors = data.own_y - data.spec.to_response(fits.curves(data.x))
            training = (errors**2 * (1.0 if data.weights is None else data.weights)).sum(axis=1)
        columns = {"training_error": training / data.n, "forecast_error": squares / held.n}
        return pd.DataFrame(columns, fits.index).iloc[1:].dropna() ** 0.5

    @cached_property
    def _rounding(self) -> float:
        return 1e-12 * np.abs(self.held.own_y).max()

    @property
    def degree(self) -> int:
        """The degree that forecast best."""
        return int(self.table.forecast_error.idxmin())

    @property
    def summary(self) -> str:
        fits, best, count = self.candidates, self.table.loc[self.degree], self.held.n
        return (
            f"Cut at {fits.data.names[0]} = {fits.data.predictors[0].format(self.cutoff)}, "
            f"with {fits.data.n:,} rows "
            f"fitted and {count:,} held out, degree {self.degree} forecast best. Its RMSE was "
            f"{format_number(best.forecast_error)}, against "
            f"{format_number(best.training_error)} on the rows fitted, and its "
            f"{100 * self.level:g}% prediction intervals held {round(best.covered * count):,} of "
            f"the {count:,}.{limit_note(fits)}"
        )

    def plot(self, ax: Axes | None = None, *, kind: str = "curves") -> Axes:
        """Draw each degree's forecast.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.
        kind : str, default "curves"
            The "curves" against the rows held out, or the "errors" by degree.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        return self._draw(ax, kind=kind)
