"""The figures quoted in lesson 01 are those that its cells compute."""

import numpy as np
import pytest

import polyteach as pt
from tests.lessons.support import run, unquoted


def test_fitting():
    v, prose = run("01_fitting")
    row, h = v.richest, v.leverage.max()
    assert not unquoted(
        prose,
        f"earns {v.income:,.0f} francs and spends {-v.line.residuals[row]:.0f} less",
        f"our {v.beta[1]:.2f} becomes {v.parabola.coef['income']:.5f}",
        f"{v.parabola.sigma:.0f} francs, down from the line's {v.line.sigma:.0f}",
        f"{v.parabola.r2:.0%}, up from {v.line.r2:.0%}",
        f"about {pt.fit(v.homes.income, v.y, 8).predict(4000)[0].round(-4):,.0f} on food",
        f"the richest holds {h:.3f}",
        f"misses it by {-v.cubic.residuals[row]:.0f} francs",
        f"row {row}, scores {v.cubic.cooks_distance[row]:.0f}",
    )
    miss = v.spent - v.without.predict(v.income)[0]
    assert -4600 < miss < -4500 and miss == pytest.approx(v.cubic.residuals[row] / (1 - h))
    assert round(v.cubic.standardized_residuals[row]) == -3
    assert np.count_nonzero(np.diff(np.sign(v.cubic.slope(np.sort(v.homes.income))))) == 1
