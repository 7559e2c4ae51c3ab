"""A factor is a column that sorts the rows into groups. Its values are called levels."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.specification.coercion import as_array

AVERAGE = -1  # the code of a block that was left unsaid: the mean over all blocks
WORD = re.compile(r"[^\W\d_]")
BAND = re.compile(r"(0|[1-9]\d*) ?[-–] ?([1-9]\d*)|\d+\+|[<>≤≥]=? ?\d+")
NUMBER_OR_DATE = re.compile(r"(?i)\s*([-+]?[\d.]+e[-+]?\d+|[-+]?inf|nan|\d{4}-\d\d.*)\s*")


def is_factor(values: Any, alone: bool) -> bool:
    """Whether a column holds words, booleans or categories.

    The only predictor is read as numbers if it can be. Text that is mostly figures, such as
    "1,5" or "03/04/2020", is numbers or dates in a spelling that must not pass for groups.
    """
    dtype = getattr(values, "dtype", None)
    if dtype is not None and dtype.kind in "fiumM":
        return False
    series = _series(values, "x")
    if isinstance(dtype, pd.CategoricalDtype) and not alone:
        return True
    seen = pd.Series(series.dropna().unique()).astype(object)
    if pd.api.types.infer_dtype(seen) == "boolean":
        return not alone
    if pd.api.types.infer_dtype(seen) not in ("string", "mixed", "mixed-integer"):
        return False
    words = [
        isinstance(v, str) and WORD.search(v) and not NUMBER_OR_DATE.fullmatch(v) for v in seen
    ]
    if all(word or _is_band(value) for word, value in zip(words, seen, strict=True)):
        return True
    if isinstance(dtype, pd.CategoricalDtype):
        return any(words)
    return bool(series.isin(seen[list(map(bool, words))]).sum() > series.count() / 2)


def _is_band(value: object) -> bool:
    """Whether a value names a range, as "18-24" and "65+" do.

    >>> [_is_band(text) for text in ("18-24", "<=20", "1977-1989", "03-04", "24-12", "12-2020")]
    [True, True, True, False, False, False]
    """
    band = BAND.fullmatch(str(value).strip())
    if not band or band[1] is None:
        return bool(band)
    low, high = int(band[1]), int(band[2])
    return low < high and not (1 <= low <= 12 and high >= 1000)  # not a month and its year


def read_levels(values: Any, name: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's level as a code, NaN where it is missing; and the levels' names.

    Spellings that differ only in case or spacing are one level, named by the commonest.
    Categories keep their order, and other levels are sorted.

    >>> read_levels(["Day 10", "day 2", "day 2", "DAY2", None], "day")
    (array([ 1.,  0.,  0.,  0., nan]), ('day 2', 'Day 10'))
    """
    series = _series(values, name)
    ordered = isinstance(series.dtype, pd.CategoricalDtype)
    codes, seen = pd.factorize(series, sort=ordered)
    names = [level_name(value) for value in seen]
    keys = [level_key(text) for text in names]
    counts = np.bincount(codes + 1, minlength=len(seen) + 1)[1:]
    spelling = {keys[i]: names[i] for i in np.argsort(-counts, kind="stable")[::-1]}
    found = [key for key in dict.fromkeys(keys) if key]
    place = {key: code for code, key in enumerate(found if ordered else sorted(found, key=_rank))}
    recoded = np.array([*(place.get(key, np.nan) for key in keys), np.nan], dtype=float)
    return recoded[codes], tuple(spelling[key] for key in place)


def match_levels(values: Any, name: str, levels: tuple[str, ...]) -> np.ndarray:
    """The codes of new values among known `levels`."""
    codes, given = read_levels(values, name)
    known = {level_key(level): code for code, level in enumerate(levels)}
    if set(known) == {"false", "true"}:
        known |= {"0": known["false"], "1": known["true"]}
    for level in given:
        if level_key(level) not in known:
            shown = ", ".join(map(repr, levels[:20])) + (", …" if len(levels) > 20 else "")
            raise PolyteachError(
                f"{name} has no level {level!r} in the data that were fitted, so nothing is known "
                f"of it. The levels are {shown}."
            )
    recoded = np.array([*(known[level_key(level)] for level in given), np.nan], dtype=float)
    return recoded[np.nan_to_num(codes, nan=-1).astype(int)]


def level_name(value: Any) -> str:
    """A level in writing. The codes 1 and 1.0 are both "1"."""
    if isinstance(value, float | np.floating):
        return f"{value:z.15g}"
    return " ".join(str(value).split()).removesuffix(" 00:00:00")


def group_name(levels: dict[str, str]) -> str:
    """A group, from each factor's level. A level that says little alone follows its factor.

    >>> group_name({"state": "treated", "Diet": "2", "smoker": "True"})
    'treated, Diet 2, smoker True'
    """
    mute = ("true", "false", "yes", "no")
    return ", ".join(
        level if WORD.search(level) and level.casefold() not in mute else f"{name} {level}"
        for name, level in levels.items()
    )


def level_key(name: str) -> str:
    """What all spellings of a level share."""
    key = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return re.sub(r"^(-?\d+)\.0+$", r"\1", key)


def _rank(key: str) -> list[Any]:
    """Sorts numbers by size, also within words: "day 2" comes before "day 10"."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", key)
    return [float(part) if i % 2 else part for i, part in enumerate(parts)]


def _series(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.Series | pd.Index | pd.Categorical | list):
        return pd.Series(values)
    return pd.Series(as_array(values, name).ravel())
