"""How groups differ, in words."""

from __future__ import annotations

import numpy as np
import pandas as pd

from polyteach.core.formatting import listed
from polyteach.core.specification.factors import AVERAGE
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.text.language import number, p_is, subject

MOST_NAMED = 6


def group_names(found: Outcome) -> str:
    return listed([found.fit.data.names[v] for v in found.fit.data.groups])


def group_clause(found: Outcome) -> str:
    """The end of a headline."""
    if not found.fit.data.groups:
        return ""
    line = found.polynomial and found.fit.degree == 1
    return {
        "one": f", alike for each {group_names(found)}",
        "parallel": f", at a different level for each {group_names(found)}",
        "separate": f", {'at a different rate' if line else 'along a different curve'} for each "
        + group_names(found),
    }[found.model.chosen["curves"]]


def group_differences(found: Outcome) -> list[str]:
    """The test of the chosen structure, and the largest difference between two groups."""
    if (groups := found.groups) is None:
        return []
    structure, p = found.model.chosen["curves"], groups.table["p"]
    data, sentences = found.fit.data, []
    if structure == "one":
        hint = "a hint of a" if p["parallel"] < 0.05 else "no clear"
        return [f"The groups show {hint} difference in level ({p_is(p['parallel'])})."]
    if structure == "separate" and np.isfinite(p["separate"]):
        what = "slopes" if found.fit.degree == 1 else "shapes"
        told = f"The groups' {what} differ" if data.numeric else f"{group_names(found)} interact"
        sentences.append(f"{told} ({p_is(p['separate'])}).")
    table = groups.differences(level=found.options.level)
    if table.against.nunique() == 1 < len(table) and table.difference.min() < 0:
        lowest = table.group[table.difference.idxmin()]  # of many, each was held against the first
        table = groups.differences(level=found.options.level, reference=lowest)
    row = table.loc[table.difference.abs().idxmax()]
    where = ""
    if data.numeric and (structure == "separate" or data.spec.link_name != "linear"):
        middle = np.median(data.x, axis=0)
        where = " at " + listed(
            [f"{data.names[v]} = {found.value(v, middle[v])}" for v in data.numeric]
        )
    opening = "The largest difference" if len(table) > 1 else "The difference"
    return [*sentences, f"{opening}{where}, {_difference(found, row)}."]


def _difference(found: Outcome, row: pd.Series) -> str:
    ends = np.array([row.difference, row.lower, row.upper], dtype=float)
    higher, lower = row.group, row.against
    if ends[0] < 0:
        ends, higher, lower = -ends[[0, 2, 1]], lower, higher
    text = f"{group_names(found)} = {higher} less {lower}, is {found.estimated(*ends)}"
    if "ratio" in row:
        text += f", a ratio of {number(max(row.ratio, 1 / row.ratio), 0, 3)}"
    return text


def group_means(found: Outcome) -> pd.DataFrame:
    """Where there is no numeric predictor: each group's mean, with its interval."""
    data = found.fit.data
    rows = data.x[np.unique(data.cells, return_index=True)[1]]
    rows[:, data.blocks] = AVERAGE
    table = found.model.interval_at(rows, "confidence", found.options.level)
    return table.set_axis([data.cell_name(row) for row in rows]).iloc[:, :3]


def means_account(found: Outcome) -> list[str]:
    """The headline, without its full stop, and then sentences."""
    y, x, means = subject(found.fit), group_names(found), group_means(found)
    order = means.sort_values("fit", ascending=False)
    headline = f"{y} differs between the groups of {x}"
    if len(means) == 2:
        headline = f"{y} is higher where {x} is {order.index[0]} than where it is {order.index[1]}"
    shown = order if len(order) <= MOST_NAMED else order.iloc[[0, -1]]
    each = [f"{found.estimated(*row)} for {name}" for name, row in shown.iterrows()]
    told = f"It is {listed(each)}." if shown is order else f"It ranges from {each[1]} to {each[0]}."
    return [headline, told, *group_differences(found)]
