"""Intervals for a new reading, beside the true distribution's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import polyteach as pt


def held(band, truth):
    """The share of the true distribution that each interval holds."""
    return truth.cdf(band.upper) - truth.cdf(band.lower)


@pytest.mark.parametrize("size", [9, 28, 90])
@pytest.mark.parametrize("fan", [0, 0.3, -0.08], ids=["parallel", "diverging", "converging"])
def test_a_new_subject_whatever_the_variance_between_them(size, fan):
    rng, t = np.random.default_rng(size), np.linspace(0, 10, 6)
    own = stats.norm.ppf((rng.permutation(60) + 0.5) / 60)[:, None] * size * (1 + fan * t)
    y = size * t + own + rng.normal(size=own.shape)
    table = pd.DataFrame({"who": np.repeat(range(60), 6), "t": np.tile(t, 60), "y": y.ravel()})
    band = pt.choose_model("t", "y", data=table, subject="who").interval(t, "prediction")
    truth = stats.norm(size * t, np.hypot(size * (1 + fan * t), 1))
    assert held(band, truth) == pytest.approx(0.96, abs=0.03)


@pytest.mark.parametrize("size", [4.3, 17, 35])
def test_many_standards_whose_repeats_agree_far_better_than_they_do(size):
    rng, x = np.random.default_rng(0), np.repeat(np.linspace(1, 10, 40), 3)
    shared = stats.norm.ppf((rng.permutation(40) + 0.5) / 40) * size
    choice = pt.choose_model(x, 150 * x + np.repeat(shared, 3) + rng.normal(size=120))
    truth = stats.norm([300, 825], np.hypot(size, 1))
    assert choice.shared_error
    assert held(choice.interval([2, 5.5], "prediction"), truth) == pytest.approx(0.955, abs=0.02)


@pytest.mark.parametrize("noise", [stats.expon(-1), stats.uniform(-2, 4)], ids=["skewed", "flat"])
def test_many_rows_give_the_noise_its_own_tails(noise):
    x = np.linspace(0, 10, 3000)
    choice = pt.choose_model(x, 2 * x - 30 + noise.rvs(3000, random_state=0))
    band = choice.interval([5], "prediction") + 20
    assert choice.reshaped
    assert [*band.lower, *band.upper] == pytest.approx(noise.ppf([0.025, 0.975]), abs=0.2)


def test_each_of_several_groups_gets_its_own_spread():
    rng, sds = np.random.default_rng(0), {"a": 2, "b": 0.5, "c": 5, "d": 1}
    table = pd.DataFrame({"x": rng.uniform(0, 10, 800), "g": np.tile(list(sds), 200)})
    table["y"] = table.x + table.g.map(sds) * rng.normal(size=800)
    choice = pt.choose_model(["x", "g"], "y", data=table)
    band = choice.interval({"x": [5] * 4, "g": list(sds)}, "prediction")
    assert choice.widened
    assert held(band, stats.norm(5, list(sds.values()))) == pytest.approx(0.95, abs=0.03)


def test_normal_noise_is_seldom_corrected():
    x = np.linspace(0, 10, 150)
    found = [
        pt.choose_model(x, x + np.random.default_rng(seed).normal(size=150)) for seed in range(15)
    ]
    assert sum(choice.widened or choice.reshaped for choice in found) <= 1
