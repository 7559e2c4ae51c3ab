"""Inference against statsmodels, on designs that are well conditioned in raw powers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.polynomial import chebyshev, legendre
from pytest import approx
from statsmodels.stats import diagnostic, stattools

import polyteach as pt

MODELS = {
    "cubic": [(0,), (1,), (2,), (3,)],
    "gap": [(0,), (1,), (3,)],
    "no constant": [(1,), (2,)],
    "surface": [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)],
}


def design(x, terms):
    return (x[:, None, :] ** np.array(terms)).prod(axis=2)


def pair(model, weighted=False, n=60):
    rng, terms = np.random.default_rng(len(model)), MODELS[model]
    x = rng.uniform(-1, 2, (n, len(terms[0])))
    y = 1 + np.sin(2 * x).sum(axis=1) + rng.normal(0, 0.3, n)
    w = rng.uniform(0.2, 3, n) if weighted else None
    theirs = sm.WLS(y, design(x, terms), 1.0 if w is None else w)
    return pt.fit(x, y, terms=terms, weights=w), theirs


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_classical(model, weighted):
    fit, theirs = pair(model, weighted)
    theirs = theirs.fit()
    assert fit.cov.to_numpy() == approx(theirs.cov_params())
    assert fit.pvalues.to_numpy() == approx(theirs.pvalues, rel=1e-9, abs=0)
    assert fit.conf_int(0.9).to_numpy() == approx(theirs.conf_int(0.1))
    assert (fit.r2, fit.adj_r2) == approx((theirs.rsquared, theirs.rsquared_adj))
    assert (fit.f_test().f, fit.f_test().pvalue) == approx(
        (theirs.fvalue, theirs.f_pvalue), rel=1e-9, abs=0
    )
    assert fit.residuals == approx(theirs.resid)

    whitened = sm.OLS(theirs.model.wendog, theirs.model.wexog).fit().get_influence()
    assert fit.leverage == approx(whitened.hat_matrix_diag)
    assert fit.cooks_distance == approx(whitened.cooks_distance[0])

    new = np.linspace(-2, 3, 4 * len(fit.terms[0])).reshape(4, -1)
    frame = theirs.get_prediction(design(new, fit.terms), weights=2.0).summary_frame(0.01)
    for kind, prefix in [("confidence", "mean"), ("prediction", "obs")]:
        ours = fit.interval(new, kind, level=0.99, weights=2.0)[["lower", "upper"]]
        assert ours.to_numpy() == approx(frame.filter(like=f"{prefix}_ci").to_numpy())


@pytest.mark.parametrize("n", [60, 20_000])
@pytest.mark.parametrize("errors", ["HC3", "HAC"])
@pytest.mark.parametrize("model", MODELS)
def test_robust_errors(model, errors, n):
    fit, theirs = pair(model, weighted=errors == "HAC", n=n)
    options = {"maxlags": 3, "use_correction": True} if errors == "HAC" else None
    fit = fit.with_errors(errors, options and 3)
    theirs = theirs.fit(cov_type=errors, cov_kwds=options, use_t=True)
    assert fit.cov.to_numpy() == approx(theirs.cov_params(), rel=1e-8, abs=0)
    first_and_last = np.eye(len(fit.terms))[[0, -1]]
    assert fit.f_test([fit.terms[0], fit.terms[-1]]).f == approx(
        theirs.f_test(first_and_last).fvalue
    )
    assert fit.to_statsmodels().bse.to_numpy() == approx(fit.in_basis("orthogonal").stderr.array)


@pytest.mark.parametrize("model", MODELS)
def test_sequential_sums_of_squares(model):
    fit, theirs = pair(model)
    degrees = np.sum(fit.terms, axis=1)

    def rss(columns):
        return sm.OLS(theirs.endog, theirs.exog[:, columns]).fit().ssr

    for degree, row in fit.anova().iterrows():
        before = rss(degrees < degree) if (degrees < degree).any() else np.sum(theirs.endog**2)
        assert row.sum_sq == approx(before - rss(degrees <= degree))
        assert row.df == (degrees == degree).sum()


def test_residual_tests():
    fit, theirs = pair("surface")
    theirs, tests = theirs.fit(), fit.residual_tests()
    expected = [
        stattools.jarque_bera(theirs.resid)[:2],
        diagnostic.het_breuschpagan(theirs.resid, theirs.model.exog)[:2],
    ]
    lagged = np.c_[theirs.model.exog, np.r_[0, theirs.resid[:-1]]]
    assert tests.table[["statistic", "p"]][:2].to_numpy() == approx(np.array(expected))
    assert tests.table.statistic["independence"] == approx(
        60 * sm.OLS(theirs.resid, lagged).fit().rsquared
    )
    assert tests.durbin_watson == approx(stattools.durbin_watson(theirs.resid))


def test_lack_of_fit_compares_with_one_mean_a_group():
    x = np.repeat(np.arange(6.0), 3)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 18)
    means = sm.OLS(y, pd.get_dummies(x, dtype=float)).fit()
    f, p, _ = means.compare_f_test(sm.OLS(y, np.vander(x, 3)).fit())
    tests = pt.fit(x, y, 2).residual_tests()
    assert tests.table.loc["lack of fit"].tolist()[1:] == approx([f, p], rel=1e-9, abs=0)
    assert "pattern that the model misses" in tests.summary


def test_slopes():
    fit, theirs = pair("surface")
    a, b = 0.5, -0.25
    test = theirs.fit().t_test([0, 0, 1, 0, a, 2 * b])
    assert fit.slope([a, b], along="x2") == approx(test.effect)
    assert fit.slope_interval([a, b], 1)[["lower", "upper"]].to_numpy() == approx(test.conf_int())
    with pytest.raises(pt.PolyteachError, match="along='x1'"):
        fit.slope([a, b])


@pytest.mark.parametrize("noise", [0.1, 0])
def test_higher_derivatives(noise):
    x = np.linspace(-1, 2, 30)
    fit = pt.fit(x, x**5 + np.random.default_rng(0).normal(0, noise, 30), 5)
    expected = np.polynomial.Polynomial(fit.coef).deriv(2)(x)
    assert fit.solution.evaluate(x[:, None], (2,)) == approx(expected, abs=1e-10)


@pytest.mark.parametrize("basis", ["centred", "Scaled", "chebyshev", "legendre"])
def test_named_bases(basis):
    x = np.random.default_rng(0).uniform(1990, 2020, 50)
    y = np.sin(x / 5) + np.random.default_rng(1).normal(0, 0.1, 50)
    z = x - x.mean() if basis == "centred" else (2 * x - x.min() - x.max()) / np.ptp(x)
    vander = {"chebyshev": chebyshev.chebvander, "legendre": legendre.legvander}
    theirs = sm.OLS(y, vander.get(basis, np.polynomial.polynomial.polyvander)(z, 4)).fit()
    ours = pt.fit(x, y, 4).in_basis(basis)
    assert ours.coef.to_numpy() == approx(theirs.params)
    assert ours.stderr.to_numpy() == approx(theirs.bse)


def test_orthogonal_basis_is_gram_schmidt():
    fit, theirs = pair("cubic")
    q, r = np.linalg.qr(theirs.exog)
    ours = fit.in_basis("orthogonal")
    assert ours.coef.to_numpy() == approx(np.sign(r.diagonal()) * (q.T @ theirs.endog))
    assert ours.stderr.to_numpy() == approx([fit.sigma] * 4)


@pytest.mark.parametrize("model", ["cubic", "gap"])
def test_hand_overs_are_the_same_curve(model):
    fit, _ = pair(model, weighted=True)
    assert fit.to_numpy()(fit.data.x[:, 0]) == approx(fit.fitted)
    assert fit.to_statsmodels().fittedvalues.to_numpy() == approx(fit.fitted)
    assert fit.to_statsmodels().rsquared == approx(fit.r2)


def test_hidden_extrapolation_is_flagged():
    a = np.linspace(0, 1, 30)
    x = np.c_[a, a + np.random.default_rng(0).normal(0, 0.02, 30)]
    fit = pt.fit(x, np.sin(9 * a), 1)
    assert fit.interval([[0.5, 0.5], [0.1, 0.9], [2, 2]]).extrapolated.tolist() == [0, 1, 1]
    assert not fit.interval(x).extrapolated.any()


@pytest.mark.parametrize("n", [10, 20_000])
@pytest.mark.parametrize("degree", [1, 4])
def test_a_wide_gap_between_the_rows_is_extrapolation(n, degree):
    x = np.r_[np.linspace(0, 3, n), np.linspace(7, 10, n)]
    fit = pt.fit(x, np.sin(x), degree)
    assert fit.interval([0, 2.9, 5, 7, 10, 11]).extrapolated.tolist() == [0, 0, 1, 0, 0, 1]
    full, group = np.linspace(0, 10, 2 * n), np.repeat(["gap", "full"], 2 * n)
    fit = pt.fit({"x": np.r_[x, full], "g": group}, np.sin(np.r_[x, full]), degree)
    assert fit.interval({"x": 5, "g": ["gap", "full"]}).extrapolated.tolist() == [1, 0]


def test_between_planned_levels_only_a_curve_that_swings_is_extrapolated():
    dilutions = np.repeat(2.0 ** np.arange(9), 3)
    for x, degree in [([0, 0, 1, 1], 1), ([0, 1, 2, 3, 4, 5], 4), (dilutions, 2)]:
        between = np.linspace(min(x), max(x), 50)
        assert not pt.fit(x, np.cos(np.arange(len(x))), degree).interval(between).extrapolated.any()
    swinging = pt.fit(dilutions, np.cos(np.arange(27)), 5)
    assert swinging.interval([3, 200, 256]).extrapolated.tolist() == [0, 1, 0]


@pytest.mark.parametrize("seed", range(25))
def test_properties_of_any_fit(seed):
    rng = np.random.default_rng(seed)
    n, d, degree = rng.integers(40, 90), rng.integers(1, 3), rng.integers(0, 6)
    x = rng.normal(size=(n, d)) * 10 ** rng.uniform(-3, 3, d) + 10 ** rng.uniform(-3, 5, d)
    y, w = rng.normal(size=n), rng.uniform(0.1, 10, n)
    fit, order = pt.fit(x, y, degree, weights=w), rng.permutation(n)
    assert fit.leverage.sum() == approx(len(fit.terms))
    assert w @ fit.residuals == approx(0, abs=1e-9)
    shuffled = pt.fit(x[order], y[order], degree, weights=4 * w[order])
    assert shuffled.coef.to_numpy() == approx(fit.coef.to_numpy(), rel=1e-13, abs=0)
    assert shuffled.stderr.to_numpy() == approx(fit.stderr.to_numpy(), rel=1e-12, abs=0)
    retyped = eval(fit.equation().expression(), dict(zip(fit.data.names, x.T, strict=True)))
    assert np.abs(retyped - fit.fitted).max() <= 1e-6 * np.ptp(y)
