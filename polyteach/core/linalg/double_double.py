"""Double-double arithmetic: about 32 digits, carried as the sum of two float64 arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

FIRST_HALF = np.int64(-1 << 27)  # a mask for a float64's sign, exponent and leading 26 bits


@dataclass(slots=True)
class DoubleDouble:
    """The numbers `high + low`, where `low` is what rounding to float64 would lose.

    >>> total = DoubleDouble.of(1.0) + 1e-20 - 1.0
    >>> float(total.high)
    1e-20
    """

    high: np.ndarray
    low: np.ndarray

    @classmethod
    def of(cls, values: Any) -> DoubleDouble:
        high = np.asarray(values, dtype=float)
        return cls(high, np.zeros(high.shape))

    def __getitem__(self, index: Any) -> DoubleDouble:
        return DoubleDouble(self.high[index], self.low[index])

    def __setitem__(self, index: Any, value: DoubleDouble) -> None:
        self.high[index], self.low[index] = value.high, value.low

    def __neg__(self) -> DoubleDouble:
        return DoubleDouble(-self.high, -self.low)

    def __add__(self, other: DoubleDouble | np.ndarray | float) -> DoubleDouble:
        if isinstance(other, DoubleDouble):
            total = exact_sum(self.high, other.high)
            return exact_sum(total.high, total.low + (self.low + other.low))
        total = exact_sum(self.high, other)
        return exact_sum(total.high, total.low + self.low)

    def __sub__(self, other: DoubleDouble | np.ndarray | float) -> DoubleDouble:
        return self + -other

    def __mul__(self, other: DoubleDouble) -> DoubleDouble:
        return self.multiply(other)

    def multiply(self, other: DoubleDouble, out: DoubleDouble | None = None) -> DoubleDouble:
        """Dekker's product: halves of 26 bits multiply without rounding."""
        (a1, a2), (b1, b2) = _halves(self.high), _halves(other.high)
        high = np.multiply(self.high, other.high, out.high if out else None)
        lost = np.subtract(a1 * b1, high, out.low if out else None)
        for a, b in (a1, b2), (a2, b1), (a2, b2), (self.high, other.low), (self.low, other.high):
            lost += a * b
        return out or DoubleDouble(high, lost)

    def scaled(self, powers_of_two: np.ndarray) -> DoubleDouble:
        return DoubleDouble(self.high * powers_of_two, self.low * powers_of_two)

    def __matmul__(self, other: DoubleDouble) -> DoubleDouble:
        product = Sliced(self, 3).times(other, 3)
        return exact_sum(product.high, product.low)


class Sliced:
    """A matrix made ready for Ozaki's product.

    Slices with few bits each multiply and add up without rounding, so ordinary fast matrix
    products do all the work. Each of the `count` slices adds about six digits to float64's.
    A product comes as a large part and a small one, which may overlap.
    """

    def __init__(self, matrix: DoubleDouble, count: int) -> None:
        self.bits = (52 - max(matrix.high.shape).bit_length()) // 2
        self.sizes = np.maximum.reduce(np.abs(matrix.high), axis=-1, keepdims=True)
        self.units = power_above(self.sizes)
        slices, rests = self._cut(matrix, self.units, count, every_rest=False)
        self.parts = [*slices, *rests]

    def times(self, other: DoubleDouble, count: int) -> DoubleDouble:
        """`matrix @ other`, to the precision of `count` slices."""
        units = power_above(np.maximum.reduce(np.abs(other.high)))
        return self._product(self.parts, other, units, count)

    def combined(self, shares: DoubleDouble) -> DoubleDouble:
        """`shares @ matrix`. Each row has its own unit, so each share is cut to make up for it."""
        units = power_above(np.maximum.reduce(np.abs(shares.high) * self.sizes[:, 0]))
        left = [part.T for part in self.parts]
        return self._product(left, shares, units / self.units[:, 0], len(left) - 1)

    def _product(
        self, left: list[np.ndarray], other: DoubleDouble, units: Any, count: int
    ) -> DoubleDouble:
        right, rests = self._cut(other, units, count, every_rest=True)
        high, low = left[0] @ right[0], left[0] @ rests[-1]
        for i in range(1, len(left)):
            low += left[i] @ (rests[-1 - i] if i < count else other.high)
        for k in range(1, count):
            level = left[0] @ right[k]
            for i in range(1, k + 1):  # these share a last bit, so their sum is exact
                level += left[i] @ right[k - i]
            total = exact_sum(high, level)
            high = total.high
            low += total.low
        return DoubleDouble(high, low)

    def _cut(
        self, values: DoubleDouble, units: Any, count: int, every_rest: bool
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The leading bits below `units`, the next bits, and so on; and what the cuts leave."""
        slices, rests, rest = [], [], values.high
        for k in range(1, count + 1):
            ruler = units * (0.75 * 2.0 ** (53 - k * self.bits))  # adding it rounds off the rest
            slices.append(part := rest + ruler)
            part -= ruler
            rest = np.subtract(rest, part, out=None if k == 1 else rest)
            if every_rest and k < count:
                rests.append(rest + values.low)
        rest += values.low
        return slices, [*rests, rest]


def exact_sum(a: np.ndarray, b: Any) -> DoubleDouble:
    """Knuth's two-sum: a + b, and exactly what rounding took from it."""
    total = a + b
    b_part = total - a
    lost = b_part - total
    lost += a
    b_part -= b
    lost -= b_part
    return DoubleDouble(total, lost)


def _halves(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = (values.view(np.int64) & FIRST_HALF).view(float)
    return top, values - top


def power_above(sizes: Any) -> Any:
    """The least powers of two that exceed `sizes`."""
    return np.ldexp(1.0, np.frexp(sizes)[1])
