"""The basis in which models are solved: Newton's products on nodes chosen from the data.

Raw powers 1, x, x², … look nearly alike on most data. The products 1, (x − a₀),
(x − a₀)(x − a₁), … span the same polynomials. With each node placed where the previous product
is largest (Leja's order), they stay unlike one another on any data: years, clusters, a far
outlier. They are also computed by subtraction and multiplication alone, which keep every digit.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from polyteach.core.linalg.decimals import DecimalMatrix
from polyteach.core.linalg.double_double import DoubleDouble, exact_sum
from polyteach.core.observations import Data
from polyteach.core.terms import (
    Level,
    Term,
    Terms,
    Wave,
    is_power,
    lower_terms,
    shifted,
    with_lower_terms,
    without,
)

# Products that are zero on all the data get this scale, so that they are the first to be
# used up when a model leaves out lower terms.
SPARE = 2.0**100


@dataclass(frozen=True, eq=False)
class Basis:
    """Functions that span the same polynomials as `terms`.

    For a hierarchical model the first k functions span the first k terms.
    """

    terms: Terms
    products: Terms  # how many factors of each predictor a product has
    nodes: np.ndarray  # factor i is (x − nodes[i]) × scales[i]; one predictor after another
    scales: np.ndarray  # powers of two, so scaling is exact
    offsets: tuple[float, ...]  # see Predictor.offset
    exhausted: dict[int, int]  # predictors that ran out of distinct values: how many each had
    mix: DecimalMatrix | None = None  # column j combines the products into function j
    cancels: bool = False  # whether that combination needs more digits than float64 has

    @property
    def steps(self) -> tuple[tuple[int, int, int], ...]:
        """For each product after the first: an earlier product, a factor, and its predictor."""
        return self.recurrence.steps

    @cached_property
    def positions(self) -> dict[Term, int]:
        return {term: i for i, term in enumerate(self.terms)}

    @cached_property
    def higher(self) -> dict[Term, set[Term]]:
        """For each product, those directly above it."""
        found: dict[Term, set[Term]] = {term: set() for term in self.products}
        for term in self.products:
            for lower in lower_terms(term):
                found[lower].add(term)
        return found

    @cached_property
    def recurrence(self) -> Recurrence:
        return _recurrence(self.products)

    @cached_property
    def _precise_mix(self) -> DoubleDouble:
        assert self.mix is not None
        return self.mix.transposed().precise()

    @cached_property
    def rounded_mix(self) -> np.ndarray:
        assert self.mix is not None
        return self.mix.rounded()

    def values(
        self, x: np.ndarray, derivative: Term | None = None, out: np.ndarray | None = None
    ) -> np.ndarray:
        """One row a function, one column a row of `x`. `derivative` has an order a predictor.

        A derivative, even of order zero, is that of the trend: it leaves out seasonal waves.
        """
        out = np.empty((len(self.terms), len(x))) if out is None else out
        if self.cancels:
            out[:] = self.precise_values(x, derivative).high
            return out
        factors = self._spread(x) - self.nodes[:, None]
        factors *= self.scales[:, None]
        self._set_levels_and_waves(factors, x, derivative)
        if self.mix is None:
            return self._multiply(factors, derivative, out)
        return np.matmul(self.rounded_mix.T, self._multiply(factors, derivative), out=out)

    def precise_values(self, x: np.ndarray, derivative: Term | None = None) -> DoubleDouble:
        """`values` to about 32 digits."""
        scales = self.scales[:, None]
        factors = exact_sum(self._spread(x) * scales, self.nodes[:, None] * -scales)
        self._set_levels_and_waves(factors.high, x, derivative)
        products = self._multiply(factors, derivative)
        return products if self.mix is None else self._precise_mix @ products

    def without_levels(self) -> Basis:
        """The functions that hold no factor's level, on the same nodes."""
        plain = tuple(t for t in self.products if not any(isinstance(e, Level) for e in t))
        others = self.recurrence.others
        kept = [i for i in range(len(self.nodes)) if not isinstance(others.get(i), Level)]
        return Basis(plain, plain, self.nodes[kept], self.scales[kept], self.offsets, {})

    def in_cell(self, plain: Basis, row: np.ndarray) -> np.ndarray:
        """Where the factors are as in `row`, each function (a column) is one of `plain` or 0."""
        matrix = np.zeros((len(plain.terms), len(self.terms)))
        for j, term in enumerate(self.terms):
            levels = [v for v, entry in enumerate(term) if isinstance(entry, Level)]
            if all(row[v] == term[v].code for v in levels):
                matrix[plain.terms.index(without(term, levels)), j] = 1.0
        return matrix

    def _spread(self, x: np.ndarray) -> np.ndarray:
        """Each factor's predictor, as a row."""
        return x.T if x.shape[1] == 1 else x.T[self.recurrence.owners]

    def _set_levels_and_waves(
        self, factors: np.ndarray, x: np.ndarray, derivative: Term | None
    ) -> None:
        for factor, entry in self.recurrence.others.items():
            flat = derivative is not None and isinstance(entry, Wave)
            factors[factor] = 0.0 if flat else entry.values(x[:, self.recurrence.owners[factor]])

    def _multiply(self, factors: Any, derivative: Term | None, out: Any = None) -> Any:
        """The products, or their derivatives by the product rule, in floats or `DoubleDouble`s."""
        precise = isinstance(factors, DoubleDouble)
        number: Any = DoubleDouble.of if precise else float
        multiply: Any = DoubleDouble.multiply if precise else np.multiply
        if out is None:
            shape = len(self.products), (factors.high if precise else factors).shape[1]
            out = DoubleDouble(np.empty(shape), np.empty(shape)) if precise else np.empty(shape)
        orders, lower = derivative or (), {}
        for v, order in enumerate(orders):
            if order:
                lower[v] = self._multiply(factors, shifted(orders, v, -1))
        out[0] = number(0.0 if lower else 1.0)
        for i, (earlier, factor, v) in enumerate(self.steps, 1):
            if earlier == 0 and not lower:
                out[i] = factors[factor]
            else:
                multiply(out[earlier], factors[factor], out[i])
            if v in lower and factor not in self.recurrence.others:
                out[i] += lower[v][earlier] * number(orders[v] * self.scales[factor])
        return out


