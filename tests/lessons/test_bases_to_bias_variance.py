"""The figures quoted in the prose of lessons 02 to 04 are those that their cells compute."""

import numpy as np
import pytest

import polyteach as pt
from tests.lessons.support import run, unquoted


def test_bases():
    v, prose = run("02_bases")
    effects, lost = v.Q.T @ v.people, v.cubic.digits_lost
    assert not unquoted(
        prose,
        f"{v.rss(v.year, 2):.0f} for the quadratic, {v.rss(v.year, 4):.0f} for the quartic",
        f"the quartic's is {v.rss(v.z, 4):.0f}",
        f"correlation of {np.corrcoef(v.year, v.year**2)[0, 1]:.5f}",
        f"against {v.singular[0] / v.singular[-1]:.0f}",
        f"10^{np.log10(v.cubic.table.unit_condition['raw']):.0f}$. The normal",
        f"p = {v.pvalues['centred'][-1]:.3f}",
        f"{-effects[3]:.1f}^2 + {-effects[4]:.1f}^2 \\approx {effects[3:] @ effects[3:]:.0f}",
        f"of {v.kappa:.0f}, and a family that eats {v.meals / 4000:.0f} times its income",
        f"10^{{{np.log10(np.linalg.cond(np.vander(v.year, 3))):.0f}}}$ in raw powers",
    )
    assert np.linalg.matrix_rank(np.vander(v.year, 5)) == 3
    assert 3.5 < lost.QR["raw"] < 7 < lost["normal equations"]["raw"]
    assert v.pvalues["raw"].min() > 0.05
    assert v.nudged.curve_moves.max() < 1
    assert v.nudged.term_moves["year^2"].max() == pytest.approx(30e6, rel=0.1)


def test_uncertainty():
    v, prose = run("03_uncertainty")
    classical, robust, weighted = v.slopes.values()
    margins = [v.fit.interval(1000, k).eval("upper - fit")[0] for k in ("confidence", "prediction")]
    assert margins[0] == pytest.approx(v.t * np.sqrt(v.v @ v.cov @ v.v))
    bic, shares = v.studies["bic"], v.inside.groupby(v.quarter, observed=True).mean()
    cents = 100 * robust.loc[1000, ["slope", "lower", "upper"]].astype(float)
    assert not unquoted(
        prose,
        f"other {v.fit.n} that",
        f"had $t = {pt.fit('income', 'food', 2, data=pt.datasets.engel()).table.t.iloc[2]:.0f}$",
        f"has $t = {v.fit.table.t.iloc[2]:.1f}$ and $p = {v.fit.pvalues.iloc[2]:.2f}$",
        f"{100 * classical.slope[500]:.0f} centimes in a poor household and "
        f"{100 * classical.slope[2500]:.0f} in",
        f"within {margins[0]:.0f} francs",
        f"grows to {margins[1]:.0f}",
        f"averages {bic.confidence:.0%} and sinks to {bic.pointwise.confidence.min():.0%}",
        f"overall {v.inside.mean():.0%}",
        f"{shares['poorest']:.0%} among the poorest and {shares['richest']:.0%} among",
        f"of {classical.lower[2500]:.2f} to {classical.upper[2500]:.2f}",
        f"say {robust.lower[2500]:.2f} to {robust.upper[2500]:.2f}",
        f"from {weighted.slope[500]:.2f} to {weighted.slope[2500]:.2f}",
        f"about {cents.slope:.0f} centimes more",
        f"interval {cents.lower:.0f} to {cents.upper:.0f}",
    )
    assert v.studies[2].whole_curve == pytest.approx(4 / 5, abs=0.01)
    assert bic.chosen[1] > 0.5
    widths = [v.rows[degree].width for degree in (1, "bic", 2, 6)]
    assert widths == sorted(widths)


def test_bias_variance():
    v, prose = run("04_bias_variance")
    exact, bend = v.split.exact, pt.bias_variance(lambda x: x + x**2, v.x, 0.6, 3).exact
    curve = pt.learning_curve(v.wave, v.x, v.sigma, [3, 9])
    assert not unquoted(
        prose,
        f"pays {exact.bias2[1]:.3f} in",
        f"about {v.variance:.2f} in variance",
        f"least at degree {v.split.degree}, with degree {exact.test.nsmallest(2).index[1]} a hair",
        f"from {exact.test[3]:.3f} to {exact.test[2]:.3f}",
        f"only to {exact.test[12]:.3f}",
        f"training error of {exact.training[12]:.3f}",
        f"wins, {bend.test.min():.3f} to {bend.test[2]:.3f}",
        f"stuck near {curve.table.test[1000, 3]:.3f}",
    )
    assert exact.test[4] > exact.test[3] and exact.test[1] < exact.training[1]
    assert (curve.best[100], curve.best[200]) == (3, 9)
    assert curve.table.test[100, 9] == pytest.approx(curve.table.test[100, 3], rel=0.01)
