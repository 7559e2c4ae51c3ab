"""How often does a 95% interval hold the truth?"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from polyteach.analysis.degree import criteria
from polyteach.analysis.degree.candidates import DegreeFits, candidates
from polyteach.analysis.simulation.scenario import Scenario, read_scenario
from polyteach.core.arguments import one_of, probability, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.inference.covariance import FULL_LEVERAGE
from polyteach.core.inference.distributions import t_multiplier
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.typing import NewValues, Predictors, Table

ERRORS = ("classical", "HC3", "weighted")
USUAL_DEGREE = 5  # enough for the default truth
KEPT = 100  # runs whose intervals are kept for drawing


def coverage(
    truth: Callable[..., ArrayLike] | Fit | Scenario | None = None,
    x: Predictors | int | None = None,
    sigma: float | Callable[..., ArrayLike] | None = None,
    degree: int | str | None = None,
    *,
    max_degree: int | None = None,
    level: float = 0.95,
    errors: str = "classical",
    data: Table | None = None,
    at: NewValues | None = None,
    runs: int | None = None,
    seed: int = 0,
) -> Coverage:
    """Draw many samples, fit each, and count the intervals that hold the truth.

    Parameters
    ----------
    truth : callable or Fit, optional
        The true curve, sin 2πx by default. A fit brings its own x and noise.
    x : int, array-like, str or DataFrame, optional
        Where y is observed, or a number of evenly spaced rows (30 on [0, 1] by default).
    sigma : float or callable, optional
        The noise's standard deviation (0.3 by default), or a function of x that gives it.
    degree : int or str, optional
        A number (by default 5, or that of a fit given as the truth), or a rule such as "aic", "bic"
        or "gmdl" that picks one for each sample. Intervals are then computed, as is usual, as if
        the degree had been fixed.
    max_degree : int, optional
        The highest degree that a rule may pick.
    level : float, default 0.95
        The share of the time that an interval should hold the truth.
    errors : str, default "classical"
        "classical", "HC3", or "weighted" for a fit with the true weights 1/σ².
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    at : array-like, DataFrame or mapping, optional
        Where intervals are judged: by default a grid across x, or the rows of several predictors.
    runs : int, optional
        The number of simulated samples; up to 2,000 by default.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Coverage
        The share of `confidence` and `prediction` intervals that held.

    Examples
    --------
    >>> def parabola(x): return x + x**2
    >>> [round(coverage(parabola, degree=degree).confidence, 2) for degree in (2, "bic")]
    [0.95, 0.87]
    """
    scenario = read_scenario(truth, x, sigma, data=data, at=at)
    errors, level = one_of(errors, "errors", ERRORS), probability(level, "level")
    rule = None
    if degree is None:
        degree = truth.degree if isinstance(truth, Fit) else USUAL_DEGREE
    if isinstance(degree, str):
        rule = one_of(degree, "degree, unless it is a number,", criteria.RULES)
    elif max_degree is not None:
        raise PolyteachError('max_degree applies only where a rule chooses, as in degree="aic".')
    else:
        max_degree = whole_number(degree, "degree")
    fits = candidates(scenario.weighted if errors == "weighted" else scenario.data, max_degree)
    if max_degree is not None and fits.top < max_degree:
        raise PolyteachError(
            f"These {scenario.data.n:,} rows give intervals only up to degree {fits.top}, not "
            f"{max_degree}. Lower the degree, or add rows at new values."
        )
    return simulate(Refitter(scenario, fits, rule, errors), level, scenario.runs(runs), seed)


@one_thread()
def simulate(refitter: Refitter, level: float, runs: int, seed: int) -> Coverage:
    """Tally the intervals of `runs` samples, a batch at a time."""
    scenario = refitter.scenario
    truth, noise = scenario.truth_at, scenario.noise_at
    future = np.random.default_rng([whole_number(seed, "seed"), 1])
    totals, whole = np.zeros((4, len(truth))), 0
    chosen: list[np.ndarray] = []
    kept: list[Bands] = []
    for y in scenario.samples(runs, seed):
        bands = refitter.bands(y, level)
        error = bands.curves - truth
        held = np.abs(error) <= bands.confidence
        fresh = noise * future.standard_normal((len(y), 1))  # shared along x, for a smooth plot
        predicted = np.abs(error - fresh) <= bands.prediction
        parts = held, predicted, 2 * bands.confidence, 2 * bands.prediction
        totals += [part.sum(axis=0) for part in parts]
        whole += int(held.all(axis=1).sum())
        if (room := KEPT - sum(map(len, chosen))) > 0:
            kept.append(Bands(*(part[:room] for part in bands)))
        chosen.append(bands.degrees)
    names = ["confidence", "prediction", "confidence_width", "prediction_width"]
    pointwise = pd.DataFrame(totals.T / runs, scenario.index, names)
    first = Bands(*map(np.concatenate, zip(*kept, strict=True)))
    return Coverage(
        scenario, refitter.rule, level, pointwise, whole / runs, np.concatenate(chosen), first
    )


@dataclass(frozen=True, eq=False, repr=False)
class Coverage(Result):
    """The share of simulated intervals that held the truth, or a new observation."""

    setting: Scenario  # the true curve, the x observed and the noise
    rule: str | None  # what chose the degree
    level: float  # the share that the intervals promise to hold
    pointwise: pd.DataFrame  # coverage and mean width at each value of `at`
    whole_curve: float  # the share of confidence bands that held the truth everywhere
    degrees: np.ndarray  # the degree fitted in each run
    first: Bands  # the curves and intervals of the first hundred runs

    plotter = "coverage:plot_coverage"

    @property
    def confidence(self) -> float:
        """The confidence intervals' coverage, averaged over `at`."""
        return float(self.pointwise.confidence.mean())

    @property
    def prediction(self) -> float:
        """The prediction intervals' coverage, averaged over `at`."""
        return float(self.pointwise.prediction.mean())

    @property
    def chosen(self) -> pd.Series:
        """The share of runs at each degree."""
        shares = pd.Series(self.degrees, name="degree").value_counts(normalize=True)
        return shares.sort_index().rename("share")

    @property
    def table(self) -> pd.DataFrame:
        """For each kind of interval: its mean, lowest and highest coverage, and mean width."""
        table = self.pointwise[["confidence", "prediction"]].agg(["mean", "min", "max"]).T
        widths = self.pointwise[["confidence_width", "prediction_width"]].mean().to_numpy()
        return table.set_axis(["coverage", "lowest", "highest"], axis=1).assign(width=widths)

    @property
    def summary(self) -> str:
        runs, lowest = len(self.degrees), self.pointwise.confidence.min()
        how = (
            f"chosen by {criteria.NAMES[self.rule]}" if self.rule else f"fixed at {self.degrees[0]}"
        )
        text = (
            f"In {runs:,} samples with the degree {how}, {100 * self.level:g}% confidence "
            f"intervals held the truth {self.confidence:.1%} of the time"
        )
        if len(self.pointwise) > 1:
            text += f": {lowest:.1%} at the worst x, and {self.whole_curve:.1%} at every x at once"
        error = np.sqrt(self.level * (1 - self.level) / runs)
        return (
            f"{text}. Prediction intervals held {self.prediction:.1%} of new values. The coverage "
            f"at one x has a simulation error of about {100 * error:.1f} points."
        )


