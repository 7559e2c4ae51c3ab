"""Each picture draws its result's numbers, with dates on the axis and the user's text intact."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import polyteach as pt

rng = np.random.default_rng(0)
DAYS = pd.Series(pd.date_range("2024-01-01", periods=30), name="day")
Y = pd.Series(np.sin(np.arange(30) / 4) + rng.normal(0, 0.1, 30), name="$ per $1")


@pytest.mark.parametrize(
    ("make", "kind", "drawn"),
    [
        (lambda: pt.spline(DAYS, Y), "curve", lambda r: r.fitted[-1]),
        (lambda: pt.ridge(DAYS, Y, 8), "gcv", lambda r: r.path.gcv.iloc[-1]),
        (lambda: pt.ridge(DAYS, Y, 8), "coefficients", lambda r: r.coef_path().z.iloc[-1]),
        (lambda: pt.compare_smoothers(DAYS, Y, 4), None, lambda r: r.fits[0].fitted[-1]),
        (lambda: pt.reach(DAYS, Y, 4), None, lambda r: r.changes.iloc[-1, 0]),
        (lambda: pt.forecast_fan(DAYS, Y), "curves", lambda r: r.table.forecast[1]),
        (lambda: pt.forecast_fan(DAYS, Y), "leverage", lambda r: r.table.leverage[1]),
        (lambda: pt.backtest(DAYS, Y), "curves", lambda r: r.candidates.fit(1).predict(DAYS)[-1]),
        (lambda: pt.backtest(DAYS, Y), "errors", lambda r: r.table.forecast_error[5]),
        (lambda: pt.runge(max_degree=4), "curves", lambda r: 1 / 26),
        (lambda: pt.runge(max_degree=4), "lebesgue", lambda r: r.table.equal_lebesgue[4]),
    ],
)
def test_the_first_line_ends_at_the_results_value(make, kind, drawn):
    result = make()
    ax = result.plot(**{"kind": kind} if kind else {})
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(drawn(result))
    assert "$" not in ax.get_ylabel().replace(r"\$", "")


@pytest.mark.parametrize("columns", [2, 3])
def test_hidden_points_are_marked(columns):
    plant = pt.datasets.stackloss()
    result = pt.hidden_extrapolation(plant.iloc[:, :columns], plant.loss, at=[78, 18, 85][:columns])
    marks = result.plot().collections[-1]
    assert marks.get_label() == "New point: hidden"
    expected = [[78, 18]] if columns == 2 else result.table[["fit", "leverage"]]
    assert_allclose(marks.get_offsets(), expected)
