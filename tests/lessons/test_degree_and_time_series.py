"""The figures quoted in the prose of lessons 05 and 06 are those that their cells compute."""

from collections import Counter

import numpy as np
import pytest

import polyteach as pt
from tests.lessons.support import run, unquoted


def test_degree():
    v, prose = run("05_degree")
    risk, choices = v.logarithm.table.risk_ratio, v.selection.choices
    assert not unquoted(
        prose,
        f"here {np.log(v.n):.1f}",
        f"by only {v.scores.BIC[3] - v.scores.BIC[5]:.1f}",
        f"{v.loo[5]:.4f} against {v.loo[3]:.4f}",
        f"risk is {risk['aic']:.2f} times",
        f"last at {risk['gmdl']:.2f}",
    )
    np.testing.assert_allclose(v.loo, v.selection.table.loo)
    assert v.scores.AIC.argmin() == v.scores.BIC.argmin() == v.loo.argmin() == 5
    assert v.rss[1:3].round(1).tolist() == [7.4, 7.3]
    assert Counter(choices.values()) == {5: 7, 3: 6, 1: 1}
    assert (choices["f_forward"], choices["f_top_down"], v.validation.one_se_degree) == (1, 5, 3)
    np.testing.assert_allclose(v.correct.loc[["aic", "loo"], "2000 rows"], 0.75, atol=0.02)
    assert (v.correct.idxmax() == "gmdl").all()
    assert (risk.idxmin(), risk.idxmax(), v.sizes.degree) == ("aic", "gmdl", 1)


def test_time_series():
    v, prose = run("06_time_series")
    misses, paper, closer = v.misses.iloc[-1].abs(), v.paper.table, v.closer.table.correct
    assert not unquoted(
        prose,
        f"miss by {misses.iloc[0]:.0f} and {misses.iloc[1]:,.0f}, and the fitted cubic by "
        f"{misses.iloc[2]:.0f}",
        f"rough, {np.sqrt(v.variances[3] / 20):.1f} for",
        f"right in {paper.correct['adaptive']:.1%} of runs",
        f"first to last: {closer['differences']:.0%}",
        f"rises by {v.yearly.leading_coef:.2f} a year",
    )
    assert v.variances.argmin() == 3
    assert v.third.mean() / 6 == pytest.approx(8, abs=0.02)
    assert 270 < v.found.leading_stderr / v.fit.stderr["x^3"] < 300
    assert paper.index.drop("adaptive").tolist() == v.rules[:-1]
    assert (paper.correct["differences"], paper.too_low.max()) == (1, 0)
    assert (round(closer["bic"], 2), closer.idxmin()) == (0.92, "differences")
    assert v.yearly.degree == 1 < v.yearly.least_squares_degree


@pytest.mark.parametrize(("step", "gravity"), [(0.2, 1.2), (0.4, 1.9)])
def test_the_faster_camera_of_the_exercises_loses_the_degree(step, gravity):
    for frames, degree in [(31, 2), (30_001, 1)]:
        t = np.linspace(0, 30 * step, frames)
        noise = np.random.default_rng(0).normal(0, 0.004, frames)
        assert (
            pt.difference_estimate(t, gravity * t * (0.8 * t[-1] - t / 2) + noise).degree == degree
        )
