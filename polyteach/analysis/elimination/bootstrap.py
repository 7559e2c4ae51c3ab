"""How stable is the choice of terms? Bootstrap inclusion rates."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from polyteach.analysis.elimination.downdating import Downdated
from polyteach.analysis.elimination.refitting import can_downdate, walk_by_refits
from polyteach.analysis.elimination.rule import RemovalRule
from polyteach.analysis.given import with_errors_of
from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit_terms
from polyteach.core.formatting import listed
from polyteach.core.linalg.solution import Solution
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.terms import Terms, label

MOST_RESAMPLES = 10_000
MOST_WORK = 2e11  # multiplications: some tens of seconds
BATCH_VALUES = 2_000_000
SINGULAR = 1e-10  # Q'Q is the identity on the data; a resample below this has lost a direction


@dataclass(frozen=True, eq=False, repr=False)
class Inclusion(Result):
    """`models` counts the final model of each usable resample; `chosen` is that of the data."""

    full: Fit  # the starting fit
    chosen: Terms  # the terms that the data themselves kept
    models: Counter[Terms]  # how many resamples ended at each set of terms
    skipped: int  # resamples with too few distinct rows to test the starting model

    plotter = "elimination:plot_inclusion"

    @property
    def rates(self) -> pd.Series:
        """The share of resamples in which each term stayed."""
        counts = {
            label(term, self.full.data.spec.symbols): sum(
                n for m, n in self.models.items() if term in m
            )
            for term in self.full.terms
        }
        return pd.Series(counts, name="rate") / self.models.total()

    @property
    def same_model(self) -> float:
        """The share of resamples that ended at exactly the chosen terms."""
        return self.models[self.chosen] / self.models.total()

    @property
    def table(self) -> pd.DataFrame:
        """Each term's inclusion rate, and whether the data themselves kept it."""
        return self.rates.to_frame().assign(chosen=[t in self.chosen for t in self.full.terms])

    @property
    def summary(self) -> str:
        rates, count = self.rates, len(self.models)
        text = (
            f"{self.models.total():,} resamples ended at {count:,} different "
            f"model{'s' * (count > 1)}, and {self.same_model:.0%} of them at the chosen one."
        )
        if doubtful := list(rates.index[rates.between(0.2, 0.8)]):
            text += f" In doubt, at rates from 20% to 80%: {listed(doubtful)}."
        if self.skipped:
            text += f" Another {self.skipped:,} had too few distinct rows and were left out."
        return text


@one_thread()
def inclusion_rates(rule: RemovalRule, chosen: Terms, resamples: int, seed: int) -> Inclusion:
    """Apply `rule` to each resample, and count where it ends."""
    resamples = whole_number(resamples, "resamples", least=1, most=MOST_RESAMPLES)
    full, rng = rule.full, np.random.default_rng(whole_number(seed, "seed"))
    p = len(full.terms)
    most = int(MOST_WORK / (p**2 * (full.n + 200 * p) * (1 if can_downdate(full) else 10 * p)))
    if resamples > most:
        raise PolyteachError(
            f"{resamples:,} resamples of {full.n:,} rows and {p} terms would take too long: the "
            f"limit at this size is {most:,}. Ask for fewer, or start from a lower degree."
        )
    resampled = _by_reweighting if can_downdate(full) else _by_refitting
    models = Counter(resampled(rule, resamples, rng))
    skipped = resamples - models.total()
    if skipped > resamples / 2:
        raise PolyteachError(
            f"{skipped} of {resamples} resamples had too few distinct rows to test {p} terms: a "
            f"resample holds about 63% of the {full.n} rows. Lower the degree or add rows."
        )
    return Inclusion(full, chosen, models, skipped)


def _by_reweighting(rule: RemovalRule, resamples: int, rng: np.random.Generator) -> Iterator[Terms]:
    """No resample is refitted: each only reweights the rows of Q."""
    whole, terms = Downdated(rule.full), rule.full.terms
    for products, distinct in _resample(whole.solution, resamples, rng):
        if distinct > len(terms) and np.linalg.eigvalsh(products[:-1, :-1])[0] > SINGULAR:
            resampled = whole.reweighted(products)
            if rule.exact or resampled.rss > SINGULAR * whole.rss:
                (last,) = deque(rule.walk(resampled), maxlen=1)
                yield tuple(terms[i] for i in last.kept)


def _by_refitting(rule: RemovalRule, resamples: int, rng: np.random.Generator) -> Iterator[Terms]:
    """Rows are drawn, or whole subjects if there are any."""
    full, data = rule.full, rule.full.data
    if data.subjects is None and (data.spec.noise == "ar1" or full.errors == "HAC"):
        raise PolyteachError(
            "Drawing rows at random has no meaning where they depend on each other."
        )
    members = (
        []
        if data.subjects is None
        else [np.flatnonzero(data.subjects == s) for s in np.unique(data.subjects)]
    )
    for _ in range(resamples):
        if members:
            drawn = [members[i] for i in rng.integers(len(members), size=len(members))]
            subjects = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
            rows = replace(data.take(np.concatenate(drawn)), subjects=subjects)
        else:
            rows = data.take(rng.integers(data.n, size=data.n))
        with suppress(PolyteachError):  # such a resample is counted as skipped
            fit = with_errors_of(full, fit_terms(rows, full.terms))
            if fit.terms == full.terms:
                yield [*walk_by_refits(replace(rule, full=fit), fit)][-1].terms


def _resample(
    solution: Solution, resamples: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, int]]:
    """For each resample, [Q e]' diag(times drawn) [Q e] and the number of distinct rows."""
    n, width, residuals = solution.data.n, len(solution.r) + 1, solution.weighted_residuals
    sizes = np.array([len(range(n)[rows]) for rows in solution.blocks()])
    batch = max(BATCH_VALUES // width**2, 1)
    for start in range(0, resamples, batch):
        # Drawing each block's share first lets every resample use the block while it is at hand.
        shares = rng.multinomial(n, sizes / n, size=min(batch, resamples - start))
        products, distinct = np.zeros((len(shares), width, width)), np.zeros(len(shares), int)
        for (rows, q), draws in zip(solution.q_blocks(), shares.T, strict=True):
            block = np.column_stack([q, residuals[rows]])
            for i, count in enumerate(draws):
                picks = rng.integers(len(block), size=count)
                drawn = block.take(picks, axis=0)
                products[i] += drawn.T @ drawn
                if distinct[i] < width:
                    distinct[i] += np.count_nonzero(np.bincount(picks))
        yield from zip(products, distinct.tolist(), strict=True)
