"""A model with one numeric predictor, seen as a curve for each of its groups."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from polyteach.analysis.wording import briefly
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import listed
from polyteach.core.inference.support import in_gaps, wide_gaps
from polyteach.core.observations import Data
from polyteach.core.specification.factors import AVERAGE, group_name
from polyteach.core.specification.scales import SCALES
from polyteach.core.specification.variables import Predictor

EVEN_POINTS, SAMPLED_ROWS = 1001, 200


class Predicts(Protocol):
    """What a `Fit` and an average of fits share. `x` has rows like those of `data.x`."""

    @property
    def data(self) -> Data: ...

    def predict_at(self, x: np.ndarray) -> np.ndarray: ...

    def interval_at(
        self, x: np.ndarray, kind: str = ..., level: float = ..., repeats: int = ...
    ) -> pd.DataFrame: ...


@dataclass(frozen=True, eq=False)
class GroupCurve:
    """The model along its numeric predictor, for one group. `t` is that predictor on its scale."""

    model: Predicts
    point: np.ndarray  # a row like those of `data.x`, whose factors name the group
    members: np.ndarray | slice  # the group's rows in the data

    @cached_property
    def along(self) -> int:
        """The numeric predictor's position."""
        return self.model.data.numeric[0]

    @property
    def predictor(self) -> Predictor:
        return self.model.data.predictors[self.along]

    @cached_property
    def levels(self) -> dict[str, str]:
        """The group's level of each factor."""
        pairs = zip(self.model.data.predictors, self.point, strict=True)
        return {p.name: p.format(code) for p, code in pairs if p.levels and code != AVERAGE}

    @property
    def name(self) -> str:
        """Such as "treated" or "Diet 2"; empty where there are no groups."""
        return group_name(self.levels)

    @cached_property
    def ends(self) -> np.ndarray:
        """The group's lowest and highest t; or those of all the rows, if it has only one."""
        t = self.model.data.x[self.members, self.along]
        ends = np.array([t.min(), t.max()])
        return ends if ends[0] < ends[1] else self.model.data.ranges[:, self.along]

    @cached_property
    def gaps(self) -> np.ndarray:
        """The wide gaps in the rows that shape this curve, each as its two ends."""
        data = self.model.data
        separate = data.groups and data.spec.curves == "separate"
        rows = data.cells == data.cells_of(self.point[None])[0] if separate else slice(None)
        return wide_gaps(data.x[rows, self.along])

    def is_beyond(self, t: np.ndarray) -> np.ndarray:
        """Whether each t is outside the group's data, or in a wide gap."""
        (low, high), slack = self.ends, 1e-12 * np.ptp(self.ends)
        return (t < low - slack) | (t > high + slack) | in_gaps(self.gaps, t)

    @cached_property
    def grid(self) -> np.ndarray:
        """Points across the group's data: evenly spaced, and closer wherever its rows are."""
        t = self.model.data.x[self.members, self.along]
        rows = np.union1d(t[:: len(t) // SAMPLED_ROWS + 1], self.ends)
        between = np.linspace(rows[:-1], rows[1:], 5, endpoint=False)
        return np.union1d(np.linspace(self.ends[0], self.ends[1], EVEN_POINTS), between)

    def rows(self, t: ArrayLike) -> np.ndarray:
        """The group at these values, as rows like those of `data.x`."""
        x = np.tile(self.point, (np.size(t), 1))
        x[:, self.along] = np.ravel(t)
        return x

    def predict(self, t: np.ndarray) -> np.ndarray:
        """The curve, in y's own units."""
        return self.model.predict_at(self.rows(t))

    def band(self, t: np.ndarray, kind: str, level: float, repeats: int = 1) -> np.ndarray:
        """The lower and upper ends of an interval, in y's own units."""
        table = self.model.interval_at(self.rows(t), kind, level, repeats)
        return np.array([table["lower"].to_numpy(), table["upper"].to_numpy()])

    def own(self, t: ArrayLike) -> np.ndarray:
        """t with any log or square root undone. An infinite end of an interval stays infinite."""
        t = np.asarray(t, dtype=float)
        return np.where(np.isinf(t), t, SCALES[self.predictor.scale].inverse(t))

    def scaled(self, x: ArrayLike) -> np.ndarray:
        """The inverse of `own`."""
        x = np.asarray(x, dtype=float)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(np.isinf(x), x, SCALES[self.predictor.scale].forward(x))

    def column(self, x: ArrayLike) -> ArrayLike:
        """Values from `own` for a table: dates for dates, and missing where infinite."""
        x = np.asarray(x, dtype=float)
        x = np.where(np.isinf(x), np.nan, x)
        return self.predictor.decode(x) if self.predictor.scale == "linear" else x

    def format(self, x: float, within: ArrayLike = (-np.inf, np.inf)) -> str:
        """A value from `own` in writing, to about a thousandth of the range, or
        closer if it is known to lie `within` a narrow interval."""
        t, ends = float(self.scaled(x)), self.model.data.ranges[:, self.along]
        precision, width = np.ptp(ends) / 100, np.ptp(self.scaled(within))
        return briefly(
            self.predictor, t, width / 10 if 1e-6 < width / precision < 10 else precision
        )


def group_curves(model: Predicts, purpose: str, blocks: bool = False) -> tuple[GroupCurve, ...]:
    """A curve for each group that has rows. Blocks are averaged over, unless they are wanted."""
    if not hasattr(model, "interval_at"):
        raise PolyteachError(f"{purpose} starts from a fit. Make one with pt.fit.")
    data = model.data
    if len(data.numeric) != 1:
        given = listed([data.names[v] for v in data.numeric]) or "none"
        raise PolyteachError(
            f"{purpose} takes one predictor that is numeric, but was given {given}. Choose one, "
            "or name a column of codes in groups=."
        )
    columns, point = (
        data.factors if blocks else data.groups,
        np.full(len(data.names), float(AVERAGE)),
    )
    if not columns:
        return (GroupCurve(model, point, slice(None)),)
    curves = []
    for _, members in sorted(pd.DataFrame(data.x).groupby(columns).indices.items()):
        point[columns] = data.x[members[0], columns]
        curves.append(GroupCurve(model, point.copy(), np.asarray(members)))
    return tuple(curves)


def with_levels(table: pd.DataFrame, curves: list[GroupCurve]) -> pd.DataFrame:
    """`table` with a first column for each factor, given the curve that each row is about."""
    levels = pd.DataFrame([curve.levels for curve in curves], index=table.index)
    levels = levels.rename(columns={name: f"{name} (group)" for name in table.columns})
    return pd.concat([levels, table], axis=1) if levels.size else table
