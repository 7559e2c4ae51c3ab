"""Every degree up to a limit, for a model that one factorisation can't serve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from polyteach.analysis.degree.candidates import DegreeFits, candidates
from polyteach.analysis.degree.criteria import NestedModels
from polyteach.analysis.degree.subjects import gains_over_quirks
from polyteach.analysis.given import with_errors_of
from polyteach.core.errors import PolyteachError
from polyteach.core.estimation.estimates import estimate
from polyteach.core.estimation.families import SeparationError, deviance
from polyteach.core.fitting import fit_terms
from polyteach.core.linalg.solution import SMALL_ROWS
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.terms import degree_of, terms_for

NEWTON_STEPS = 15


def model_candidates(
    data: Data, max_degree: int | None, given: object = None, **default: int
) -> DegreeFits:
    """`candidates` for any model. If what was `given` is a fit, its kind of errors is kept."""
    robust = isinstance(given, Fit) and given.errors in ("HC3", "HAC")
    if data.spec.least_squares and data.subjects is None and not robust:
        return candidates(data, max_degree, **default)
    plain = candidates(data.working(data.y, data.weights), max_degree, **default)
    if data.spec.family != "normal" and data.subjects is None and not robust:
        curves = _family_curves(data, plain)
        if len(curves) > plain.top:
            solution, estimation = estimate(data, terms_for(data, plain.top), curves[-1])
            return FamilyCandidates(
                solution, plain.wanted, Fit(solution, estimation=estimation), curves
            )
    *lower, top = [fit and with_errors_of(given, fit) for fit in fit_degrees(data, plain.top)]
    assert top is not None
    return Refitted(top.solution, plain.wanted, top, lower)


def _family_curves(data: Data, plain: DegreeFits) -> list[np.ndarray]:
    """Each degree's polynomial at the rows, by Newton's method from the degree before.

    All the degrees share one orthonormal basis, which is quicker than a fit for each. This stops
    at the first that is slow to converge, or does not start if the rows are many.
    """
    if data.n > SMALL_ROWS:
        return []
    link, weights = data.spec.link, 1.0 if data.weights is None else data.weights
    binomial = data.spec.family == "binomial"
    basis, curves = np.ascontiguousarray(plain.solution.orthonormal(data.x).T), []
    eta = np.full(data.n, data.spec.from_response(np.average(data.y, weights=data.weights)))
    with np.errstate(all="ignore"):
        for size in plain.sizes:
            q = basis[:size]
            for _ in range(NEWTON_STEPS):
                mean = link.inverse(eta)
                information = (q * (weights * (mean * (1 - mean) if binomial else mean))) @ q.T
                score = q @ (weights * (data.y - mean))
                _, step, singular = scipy.linalg.lapack.dposv(information, score)
                change = step @ q
                eta = eta + change
                if not singular and np.abs(change).max() < 1e-3:  # the next would be its square
                    break
            else:
                break
            curves.append(eta)
    return curves


def fit_degrees(data: Data, top: int, least: int = 1) -> list[Fit | None]:
    """Each degree in turn, started from the one before; None where the noise would not settle.

    The list stops short where a degree separates the outcomes, as every higher one would.
    """
    fits: list[Fit | None] = []
    for degree in range(top + 1):
        try:
            fits.append(fit_terms(data, terms_for(data, degree), fits[-1] if fits else None))
        except SeparationError:
            if degree <= least:
                raise
            break
        except PolyteachError:
            if not degree:
                raise
            fits.append(None)
    while fits[-1] is None:
        fits.pop()
    return fits


@dataclass(frozen=True, eq=False)
class Refitted(DegreeFits):
    """The fits of a family, of an estimated noise, or with robust errors: one for each degree."""

    highest: Fit
    lower: Sequence[Any]  # the fits of the other degrees

    @cached_property
    def fits(self) -> list[Fit | None]:
        """By degree; None where the noise would not settle."""
        return [*self.lower, self.highest]

    @property
    def data(self) -> Data:
        return self.highest.data

    @property
    def by_tests(self) -> bool:
        """Whether Wald tests compare the degrees. Robust errors have no likelihood, and AR(1)'s
        favours high degrees, which take up the noise's slow swings."""
        return self.highest.errors != "classical" or self.data.spec.noise == "ar1"

    @property
    def measure(self) -> str:  # type: ignore[override]
        return (
            "wald"
            if self.by_tests
            else "equivalent_rss"
            if self.data.spec.family == "normal"
            else "deviance"
        )

    @cached_property
    def rss(self) -> np.ndarray:
        """What stands for the RSS: a family's deviance; the RSS that would have the same
        likelihood with equal noise; or, `by_tests`, the higher degrees' Wald statistics."""
        if self.by_tests:
            steps = [_wald(fit, degree) for degree, fit in enumerate(self.fits) if degree]
            return 1 + np.cumsum([0.0, *steps[::-1]])[::-1]
        n, values = self.data.n, np.full(len(self.fits), np.inf)
        for degree, fit in enumerate(self.fits):
            if fit is not None and self.measure == "deviance":
                values[degree] = fit.deviance
            elif fit is not None:
                values[degree] = n * np.exp(-2 * fit.log_likelihood / n) / (2 * np.pi * np.e)
        return np.minimum.accumulate(values)

    @property
    def training_error(self) -> np.ndarray:
        errors = [np.nan if fit is None else self.error(fit, np.s_[:]) for fit in self.fits]
        return np.array(errors) / self.data.n

    def error(self, fit: Fit, rows: np.ndarray | slice) -> float:
        """A fit's deviance on some of the rows, or its weighted sum of squares. An estimated
        noise weights them as the highest degree does, so that all degrees share one measure."""
        data, top = self.data.take(rows), self.solution.data
        eta = fit.solution.evaluate(data.x)
        if data.spec.family != "normal":
            return deviance(data, eta)
        weights = top.weights if top.lag is None else self.data.weights
        return float(np.sum((data.y - eta) ** 2 * (1.0 if weights is None else weights[rows])))

    def nested(self, **options: Any) -> NestedModels:
        top = self.highest
        known = 1.0 if self.by_tests else top.dispersion if np.isinf(top.df) else None
        most = gains_over_quirks(self) if top.errors == "cluster" else None
        return NestedModels(
            self.rss, self.sizes, self.data.n, dispersion=known, most_gains=most, **options
        )

    def curves(self, x: np.ndarray) -> np.ndarray:
        missing = np.full(len(x), np.nan)
        return np.array([missing if f is None else f.solution.evaluate(x) for f in self.fits])

    def fitted(self) -> dict[int, Fit]:
        return {degree: fit for degree, fit in enumerate(self.fits) if fit is not None}

    def fit(self, degree: int) -> Fit:
        return self.fits[degree] or fit_terms(self.data, terms_for(self.data, degree))


@dataclass(frozen=True, eq=False)
class FamilyCandidates(Refitted):
    """`lower` holds each degree's polynomial at the rows. A `Fit` is made on demand."""

    @cached_property
    def fits(self) -> list[Fit | None]:
        return [self.fit(degree) for degree in range(self.top + 1)]

    @cached_property
    def rss(self) -> np.ndarray:
        return np.minimum.accumulate([deviance(self.data, eta) for eta in self.lower])

    def fit(self, degree: int) -> Fit:
        solution, estimation = estimate(self.data, terms_for(self.data, degree), self.lower[degree])
        return Fit(solution, estimation=estimation)


def _wald(fit: Fit | None, degree: int) -> float:
    """The test of a fit's highest terms, as the chi-square value that has the same p-value."""
    highest = [term for term in fit.terms if degree_of(term) == degree] if fit else []
    try:
        test = fit.f_test(highest) if fit and highest else None
    except PolyteachError:  # more terms than the subjects can test
        return 0.0
    if test is None:
        return 0.0
    count = len(highest)
    return float(min(scipy.special.chdtri(count, test.pvalue), count * test.f, 1e100))
