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
from polyteach.core.inference.distributions import t_critical
from polyteach.core.polynomial import Fit
from polyteach.core.terms import Terms, effect_of, is_power, powers_of, without


class TermTests(NamedTuple):
    """One model, and what the rule makes of each of its terms."""

    t: np.ndarray
    p: np.ndarray
    protected: np.ndarray  # fails the criterion, but divides a term that is still in the model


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

    def walk(self, model: Downdated) -> Iterator[Downdated]:
        """`model` as it stands after each removal, until nothing more can go."""
        while True:
            yield model
            strength = np.abs(self.t_values(model.effects, model.rss))
            j = self.weakest(model.kept, strength)
            if j is None or not strength.item(j) < self.critical.item(len(strength)):
                return
            model.drop(j)

    def t_values(self, effects: np.ndarray, rss: float) -> np.ndarray:
        """Of a downdated model's terms; on exact data, 0 or infinite."""
        if not self.exact:
            return effects / math.sqrt(rss / (self.full.n - len(effects)))
        squares = rounded_squares(self.full.solution)
        idle = without_rounding(np.append(effects**2, 0.0), squares)[:-1] == 0
        return np.where(idle, 0.0, np.copysign(np.inf, effects))

    @cached_property
    def critical(self) -> np.ndarray:
        """By the number of terms: the |t| below which one fails. All three criteria rank the terms
        by |t|, and differ only in this."""
        n = self.full.n
        df = n - np.arange(len(self.full.terms) + 1.0)
        if self.criterion == "p":
            return t_critical(self.alpha, df)
        return np.sqrt(df * math.expm1((math.log(n) if self.criterion == "BIC" else 2) / n))

    def weakest(self, kept: np.ndarray, strength: np.ndarray) -> int | None:
        """Of the terms at these positions in `full`, the weakest that may go."""
        may_go = self.optional.take(kept)
        if self.hierarchy:
            may_go &= ~self._needed(kept)
        candidates = may_go.nonzero()[0][::-1]  # so that of equally weak terms the highest goes
        last = len(candidates) == len(kept) and not np.ptp(self._orders[kept], axis=0).any()
        if last or not len(candidates):
            return None
        return candidates.item(strength.take(candidates).argmin())

    def protected(self, kept: np.ndarray, failing: np.ndarray) -> np.ndarray:
        """Which of those terms fail the criterion, but divide one that is still in."""
        return failing & self.optional[kept] & self._needed(kept) & self.hierarchy

    def _needed(self, kept: np.ndarray) -> np.ndarray:
        return self.divides.T[kept].any(axis=0)[kept]

    @cached_property
    def optional(self) -> np.ndarray:
        """Which terms may ever go: not the constant, the blocks, or those to `keep`."""
        staying, blocks = set(map(effect_of, self.keep)), self.full.data.blocks
        return np.array(
            [
                any(without(term, blocks) if blocks else term)
                and not (staying and effect_of(term) in staying)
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
