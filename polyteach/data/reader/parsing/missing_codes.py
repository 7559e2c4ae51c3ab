"""Numbers that stand for a missing value, such as −999 or −99.99."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.parsing.numerals import read_number

# Distances from the rest of a column, as multiples of its range.
APART, FAR = 3, 30
INTEGER_LIMITS = {2.0**bits - less for bits in (15, 16, 31, 32) for less in (0, 1)}


class MissingOption(NamedTuple):
    """The marks that the user named."""

    numbers: list[float]
    words: set[str]


def named_marks(missing: object, decimal: str | None) -> MissingOption | None:
    """
    >>> named_marks("-99,9; M", None), named_marks("none", None).numbers
    (MissingOption(numbers=[-99.9], words={'M'}), [])
    """
    if missing is None:
        return None
    option = MissingOption([], set())
    several = isinstance(missing, Iterable) and not isinstance(missing, str)
    for mark in missing if several else [missing]:  # type: ignore[attr-defined]
        if isinstance(mark, str):
            for text in map(str.strip, mark.split(";")):
                if np.isnan(number := read_number(text, decimal)[0]):
                    option.words.add(text)
                else:
                    option.numbers.append(number)
        elif isinstance(mark, int | float | np.number) and not isinstance(mark, bool):
            option.numbers.append(float(mark))
        else:
            raise PolyteachError(
                f"The option missing must be numbers or words, or 'none', not {missing!r}."
            )
    return option


def find_codes(values: np.ndarray) -> tuple[list[float], list[float]]:
    """The codes among a column's values, and the values that may be codes but are kept.

    >>> find_codes(np.array([20.1, -999, 20.4, 21.0, -999]))
    ([-999.0], [])
    """
    values = values[np.isfinite(values)]
    codes: list[float] = []
    kept: list[float] = []
    for side in (-1, 1):
        found = _made_up_extremes(values, side)
        values = values[~np.isin(values, found)] if found else values
        codes += found
    for extreme in sorted({values.min(), values.max()}) if len(values) else ():
        rest = values[values != extreme]
        repeated = len(values) - len(rest) > 1
        if repeated and _distance(extreme, rest) > APART:
            if _is_code(float(extreme), rest):
                codes.append(float(extreme))
            elif _are_readings(rest):
                kept.append(float(extreme))
    return codes, kept


def _are_readings(values: np.ndarray) -> bool:
    """Whether they differ as readings do, rather than repeat as the levels of a design do."""
    _, counts = np.unique(values, return_counts=True)
    return len(counts) > 2 and counts.min() == 1


def _are_prices(values: np.ndarray) -> bool:
    return bool(np.mean([f"{value:g}".endswith("9") for value in values[:100]]) > 0.5)


def _is_code(value: float, rest: np.ndarray) -> bool:
    """Whether a value that repeats, apart from the rest, is too far off to be a reading."""
    low, high, distance = float(rest.min()), float(rest.max()), _distance(value, rest)
    if _looks_made_up(value) and (value < 0 or value > 99) and high > low:
        gap = distance * (high - low)  # 999 hPa is a reading beside 1010
        return gap > abs(value) / 4 and (value < 0 or not _are_prices(rest))
    if value == 0 or value % 1 or not _are_readings(rest):
        return False
    if value < 0 < low:
        return value in (-1, -9) or distance > FAR / 3
    ordinary = value > high > low > 0 and value / high < high / low  # on a logarithmic scale
    return distance > FAR and len(rest) > 4 and not ordinary


def _looks_made_up(value: float) -> bool:
    """Whether it fills a field with nines or the like, or is as large as a format can hold."""
    digits = f"{abs(value):.12g}".replace(".", "").strip("0")
    return bool(re.fullmatch(r"99|999\d*|888+|777+", digits)) or abs(value) in INTEGER_LIMITS


def _made_up_extremes(values: np.ndarray, side: int) -> list[float]:
    """Made-up values at the low (−1) or the high (+1) end, well beyond all others on that side."""
    ends: list[float] = []
    found: list[float] = []
    rest = values
    while len(rest) and len(ends) < 3:  # −999 may have −888 beside it
        end = float(rest.max() if side > 0 else rest.min())
        if end * side <= 0 or not (_looks_made_up(end) or abs(end) >= 1e20):
            break
        if not ends and (codes := _refusals(end, rest)):
            return codes
        ends.append(end)
        count, rest = (rest == end).sum(), rest[rest != end]
        if _stands_out(end, count, rest):
            found = ends.copy()
    return found


def _refusals(end: float, values: np.ndarray) -> list[float]:
    """A survey's 99, 98 and 97, far from answers on a scale, which are whole and repeat."""
    if abs(end) not in (99, 999, 9999) or (values % 1).any():
        return []
    coded = abs(values - end) <= 2
    answers = values[~coded]
    on_a_scale = len(answers) >= max(10, 3 * coded.sum(), 2 * len(np.unique(answers)))
    if on_a_scale and APART < _distance(end, answers) < np.inf:
        return np.unique(values[coded]).tolist()
    return []


def _stands_out(end: float, count: int, rest: np.ndarray) -> bool:
    if not len(rest):
        return -1e20 < end <= -99
    nearest = rest.max() if end > 0 else -rest.min()
    if not _looks_made_up(end):  # 1e30, say, which is ordinary among the masses of stars
        return bool(abs(end) / 1e10 > abs(rest).max())
    if abs(end) / 2.5 < nearest:
        return False
    if end < 0:
        return bool(count > 1 or (end <= -99 and (nearest <= 0 or _distance(end, rest) > APART)))
    if np.ptp(rest) == 0 or _are_prices(rest):
        return False  # one of two levels, or a price among prices
    far = FAR / 3 if len(rest) > 4 and end % 10 else FAR if end > 999 else np.inf
    return bool(count > 1 or (end >= 999 and _distance(end, rest) > far))


def _distance(value: float, rest: np.ndarray) -> float:
    """How far `value` lies outside the range of the rest, as a multiple of that range."""
    if not len(rest):
        return 0
    low, high = float(rest.min()), float(rest.max())
    return max(low - float(value), float(value) - high) / (high - low) if high > low else np.inf
