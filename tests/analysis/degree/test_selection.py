import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.polynomial import Polynomial
from scipy import stats

import polyteach as pt

X = np.linspace(-1, 1, 50)
Y = 1 + X + 2 * X**3 + np.random.default_rng(4).normal(0, 0.3, 50)


@pytest.mark.parametrize("weights", [np.ones(50), np.linspace(0.2, 5, 50)])
def test_table_matches_statsmodels(weights):
    table = pt.select_degree(X, Y, 6, weights=weights).table
    fits = [sm.WLS(Y, np.vander(X, d + 1), weights).fit() for d in range(7)]
    np.testing.assert_allclose(table.rss, [f.ssr for f in fits])
    np.testing.assert_allclose(table.adj_r2, [f.rsquared_adj for f in fits], atol=1e-12)
    np.testing.assert_allclose(np.diff(table.aic), np.diff([f.aic for f in fits]))
    np.testing.assert_allclose(np.diff(table.bic), np.diff([f.bic for f in fits]))
    aicc = [f.info_criteria("aicc") for f in fits]
    np.testing.assert_allclose(np.diff(table.aicc), np.diff(aicc))
    np.testing.assert_allclose(table.f_pvalue[1:], [f.pvalues[0] for f in fits[1:]])
    ratios = [fits[-1].compare_lr_test(f)[1] for f in fits[:-1]]
    np.testing.assert_allclose(table.chi2_pvalue[:-1], ratios)


def test_options_reach_their_rules():
    selection = pt.select_degree(X, Y, 6, gic_factor=2, sigma=0.3)
    table = selection.table
    np.testing.assert_allclose(table.gic, table.aic)
    pvalues = stats.chi2.sf(table.rss / 0.09, 50 - table.terms)
    np.testing.assert_allclose(table.chi2_pvalue, pvalues)
    assert selection.choices["chi2"] == np.argmax(pvalues > 0.05)


def test_forward_tests_stop_at_a_weak_middle_term():
    selection = pt.select_degree(X, Y, 4)
    assert (selection.choices["f_forward"], selection.choices["f_top_down"]) == (1, 3)
    assert selection.degree == 3
    np.testing.assert_allclose(selection.fit.coef, np.polyfit(X, Y, 3)[::-1])


@pytest.mark.parametrize("degree", range(6))
@pytest.mark.parametrize("x", [X, np.arange(1990, 2021), np.linspace(0.1, 0.8, 7)])
def test_every_rule_finds_an_exact_polynomial(x, degree):
    y = Polynomial(0.1 + 0.7 * np.arange(degree + 1), domain=[x[0], x[-1]])(x)
    selection = pt.select_degree(x, y, 8)
    assert set(selection.choices.values()) == {degree}
    assert "exactly" in selection.summary
    assert not selection.at_limit


def test_slight_noise_is_not_taken_for_rounding():
    x = np.arange(1.0, 61)
    selection = pt.select_degree(x, 32 * x**5 + np.random.default_rng(0).normal(0, 0.01, 60))
    assert (selection.degree, selection.exact) == (5, False)


@pytest.mark.parametrize("n", [3, 4, 5, 6])
def test_tiny_samples_keep_a_line(n):
    y = np.arange(n) + np.array([0.02, -0.03, 0.01, 0.03, -0.02, 0.01])[:n]
    selection = pt.select_degree(range(n), y, 8)
    assert selection.degree == 1
    assert f"only up to {n - 2}" in selection.summary


def test_repeated_x_limits_the_degree():
    assert pt.select_degree(np.arange(50) % 4, Y).max_degree == 3


def test_says_when_the_choice_is_at_the_limit():
    selection = pt.select_degree(X, Y, 3)
    assert selection.at_limit
    assert "max_degree=3" in selection.summary


