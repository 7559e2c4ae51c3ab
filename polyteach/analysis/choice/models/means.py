"""The candidates for the mean of y. Each is linear in its coefficients."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from numpy.polynomial.legendre import legvander

from polyteach.analysis.choice.models.numbers import Axes, Rows

ALIASED = 1e-9  # a column with less than this share of its length outside the earlier ones
BOX = 2.0  # the smoother's sines span this many times the data's range


@dataclass(frozen=True)
class Stop:
    """A candidate made of a curve's first `blocks` blocks, and any penalised columns."""

    blocks: int
    degree: int
    log_prior: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    """Nested candidates that share one design matrix.

    Its columns come in blocks that enter together. Block 0, the constant and the experiment's
    blocks, is in every candidate. The season and the groups' offsets follow, then each stage of
    the curve itself, and last any columns whose coefficients are penalised.
    """

    name: ClassVar[str]
    axes: Axes
    curves: str  # "one", "parallel" or "separate"
    log_priors: dict[int, float]  # of the candidate that ends at each stage; 0 is no curve
    # Set by `laid_out`:
    kept: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    edges: tuple[int, ...] = ()  # where each block ends
    stops: tuple[Stop, ...] = ()

    def stages(self, u: np.ndarray) -> list[np.ndarray]:
        """The unpenalised columns of each stage, at predictors that run from −1 to 1."""
        raise NotImplementedError

    def penalised(self, u: np.ndarray) -> np.ndarray:
        """Columns whose coefficients are independent and normal, with one variance."""
        return np.empty((len(u), 0))

    def columns(self, rows: Rows) -> np.ndarray:
        u = self.axes(rows.x)
        free = np.vstack([block.T for _, block in self._blocks(rows, u)])[self.kept]
        rest = self.penalised(u)
        if self.curves == "separate" and rest.size:
            rest = _products(np.c_[1 - rows.crossed.sum(axis=1), rows.crossed], rest)
        return np.vstack([free, rest.T]).T if rest.size else free.T

    def laid_out(self, rows: Rows) -> Self:
        """The curve without the columns that these rows can't estimate, nor the candidates that
        would add nothing or leave too few residual degrees of freedom."""
        for step in sorted({rows.n // 4000 + 1, 1}, reverse=True):  # what a few can, all can
            some = rows.take(slice(None, None, step))
            stage_of, blocks = zip(*self._blocks(some, self.axes(some.x)), strict=True)
            if (kept := _estimable(np.hstack(blocks))).all():
                break
        ends = np.cumsum([block.shape[1] for block in blocks])
        ends = np.cumsum(kept)[ends - 1]
        edges, sizes = np.unique(ends), dict(zip(stage_of, ends, strict=True))
        stops = tuple(
            Stop(int(np.searchsorted(edges, sizes[stage])) + 1, stage, log_prior)
            for stage, log_prior in self.log_priors.items()
            if sizes[stage] > sizes.get(stage - 1, 0) and sizes[stage] < rows.n
        )
        return replace(self, kept=kept, edges=tuple(edges.tolist())).ending(stops)

    def ending(self, stops: tuple[Stop, ...]) -> Self:
        """The curve with only these candidates, and the columns that they need."""
        edges = self.edges[: max((stop.blocks for stop in stops), default=1)]
        kept = self.kept & (np.cumsum(self.kept) <= edges[-1])
        return replace(self, kept=kept, edges=edges, stops=stops)

    def size(self, stop: Stop) -> int:
        """How many unpenalised columns a candidate has."""
        return self.edges[stop.blocks - 1]

    def _blocks(self, rows: Rows, u: np.ndarray) -> list[tuple[int, np.ndarray]]:
        blocks = [(0, np.hstack([np.ones((rows.n, 1)), rows.blocks])), (0, rows.cycle)]
        if self.curves != "one":
            blocks.append((0, rows.crossed if self.curves == "separate" else rows.groups))
        for stage, columns in enumerate(self.stages(u), 1):
            blocks.append((stage, columns))
            if self.curves == "separate":
                blocks.append((stage, _products(rows.crossed, columns)))
        return blocks


@dataclass(frozen=True, eq=False, kw_only=True)
class Polynomial(Curve):
    """A stage for each degree, in products of Legendre polynomials."""

    name = "polynomial"
    powers: tuple[np.ndarray, ...]  # for each stage, a row of exponents for each term

    def stages(self, u: np.ndarray) -> list[np.ndarray]:
        legendre = legvander(u.T.copy(), len(self.powers))
        stages = []
        for powers in self.powers:
            columns = np.ones((len(u), len(powers)), order="F")
            for term, v in zip(*np.nonzero(powers), strict=True):
                columns[:, term] *= legendre[v, :, powers[term, v]]
            stages.append(columns)
        return stages


@dataclass(frozen=True, eq=False, kw_only=True)
class Smoother(Curve):
    """A straight line plus a Gaussian process, written as a sum of sines."""

    name = "smoother"
    spectrum: np.ndarray  # the standard deviation of each sine's coefficient

    def stages(self, u: np.ndarray) -> list[np.ndarray]:
        return [u]

    def penalised(self, u: np.ndarray) -> np.ndarray:
        return (
            np.sin((np.clip(u, -BOX, BOX) + BOX) * frequencies(len(self.spectrum))) * self.spectrum
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class StepCurve(Curve):
    """Two levels, and at the second stage a common slope too."""

    name = "step"
    between: tuple[float, float]  # the values of x on either side

    def stages(self, u: np.ndarray) -> list[np.ndarray]:
        place = self.axes(np.array([[np.mean(self.between)]]))
        return [(u > place).astype(float), u]


def frequencies(count: int) -> np.ndarray:
    """The angular frequencies of the smoother's first sines."""
    return np.arange(1, count + 1) * np.pi / (2 * BOX)


def _products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)


def _estimable(design: np.ndarray) -> np.ndarray:
    """Whether each column adds something to those before it."""
    least = ALIASED * np.maximum(np.linalg.norm(design, axis=0), 1.0)
    design = np.asarray(np.linalg.qr(design, mode="r"))
    if len(design) == len(least) and (np.abs(design.diagonal()) > least).all():
        return np.ones(len(least), bool)
    kept, basis = np.zeros(len(least), bool), np.zeros(design.shape)
    for j, column in enumerate(design.T):
        for _ in range(2):  # Gram–Schmidt needs a second pass
            column = column - basis[:, :j] @ (column @ basis[:, :j])
        if (length := np.linalg.norm(column)) > least[j]:
            kept[j], basis[:, j] = True, column / length
    return kept
