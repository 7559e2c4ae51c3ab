"""How cross-validation divides the rows. Repeats of one x, or of one subject, stay together:
held out alone, a row would be predicted by its twin."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from polyteach.core.arguments import one_of, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import listed
from polyteach.core.observations import Data, distinct_rows

SPLITS = ("shuffled", "blocks", "forward")
DEFAULT_FOLDS, FORWARD_FOLDS = 10, 5


@dataclass(frozen=True, eq=False)
class Clusters:
    """The sets of rows that a `split` never parts."""

    data: Data
    split: str
    codes: np.ndarray | None  # each row's cluster; None if every row is its own
    count: int
    name: str  # such as "rows" or "values of dose"

    @classmethod
    def of(cls, data: Data, split: str) -> Clusters:
        """Subjects, or else distinct values of x. A forecast always splits by time."""
        if data.subjects is not None and split != "forward":
            columns, name = data.subjects[:, None], f"values of {data.spec.subject}"
        else:
            chosen = [data.spec.time or 0] if split == "forward" else data.numeric
            columns, name = (
                data.x[:, chosen],
                f"values of {listed([data.names[v] for v in chosen])}",
            )
        codes = distinct_rows(columns)
        count = int(codes.max()) + 1
        return (
            cls(data, split, codes, count, name)
            if count < data.n
            else cls(data, split, None, count, "rows")
        )

    def count_folds(self, folds: int | str | None) -> int:
        """The number of folds meant, or why there can't be so many."""
        forward = self.split == "forward"
        most = self.count // 2 if forward else self.count
        if folds is None:
            folds = min(FORWARD_FOLDS if forward else DEFAULT_FOLDS, most)
        elif isinstance(folds, str):
            one_of(folds, "folds, if not a number,", ["loo"])
            folds = self.count
        count = whole_number(folds, "folds", least=1 if forward else 2)
        if count > most:
            where = "the later half has" if forward else "there are"
            raise PolyteachError(
                f"{count:,} folds need {count:,} {self.name}, but {where} only {most:,}."
            )
        return count

    def folds(self, count: int, seed: int = 0) -> list[np.ndarray]:
        """The rows of each fold, by position. Going forward, the first half only trains."""
        data, codes, total = self.data, self.codes, self.count
        if self.split == "shuffled":
            order = np.random.default_rng(whole_number(seed, "seed")).permutation(total)
        else:
            x = data.x[:, data.spec.time or 0]
            x = x if codes is None else np.bincount(codes, x) / np.bincount(codes)
            order = np.argsort(x, kind="stable")
        start = total - total // 2 if self.split == "forward" else 0
        size, longer = divmod(total - start, count)
        edges = np.array(
            [*[0] * bool(start), *(start + k * size + min(k, longer) for k in range(count + 1))]
        )
        if codes is not None:
            ranks = np.argsort(order)[codes]
            order = np.argsort(ranks, kind="stable")
            edges = np.searchsorted(ranks[order], edges)
        return [order[a:b] for a, b in pairwise(edges)]


def time_column(data: Data) -> int | None:
    """The predictor that puts the rows in order: the only numeric one, or the first of dates."""
    time = data.spec.time
    if time is None or len(data.numeric) == 1 or data.spec.noise == "ar1":
        return time
    return time if data.predictors[time].unit else None
