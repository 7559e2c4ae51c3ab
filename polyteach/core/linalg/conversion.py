"""From the solver's basis to the bases that people read, in exact arithmetic."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from polyteach.core.linalg.decimals import (
    ONE,
    ZERO,
    DecimalMatrix,
    Row,
    enough_digits,
    largest_entry,
    substitute,
)
from polyteach.core.linalg.newton import Basis


class Family(NamedTuple):
    """Polynomials P₀, P₁, … in z = (x − centre) / scale."""

    kind: str = "power"  # or "chebyshev", or "legendre"
    centre: float | Decimal = 0
    scale: float = 1

    def falls(self, k: int) -> Decimal:
        """The share d in the recurrence z·Pₖ = (1 − d)·Pₖ₊₁ + d·Pₖ₋₁."""
        if self.kind == "power" or k == 0:
            return ZERO
        return Decimal("0.5") if self.kind == "chebyshev" else Decimal(k) / (2 * k + 1)


def conversion(basis: Basis, families: Sequence[Family]) -> DecimalMatrix:
    """What turns coefficients in `basis` into those of `basis.products` in `families`."""
    products, (_, owners, _, others, above, below) = basis.products, basis.recurrence
    columns: list[Row] = [{0: ONE}]
    with enough_digits(products):
        # Each factor of the products, as slope·z + shift.
        lines = [
            (
                Decimal(families[v].scale) * size,
                (Decimal(families[v].centre) - Decimal(node)) * size,
            )
            for v, node, size in zip(
                owners, basis.nodes.tolist(), map(Decimal, basis.scales.tolist()), strict=True
            )
        ]
        for product, (earlier, factor, v) in zip(products[1:], basis.steps, strict=True):
            old, (slope, shift), family = columns[earlier], lines[factor], families[v]
            if factor in others:  # a level or a wave is the same in every basis
                columns.append({above[i, v, product[v]]: a for i, a in old.items()})
                continue
            column = {i: a * shift for i, a in old.items()} if shift else {}
            for i, amount in old.items():
                amount *= slope
                if share := family.falls(products[i][v]):
                    column[below[i, v]] = column.get(below[i, v], ZERO) + amount * share
                    amount *= 1 - share
                up = above[i, v, None]
                column[up] = column.get(up, ZERO) + amount
            columns.append(column)
        matrix = DecimalMatrix(columns, len(columns)).transposed()
        return matrix if basis.mix is None else matrix @ basis.mix


def to_raw(basis: Basis) -> DecimalMatrix:
    """What turns coefficients in `basis` into those of `basis.terms`, as raw powers."""
    raw = _raw_products(basis)
    if len(basis.terms) < len(basis.products):
        pairs = zip(basis.products, raw.rows, strict=True)
        raw.rows = [row for term, row in pairs if term in basis.positions]
    return raw


def restricted(basis: Basis) -> Basis:
    """Combine the products so that the raw powers which the model leaves out all vanish.

    Each such power is one linear constraint. Gaussian elimination with pivoting spends one
    function on each, and keeps the rest as well conditioned as the products were.
    """
    if basis.terms == basis.products:
        return basis
    size, pairs = len(basis.products), zip(basis.products, _raw_products(basis).rows, strict=True)
    constraints = [row for term, row in pairs if term not in basis.positions]
    mix, left = [{k: ONE} for k in range(size)], list(range(size))
    with enough_digits(basis.products):
        while constraints:
            constraint = constraints.pop()
            left.remove(pivot := largest_entry(constraint, size))
            substitute(constraint, pivot, constraints + mix)
    column = {k: j for j, k in enumerate(left)}
    mix = [{column[k]: entry for k, entry in row.items()} for row in mix]
    return replace(basis, mix=DecimalMatrix(mix, len(left)))


def recombined(basis: Basis, combination: np.ndarray) -> Basis:
    """The basis whose functions are these combinations of the old ones, despite cancellation."""
    mix = DecimalMatrix.of(combination)
    if basis.mix is not None:
        with enough_digits(basis.products):
            mix = basis.mix @ mix
    return replace(basis, mix=mix, cancels=True)


def _raw_products(basis: Basis) -> DecimalMatrix:
    return conversion(basis, [Family("power", -offset) for offset in basis.offsets])
