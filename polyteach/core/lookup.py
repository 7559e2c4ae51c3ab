"""Finding a column by the name that a user typed."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Iterable

import pandas as pd

from polyteach.core.errors import PolyteachError

UNIT = re.compile(r"\s*(\(.*\)|\[.*\])\s*$")


def find_column(columns: Iterable[Hashable], name: Hashable, either_way: bool = False) -> Hashable:
    """The one column that `name` means, forgiving case, accents, spacing and a unit left off.

    With `either_way`, it may be the column that lacks the unit.

    >>> find_column(["Température (°C)", "Flow rate"], "temperature")
    'Température (°C)'
    """
    if _has_exactly(columns, name):
        return name
    columns = list(columns)
    matches = _matches(columns, name, either_way)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise PolyteachError(
            f"{name!r} matches more than one column: {_listed(matches)}. "
            "Give the exact name, or rename one of them."
        )
    bare = {_plain(UNIT.sub("", str(c))): c for c in columns}
    near = [bare[key] for key in difflib.get_close_matches(_plain(name), bare)]
    advice = f"Did you mean {_listed(near)}?" if near else f"The columns are {_listed(columns)}."
    raise PolyteachError(f"There is no column {name!r}. {advice}")


def has_column(columns: Iterable[Hashable], name: Hashable) -> bool:
    """Whether `name` means any of the columns."""
    return _has_exactly(columns, name) or bool(_matches(list(columns), name, either_way=True))


def _has_exactly(columns: Iterable[Hashable], name: Hashable) -> bool:
    """Whether one column of a table has this very name, without a walk through them all."""
    names = columns.columns if isinstance(columns, pd.DataFrame) else columns
    indexed = isinstance(names, pd.Index) and names.nlevels == 1 and names.is_unique
    return (indexed or isinstance(names, dict)) and isinstance(name, str) and name in names


def _matches(columns: list[Hashable], name: Hashable, either_way: bool) -> list[Hashable]:
    """The columns that match most closely."""
    if exact := [c for c in columns if c == name]:
        return exact
    wanted = _plain(name)
    return (
        [c for c in columns if _plain(c) == wanted]
        or [c for c in columns if _plain(UNIT.sub("", str(c))) == wanted]
        or [c for c in columns if either_way and _plain(c) == _plain(UNIT.sub("", str(name)))]
    )


def _plain(name: Hashable) -> str:
    letters = unicodedata.normalize("NFKD", str(name).casefold())
    return re.sub(r"[\s_]+", "", "".join(c for c in letters if not unicodedata.combining(c)))


def _listed(columns: list[Hashable], most: int = 20) -> str:
    return ", ".join(map(repr, columns[:most])) + (", …" if len(columns) > most else "")
