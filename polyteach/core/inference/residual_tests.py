"""Tests of whether a fit's residuals behave as its model assumes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import listed
from polyteach.core.inference.distributions import chi2_pvalue, f_pvalue, ratio
from polyteach.core.inference.hypotheses import FTest
from polyteach.core.linalg.threads import one_thread
from polyteach.core.result import Result
from polyteach.core.solver import solve
from polyteach.core.terms import in_order, terms_for

if TYPE_CHECKING:
    from polyteach.core.polynomial import Fit

CONCERNS = {
    "normality": "a shape that is not normal",
    "equal variance": "unequal variance",
    "independence": "dependence between neighbouring rows",
    "lack of fit": "a pattern that the model misses",
}


@dataclass(frozen=True, eq=False, repr=False)
class ResidualTests(Result):
    """One row a question: the test used, its statistic and its p-value."""

    fit: Fit  # whose residuals these are
    table: pd.DataFrame
    durbin_watson: float  # 2 for independent rows, less if neighbours are alike

    plotter = "fit:plot_residual_tests"

    @property
    def summary(self) -> str:
        found = [CONCERNS[name] for name, p in self.table["p"].items() if p < 0.05]
        return f"At the 5% level the residuals show {listed(found) or 'nothing amiss'}."


@one_thread()
def residual_tests(fit: Fit) -> ResidualTests:
    """Test the weighted residuals, in the order of the rows."""
    if fit.df_resid < 2 or fit.rss == 0:
        raise PolyteachError(
            "The fit leaves too little residual variation to test. Lower the degree or add rows."
        )
    e = fit.weighted_residuals / np.sqrt(fit.rss / fit.n)
    rows = {}
    if fit.data.spec.family == "normal":  # counts are not normal, and have a variance of their own
        rows["normality"] = ("Jarque–Bera", *_jarque_bera(e))
        rows["equal variance"] = ("Breusch–Pagan", *_breusch_pagan(fit, e))
    rows["independence"] = ("Breusch–Godfrey", *_breusch_godfrey(fit, e))
    if lack := lack_of_fit(fit):
        rows["lack of fit"] = ("F against pure error", lack.f, lack.pvalue)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["test", "statistic", "p"])
    return ResidualTests(fit, table, float(np.mean(np.diff(e) ** 2) * (fit.n - 1) / fit.n))


def lack_of_fit(fit: Fit) -> FTest | None:
    """Where x repeats: do the groups' means stray from the curve more than their scatter allows?"""
    rows = fit.solution.data
    if rows.lag is not None or fit.errors == "cluster":  # such repeats are not independent
        return None
    group = fit.data.places
    groups = int(group.max()) + 1
    df = (groups - len(fit.terms), fit.n - groups)
    if min(df) < 1:
        return None
    weights = np.ones(fit.n) if rows.weights is None else rows.weights
    totals = np.bincount(group, weights)
    means = np.bincount(group, weights * fit.solution.residuals) / totals
    pure = weights @ (fit.solution.residuals - means[group]) ** 2
    if np.isinf(fit.df):  # the family says what the pure error is
        f = float(totals @ means**2 / df[0] / fit.dispersion)
        return FTest(f, (df[0], np.inf), float(f_pvalue(f, df[0], np.inf)))
    f = float(ratio(totals @ means**2 / df[0], pure / df[1]))
    return FTest(f, df, float(f_pvalue(f, *df)))


def _jarque_bera(e: np.ndarray) -> tuple[float, float]:
    z = e - e.mean()
    squares = z * z
    variance = squares.mean()
    skewness = float(ratio((squares * z).mean(), variance**1.5))
    kurtosis = float(ratio((squares * squares).mean(), variance**2))
    statistic = len(e) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return statistic, chi2_pvalue(statistic, 2)


def _breusch_pagan(fit: Fit, e: np.ndarray) -> tuple[float, float]:
    """Koenker's form: n R² from fitting the squared residuals with the model's own terms."""
    terms = in_order({(0,) * len(fit.data.names), *fit.terms})
    if len(terms) == 1:
        terms = terms_for(fit.data.only([0]), 1)
    rows = fit.data.only(list(range(len(terms[0]))))
    squares = e * e - np.mean(e * e)
    total = squares @ squares
    if total < 1e-20 * fit.n:  # all residuals are the same size
        return 0.0, 1.0
    effects = solve(rows.working(squares, None), terms).effects
    statistic = fit.n * float(effects @ effects / total)
    return statistic, chi2_pvalue(statistic, len(terms) - 1)


def _breusch_godfrey(fit: Fit, e: np.ndarray) -> tuple[float, float]:
    """n R² from fitting each residual with the model's terms and the residual before it."""
    previous = np.append(0.0, e[:-1])
    explained = np.sum([previous[rows] @ q for rows, q in fit.solution.q_blocks()], axis=0)
    statistic = float(ratio((e @ previous) ** 2, previous @ previous - explained @ explained))
    return statistic, chi2_pvalue(statistic, 1)
