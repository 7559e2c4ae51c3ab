from fractions import Fraction

import numpy as np
import pytest

from polyteach.core.linalg.double_double import DoubleDouble, Sliced, exact_sum

fractions = np.frompyfunc(Fraction, 1, 1)


def exact(wide):
    return fractions(wide.high) + fractions(wide.low)


def random_wide(rng, shape):
    return exact_sum(rng.normal(size=shape), 1e-17 * rng.normal(size=shape))


@pytest.mark.parametrize("inner", [1, 7, 500])
def test_products_keep_thirty_digits(inner):
    rng = np.random.default_rng(inner)
    a, b = random_wide(rng, (3, inner)), random_wide(rng, (inner, 2))
    assert (abs(exact(a @ b) - exact(a) @ exact(b)) < 1e-30 * (abs(a.high) @ abs(b.high))).all()
    assert (abs(exact(a * a - DoubleDouble.of(1)) - (exact(a) ** 2 - 1)) < 1e-30).all()


@pytest.mark.parametrize(("count", "error"), [(1, 1e-21), (3, 1e-30)])
def test_one_set_of_slices_serves_both_sides(count, error):
    rng = np.random.default_rng(count)
    sizes = 2.0 ** rng.integers(-90, 90, 5)
    matrix = random_wide(rng, (5, 200)).scaled(sizes[:, None])
    matrix[2] = DoubleDouble.of(0.0)
    left, right = random_wide(rng, 5).scaled(1 / sizes), random_wide(rng, 200)
    sliced = Sliced(matrix, count)
    assert (abs(exact(sliced.combined(left)) - exact(left) @ exact(matrix)) < 5 * error).all()
    misses = exact(sliced.times(right, count)) - exact(matrix) @ exact(right)
    assert (abs(misses) < 200 * error * sizes).all()
