"""How well does each degree predict rows that it has not seen?"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

import numpy as np
import pandas as pd

from polyteach.analysis.degree.candidates import DegreeFits
from polyteach.analysis.degree.folds import SPLITS, Clusters
from polyteach.analysis.degree.held_out import (
    fold_errors,
    leave_one_out,
    leave_one_value_out,
    refitted_errors,
)
from polyteach.analysis.degree.refitted import Refitted, model_candidates
from polyteach.analysis.given import read_rows
from polyteach.core.arguments import one_of
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import format_number
from polyteach.core.linalg.threads import one_thread
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.specification.options import ModelOptions
from polyteach.core.typing import Column, Predictors, Table

MAX_FOLDS = 1000
MAX_MOMENTS = 20_000_000  # folds × terms², the numbers in the folds' Gram matrices


@one_thread()
def cross_validate(
    x: Predictors | Fit,
    y: Column | None = None,
    max_degree: int | None = None,
    folds: int | str | None = None,
    *,
    split: str | None = None,
    seed: int = 0,
    data: Table | None = None,
    weights: Column | None = None,
    **model: Unpack[ModelOptions],
) -> CrossValidation:
    """Each degree's mean squared error, Σ wᵢ (yᵢ − ŷᵢ)² / m, on the m rows held out in turn.

    Repeats of one x, or of one subject, are held out together. The error is on y's fitted scale;
    for a family it is the mean deviance.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit
        The predictors, as for `pt.fit`; or a fit, whose rows and model are used.
    y : array-like or str, optional
        The response, or its name in `data`.
    max_degree : int, optional
        The highest degree to compare: 8, unless the data or the predictors call for less.
    folds : int or str, optional
        How many folds: 10 by default, or 5 going forward. "loo" leaves out one at a time.
    split : str, optional
        "shuffled" deals the rows into folds at random, and "blocks" cuts them in order of x.
        "forward" cuts the later half into blocks and predicts each from all that came before, which
        is the test of a forecast. The default is "shuffled", or "blocks" for AR(1) noise.
    seed : int, default 0
        The seed of the random numbers.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    **model
        The model's options, such as `groups`, `y_scale`, `noise` or `family`, as for `pt.fit`.

    Returns
    -------
    CrossValidation
        The `error` of each degree, and the `degree` with the least.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 40)
    >>> y = 4 * x**3 - x + np.random.default_rng(1).normal(0, 0.1, 40)
    >>> cross_validate(x, y, max_degree=8, folds=10).one_se_degree
    3
    """
    rows = read_rows(x, y, data, weights, **model)
    split = usual_split(rows) if split is None else one_of(split, "split", SPLITS)
    if (
        rows.spec.noise == "ar1"
        and rows.subjects is None
        and (split == "shuffled" or folds == "loo")
    ):
        raise PolyteachError(
            "With AR(1) noise, a row held out alone is predicted by its neighbours' noise. "
            'Use a number of folds, with split="blocks" or "forward".'
        )
    return validate(model_candidates(rows, max_degree), Clusters.of(rows, split), folds, seed)


def usual_split(data: Data) -> str:
    return "blocks" if data.spec.noise == "ar1" and data.subjects is None else "shuffled"


@one_thread()
def validate(
    fits: DegreeFits, clusters: Clusters, folds: int | str | None, seed: int = 0
) -> CrossValidation:
    """`cross_validate` for candidates that are already fitted."""
    split, count = clusters.split, clusters.count_folds(folds)
    left_out = clusters.name if count == clusters.count else ""
    if left_out and has_shortcut(fits, clusters):
        codes = clusters.codes
        errors = leave_one_out(fits) if codes is None else leave_one_value_out(fits, codes)
        return CrossValidation(fits, split, count, *errors, left_out)
    if count > (most := most_folds(fits)):
        advice = ' Try folds="loo".' * has_shortcut(fits, clusters)
        raise PolyteachError(f"That is {count:,} folds, but the limit is {most:,}.{advice}")
    groups, forward = clusters.folds(count, seed), split == "forward"
    if isinstance(fits, Refitted):
        sums = refitted_errors(fits, groups, forward)
    else:
        sums = fold_errors(fits, groups, forward)
    sizes = np.array([len(rows) for rows in groups[-count:]])
    return CrossValidation(fits, split, count, *pool(sums.T, sizes), left_out)


def has_shortcut(fits: DegreeFits, clusters: Clusters) -> bool:
    """Whether leverages give the errors of leaving out each cluster, however many there are."""
    return not isinstance(fits, Refitted) and (clusters.codes is None or not fits.data.factors)


def most_folds(fits: DegreeFits) -> int:
    return min(MAX_FOLDS, MAX_MOMENTS // int(fits.sizes[-1]) ** 2)


def pool(sums: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean squared error and its standard error, from the folds' sums along the last axis."""
    count, error = len(sizes), sums.sum(axis=-1) / sizes.sum()
    with np.errstate(invalid="ignore", divide="ignore"):
        relative = (sums / sizes / error[..., None]).std(axis=-1, ddof=min(count - 1, 1))
    return error, np.where(error == 0, 0.0, error * relative / np.sqrt(count))


