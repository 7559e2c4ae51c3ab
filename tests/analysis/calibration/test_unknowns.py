"""Calibration with named samples, groups, scales and families."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import polyteach as pt

RNG = np.random.default_rng(1)
X = np.repeat([1.0, 2, 5, 10, 20, 50], 3)
STANDARDS = pd.DataFrame({"amount": X, "signal": 3 * X * np.exp(RNG.normal(0, 0.03, 18))})
LINE = pt.fit("amount", "signal", 1, data=STANDARDS)


@pytest.mark.parametrize(
    "unknowns",
    [
        {"A": [30, 32], "B": 90},
        pd.Series([30, 90, 32], list("ABA")),
        pd.DataFrame({"Well": list("ABA"), "Signal": [30, 90, 32]}),
        pd.DataFrame({"sample": list("AB"), "reading": [31, 90], "Repeats": [2, 1]}),
        pd.DataFrame({"name": list("AB"), "signal 1": [30, 90], "signal 2": [32, np.nan]}),
    ],
)
def test_each_sample_has_its_own_repeats(unknowns):
    table = pt.calibrate(LINE, unknowns).table
    assert table[["sample", "y", "repeats"]].values.tolist() == [["A", 31, 2], ["B", 90, 1]]
    alone = [pt.calibrate(LINE, y, repeats=m).readings[0].answer for y, m in [(31, 2), (90, 1)]]
    assert table[["x", "lower", "upper"]].to_numpy() == pytest.approx(np.array(alone))


def test_unknowns_that_cannot_be_read():
    with pytest.raises(pt.PolyteachError, match="column of readings called 'signal'"):
        pt.calibrate(LINE, pd.DataFrame({"a": [1.0], "b": [2.0]}))
    with pytest.raises(pt.PolyteachError, match="one for each"):
        pt.calibrate(LINE, [1, 2, 3], repeats=[1, 2])
    with pytest.raises(pt.PolyteachError, match="no sample name"):
        pt.calibrate(LINE, [1, 2], samples=["A", None])
    with pytest.warns(pt.PolyteachWarning, match="1 missing reading, of B"):
        assert len(pt.calibrate(LINE, {"A": 30, "B": np.nan}).readings) == 1


def test_log_scales_are_the_calibration_of_the_logs():
    fit = pt.fit("amount", "signal", 1, data=STANDARDS, x_scale="log", y_scale="log")
    logs = pt.fit(np.log(X), np.log(STANDARDS.signal), 1)
    expected = np.exp(pt.calibrate(logs, np.log(20), repeats=2).readings[0].answer)
    found = pt.calibrate(fit, {"A": [10, 40]})
    assert found.readings[0].answer == pytest.approx(expected)
    assert found.table.x[0] == pytest.approx(expected[0])
    assert pt.calibrate(fit, -1).table.status[0] == "unreached"


def test_an_interval_ends_where_the_band_meets_y_with_unequal_noise():
    fit = pt.fit("amount", "signal", 1, data=STANDARDS, noise="power")
    table = pt.calibrate(fit, [4, 120]).table
    assert fit.interval(table.lower, "prediction").upper.tolist() == pytest.approx([4, 120])
    assert fit.interval(table.upper, "prediction").lower.tolist() == pytest.approx([4, 120])
    assert (table.upper - table.lower).pct_change()[1] > 10


def test_each_group_is_read_on_its_own_curve():
    both = pd.concat(
        [STANDARDS.assign(lab="a"), STANDARDS.eval("signal = 2 * signal").assign(lab="b")]
    )
    fit = pt.fit(["amount", "lab"], "signal", 1, data=both)
    table = pt.calibrate(fit, 60).table
    assert table.lab.tolist() == ["a", "b"]
    assert table.x.tolist() == pytest.approx(pt.calibrate(LINE, [60, 30]).table.x.tolist())
    assert pt.calibrate(fit, 60, at={"lab": "B"}).table.x.tolist() == [table.x[1]]
    given = pd.DataFrame({"signal": [60, 60], "lab": ["b", "a"]})
    assert pt.calibrate(fit, given).table.x.tolist() == table.x.tolist()[::-1]
    with pytest.raises(pt.PolyteachError, match="no level 'c'"):
        pt.calibrate(fit, 60, at={"lab": "c"})


def test_ed50_has_fiellers_interval():
    dose, dead = np.array([1.0, 2, 4, 8, 16, 32]), np.array([1, 4, 9, 13, 18, 20])
    glm = sm.GLM(np.c_[dead, 20 - dead], np.c_[np.log(dose), dose**0], sm.families.Binomial()).fit(
        tol=1e-13
    )
    cov, line = glm.cov_params(), np.poly1d(glm.params)
    doubt = np.poly1d([cov[0, 0], 2 * cov[0, 1], cov[1, 1]]) * stats.norm.ppf(0.975) ** 2
    fit = pt.fit(dose, dead, 1, family="binomial", trials=20, x_scale="log")
    expected = np.exp([*line.roots, *sorted((line**2 - doubt).roots)])
    assert pt.calibrate(fit, 0.5).readings[0].answer == pytest.approx(expected)
    with pytest.raises(pt.PolyteachError, match="probability"):
        pt.calibrate(fit, 50)


def test_an_answer_beyond_the_standards_is_marked_and_drawn_whatever_its_interval():
    x = np.arange(8.0)
    weak = pt.fit(x, x + 1.6 * np.array([1, -1, -1, 1, 1, -1, -1, 1]), 1)
    result = pt.calibrate(weak, [3.5, 12, 100])
    assert result.table.status[1:].tolist() == ["unbounded", "unreached"]
    assert result.table.extrapolated.tolist() == [False, True, True]
    ax = result.plot()
    (dot,) = [line for line in ax.lines if line.get_label() == "Extrapolated solution"]
    assert dot.get_xdata()[0] == pytest.approx(12)
    assert ax.get_xlim()[1] > 12
    split = pt.calibrate(pt.fit(x, 0.01 * np.cos(5 * x) - (x - 3.5) ** 2, 2), [-4, -20]).table
    assert split.status.tolist() == ["several"] * 2
    assert split.extrapolated.tolist() == [False, True]


def test_times_keep_their_zone_across_a_clock_change():
    times = pd.date_range("2024-03-09", periods=60, freq="h", tz="America/New_York")
    hours = np.arange(60.0)
    found = pt.calibrate(pt.fit(times, hours, 1), 50).table.x[0]
    turn = pt.turning_points(pt.fit(times, (hours - 50) ** 2, 2))
    for moment in (found, turn.table.x[0]):
        assert (moment.round("s"), str(moment.tz)) == (times[50], "America/New_York")
    assert "2024-03-11 03:00:00 EDT" in turn.summary


def test_a_column_of_remarks_does_not_pool_readings():
    unknowns = pd.DataFrame({"signal": [30, 90], "note": "ok"})
    assert pt.calibrate(LINE, unknowns).table.y.tolist() == [30, 90]


def test_dilutions_are_drawn_on_log_axes():
    x = np.repeat(5.0 ** np.arange(6), 3)
    fit = pt.fit(x, 2 * x * np.exp(RNG.normal(0, 0.05, 18)), 1, weights="1/x^2")
    for ax in (fit.plot(), pt.calibrate(fit, [1, 500]).plot()):
        assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert ax.get_xlim()[0] < 0.5
    assert fit.plot(to=0).get_xscale() == LINE.plot().get_xscale() == "linear"


def test_an_answer_in_a_wide_gap_is_marked_as_a_prediction_there_is():
    x = np.r_[1:8, 94:101].astype(float)
    line = pt.fit(x, 2 * x + np.random.default_rng(0).normal(0, 0.2, 14), 1)
    found = pt.calibrate(line, [8, 100, 196])
    assert found.table.extrapolated.tolist() == [False, True, False]
    assert line.interval(found.table.x).extrapolated.tolist() == [False, True, False]
    assert "in a wide gap" in found.summary and "beyond" not in found.summary
    labels = found.plot().get_legend_handles_labels()[1]
    assert {"Gap in the data", "Extrapolated solution"} <= set(labels)
