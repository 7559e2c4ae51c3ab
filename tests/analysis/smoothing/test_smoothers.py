"""The spline against scipy, LOWESS against statsmodels, and reach against refits."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import make_smoothing_spline
from statsmodels.nonparametric.smoothers_lowess import lowess

import polyteach as pt
from polyteach.analysis.smoothing.spline import spread_knots

rng = np.random.default_rng(3)
X = rng.uniform(0, 10, 40)
Y, W, ORDER = np.sin(X) + rng.normal(0, 0.2, 40), rng.uniform(0.5, 2, 40), np.argsort(X)


@pytest.mark.parametrize("penalty", [1e-4, 0.3, 100])
def test_the_spline_is_scipys(penalty):
    theirs = make_smoothing_spline(X[ORDER], Y[ORDER], W[ORDER], penalty)
    fit, grid = pt.spline(X, Y, penalty, weights=W), np.linspace(X.min(), X.max(), 99)
    assert_allclose(fit.predict(grid), theirs(grid), atol=1e-8)
    assert fit.rss == pytest.approx(W @ (Y - theirs(X)) ** 2)
    units = [make_smoothing_spline(X[ORDER], e, W[ORDER], penalty)(X) for e in np.eye(40)[:, ORDER]]
    assert_allclose(fit.influence(X), np.transpose(units), atol=1e-8)
    assert fit.edf == pytest.approx(np.trace(units))
    end = X.max()
    assert fit.predict(end + 5) == pytest.approx(theirs(end) + 5 * theirs(end, nu=1))


def test_repeated_x_count_as_their_weighted_mean():
    x = X.round()
    means = pd.Series(Y).groupby(x).agg(["mean", "size"])
    theirs = make_smoothing_spline(means.index, means["mean"], means["size"], 0.5)
    fit = pt.spline(x, Y, 0.5)
    assert_allclose(fit.fitted, theirs(x), atol=1e-10)
    assert fit.rss == pytest.approx(np.sum((Y - theirs(x)) ** 2))


def test_many_rows_share_200_knots():
    x = np.linspace(0, 10, 2000)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.2, 2000)
    fit = pt.spline(x, y, 1.0)
    assert len(fit.knots) == 200
    assert_allclose(fit.fitted, make_smoothing_spline(x, y, lam=1.0)(x), atol=1e-4)


@pytest.mark.parametrize(
    "x",
    [
        np.append(X, 1e7),
        np.exp(2 * X),
        np.array([0.3, 0.1 + 0.2, 1, 2, 3, 3 + 1e-10, 4]),
        np.array([1.0, 2, 1, 2]),
        1e-90 * X,
        pd.date_range("2020-01-01", periods=50),
    ],
)
def test_awkward_x(x):
    y = np.sqrt(np.argsort(np.argsort(x))) + np.random.default_rng(1).normal(0, 0.1, len(x))
    fit = pt.spline(x, y)
    assert fit.rss == pytest.approx(np.sum((y - fit.predict(x)) ** 2), rel=1e-6)
    assert fit.edf == pytest.approx(np.trace(fit.influence(x)), rel=1e-6)
    assert fit.rss <= pt.fit(x, y, 1).rss * (1 + 1e-9)


@pytest.mark.parametrize("y", [0 * X, 0 * X + 3, 0.3 * X + 1e6])
def test_gcv_does_not_chase_rounding(y):
    assert pt.spline(X, y).edf == pytest.approx(2)


def test_gcv_passes_over_a_lucky_rough_dip():
    draw = np.random.default_rng(9)
    x = np.sort(draw.uniform(0, 10, 40))
    truth = 0.02 * x + np.exp(-(((x - 3.5) / 1.1) ** 2))
    y = truth + draw.normal(0, 0.1, 40)
    fit = pt.spline(x, y)
    deepest = pt.spline(x, y, fit.path.gcv.idxmin())
    assert fit.edf < deepest.edf - 5
    assert np.linalg.norm(fit.fitted - truth) < np.linalg.norm(deepest.fitted - truth)


@pytest.mark.parametrize(("x", "span"), [(X, 0.3), (X, 1), (X.round(), 0.6), (X * 1e-9, 0.5)])
def test_lowess_is_statsmodels(x, span):
    fit, unit = pt.lowess(x, Y, span), x / x.max()
    matrix = np.transpose([lowess(e, unit, span, it=0, return_sorted=False) for e in np.eye(40)])
    assert_allclose(fit.fitted, matrix @ Y, atol=1e-10)
    assert_allclose(fit.influence(x), matrix, atol=1e-10)
    assert (fit.edf, fit.rss) == pytest.approx((np.trace(matrix), np.sum((Y - matrix @ Y) ** 2)))


def local_height(x, y, weights, count, at):
    """LOWESS at one place, from its definition."""
    distance = np.abs(x - at)
    tricube = (1 - np.minimum(distance / np.sort(distance)[count - 1], 1) ** 3) ** 3
    near = tricube > 0
    return pt.fit(x[near], y[near], 1, weights=(tricube * weights)[near]).predict(at)[0]


@pytest.mark.parametrize("x", [X, X + 1.7e9, np.append(X[1:], 1e5), np.append(X[1:], -1e9)])
def test_lowess_with_weights_and_far_rows(x):
    fit = pt.lowess(x, Y, weights=W)
    assert_allclose(fit.fitted, [local_height(x, Y, W, 26, at) for at in x], atol=1e-7)
    assert_allclose(fit.influence(x) @ Y, fit.fitted, atol=1e-12)
    assert fit.edf == pytest.approx(np.trace(fit.influence(x)))
    assert fit.rss == pytest.approx(W @ fit.residuals**2)


@pytest.mark.parametrize("span", [0.05, 0.7])
@pytest.mark.parametrize("spacing", [np.positive, np.exp, lambda x: x.round(1)])
@pytest.mark.parametrize("many", [1000, 20_000])
def test_lowess_sums_many_rows_in_blocks_or_condensed(spacing, span, many, monkeypatch):
    monkeypatch.setattr("polyteach.analysis.smoothing.lowess.MANY_ROWS", many)
    monkeypatch.setattr("polyteach.analysis.smoothing.lowess.BLOCK_VALUES", 1000)
    draw, n = np.random.default_rng(5), 4500
    x, y, w = spacing(draw.uniform(0, 10, n)), draw.normal(size=n), draw.uniform(0.1, 9, n)
    fit, anchors = pt.lowess(x, y, span, weights=w), spread_knots(np.sort(x))[::9]
    expected = [local_height(x, y, w, int(span * n), at) for at in anchors]
    assert_allclose(fit.predict(anchors), expected, atol=1e-11)
    blocks = np.split(np.arange(n), 30)
    assert fit.edf == pytest.approx(sum(np.trace(fit.influence(x[b], b)) for b in blocks))


def test_lowess_on_few_rows_or_few_values():
    x = np.arange(5.0)
    assert_allclose(pt.lowess(x, Y[:5]).fitted, lowess(Y[:5], x, 0.8, it=0, return_sorted=False))
    assert_allclose(pt.lowess([1, 2], [3, 7]).predict(1.5), 5)
    groups = pt.lowess(X > 5, Y, 0.2)  # each window holds one value of x
    assert_allclose(groups.predict([0, 1]), [Y[X <= 5].mean(), Y[X > 5].mean()])
    assert groups.edf == pytest.approx(2)


def test_lowess_finds_the_span_closest_to_an_edf():
    every = [pt.lowess(X, Y, count / 40).edf for count in range(4, 41)]
    assert pt.lowess(X, Y, edf=7).edf == min(every, key=lambda edf: abs(edf - 7))


def test_reach_is_what_a_refit_does():
    reach = pt.reach(X, Y, 6, at=2)
    assert reach.row == np.abs(X - 2).argmin()
    after = pt.compare_smoothers(X, Y + np.eye(40)[reach.row], 6)
    grid = reach.changes.index
    for old, new in zip(reach.compared.fits, after.fits, strict=True):
        assert_allclose(reach.changes[old.name], new.predict(grid) - old.predict(grid), atol=1e-10)
    assert reach.table.at_the_row["Degree 6"] == pytest.approx(pt.fit(X, Y, 6).leverage[reach.row])


def test_weights_reach_all_three_curves():
    compared = pt.compare_smoothers(X, Y, 4, weights=W)
    assert compared.table.edf.tolist() == pytest.approx([5, 5, 5], abs=0.2)
    alone = [pt.fit(X, Y, 4, weights=W), pt.spline(X, Y, edf=5, weights=W)]
    for fit, same in zip(compared.fits, [*alone, pt.lowess(X, Y, edf=5, weights=W)], strict=True):
        assert_allclose(fit.fitted, same.fitted)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.spline(np.c_[X, Y], Y), "one predictor"),
        (lambda: pt.spline(X, Y, edf=1), "between 2 and 40"),
        (lambda: pt.lowess(X, Y, 0.01), "Raise the span"),
        (lambda: pt.lowess(X, Y, edf=41), "between 2 and 40"),
        (lambda: pt.lowess(X, Y, 30), "share of the rows"),
        (lambda: pt.lowess(X, Y).predict(11), "beyond the data"),
        (lambda: pt.reach(X, Y, 3, at=[1, 2]), "one value"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pt.PolyteachError, match=message):
        call()
