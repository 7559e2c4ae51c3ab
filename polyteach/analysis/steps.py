"""What backward elimination records: each model on the way, and each step between two."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from polyteach.analysis.downdating import Reduced
from polyteach.analysis.removal import Rule, Verdict
from polyteach.core.distributions import t_pvalue
from polyteach.core.fitting import Fit
from polyteach.core.result import Result
from polyteach.core.solution import Solution
from polyteach.core.solver import solve
from polyteach.core.terms import Term, Terms, label


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """One model on the way down. `table` has its coefficients, and `fit` everything else."""

    terms: Terms
    rss: float
    adj_r2: float
    protected: Terms  # terms that fail the criterion, but divide a term that is still in
    _columns: dict[str, np.ndarray]
    _full: Solution
    _shift: np.ndarray

    @classmethod
    def of(cls, reduced: Reduced, verdict: Verdict, rule: Rule, variance: float) -> Model:
        """The record of a model, given y's `variance`, with which adjusted R² compares it."""
        terms, df = tuple(rule.terms[i] for i in reduced.kept), rule.n - len(reduced.kept)
        rss = 0.0 if rule.exact else reduced.rss
        columns = {
            "coef": np.where(verdict.failing & rule.exact, 0.0, reduced.coef),
            "stderr": math.sqrt(rss / df) * reduced.spread,
            "t": verdict.t,
            "p": t_pvalue(verdict.t, df),
        }
        protected = tuple(terms[j] for j in np.flatnonzero(verdict.protected))
        adj_r2 = 1 - rss / df / variance if rss else 1.0
        return cls(terms, rss, adj_r2, protected, columns, reduced.solution, reduced.shift)

    @property
    def table(self) -> pd.DataFrame:
        """Each raw coefficient with its standard error, t and p-value."""
        return pd.DataFrame(self._columns, index=[self.name(term) for term in self.terms])

    @cached_property
    def fit(self) -> Fit:
        """This model as a `Fit`."""
        whole = self.terms == self._full.basis.terms
        return Fit(self._full if whole else solve(self._full.data, self.terms))

    @property
    def aic(self) -> float:
        """n log(RSS / n) + 2k, for k terms."""
        return self._misfit + 2 * len(self.terms)

    @property
    def bic(self) -> float:
        """n log(RSS / n) + k log n."""
        return self._misfit + math.log(self._full.data.n) * len(self.terms)

    def predict(self, new_x: object) -> np.ndarray:
        """The model at new values, with no refit."""
        return self.evaluate(self._full.data.encode(new_x))

    def evaluate(self, x: np.ndarray) -> np.ndarray:
        """The model at rows like those of `fit.data.x`."""
        full = self._full
        moves = [self._shift @ full.basis.values(x[rows]) for rows in full.blocks(len(x))]
        return full.evaluate(x) + np.concatenate(moves)

    def pvalue(self, term: Term) -> float:
        """The p-value of one term in this model."""
        return float(self._columns["p"][self.terms.index(term)])

    def name(self, term: Term) -> str:
        """A term as the table writes it."""
        return label(term, self._full.data.names)

    def __repr__(self) -> str:
        return f"Model({', '.join(map(self.name, self.terms))})"

    @property
    def _misfit(self) -> float:
        n = self._full.data.n
        return n * math.log(self.rss / n) if self.rss else -math.inf


@dataclass(frozen=True, eq=False, repr=False)
class Step(Result):
    """One removal. `table`, `adj_r2` and `protected` are those of the model `before` it."""

    removed: Term
    before: Model
    after: Model
    rule: Rule

    plotter = "elimination:plot_step"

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
            f"weaker {listed([before.name(term) for term in weaker])}."
        )

    @property
    def summary(self) -> str:
        return self.reason


def listed(names: list[str], most: int = 6) -> str:
    """Names in a sentence.

    >>> listed(["a", "b", "c"]), listed(list("abcdefgh"), most=3)
    ('a, b and c', 'a, b and 6 more')
    """
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
