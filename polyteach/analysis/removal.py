"""The rule of backward elimination: which term goes next, if any."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyteach.analysis.criteria import without_rounding
from polyteach.analysis.downdating import Reduced
from polyteach.core.distributions import t_pvalue
from polyteach.core.fitting import Fit
from polyteach.core.terms import Terms


@dataclass(frozen=True, eq=False)
class Verdict:
    """One model, and what the rule makes of each of its terms."""

    t: np.ndarray
    failing: np.ndarray  # whether the criterion would let the term go
    protected: np.ndarray  # failing, but it divides a term that is still in the model
    weakest: int | None  # the term that goes


@dataclass(frozen=True, eq=False)
class Rule:
    """How terms are judged. On `exact` data a term goes if the fit stays exact without it."""

    terms: Terms
    n: int
    criterion: str
    alpha: float
    hierarchy: bool
    keep: Terms
    exact: bool
    squares: float  # Σwy², which says how much of an RSS could be rounding

    def walk(self, model: Reduced) -> Iterator[tuple[Reduced, Verdict]]:
        """Each model from `model` down to the one from which nothing can go."""
        while True:
            verdict = self.judge(model)
            yield model, verdict
            if verdict.weakest is None:
                return
            model = model.without(verdict.weakest)

    def judge(self, model: Reduced) -> Verdict:
        """All three criteria rank the terms by |t|, and differ only in where they stop."""
        kept, df = model.kept, self.n - len(model.kept)
        if self.exact:
            failing = without_rounding(np.append(model.effects**2, 0.0), self.squares)[:-1] == 0
            t = np.where(failing, 0.0, np.copysign(np.inf, model.effects))
        else:
            t = model.effects / np.sqrt(model.rss / df)
            if self.criterion == "p":
                failing = t_pvalue(t, df) > self.alpha
            else:
                failing = self.n * np.log1p(t**2 / df) < self.penalty
        open_to_removal = failing & ~self._fixed[kept]
        protected = open_to_removal & self._divides[kept][:, kept].any(axis=1)
        # Reversed, so that of equally weak terms the highest goes first.
        candidates = np.flatnonzero(open_to_removal & ~protected)[::-1]
        stop = not len(candidates) or len(kept) == 1
        weakest = None if stop else int(candidates[np.abs(t[candidates]).argmin()])
        return Verdict(t, failing, protected, weakest)

    @property
    def penalty(self) -> float:
        """What the information criterion charges for a term."""
        return float(np.log(self.n)) if self.criterion == "BIC" else 2.0

    @cached_property
    def _fixed(self) -> np.ndarray:
        return np.array([term in self.keep or not any(term) for term in self.terms])

    @cached_property
    def _divides(self) -> np.ndarray:
        """Whether hierarchy keeps term i for as long as term j stays."""
        divides = ~np.eye(len(self.terms), dtype=bool) & self.hierarchy
        for powers in np.array(self.terms).T:
            divides &= powers[:, None] <= powers
        return divides


def is_exact(fit: Fit) -> bool:
    """Whether the residuals are no more than the rounding of y."""
    squares, *_, rss = fit.solution.nested_rss
    return not without_rounding(np.array([rss]), squares)[0]
