"""The check of whether neighbouring rows err alike."""

import numpy as np
import pandas as pd

from polyteach.analysis.choice.choice import ModelChoice
from polyteach.analysis.choice.drift import (
    dependence_factor,
    in_order,
    lags_for,
    neighbour_correlation,
    sorted_by_response,
)
from polyteach.core.polynomial import Fit
from polyteach.reports.checks.check import ALARM, Check, quiet
from polyteach.reports.text.language import p_is, rough

ALIKE = 0.1  # a smaller correlation does little harm


def serial(name: str, model: ModelChoice, fit: Fit, pvalues: pd.Series) -> Check:
    p, data = float(pvalues["independence"]), model.data
    if data.spec.subject:
        text = f"Rows of one {data.spec.subject} may be alike, and the errors allow for that."
        return Check(name, "ok", text)
    if model.chosen["noise"] == "ar1" and (p >= ALARM or fit is not model.fit):
        return Check(
            name, "ok", "Neighbouring rows are alike, and the AR(1) noise allows for that."
        )
    if sorted_by_response(data):
        text = f"The rows are sorted by {data.response}, so their order says nothing of the noise."
        return Check(name, "untested", text)
    rho = neighbour_correlation(fit.solution.weighted_residuals)
    numbers = {"p": p, "correlation": rho}
    if p >= ALARM:
        return quiet(
            name, fit, f"Neighbouring rows' residuals look unrelated ({p_is(p)}).", **numbers
        )
    text = f"Neighbouring rows' residuals have correlation {rough(rho)} ({p_is(p)}). "
    factor = float(np.sqrt(dependence_factor(fit)))
    if rho < ALIKE and factor < 1.1:
        why = (
            "They alternate, which makes intervals cautious."
            if rho <= -ALIKE and factor < 1
            else "That is too little to matter."
        )
        return Check(name, "minor", text + why, "", numbers)

    ordered = [
        p for p, x in zip(data.predictors, data.x.T, strict=True) if in_order(x) and not p.levels
    ]
    if rho < 0:
        text += "They alternate, as they would if every other row were measured differently. "
    elif not ordered:
        text += "Something may have drifted while the rows were recorded. "
    elif not model.adequate:
        text += f"The rows are in order of {ordered[0].name}, so this is at least partly the "
        text += "missed pattern. "
    elif not ordered[0].unit:
        text += f"The rows are in order of {ordered[0].name}, so this is a shape that the curve "
        text += "misses, or drift if that was also the order of measuring. "
    numbers["widening"] = factor
    if factor < 1.1:
        return Check(name, "minor", text + "It barely affects the slopes' intervals.", "", numbers)
    lags = lags_for(rho, fit.n)
    if model.fit.errors == "HAC" and model.fit.lags >= lags:
        text += f"The HAC errors allow for it, up to {model.fit.lags} rows apart."
        return Check(name, "minor", text, "", numbers)
    text += (
        f"Intervals that assume independence are too narrow, by a factor of about {rough(factor)}. "
    )
    text += f"To allow for it, set the option errors to HAC and lags to {lags}."
    caution = "Neighbouring rows err alike, from drift or a missed shape: intervals are too narrow."
    if model.fit.errors == "HAC":
        caution = f"Rows err alike further apart than the HAC errors allow: set lags to {lags}."
    elif rho < 0:
        caution = "Neighbouring rows err in opposite ways, which here makes intervals too narrow."
    return Check(name, "concern", text, caution, numbers)
