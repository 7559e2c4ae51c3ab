"""Noise that grows with the mean, or that carries over from one time to the next.

Each model has at most one parameter, θ. Given θ and the curve, the fit is generalised least
squares; given the residuals, θ maximises the normal likelihood. The two alternate until they agree.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.solution import Solution, whitened
from polyteach.core.observations import Data, Lag
from polyteach.core.solver import solve
from polyteach.core.terms import Terms

MAX_STEPS = 500
SETTLED = 1e-7  # in standard deviations of the noise

ProfileLikelihood = Callable[[float], float]


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """Noise proportional to the mean, which has no parameter. The other models build on it."""

    data: Data

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.0, 0.0

    def value(self, theta: float) -> float:
        """The parameter as it is reported."""
        return 1.0

    def log_prior(self, theta: np.ndarray) -> np.ndarray:
        """How much each θ counts, before the data, when intervals are averaged over θ."""
        return np.zeros_like(theta)

    def own_variance(self, mean: np.ndarray, theta: float) -> np.ndarray:
        """Of y in its own units, apart from the factor σ²."""
        return mean**2

    def variance(self, eta: np.ndarray, theta: float) -> np.ndarray:
        """The same on the polynomial's scale, where the polynomial is η."""
        spec = self.data.spec
        if spec.link_name == "sqrt":  # below zero y is flat at 0, and has no slope to divide by
            eta = np.maximum(np.abs(eta), 1e-30)
        variance = self.own_variance(spec.to_response(eta), theta)
        return variance if spec.link_name == "linear" else variance / spec.link.slope(eta) ** 2

    def working(self, eta: np.ndarray, theta: float) -> Data:
        weights = self.data.weights
        return self.data.working(
            self.data.y, (1.0 if weights is None else weights) / self.variance(eta, theta)
        )

    def first_guess(self) -> np.ndarray:
        y = self.data.own_y
        if (wrong := y * np.sign(np.median(y)) <= 0).any():
            raise PolyteachError(
                f"{self.data.response} is {y[wrong.argmax()]:g} in row "
                f"{self.data.rows[wrong.argmax()]}, but {self.data.spec.noise} noise vanishes at "
                'zero, so y can\'t reach or cross it. Use noise="two-part".'
            )
        return self.data.y

    def allows(self, eta: np.ndarray) -> bool:
        return bool((self.data.spec.to_response(eta) * np.sign(self.data.own_y[0]) > 0).all())

    def describe(self, sigma: float, theta: float) -> str:
        return f"The noise is proportional to the mean: {100 * sigma:.3g}% of it."

    def profile(self, eta: np.ndarray, residuals: np.ndarray) -> ProfileLikelihood:
        """−2 log-likelihood of these residuals as a function of θ, apart from a constant."""
        squares = self._standardised(residuals) ** 2

        def at(theta: float) -> float:
            variance = self.variance(eta, theta)
            return self._neg2_loglik(np.sum(squares / variance), np.log(variance).sum())

        return at

    def _standardised(self, residuals: np.ndarray) -> np.ndarray:
        return residuals if self.data.weights is None else residuals * np.sqrt(self.data.weights)

    def _neg2_loglik(self, rss: float, log_variances: float) -> float:
        return self.data.n * math.log(rss + 1e-300) + log_variances


class PowerNoise(NoiseModel):
    """The standard deviation is σ·|mean|^θ."""

    bounds = -1.0, 2.5

    def value(self, theta: float) -> float:
        return theta

    def own_variance(self, mean: np.ndarray, theta: float) -> np.ndarray:
        return np.abs(mean) ** (2 * theta)

    def profile(self, eta: np.ndarray, residuals: np.ndarray) -> ProfileLikelihood:
        plain = self.variance(eta, 0.0)
        squares = self._standardised(residuals) ** 2 / plain
        logs = np.log(self.variance(eta, 1.0) / plain)
        logs -= logs.mean()  # so that the variances' product stays the same
        return lambda theta: self._neg2_loglik(squares @ np.exp(-theta * logs), 0.0)

    def describe(self, sigma: float, theta: float) -> str:
        return f"The noise's standard deviation is {sigma:.4g} × mean^{theta:.3g}."


