"""A pattern in the size of the residuals that the candidates' noise has missed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from numpy.polynomial.legendre import legvander

from polyteach.analysis.choice.comparing.posteriors import Posterior
from polyteach.analysis.choice.comparing.priors import PROFILE, PROFILE_DEGREES, PROFILE_ROWS
from polyteach.analysis.choice.models.numbers import Rows
from polyteach.analysis.choice.models.scatter import log_sd_fit

MOST_AXES = 5  # predictors along which the spread may vary
MOST_WIDENING = 2.5  # as a log, either way


@dataclass(frozen=True, eq=False)
class Widening:
    """A factor for the noise. Its logarithm is a polynomial in the rank of a predictor, or of the
    curve's height, with or without a step for each group."""

    curve: Posterior
    axis: int  # which predictor; after the last, the height
    degree: int = 0
    by_group: bool = False
    values: np.ndarray = field(default_factory=lambda: np.zeros(1))  # of the axis, in the data
    ranks: np.ndarray = field(default_factory=lambda: np.zeros(1))  # theirs, from −1 to 1
    coef: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def __call__(self, rows: Rows) -> np.ndarray:
        return np.exp(np.clip(self.design(rows) @ self.coef, -MOST_WIDENING, MOST_WIDENING))

    def along(self, rows: Rows) -> np.ndarray:
        return rows.x[:, self.axis] if self.axis < rows.x.shape[1] else self.curve.curve_at(rows)

    def design(self, rows: Rows) -> np.ndarray:
        ranks = np.interp(self.along(rows), self.values, self.ranks)
        return np.hstack(
            [legvander(ranks, self.degree), rows.groups[:, : None if self.by_group else 0]]
        )


def _patterns(curve: Posterior, rows: Rows) -> Iterator[Widening]:
    """The widenings that these rows are enough to fit."""
    count, groups = rows.x.shape[1], rows.groups.shape[1]
    for axis in [*range(min(count, MOST_AXES)), *[count] * (count != 1 or groups > 0)]:
        values, ties = np.unique(Widening(curve, axis).along(rows), return_counts=True)
        ranks = (2 * ties.cumsum() - ties) / rows.n - 1
        for degree, steps in product((0, 1, *PROFILE_DEGREES), {0, groups}):
            if 0 < degree + steps < rows.n / PROFILE_ROWS and degree < len(values):
                yield Widening(curve, axis, degree, steps > 0, values, ranks)


def likeliest_widening(curve: Posterior, rows: Rows, squares: np.ndarray) -> Widening | None:
    """The one with the most evidence, if that overcomes a profile's prior odds."""
    patterns, squares = list(_patterns(curve, rows)), squares / squares.mean() + 1e-12
    best, least = None, np.log(len(patterns) / PROFILE) if patterns else 0.0
    for pattern in patterns:
        coef, occam = log_sd_fit(pattern.design(rows), squares)
        widening = replace(pattern, coef=coef)
        variance = widening(rows) ** 2
        gain = (rows.n - np.sum(np.log(variance) + squares / variance)) / 2
        # Heavy tails make chance patterns look likelier, by this factor.
        excess = max(np.var(squares / variance) / 2, 1.0)
        if (evidence := gain / excess + occam) > least:
            best, least = widening, evidence
    return best
