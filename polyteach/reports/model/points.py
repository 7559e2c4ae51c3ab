"""The option `at`: where to predict, in any of the ways that it can be typed."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import listed
from polyteach.core.lookup import find_column, has_column
from polyteach.core.observations import Data
from polyteach.core.specification.new_values import as_table
from polyteach.core.specification.variables import Predictor

MOST_PREDICTIONS = 1000
ISO_DATE = re.compile(r"\d{4}-\d\d")


def read_points(at: Any, data: Data, order: list[str]) -> dict[str, list[Any]]:
    """For each predictor, a list of floats or of text. `order` is that in which the user named
    the columns. A point that names no group stands for one in each."""
    table = at if isinstance(at, Mapping) else as_table(data.spec, at)
    if table is None:
        items = list(at) if np.ndim(np.asarray(at, dtype=object)) else [at]
        flat = items and not isinstance(items[0], Sequence | Mapping | np.ndarray)
        one = flat and (len(data.numeric) > 1 or any(isinstance(item, str) for item in items))
        points = [_point(item, data, order) for item in ([items] if one else items)]
    else:
        names = [name for name in data.names if has_column(table, name)]
        columns = [np.atleast_1d(table[find_column(table, name, True)]) for name in names]
        count = max(map(len, columns), default=1)
        if {len(column) for column in columns} - {1, count}:
            raise PolyteachError("In the option at, the predictors' lists differ in length.")
        whole_number(count, "The number of predictions", most=MOST_PREDICTIONS)
        rows = zip(*(np.broadcast_to(column, count) for column in columns), strict=True)
        points = [dict(zip(names, row, strict=True)) for row in rows] if names else [{}]
    points = [full for point in points for full in _in_each_group(point, data)]
    whole_number(len(points), "The number of predictions", 1, MOST_PREDICTIONS)
    said = [p for p in data.predictors if any(p.name in point for point in points)]
    if unsaid := [p.name for p in said if not all(p.name in point for point in points)]:
        raise PolyteachError(f"In the option at, give {unsaid[0]} for every point or for none.")
    return {p.name: [_value(point[p.name], p) for point in points] for p in said}


def _point(point: Any, data: Data, order: list[str]) -> dict[str, Any]:
    """From "2.5", "20, 3.5", "flow=3.5, temp=20", a list or a dict."""
    if isinstance(point, str):
        pairs = [item.rpartition("=") for item in point.split(",")]
        named = all(sign for _, sign, _ in pairs)
        point = {k.strip(): v for k, _, v in pairs} if named else point.split(",")
    everything = list(dict.fromkeys([*order, *data.names]))
    if isinstance(point, Mapping):
        return {str(find_column(everything, name)): value for name, value in point.items()}
    values = list(point) if np.ndim(np.asarray(point, dtype=object)) else [point]
    unblocked = [p.name for p in data.predictors if not p.block]
    for names in (order, everything, unblocked, [data.names[v] for v in data.numeric]):
        if len(names) == len(values):
            return dict(zip(names, values, strict=True))
    raise PolyteachError(
        f"Each point in the option at needs one value for {' and one for '.join(unblocked)}, "
        f"but one has {len(values)}. Write decimals with a point, and give each point apart."
    )


def _in_each_group(point: dict[str, Any], data: Data) -> list[dict[str, Any]]:
    if lacking := [data.names[v] for v in data.numeric if data.names[v] not in point]:
        raise PolyteachError(f"Each point in the option at needs a value for {listed(lacking)}.")
    points = [point]
    for p in (data.predictors[v] for v in data.groups):
        if p.name not in point:
            points = [one | {p.name: level} for one in points for level in p.levels]
    return points


def _value(value: Any, predictor: Predictor) -> float | str:
    """A value as it can be written down, once the predictor has accepted it."""
    text = str(value).strip().removesuffix(" 00:00:00")
    if predictor.levels:
        return predictor.format(predictor.encode([_stored_word(value, predictor.levels)])[0])
    if predictor.unit and predictor.origin is None:
        return float(predictor.decode(predictor.encode([text]))[0])
    with suppress(ValueError):
        if predictor.origin is None and np.isfinite(number := float(text)):
            return number
        if predictor.origin is not None and ISO_DATE.match(text):
            return str(pd.Timestamp(text)).removesuffix(" 00:00:00")
    kind = "a number" if predictor.origin is None else "a date like 2023-03-01"
    raise PolyteachError(f"The option at needs {kind} for {predictor.name}, not {text!r}.")


def _stored_word(value: Any, levels: tuple[str, ...]) -> Any:
    """A report's notebook of format 1 holds 0.0 or 1.0 for one of two words, alphabetically."""
    words = sorted((level for level in levels if any(map(str.isalpha, level))), key=str.casefold)
    is_code = isinstance(value, float) and value in (0, 1) and len(words) == len(levels) == 2
    return words[int(value)] if is_code else value
