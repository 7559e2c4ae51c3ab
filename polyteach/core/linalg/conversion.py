"""From the solver's basis to the bases that people read, in exact arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from polyteach.core.linalg.decimals import enough_digits, sparse_product, to_decimals
from polyteach.core.linalg.newton import Basis
from polyteach.core.terms import Term, is_power, shifted, with_entry


@dataclass(frozen=True)
class Family:
    """Polynomials P₀, P₁, … in z = (x − centre) / scale."""

    kind: str = "power"  # or "chebyshev", or "legendre"
    centre: float | Decimal = 0.0
    scale: float = 1

    def times(self, k: int, node: Decimal) -> list[tuple[int, Decimal]]:
        """(x − node)·Pₖ in terms of Pₖ₊₁, Pₖ and Pₖ₋₁, each with its change of degree."""
        scale, same = Decimal(self.scale), (0, Decimal(self.centre) - node)
        if self.kind == "power" or k == 0:
            return [(1, scale), same]
        down = Decimal("0.5") if self.kind == "chebyshev" else Decimal(k) / (2 * k + 1)
        return [(1, scale * (1 - down)), same, (-1, scale * down)]


def conversion(basis: Basis, families: Sequence[Family]) -> np.ndarray:
    """Decimals that turn coefficients in `basis` into those of `basis.products` in `families`."""
    position = {term: i for i, term in enumerate(basis.products)}
    columns = [{basis.products[0]: Decimal(1)}]
    nodes, scales = (list(map(Decimal, each.tolist())) for each in (basis.nodes, basis.scales))
    with enough_digits(basis.products):
        for product, (earlier, factor, v) in zip(basis.products[1:], basis.steps, strict=True):
            if not is_power(entry := product[v]):  # a level or a wave is the same in every basis
                columns.append({with_entry(t, v, entry): a for t, a in columns[earlier].items()})
                continue
            column: dict[Term, Decimal] = {}
            for term, amount in columns[earlier].items():
                for change, share in families[v].times(term[v], nodes[factor]):
                    if share:
                        moved = shifted(term, v, change) if change else term
                        column[moved] = column.get(moved, 0) + amount * share * scales[factor]
            columns.append(column)
        matrix = np.full((len(columns), len(columns)), Decimal(0))
        for j, column in enumerate(columns):
            for term, amount in column.items():
                matrix[position[term], j] = amount
        return matrix if basis.mix is None else sparse_product(matrix, basis.mix)


def to_raw(basis: Basis) -> np.ndarray:
    """Decimals that turn coefficients in `basis` into those of `basis.terms`, as raw powers."""
    raw, wanted = _raw_products(basis), basis.positions
    return raw if len(wanted) == len(raw) else raw[[term in wanted for term in basis.products]]


def restricted(basis: Basis, precise: bool = False) -> Basis:
    """Combine the products so that the raw powers which the model leaves out all vanish.

    Each such power is one linear constraint. Gaussian elimination with pivoting spends one
    function on each, and keeps the rest as well conditioned as the products were. `precise` keeps
    their relative accuracy near the origin too, where the constraints can force them to zero.
    """
    if basis.terms == basis.products:
        return basis
    size, wanted = len(basis.products), set(basis.terms)
    unwanted = _raw_products(basis)[[term not in wanted for term in basis.products]]
    table = np.vstack([unwanted[::-1], to_decimals(np.eye(size, dtype=int))])
    with enough_digits(basis.products):
        for _ in unwanted:
            constraint, table = table[0], table[1:]
            pivot = np.abs(constraint).argmax()
            rows, columns = table[:, pivot].nonzero()[0], constraint.nonzero()[0]
            multiples = constraint[columns] / constraint[pivot]
            table[rows[:, None], columns] -= table[rows, pivot, None] * multiples
            table = np.concatenate([table[:, :pivot], table[:, pivot + 1 :]], axis=1)
    return replace(basis, mix=table, cancels=precise)


def recombined(basis: Basis, combination: np.ndarray) -> Basis:
    """The basis whose functions are these combinations of the old ones, despite cancellation."""
    mix = to_decimals(combination)
    if basis.mix is not None:
        with enough_digits(basis.products):
            mix = sparse_product(basis.mix, mix)
    return replace(basis, mix=mix, cancels=True)


def _raw_products(basis: Basis) -> np.ndarray:
    return conversion(basis, [Family(centre=Decimal(-offset)) for offset in basis.offsets])