class Bands(NamedTuple):
    """A row a sample: its degree, its curve, and the half-widths of its intervals."""

    degrees: np.ndarray
    curves: np.ndarray
    confidence: np.ndarray
    prediction: np.ndarray


@dataclass(frozen=True, eq=False)
class Refitter:
    """What `fit(...).interval(at)` gives, at the top degree of `fits` or at a `rule`'s choice."""

    scenario: Scenario
    fits: DegreeFits
    rule: str | None
    errors: str

    def bands(self, y: np.ndarray, level: float) -> Bands:
        """The intervals for samples `y`, a row each."""
        fits, n = self.fits, self.fits.data.n
        if fits.data.weights is not None:
            y = y * np.sqrt(fits.data.weights)
        effects = y @ self._q
        residuals = y - effects @ self._q.T
        rss = (residuals**2).sum(axis=1, keepdims=True) + effects**2 @ (1 - fits.included).T
        degrees = np.full(len(y), fits.top)
        if self.rule:
            degrees = criteria.choose(criteria.NestedModels(rss, fits.sizes, n), self.rule)

        curves, confidence, prediction = np.empty((3, len(y), len(self._functions)))
        for degree in np.unique(degrees):
            runs, p = degrees == degree, fits.sizes[degree]
            functions = self._functions[:, :p]
            noise = rss[runs, degree, None] / (n - p)
            if self.errors == "HC3":
                variance = self._sandwich(residuals[runs] + effects[runs, p:] @ self._q.T[p:], p)
            else:
                variance = noise * (functions**2).sum(axis=1)
            t = t_multiplier(level, n - p)
            curves[runs] = effects[runs, :p] @ functions.T
            confidence[runs] = t * np.sqrt(variance)
            prediction[runs] = t * np.sqrt(variance + noise * self._new_variance)
        return Bands(degrees, curves, confidence, prediction)

    def _sandwich(self, residuals: np.ndarray, p: int) -> np.ndarray:
        """The HC3 variance of each sample's curve, with the first `p` functions."""
        q, functions = self._q[:, :p], self._functions[:, :p]
        leverage = np.einsum("ij,ij->i", q, q)
        if leverage.max() > FULL_LEVERAGE:
            raise PolyteachError(
                "One row is fitted exactly whatever its value, so HC3 can't estimate its noise. "
                "Lower the degree or use classical errors."
            )
        middle = (q.T * (residuals[:, None] / (1 - leverage)) ** 2) @ q
        return np.maximum(np.einsum("rij,ij->ri", functions @ middle, functions), 0.0)

    @cached_property
    def _q(self) -> np.ndarray:
        return np.vstack([q for _, q in self.fits.solution.q_blocks()])

    @cached_property
    def _functions(self) -> np.ndarray:
        return self.fits.solution.orthonormal(self.scenario.at)

    @cached_property
    def _new_variance(self) -> np.ndarray | float:
        """One over the weight of a new observation."""
        return self.scenario.noise_at**2 if self.errors == "weighted" else 1.0
