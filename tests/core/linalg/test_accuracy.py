"""Digits: against NIST's certified values, and against mpmath on designs that defeat raw powers."""

import numpy as np
import pytest

import polyteach as pt
from polyteach.core.inference.distributions import t_multiplier
from tests.nist import SETS, read_set
from tests.oracle import Exact, correct_digits, hard_designs


@pytest.mark.parametrize("name", SETS)
def test_nist(reference_data, name):
    certified = read_set(reference_data, name)
    fit = pt.fit(certified.x, certified.y, terms=certified.terms)
    assert correct_digits(fit.coef, certified.coef) >= 13
    assert correct_digits(fit.stderr, certified.stderr) >= 13
    assert correct_digits(fit.r2, certified.r2) >= 13


def assert_matches(x, y, terms, weights=None, digits=12):
    fit, exact = pt.fit(x, y, terms=terms, weights=weights), Exact(x, y, terms, weights)
    assert correct_digits(fit.coef, exact.coef) >= digits
    assert correct_digits(fit.stderr, exact.stderr) >= digits
    assert correct_digits(fit.rss, exact.rss) >= digits
    probe = np.concatenate([x[::7], x[-1:], x[:3] + (x[1:4] - x[:3]) // 2])
    assert correct_digits(fit.predict(probe), exact.predict(probe)) >= min(digits, 11)
    band = fit.interval(probe)
    margin = t_multiplier(0.95, fit.df_resid) * exact.curve_stderr(probe)
    assert correct_digits(band["upper"], exact.predict(probe) + margin) >= 10


@pytest.mark.parametrize("degree", [3, 8, 20])
@pytest.mark.parametrize("name", hard_designs())
def test_hard_designs(name, degree):
    x = hard_designs()[name]
    if name == "integers beyond float64":
        degree = min(degree, 12)  # above this the raw constant exceeds 1e308
    y = 5 + np.sin(np.arange(40) / 6) + np.random.default_rng(1).normal(0, 0.1, 40)
    assert_matches(x, y, range(degree + 1))


@pytest.mark.parametrize("terms", [[0, 2], [1], [0, 1, 3, 6], [2, 3, 4], [0, 9]])
@pytest.mark.parametrize("name", hard_designs())
def test_omitted_powers_stay_raw(name, terms):
    y = 5 + np.random.default_rng(2).normal(size=40)
    assert_matches(hard_designs()[name], y, terms, digits=11)


@pytest.mark.parametrize(("far", "degree"), [(1e3, 3), (1e6, 3), (1e4, 5), (1e5, 5)])
def test_outlier_that_follows_the_polynomial(far, degree):
    rng = np.random.default_rng(3)
    x = np.r_[rng.uniform(1, 10, 30), far]
    y = np.polyval(np.ones(degree + 1), x) + rng.normal(size=31)
    assert_matches(x, y, range(degree + 1), digits=10)


def test_noise_in_the_thirtieth_digit_is_the_documented_limit():
    rng = np.random.default_rng(3)
    x = np.r_[rng.uniform(1, 10, 30), 1e6]
    y = np.polyval(np.ones(6), x) + rng.normal(size=31)
    assert correct_digits(pt.fit(x, y, 5).predict(x), Exact(x, y, range(6)).predict(x)) >= 7


def test_weights_over_thirty_decades():
    rng = np.random.default_rng(4)
    x = np.arange(2000.0, 2030)
    assert_matches(x, 9 + rng.normal(size=30), range(6), 10 ** rng.uniform(-15, 15, 30), digits=10)


@pytest.mark.parametrize("case", ["years", "nearly collinear", "far row"])
def test_several_predictors(case):
    rng = np.random.default_rng(5)
    a, b = rng.normal(size=(2, 40))
    x = {
        "years": np.c_[2000 + 5 * a, 1.7e9 + 1e4 * b],
        "nearly collinear": np.c_[a, a + 1e-3 * b],
        "far row": np.r_[np.c_[a, b][1:], [[900, 2000]]],
    }[case]
    y = 9 + rng.normal(size=40)
    assert_matches(x, y, pt.fit(x, y, degree=3).terms)
    assert_matches(x, y, [(0, 0), (2, 0), (1, 1), (0, 3)])


@pytest.mark.parametrize("noise", [1.0, 1e-3, 1e-9])
@pytest.mark.parametrize("name", ["years", "two clusters", "far outlier", "many decades"])
def test_many_rows(name, noise):
    """Repeating rows is the same as weighting them, which mpmath can afford."""
    rng = np.random.default_rng(6)
    x, counts = hard_designs()[name], rng.integers(1, 1500, 40)
    counts[-2:] = 1
    z = (x - x.min()) / np.ptp(x)
    y = 3 + z - z**3 + rng.normal(0, noise, 40)
    order = rng.permutation(counts.sum())
    fit = pt.fit(np.repeat(x, counts)[order], np.repeat(y, counts)[order], degree=6)
    exact = Exact(x, y, range(7), counts)
    assert correct_digits(fit.coef, exact.coef) >= 10
    assert correct_digits(fit.stderr, exact.stderr * np.sqrt(33 / fit.df_resid)) >= 10
    assert correct_digits(fit.predict(x), exact.predict(x)) >= 10


def test_more_powers_below_a_term_than_distinct_values():
    x, y = np.repeat([1.0, 2, 4], 3), np.array([1, 2, 1.5, 4, 5, 4.4, 30, 31, 29])
    assert_matches(x, y, [0, 3, 7])


def test_exact_data_give_exact_answers():
    x = np.arange(1990, 2021)
    fit = pt.fit(x, 7 - 2 * x**2, degree=4)
    assert fit.coef.tolist() == [7, 0, -2, 0, 0]
    assert fit.rss == 0 and fit.r2 == 1 and not fit.residuals.any()
    assert fit.pvalues.tolist() == [0, 1, 0, 1, 1]


def test_coefficients_beyond_float64_are_refused_but_the_curve_works():
    x = hard_designs()["integers beyond float64"]
    y = np.sin(np.arange(40.0))
    fit = pt.fit(x, y, degree=20)
    with pytest.raises(pt.PolyteachError, match="too large or too small"):
        _ = fit.coef
    assert fit.predict(x) == pytest.approx(pt.fit(np.arange(40), y, degree=20).fitted)
    assert "Powers of z" in repr(fit)


def test_a_mistyped_value_in_one_of_several_predictors():
    rng = np.random.default_rng(7)
    x, y = rng.normal(size=(40, 2)), 9 + rng.normal(size=40)
    x[5, 0] = 99_999
    assert_matches(x, y, pt.fit(x, y, degree=4).terms, digits=10)
    x[5, 0] = 1e12
    with pytest.raises(pt.PolyteachError, match="Row 5 lies so far"):
        pt.fit(x, y, degree=4)


def test_an_equation_that_float64_cannot_evaluate_is_not_printed():
    fit = pt.fit(hard_designs()["two clusters"], np.sin(np.arange(40)), degree=12)
    with pytest.raises(pt.PolyteachError, match="No equation"):
        fit.equation()
    assert "y = " not in repr(fit) and "No equation" in fit._repr_html_()


@pytest.mark.parametrize("noise", [1e4, 1e-3, 1e-9, 1e-15])
@pytest.mark.parametrize("decades", [0, 24])
@pytest.mark.parametrize("name", ["years", "far outlier", "many decades"])
def test_small_fits_are_right_to_the_last_digit(name, decades, noise):
    rng, x = np.random.default_rng(8), hard_designs()[name]
    z = (x - x.min()) / np.ptp(x)
    y = 3 + z - z**3 + rng.normal(0, noise, 40)
    weights = 10 ** rng.uniform(0, decades, 40) if decades else None
    for terms in (range(7), [2, 3, 4]):
        fit = pt.fit(x, y, terms=terms, weights=weights)
        assert correct_digits(fit.coef, Exact(x, y, terms, weights).coef) > 14.5
