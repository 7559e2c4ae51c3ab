"""Backward elimination for any model, by fitting each smaller one afresh.

A factor's columns are tested and dropped together, with the model's own kind of errors.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polyteach.analysis.elimination.rule import RemovalRule, TermTests
from polyteach.analysis.elimination.submodels import Submodel
from polyteach.core.polynomial import Fit
from polyteach.core.terms import Term, Terms, effect_of


@dataclass(frozen=True, eq=False, repr=False)
class RefittedSubmodel(Submodel):
    """A submodel that holds its own fit."""

    _fit: Fit
    _tests: TermTests

    @property
    def terms(self) -> Terms:
        return self._fit.terms

    @property
    def fit(self) -> Fit:
        return self._fit

    @property
    def table(self) -> pd.DataFrame:
        return self.fit.table[["coef", "stderr", "t"]].assign(p=self._tests.p)

    @property
    def adj_r2(self) -> float:
        return self.fit.adj_r2

    @property
    def _neg2_loglik(self) -> float:
        return _neg2_loglik(self.fit)

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        return self.fit.predict_at(x)


def can_downdate(fit: Fit) -> bool:
    """Whether the terms go one by one from a single least-squares solution."""
    spec = fit.data.spec
    return (
        spec.least_squares and fit.errors == "classical" and not (fit.data.factors or spec.season)
    )


def has_likelihood(fit: Fit) -> bool:
    """Robust errors, and an estimated dispersion, say that the likelihood is not believed."""
    return fit.errors == "classical" and (fit.data.spec.family == "normal" or math.isinf(fit.df))


def walk_by_refits(rule: RemovalRule, fit: Fit) -> Iterator[RefittedSubmodel]:
    """Each model from `fit` down to the one from which nothing can go."""
    while True:
        kept = np.array([rule.full.terms.index(term) for term in fit.terms])
        p, strength = _judge(rule, fit)
        tests = TermTests(fit.tvalues.to_numpy(), p, rule.protected(kept, strength < 0))
        yield RefittedSubmodel(rule, fit.deviance, fit, tests)
        j = rule.weakest(kept, strength)
        if j is None or not strength[j] < 0:
            return
        fit = _without(fit, effect_of(fit.terms[j]))


def _judge(rule: RemovalRule, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
    """Each term's p-value, and its strength, which is below zero if it fails the criterion."""
    effects = list(map(effect_of, fit.terms))
    p = fit.pvalues.to_numpy(copy=True)
    strength, penalty = np.zeros(len(p)), math.log(fit.n) if rule.criterion == "BIC" else 2
    for effect in dict.fromkeys(effects):
        columns = [i for i, other in enumerate(effects) if other == effect]
        if len(columns) > 1:
            p[columns] = fit.f_test([fit.terms[i] for i in columns]).pvalue
        if rule.criterion == "p" or rule.exact or len(columns) == len(effects):
            strength[columns] = rule.alpha - p[columns]
        else:
            rise = _neg2_loglik(_without(fit, effect)) - _neg2_loglik(fit)
            strength[columns] = rise - penalty * len(columns)
    return p, strength


def _without(fit: Fit, effect: Term) -> Fit:
    return fit.refit(tuple(term for term in fit.terms if effect_of(term) != effect))


def _neg2_loglik(fit: Fit) -> float:
    """For normal noise, without the constant that n log(RSS / n) leaves out too."""
    if not has_likelihood(fit):
        return math.nan
    if fit.data.spec.family != "normal":
        return -2 * fit.log_likelihood / fit.dispersion
    return -2 * fit.log_likelihood - fit.n * math.log(2 * math.pi * math.e)
