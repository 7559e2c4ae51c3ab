"""Small matrices of long decimals, for changes of basis that must lose no digits."""

import decimal
from collections.abc import Callable
from contextlib import AbstractContextManager
from decimal import Decimal
from typing import Any

import numpy as np

from polyteach.core.linalg.double_double import DoubleDouble
from polyteach.core.terms import Terms, degree_of

to_decimals: Callable[[np.ndarray], Any] = np.frompyfunc(Decimal, 1, 1)


def enough_digits(terms: Terms) -> AbstractContextManager[decimal.Context]:
    """Moving the origin can cancel 19 digits for each degree; carry those and 40 more."""
    return decimal.localcontext(decimal.Context(prec=40 + 19 * degree_of(terms[-1])))


def to_double_double(decimals: np.ndarray) -> DoubleDouble:
    result, used = DoubleDouble.of(np.zeros(decimals.shape)), decimals.nonzero()
    high = decimals[used].astype(float)  # most are zero, and converting a decimal is slow
    result[used] = DoubleDouble(high, (decimals[used] - to_decimals(high)).astype(float))
    return result


def sparse_product(sparse: np.ndarray, dense: np.ndarray) -> np.ndarray:
    """`sparse @ dense`, without the time that multiplying by zeros would take."""
    return np.array([row[used] @ dense[used] for row in sparse for used in [row.nonzero()[0]]])
