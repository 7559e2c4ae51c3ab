"""An equation shows no digits that are only rounding."""

import numpy as np
import pytest

import polyteach as pt


def test_a_term_that_is_only_rounding_is_left_out():
    x = np.linspace(0.1, 3.3, 17)
    assert repr(pt.fit(x, 1 + x**2, 2).equation()) == "y = 1 + 1*x^2"


def test_a_groups_coefficient_is_not_a_sum_of_rounded_ones():
    means = np.array([401 / 9, 24, 2 / 7, 26])
    cells = {"a": np.repeat(["p", "q"], 4), "b": np.tile(["r", "r", "s", "s"], 2)}
    groups = pt.fit(cells, means.repeat(2) + np.tile([-1, 1], 4), 0).equation().by_group()
    printed = [one.expression() for one in groups.values()]
    assert printed[1::2] == ["24", "26"]
    assert list(map(float, printed)) == pytest.approx(means, abs=1e-6 * 46)
