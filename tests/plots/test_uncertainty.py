import numpy as np
import pandas as pd
import pytest

import polyteach as pt

YEARS = pd.Series(np.arange(1900, 2021, 10), name="$year^$")


def line(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_ydata()


def test_conditioning_plots_show_its_numbers():
    result = pt.conditioning(YEARS, 6)
    np.testing.assert_allclose(10 ** line(result.plot(), "raw"), result.by_degree.raw)
    smallest = line(result.plot(kind="singular"), "raw")[-1]
    assert 10**-smallest == pytest.approx(result.table.condition["raw"])
    heights = [bar.get_height() for bar in result.plot(kind="digits").containers[1]]
    np.testing.assert_allclose(heights, result.digits_lost.QR)


def test_perturbation_plot_keeps_names_literal():
    curves, moves = pt.conditioning(YEARS, 2).perturb(trials=5).plot()
    curves.figure.canvas.draw()
    assert (len(curves.lines), len(moves.collections[0].get_offsets())) == (5, 15)


def test_error_plots_show_their_tables():
    split, curve = pt.bias_variance(runs=20), pt.learning_curve(degrees=[3], sizes=[10, 20])
    np.testing.assert_allclose(line(split.plot(), "Bias²"), split.exact.bias2)
    np.testing.assert_allclose(line(split.plot(degree=9), "Variance"), split.pointwise(9).variance)
    np.testing.assert_allclose(line(curve.plot(), "Degree 3"), curve.table.test)


@pytest.mark.parametrize("predictors", [1, 2])
def test_coverage_plot_shows_every_place(predictors):
    x = np.random.default_rng(0).uniform(size=(20, predictors))
    result = pt.coverage(lambda *columns: sum(columns), x, degree=1, runs=50)
    assert sorted(line(result.plot(), "Confidence interval")) == sorted(result.pointwise.confidence)
