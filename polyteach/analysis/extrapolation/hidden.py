"""Hidden extrapolation: each predictor within its range, in a combination never seen."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.given import degree_for, read_rows
from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit_terms
from polyteach.core.inference.support import extrapolated
from polyteach.core.linalg.solution import Solution
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification.options import ModelOptions
from polyteach.core.terms import terms_for, two_valued
from polyteach.core.typing import Column, NewValues, Predictors, Table

SAMPLES = 20_000


def hidden_extrapolation(
    x: Predictors | Fit,
    y: Column | None = None,
    degree: int | None = None,
    *,
    at: NewValues | None = None,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Hidden:
    """Which of the points `at`, and how much of the predictors' box, the data do not support.

    A point is hidden extrapolation if every predictor is within its range, and yet its leverage
    x₀'(X'WX)⁻¹x₀ exceeds that of every row fitted.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    degree : int, optional
        The polynomial's total degree: 1 by default, or that of a fit.
    at : array-like, DataFrame or mapping, optional
        Points to judge.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        The model's options, such as `groups`, `y_scale`, `noise` or `family`, as for `pt.fit`.

    Returns
    -------
    Hidden
        Each point's verdict, and the `share` of the box that is hidden.

    Examples
    --------
    >>> a, b = [1, 2, 3, 4, 5], [1, 3, 2, 5, 4]
    >>> check = hidden_extrapolation({"a": a, "b": b}, np.zeros(5), at={"a": [3, 1], "b": [3, 5]})
    >>> check.table.verdict.tolist()
    ['supported', 'hidden']
    """
    prepared = read_rows(x, y, data, weights, **model)
    if len(prepared.numeric) < 2:
        raise PolyteachError(
            "Extrapolation can hide only among two or more predictors. With one, see the column "
            "extrapolated of Fit.interval, or forecast_fan."
        )
    points = np.empty((0, len(prepared.names))) if at is None else prepared.encode(at)
    if isinstance(x, Fit) and degree is None and not model:
        return Hidden(x, points)
    return Hidden(fit_terms(prepared, terms_for(prepared, degree_for(x, degree, 1))), points)


@dataclass(frozen=True, eq=False, repr=False)
class Hidden(Result):
    """Where a model with several predictors has data to stand on."""

    fit: Fit  # the model
    points: np.ndarray  # the points `at`, as numbers: a column a predictor

    plotter = "extrapolation:plot_hidden"

    @property
    def solution(self) -> Solution:
        """The fit's least-squares problem, solved."""
        return self.fit.solution

    def leverage(self, x: np.ndarray) -> np.ndarray:
        """The leverage x₀'(X'WX)⁻¹x₀ of some points.

        Parameters
        ----------
        x : ndarray
            Rows like those of `points`.

        Returns
        -------
        ndarray
            One value for each row.
        """
        parts = (self.solution.orthonormal(x[rows]) for rows in self.solution.blocks(len(x)))
        return np.concatenate([np.vecdot(q, q) for q in parts])

    @cached_property
    def limit(self) -> float:
        """The largest leverage of any row fitted."""
        return float(self.leverage(self.solution.data.x).max())

    @cached_property
    def share(self) -> float:
        """The share of the box of ranges that is hidden, from 20,000 random points: ±0.007."""
        data = self.solution.data
        places = np.random.default_rng(0).random((SAMPLES, len(data.names)))
        flat = two_valued(data)  # a yes-or-no predictor has nothing in between
        places[:, flat] = places[:, flat].round()
        box = (1 - places) * data.ranges[0] + places * data.ranges[1]
        box[:, data.factors] = data.x[np.arange(SAMPLES) % data.n][:, data.factors]
        return float(extrapolated(self.fit, box).mean())

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each point's prediction, leverage and verdict; with no points, the ranges."""
        data = self.solution.data
        x = self.points if len(self.points) else data.ranges
        columns = {p.name: p.decode(v) for p, v in zip(data.predictors, x.T, strict=True)}
        if not len(self.points):
            return pd.DataFrame(columns, ["lowest", "highest"])
        outside = ((x < data.ranges[0]) | (x > data.ranges[1]))[:, data.numeric].any(axis=1)
        hidden = np.where(extrapolated(self.fit, x), "hidden", "supported")
        found = {"fit": self.fit.predict_at(x), "leverage": self.leverage(x)}
        verdicts = pd.DataFrame({**found, "verdict": np.where(outside, "out of range", hidden)})
        return pd.concat([pd.DataFrame(columns), verdicts], axis=1)

    @property
    def summary(self) -> str:
        text = (
            f"No row fitted has a leverage above {self.limit:.3g}. About {self.share:.0%} of the "
            "combinations within the predictors' ranges do, and are hidden extrapolation."
        )
        if not len(self.points):
            return text
        counts = self.table.iloc[:, -1].value_counts()
        return f"{text} Points given: {', '.join(f'{n:,} {kind}' for kind, n in counts.items())}."
