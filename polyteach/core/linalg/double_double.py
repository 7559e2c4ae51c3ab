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
        # Dekker's product: halves of 26 bits multiply without rounding.
        (a1, a2), (b1, b2) = _halves(self.high), _halves(other.high)
        high = self.high * other.high
        lost = a1 * b1 - high
        for a, b in (a1, b2), (a2, b1), (a2, b2), (self.high, other.low), (self.low, other.high):
            lost += a * b
        return DoubleDouble(high, lost)

    def sum(self, axis: int) -> DoubleDouble:
        # Adding a large ruler rounds the numbers to one grid, on which they add up exactly.
        ruler = 2 * np.add.reduce(np.abs(self.high), axis, keepdims=True)
        top = (self.high + ruler) - ruler
        return exact_sum(np.add.reduce(top, axis), np.add.reduce(self.high - top + self.low, axis))

    def __matmul__(self, other: DoubleDouble) -> DoubleDouble:
        return self.dot(other)

    def dot(self, other: DoubleDouble, slices: int = 3) -> DoubleDouble:
        """Ozaki's product. Slices with few bits each multiply and add up without rounding, so
        ordinary fast matrix products do all the work. Each adds six digits or more to float64's."""
        bits = (52 - len(other.high).bit_length()) // 2
        left, left_rest = self._slices(slices, bits, axis=-1)
        right, right_rest = other._slices(slices, bits, axis=0)
        high = left[0] @ right[0]
        low = left_rest[-1] @ other.high
        for i in range(slices):
            low += left[i] @ right_rest[-1 - i]
            for j in range(1 if i == 0 else 0, slices - i):
                total = exact_sum(high, left[i] @ right[j])
                high, low = total.high, low + total.low
        return exact_sum(high, low)

    def _slices(self, count: int, bits: int, axis: int) -> tuple[list[Any], list[Any]]:
        """The leading `bits` bits, the next `bits`, and so on; and what each cut leaves.

        A left factor, cut along its last axis, needs only what the last cut leaves.
        """
        rest = np.abs(self.high)
        _, exponent = np.frexp(np.maximum.reduce(rest, axis, keepdims=True))
        ruler = np.ldexp(0.75, exponent + 53 - bits)  # adding it rounds off the lower bits
        slices, rests, rest[:] = [], [], self.high
        for k in range(count):
            slices.append(rest + ruler)
            slices[k] -= ruler
            rest -= slices[k]
            if axis == 0 or k == count - 1:
                rests.append(rest + self.low)
            ruler *= 2.0**-bits
        return slices, rests


def exact_sum(a: Any, b: Any) -> DoubleDouble:
    """Knuth's two-sum: a + b, and exactly what rounding took from it."""
    total = a + b
    b_part = total - a
    return DoubleDouble(total, (a - (total - b_part)) + (b - b_part))


def _halves(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = (values.view(np.int64) & FIRST_HALF).view(float)
    return top, values - top
