"""Choosing a degree with groups, families, noise models and repeats, against plain refits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import polyteach as pt
from polyteach.analysis.degree.folds import Clusters

RNG = np.random.default_rng(5)
X = RNG.uniform(-2, 2, 300)
YES = RNG.random(300) < 1 / (1 + np.exp(1 - X - X**2))
FAMILIES = {
    "binomial": (YES * 1, sm.families.Binomial()),
    "poisson": (RNG.poisson(np.exp(1 + X - 0.5 * X**2)), sm.families.Poisson()),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_familys_criteria_and_folds_are_those_of_statsmodels(family):
    y, theirs = FAMILIES[family]
    fits = [sm.GLM(y, np.vander(X, k + 1), theirs).fit() for k in range(5)]
    chosen = pt.select_degree(X, y, 4, family=family, dispersion=1)
    assert (chosen.degree, chosen.fit.data.spec.family) == (2, family)
    assert chosen.table.deviance.tolist() == pytest.approx([fit.deviance for fit in fits])
    assert np.diff(chosen.table.aic) == pytest.approx(np.diff([fit.aic for fit in fits]))
    assert "adj_r2" not in chosen.choices

    errors = np.zeros(3)
    for held in Clusters.of(chosen.fit.data, "shuffled").folds(3):
        for k in range(3):
            fit = sm.GLM(np.delete(y, held), np.vander(np.delete(X, held), k + 1), theirs).fit()
            errors[k] += theirs.deviance(y[held], fit.predict(np.vander(X[held], k + 1)))
    assert pt.cross_validate(X, y, 2, 3, family=family).error == pytest.approx(errors / 300)


def test_degrees_stop_before_separation():
    chosen = pt.select_degree(range(12), [0, 0, 0, 1, 0, 0, 1, 1, 1, 1, 1, 1], family="binomial")
    assert (chosen.degree, chosen.max_degree) == (1, 2)
    assert "only up to 2" in chosen.summary


def test_overdispersion_and_dependence_do_not_pass_for_curvature():
    x, picks = np.linspace(0, 1, 80), []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        wander = pd.Series(rng.normal(size=80)).ewm(alpha=0.3, adjust=False).mean()
        who = np.repeat(np.arange(16), 5)
        picks += [
            pt.select_degree(x, rng.poisson(rng.gamma(3, np.exp(3 + 2 * x))), 4, family="poisson"),
            pt.select_degree(x, 9 * x + wander, 4, noise="ar1"),
            pt.select_degree(x[who * 5], 9 * x + rng.normal(size=16)[who], 4, subject=who),
        ]
    assert sum(chosen.degree == 1 for chosen in picks) >= 16


@pytest.mark.parametrize(("quirks", "cubic", "degree"), [(0.04, 0, 2), (0, 0.3, 3)])
def test_a_days_quirk_that_all_subjects_share_is_not_shape_but_a_faint_cubic_is(
    quirks, cubic, degree
):
    rng, days = np.random.default_rng(8), np.linspace(-1, 1, 12)
    t, who, picks = np.tile(days, 40), np.repeat(np.arange(40), 12), []
    for _ in range(60):
        own = rng.normal([2, 8, 0], [2, 3, 3], (40, 3)) @ np.vander(days, 3).T
        y = own + cubic * days**3 + rng.normal(0, quirks, 12) + rng.normal(0, 0.1, (40, 12))
        picks.append(pt.select_degree(t, y.ravel(), subject=who).degree)
    assert picks.count(degree) >= 45


def test_chicks_on_four_diets_grow_along_parabolas(reference_data):
    chicks = pd.read_csv(reference_data / "real" / "ChickWeight.csv")
    chosen = pt.select_degree("Time", "weight", groups="Diet", subject="Chick", data=chicks)
    assert chosen.degree == 2
    assert chosen.table.kfold[2] < 1.002 * chosen.table.kfold.min()


def test_groups_and_blocks_are_in_every_degree():
    table = pd.DataFrame(
        {"x": X, "g": RNG.choice(list("abc"), 300), "day": RNG.choice([1, 2], 300)}
    )
    table["y"] = X**2 * (table.g == "a") + table.day + RNG.normal(0, 0.3, 300)
    chosen = pt.select_degree(["x", "g"], "y", 3, blocks="day", data=table)
    models = ["g", "g * x", "g * (x + I(x**2))"]
    expected = [smf.ols(f"y ~ C(day) + {terms}", table).fit().ssr for terms in models]
    assert (chosen.degree, chosen.table.rss[:3].tolist()) == (2, pytest.approx(expected))
    assert chosen.choices["kfold_1se"] == 2


def test_a_degree_keeps_the_terms_that_can_be_estimated():
    a, b = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)] * 2).T
    chosen = pt.select_degree({"a": a, "b": b}, 50 + a + b + 8 * a * b + RNG.normal(0, 0.2, 10))
    assert (chosen.degree, chosen.fit.aliased) == (2, ["b^2"])


@pytest.mark.parametrize("kind", ["x", "subject", "groups"])
def test_repeats_are_held_out_together(kind):
    key = RNG.permutation(np.repeat(np.arange(9), [1, 2, 3] * 3))
    x, w = X[:18] if kind == "subject" else key**1.5, RNG.uniform(1, 3, 18)
    g, y = np.arange(18) % 2, x + RNG.normal(size=18)
    model = {"subject": {"subject": key}, "groups": {"blocks": g}}.get(kind, {})
    errors = np.zeros(3)
    for k in range(3):
        design = np.c_[np.vander(x, k + 1), g * (kind == "groups")] * np.sqrt(w)[:, None]
        for held in key == np.arange(9)[:, None]:
            coef = np.linalg.lstsq(design[~held], (y * np.sqrt(w))[~held])[0]
            errors[k] += np.sum((y * np.sqrt(w) - design @ coef)[held] ** 2)
    result = pt.cross_validate(x, y, 2, "loo", weights=w, **model)
    assert result.error == pytest.approx(errors / 18)
    for split in ("shuffled", "blocks"):
        folds = Clusters.of(result.candidates.data, split).folds(4)
        assert sorted(np.concatenate([np.unique(key[rows]) for rows in folds])) == list(range(9))


def test_dependent_noise_is_never_shuffled():
    x, y = np.arange(40), np.sin(np.arange(40) / 9) + RNG.normal(0, 0.1, 40)
    assert pt.cross_validate(x, y, 2, 3, noise="ar1").split == "blocks"
    with pytest.raises(pt.PolyteachError, match="neighbours"):
        pt.cross_validate(x, y, split="shuffled", noise="ar1")
