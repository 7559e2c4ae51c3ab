"""The comparison's arithmetic, against dense matrices, quadrature and scipy.stats."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import polyteach as pt
from polyteach.analysis.choice.comparing import discrete, mean_menu, normal, priors
from polyteach.analysis.choice.comparing.posteriors import Candidate
from polyteach.analysis.choice.mixture import Average
from polyteach.analysis.choice.models.from_data import in_series, rows_at, rows_of
from polyteach.analysis.choice.models.numbers import Axes
from polyteach.analysis.choice.models.scatter import Scatter
from polyteach.core.inputs import prepare

RNG = np.random.default_rng(0)
X = np.sort(RNG.uniform(1, 9, 18))
Y = 4 + X + 0.2 * X**2 + RNG.normal(0, 0.8, 18)
EQUAL = Scatter(kind="equal", log_prior=0.0)
NEW = np.array([[0.5], [4.0], [8.0]])


def rows_for(y=Y, x=X, **model):
    data = prepare(x, y, **model)
    return data, rows_of(data, in_series(data))


def polynomial_pairing(rows, noise):
    curve = mean_menu.polynomials(rows, priors.Fixed(max_degree=3))[0]
    return normal.normal_pairings(rows, curve, [noise], {})[0]


def assert_whitens(noise, rows, covariance):
    table, half_log_det = noise.whitened(rows, np.eye(rows.n), {})
    root = table[:, :-1]
    np.testing.assert_allclose(root @ covariance @ root.T, np.eye(rows.n), atol=1e-9)
    assert half_log_det == pytest.approx(np.linalg.slogdet(covariance)[1] / 2)
    np.testing.assert_allclose(noise.variance(rows, {}, 1), covariance.diagonal())


@pytest.mark.parametrize("white", [0.0, 0.3])
def test_serial_noise_with_gaps_is_whitened(white):
    covariance = (1 - white) * np.exp(-np.abs(X - X[:, None]) / 1.5) + white * np.eye(18)
    assert_whitens(replace(EQUAL, memory=1.5, white=white), rows_for()[1], covariance)


def test_the_levels_and_slopes_of_subjects_are_whitened():
    rows = rows_for(subject=np.arange(18) % 4)[1]
    along = (rows.x[:, 0] - X[0]) / np.ptp(X)
    shared = (rows.series == rows.series[:, None]) * (4 + 9 * np.outer(along, along))
    noise = replace(EQUAL, effects=np.diag([2.0, 3.0]), axes=Axes.of(rows, ("linear",)))
    assert_whitens(noise, rows, np.eye(18) + shared)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_constants_evidence_is_the_integral_of_its_likelihood(scale):
    pairing = polynomial_pairing(rows_for()[1], replace(EQUAL, y_scale=scale))
    z, unit = (np.log(Y), stats.gmean(Y)) if scale == "log" else (Y, 1.0)
    means = z.mean() + z.std() * np.linspace(-4, 4, 401)
    log_sds = np.log(z.std()) + np.linspace(-2, 2, 201)
    density = stats.norm.pdf(z, means[:, None, None], np.exp(log_sds)[:, None]).prod(axis=2)
    integral = np.trapezoid(np.trapezoid(density, log_sds), means) * unit / unit**18
    assert pairing.log_weights[0] - pairing.stops[0].log_prior == pytest.approx(
        np.log(integral), 1e-6
    )


def test_a_smoothers_weights_are_those_of_the_dense_gaussian_process():
    rows = rows_for(y=3 * np.sin(X) + Y - 0.2 * X**2)[1]
    curve = mean_menu.smoothers(rows, priors.Fixed())[1]
    (pairing,) = normal.normal_pairings(rows, curve, [EQUAL], {})
    design = curve.columns(rows)
    for i in (2, 6):
        covariance = np.eye(18) + pairing.variances[i] * design[:, 2:] @ design[:, 2:].T
        dense = sm.GLS(rows.y, design[:, :2], covariance).fit()
        posterior = pairing.posterior(i)
        assert posterior.sigma**2 == pytest.approx(dense.scale)
        np.testing.assert_allclose(posterior.coef[:2], dense.params)


def test_the_evidence_for_counts_is_the_integral_of_their_likelihood():
    counts = np.random.default_rng(1).negative_binomial(4, 0.2, 18)
    rows = rows_for(y=counts)[1]
    curve = mean_menu.polynomials(rows, priors.Fixed(max_degree=0))[0]
    noise = replace(EQUAL, family="poisson", y_scale="log", dispersion=0.25)
    (pairing,) = discrete.discrete_pairings(rows, curve, [noise])
    eta = np.linspace(1, 5, 2001)
    density = stats.nbinom.pmf(counts, 4, 4 / (4 + np.exp(eta)[:, None])).prod(axis=1)
    expected = np.log(np.trapezoid(density, eta) * stats.gmean(counts + 0.5))
    found = np.logaddexp.reduce(pairing.log_weights) - pairing.stops[0].log_prior
    assert found == pytest.approx(expected, abs=0.02)


def test_one_candidate_gives_the_classical_interval():
    data, rows = rows_for()
    average = Average.of([Candidate(polynomial_pairing(rows, EQUAL), 2, 1.0)])
    fit = sm.OLS(Y, np.vander(X, 3)).fit()
    expected = fit.get_prediction(np.vander(NEW[:, 0], 3)).conf_int(obs=True)
    found = average.quantiles(rows_at(data, NEW), [0.025, 0.975], 1)
    np.testing.assert_allclose(found.T, expected, rtol=1e-7)


def test_an_average_over_scales_has_the_quantiles_of_its_mixture():
    data, rows = rows_for()
    parts = [
        Candidate(polynomial_pairing(rows, EQUAL), 2, 0.7),
        Candidate(polynomial_pairing(rows, replace(EQUAL, y_scale="log")), 1, 0.3),
    ]
    plain = sm.OLS(Y, np.vander(X, 3)).fit().get_prediction([64.0, 8, 1])
    logged = sm.OLS(np.log(Y), np.vander(X, 2)).fit().get_prediction([8.0, 1])

    def share(y):
        first = stats.t.cdf(y, 15, plain.predicted_mean, plain.se_obs)
        second = stats.t.cdf(np.log(y), 16, logged.predicted_mean, logged.se_obs)
        return (0.7 * first + 0.3 * second).item()

    found = Average.of(parts).quantiles(rows_at(data, NEW[2:]), [0.025, 0.975], 1)[:, 0]
    expected = [optimize.brentq(lambda y, p=p: share(y) - p, 1, 99) for p in (0.025, 0.975)]
    np.testing.assert_allclose(found, expected, rtol=2e-4)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-6, 1e9), (3e4, 2e-7)])
def test_no_weight_depends_on_the_units(x_unit, y_unit):
    ours, theirs = pt.choose_model(X, Y), pt.choose_model(X * x_unit, Y * y_unit)
    assert ours.table.index.tolist() == theirs.table.index.tolist()
    np.testing.assert_allclose(ours.table, theirs.table, rtol=1e-3)


def test_the_averages_density_is_the_slope_of_its_quantiles():
    x = np.linspace(1, 10, 12)
    choice = pt.choose_model(x, np.exp(x / 6 + np.random.default_rng(3).normal(0, 0.15, 12)))
    average, rows = choice.winner.predictions.average, rows_at(choice.data, choice.data.x[-1:])
    low, middle, high = average.quantiles(rows, [0.69, 0.7, 0.71], 1)
    assert average.density(replace(rows, y=middle)) == pytest.approx(0.02 / (high - low), rel=0.02)
