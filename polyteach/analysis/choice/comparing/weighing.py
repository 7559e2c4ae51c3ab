"""From a table to weighed candidates: settle what its columns are, then compare."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from polyteach.analysis.choice.comparing import codes
from polyteach.analysis.choice.comparing.gross_errors import gross_errors
from polyteach.analysis.choice.comparing.posteriors import (
    Candidate,
    Pairing,
    log_total,
    representative,
    weighed,
)
from polyteach.analysis.choice.comparing.priors import MOST_ERRORS, Fixed
from polyteach.analysis.choice.comparing.request import Request
from polyteach.analysis.choice.comparing.stages import Tableau, compare, refine
from polyteach.analysis.choice.models.from_data import in_series, rows_of, sample, without_copies
from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit_terms
from polyteach.core.observations import Data
from polyteach.core.terms import terms_for

YEARS = (1600, 2100)  # an x within these is taken for years
SAMPLE_ROWS = 1200  # the whole comparison is made on this many, or on 6 for each column
MOST_VALUES = {"normal": 12_000_000, "binomial": 500_000, "poisson": 500_000}  # in a design


@dataclass(frozen=True, eq=False)
class Weighing:
    """The pairings for all rows; and any probable gross errors, with those for the rest."""

    pairings: list[Pairing]
    suspects: list[int]
    without: list[Pairing]


def settle_columns(request: Request, table: object, used: set[str]) -> Data:
    """The reading of the columns that has the most evidence, within what the user gave."""
    data, fixed = request.rows, request.fixed
    if "subject" not in request.given and fixed.family in (None, "normal") and not request.robust:
        data = _likeliest(data, codes.with_subjects(data, table, used, request.polynomial), fixed)
    if request.terms is not None:
        return data
    if "groups" not in request.given:
        for v in codes.code_columns(data)[: codes.MOST_TRIED]:
            data = _likeliest(data, codes.as_groups(data, v), fixed)
    return data if "season" in request.given else _likeliest(data, codes.with_seasons(data), fixed)


def weigh(data: Data, fixed: Fixed, keep_outlier: bool) -> Weighing:
    """Compare all candidates: on a sample, if the rows are many, and then the best on more."""
    fixed, order, size = _for(data, fixed), in_series(data), _sample_size(data)
    some = sample(data, order, size, _worst(data) if data.n > size else [])
    found = compare(rows_of(data, some), fixed)
    if fixed.family in (None, "normal") and not found.exact and (data.y % 1).any():
        copied = len(without_copies(data, some)) < len(some)
        if copied and len(order := without_copies(data, order)) < data.n:
            some = sample(data, order, size, [])
            found = compare(rows_of(data, some), fixed)
    if not found.table:
        raise PolyteachError(
            f"{data.n} rows leave nothing to judge this model by. Add rows, or drop predictors."
        )

    def refined(found: Tableau, order: np.ndarray) -> list[Pairing]:
        if found.exact or len(order) == found.rows.n:
            return found.pairings
        few = found.rows.take(slice(0, 2))
        width = max(len(curve.laid_out(found.rows).columns(few).T) for curve in found.finalists)
        count = max(MOST_VALUES[found.pilot.noise.family] // width, found.rows.n)
        return refine(found, rows_of(data, sample(data, order, count, [])), fixed).pairings

    errors, rest = gross_errors(found, fixed, data.n)
    suspects = np.sort(some[errors]).tolist()
    pairings = refined(found, order) if keep_outlier or not suspects else []
    without = refined(rest, order[~np.isin(order, suspects)]) if suspects else []
    return Weighing(pairings, suspects, without)


def plain_candidate(data: Data, fixed: Fixed) -> Candidate:
    """The best polynomial for least squares on the scales as they are."""
    plain = replace(
        fixed,
        x_scales=("linear",) * len(data.numeric),
        y_scale="linear",
        noise="equal",
        family="normal",
    )
    rows = rows_of(data, sample(data, in_series(data), 20 * _sample_size(data), []))
    return representative(weighed(compare(rows, plain, quick=True).pairings))


def _worst(data: Data) -> list[int]:
    """The rows that a rough least-squares fit misses most, which a sample must not overlook."""
    rough = data.working(data.y, data.weights)
    curved = len(data.names) == 1 and len(np.unique(data.x[:1000])) > 5
    try:
        residuals = fit_terms(rough, terms_for(rough, 4 if curved else 1)).weighted_residuals
    except PolyteachError:
        residuals = data.y - np.median(data.y)
    return np.argpartition(-np.abs(residuals), MOST_ERRORS)[:MOST_ERRORS].tolist()


def _for(data: Data, fixed: Fixed) -> Fixed:
    """`fixed`, for one reading of the columns."""
    scales = fixed.x_scales and tuple(data.predictors[v].scale for v in data.numeric)
    plain = [not (p.origin or p.offset) for p in data.predictors if not p.levels]
    if not all(plain):
        scales = tuple(data.predictors[v].scale for v in data.numeric)
    calendar = len(data.numeric) == 1 and _is_calendar(data, data.numeric[0])
    return replace(fixed, x_scales=scales, subjects=data.subjects is not None, calendar=calendar)


def _is_calendar(data: Data, v: int) -> bool:
    low, high = data.ranges[:, v]
    return data.predictors[v].origin is not None or bool(YEARS[0] <= low and high <= YEARS[1])


def _sample_size(data: Data) -> int:
    return max(SAMPLE_ROWS, 6 * sum(len(p.levels) or 1 for p in data.predictors))


def _likeliest(data: Data, others: Iterable[codes.Reading], fixed: Fixed) -> Data:
    """`data`, or another reading of it. That gets no credit for candidates that ignore what it
    adds, since leaving out an idle column would be enough to earn it."""
    readings = list(others)
    if not readings or readings[0][1] == np.inf:
        return readings[0][0] if readings else data
    some = np.zeros(data.n, bool)
    some[sample(data, in_series(readings[0][0]), _sample_size(data), [])] = True

    def evidence(reading: Data) -> float:
        def counts(pairing: Pairing) -> bool:
            if reading.spec.subject != data.spec.subject:
                return pairing.noise.kind == "subjects"
            return reading.groups == data.groups or pairing.curve.curves != "one"

        part = reading.take(some)
        rules = _for(part, fixed)
        if reading is data and readings[0][0].groups != data.groups:
            rules = replace(rules, max_degree=2)  # a cubic in a code is groups by another name
        found = compare(rows_of(part, in_series(part)), rules, quick=True)
        return log_total([pairing for pairing in found.pairings if counts(pairing)])

    return max([(data, 0.0), *readings], key=lambda pair: evidence(pair[0]) + pair[1])[0]
