"""Predictions, intervals and drawn curves: from the model average, or from one given fit."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from polyteach.analysis.choice.mixture import DRAWS, Average
from polyteach.analysis.choice.models.from_data import rows_at
from polyteach.analysis.choice.models.numbers import from_scale, to_scale
from polyteach.analysis.choice.readings import Readings
from polyteach.core.arguments import one_of, probability, whole_number
from polyteach.core.inference.counts import rate_interval, share_interval
from polyteach.core.inference.distributions import t_multiplier
from polyteach.core.inference.intervals import standard_errors
from polyteach.core.inference.support import extrapolated, local_variance
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.responses import rule_variance


@dataclass(frozen=True, eq=False)
class Predictions:
    """Rows are encoded as `fit.data.x` is. Without an `average`, all comes from `fit`."""

    fit: Fit
    average: Average | None
    centred: bool  # whether the centre is the fit's, and not the average's median
    given: Data  # the fit's rows, with the user's own weights
    readings: Readings | None = None  # the average's new readings, for the normal family

    @property
    def correlated(self) -> bool:
        """Whether the fit's own errors allow any correlation, between a subject's rows or between
        neighbours. They then say more about its curve than the average does."""
        return self.centred and (self.fit.data.subjects is not None or self.fit.errors == "HAC")

    def like_fit(self, rows: Data) -> np.ndarray:
        """The predictors of other rows of the same table, on the fit's scales."""
        x = rows.x.copy()
        for v in rows.numeric:
            own = from_scale(x[:, v], rows.predictors[v].scale)
            x[:, v] = to_scale(own, self.given.predictors[v].scale)
        return x

    def centre(self, x: np.ndarray) -> np.ndarray:
        if self.centred or self.average is None:
            return self.fit.predict_at(x)
        return self.average.quantiles(rows_at(self.fit.data, x), [0.5])[0]

    def interval(
        self, x: np.ndarray, kind: str, level: float, repeats: int, weights: np.ndarray | None
    ) -> pd.DataFrame:
        kind = one_of(kind, "kind", ("confidence", "prediction"))
        if self.average is None or (kind == "confidence" and self.correlated):
            return self.fit.interval_at(x, kind, level, repeats, weights)
        tail, data = (1 - probability(level, "level")) / 2, self.fit.data
        repeats, centre = whole_number(repeats, "repeats", least=1), self.centre(x)
        rows, levels = rows_at(data, x), [tail, 1 - tail]
        if kind == "confidence":
            ends = self.average.quantiles(rows, levels)
        else:
            each = self._weights(x, centre) if weights is None else weights
            rows = replace(rows, weights=each * rows.weights)
            if self.readings:
                ends = self.readings.quantiles(rows, levels, repeats)
            else:
                ends = self._counted(
                    self.average, x, centre, repeats * rows.weights, level, repeats
                )
        lower, upper = np.minimum(ends[0], centre), np.maximum(ends[1], centre)
        columns = {"fit": centre, "lower": lower, "upper": upper}
        return pd.DataFrame({**columns, "extrapolated": extrapolated(self.fit, x, self.centred)})

    def draws(self, x: np.ndarray) -> np.ndarray:
        """Likely curves, one a row, without any seasonal cycle."""
        fit, rng = self.fit, np.random.default_rng(0)
        if self.average is not None:
            rows = rows_at(fit.data, x)
            return self.average.draws(replace(rows, cycle=0 * rows.cycle))
        flat = (0,) * x.shape[1]  # a derivative of order zero leaves out the cycle
        directions = fit.solution.orthonormal(x, flat)
        t = rng.standard_normal((DRAWS, fit.noise_root.shape[1]))
        # The fit's own errors also allow for its noise having been estimated.
        along = directions[[-1]] - directions[[0]]
        error, df = standard_errors(fit, along)
        t *= error / np.maximum(np.linalg.norm(along @ fit.noise_root), 1e-300)
        if np.isfinite(df).all():
            t /= np.sqrt(rng.chisquare(df, (DRAWS, 1)) / df)
        values = fit.solution.evaluate(x, flat) + t @ (directions @ fit.noise_root).T
        return fit.data.spec.to_response(values)

    def _weights(self, x: np.ndarray, centre: np.ndarray) -> np.ndarray | float:
        """The weights, or trials, that the user's own would give new rows."""
        data = self.given
        if data.spec.weight_rule:
            return 1 / np.maximum(rule_variance(data.spec, x, centre), 1e-300)
        if data.spec.trials and data.weights is not None:
            return float(np.median(data.weights))
        return 1 / local_variance(data, x)

    def _counted(
        self,
        average: Average,
        x: np.ndarray,
        centre: np.ndarray,
        trials: np.ndarray,
        level: float,
        repeats: int,
    ) -> np.ndarray:
        """A new count's interval, with the average's doubt about the curve, and its dispersion."""
        spec = self.fit.data.spec
        band = average.quantiles(rows_at(self.fit.data, x), [0.025, 0.975])
        band = spec.from_response(
            np.clip(band, 1e-12, 1 - 1e-12 if spec.family == "binomial" else 1e15)
        )
        errors = (band[1] - band[0]) / (2 * t_multiplier(0.95, np.inf))
        excess = average.weights @ [part.noise.dispersion for part in average.parts]
        if spec.family == "poisson":
            rate = np.minimum(centre, 1e15)
            return rate_interval(
                rate, errors, trials, 1 + excess * rate * trials / repeats, np.inf, level
            )
        return share_interval(
            centre, errors, trials, 1 + excess * (trials / repeats - 1), np.inf, level
        )
