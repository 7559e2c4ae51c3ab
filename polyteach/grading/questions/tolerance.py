"""When two answers are the same."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyteach.grading.questions import plain
from polyteach.grading.questions.alignment import aligned

ROUNDOFF = 1e-12  # beside an array's largest entry, a difference this small is not a difference
FIGURES = 3  # significant figures that an answer needs, unless the author sets a tolerance
FEW = 12  # numbers, such as a student might read off the screen and retype


def as_numbers(value: Any) -> np.ndarray | None:
    """Any spelling of some numbers as an array without axes of length 1, or else None.

    >>> as_numbers(pd.DataFrame({"a": [1, 2]})), as_numbers("1.5"), as_numbers(True)
    (array([1., 2.]), None, None)
    """
    try:
        if type(value) is not np.ndarray or value.dtype != float:
            value = plain.copy(value)
        if isinstance(value, bool) or _holds_text(value):
            return None
        return np.array(value, dtype=float).squeeze()
    except (TypeError, ValueError, OverflowError):
        return None


def _holds_text(value: Any) -> bool:
    """numpy would turn "1.5" and None into numbers."""
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        array = np.asarray(value)
        return array.dtype == object and _holds_text(array.ravel().tolist())
    if isinstance(value, list | tuple):
        return any(map(_holds_text, value))
    return value is None or isinstance(value, str)


@dataclass(frozen=True)
class Tolerance:
    """A number is right when |given − key| ≤ atol + rtol·|key|."""

    rtol: float = 0.0
    atol: float = 0.0

    def same(self, given: Any, key: Any) -> bool:
        """Whether plain value `given` equals `key`. NaN equals nothing.

        >>> Tolerance(rtol=1e-3).same([1.0001, 2], np.array([[1.0], [2.0]]))
        True
        """
        if (wanted := as_numbers(key)) is not None:
            found = as_numbers(aligned(given, key))
            if found is None or found.shape != wanted.shape:
                return False
            if (found == wanted).all():
                return True
            floor = ROUNDOFF * np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
            return bool(np.allclose(found, wanted, self.rtol, self.atol + floor))
        if isinstance(key, dict):
            return (
                isinstance(given, dict)
                and given.keys() == key.keys()
                and all(self.same(given[name], key[name]) for name in key)
            )
        if isinstance(key, set):
            return _is_sequence(given, set) and plain.encode(key) == _as_set(given)
        if _is_sequence(key):
            if isinstance(given, pd.Series | pd.DataFrame) and type(given) is type(key):
                given, key = aligned(given, key), aligned(key, key)
            left, right = (_items(given) if _is_sequence(given) else None), _items(key)
            return left is not None and len(left) == len(right) and all(map(self.same, left, right))
        return type(given) is type(key) and given == key

    def __str__(self) -> str:
        """As a handout states it.

        >>> print(Tolerance(1e-3, 0.5))
        to within 0.1% plus 0.5
        """
        parts = [f"{100 * self.rtol:.3g}%"] * (self.rtol > 1e-11)
        parts += [f"{self.atol:.3g}"] * (self.atol > (1e-9 if parts else 0))
        return f"to within {' plus '.join(parts)}" if parts else "exactly"


def is_rounding(given: np.ndarray, key: np.ndarray, figures: int, zero: float = 0) -> bool:
    """Whether `given` is `key` correctly rounded, to at least so many significant figures.

    An array may instead be rounded to a number of decimals that leaves its middle entry that many.
    Entries no larger than `zero` count as 0.

    >>> [is_rounding(np.array(a), np.array(2.5432), 3) for a in (2.54, 2.5, 2.541)]
    [True, False, False]
    """
    real = np.abs(key) > max(zero, ROUNDOFF * np.abs(key).max(initial=0))
    if given.shape != key.shape or not real.any() or np.any(np.abs(given[~real]) > zero):
        return False
    given, key = given[real], key[real]
    first = np.floor(np.log10(np.abs(key)))  # the place of each entry's first figure

    more = np.arange(figures - 1, 9)[:, None]

    def rounded_at(place: Any) -> np.ndarray:
        """A row for each number of further figures, and a column for each entry."""
        unit = 10.0 ** (place - more)
        is_multiple = np.abs(given / unit - np.round(given / unit)) < 1e-4
        return is_multiple & (np.abs(given - key) <= 0.5001 * unit)

    if rounded_at(first).any(axis=0).all():
        return True
    nothing_lost = key.size > FEW or given.all()
    return nothing_lost and bool(rounded_at(np.ceil(np.median(first))).all(axis=1).any())


def _is_sequence(value: Any, *more: type) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, (list, tuple, pd.Series, pd.DataFrame, *more))


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else np.asarray(value).tolist()


def _as_set(value: Any) -> Any:
    try:
        return plain.encode({tuple(i) if isinstance(i, list) else i for i in _items(value)})
    except TypeError:
        return None
