"""`Data`: the rows to be fitted, as numbers, with the specification that gives their meaning."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.lookup import find_column
from polyteach.core.specification import new_values
from polyteach.core.specification.factors import read_levels
from polyteach.core.specification.options import Specification
from polyteach.core.specification.responses import check_response
from polyteach.core.specification.variables import Predictor


class Lag(NamedTuple):
    """For AR(1) noise: row i less `carry[i]` times row `previous[i]` has independent noise."""

    previous: np.ndarray
    carry: np.ndarray


def distinct_rows(columns: np.ndarray) -> np.ndarray:
    """A code for each row, counting from 0 in order of first appearance.

    >>> distinct_rows(np.array([[5, 1], [5, 2], [5, 1]]))
    array([0, 1, 0])
    """
    if np.diff(np.sort(columns[:, 0])).all():
        return np.arange(len(columns))
    codes = pd.factorize(columns[:, 0])[0]
    for column in columns.T[1:]:
        shared = np.flatnonzero(np.bincount(codes)[codes] > 1)  # only these can still be parted
        pairs = codes[shared] * len(codes) + pd.factorize(column[shared])[0]
        codes[shared] = codes.max() + 1 + pd.factorize(pairs)[0]
    return pd.factorize(codes)[0] if columns.shape[1] > 1 else codes


@dataclass(frozen=True, eq=False)
class Data:
    """Complete rows of finite numbers."""

    x: np.ndarray  # one column a predictor, on its scale; a factor's holds codes
    y: np.ndarray  # on its scale; with trials, per trial
    weights: np.ndarray | None = None  # inverse variances; with trials, those too
    spec: Specification = field(default_factory=Specification)
    labels: Any = None  # the rows' labels in the user's table, where they aren't 0, 1, 2, …
    dropped: Any = ()  # labels of the rows that had missing values
    subjects: np.ndarray | None = None  # for repeated measures: whose each row is, as a code
    lag: Lag | None = None

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        return self.spec.predictors

    @property
    def response(self) -> str:
        return self.spec.response.name

    @property
    def names(self) -> list[str]:
        return [predictor.name for predictor in self.predictors]

    @property
    def numeric(self) -> list[int]:
        """The columns that hold numbers, dates or durations."""
        return [v for v, p in enumerate(self.predictors) if not p.levels]

    @property
    def factors(self) -> list[int]:
        """The columns that hold groups or blocks."""
        return [v for v, p in enumerate(self.predictors) if p.levels]

    @property
    def groups(self) -> list[int]:
        return [v for v in self.factors if not self.predictors[v].block]

    @property
    def blocks(self) -> list[int]:
        return [v for v in self.factors if self.predictors[v].block]

    @property
    def rows(self) -> pd.Index:
        """Each row's label in the user's table."""
        return pd.RangeIndex(self.n) if self.labels is None else pd.Index(self.labels)

    @cached_property
    def ranges(self) -> np.ndarray:
        """The lowest values of the predictors, and the highest."""
        return np.array([self.x.min(axis=0), self.x.max(axis=0)])

    @property
    def own_y(self) -> np.ndarray:
        """y in its own units."""
        return self.spec.to_response(self.y) if self.spec.family == "normal" else self.y

    @cached_property
    def cells(self) -> np.ndarray:
        """Each row's combination of groups, as a code."""
        return self.cells_of(self.x)

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's combination of all the predictors, as a code. Repeats share one."""
        return distinct_rows(self.x)

    def cells_of(self, x: np.ndarray) -> np.ndarray:
        codes = np.zeros(len(x), dtype=np.int64)
        for v in self.groups:
            codes = codes * len(self.predictors[v].levels) + x[:, v].astype(np.int64)
        return codes

    def cell_name(self, row: np.ndarray) -> str:
        """The group of an encoded row, such as "Before" or "Before, north"."""
        return ", ".join(self.predictors[v].format(row[v]) for v in self.groups)

    def take(self, rows: Any) -> Data:
        """Some of the rows, by position, mask or slice."""
        weights, subjects = (None if a is None else a[rows] for a in (self.weights, self.subjects))
        x, y, labels = self.x[rows], self.y[rows], self.rows[rows]
        return replace(self, x=x, y=y, weights=weights, labels=labels, subjects=subjects, lag=None)

    def only(self, columns: list[int]) -> Data:
        """The rows with only some of the predictors."""
        season = self.spec.season * (self.spec.time in columns)
        kept = tuple(self.predictors[v] for v in columns)
        spec = replace(self.spec, predictors=kept, season=season)
        return replace(self, x=self.x[:, columns], spec=spec)

    def with_predictors(self, x: np.ndarray, *predictors: Predictor) -> Data:
        """The same y against other predictors."""
        return replace(self, x=x, spec=replace(self.spec, predictors=predictors))

    def without(self, v: int) -> Data:
        return self.only([other for other in range(len(self.predictors)) if other != v])

    def respecified(self, groups: Any = None, **options: Any) -> Data:
        """The same rows under another model. `groups` names columns of codes to make factors."""
        x, predictors = self.x, list(self.predictors)
        if groups or options.get("x_scale"):
            x = x.copy(order="F")
        for name in [groups] if isinstance(groups, str) else groups or []:
            v = self.names.index(str(find_column(self.names, name)))
            if not predictors[v].levels:
                x[:, v], levels = read_levels(predictors[v].decode(x[:, v]), self.names[v])
                predictors[v] = Predictor(self.names[v], levels=levels)
        spec = replace(self.spec, predictors=tuple(predictors)).changed(**options)
        for v, (old, new) in enumerate(zip(predictors, spec.predictors, strict=True)):
            if old.scale != new.scale:
                x[:, v] = new.scaled(old.decode(x[:, v]), self.rows)
        same = spec.response.scale == self.spec.response.scale
        y = self.y if same else spec.response.scaled(self.own_y, self.rows)
        data = replace(self, x=x, y=y, spec=spec)
        if spec.family != self.spec.family and not spec.trials:
            check_response(data, y)
        return data

    def working(self, y: np.ndarray, weights: np.ndarray | None, lag: Lag | None = None) -> Data:
        """One step of a longer fit: plain least squares for this y and these weights."""
        spec = self.spec if self.spec.least_squares else self._working_spec
        return Data(self.x, y, weights, spec, self.labels, self.dropped, self.subjects, lag)

    @cached_property
    def _working_spec(self) -> Specification:
        return replace(self.spec, family="normal", noise="equal", trials=None, dispersion=None)

    def single(self, purpose: str) -> np.ndarray:
        """The only predictor's values, for a `purpose` that can't take several."""
        if len(self.predictors) > 1:
            raise PolyteachError(
                f"{purpose} takes one predictor, but was given {', '.join(self.names)}. Choose one."
            )
        if self.factors:
            raise PolyteachError(f"{purpose} needs numbers, but {self.names[0]} holds groups.")
        return self.x[:, 0]

    def require_least_squares(self, purpose: str) -> None:
        """Refuse a family or an estimated noise, for a `purpose` that would ignore it."""
        if not (spec := self.spec).least_squares:
            option = f'noise="{spec.noise}"' if spec.noise != "equal" else f'family="{spec.family}"'
            raise PolyteachError(
                f"{purpose} has a meaning only for least squares with fixed weights, "
                f"not for a model with {option}."
            )

    def encode(self, new_x: Any) -> np.ndarray:
        """New values of the predictors as rows like those of `x`."""
        return new_values.encode(self.spec, new_x)[0]
