"""`choose_model`, and the `ModelChoice` that it returns. docs/methods/choice.md has the method."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.choice.bands import Predictions
from polyteach.analysis.choice.claims import Jump, Shape
from polyteach.analysis.choice.comparing.codes import code_columns
from polyteach.analysis.choice.comparing.posteriors import choices, totals
from polyteach.analysis.choice.comparing.request import Request, read_request
from polyteach.analysis.choice.comparing.weighing import plain_candidate, settle_columns, weigh
from polyteach.analysis.choice.describing import shapes_of, step_of
from polyteach.analysis.choice.drift import SURE
from polyteach.analysis.choice.mixture import Average
from polyteach.analysis.choice.phrases import described, reasons
from polyteach.analysis.choice.winner import RELATED, Winner, as_fit, find_winner
from polyteach.analysis.degree.exactness import is_exact
from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit_terms
from polyteach.core.inference.intervals import new_weights
from polyteach.core.inference.support import extrapolated
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification import new_values
from polyteach.core.specification.options import ModelOptions
from polyteach.core.terms import terms_for
from polyteach.core.typing import Column, NewValues, Predictors, Table, TermList

SHOWN = 8  # candidates in the table


class GrossError(NamedTuple):
    """A row's label and its y; and what the other rows predict there, with its interval."""

    row: Hashable
    value: float
    expected: float
    lower: float
    upper: float


@one_thread()
def choose_model(
    x: Predictors | Fit | Data,
    y: Column | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    degree: int | None = None,
    terms: TermList | None = None,
    max_degree: int | None = None,
    errors: str = "classical",
    lags: int | None = None,
    keep_outlier: bool = False,
    level: float = 0.95,
    **model: Unpack[ModelOptions],
) -> ModelChoice:
    """Choose the scales, noise, family, group structure and degree in one comparison.

    Each candidate is weighed by its marginal likelihood and by a prior that leans to the plain
    polynomial. Intervals come from the weighted average, so they allow for the choice.

    Parameters
    ----------
    x : array, Series, DataFrame, str or list of str
        One predictor or several, as for `pt.fit`.
    y : array, Series or str
        The response.
    data : DataFrame or dict, optional
        The table in which names are looked up. A subject is sought among its other columns.
    weights : array, Series or str, optional
        Inverse variances, or a rule such as "1/x". They keep y on its own scale.
    degree : int, optional
        Fit this polynomial, on the scales given, with its own intervals.
    terms : list, optional
        Likewise, exactly these terms.
    max_degree : int, optional
        The highest degree to compare.
    errors : {"classical", "HC3", "HAC"}, default "classical"
        With robust errors the fit is by least squares, and the intervals are its own.
    lags : int, optional
        For "HAC", how many rows apart the noise may be correlated.
    keep_outlier : bool, default False
        Whether to keep rows that look like gross errors.
    level : float, default 0.95
        Of the intervals for rates, turns, a step and a gross error.
    **model
        The model's options, as for `pt.fit`. Each that is left out or None is chosen.

    Returns
    -------
    ModelChoice
        The best polynomial, predictions from the average, and what can be claimed.

    Examples
    --------
    >>> x = np.arange(12.0)
    >>> y = 5 * np.exp(0.6 * x + np.random.default_rng(1).normal(0, 0.1, 12))
    >>> choice = choose_model(x, y)
    >>> choice.chosen["degree"], choice.chosen["y_scale"], choice.shapes[0].moves
    (1, 'log', ('rises',))
    """
    options = {"degree": degree, "terms": terms, "max_degree": max_degree, "level": level}
    request = read_request(x, y, data, weights, dict(model), **options, errors=errors, lags=lags)
    codes = tuple(request.rows.names[v] for v in code_columns(request.rows))
    used = [item for item in (weights, *model.values()) if isinstance(item, str)]
    rows = settle_columns(request, data, {*request.rows.names, request.rows.response, *used})
    found = weigh(rows, request.fixed, keep_outlier)
    if not found.suspects:
        return ModelChoice(request, rows, find_winner(request, rows, found.pairings), codes)
    sound = rows.take(~np.isin(np.arange(rows.n), found.suspects))
    try:
        rest = find_winner(request, sound, found.without)
    except PolyteachError:  # a given polynomial needs those rows, so the others cannot judge them
        pairings = weigh(rows, request.fixed, keep_outlier=True).pairings
        return ModelChoice(request, rows, find_winner(request, rows, pairings), codes)
    x = rest.predictions.like_fit(rows.take(found.suspects))
    bands = rest.predictions.interval(x, "prediction", request.level, 1, None).iloc[:, :3]
    suspects = tuple(
        GrossError(rows.rows[i], float(rows.own_y[i]), *band)
        for i, band in zip(found.suspects, bands.to_numpy().tolist(), strict=True)
    )
    winner = find_winner(request, rows, found.pairings) if keep_outlier else rest
    return ModelChoice(request, rows, winner, codes, suspects)