def within_one_se(error: np.ndarray, std_error: np.ndarray) -> np.ndarray:
    """The lowest degree (the last axis) whose error is within a standard error of the least."""
    limit = np.take_along_axis(error + std_error, error.argmin(axis=-1, keepdims=True), axis=-1)
    return np.argmax(error <= limit, axis=-1)


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """Held-out error by degree. It is infinite where some training set can't fit the degree."""

    candidates: DegreeFits  # the fits of every degree to all the rows
    split: str  # "shuffled", "blocks" or "forward"
    folds: int  # the number of folds
    error: np.ndarray  # by degree, the mean squared error on the rows held out
    std_error: np.ndarray  # by degree, the standard error of `error`
    left_out: str = ""  # what each fold is one of, such as "rows", if it is just one

    plotter = "selection:plot_cross_validation"

    @property
    def degree(self) -> int:
        """The degree with the least error."""
        return int(self.error.argmin())

    @property
    def one_se_degree(self) -> int:
        """The lowest degree whose error is within one standard error of the least."""
        return int(within_one_se(self.error, self.std_error))

    @cached_property
    def fit(self) -> Fit:
        """The fit of `degree` to all the rows."""
        return self.candidates.fit(self.degree)

    @property
    def table(self) -> pd.DataFrame:
        """Mean squared errors: held out, with its standard error, and on the rows fitted."""
        fits = self.candidates
        values = np.column_stack([self.error, self.std_error, fits.training_error])
        return pd.DataFrame(values, fits.index, ["error", "std_error", "training_error"])

    @property
    def method(self) -> str:
        """The kind of cross-validation, in words."""
        if self.left_out:
            return "leave-one-out cross-validation" + f" of the {self.left_out}" * (
                self.left_out != "rows"
            )
        kind = {"shuffled": "", "blocks": " blocked", "forward": " forward"}[self.split]
        return f"{self.folds}-fold{kind} cross-validation"

    @property
    def measure(self) -> str:
        """What `error` is: "mean squared error", or for a family "mean deviance"."""
        return (
            "mean squared error"
            if self.candidates.data.spec.family == "normal"
            else "mean deviance"
        )

    @property
    def summary(self) -> str:
        text = (
            f"In {self.method}, degree {self.degree} predicts best, with a {self.measure} of "
            f"{format_number(self.error[self.degree])}."
        )
        if self.one_se_degree < self.degree:
            text += f" Degree {self.one_se_degree} is within one standard error of it."
        if np.isinf(self.error[-1]):
            text += (
                " An infinite error means that the rows left for training can't fit that degree."
            )
        return text + self.candidates.limit_note(self.degree)
