"""Recognising the mistake behind a wrong answer."""

from __future__ import annotations

import contextlib
import itertools
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.polynomial import Polynomial

from polyteach.core.errors import PolyteachError
from polyteach.grading.questions.callables import CurveQuestion, FunctionQuestion
from polyteach.grading.questions.common import ExerciseQuestion
from polyteach.grading.questions.values import ArrayQuestion, NumberQuestion, TermsQuestion

if TYPE_CHECKING:
    from polyteach.core.polynomial import Fit

REVERSED = "reversed coefficients"
DEGREE = "degree off by one"
CONFIDENCE = "confidence for prediction interval"
PREDICTION = "prediction for confidence interval"
DIVISOR = "n for n - p"
TRAINING = "training for test error"
ROUNDING = "early rounding"

ADVICE = {
    REVERSED: "The order is reversed. np.polyfit, np.polyval and np.vander put the highest power "
    "first; polyteach and numpy.polynomial put the constant first.",
    DEGREE: "The degree is off by one. A polynomial of degree d has d + 1 coefficients.",
    CONFIDENCE: "That is the confidence interval for the mean. A prediction interval must also "
    "cover the noise in a new observation.",
    PREDICTION: "That is the prediction interval for a new observation. The confidence interval "
    "for the mean leaves out the noise term.",
    DIVISOR: "You divided by n. Fitting p coefficients leaves only n − p degrees of freedom.",
    TRAINING: "That is the error on the data that the model was fitted to, which flatters it. "
    "Measure it on data that the fit has not seen.",
    ROUNDING: "This looks like rounding too early. Carry the variables forward instead of "
    "retyping printed digits.",
}
STATISTICS = ("coef", "stderr", "residuals", "leverage", "rss", "sigma", "r2", "adj_r2")

Slips = Iterator[tuple[str, Any]]  # a mistake, and the answer that it leads to


def advice_for(mistake: str) -> str:
    """A built-in mistake has advice of its own; an author's is its own advice."""
    return ADVICE.get(mistake, mistake)


def context_in(namespace: Mapping[str, Any]) -> list[Any]:
    """The fits and design matrices in a master, from which mistakes can be worked out."""
    return [
        value
        for value in namespace.values()
        if _is_fit(value) or (isinstance(value, np.ndarray) and value.ndim == 2)
    ]


def recognise(question: ExerciseQuestion, reading: Any) -> tuple[str, Any]:
    """The mistake that leads to `reading` and the answer that it gives, or ("", None)."""
    candidates = itertools.chain(question.mistakes.items(), _built_in(question))
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(PolyteachError):
        for mistake, value in candidates:
            with contextlib.suppress(Exception):  # a mistake may lead to no answer at all
                if question.credit(reading, question.read(value)) == 1:
                    return mistake, value
    return "", None


def _is_fit(value: Any) -> TypeGuard[Fit]:
    """A master that makes no fit is spared the import of scipy."""
    module = sys.modules.get("polyteach.core.polynomial")
    return module is not None and isinstance(value, module.Fit)


def _built_in(question: ExerciseQuestion) -> Slips:
    fits = [item for item in question.context if _is_fit(item)]
    if isinstance(question, ArrayQuestion):
        yield from _reordered(question)
        yield from _divisors(question)
        for model in fits:
            yield from _from_fit(question, model)
            yield from _other_interval(question.key, model)
    elif isinstance(question, CurveQuestion):
        yield from _other_curves(question.solution)
    elif isinstance(question, FunctionQuestion):
        solution = question.solution
        yield REVERSED, lambda *case: np.flip(solution(*case), axis=-1)
        yield DEGREE, lambda *case: np.asarray(solution(*case))[..., :-1]
    elif isinstance(question, TermsQuestion) and len(question.predictors) == 1 and question.key:
        (top,) = max(question.key)
        if len(question.key) == top + 1:
            yield from ((DEGREE, range(count)) for count in (top, top + 2))


def _reordered(question: ArrayQuestion) -> Slips:
    key = question.key
    if isinstance(question, NumberQuestion):
        if "degree" in question.name.lower():
            yield from ((DEGREE, key + step) for step in (-1, 1))
    elif key.ndim == 2 and np.all(key[:, 0] == 1):  # a design matrix
        yield REVERSED, key[:, ::-1]
        yield DEGREE, key[:, :-1]
        yield DEGREE, np.column_stack([key, key[:, -1] * key[:, 1]])
    elif key.ndim == 1 and any(word in question.name.lower() for word in ("coef", "beta")):
        yield REVERSED, key[::-1]


def _divisors(question: ArrayQuestion) -> Slips:
    """A variance or a standard error is too small by a known factor when divided by n."""
    for item in question.context:
        n, p = (item.n, item.n - item.df_resid) if _is_fit(item) else item.shape
        if n > p and np.all(question.key > 0):
            yield from ((DIVISOR, question.key * (1 - p / n) ** power) for power in (1, 0.5))


def _from_fit(question: ArrayQuestion, model: Fit) -> Slips:
    if isinstance(question, NumberQuestion):
        yield from ((TRAINING, (model.rss / model.n) ** power) for power in (1, 0.5))
    for statistic in STATISTICS:
        if model.df_resid and question.tolerance.same(getattr(model, statistic), question.key):
            if statistic in ("coef", "stderr"):
                yield REVERSED, question.key[::-1]
            yield from ((DEGREE, getattr(other, statistic)) for other in _neighbours(model))


def _other_interval(key: np.ndarray, model: Fit) -> Slips:
    """The squared half-widths of the two intervals differ by (tσ)², wherever they are taken."""
    if key.shape[-1:] != (2,) or model.df_resid < 1:
        return
    from scipy.special import stdtrit

    centre, half = key.mean(axis=-1, keepdims=True), np.diff(key) / 2
    for level in (0.95, 0.9, 0.99, 0.8):
        noise = (stdtrit(model.df_resid, (1 + level) / 2) * model.sigma) ** 2
        yield CONFIDENCE, centre + np.sqrt(half**2 - noise) * [-1, 1]
        yield PREDICTION, centre + np.sqrt(half**2 + noise) * [-1, 1]


def _other_curves(solution: Any) -> Slips:
    if _is_fit(solution):
        yield from ((DEGREE, other) for other in _neighbours(solution))
        yield REVERSED, np.poly1d(solution.coef.to_numpy())
    elif isinstance(solution, Polynomial):
        yield REVERSED, np.poly1d(solution.convert().coef)
    elif isinstance(solution, np.poly1d):
        yield REVERSED, Polynomial(solution.coeffs)


def _neighbours(model: Fit) -> Iterator[Fit]:
    """The same data fitted one degree lower and one higher."""
    from polyteach.core.polynomial import Fit
    from polyteach.core.solver import solve
    from polyteach.core.terms import terms_for

    for step in (-1, 1):
        with contextlib.suppress(PolyteachError):
            yield Fit(solve(model.data, terms_for(model.data, model.degree + step)))
