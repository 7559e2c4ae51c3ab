"""What backward elimination records: each model on the way, and each step between two."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polyteach.analysis.elimination.downdating import Downdated
from polyteach.analysis.elimination.rule import RemovalRule, TermTests
from polyteach.core.formatting import listed
from polyteach.core.inference.distributions import t_pvalue
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.solver import solve
from polyteach.core.terms import Term, Terms, Wave, is_power, label
from polyteach.core.typing import NewValues


@dataclass(frozen=True, eq=False, repr=False)
class Submodel:
    """One model on the way down. `table` has its coefficients, and `fit` everything else."""

    rule: RemovalRule  # how its terms were judged
    rss: float  # the weighted residual sum of squares

    if TYPE_CHECKING:

        @property
        def _tests(self) -> TermTests: ...

    @property
    def terms(self) -> Terms:
        """The terms that are left."""
        raise NotImplementedError

    @property
    def table(self) -> pd.DataFrame:
        """Each raw coefficient with its standard error, t and p-value. A factor's columns share
        the p-value of their F test."""
        raise NotImplementedError

    @property
    def fit(self) -> Fit:
        """This model as a `Fit`."""
        raise NotImplementedError

    @property
    def protected(self) -> Terms:
        """The terms that fail the criterion, but divide a term that is still in."""
        return tuple(compress(self.terms, self._tests.protected))

    @property
    def adj_r2(self) -> float:
        """Adjusted R². What it lacks of 1 is in proportion to the estimate of σ²."""
        raise NotImplementedError

    @property
    def aic(self) -> float:
        """n log(RSS / n) + 2k, for k terms; for a family, −2 log-likelihood + 2k."""
        return self._neg2_loglik + 2 * len(self.terms)

    @property
    def bic(self) -> float:
        """n log(RSS / n) + k log n."""
        return self._neg2_loglik + math.log(self.rule.full.n) * len(self.terms)

    def predict(self, new_x: NewValues) -> np.ndarray:
        """The model at new values, with no refit.

        Parameters
        ----------
        new_x : array-like, DataFrame or mapping
            Values of the predictors, given the way that x was.

        Returns
        -------
        ndarray
            One value for each.
        """
        return self.evaluate(self.rule.full.data.encode(new_x))

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        """The model at rows like those of `fit.data.x`.

        Parameters
        ----------
        x : ndarray
            A row a point, and a column a predictor.

        Returns
        -------
        ndarray
            One value for each row.
        """
        raise NotImplementedError

    def pvalue(self, term: tuple[int, ...]) -> float:
        """The p-value of one term in this model.

        Parameters
        ----------
        term : tuple[int, ...]
            The term's powers.

        Returns
        -------
        float
            The two-sided p-value for its coefficient being zero.
        """
        return float(self._tests.p[self.terms.index(term)])

    def name(self, term: tuple[int, ...]) -> str:
        """A term as the table writes it.

        Parameters
        ----------
        term : tuple[int, ...]
            The term's powers.

        Returns
        -------
        str
            Its label, such as "depth^2". A factor's columns share one.
        """
        data = self.rule.full.data
        held = [
            f"{data.names[v]}[season]" if isinstance(e, Wave) else data.spec.symbols[v]
            for v, e in enumerate(term)
        ]
        return label(tuple(e if is_power(e) else 1 for e in term), held)

    def __repr__(self) -> str:
        return f"Submodel({', '.join(dict.fromkeys(map(self.name, self.terms)))})"

    @property
    def _neg2_loglik(self) -> float:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class DowndatedSubmodel(Submodel):
    """A least-squares submodel, held as its difference from the full fit."""

    _kept: np.ndarray  # the terms' positions in the full fit
    _coef: np.ndarray
    _spread: np.ndarray  # the standard errors if σ were 1
    _shift: np.ndarray  # from the full fit's coefficients, in its solver's basis

    @classmethod
    def of(cls, rule: RemovalRule, reduced: Downdated) -> Submodel:
        """The record of a model, without the matrices that took it there."""
        rss = 0.0 if rule.exact else reduced.rss
        return cls(rule, rss, reduced.kept, reduced.coef, reduced.spread, reduced.shift)

    @cached_property
    def terms(self) -> Terms:
        return tuple(map(self.rule.full.terms.__getitem__, self._kept.tolist()))

    @cached_property
    def fit(self) -> Fit:
        full = self.rule.full
        return full if self.terms == full.terms else Fit(solve(full.data, self.terms))

    @cached_property
    def _tests(self) -> TermTests:
        rule, count = self.rule, len(self._kept)
        t = rule.t_values(self._coef / self._spread, self.rss)
        p = t_pvalue(t, rule.full.n - count)
        return TermTests(t, p, rule.protected(self._kept, np.abs(t) < rule.critical[count]))

    @property
    def table(self) -> pd.DataFrame:
        t, p, *_ = self._tests
        coef, stderr = np.where(t == 0, 0.0, self._coef), math.sqrt(self._noise) * self._spread
        columns = {"coef": coef, "stderr": stderr, "t": t, "p": p}
        return pd.DataFrame(columns, index=[self.name(term) for term in self.terms])

    @property
    def adj_r2(self) -> float:
        full = self.rule.full
        return 1 - (1 - full.adj_r2) * self._noise / full.sigma**2 if self.rss else 1.0

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        full = self.rule.full.solution.best
        moves = [self._shift @ full.basis.values(x[rows]) for rows in full.blocks(len(x))]
        return full.data.spec.to_response(full.evaluate(x) + np.concatenate(moves))

    @property
    def _noise(self) -> float:
        return self.rss / (self.rule.full.n - len(self.terms))

    @property
    def _neg2_loglik(self) -> float:
        n = self.rule.full.n
        return n * math.log(self.rss / n) if self.rss else -math.inf


@dataclass(frozen=True, eq=False, repr=False)
class Removal(Result):
    """One removal. `table`, `adj_r2` and `protected` are those of the model `before` it."""

    before: Submodel  # the model with the term
    after: Submodel  # the model without it

    plotter = "elimination:plot_removal"

    @property
    def rule(self) -> RemovalRule:
        """How the terms were judged."""
        return self.before.rule

    @cached_property
    def removed(self) -> Term:
        """The exponents of the term that went; of a factor's columns, the first."""
        return self.removed_terms[0]

    @cached_property
    def removed_terms(self) -> Terms:
        """Every column that went."""
        return tuple(term for term in self.before.terms if term not in self.after.terms)

    @property
    def label(self) -> str:
        """The removed term in writing, such as "depth^2"."""
        return self.before.name(self.removed)

    @property
    def pvalue(self) -> float:
        """Its p-value when it was removed."""
        return self.before.pvalue(self.removed)

    @property
    def table(self) -> pd.DataFrame:
        """The coefficients from which it was chosen."""
        return self.before.table

    @property
    def adj_r2(self) -> float:
        """Adjusted R² with the term still in."""
        return self.before.adj_r2

    @property
    def protected(self) -> Terms:
        """The terms that failed the criterion too, but that hierarchy kept."""
        return self.before.protected

    @property
    def reason(self) -> str:
        """Why this term went, in words."""
        rule, before = self.rule, self.before
        if rule.exact:
            return f"{self.label} goes: the data are fitted exactly without it."
        if rule.criterion == "p":
            why = f"its p-value, {self.pvalue:.3g}, is above {rule.alpha:g} and is the largest"
        else:
            score = rule.criterion.lower()
            fall = getattr(before, score) - getattr(self.after, score)
            why = f"dropping it lowers {rule.criterion} by {fall:.3g}, the most"
        weaker = [term for term in self.protected if before.pvalue(term) > self.pvalue]
        if not weaker:
            return f"{self.label} goes: {why} of the terms that may go."
        return (
            f"{self.label} goes: {why} of the terms that may go. Hierarchy protects the "
            f"weaker {listed(list(dict.fromkeys(map(before.name, weaker))))}."
        )

    @property
    def summary(self) -> str:
        return self.reason
