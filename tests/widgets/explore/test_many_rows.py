"""Explorers that can't afford every row say which they used."""

import numpy as np
import pytest

import polyteach as pt

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 10, 30_000)
Y = 5 + X + RNG.normal(0, 0.5, len(X))


def test_knots_fits_a_sample_over_the_whole_range(opened):
    explorer = opened(pt.explore.knots, X, Y)
    view = explorer.update(3.0, 5.0, 7.0, 3)
    assert view.caption.endswith("Fitted to a random 5,000 of the 30,000 rows.")
    assert view.readouts["GCV"] == pytest.approx(0.25, rel=0.06)
    assert explorer.axes[0].lines[0].get_xdata()[[0, -1]].tolist() == [X.min(), X.max()]


def test_scales_offers_only_those_that_all_the_rows_allow(opened):
    explorer = opened(pt.explore.scales, X, np.where(np.arange(len(X)) == 7, 0, Y))
    assert list(explorer.y_scale.values) == ["linear", "sqrt"]
    assert "5,000 of the 30,000" in explorer.update(1, "linear", "linear", "equal").caption


def test_coverage_keeps_enough_runs(opened):
    explorer = opened(pt.explore.coverage, pt.fit(X, Y, 1), degrees=[1])
    view = explorer.update(1, 1, explorer.x0.values[1])
    assert "20,000 rows, spread as the 30,000" in view.caption
    assert 90 <= float(view.readouts["Held at x₀, of 200"].rstrip("%")) <= 99
