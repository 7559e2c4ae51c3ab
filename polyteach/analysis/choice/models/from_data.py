"""From core's `Data` to the `Rows` that candidates are compared on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from polyteach.analysis.choice.models.numbers import Rows, from_scale
from polyteach.core.observations import Data, distinct_rows
from polyteach.core.terms import other_entries

RUN = 4  # a sample takes this many neighbours at a time, so that serial noise shows in it


def rows_at(data: Data, x: np.ndarray) -> Rows:
    """New rows, from values that are encoded as `data.x` is."""

    def indicators(columns: list[int]) -> np.ndarray:
        found = [entry.values(x[:, v]) for v in columns for entry in other_entries(data, v)]
        return np.array(found, dtype=float).reshape(len(found), len(x)).T

    crossed = ones = np.ones((len(x), 1))
    for v in data.groups:
        crossed = (crossed[:, None] * np.c_[ones, indicators([v])][:, :, None]).reshape(len(x), -1)
    numbers = x[:, data.numeric]
    for i, v in enumerate(data.numeric):
        numbers[:, i] = from_scale(numbers[:, i], data.predictors[v].scale)
    parts = (
        indicators(data.groups),
        crossed[:, 1:],
        indicators(data.blocks),
        indicators(data.numeric),
    )
    return Rows(numbers, *parts, np.zeros(len(x)), ones[:, 0], np.zeros(len(x), int))


def in_series(data: Data) -> np.ndarray:
    """The positions of the rows, sorted by series and then by the first numeric predictor."""
    order = (
        np.argsort(data.x[:, data.numeric[0]], kind="stable") if data.numeric else np.arange(data.n)
    )
    series = _series(data)
    return order[np.argsort(series[order], kind="stable")] if series.any() else order


def rows_of(data: Data, positions: np.ndarray) -> Rows:
    """The rows at these positions, which are in the order that `in_series` gives."""
    rows = rows_at(data, data.x[positions])
    weights = rows.weights if data.weights is None else data.weights[positions]
    return replace(rows, y=data.own_y[positions], weights=weights, series=_series(data)[positions])


def sample(data: Data, order: np.ndarray, count: int, also: list[int]) -> np.ndarray:
    """About `count` of the positions in `order`, with the ends of each predictor and `also`."""
    if len(order) <= count:
        return order
    runs = count // RUN
    starts = (np.arange(runs) + np.random.default_rng(0).random(runs)) * (len(order) - RUN) / runs
    wanted = np.zeros(data.n, bool)
    wanted[order[starts.astype(int)[:, None] + np.arange(RUN)]] = True
    wanted[[*data.x.argmin(axis=0), *data.x.argmax(axis=0), *also]] = True
    wanted[[data.y.argmin(), data.y.argmax()]] = True  # which decide the scales that y can take
    return order[wanted[order]]


def without_copies(data: Data, order: np.ndarray) -> np.ndarray:
    """`order`, less the repeats of a row, if all repeats agree to the last digit. They are then
    copies, which say nothing about the noise."""
    places = np.unique(distinct_rows(data.x[order]), return_index=True)[1]
    different = distinct_rows(np.c_[data.x[order], data.y[order]]).max() + 1
    return order[np.sort(places)] if 3 < len(places) == different else order


def _series(data: Data) -> np.ndarray:
    return data.cells if data.subjects is None else data.subjects
