"""The section with formulas to copy, or for a curve that has none, a table to look up."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from polyteach.analysis.shape.curves import group_curves
from polyteach.core.formatting import listed
from polyteach.plots.variables import response_name
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, paragraph
from polyteach.reports.text.formulas import python_formula, spreadsheet_formula, written_out
from polyteach.reports.text.spreadsheet_text import as_csv

LOOKUP_ROWS = 41


def formulas_section(found: Outcome) -> Iterator[Block]:
    fit, data = found.fit, found.fit.data
    if not found.polynomial:
        if not found.turning:
            return
        yield paragraph(
            "No polynomial describes these data, so there is no short formula. Look values up in "
            "this table, or ask for them with the option at."
        )
        yield blocks.code("Table", _lookup(found), "Paste it into a spreadsheet.")
        return
    if not written_out(fit):
        yield paragraph(
            "No formula in powers gives this curve in ordinary arithmetic. Lower the degree or "
            "change the units, or ask for predictions with the option at."
        )
        return
    formula, where = spreadsheet_formula(fit)
    spans = [
        f"{data.names[v]} from {' to '.join(found.value(v, end) for end in data.ranges[:, v])}"
        for v in data.numeric
    ]
    what = response_name(data).replace("Probability", "probability")
    yield paragraph(
        f"Both give the fitted {what}{', a median' * (data.spec.response.scale != 'linear')}.",
        f"The data cover {listed(spans)}." * bool(spans),
        "Keep every digit: the terms can nearly cancel." * (fit.degree > 1),
    )
    yield blocks.code("Spreadsheet", formula, where)
    yield blocks.code("Python", python_formula(fit))


def _lookup(found: Outcome) -> str:
    tables = []
    for curve in group_curves(found.model, "A table"):
        t = np.quantile(curve.grid, np.linspace(0, 1, LOOKUP_ROWS))
        places: list[float] | list[str]
        if curve.predictor.origin is None:
            places = _round_values(curve.predictor.decode(t))
            t = curve.predictor.encode(places)
        else:
            places = [found.value(curve.along, x).replace("−", "-").replace(",", "") for x in t]
        heights = [float(f"{y:.6g}") for y in curve.predict(t)]
        p = curve.predictor
        name = f"{p.name} ({p.unit})" if p.unit and p.origin is None else p.name
        columns = {name: places, found.fit.data.response: heights}
        tables.append(pd.DataFrame(curve.levels | columns))
    return as_csv(pd.concat(tables), "\t").strip()


def _round_values(x: np.ndarray) -> list[float]:
    """The ends, and the values between them to the first digit of their spacing."""
    gaps = np.minimum(np.diff(x)[:-1], np.diff(x)[1:])
    inner = [
        round(v, -int(np.log10(gap) // 1)) for v, gap in zip(x[1:-1], gaps, strict=True) if gap
    ]
    return sorted({float(f"{value:.14g}") for value in (x[0], *inner, x[-1])})