def newton_basis(data: Data, terms: Terms) -> Basis:
    """The products for `terms` and every term below them, on nodes from `data`."""
    products = with_lower_terms(terms)
    nodes: list[float] = []
    scales: list[float] = []
    exhausted: dict[int, int] = {}
    plan = _recurrence(products)
    for v, count in plan.powers.items():
        x = data.x[:, v]
        node, product = _middle(x, data.weights)
        for k in range(count):
            product = product * (x - node)
            peak = np.abs(product).argmax()
            if size := product.item(peak):
                scale = _reciprocal(size)
                product *= scale
            else:
                scale = _reciprocal(np.ptp(x)) * (1 if v in exhausted else SPARE)
                exhausted.setdefault(v, k + 1)
            nodes.append(node)
            scales.append(scale)
            node = x.item(peak)
    nodes += [0.0] * len(plan.others)
    scales += [1.0] * len(plan.others)
    offsets = tuple(predictor.offset for predictor in data.predictors)
    return Basis(terms, products, np.array(nodes), np.array(scales), offsets, exhausted)


def _middle(x: np.ndarray, weights: np.ndarray | None) -> tuple[float, Any]:
    """The weighted median, which is the first node; and how much each row counts."""
    if weights is None:
        (x := x.copy()).partition(len(x) // 2)
        return x.item(len(x) // 2), 1.0
    order = np.argsort(x)
    total = np.cumsum(weights[order])
    return x[order[np.searchsorted(total, total[-1] / 2)]], np.sqrt(weights / weights.max())


def _reciprocal(size: float) -> float:
    """The power of two that brings `size` between ½ and 1."""
    return math.ldexp(1.0, min(-math.frexp(size)[1], 1000))


class Recurrence(NamedTuple):
    """How each product follows from an earlier one by one more factor."""

    steps: tuple[tuple[int, int, int], ...]
    owners: list[int]  # which predictor each factor is of
    powers: dict[int, int]  # each predictor's highest power; these factors come first
    others: dict[int, Level | Wave]  # the factors that are not powers
    # Where product i goes with one more of predictor v: by a level or wave, or else by a power.
    above: dict[tuple[int, int, Level | Wave | None], int]
    below: dict[tuple[int, int], int]  # and where it goes with one less


@lru_cache(maxsize=64)
def _recurrence(products: Terms) -> Recurrence:
    entries = {(v, entry) for term in products for v, entry in enumerate(term) if entry}
    powers = sorted(pair for pair in entries if is_power(pair[1]))
    rest = sorted(entries.difference(powers), key=lambda pair: (pair[0], pair[1].code))
    factors = {pair: i for i, pair in enumerate([*powers, *rest])}
    position = {product: i for i, product in enumerate(products)}
    steps, above, below = [], {}, {}
    for i, product in enumerate(products[1:], 1):
        held = [v for v, entry in enumerate(product) if entry]
        for v, lower in zip(held, lower_terms(product), strict=True):
            below[i, v] = position[lower]
            above[below[i, v], v, None if is_power(product[v]) else product[v]] = i
        steps.append((below[i, v], factors[v, product[v]], v))
    others = {factors[pair]: pair[1] for pair in rest}
    return Recurrence(tuple(steps), [v for v, _ in factors], dict(powers), others, above, below)
