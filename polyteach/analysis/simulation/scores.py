"""What a selection study counts, and how it reports."""

from __future__ import annotations

from dataclasses import dataclass
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from polyteach.analysis.degree.candidates import DegreeFits
from polyteach.analysis.degree.criteria import NAMES
from polyteach.analysis.differences.autoregression import noise_from
from polyteach.analysis.simulation.trials import Trials
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.conversion import to_raw
from polyteach.core.linalg.decimals import to_decimals
from polyteach.core.result import Result

SETTING = ["truth", "noise", "sigma"]


class Tally:
    """Running totals for one truth, kind of noise and level. `degree` is None off polynomials."""

    def __init__(
        self, fits: DegreeFits, degree: int | None, step: float | None, selectors: list[str]
    ) -> None:
        self.degree, self.step = degree, step
        self.picks = {name: np.zeros(fits.top + 1) for name in selectors}
        self.loss = dict.fromkeys(selectors, 0.0)
        self.fixed_loss = np.zeros(fits.top + 1)
        self.sums: dict[str, np.ndarray] = {}  # by method: of σ̂ and the error in c_q, and squares
        if degree is not None:
            solution = fits.solution
            top_power = float(
                to_raw(solution.basis).dense()[degree] @ to_decimals(solution.r_inverse[:, degree])
            )
            self.per_effect, self.leading = top_power, top_power * solution.effects[degree]

    def add(self, trials: Trials, rules: dict[str, Any]) -> None:
        """Count a batch of runs under each named rule."""
        losses = trials.losses
        self.fixed_loss += losses.sum(axis=1)
        for name, rule in rules.items():
            chosen = trials.choose(rule)
            if callable(rule) and not (
                chosen.ndim == 1 and np.isin(chosen, range(len(losses))).all()
            ):
                raise PolyteachError(
                    f"The selector {name!r} must return one degree from 0 to {len(losses) - 1}."
                )
            chosen = chosen.astype(int, copy=False)
            self.picks[name] += np.bincount(chosen, minlength=len(losses))
            self.loss[name] += losses[chosen, np.arange(len(chosen))].sum()
        if self.degree is not None:
            self._add_estimates(trials, self.degree, "differences" in rules.values())

    def _add_estimates(self, trials: Trials, q: int, by_differences: bool) -> None:
        error = self.per_effect * trials.noise_effects[q]
        found = {"least_squares": (np.sqrt(trials.nested.variance[:, q]), error)}
        if self.step and by_differences:
            means, variances = trials.moments
            error = means[q] / (factorial(q) * self.step**q) - self.leading
            found["differences"] = noise_from(variances[q], q, trials.nested.n), error
        for method, pair in found.items():
            sums = np.array([[values.sum(), values @ values] for values in pair])
            self.sums[method] = self.sums.get(method, 0) + sums


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """The selectors' scores: overall in `table`, and for each setting in `details`."""

    runs: int  # the number of samples for each truth, kind of noise and level
    tallies: dict[tuple[str, str, float], Tally]  # running totals, by truth, noise and level

    plotter = "study:plot_study"

    @property
    def picks(self) -> pd.DataFrame:
        """The share of runs in which each degree was chosen, by setting and selector."""
        rows = {
            (*setting, name): counts / self.runs
            for setting, tally in self.tallies.items()
            for name, counts in tally.picks.items()
        }
        return _frame(rows, "selector").rename_axis(columns="degree")

    @property
    def details(self) -> pd.DataFrame:
        """By setting and selector: the shares of degrees that were correct, too low and too high;
        the mean degree; and the risk, the mean of (fit − truth)², over the best fixed degree's."""
        rows = {}
        for setting, tally in self.tallies.items():
            for name, counts in tally.picks.items():
                q, degrees = tally.degree, np.arange(len(counts))
                sides = [] if q is None else [degrees == q, degrees < q, degrees > q]
                shares = [float(counts @ side) / self.runs for side in sides] or [np.nan] * 3
                risk = tally.loss[name] / tally.fixed_loss.min()
                rows[*setting, name] = [*shares, counts @ degrees / self.runs, risk]
        columns = ["correct", "too_low", "too_high", "mean_degree", "risk_ratio"]
        return _frame(rows, "selector", columns)

    @property
    def table(self) -> pd.DataFrame:
        """`details` averaged over the settings, best selector first."""
        table = self.details.groupby("selector", sort=False).mean()
        table = table.sort_values(["correct", "risk_ratio"], ascending=[False, True])
        return table.dropna(axis="columns")

    @property
    def estimates(self) -> pd.DataFrame:
        """Given the true degree, the mean and standard deviation of σ̂/σ and of the estimated
        leading coefficient, by least squares and by differences."""
        rows = {}
        for setting, tally in self.tallies.items():
            for method, sums in tally.sums.items():
                mean, square = sums.T / self.runs
                sd = np.sqrt(np.maximum(square - mean**2, 0) * self.runs / (self.runs - 1))
                sigma = setting[2]
                rows[*setting, method] = (
                    mean[0] / sigma,
                    sd[0] / sigma,
                    tally.leading + mean[1],
                    sd[1],
                )
        if not rows:
            raise PolyteachError("There are no estimates to score: no truth is a polynomial.")
        return _frame(rows, "method", ["sigma_mean", "sigma_sd", "leading_mean", "leading_sd"])

    @property
    def summary(self) -> str:
        table = self.table.rename(index=NAMES)
        if "correct" in table:
            measure, scores = "share of correct degrees", table.correct.map("{:.1%}".format)
        else:
            measure, scores = (
                "risk over the best fixed degree's",
                table.risk_ratio.map("{:.2f}".format),
            )
        ends = scores.iloc[[0, -1]] if len(scores) > 1 else scores
        listed = " and ".join(f"{score} for {name}" for name, score in ends.items())
        runs = self.runs * len(self.tallies)
        return f"In {runs:,} runs the {measure} was {'between ' * (len(ends) > 1)}{listed}."


def _frame(rows: dict[Any, Any], last: str, columns: list[str] | None = None) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples(list(rows), names=[*SETTING, last])
    return pd.DataFrame(list(rows.values()), index, columns)
