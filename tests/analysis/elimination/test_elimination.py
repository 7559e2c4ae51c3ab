from collections import Counter

import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.linear_model import WLS

import polyteach as pt
from polyteach.analysis.elimination.downdating import Downdated
from polyteach.core.terms import all_terms, with_lower_terms
from tests.oracle import Exact, correct_digits


def sample(seed, n=80, d=2):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 2, (n, d))
    return x, 1 + x[:, 0] ** 2 * x[:, -1] + rng.normal(0, 0.7, n), rng.uniform(0.5, 2, n)


def by_refits(x, y, weights, degree, criterion, hierarchy):
    """Each model's terms and statsmodels fit, trying every allowed removal at every step."""

    def refit(terms):
        return WLS(y, np.column_stack([np.prod(x**t, axis=1) for t in terms]), weights).fit()

    terms, path = list(all_terms(x.shape[1], degree)), []
    while True:
        path.append((tuple(terms), current := refit(terms)))
        gains = {}
        for j, term in enumerate(terms[1:], 1):
            if hierarchy and sum(min(np.subtract(t, term)) >= 0 for t in terms) > 1:
                continue
            if criterion == "p":
                gains[term] = current.pvalues[j] - 0.05
            else:
                smaller = refit([t for t in terms if t != term])
                gains[term] = getattr(current, criterion) - getattr(smaller, criterion)
        if not gains or max(gains.values()) <= 0:
            return path
        terms.remove(max(gains, key=gains.get))


@pytest.mark.parametrize("hierarchy", [True, False])
@pytest.mark.parametrize(("seed", "criterion"), list(enumerate(["p", "aic", "bic"] * 2)))
def test_every_step_matches_refits(seed, criterion, hierarchy):
    x, y, weights = sample(seed, d=1 + seed % 2)
    result = pt.eliminate(x, y, 3, weights=weights, criterion=criterion, hierarchy=hierarchy)
    path = by_refits(x, y, weights, 3, criterion, hierarchy)
    assert [model.terms for model in result.models] == [terms for terms, _ in path]
    for model, (_, refit) in zip(result.models, path, strict=True):
        expected = np.column_stack([refit.params, refit.bse, refit.tvalues, refit.pvalues])
        np.testing.assert_allclose(model.table, expected, rtol=1e-8)
        np.testing.assert_allclose(model.predict(x), refit.fittedvalues, atol=1e-10)
        assert model.adj_r2 == pytest.approx(refit.rsquared_adj)
        assert model.bic - result.models[0].bic == pytest.approx(refit.bic - path[0][1].bic)


def test_the_tutorials_three_paths(reference_data):
    oil = pd.read_csv(reference_data / "oil.csv").set_axis(["M", "D", "price"], axis=1)

    def run(**options):
        result = pt.eliminate(["M", "D"], "price", 4, data=oil, **options)
        return result, " ".join(step.label for step in result.steps)

    result, order = run(alpha=0.01, hierarchy=False)
    assert order == "M^2 M*D^3 D M^3*D D^4 D^3 M^2*D^2 M*D^2 M^3 M M^2*D M*D"
    np.testing.assert_allclose(result.fit.coef, [46.7562319, 1.00730592e-5, 2.51224484e-3], 1e-8)
    assert round(result.fit.adj_r2, 5) == round(result.models[-1].adj_r2, 5) == 0.96789
    assert result.fit.predict([12.135, 2740.358]).round(4) == 176.8785
    assert run(hierarchy=False)[1] == "M^2 M*D^3 D M^3*D"
    assert run()[1] == "M*D^3 M^3*D D^4 D^3"


def hard_cases():
    rng = np.random.default_rng(5)
    u, v, noise = *rng.uniform(-1, 1, (2, 24)), rng.normal(size=24)
    return {
        "years": (np.round(2005 + 15 * u), 9 * u**2 + noise, 6),
        "unix times": (np.c_[1.7e9 + 3600 * u, 2000 + 9 * v], 5 * u * v + noise, 3),
        "huge y": (2000 + u, 1e11 + 1e7 * u + noise, 5),
        "near the origin": (np.c_[2 + u, 2 + v], 5 * u * v + noise, 3),
        "a little way out": (np.c_[11 + u, 30 + 9 * v], 5 * u * v + noise, 3),
        "clusters": (np.sign(u) + 1e-3 * v + 50, v + noise, 5),
        "far outlier": (np.append(u[1:], 1e4), noise, 5),
    }


@pytest.mark.parametrize("hierarchy", [True, False])
@pytest.mark.parametrize("case", hard_cases())
def test_digits_survive_hard_predictors(case, hierarchy):
    x, y, degree = hard_cases()[case]
    result = pt.eliminate(x, y, degree, alpha=1e-4, hierarchy=hierarchy)
    assert len(result.steps) >= 3
    for model in result.models:
        exact = Exact(x, y, model.terms, digits=150)
        assert correct_digits(model.table.coef, exact.coef) > 10
        assert correct_digits(model.table.stderr, exact.stderr) > 11
        assert correct_digits(model.rss, exact.rss) > 11