def test_units_change_no_choice():
    dates = pd.date_range("2020-01-01", periods=50, freq="W")
    choices = pt.select_degree(X, Y).choices
    assert pt.select_degree(dates, 1e90 * Y).choices == choices
    assert pt.select_degree(X + 2000, 1e-90 * (Y + 1e4)).choices == choices


def test_one_interaction_is_found_among_several_predictors():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(-1, 1, (200, 3)), rng.integers(0, 2, 200)])
    y = 50 * x.sum(axis=1) + 1.5 * x[:, 0] * x[:, 1] + rng.normal(size=200)
    selection = pt.select_degree(x, y)
    assert selection.degree == 2
    assert selection.table.terms.tolist() == [1, 5, 14, 30, 55]
    assert selection.table.rss[2] == pytest.approx(pt.fit(x, y, 2).rss)


@pytest.mark.parametrize("n", [10, 12, 50])
def test_the_adaptive_rule_follows_its_definition(n):
    rng, x = np.random.default_rng(1), np.linspace(-1, 1, n)
    for _ in range(40):
        y = np.exp(rng.uniform(0, 3) * x) + rng.normal(0, 10 ** rng.uniform(-2, 0.5), n)
        rss = [np.sum((y - np.polyval(np.polyfit(x, y, d), x)) ** 2) for d in range(9)]
        held, penalty, first = 0, np.log(n), max(np.log(30 / n), 0)
        for d in range(1, 9):
            gain = (n - d - 2 + (d - held) / 2) * np.log(rss[held] / rss[d])
            cost = penalty * (d - held) + first * min(d, 2)
            overall = (rss[0] - rss[d]) / d / (rss[d] / (n - d - 1))
            rare = stats.f.sf(overall, d, n - d - 1) < stats.chi2.sf(cost, d)
            if gain > cost if held else rare:
                f = (rss[d - 1] - rss[d]) / (rss[d] / (n - d - 1))
                held, penalty, first = d, 0.8 * np.log(max(n, f)), 0
        assert pt.select_degree(x, y).degree == held


def scores(*args, **options):
    options |= {"noises": "gaussian", "runs": 1000, "selectors": ["adaptive", "bic"]}
    return pt.selection_study(*args, **options).table


def test_the_recommended_rule_finds_true_degrees():
    assert scores().correct["adaptive"] >= 0.995
    assert scores(x=np.linspace(-3, 3, 60)).correct["adaptive"] >= 0.94
    narrow = scores(x=np.linspace(-1, 1, 60)).correct
    assert narrow["adaptive"] >= narrow["bic"] - 0.03


def test_twelve_rows_tell_a_clear_narrow_peak_from_noise():
    x = np.linspace(0, 1, 12)
    peak = 1 / (1 + 100 * (x - 0.5) ** 2) + np.random.default_rng(0).normal(0, 0.002, 12)
    assert pt.select_degree(x, peak).degree >= 6
    assert scores([0], x, sigmas=1).too_high["adaptive"] < 0.15


def test_the_recommended_rule_predicts_other_curves_well():
    curves = [
        lambda x: np.sin(np.pi * x),
        lambda x: np.exp(2 * x),
        lambda x: np.log(x + 1.1),
        lambda x: 1 / (1 + 25 * x**2),
    ]
    table = scores(curves, np.linspace(-1, 1, 60), sigmas=[0.02, 0.05, 0.1, 0.3])
    assert table.risk_ratio["adaptive"] <= 1.3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 2]), "at least 3 rows"),
        ((X, Y, -1), "max_degree"),
        ((np.random.default_rng(0).random((50, 20)), Y, 10), "30,045,015 terms"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(pt.PolyteachError, match=message):
        pt.select_degree(*arguments)


@pytest.mark.parametrize("n", [6, 8, 10])
def test_few_rows_of_noise_seldom_show_a_trend(n):
    assert scores([0], range(n), sigmas=1, max_degree=min(n - 2, 8)).too_high["adaptive"] < 0.17
