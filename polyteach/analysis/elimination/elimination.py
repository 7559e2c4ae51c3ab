"""Which terms can a polynomial do without? Backward elimination."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, starmap
from numbers import Integral
from typing import Any, Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.elimination.bootstrap import Inclusion, inclusion_rates
from polyteach.analysis.elimination.downdating import Downdated
from polyteach.analysis.elimination.refitting import can_downdate, has_likelihood, walk_by_refits
from polyteach.analysis.elimination.rule import RemovalRule
from polyteach.analysis.elimination.submodels import DowndatedSubmodel, Removal, Submodel
from polyteach.analysis.given import read_rows, with_errors_of
from polyteach.core.arguments import one_of, probability
from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit
from polyteach.core.formatting import listed
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification.options import ModelOptions
from polyteach.core.specification.term_reader import read_terms
from polyteach.core.terms import Terms, with_lower_terms
from polyteach.core.typing import Column, Predictors, Table, TermList


@one_thread()
def eliminate(
    x: Predictors | Fit,
    y: Column | None = None,
    degree: int | None = None,
    *,
    alpha: float = 0.05,
    hierarchy: bool = True,
    criterion: str = "p",
    keep: TermList | None = (),
    terms: TermList | None = None,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> Elimination:
    """Start from every term up to `degree`, or from `terms`, and drop the weakest until none is.

    The weakest term has the smallest |t| = |b| / se(b). A factor's columns are tested and dropped
    together, and blocks always stay. The tests use the model's own errors.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    degree : int, optional
        The total degree of the starting model.
    alpha : float, default 0.05
        The p-value above which a term goes.
    hierarchy : bool, default True
        Whether a term stays while a multiple of it does: x for x² or xz.
    criterion : str, default "p"
        "p", or else "AIC" or "BIC": a term goes if n log(1 + t²/df) is below 2 or log n.
    keep : list, default ()
        Terms that always stay, as powers or labels. The constant always does.
    terms : list, optional
        The starting terms, in place of `degree`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        The model's options, such as `groups`, `y_scale`, `noise` or `family`, as for `pt.fit`.

    Returns
    -------
    Elimination
        The `steps` taken and the final `fit`.

    Examples
    --------
    >>> result = eliminate(range(7), [1.1, 1.9, 5.2, 9.9, 17.0, 26.1, 36.9], 3, hierarchy=False)
    >>> [step.label for step in result.steps], result.fit.terms
    (['x', 'x^3'], ((0,), (2,)))
    """
    alpha = probability(alpha, "alpha")
    criterion = one_of(criterion, "criterion", ("p", "AIC", "BIC"))
    if isinstance(x, Fit) and degree is terms is None and not model:
        read_rows(x, y, data, weights)  # refuses other rows beside it
        full = x
    else:
        rows = read_rows(x, y, data, weights, **model)
        full = with_errors_of(x, fit(rows, degree=degree, terms=terms))
    if criterion != "p" and not has_likelihood(full):
        raise PolyteachError(
            f"{criterion} needs a likelihood, and a model with robust errors, subjects or an "
            'estimated dispersion has none. Use criterion="p".'
        )
    if full.df_resid == 0:
        raise PolyteachError(
            f"The starting model has {full.n} terms for {full.n} rows, which leaves nothing to "
            "test them against. Lower the degree or add rows."
        )
    rule = RemovalRule(full, criterion, alpha, bool(hierarchy), _kept(keep, full))
    if can_downdate(full):
        models = tuple(DowndatedSubmodel.of(rule, each) for each in rule.walk(Downdated(full)))
    else:
        models = tuple(walk_by_refits(rule, full))
    return Elimination(full, rule, models, tuple(starmap(Removal, pairwise(models))))


@dataclass(frozen=True, eq=False, repr=False)
class Elimination(Result):
    """The way from the `full` fit to the final `fit`: one more of `models` than of `steps`."""

    full: Fit  # the starting fit
    rule: RemovalRule  # the `criterion`, `alpha`, `hierarchy` and `keep` that were used
    models: tuple[Submodel, ...]  # each model on the way, from the full one to the final one
    steps: tuple[Removal, ...]  # each removal, in order

    plotter = "elimination:plot_elimination"

    @property
    def fit(self) -> Fit:
        """The final model. Its p-values and intervals take no account of the selection."""
        return self.models[-1].fit

    @property
    def terms(self) -> Terms:
        """The terms that are left."""
        return self.models[-1].terms

    @property
    def table(self) -> pd.DataFrame:
        """A row a model: the term just removed, its p-value, and how the rest fit."""
        columns = {
            "removed": ["–", *(step.label for step in self.steps)],
            "p": [np.nan, *(step.pvalue for step in self.steps)],
            "terms": [len(model.terms) for model in self.models],
        }
        scores = {k: [getattr(m, k) for m in self.models] for k in ("adj_r2", "aic", "bic")}
        return pd.DataFrame(columns | scores).rename_axis("step")

    @property
    def stop_reason(self) -> str:
        """Why no further term goes."""
        rule, last = self.rule, self.models[-1]
        if rule.exact:
            why = "the data are fitted exactly, and only with every term that may go"
        elif rule.criterion == "p":
            why = f"no term that may go has a p-value above {rule.alpha:g}"
        else:
            why = f"no removal that is allowed would lower {rule.criterion}"
        if len(last.terms) == 1:
            why = "only one term is left"
        kept = listed(list(dict.fromkeys(map(last.name, last.protected))))
        return f"It stops because {why}." + (kept and f" Hierarchy alone keeps {kept}.")

    @property
    def summary(self) -> str:
        rule, first, last = self.rule, self.models[0], self.models[-1]
        kept = dict.fromkeys(last.name(t) if any(t) else "the constant" for t in last.terms)
        by = f"p-value at {rule.alpha:g}" if rule.criterion == "p" else rule.criterion
        sentences = [
            f"Backward elimination by {by}, {'with' if rule.hierarchy else 'without'} hierarchy, "
            f"removed {len(first.terms) - len(last.terms)} of {len(first.terms)} terms and kept "
            f"{listed(list(kept), 12)}."
        ]
        if rule.exact:
            sentences.append("The data are fitted exactly.")
        elif self.steps:
            scores = f"from {first.adj_r2:.5f} to {last.adj_r2:.5f}".replace("-", "−")
            sentences.append(f"Adjusted R² went {scores}.")
        if with_lower_terms(last.terms) != last.terms:
            sentences.append("The model lacks lower terms, so it depends on where zero is.")
        if not rule.exact:
            sentences.append(
                "The same data chose the terms, so the final p-values and intervals are optimistic."
            )
        return " ".join(sentences)

    def bootstrap(self, resamples: int = 200, seed: int = 0) -> Inclusion:
        """How often each term survives the same elimination on rows drawn with replacement.

        Parameters
        ----------
        resamples : int, default 200
            How many times to draw the rows.
        seed : int, default 0
            The seed of the random numbers.

        Returns
        -------
        Inclusion
            Each term's inclusion `rates`.
        """
        return inclusion_rates(self.rule, self.terms, resamples, seed)


def _kept(keep: Any, full: Fit) -> Terms:
    """The terms that must stay, from powers or labels."""
    items = [keep] if isinstance(keep, Integral) else keep
    if items is None or not len(items):
        return ()
    kept = read_terms(items, full.data)
    if absent := tuple(term for term in kept if term not in full.terms):
        labels = full.data.spec.labels
        raise PolyteachError(
            f"keep has {labels(absent)[0]!r}, which is not in the starting model. "
            f"Its terms are {listed(labels(full.terms), 15)}."
        )
    return kept
