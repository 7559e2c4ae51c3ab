"""A report's numbers as JSON."""

from __future__ import annotations

import math
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from polyteach.analysis.choice.claims import Shape
from polyteach.analysis.degree.selection import select_degree
from polyteach.analysis.experiments.best_setting import BestSetting
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.text.finding import finding
from polyteach.reports.text.formulas import python_formula, spreadsheet_formula, written_out

MANY_ROWS = 100_000  # beyond which the table of a surface's degrees ends just above its own
FORMAT = 2  # of the JSON; raised only if a key changes its meaning


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("polyteach", "numpy", "scipy", "pandas")}
    return libraries | {"Python": platform.python_version()}


@one_thread()
def numbers(found: Outcome) -> dict[str, Any]:
    """Plain data for JSON, in which whatever is not a finite number is None."""
    fit, model, source, estimates = found.fit, found.model, found.source, found.coefficients
    ends, surface = estimates.conf_int(found.options.level), found.surface
    left_out = source.attrs.get("left_out", {}) | source.missing
    result = {
        "format": FORMAT,
        "verdict": found.verdict,
        "finding": asdict(finding(found)),
        "x": fit.data.names,
        "y": fit.data.response,
        "measures": {p.name: p.measure for p in fit.data.predictors if p.unit},
        "levels": {p.name: p.levels for p in fit.data.predictors if p.levels},
        "model": {"curve": model.curve, **model.chosen, "summary": model.summary},
        "evidence": model.evidence,
        "set_aside": [error._asdict() for error in model.set_aside],
        "aliased": fit.aliased,
        "shapes": [_shape(shape) for shape in model.shapes],
        "step": model.step and _step(found),
        "plain": _plain_fit(model.plain),
        "n": fit.n,
        "degree": fit.degree,
        "terms": [[getattr(entry, "name", entry) for entry in term] for term in fit.terms],
        "labels": estimates.labels,
        "basis": found.basis,
        "coef": estimates.coef,
        "stderr": estimates.stderr,
        "lower": ends.lower,
        "upper": ends.upper,
        "pvalues": estimates.pvalues,
        **{
            key: getattr(fit, key) for key in ("r2", "adj_r2", "sigma", "rss", "df_resid", "errors")
        },
        "level": found.options.level,
        "relationship_probability": model.probability,
        "relationship_pvalue": _pvalue(fit),
        "formulas": (found.polynomial or None)
        and written_out(fit)
        and {"python": python_formula(fit), "spreadsheet": spreadsheet_formula(fit)[0]},
        "left_out": [{"row": row, "reason": reason} for row, reason in left_out.items()],
        "left_out_count": source.attrs.get("left_out_count", 0) + len(fit.data.dropped),
        "assumptions": source.assumptions,
        **_rules(found),
        "condition": found.conditioning and found.conditioning.designs["raw"].condition,
        "checks": [
            {"name": c.name, "status": c.status, "text": c.text, **c.numbers} for c in found.checks
        ],
        "influential": found.influential,
        "turning_points": found.turning and found.turning.table,
        "stationary_points": surface
        and [
            {
                "kind": p.kind,
                "location": p.location.to_dict(),
                "stderr": p.stderr,
                "value": p.value,
                "inside": p.inside,
            }
            for group in found.group_surfaces
            for p in group.stationary_points
            if p.near
        ],
        "best_settings": [_best(best) for best in found.best_settings],
        **_experiment(found),
        "groups": found.groups and found.groups.table.rename_axis("model").reset_index(),
        "elimination": found.elimination and found.elimination.table,
        "predictions": found.predictions,
        "calibration": found.calibration and found.calibration.table,
        "limits": [
            {"alpha": each.alpha, **curve.levels, **limits._asdict()}
            for each in found.limits
            for curve, limits in zip(each.curves, each.limits, strict=True)
        ],
        "recovery": found.recovery and found.recovery.table,
        "source": {key: source.attrs.get(key) for key in ("source", "sha256", "sheet")},
        "options": found.options.given() | (source.reading or {}),
        "versions": versions(),
    }
    return _plain(result)


def _shape(shape: Shape) -> dict[str, Any]:
    return {"group": shape.group, "moves": shape.moves, "rate": shape.rate._asdict()}


def _step(found: Outcome) -> dict[str, Any]:
    step, data = found.model.step, found.fit.data
    assert step is not None
    place = data.predictors[data.numeric[0]].decode(list(step.place))
    parts = {"place": place, "before": step.before, "after": step.after}
    return {key: dict(zip(step.place._fields, ends, strict=True)) for key, ends in parts.items()}


def _plain_fit(fit: Fit) -> dict[str, Any]:
    return {"degree": fit.degree, "r2": fit.r2, "equation": (e := written_out(fit)) and repr(e)}


def _pvalue(fit: Fit) -> float | None:
    """The polynomial's own test against a constant, with no allowance for the search."""
    with suppress(PolyteachError):
        return fit.f_test().pvalue
    return None


def _rules(found: Outcome) -> dict[str, Any]:
    """What the classical rules make of the degree, by least squares on the fit's scales."""
    data = found.fit.data
    with suppress(PolyteachError):
        rows = replace(data.working(data.y, data.weights), subjects=None)
        large = data.n > MANY_ROWS and len(data.numeric) > 1 and found.fit.degree > 1
        top = found.options.max_degree or (found.fit.degree + 1 if large else None)
        selection = select_degree(rows, max_degree=top)
        return {"choices": selection.choices, "degrees": selection.table.reset_index()}
    return {"choices": None, "degrees": None}


def _best(best: BestSetting) -> dict[str, Any]:
    place = best.table.rename_axis("predictor").reset_index()
    ends = dict(zip(("lower", "upper"), best.interval, strict=True))
    return {
        "goal": best.goal,
        "value": best.value,
        **ends,
        "on_boundary": best.on_boundary,
        "at": place,
    }


def _experiment(found: Outcome) -> dict[str, Any]:
    if not (surface := found.surface) or not found.designed or not found.fit.degree:
        return dict.fromkeys(["effects", "anova", "coded"])
    return {
        "effects": surface.effects(found.options.level).table.rename_axis("effect").reset_index(),
        "anova": surface.anova().reset_index(),
        "coded": surface.coded.table.rename_axis("term").reset_index(),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index):
        return [_plain(item) for item in value]
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
