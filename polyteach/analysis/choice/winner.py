"""Which candidate a report is about, and the same polynomial as an ordinary fit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from polyteach.analysis.choice.bands import Predictions
from polyteach.analysis.choice.comparing.discrete import sampled
from polyteach.analysis.choice.comparing.posteriors import (
    PLAIN_STANDS,
    Candidate,
    Pairing,
    choices,
    representative,
    totals,
    weighed,
    with_drift,
    without_drift,
)
from polyteach.analysis.choice.comparing.request import Request
from polyteach.analysis.choice.comparing.weighing import SAMPLE_ROWS
from polyteach.analysis.choice.drift import bends_by_drift, with_drift_errors
from polyteach.analysis.choice.mixture import Average
from polyteach.analysis.choice.models.from_data import in_series, rows_at, rows_of, sample
from polyteach.analysis.choice.models.means import Polynomial
from polyteach.analysis.choice.models.numbers import to_scale
from polyteach.analysis.choice.models.scatter import MeanSize
from polyteach.analysis.choice.readings import Readings
from polyteach.analysis.degree.exactness import is_exact
from polyteach.core.errors import PolyteachError
from polyteach.core.estimation.families import SeparationError
from polyteach.core.fitting import fit_terms
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.specification.options import NOISES
from polyteach.core.specification.term_reader import read_terms
from polyteach.core.terms import terms_for

RELATED = 5 / 6  # the probability from which a relationship is claimed
WORSE = 1.1  # residuals this many times another curve's are worse in a way that matters
MUCH_WORSE, SLIGHT = 2.0, 0.01  # or this many, if less than this share of y's variation is lost
SURELY = 11.0  # and surely so if twice the log of the likelihood ratio is this (p = 0.001)


@dataclass(frozen=True, eq=False)
class Winner:
    """The candidates, the best of them, and the best polynomial as a `Fit`."""

    candidates: list[Candidate]
    best: Candidate
    polynomial: Candidate  # which gives `fit` its scales, family, groups and noise
    predictions: Predictions  # from the average, whatever the user asked for
    probability: float  # that y is related to anything but the blocks
    separated: bool = False  # whether x sorts the outcomes perfectly, so that `fit` is the mean

    @property
    def fit(self) -> Fit:
        return self.predictions.fit

    @property
    def kin(self) -> list[Candidate]:
        """The candidates of the best one's family."""
        return [c for c in self.candidates if c.noise.family == self.best.noise.family]

    @property
    def sloping(self) -> Predictions:
        """The average given that y depends on x."""
        return self._given(without_drift([c for c in self.kin if c.degree] or self.kin))

    @property
    def straight(self) -> Predictions:
        """For the rate: where the winner is a line or a constant, the average of the lines."""
        if not isinstance(self.best.curve, Polynomial) or self.best.degree > 1:
            alike = [c for c in self.kin if c.degree and c.curve.curves == self.best.curve.curves]
            scaled = [c for c in alike if c.noise.y_scale == self.best.noise.y_scale]
            return self._given(scaled if self.best.noise.y_scale == "log" else alike)
        line = choices(self.best) | {"degree": 1}
        keys = ("degree", "x_scale", "y_scale", "curves")
        found = self._given([c for c in self.kin if all(choices(c)[k] == line[k] for k in keys)])
        return replace(found, centred=found.centred and bool(self.best.degree))

    def _given(self, candidates: list[Candidate]) -> Predictions:
        if self.separated:
            return self.predictions
        return replace(self.predictions, average=Average.of(candidates or self.kin))

    @cached_property
    def adequate(self) -> bool:
        """Whether `fit` follows the rows about as closely as the best candidate does."""
        data, best = self.fit.data, self.best.posterior()
        some = data.take(slice(None, None, max(data.n // 20_000, 1)))
        rows, weights = rows_at(data, some.x), 1.0 if some.weights is None else some.weights
        curves = [self.fit.predict_at(some.x), best.curve_at(rows)]
        if best.noise.family == "normal":
            weights = weights / best.noise.sd(rows, {}) ** 2
            curves = [to_scale(curve, best.noise.y_scale) for curve in curves]
        curves.append(np.average(some.y, weights=weights * rows.weights))
        ours, theirs, total = (np.sum(weights * (some.y - curve) ** 2) for curve in curves)
        df = max(some.n - best.curve.size(self.best.pairing.stops[self.best.index]), 1)
        worse = WORSE if ours - theirs > SLIGHT * total else MUCH_WORSE
        return bool(ours <= theirs * max(worse**2, np.exp(SURELY / df))) or is_exact(self.fit)


def find_winner(request: Request, rows: Data, pairings: list[Pairing]) -> Winner:
    """First whether there is a relationship, then the family, then whether a polynomial serves."""
    candidates = weighed(pairings)
    probability = sum(c.weight for c in candidates if not c.constant)
    agreeing = [c for c in candidates if c.constant != (probability >= RELATED)]
    family = next(iter(totals(agreeing, lambda c: c.noise.family)))
    agreeing = [c for c in agreeing if c.noise.family == family]
    polynomials = [c for c in agreeing if isinstance(c.curve, Polynomial)]
    others = [c for c in agreeing if not isinstance(c.curve, Polynomial)]
    serves = sum(c.weight for c in polynomials) >= PLAIN_STANDS * sum(c.weight for c in agreeing)
    best = representative(polynomials if serves else others)
    if not serves:  # then the nearest to a plain one: what it misses would pass for serial noise
        kin = [c for c in pairings if isinstance(c.curve, Polynomial) and c.noise.family == family]
        alike = [c for c in kin if c.noise.independent == best.noise.independent]
        alike = [c for c in alike if c.noise.y_scale == best.noise.y_scale] or alike
        polynomials = weighed(alike or kin)
        polynomials = [c for c in polynomials if not c.constant] or polynomials
    kindred = [c for c in candidates if c.noise.family == family]
    average = Average.of((without_drift if probability >= RELATED else with_drift)(kindred))
    readings = None
    if family == "normal":
        some = rows_of(rows, sample(rows, in_series(rows), 4 * SAMPLE_ROWS, []))
        readings = Readings(average, some, rows.subjects is not None)

    def won(polynomial: Candidate, noise: str) -> Winner:
        degree = request.degree if request.polynomial else polynomial.degree
        fit = as_fit(rows, polynomial, degree, request.terms, request.fixed.noise or noise)
        if not fit.df_resid:
            raise PolyteachError(
                f"{rows.n} terms pass exactly through {rows.n} rows, which leaves nothing to judge "
                "the fit by. Lower the degree or add rows."
            )
        if request.errors != "classical" or request.lags is not None:
            fit = fit.with_errors(request.errors, request.lags)
        elif serves and not request.polynomial and fit.errors == "classical" and noise != "ar1":
            fit = fit if is_exact(fit) or not fit.degree else with_drift_errors(fit)
        given = replace(fit.data, weights=rows.weights)
        predictions = Predictions(fit, average, serves, given, readings)
        return Winner(candidates, best, polynomial, predictions, probability)

    if request.polynomial:
        found = won(best, "equal" if request.robust else best.noise.kind)
        return found if found.adequate or best.noise.kind == "equal" else won(best, "equal")
    while True:
        polynomial = representative(polynomials)
        try:
            found = won(polynomial, "equal" if request.robust else polynomial.noise.kind)
        except PolyteachError as error:
            polynomials = [c for c in polynomials if c.degree < polynomial.degree]
            if polynomials:
                continue
            if not isinstance(error, SeparationError) or request.robust:
                raise
            # The likelihood has no maximum, but the prior keeps the average finite.
            fit = fit_terms(rows.respecified(family=family), terms_for(rows, 0)[:1])
            few = rows_of(rows, sample(rows, in_series(rows), SAMPLE_ROWS, []))
            simplest = [c for c in kindred if choices(c) == choices(polynomial)] or [polynomial]
            predictions = Predictions(fit, Average(*sampled(simplest, few)), False, fit.data)
            return Winner(candidates, best, polynomial, predictions, probability, separated=True)
        simpler = [c for c in polynomials if 0 < c.degree < polynomial.degree]
        if not simpler or request.robust or not bends_by_drift(found.fit):
            return replace(found, best=polynomial) if serves else found
        polynomials = simpler


def as_fit(data: Data, candidate: Candidate, degree: int | None, terms: Any, noise: str) -> Fit:
    """Fit a degree or terms with the candidate's scales, family and groups, and this `noise`."""
    chosen = choices(candidate)
    scales = {
        data.names[v]: scale for v, scale in zip(data.numeric, chosen["x_scale"], strict=True)
    }
    if not isinstance(candidate.curve, Polynomial):  # it lends its noise to a given polynomial
        scales = {}
    data = data.respecified(
        x_scale=scales,
        y_scale=chosen["y_scale"],
        family=chosen["family"],
        curves="separate" if chosen["curves"] == "separate" else "parallel",
    )
    wanted = terms_for(data, degree) if terms is None else read_terms(terms, data)
    if terms is None and chosen["curves"] == "one":
        wanted = tuple(term for term in wanted if not any(term[v] for v in data.groups))
    if noise == "overdispersed" and data.spec.dispersion is None:
        return fit_terms(data.respecified(dispersion="estimated"), wanted)
    if noise == "subjects":
        noise = "power" if isinstance(candidate.noise.driver, MeanSize) else "equal"
    if noise in NOISES:
        try:
            return fit_terms(data.respecified(noise=noise), wanted)
        except PolyteachError:  # such as a polynomial that dips below zero where the pilot did not
            if noise in ("equal", data.spec.noise):
                raise
    weights = candidate.noise.sd(rows_at(data, data.x), {}) ** -2.0
    weights *= np.mean(1 / weights) * (1.0 if data.weights is None else data.weights)
    return fit_terms(replace(data, weights=weights), wanted)
