"""The rule of backward elimination: which term goes next, if any."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polyteach.analysis.degree.criteria import without_rounding
from polyteach.analysis.degree.exactness import is_exact, rounded_squares
from polyteach.analysis.elimination.downdating import Downdated
from polyteach.core.inference.distributions import t_pvalue
from polyteach.core.polynomial import Fit
from polyteach.core.terms import Terms, effect_of, is_power, powers_of


class TermTests(NamedTuple):
    """One model, and what the rule makes of each of its terms."""

    t: np.ndarray
    p: np.ndarray
    protected: np.ndarray  # fails the criterion, but divides a term that is still in the model
    weakest: int | None  # the term that goes


@dataclass(frozen=True, eq=False)
class RemovalRule:
    """How the terms of a `full` fit are judged. On exact data a term goes if the fit stays exact
    without it."""

    full: Fit
    criterion: str
    alpha: float
    hierarchy: bool
    keep: Terms

    @cached_property
    def exact(self) -> bool:
        return is_exact(self.full)

    def walk(self, model: Downdated) -> Iterator[tuple[Downdated, TermTests]]:
        """`model` as it stands after each removal, until nothing more can go."""
        while True:
            tests = self.judge(model)
            yield model, tests
            if tests.weakest is None:
                return
            model.drop(tests.weakest)

    def judge(self, model: Downdated) -> TermTests:
        """All three criteria rank the terms by |t|, and differ only in where they stop."""
        kept, n = model.kept, self.full.n
        df = n - len(kept)
        if self.exact:
            squares = rounded_squares(self.full.solution)
            idle = without_rounding(np.append(model.effects**2, 0.0), squares)[:-1] == 0
            t = np.where(idle, 0.0, np.copysign(np.inf, model.effects))
        else:
            t = model.effects / math.sqrt(model.rss / df)
        p = t_pvalue(t, df)
        if self.criterion == "p":
            failing = p > self.alpha
        else:
            failing = n * np.log1p(t**2 / df) < (math.log(n) if self.criterion == "BIC" else 2)
        return TermTests(t, p, *self.decide(kept, failing, np.abs(t)))

    def decide(
        self, kept: np.ndarray, failing: np.ndarray, strength: np.ndarray
    ) -> tuple[np.ndarray, int | None]:
        """Of the terms at these positions in `full`: those that hierarchy protects, and the
        weakest of those that may go."""
        may_go, protected = failing & self.optional[kept], np.zeros(len(kept), bool)
        if self.hierarchy:
            protected = may_go & self.divides.T[kept].any(axis=0)[kept]
            may_go ^= protected
        candidates = may_go.nonzero()[0][::-1]  # so that of equally weak terms the highest goes
        last = len(candidates) == len(kept) and not np.ptp(self._orders[kept], axis=0).any()
        if last or not len(candidates):
            return protected, None
        return protected, int(candidates[strength[candidates].argmin()])

    @cached_property
    def optional(self) -> np.ndarray:
        """Which terms may ever go: not the constant, the blocks, or those to `keep`."""
        staying, blocks = set(map(effect_of, self.keep)), self.full.data.blocks
        return np.array(
            [
                any(entry for v, entry in enumerate(term) if v not in blocks)
                and effect_of(term) not in staying
                for term in self.full.terms
            ]
        )

    @cached_property
    def divides(self) -> np.ndarray:
        """Whether hierarchy keeps term i for as long as term j stays."""
        count = len(self.full.terms)
        divides, same = np.ones((2, count, count), dtype=bool)
        for orders in self._orders.T:
            divides &= orders[:, None] <= orders
            same &= orders[:, None] == orders
        return np.asfortranarray(divides & ~same)  # it is read by columns

    @cached_property
    def _orders(self) -> np.ndarray:
        """Each term's powers, and then 1 for each factor or season that it holds."""
        return np.array([[*powers_of(t), *(not is_power(e) for e in t)] for t in self.full.terms])