@pytest.mark.parametrize("seed", range(5))
def test_hierarchy_ignores_origin_and_units(seed):
    x, y, _ = sample(seed, d=3)
    result, moved = pt.eliminate(x, y, 3), pt.eliminate(x * [1e3, -2, 1] + [0, 1990, 1e9], y, 3)
    assert [s.removed for s in result.steps] == [s.removed for s in moved.steps]
    assert all(with_lower_terms(model.terms) == model.terms for model in result.models)


def test_a_step_says_what_went_and_what_was_protected():
    result = pt.eliminate(["mendacium", "depth"], "price", 4, data=pt.datasets.oil())
    step = result.steps[2]
    assert (step.removed, step.pvalue) == ((4, 0), step.table.p["mendacium^4"])
    assert (1, 0) in step.protected
    assert (3, 1) not in step.protected
    assert "protects the weaker mendacium, depth" in step.reason
    assert "Hierarchy alone keeps depth." in result.stop_reason
    assert "optimistic" in result.summary


@pytest.mark.parametrize("keep", [[(2, 1)], ["x1^2*x2"], "x1^2*x2"])
def test_kept_terms_stay_with_those_below(keep):
    x, _, y = sample(0)
    assert pt.eliminate(x, y, 3, alpha=1e-6, keep=keep).terms == with_lower_terms(((2, 1),))


@pytest.mark.parametrize("criterion", ["p", "AIC"])
def test_exact_data_keep_just_their_terms(criterion):
    x = np.linspace(0.1, 3, 30)
    result = pt.eliminate(x, 0.3 + x**3 / 7, 6, hierarchy=False, criterion=criterion)
    assert result.terms == ((0,), (3,))
    assert result.bootstrap(5).same_model == 1
    assert pt.eliminate(x, 0.3 + x**3 / 7, 6, criterion=criterion).fit.degree == 3
    for constant in (0.0, 0.1):
        assert pt.eliminate(x, np.full(30, constant), 3, criterion=criterion).terms == ((0,),)


def test_the_rounding_of_years_is_not_taken_for_noise():
    t = np.linspace(0, 1, 30)
    assert pt.eliminate(2000 + t, 1 + t**2 / 3, 6).fit.degree == 2


def test_a_start_with_gaps_has_the_adjusted_r2_of_its_refits():
    x, y, weights = sample(3, d=1)
    result = pt.eliminate(x + 3, y, terms=[0, 2, 3, 5, 7], weights=weights, hierarchy=False)
    assert result.steps
    for model in result.models:
        refit = WLS(y, (x + 3) ** np.ravel(model.terms), weights).fit()
        assert model.adj_r2 == pytest.approx(refit.rsquared_adj)


def test_a_model_without_a_constant_keeps_a_term():
    x, y = np.arange(1.0, 9), np.array([1, -1, -1, 1, 1, -1, -1, 1])
    result = pt.eliminate(x, y, terms=[1, 2])
    assert len(result.terms) == 1
    assert result.models[-1].adj_r2 == pytest.approx(result.fit.adj_r2)


def test_reweighting_equals_refitting_the_resample():
    x, y, weights = sample(1)
    full, rows = pt.fit(x, y, 3, weights=weights), np.random.default_rng(0).integers(80, size=80)
    ((_, q),) = full.solution.q_blocks()
    drawn = np.column_stack([q, full.weighted_residuals])[rows]
    model = Downdated(full).reweighted(drawn.T @ drawn)
    model.drop(1)
    refit = pt.fit(x[rows], y[rows], terms=np.delete(full.terms, 1, 0), weights=weights[rows])
    np.testing.assert_allclose(model.coef, refit.coef, rtol=1e-9)
    assert model.rss == pytest.approx(refit.rss)


def test_inclusion_rates_agree_with_plain_resampling():
    x, y, _ = sample(2, n=9000, d=1)  # More rows than one block holds
    result, rng = pt.eliminate(x, y, 5), np.random.default_rng(1)
    resamples = (rng.integers(9000, size=9000) for _ in range(150))
    degrees = Counter(pt.eliminate(x[r], y[r], 5).terms[-1] for r in resamples)
    inclusion = result.bootstrap(600)
    assert inclusion.rates["x^3"] == 1
    assert 0.02 < inclusion.rates["x^5"] == pytest.approx(degrees[(5,)] / 150, abs=0.1)
    assert result.bootstrap(10, seed=3).models == result.bootstrap(10, seed=3).models


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, y: pt.eliminate(x, y, 2, alpha=5), "fraction between"),
        (lambda x, y: pt.eliminate(x, y, 2, criterion="r2"), "criterion must be"),
        (lambda x, y: pt.eliminate(x, y, 2, keep=["x1^3"]), "not in the starting model"),
        (lambda x, y: pt.eliminate(x * 1e-90, y, 4), "Rescale"),
        (lambda x, y: pt.eliminate(x[:6], y[:6], 2), "nothing to test"),
        (lambda x, y: pt.eliminate(pt.fit(x, y, 2), y), "its own data"),
        (lambda x, y: pt.eliminate(np.tile(x, 10), y, 10), "30,045,015 terms"),
        (lambda x, y: pt.eliminate(x[:8], y[:8], 2).bootstrap(), "too few distinct rows"),
        (lambda x, y: pt.eliminate(x, y, 2).bootstrap(10**6), "limit is 10,000"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pt.PolyteachError, match=message):
        call(*sample(0)[:2])
