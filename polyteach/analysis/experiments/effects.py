"""How much does each predictor move y, and how much does that depend on the others?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from polyteach.analysis.experiments.coding import coding
from polyteach.core.formatting import listed, rounded
from polyteach.core.inference.distributions import ratio, t_multiplier, t_pvalue
from polyteach.core.inference.intervals import standard_errors
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification.factors import AVERAGE
from polyteach.core.terms import Wave

MEANINGS = {"log": "log {}", "sqrt": "√{}", "logit": "the log odds of {}", "linear": "{}"}


def effects(fit: Fit, level: float) -> Effects:
    """A main effect for each predictor in the model, and an interaction for each set in a term."""
    data, solution, trend = fit.data, fit.solution, (0,) * len(fit.data.names)
    middle = coding(data)[0]
    middle[data.factors] = AVERAGE
    sets = {
        tuple(v for v, entry in enumerate(term) if entry and not isinstance(entry, Wave))
        for term in solution.basis.products
    }
    names, orders, estimates, directions = [], [], [], []
    for chosen in sorted(sets, key=lambda chosen: (len(chosen), chosen)):
        if not chosen or set(chosen) & set(data.blocks):
            continue
        for steps in product(*(_steps(fit, v) for v in chosen)):
            # The corners of a cube, with the signs of the textbook's contrast.
            corners = np.tile(middle, (2 ** len(chosen), 1))
            corners[:, chosen] = list(product(*(ends for _, ends in steps)))
            signs = np.array([prod(s) for s in product((-1, 1), repeat=len(chosen))])
            signs = signs / 2 ** (len(chosen) - 1)
            names.append(" × ".join(name for name, _ in steps))
            orders.append(len(chosen))
            estimates.append(signs @ solution.evaluate(corners, trend))
            directions.append(signs @ solution.orthonormal(corners, trend))

    table = pd.DataFrame({"order": orders, "estimate": estimates}, names)
    noise = 1e-13 * np.abs(solution.evaluate(data.x[:100])).max()
    table["estimate"] = table.estimate.where(table.estimate.abs() > noise, 0.0).astype(float)
    errors, df = np.full(len(table), np.nan), 1.0
    if fit.df_resid and names:
        errors, df = standard_errors(fit, np.array(directions))
    margin = t_multiplier(level, df) * errors
    table = table.assign(lower=table.estimate - margin, upper=table.estimate + margin)
    table["p"] = t_pvalue(ratio(table.estimate, errors), df) if fit.df_resid else np.nan
    if data.spec.link_name in ("log", "logit"):
        with np.errstate(over="ignore"):  # an interval may be open at its top
            ratios = np.exp(table[["estimate", "lower", "upper"]].to_numpy())
        table[["ratio", "ratio_lower", "ratio_upper"]] = ratios
    return Effects(fit, level, table)


def _steps(fit: Fit, v: int) -> Iterator[tuple[str, tuple[float, float]]]:
    """From the low setting to the high one, or from a factor's first level to each other."""
    predictor = fit.data.predictors[v]
    if not predictor.levels:
        centre, half = (part[v] for part in coding(fit.data))
        yield predictor.name, (centre - half, centre + half)
    for code, name in enumerate(predictor.levels[1:], 1):
        yield f"{predictor.name}[{name} − {predictor.levels[0]}]", (0, code)


@dataclass(frozen=True, eq=False, repr=False)
class Effects(Result):
    """A main effect is the change in y from a predictor's low setting to its high one, with the
    others at their centres. An interaction is half the change that one makes in another's effect.
    Where y has a log or logit scale, `ratio` is the factor by which y, or its odds, change."""

    fit: Fit  # the fitted surface
    level: float  # the level of the intervals
    table: pd.DataFrame  # by effect: order (1 for a main effect), estimate, lower, upper and p

    plotter = "surfaces:plot_effects"

    @property
    def measure(self) -> str:
        """What the effects are changes in, such as "yield" or "log yield"."""
        return MEANINGS[self.fit.data.spec.link_name].format(self.fit.data.response)

    @property
    def summary(self) -> str:
        table = self.table
        if table.empty:
            return "The model has no predictor, so there are no effects."
        clear = table[(table.lower > 0) | (table.upper < 0) | table.lower.isna()]
        found = [
            f"{name} ({'+' * int(row.estimate > 0)}"
            f"{rounded(row.estimate, (row.upper - row.lower) / 20)})"
            for name, row in clear.sort_values("estimate", key=abs, ascending=False).iterrows()
        ]
        if not found:
            return f"No effect's {100 * self.level:g}% interval excludes zero."
        which = "clear effects" if self.fit.df_resid else "effects, of unknown precision,"
        opening = "The" if self.fit.data.groups else "From low to high settings, the"
        return f"{opening} {which} on {self.measure} are {listed(found)}."
