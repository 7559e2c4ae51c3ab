"""Many noisy copies of one true curve, fitted at every degree by a few matrix products."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from polyteach.analysis.degree import criteria
from polyteach.analysis.degree.candidates import DegreeFits
from polyteach.analysis.degree.cross_validation import pool, within_one_se
from polyteach.analysis.degree.folds import Clusters
from polyteach.analysis.degree.held_out import SAFE
from polyteach.analysis.differences.autoregression import difference_moments

SPLIT_RULES = {"kfold": "shuffled", "kfold_1se": "shuffled", "forward_split": "forward"}


class Fold(NamedTuple):
    """With the functions that the training rows can determine, made orthonormal on them."""

    held: np.ndarray  # the rows held out
    project: np.ndarray  # from y to its training rows' coefficients of those functions
    functions: np.ndarray  # their values on the rows held out


class TrueCurve:
    """What all the runs on one noise-free curve share."""

    def __init__(self, fits: DegreeFits) -> None:
        self.fits = fits
        self.q = fits.solution.orthonormal(fits.data.x)
        self.repeats = Clusters.of(fits.data, "shuffled").codes is not None
        self._splits: dict[str, list[Fold]] = {}

    @cached_property
    def loo_weights(self) -> np.ndarray:
        """1/(1 − h)², a row a degree; infinite if some row can't be left out."""
        free = 1 - self.fits.included @ self.q.T**2
        return np.where(free > SAFE**2, np.maximum(free, SAFE**2) ** -2, np.inf)

    def split(self, split: str) -> list[Fold]:
        """The folds of a kind of cross-validation."""
        if split not in self._splits:
            data, forward = self.fits.data, split == "forward"
            clusters = Clusters.of(data, "shuffled" if split == "loo" else split)
            folds = clusters.folds(clusters.count_folds("loo" if split == "loo" else None))
            self._splits[split] = []
            for k in range(forward, len(folds)):
                training = np.concatenate(folds[:k] + ([] if forward else folds[k + 1 :]))
                self._splits[split].append(self._fold(folds[k], training))
        return self._splits[split]

    def _fold(self, held: np.ndarray, training: np.ndarray) -> Fold:
        size = min(self.q.shape[1], len(np.unique(self.fits.data.x[training])))
        q, r = np.linalg.qr(self.q[training, :size])
        project = np.zeros((size, len(self.q)))
        project[:, training] = q.T
        return Fold(held, project, self.q[held, :size] @ np.linalg.inv(r))


@dataclass(frozen=True, eq=False)
class Trials:
    """One batch of runs. `noise` has a row an x and a column a run.

    Truth and noise are projected separately, so a signal 10¹⁰ times the noise costs no digits.
    """

    truth: TrueCurve
    noise: np.ndarray
    options: dict[str, Any]  # for `NestedModels`

    @cached_property
    def y(self) -> np.ndarray:
        return self.truth.fits.data.y[:, None] + self.noise

    @cached_property
    def noise_effects(self) -> np.ndarray:
        return self.truth.q.T @ self.noise

    @cached_property
    def effects(self) -> np.ndarray:
        return self.noise_effects + self.truth.fits.solution.effects[:, None]

    @cached_property
    def top_residuals(self) -> np.ndarray:
        unexplained = self.truth.fits.solution.residuals[:, None]
        return self.noise - self.truth.q @ self.noise_effects + unexplained

    @cached_property
    def nested(self) -> criteria.NestedModels:
        fits = self.truth.fits
        rss = (1 - fits.included) @ self.effects**2
        rss += np.einsum("ij,ij->j", self.top_residuals, self.top_residuals)
        return criteria.NestedModels(rss.T, fits.sizes, fits.data.n, **self.options)

    @cached_property
    def losses(self) -> np.ndarray:
        """The mean of (fit − truth)² over x: a row a degree."""
        fits = self.truth.fits
        return (fits.included @ self.noise_effects**2 + fits.rss[:, None]) / fits.data.n

    @cached_property
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The differences' means and variances by order."""
        return difference_moments(self.y, self.truth.fits.top)

    def choose(self, selector: str | Callable[..., Any]) -> np.ndarray:
        """The degree that a named rule, or a function of x and y, picks in each run."""
        if callable(selector):
            x = self.truth.fits.data.x[:, 0]
            return np.array([selector(x.copy(), y.copy()) for y in self.y.T])
        if selector == "differences":
            return self.moments[1].argmin(axis=0)
        if selector == "loo" and self.truth.repeats:
            return np.nanargmin(self._validate("loo")[0], axis=-1)
        if selector == "loo":
            pairs = zip(self.truth.loo_weights, self._residuals(), strict=True)
            with np.errstate(invalid="ignore"):
                return np.nanargmin([weights @ np.square(r, out=r) for weights, r in pairs], axis=0)
        if selector in SPLIT_RULES:
            error, std_error = self._validate(SPLIT_RULES[selector])
            one_se = selector == "kfold_1se"
            return within_one_se(error, std_error) if one_se else np.nanargmin(error, axis=-1)
        return criteria.choose(self.nested, selector)

    def _residuals(self) -> Iterator[np.ndarray]:
        """Each degree's residuals in turn, lowest first."""
        for size in self.truth.fits.sizes:
            residuals = self.truth.q[:, size:] @ self.effects[size:]
            residuals += self.top_residuals
            yield residuals

    def _validate(self, split: str) -> tuple[np.ndarray, np.ndarray]:
        """Held-out errors don't change if y is replaced by its residuals, which are smaller."""
        if split not in self._validated:
            folds, q = self.truth.split(split), self.truth.q
            sums = np.full((len(folds), q.shape[1], self.noise.shape[1]), np.inf)
            for (held, project, functions), squares in zip(folds, sums, strict=True):
                of_residuals, of_q = project @ self.top_residuals, project @ q
                residuals = self.top_residuals[held]
                for size in range(1, len(project) + 1):
                    left_out = self.effects[size:]
                    coef = of_residuals[:size] + of_q[:size, size:] @ left_out
                    errors = np.c_[q[held, size:], -functions[:, :size]] @ np.r_[left_out, coef]
                    errors += residuals
                    squares[size - 1] = np.einsum("ij,ij->j", errors, errors)
            sizes = np.array([len(fold.held) for fold in folds])
            self._validated[split] = pool(sums.T, sizes)
        return self._validated[split]

    @cached_property
    def _validated(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        return {}