@dataclass(frozen=True, eq=False, repr=False)
class ModelChoice(Result):
    """What `choose_model` found.

    Attributes
    ----------
    codes : tuple of str
        The whole-number predictors that look like codes for groups.
    suspects : tuple of GrossError
        Up to three rows that are more probably gross errors than not, even if they were kept.
    """

    request: Request  # what the user asked for
    rows: Data  # all of them, with any that were set aside
    winner: Winner  # the weighed candidates, and the best of them
    codes: tuple[str, ...]
    suspects: tuple[GrossError, ...] = ()

    # The fits

    @property
    def fit(self) -> Fit:
        """The best polynomial, or the given one, without the rows that were set aside."""
        return self.winner.fit

    @property
    def data(self) -> Data:
        """The rows of `fit`, on its scales."""
        return self.fit.data

    @cached_property
    def plain(self) -> Fit:
        """The least-squares polynomial on the same rows, with no scales and equal noise."""
        rows = self.winner.predictions.given.respecified(
            x_scale=dict.fromkeys(self.data.names, "linear"), y_scale="linear"
        )
        rows, request = rows.working(rows.y, rows.weights), self.request
        if request.polynomial and not request.given & {"x_scale", "y_scale"}:
            return fit_terms(rows, self.fit.terms)
        plain = plain_candidate(rows, request.fixed)
        return as_fit(rows, plain, plain.degree, None, "equal")

    @property
    def set_aside(self) -> tuple[GrossError, ...]:
        """The rows that `fit` leaves out, if any."""
        return self.suspects if self.data.n < self.rows.n else ()

    @cached_property
    def with_outlier(self) -> Fit | None:
        """The same polynomial with those rows kept, or None if its scale can't take them."""
        if not self.set_aside:
            return None
        noise, request = self.chosen["noise"], self.request
        try:
            kept = as_fit(self.rows, self.winner.polynomial, self.fit.degree, request.terms, noise)
        except PolyteachError:
            return None
        return (
            kept
            if request.errors == "classical"
            else kept.with_errors(request.errors, request.lags)
        )

    # What was chosen, and why

    @property
    def curve(self) -> str:
        """What predictions come from: "polynomial", "step", "smoother", "sigmoid" and so on."""
        if self.separated:
            return "smoother"
        return "polynomial" if self._own else self.winner.best.curve.name

    @property
    def separated(self) -> bool:
        """Whether the predictors sort the outcomes perfectly. No polynomial is then the best, so
        `fit` is only the mean, and predictions come from the average."""
        return self.winner.separated

    @property
    def kind(self) -> str:
        """That in short: "polynomial", "smoother" or "step"."""
        return self.curve if self.curve in ("polynomial", "step") else "smoother"

    @property
    def given(self) -> frozenset[str]:
        """The keys of `chosen` that the user fixed."""
        return self.request.given & set(self.chosen)

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """The model of `fit`: degree, x_scale, y_scale, noise, family, curves, season, subject."""
        spec, found = self.data.spec, self._named(choices(self.winner.polynomial))
        if self.request.polynomial:
            found["x_scale"] = self._named({"x_scale": self._scales})["x_scale"]
        if self.request.robust or not self.adequate:
            found["noise"] = "equal"
        found |= {"degree": self.fit.degree, "noise": self.request.fixed.noise or found["noise"]}
        del found["curve"]
        return found | {"season": spec.season, "subject": spec.subject}

    @cached_property
    def evidence(self) -> dict[str, dict[Any, float]]:
        """For each choice, the probability of each of its options, highest first."""
        return {
            key: totals(self.winner.candidates, lambda c: choices(c)[key])  # noqa: B023
            for key in choices(self.winner.best)
        } | {
            "x_scale": totals(
                self.winner.candidates, lambda c: self._scale_words(c.curve.axes.scales)
            )
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        """The leading candidates, and their probabilities."""
        found = totals(self.winner.candidates, lambda c: described(choices(c), self.data))
        table = pd.DataFrame({"probability": found}).rename_axis("candidate")
        return table.head(SHOWN)

    @property
    def favourite(self) -> str:
        """The best candidate in words, whatever polynomial was given."""
        return described(choices(self.winner.best), self.data)

    @property
    def adequate(self) -> bool:
        """False if a given polynomial is surely worse than the favourite, and much worse."""
        return not self.request.polynomial or self.winner.adequate

    @property
    def shared_error(self) -> bool:
        """Whether the intervals allow for an error that the repeats at one x share."""
        return not self._own and sum(c.weight for c in self.winner.kin if c.noise.by_level) > 0.5

    @property
    def widened(self) -> bool:
        """Whether intervals for a new row follow a pattern in the size of the residuals."""
        readings = self._predictions.readings
        return bool(readings and readings.average.widening)

    @property
    def reshaped(self) -> bool:
        """Whether intervals for a new row follow the residuals' own tails, not the normal ones."""
        readings, tail = self._predictions.readings, (1 - self.request.level) / 2
        return bool(readings and any(readings.level_for(end) != end for end in (tail, 1 - tail)))

    @property
    def summary(self) -> str:
        """What was chosen, and why."""
        if self.request.polynomial:
            own = described(
                self.chosen
                | {"x_scale": self._scales, "curves": self.winner.polynomial.curve.curves},
                self.data,
            )
            beaten = "" if self.adequate else f" The data clearly favour {self.favourite}."
            return f"The polynomial was given: {own}.{beaten}"
        if self.separated:
            return (
                f"The predictors separate the rows where {self.data.response} is 0 from the "
                "others, so the data can't say how steep the curve is and no coefficients are "
                "given. The predictions average over the curves that remain plausible."
            )
        if self.exact:
            return f"The rows lie exactly on {self.favourite.rpartition(', with')[0]}."
        drifts = self.fit.errors == "HAC" and not self.request.robust
        return reasons(choices(self.winner.best), self.winner.kin, self.data, self.given, drifts)

    # The claims

    @cached_property
    def exact(self) -> bool:
        """Whether the residuals of `fit` are no more than rounding."""
        return self.data.spec.family == "normal" and is_exact(self.fit)

    @property
    def probability(self) -> float:
        """The probability that y depends on the predictors, groups or season at all."""
        return self.winner.probability

    @cached_property
    def related(self) -> bool:
        """Whether a relationship is claimed. A given polynomial has its own F-test, at 5%."""
        tested = [t for t in self.fit.terms if any(t) and not any(t[v] for v in self.data.blocks)]
        own = self._own or ("curves" in self.given and not self.fit.degree and not self.separated)
        if self.exact or not tested or not (own or self.fit.errors == "HAC"):
            return self.probability >= RELATED and bool(tested or not own)
        return bool(self.fit.f_test(tested).pvalue <= (0.05 if own else SURE))

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        """With one numeric predictor, each group's sure moves and turns, and its average rate."""
        if len(self.data.numeric) != 1:
            return ()
        curve = rate = self._predictions
        flat = self.kind == "polynomial" and not self.fit.degree
        if curve.average is not None:
            curve, rate = self.winner.sloping, self.winner.straight
            if curve.correlated and not flat:
                rate = replace(rate, average=None)
        elif flat:
            rate = replace(rate, fit=self._line())
        return shapes_of(curve, rate, self.related and not flat, self.request.level)

    @cached_property
    def step(self) -> Jump | None:
        """Where the curve is a step: its place, and the level on each side."""
        if self.kind != "step":
            return None
        steps = [c for c in self.winner.kin if c.curve.name == "step"]
        return step_of(
            steps, replace(self._predictions, average=Average.of(steps)), self.request.level
        )

    # Predictions

    def predict(self, new_x: NewValues) -> np.ndarray:
        """The curve at new values, in y's own units. For a polynomial it is that of `fit`.

        Parameters
        ----------
        new_x : number, date, array, Series, DataFrame or dict
            As for `Fit.predict`.

        Returns
        -------
        numpy.ndarray
            One value a row.
        """
        return self.predict_at(self.data.encode(new_x))

    def interval(
        self,
        new_x: NewValues,
        kind: str = "confidence",
        level: float = 0.95,
        weights: Column | float | None = None,
        *,
        repeats: int = 1,
    ) -> pd.DataFrame:
        """An interval that allows for the choice of model. It need not be symmetric.

        Parameters
        ----------
        new_x : number, date, array, Series, DataFrame or dict
            As for `Fit.predict`.
        kind : {"confidence", "prediction"}, default "confidence"
            For the curve, or for a new y.
        level : float, default 0.95
            The share of such intervals that hold the truth.
        weights : float, array or str, optional
            The new rows' weights or trials. By default, those of the rows nearby.
        repeats : int, default 1
            How many readings each new y is the mean of.

        Returns
        -------
        pandas.DataFrame
            fit, lower, upper and extrapolated.
        """
        x, labels = new_values.encode(self.data.spec, new_x)
        given = None
        if kind == "prediction" and (weights is not None or self.data.spec.trials):
            given = new_weights(self.fit, new_x, weights, len(x))
        table = self._predictions.interval(x, kind, level, repeats, given)
        return table if labels is None else table.set_axis(labels)

    def withheld(self, new_x: NewValues) -> np.ndarray:
        """Where no prediction should be given: beyond the data, unless a polynomial serves.

        Parameters
        ----------
        new_x : number, date, array, Series, DataFrame or dict
            As for `Fit.predict`.

        Returns
        -------
        numpy.ndarray
            True or False for each row.
        """
        beyond = extrapolated(self.fit, self.data.encode(new_x), swings=False)
        return beyond & (self.kind != "polynomial")

    def predict_at(self, x: np.ndarray) -> np.ndarray:
        """`predict` for rows that are encoded like `data.x`.

        Parameters
        ----------
        x : numpy.ndarray
            A column for each predictor.

        Returns
        -------
        numpy.ndarray
            One value a row.
        """
        return self._predictions.centre(x)

    def interval_at(
        self, x: np.ndarray, kind: str = "confidence", level: float = 0.95, repeats: int = 1
    ) -> pd.DataFrame:
        """`interval` for rows that are encoded like `data.x`.

        Parameters
        ----------
        x : numpy.ndarray
            A column for each predictor.
        kind : str, default "confidence"
        level : float, default 0.95
        repeats : int, default 1
            As for `interval`.

        Returns
        -------
        pandas.DataFrame
            fit, lower, upper and extrapolated.
        """
        return self._predictions.interval(x, kind, level, repeats, None)

    def _line(self) -> Fit:
        """The straight line that goes with a constant `fit`, if the rows allow one."""
        with suppress(PolyteachError):
            line = self.fit.refit(terms_for(self.data, 1))
            return line if line.df_resid else self.fit
        return self.fit

    def _draw(self, ax: Any, **options: Any) -> Any:
        return self.fit.plot(ax, **options)

    @property
    def _own(self) -> bool:
        """Whether the user asked for something that only `fit` itself gives."""
        request = self.request
        unmatched = request.fixed.noise not in (None, self.winner.best.noise.kind)
        return request.polynomial or request.robust or (unmatched and self.data.subjects is None)

    @property
    def _predictions(self) -> Predictions:
        found = self.winner.predictions
        if self._own or self.exact:
            return replace(found, average=None, readings=None, centred=True)
        return found

    @property
    def _scales(self) -> tuple[str, ...]:
        return tuple(self.data.predictors[v].scale for v in self.data.numeric)

    def _scale_words(self, scales: tuple[str, ...]) -> str:
        return ", ".join(scales) if len(set(scales)) > 1 else (*scales, "linear")[0]

    def _named(self, found: dict[str, Any]) -> dict[str, Any]:
        """With the scales as `pt.fit` takes them, and no group structure without groups."""
        scales, names = found["x_scale"], [self.data.names[v] for v in self.data.numeric]
        scale = (
            dict(zip(names, scales, strict=True))
            if len(set(scales)) > 1
            else self._scale_words(scales)
        )
        return found | {"x_scale": scale} | ({} if self.data.groups else {"curves": None})
