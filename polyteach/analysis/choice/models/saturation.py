"""Curves that polynomials imitate badly: an exponential, a sigmoid, a corner and a bell.

On log x the first two are a power law and the Hill curve, which includes Michaelis–Menten.
A polynomial can imitate a plateau only by turning, so a turn is sure only if these fit worse.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import product
from typing import ClassVar, Self

import numpy as np

from polyteach.analysis.choice.models.means import Curve
from polyteach.analysis.choice.models.numbers import Rows

NUDGE = 1e-5  # for derivatives, in prior standard deviations
STRIDES = np.array([0.0, 0.1, 0.3, 0.6, 1.0])[:, None]  # shares of a Gauss–Newton step to try


@dataclass(frozen=True, eq=False, kw_only=True)
class Saturating(Curve):
    """a + b·φ(x; θ), linearised about the best θ, which is Laplace's approximation.

    θ is scaled to have a standard normal prior, and φ to run from 0 to 1 across the data.
    """

    grid: ClassVar[np.ndarray]  # where the search for θ starts
    theta: np.ndarray = field(default_factory=lambda: np.empty(0))
    height: float = 0.0  # b
    sloping: bool = False  # whether it stands on a straight line, and not on a level

    def form(self, u: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """φ up to its level and height: a row for each row of `theta`."""
        raise NotImplementedError

    def stages(self, u: np.ndarray) -> list[np.ndarray]:
        return [u] * self.sloping + [self._unit(u, self.theta[None]).T]

    def penalised(self, u: np.ndarray) -> np.ndarray:
        values = self._unit(u, self._around(self.theta))
        return (values[1:] - values[0]).T / NUDGE

    def fitted(self, rows: Rows, sd: np.ndarray) -> Self:
        """The curve at the most probable θ, for noise in proportion to `sd`."""
        u, y = self.axes(rows.x), rows.y / sd
        offsets = rows.groups[:, : 0 if self.curves == "one" else None]
        others = np.hstack(
            [np.ones((rows.n, 1)), rows.blocks, rows.cycle, offsets, *self._beneath(u)]
        )
        q = np.linalg.qr(others / sd[:, None])[0]
        y, df = y - q @ (y @ q), max(rows.n - q.shape[1] - 1, 1)

        least = (1e-14 * np.abs(rows.y / sd).max()) ** 2 + 1e-290  # rounding

        def solve(thetas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            phi = self._unit(u, thetas) / sd
            phi -= (phi @ q) @ q.T
            heights = phi @ y / (np.sum(phi**2, axis=1) + 1e-20 * np.sum(sd**-2.0))
            return y - heights[:, None] * phi, heights

        def best(thetas: np.ndarray) -> np.ndarray:
            rss = np.sum(solve(thetas)[0] ** 2, axis=1) + least
            return thetas[np.argmin(df * np.log(rss) + np.sum(thetas**2, axis=1))]

        theta = self.theta if self.theta.size else best(self.grid)
        for _ in range(20):
            residuals = solve(self._around(theta))[0]
            sigma = np.sqrt(residuals[0] @ residuals[0] / df + least)
            slopes = (residuals[1:] - residuals[0]) / (NUDGE * sigma)
            gradient = slopes @ residuals[0] / sigma + theta
            step = np.linalg.lstsq(slopes @ slopes.T + np.eye(len(theta)), -gradient)[0]
            theta, before = best(np.clip(theta + STRIDES * step, -4, 4)), theta
            if (before - theta) @ gradient < 0.01:
                break
        change = float(self.theta @ self.theta - theta @ theta) / 2  # in θ's log prior
        log_priors = {stage: prior + change for stage, prior in self.log_priors.items()}
        height = float(solve(theta[None])[1][0])
        return replace(self, theta=theta, height=height, log_priors=log_priors)

    def _beneath(self, u: np.ndarray) -> list[np.ndarray]:
        """The columns, other than the constant, that are fitted beside φ."""
        return [u] * self.sloping

    def _unit(self, u: np.ndarray, theta: np.ndarray) -> np.ndarray:
        values = self.form(np.concatenate([[-1.0, 1.0], u[:, 0]]), theta)
        return (values[:, 2:] - values[:, :1]) / (values[:, 1:2] - values[:, :1] + 1e-300)

    @staticmethod
    def _around(theta: np.ndarray) -> np.ndarray:
        return np.vstack([theta, theta + NUDGE * np.eye(len(theta))])


@dataclass(frozen=True, eq=False, kw_only=True)
class Exponential(Saturating):
    """Growth, decay, or an approach to a limit."""

    name = "exponential"
    grid = np.linspace(-2.5, 2.5, 16)[:, None]

    def form(self, u: np.ndarray, theta: np.ndarray) -> np.ndarray:
        rate = np.sinh(1.8 * theta)
        return np.expm1(np.minimum(rate * (u - np.sign(rate)), 100.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Sigmoid(Saturating):
    """The four-parameter logistic curve, with tails that may be longer, shorter or unequal."""

    name = "sigmoid"
    grid = np.array(list(product(np.linspace(-1.5, 1.5, 11), [-1.0, 0.0, 1.0, 2.0], [0], [0])))

    def form(self, u: np.ndarray, theta: np.ndarray) -> np.ndarray:
        middle, steepness = 0.7 * theta[:, :1], 2 * np.exp(0.8 * theta[:, 1:2])
        return np.tanh(_reshaped(steepness * (u - middle), theta[:, 2:]))


@dataclass(frozen=True, eq=False, kw_only=True)
class BrokenLine(Saturating):
    """Two lines that slope the same way, one of which may be level. The corner is rounded."""

    name = "broken line"
    grid = np.array(list(product(np.linspace(-1.7, 1.7, 18), [-2.0, -0.5, 0.5, 2.0])))

    def form(self, u: np.ndarray, theta: np.ndarray) -> np.ndarray:
        beyond = 60 * (u - np.tanh(0.7 * theta[:, :1]))
        return beyond + np.tanh(1.5 * theta[:, 1:]) * np.logaddexp(beyond, -beyond)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bell(Saturating):
    """A peak or a dip between two level stretches: the normal curve, with other tails too."""

    name = "bell"
    grid = np.array(list(product(np.linspace(-1.8, 1.8, 19), [-2.0, -1.0, 0.0, 1.0], [0], [0])))

    def _unit(self, u: np.ndarray, theta: np.ndarray) -> np.ndarray:
        middle, width = np.tanh(0.6 * theta[:, :1]), 0.25 * np.exp(0.6 * theta[:, 1:2])
        return np.exp(-(_reshaped((u[:, 0] - middle) / width, 1.5 * theta[:, 2:]) ** 2) / 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bumped(Bell):
    """A bell added to another of these curves."""

    name = "smoother"
    base: Saturating

    def stages(self, u: np.ndarray) -> list[np.ndarray]:
        return self.base.stages(u) + super().stages(u)

    def penalised(self, u: np.ndarray) -> np.ndarray:
        ratio = self.base.height / (self.height or 1.0)
        return np.hstack([self.base.penalised(u) * ratio, super().penalised(u)])

    def _beneath(self, u: np.ndarray) -> list[np.ndarray]:
        return [*self.base.stages(u), self.base.penalised(u)]


def _reshaped(z: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Jones and Pewsey's sinh–arcsinh transformation. It leaves z as it is where θ is zero."""
    tails, skew = np.exp(0.25 * theta[:, :1]), 0.25 * theta[:, 1:]
    return (np.sinh(tails * np.arcsinh(z) + skew) - np.sinh(skew)) / (tails * np.cosh(skew))
