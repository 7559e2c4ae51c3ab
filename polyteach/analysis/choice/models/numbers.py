"""The numbers that candidates are compared on, and the scales that they can be put on."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows in the user's own units. New rows, at which to predict, have no `y`."""

    x: np.ndarray  # a column for each numeric predictor
    groups: np.ndarray  # indicators of all groups but the first
    crossed: np.ndarray  # those and, with several factors, their products
    blocks: np.ndarray  # indicators that every candidate includes
    cycle: np.ndarray  # a season's harmonics
    y: np.ndarray
    weights: np.ndarray  # inverse variances, trials or exposures
    series: np.ndarray  # each row's subject or else group: serial noise runs within one

    @property
    def n(self) -> int:
        return len(self.x)

    def take(self, rows: Any) -> Rows:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    @cached_property
    def levels(self) -> np.ndarray:
        """The first predictor's distinct values."""
        return np.unique(self.x[:, :1])

    @cached_property
    def resolution(self) -> float:
        """The last decimal place to which y was recorded; 0 if it has all its digits."""
        largest = np.abs(self.y).max()
        for places in range(10):
            scaled = self.y * 10.0**places
            if largest * 10.0**places > 1e9:
                break
            if np.abs(scaled - np.rint(scaled)).max() < 1e-6 and np.rint(scaled).any():
                return 10.0**-places
        return 0.0

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each series begins. Rows are sorted by series, and within one by x."""
        return np.flatnonzero(np.diff(self.series, prepend=-1))

    @cached_property
    def gaps(self) -> np.ndarray:
        """The distance in x from the row before; infinite at the start of a series."""
        gaps = np.diff(self.x[:, 0], prepend=0.0)
        gaps[self.starts] = np.inf
        return gaps


def to_scale(values: np.ndarray, scale: str) -> np.ndarray:
    """Values on a scale. One that the scale can't take counts as the nearest that it can."""
    if scale == "log":
        return np.log(np.maximum(values, 1e-300))
    return np.sqrt(np.maximum(values, 0.0)) if scale == "sqrt" else values


def from_scale(values: np.ndarray, scale: str) -> np.ndarray:
    """The way back from `to_scale`, or from a logit."""
    if scale == "log":
        return np.exp(np.minimum(values, 700.0))
    if scale == "logit":
        return np.exp(-np.logaddexp(0.0, -values))
    return np.maximum(values, 0.0) ** 2 if scale == "sqrt" else values


def log_slope(values: np.ndarray, scale: str) -> np.ndarray:
    """The log of `to_scale`'s derivative, whose sum is the log Jacobian."""
    if scale == "linear":
        return np.zeros(len(values))
    # The slope is infinite at zero, which stands for anything too small to be recorded.
    values = np.maximum(values, values[values > 0].min(initial=np.inf) / 4)
    return -np.log(values) if scale == "log" else -np.log(2 * np.sqrt(values))


@dataclass(frozen=True, eq=False)
class Axes:
    """Puts each predictor on its scale, and its range on −1 to 1."""

    scales: tuple[str, ...]
    low: np.ndarray
    high: np.ndarray
    shift: float = 0.0  # added first, so that a blank among dilutions has a logarithm

    @classmethod
    def of(cls, rows: Rows, scales: tuple[str, ...], shift: float = 0.0) -> Axes:
        return cls(scales, rows.x.min(axis=0), rows.x.max(axis=0), shift)

    def takes(self, x: np.ndarray) -> np.ndarray:
        """Whether each row has a place on these scales."""
        return (x[:, np.array(self.scales, str) == "log"] + self.shift > 0).all(axis=1)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        u = np.vstack([self.low, self.high, x]) + self.shift
        for v, scale in enumerate(self.scales):
            u[:, v] = to_scale(u[:, v], scale)
        half = (u[1] - u[0]) / 2
        return (u[2:] - u[0]) / np.where(half > 0, half, 1.0) - 1
