"""The kinds of question whose answer is judged by calling it: curves and functions."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from polyteach.grading import plain
from polyteach.grading.compare import Tolerance
from polyteach.grading.questions import Malformed, Question, Unanswered, finite_numbers, is_blank


class CallFailed(Exception):
    """A call in another process gave no result. The text is safe to show: it holds no input."""


@dataclass(frozen=True)
class Failure:
    """In place of the result of a call that has none."""

    what: str  # such as "raised ValueError"


def call(function: Any, *arguments: Any) -> Any:
    """The result of a call on copies of `arguments`, as plain data, or a `Failure`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(*plain.copy(arguments))
        return None if is_blank(result) else plain.copy(result)
    except CallFailed as error:
        return Failure(str(error))
    except plain.NotPlain:
        return Failure("returned something other than numbers, text or collections of them")
    except Exception as error:  # the message could quote a hidden case
        return Failure(f"raised {type(error).__name__}")


@dataclass(kw_only=True, eq=False)
class Curve(Question):
    kind: ClassVar[str] = "curve"

    at: Any = None  # None in a handout

    def read(self, value: Any) -> np.ndarray | None:
        """The predictions at the hidden points."""
        predict = getattr(value, "predict", value)
        if not callable(predict):
            raise Malformed("should be a fitted model, a numpy polynomial or a function of x")
        if self.at is None:
            return None
        predictions = call(predict, self.at)
        if isinstance(predictions, Failure) and np.ndim(self.at) == 1:
            # scikit-learn wants even one predictor as a column.
            column = call(predict, np.reshape(self.at, (-1, 1)))
            predictions = predictions if isinstance(column, Failure) else column
        if predictions is None:
            raise Unanswered
        if isinstance(predictions, Failure):
            raise Malformed(f"{predictions.what} when asked to predict at an array of new points")
        numbers = finite_numbers(predictions, "a curve that predicts numbers")
        if numbers.shape != (len(self.at),):
            raise Malformed("should give one prediction for each point")
        return numbers

    def credit(self, reading: Any, key: Any) -> float:
        # Relative to how far the curve moves, so that neither a zero crossing nor a large
        # offset changes what counts as the same curve.
        reach = self.tolerance.atol + self.tolerance.rtol * np.ptp(key)
        return float(Tolerance(atol=reach).same(reading, key))


@dataclass(kw_only=True, eq=False)
class Function(Question):
    kind: ClassVar[str] = "function"
    public_fields: ClassVar[tuple[str, ...]] = ("public",)

    cases: list[tuple[Any, ...]] = field(default_factory=list)  # the hidden arguments
    public: list[tuple[tuple[Any, ...], Any]] = field(default_factory=list)  # (arguments, result)

    def read(self, value: Any) -> list[Any]:
        """The result on each hidden case."""
        if not callable(value):
            raise Malformed("should be a function")
        results = [call(value, *case) for case in self.cases]
        if results and all(result is None for result in results):
            raise Unanswered
        return results

    def credit(self, reading: list[Any], key: list[Any]) -> float:
        return sum(map(self.tolerance.same, reading, key)) / len(key)

    def form(self) -> dict[str, Any]:
        return {**super().form(), "tolerance": (self.tolerance.rtol, self.tolerance.atol)}