class TwoPartNoise(NoiseModel):
    """The variance is σ²(c² + mean²): a constant part and a proportional one. θ is log c."""

    @cached_property
    def bounds(self) -> tuple[float, float]:
        sizes = np.abs(self.data.own_y)
        sizes = sizes[sizes > 0] if sizes.any() else np.ones(1)
        return float(np.log(sizes.min() / 30)), float(np.log(sizes.max() * 30))

    def value(self, theta: float) -> float:
        return float(np.exp(theta))

    def own_variance(self, mean: np.ndarray, theta: float) -> np.ndarray:
        return np.exp(2 * theta) + mean**2

    def first_guess(self) -> np.ndarray:
        return self.data.y

    def allows(self, eta: np.ndarray) -> bool:
        return self.data.spec.link_name != "sqrt" or bool((eta > 0).all())

    def describe(self, sigma: float, theta: float) -> str:
        return (
            f"The noise has a constant part, {sigma * self.value(theta):.3g}, and a proportional "
            f"part, {100 * sigma:.3g}% of the mean."
        )


class AutoregressiveNoise(NoiseModel):
    """Rows k steps apart have the correlation ρᵏ, where ρ = tanh θ. A step is the median gap."""

    @cached_property
    def _order(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's predecessor in its own series, and the steps to it: infinite for the first."""
        data, v = self.data, self.data.spec.time or 0
        time = data.predictors[v]
        when = data.x[:, v] if time.scale == "linear" else time.decode(data.x[:, v])
        series = data.cells if data.subjects is None else data.subjects
        order = np.lexsort((when, series))
        gaps = np.where(np.diff(series[order]) == 0, np.diff(when[order]), np.inf)
        if not gaps.all() and data.blocks and data.subjects is None:
            series = np.unique(data.x[:, data.factors], axis=0, return_inverse=True)[1].ravel()
            order = np.lexsort((when, series))
            gaps = np.where(np.diff(series[order]) == 0, np.diff(when[order]), np.inf)
        if not gaps.all():
            raise PolyteachError(
                f"AR(1) noise needs one row at each time, but {time.name} = "
                f"{time.format(data.x[order[gaps.argmin()], v])} repeats. Average the repeats, or "
                "name the column that tells the series apart with subject=."
            )
        if np.isinf(gaps).all():
            raise PolyteachError("AR(1) noise needs a series, but each subject has just one row.")
        gaps = gaps / np.quantile(gaps[np.isfinite(gaps)], 0.5, method="lower")
        if np.allclose(np.rint(gaps), gaps, rtol=0.12):  # such as months, which vary in length
            gaps = np.rint(gaps)
        previous, steps = np.empty_like(order), np.empty(data.n)
        previous[order], steps[order] = np.roll(order, 1), np.append(np.inf, gaps)
        return previous, steps

    @cached_property
    def bounds(self) -> tuple[float, float]:
        steps = self._order[1]
        return -3.0 if (steps == np.rint(steps)).all() else 0.0, 5.0  # ρᵏ for ρ < 0 needs whole k

    def value(self, theta: float) -> float:
        return float(np.tanh(theta))

    def log_prior(self, theta: np.ndarray) -> np.ndarray:
        return -2 * np.log(np.cosh(theta))  # every ρ counts alike

    def variance(self, eta: np.ndarray, theta: float) -> np.ndarray:
        return np.ones_like(eta)

    def working(self, eta: np.ndarray, theta: float) -> Data:
        (steps, kinds), previous, weights = self._distinct_steps, self._order[0], self.data.weights
        carry = (np.tanh(theta) ** steps)[kinds]
        fresh = 1 - carry**2  # the share of a row's variance that the row before doesn't explain
        if weights is not None:
            carry = carry * np.sqrt(weights[previous] / weights)
        weights = (1.0 if weights is None else weights) / fresh
        return self.data.working(self.data.y, weights, Lag(previous, carry))

    def profile(self, eta: np.ndarray, residuals: np.ndarray) -> ProfileLikelihood:
        """Rows as many steps after their predecessors count only by three sums."""
        now, (steps, kinds) = self._standardised(residuals), self._distinct_steps
        before = now[self._order[0]]
        change = now - before  # sums of these keep their digits where ρ is near 1
        counts = np.bincount(kinds)
        a, b, c = (np.bincount(kinds, each) for each in (change**2, change * before, before**2))

        def at(theta: float) -> float:
            lost = 1 - np.tanh(theta) ** steps
            fresh = lost * (2 - lost)
            rss = np.sum((a + 2 * b * lost + c * lost**2) / fresh)
            return self._neg2_loglik(rss, counts @ np.log(fresh))

        return at

    @cached_property
    def _distinct_steps(self) -> tuple[np.ndarray, np.ndarray]:
        """The different gaps, and which of them comes before each row."""
        kinds, steps = pd.factorize(self._order[1])
        return steps, kinds

    def first_guess(self) -> np.ndarray:
        return self.data.y

    def allows(self, eta: np.ndarray) -> bool:
        return True

    def describe(self, sigma: float, theta: float) -> str:
        time = self.data.names[self.data.spec.time or 0]
        return f"The noise is AR(1) in {time}: neighbours have correlation {self.value(theta):.3g}."


NOISE_MODELS = {
    "proportional": NoiseModel,
    "power": PowerNoise,
    "two-part": TwoPartNoise,
    "ar1": AutoregressiveNoise,
}


@dataclass(frozen=True, eq=False)
class Noise:
    """A noise model with its estimated parameter."""

    model: NoiseModel
    theta: float


def solve_noise(data: Data, terms: Terms) -> tuple[Solution, Noise]:
    """The generalised least-squares solution, and the noise that goes with it."""
    model = NOISE_MODELS[data.spec.noise](data)
    eta, solution, share, last = model.first_guess(), None, 1.0, np.zeros(data.n)
    theta = 0.0 if data.spec.noise == "ar1" else sum(model.bounds) / 2
    for step in range(MAX_STEPS):
        solution = solve(model.working(eta, theta), terms, solution)
        change = data.y - solution.residuals - eta
        white = whitened(solution.data, change.__getitem__, slice(None))
        moved = float(np.abs(white).max() / np.sqrt(solution.best.rss / data.n + 1e-300))
        if step and (moved < SETTLED or np.abs(change).max() <= 1e-14 * np.abs(eta).max()):
            return solution, Noise(model, theta)
        swinging = white @ last < -0.5 * (last @ last)  # this step undoes much of the last
        share, last = share / 2 if swinging else min(1.2 * share, 1.0), white
        while not model.allows(eta + share * change) and share > 1e-9:
            share /= 2
        eta = eta + share * change
        if model.bounds[0] < model.bounds[1]:
            near = theta if step and moved < 0.1 else None  # the curve has all but settled
            theta = _best_theta(model.profile(eta, solution.residuals), *model.bounds, near)
        if share <= 1e-9:
            break
    if moved < 1e3 * SETTLED and solution is not None:  # θ is known only to about 8 digits
        return solution, Noise(model, theta)
    raise PolyteachError(
        f"The fit with {data.spec.noise} noise did not settle, as when the curve misses the rows "
        "near zero by more than their size. Try another degree, or a log scale for y."
    )


def _best_theta(profile: ProfileLikelihood, low: float, high: float, near: float | None) -> float:
    """Take a step of Newton's method from `near`, if that is short. Otherwise scan the range, as
    there may be several minima, and then refine the best."""
    if near is not None and low + 0.01 < near < high - 0.01:
        left, middle, right = (profile(near + offset) for offset in (-1e-4, 0, 1e-4))
        rise, bend = (right - left) / 2, left - 2 * middle + right
        if abs(rise) < 100 * bend:
            return near - 1e-4 * rise / bend
    grid = np.linspace(low, high, 9)
    best = int(np.argmin([profile(theta) for theta in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, 8)]
    return float(scipy.optimize.minimize_scalar(profile, bounds=bounds, options={"xatol": 1e-9}).x)
