"""The figures quoted in lesson 11 are those that its cells compute."""

from pathlib import Path

import numpy as np
import pytest

import polyteach as pt
from tests.lessons.support import run, unquoted


def test_r2_falls_as_the_range_widens_and_passes_99_percent_despite_a_bend():
    v, prose = run("11_report")
    parts = [v.x <= top for top in (6, 10, 14)]
    r2 = [np.corrcoef(v.x[part], v.y[part])[0, 1] ** 2 for part in parts]
    assert not unquoted(prose, "gives {:.3f}, {:.3f} and {:.3f}".format(*r2), f"of {r2[2]:.2f}")
    assert r2[0] > 0.99 and pt.fit(v.x[parts[0]], v.y[parts[0]], 2).pvalues.iloc[2] < 0.01


def test_the_choice_and_its_checks():
    v, _ = run("11_report")
    assert v.report.fit.degree == 2 and "equal noise" in v.report.model.summary
    assert v.report.fit.sigma < v.line.sigma / 7
    assert {check.status for check in v.report.checks} == {"ok"}
    assert v.table.Absorbance[7] == 0.405 and v.with_typo.model.set_aside[0].row == 7
    assert v.table.index[v.table.Absorbance.isna()].tolist() == [16]


def test_the_calibration():
    v, prose = run("11_report")
    low, high, dark = v.report.calibration.table.itertuples()
    margin = (high.upper - high.lower) / 2
    assert not unquoted(prose, f"0.900 means {high.x:.1f} mg/L, give or take about {margin:.1f}")
    assert 2 * margin > 2 * (low.upper - low.lower) and dark.status == "unreached"
    fixed = pt.report(v.file, "concentration", "absorbance", degree=2, calibrate=0.9)
    by_hand = [v.passing.min(), v.passing.max()]
    assert [*fixed.calibration.table.loc[0, ["lower", "upper"]]] == pytest.approx(by_hand, abs=1e-3)
    assert [high.lower, high.upper] == pytest.approx(by_hand, abs=0.05)
    assert "12.67" in Path(v.desk.name, "answers.csv").read_text("utf-8-sig")


def test_detectable_and_important():
    v, _ = run("11_report")
    assert v.large.fit.pvalues["x"] < 1e-9 and v.large.fit.r2 < 1e-3
    assert v.small.verdict == "none" and "slope" in v.small.finding.account
