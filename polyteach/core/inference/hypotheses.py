"""Tests of a fit's terms: which of them earn their place."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.estimation import families
from polyteach.core.inference.distributions import f_pvalue, ratio
from polyteach.core.linalg.conversion import restricted
from polyteach.core.linalg.solution import Solution
from polyteach.core.solver import solve
from polyteach.core.terms import Term, Terms, Wave, degree_of, is_power

if TYPE_CHECKING:
    from polyteach.core.polynomial import Fit


@dataclass(frozen=True)
class FTest:
    """An F statistic, its two degrees of freedom and its p-value."""

    f: float  # the statistic
    df: tuple[int, float]  # of its numerator and its denominator
    pvalue: float  # the chance of so large an F if the terms were not needed


def f_test(fit: Fit, tested: Terms) -> FTest:
    """Wald's test that the raw coefficients of `tested` are all zero."""
    dropped = fit.estimation.aliasing.relations if fit.estimation.aliasing else {}
    tested = tuple(term for term in tested if term not in dropped)
    positions = fit.solution.basis.positions
    if not tested or not all(term in positions for term in tested):
        labels = ", ".join(fit.data.spec.labels(fit.terms))
        raise PolyteachError(f"Choose one or more terms to test from the model's: {labels}.")
    root, solution, count = fit.noise_root, fit.solution, len(tested)
    extra = _beyond(solution, tested)
    df, factor = fit.df, 1 / count
    if fit.errors == "cluster":  # Hotelling's correction for a covariance from few subjects
        if (df := fit.df - count + 1) < 1:
            raise PolyteachError(f"There are too few subjects to test {count} terms at once.")
        factor *= df / fit.df

    def statistic(root: np.ndarray, effects: np.ndarray) -> float:
        whitened = np.linalg.lstsq(extra.T @ root, extra.T @ effects)[0]
        return float(whitened @ whitened) * factor

    if fit.sigma == 0:
        f = np.inf if any(fit.coef.iloc[fit.terms.index(term)] for term in tested) else 0.0
    else:
        f = statistic(root, solution.effects)
    pvalues = [
        v.weight * f_pvalue(statistic(v.root, solution.effects + v.shift), count, df)
        for v in fit.variants
    ]
    return FTest(f, (count, df), float(sum(pvalues) if pvalues else f_pvalue(f, count, df)))


def nested_test(smaller: Fit, larger: Fit) -> FTest:
    """Whether the larger model's extra terms are needed; for a family, by the likelihood ratio."""
    extra = tuple(term for term in larger.terms if term not in smaller.terms)
    if larger.data.spec.family == "normal" or larger.errors != "classical":
        return f_test(larger, extra)
    f = max(smaller.deviance - larger.deviance, 0) / len(extra) / larger.dispersion
    return FTest(f, (len(extra), larger.df), float(f_pvalue(f, len(extra), larger.df)))


def _beyond(solution: Solution, tested: Terms) -> np.ndarray:
    """What the model can do that it can't without `tested`: columns in orthonormal coordinates."""
    basis, gone = solution.basis, set(tested)
    if basis.mix is None and all(basis.higher[term] <= gone for term in tested):
        # The rest is hierarchical, so the test is that these terms' own functions vanish.
        return np.linalg.qr(solution.r_inverse[[basis.positions[term] for term in tested]].T)[0]
    if not (kept := tuple(term for term in basis.terms if term not in gone)):
        return np.eye(len(tested))
    if basis.mix is None:
        # The smaller model's functions are combinations of these, which spares a pass over the
        # rows unless they cancel.
        mix = restricted(replace(basis, terms=kept)).rounded_mix
        q, r = np.linalg.qr(solution.r @ mix, mode="complete")
        sizes = np.linalg.norm(np.abs(solution.r) @ np.abs(mix), axis=0)
        if np.linalg.svd(r / sizes, compute_uv=False)[-1] > 1e-3:
            return q[:, len(kept) :]
    smaller = solve(solution.data, kept)
    pairs = zip(solution.q_blocks(), smaller.q_blocks(solution.blocks()), strict=True)
    span = np.sum([q.T @ other for (_, q), (_, other) in pairs], axis=0)
    return np.linalg.qr(span, mode="complete")[0][:, len(kept) :]


def sums_of_squares(fit: Fit) -> pd.DataFrame:
    """What each source adds to those before it, tested against the full model's noise."""
    runs = [(source, len([*run])) for source, run in groupby(fit.terms, lambda t: _source(fit, t))]
    sources, df = [source for source, _ in runs], np.array([size for _, size in runs])
    edges, solution = np.append(0, df.cumsum()), fit.solution
    if fit.data.spec.family != "normal":
        nothing = families.deviance(fit.data, np.zeros(fit.n))
        left = [nothing, *(fit.refit(fit.terms[:k]).deviance for k in edges[1:])]
        added = np.maximum(-np.diff(left), 0)
    elif fit.terms == solution.basis.products:
        added = np.add.reduceat(solution.effects**2, edges[:-1])
    else:
        left = [solve(solution.data, fit.terms[:k]).best.rss for k in edges[1:]]
        added = np.maximum(-np.diff([solution.nested_rss[0], *left]), 0)
    if fit.sigma == 0:
        added[edges[:-1] > np.flatnonzero(fit.coef.to_numpy()).max(initial=0)] = 0
    f, bottom = ratio(added / df, fit.dispersion), fit.with_errors("classical").df
    columns = {"df": df, "sum_sq": added, "F": f, "p": f_pvalue(f, df, bottom)}
    table = pd.DataFrame(columns, index=pd.Index(sources, name="degree"))
    return table.iloc[int(not any(fit.terms[0])) :]


def _source(fit: Fit, term: Term) -> int | str:
    """A term's row in the table: its degree, with any factors, as in 2, "diet" or "2 × diet"."""
    names = [
        "season" if isinstance(entry, Wave) else name
        for name, entry in zip(fit.data.names, term, strict=True)
        if not is_power(entry)
    ]
    degree = degree_of(term)
    return " × ".join([str(degree)] * bool(degree) + names) if names else degree
