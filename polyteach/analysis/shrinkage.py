"""What every quadratic penalty does: it keeps a share of each of some orthonormal shapes."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import Data

MOST_USED = 0.75  # GCV is erratic near interpolation, so it may use this share of the spare rows
STEPS_A_DECADE = 8


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """A penalised fit for every penalty λ at once (Demmler and Reinsch's form).

    Least squares would give shape j the coefficient `effects[j]`. The penalty keeps the share
    1 / (1 + λ·`stiffness[j]`) of it, and all of the `free` shapes, which cost nothing.
    """

    effects: np.ndarray
    stiffness: np.ndarray
    free: int
    least_rss: float  # with no penalty
    n: int

    def kept(self, penalty: Any) -> np.ndarray:
        """The share of each shape that stays; a row for each penalty."""
        with np.errstate(over="ignore"):
            return 1 / (1 + np.multiply.outer(penalty, self.stiffness))

    def edf(self, penalty: Any) -> Any:
        """Effective degrees of freedom: the trace of the matrix that turns y into ŷ."""
        return self.free + self.kept(penalty).sum(axis=-1)

    def rss(self, penalty: Any) -> Any:
        return self.least_rss + (1 - self.kept(penalty)) ** 2 @ self.effects**2

    def gcv(self, penalty: Any) -> Any:
        return gcv(self.rss(penalty), self.edf(penalty), self.n)

    def span(self, margin: float = 1e3) -> tuple[float, float]:
        """The penalties between which the fit changes by more than about 1 / `margin`."""
        if not len(self.stiffness):
            return 1 / margin, margin
        return 1 / (margin * self.stiffness.max()), margin / self.stiffness.min()

    def choose(self, penalty: Any = None, edf: Any = None) -> float:
        """The penalty given, or the one with this `edf`, or else the one with the least GCV."""
        if penalty is not None and edf is not None:
            raise PolyteachError("Give penalty or edf, not both: each fixes the other.")
        if penalty is None:
            return self._best() if edf is None else self._with_edf(edf)
        if not isinstance(penalty, Real) or not float(penalty) >= 0:
            raise PolyteachError(f"penalty must be a number, 0 or more, not {penalty!r}.")
        return float(penalty)

    def _best(self) -> float:
        low, high = np.log10(self.span(1e9))
        most = self.free + MOST_USED * (self.n - self.free)
        powers = np.linspace(high, low, int(STEPS_A_DECADE * (high - low)))  # ties go to smooth
        for _ in range(3):  # GCV can have several minima: search everywhere, then look closer
            scores = np.where(self.edf(10**powers) <= most, self.gcv(10**powers), np.inf)
            i = int(scores.argmin())
            best = powers[i]
            powers = np.linspace(powers[max(i - 1, 0)], powers[min(i + 1, len(powers) - 1)], 41)
        return float(10**best)

    def _with_edf(self, edf: Any) -> float:
        most = self.free + len(self.stiffness)
        if not isinstance(edf, Real) or not self.free <= float(edf) <= most:
            raise PolyteachError(f"edf must be between {self.free} and {most} here, not {edf!r}.")
        if edf in (self.free, most):
            return 0.0 if edf == most else np.inf
        low, high = np.log10(self.span(1e16))
        for _ in range(60):  # bisection: edf falls as the penalty rises
            middle = (low + high) / 2
            low, high = (middle, high) if self.edf(10**middle) > edf else (low, middle)
        return float(10**middle)


def gcv(rss: Any, edf: Any, n: int) -> Any:
    """Generalised cross-validation, n·RSS / (n − edf)²; infinite if no row is left over.

    >>> float(gcv(rss=8.0, edf=6, n=10))
    5.0
    """
    spare = n - np.asarray(edf)
    return np.where(spare > 1e-9, n * rss / np.maximum(spare, 1e-9) ** 2, np.inf)


def without_rounding(effects: np.ndarray, data: Data) -> np.ndarray:
    """Zero the effects that are only y's rounding, so that GCV doesn't chase them."""
    squares = data.y @ data.y if data.weights is None else data.weights @ data.y**2
    return np.where(np.abs(effects) > 2e-15 * np.sqrt(squares), effects, 0.0)
