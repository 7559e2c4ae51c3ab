"""The two checks that ask whether the curve has the right form."""

import numpy as np

from polyteach.analysis.choice.choice import ModelChoice
from polyteach.analysis.choice.phrases import CURVES, percent
from polyteach.core.formatting import count
from polyteach.core.inference.residual_tests import lack_of_fit
from polyteach.core.polynomial import Fit
from polyteach.reports.checks.check import ALARM, HINT, TO_TEST, TO_TRUST, Check
from polyteach.reports.text.language import p_is

WORSE = 1.1  # residuals this many times the repeats' scatter are larger in a way that matters
IDENTICAL = 1e-6  # repeats that scatter by less than this share of the residuals


def pattern_check(model: ModelChoice) -> Check:
    """The comparison of models has already asked this."""
    name, curves = "Missed pattern", model.evidence["curve"]
    share = curves.get("polynomial", 0.0)
    numbers = {"polynomial_probability": share}
    if not model.adequate:
        text = (
            f"The data clearly favour {model.favourite}. So the residuals are partly systematic, "
            "and the intervals, which take them for noise, do not hold."
        )
        return Check(name, "concern", text, "", numbers)
    if model.separated:
        return Check(name, "untested", "The outcomes are perfectly separated, so many curves fit.")
    if len(model.data.numeric) != 1:
        text = "Smooth curves and steps are compared only where there is one numeric predictor."
        return Check(name, "untested", text)
    if model.kind != "polynomial":
        text = f"The report uses {CURVES[model.curve]}, which follows what polynomials miss."
        return Check(name, "ok", text, "", numbers)
    text = (
        "Smooth curves and steps were compared too. They are not clearly better: a polynomial has "
        f"a probability of {percent(share)}."
    )
    if model.fit.df_resid < TO_TRUST:
        return Check(name, "untested", f"{text} But {model.fit.n} rows could hide a pattern.")
    return Check(name, "ok", text, "", numbers)


def lack_of_fit_check(fit: Fit, allowed: bool) -> Check:
    """`allowed` says whether the intervals allow for an error that repeats share."""
    name, test = "Lack of fit", lack_of_fit(fit)
    if test is None or test.df[1] < min(TO_TEST, fit.n / 10):
        text = "This needs more independent repeats at the same x, or more values of x."
        return Check(name, "untested", text)
    if np.isinf(test.df[1]):  # the family says what the pure error is
        text = f"Rows at the same x, taken together, stray from the curve ({p_is(test.pvalue)}) "
        if test.pvalue >= ALARM:
            return Check(name, "ok", f"{text}no more than chance allows.", "", {"p": test.pvalue})
        caution = "The data stray from the curve more than chance allows."
        return Check(
            name, "concern", f"{text}more than chance allows.", caution, {"p": test.pvalue}
        )
    repeats, pure = int(test.df[1]), np.sqrt(fit.rss / (test.df[1] + test.f * test.df[0]))
    if pure < IDENTICAL * fit.sigma:
        text = (
            f"The {count(repeats, 'repeat')} agree exactly, so they give no measure of the "
            "noise. If they are copies of other rows, delete them: they make intervals too narrow."
        )
        copied = repeats >= fit.n / 4
        caution = "Many rows repeat others exactly. If they are copies, intervals are too narrow."
        return Check(name, "concern" if copied else "untested", text, caution * copied)
    numbers = {"p": test.pvalue, "f": test.f, "pure_sigma": float(pure)}
    sizes = (
        f"Rows scatter about the curve {fit.sigma / pure:.2f} times as widely as repeats at the "
    )
    sizes += f"same x do about their mean ({p_is(test.pvalue)})."
    if test.pvalue >= ALARM:
        if test.df[1] < TO_TEST:
            text = f"{sizes} With only {count(repeats, 'repeat')}, the test is weak."
            return Check(name, "untested", text, "", numbers)
        sense = (
            "So the residuals are like pure noise."
            if test.pvalue >= HINT
            else "That may be chance."
        )
        return Check(name, "ok", f"{sizes} {sense}", "", numbers)
    if fit.sigma < WORSE * pure:
        return Check(name, "minor", f"{sizes} The excess is real, but small.", "", numbers)
    if allowed:
        text = f"{sizes} So repeats share an error, and the intervals for predictions allow for it."
        return Check(name, "minor", text, "", numbers)
    text = (
        f"{sizes} Either the model has the wrong shape, or repeats share an error that differs "
        "from one x to the next. In both cases the interval for the curve is too narrow."
    )
    caution = "Repeats agree better with each other than with the curve, so its shape is rough."
    return Check(name, "concern", text, caution, numbers)
