import numpy as np
import pytest

import polyteach as pt

X = np.arange(30.0)
Y = X**2 + np.random.default_rng(0).normal(0, 0.1, 30)


def test_each_rule_has_a_dot_at_its_choice():
    selection = pt.select_degree(X, Y)
    dots = selection.plot().collections[-1].get_offsets()
    assert dots[:, 0].tolist() == list(selection.choices.values())


def test_forecasts_are_drawn_after_the_data():
    found = pt.difference_estimate(X, Y)
    line = found.plot(forecast=3).lines[0]
    np.testing.assert_allclose(line.get_xydata()[1:], np.c_[[30, 31, 32], found.forecast(3)])


def test_study_bars_are_the_shares():
    study = pt.selection_study([1, 1], runs=20, selectors=["aic", "bic"])
    widths = [bar.get_width() for bar in study.plot().patches[:2]]
    np.testing.assert_allclose(widths, study.table.correct)


@pytest.mark.parametrize("y", [Y[:5], X[:5] ** 2, np.zeros(5)])
@pytest.mark.parametrize(
    "analysis", [pt.select_degree, pt.cross_validate, pt.magnitude_table, pt.difference_estimate]
)
def test_tiny_and_exact_data_draw_on_finite_axes(analysis, y):
    result = analysis(X[:5], y)
    assert np.isfinite(result.plot().get_ylim()).all()
    assert "<table" in result._repr_html_()
