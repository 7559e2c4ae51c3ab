"""Other readings of a table's columns: codes as groups, a subject, and a season in the dates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np
import pandas as pd

from polyteach.core.inference.distributions import ratio
from polyteach.core.inference.support import bin_means
from polyteach.core.observations import Data
from polyteach.core.terms import YEAR

MOST_CODES, LEAST_SUBJECTS, MOST_TRIED = 8, 4, 4
EXPERIMENT_LEVELS = 5  # a designed experiment sets each factor at no more than this many
CLEARLY = log(1 / 20)  # prior odds that only clear evidence overcomes
HARMONICS = (1, 2, 4)

Reading = tuple[Data, float]  # with the log of its prior odds against the table as it stands


def code_columns(data: Data) -> list[int]:
    """Among several numeric predictors, those that count a few levels from 0 or 1."""
    if len(data.numeric) < 2:
        return []
    return [v for v in data.numeric if 0 < _count_codes(data, v) <= min(MOST_CODES, data.n / 2)]


def as_groups(data: Data, v: int) -> Iterator[Reading]:
    """A column of codes as a factor, unless it is more likely one setting of an experiment."""
    others = [len(np.unique(data.x[:10_000, w])) for w in data.numeric if w != v][:MOST_TRIED]
    two, measured = _count_codes(data, v) == 2, max(others, default=0) > EXPERIMENT_LEVELS
    if measured or (two and max(others, default=0) > 2):
        # Groups taken for a quantity give a wrong curve, while the reverse only costs precision.
        # Two codes beside one predictor are two groups in any case.
        odds = np.inf if two and len(others) == 1 else 0.0 if two else -CLEARLY
        yield data.respecified(groups=data.names[v]), odds


def with_subjects(data: Data, table: object, used: set[str], keep: bool) -> Iterator[Reading]:
    """A column that says whose each row is: among the predictors, or elsewhere in the table.

    With `keep`, the predictors stay as they are.
    """
    sorting = [*data.groups, *code_columns(data)]
    for v in [] if keep else data.numeric:
        if v not in sorting and sorting and _count_codes(data, v):
            rest, codes = data.without(v), data.x[:, v].astype(np.intp)
            if _nested(codes, data.x[:, sorting[0]]) and _repeated(rest, codes):
                yield _with_subject(rest, codes, data.names[v]), CLEARLY
    if not isinstance(table, pd.DataFrame) or not table.index.is_unique:
        return
    for name in [name for name in table.columns.unique() if str(name) not in used][
        : 2 * MOST_TRIED
    ]:
        column = table.loc[:, [name]].iloc[:, 0]
        codes = pd.factorize(column if len(table) == data.n else column.reindex(data.rows))[0]
        whole = column.dtype.kind != "f" or not (column % 1).any()
        if whole and codes.min() >= 0 and _repeated(data, codes) and _nested(codes, data.cells):
            yield _with_subject(data, codes, str(name)), CLEARLY


def with_seasons(data: Data) -> Iterator[Reading]:
    """A yearly cycle, where dates span two years and fall at several times of the year."""
    time = data.spec.time
    if time is None or data.predictors[time].origin is None or data.predictors[time].unit != "days":
        return
    days = data.x[:, time]
    months = len(np.unique((days % YEAR / YEAR * 12 + 0.5).astype(int) % 12))
    for count in HARMONICS if np.ptp(days) > 1.8 * YEAR else ():
        if 2 * count <= months and months > 2:
            yield data.respecified(season=count), log(1 / len(HARMONICS))


def _count_codes(data: Data, v: int) -> int:
    """How many values a column has, if they are 0, 1, 2, … or 1, 2, 3, …; otherwise 0."""
    (low, high), predictor = data.ranges[:, v], data.predictors[v]
    if low not in (0, 1) or high > data.n or predictor.unit or predictor.scale != "linear":
        return 0
    if (data.x[:, v] % 1).any():
        return 0
    counts = np.bincount(data.x[:, v].astype(int))[int(low) :]
    return len(counts) if counts.all() else 0


def _nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether all the rows of one `inner` code share their `outer` value."""
    last = np.zeros(inner.max() + 1)
    last[inner] = outer
    return bool((last[inner] == outer).all())


def _repeated(data: Data, codes: np.ndarray) -> bool:
    """Whether the codes look like subjects that are each followed along x."""
    if not data.numeric or not LEAST_SUBJECTS <= np.count_nonzero(np.bincount(codes)) <= data.n / 2:
        return False
    data, codes = data.take(slice(0, 10_000)), pd.factorize(codes[:10_000])[0]
    count, repeats = codes.max() + 1, pd.DataFrame(np.c_[codes, data.x]).value_counts()
    balanced = len(repeats) >= 2 * count and repeats.max() == repeats.median()
    # A subject's rows stand together, or else all subjects were measured at the same values.
    together = np.count_nonzero(np.diff(codes)) < 2 * count or data.places.max() < data.n / 2
    within = max(_within(data.x[:, v], codes) for v in data.numeric)
    return bool(balanced and together and within > 0.5 and _within(data.y, codes) > 1e-6)


def _within(values: np.ndarray, codes: np.ndarray) -> float:
    """The share of the values' variance that lies within the codes."""
    means = bin_means(codes, values)
    return float(ratio(np.var(values - means[codes]), np.var(values)))


def _with_subject(data: Data, codes: np.ndarray, name: str) -> Data:
    subjects = np.unique(codes, return_inverse=True)[1]
    return replace(data, subjects=subjects, spec=replace(data.spec, subject=name))
