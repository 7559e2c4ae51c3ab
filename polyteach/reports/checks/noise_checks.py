"""Checks of the noise: its shape, its size across the data, and its independence."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polyteach.analysis.choice.choice import ModelChoice
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count
from polyteach.core.inference.distributions import chi2_pvalue
from polyteach.core.inference.support import bin_means, bins_along
from polyteach.core.polynomial import Fit
from polyteach.reports.checks.check import ALARM, ECHO, TO_TEST, Check, quiet
from polyteach.reports.checks.dependence import serial
from polyteach.reports.text.language import p_is, rough

SKEWED, HEAVY, UNEQUAL = 0.5, 1.0, 1.5


def noise_checks(model: ModelChoice, fit: Fit, stated_sd: bool) -> list[Check]:
    """Of `fit`'s residuals, after the chosen noise model has had its say."""
    tests = {"Shape of the noise": shape, "Unequal variance": variance}
    tests = tests if model.data.spec.family == "normal" else {}
    tests["Serial dependence"] = serial
    if fit.df_resid < TO_TEST or not fit.rss:
        text = f"With {count(fit.df_resid, 'residual degree')} of freedom, this cannot be tested."
        checks = [Check(name, "untested", text) for name in tests]
    else:
        pvalues = fit.residual_tests().table["p"]
        checks = [test(name, model, fit, pvalues) for name, test in tests.items()]
    return [*checks, stated(fit)] if stated_sd and fit is model.fit else checks


def shape(name: str, model: ModelChoice, fit: Fit, pvalues: pd.Series) -> Check:
    p = float(pvalues["normality"])
    z = fit.solution.weighted_residuals - fit.solution.weighted_residuals.mean()
    z /= z.std() or 1
    squares = z * z
    skew, excess = float(squares @ z / fit.n), float(squares @ squares / fit.n - 3)
    numbers = {"p": p, "skewness": skew, "excess_kurtosis": excess}
    if p >= ALARM:
        return quiet(name, fit, f"The residuals look like normal noise ({p_is(p)}).", **numbers)
    sizes = f"skewness {skew:.2f}, excess kurtosis {excess:.2f}".replace("-", "−")
    if abs(skew) < SKEWED and excess < HEAVY:
        text = f"The residuals are not quite normal ({sizes}), but not in a way that does harm."
        return Check(name, "minor", text, "", numbers)
    fault = "are lopsided" if abs(skew) >= SKEWED and excess < 6 * skew**2 else "have heavy tails"
    text = f"The residuals {fault} ({sizes}; {p_is(p)}), so intervals for a new row "
    if model.reshaped:
        return Check(name, "minor", f"{text}follow their own tails.", "", numbers)
    text += "are only rough."
    text += " Those for the curve suffer less, with this many rows." * (fit.df_resid >= 30)
    text += ECHO * (not model.adequate)
    return Check(
        name,
        "concern",
        text,
        "The noise is not normal, so prediction intervals are rough.",
        numbers,
    )


def variance(name: str, model: ModelChoice, fit: Fit, pvalues: pd.Series) -> Check:
    p, data = float(pvalues["equal variance"]), fit.data
    modelled = fit.solution.data.weights is not None or data.spec.link_name != "linear"
    even = "as the model expects" if modelled else "about the same"
    if p >= ALARM:
        return quiet(
            name,
            fit,
            f"The scatter is {even} throughout ({p_is(p)}).",
            p=p,
        )
    squares, spreads = fit.solution.weighted_residuals**2, {}
    axes = dict(zip(data.names[:20], data.x.T, strict=False))
    for along, values in (
        axes | ({"the fitted value": fit.fitted} if len(axes) > 1 else {})
    ).items():
        spreads[along] = np.sqrt(bin_means(bins_along(values, 3 if fit.n < 100 else 5), squares))
    along = max(spreads, key=lambda key: np.ptp(spreads[key]) / spreads[key].max())
    spread = spreads[along]
    times = float(spread.max() / max(spread.min(), 1e-6 * spread.max()))
    where = {0: "low", len(spread) - 1: "high"}.get(int(spread.argmax()), "middling")
    sizes = f"The scatter is {times:.{1 + (times < 1.1)}f} times as wide "
    grouped = along in (data.names[v] for v in data.factors)
    sizes += f"for some levels of {along} " if grouped else f"where {along} is {where} "
    sizes += f"as where it is narrowest ({p_is(p)})."
    numbers = {"p": p, "ratio": times}
    if times < UNEQUAL:
        return Check(name, "minor", f"{sizes} That is too little to matter much.", "", numbers)
    classical = model.fit.errors == "classical"
    fate = "allow for that" if model.widened else "are too narrow there, and too wide elsewhere"
    text = f"{sizes} Intervals for a new row {fate}. "
    if classical:
        text += "Those for the curve do not. " * model.widened + _robust_advice(fit)
    else:
        text += f"The {model.fit.errors} errors allow for it in the coefficients and the curve."
    if model.widened and not classical:
        return Check(name, "minor", text, "", numbers)
    which = "the curve's" if model.widened else "the" if classical else "prediction"
    caution = f"The scatter is uneven, so {which} intervals are too narrow in places."
    return Check(name, "concern", text + ECHO * (not model.adequate), caution, numbers)


def _robust_advice(fit: Fit) -> str:
    advice = "Give each row's standard deviation (the option sd), or set the option errors to HC3"
    try:
        widest = np.linalg.norm(fit.with_errors("HC3").noise_root, 2) / fit.sigma
    except PolyteachError:
        return "Give each row's standard deviation (the option sd)."
    return (
        f"{advice}, which makes intervals up to {widest:.1f} times as wide."
        if widest > 1.1
        else f"{advice}."
    )


def stated(fit: Fit) -> Check:
    name, above = "Stated standard deviations", float(chi2_pvalue(fit.rss, fit.df_resid))
    p = 2 * min(above, 1 - above)
    text = f"The rows scatter {rough(fit.sigma)} times as widely as stated ({p_is(p)}). "
    text += "The intervals follow the scatter found, and use the stated values only in proportion."
    far = not 1 / UNEQUAL < fit.sigma < UNEQUAL
    status = "ok" if p >= ALARM else "concern" if far else "minor"
    caution = f"The scatter is {rough(fit.sigma)} times the stated standard deviations."
    return Check(name, status, text, caution * (status == "concern"), {"p": p, "ratio": fit.sigma})
