"""The section that shows the residuals, the checks and the rows that matter most."""

from __future__ import annotations

from collections.abc import Iterator

from polyteach.analysis.choice.drift import in_order
from polyteach.core.formatting import listed
from polyteach.plots import report as figures
from polyteach.reports.checks.check import STATUSES
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, note, paragraph, tag
from polyteach.reports.text.language import number


def checks_section(found: Outcome) -> Iterator[Block]:
    fit, data, normal = found.checked, found.checked.data, found.fit.data.spec.family == "normal"
    if found.model.exact:
        yield paragraph(
            "The fit leaves no residuals beyond rounding, so there is nothing to check."
        )
        return
    caption = (
        "A residual is a row's distance above the fit. Those of a sound model make an even band"
        + (", and follow the line in the second panel." if normal else " around zero, on average.")
    )
    yield blocks.picture(figures.residual_figure(fit, normal), caption)
    items = (
        f"<div><dt>{tag('b', check.name)}{tag('span', STATUSES[check.status], check.status)}</dt>"
        f"{tag('dd', check.text)}</div>"
        for check in found.checks
    )
    yield f'<dl class="report-checks">{"".join(items)}</dl>'
    drifts = any("widening" in check.numbers for check in found.checks)
    if drifts and (found.surface or not in_order(data.x[:, (data.numeric or [0])[0]])):
        yield blocks.picture(figures.order_figure(fit), "The residuals in the order of the rows.")

    observed = data.own_y if found.polynomial else data.y + found.model.predict_at(data.x)
    rows = [
        [
            str(row.row),
            ", ".join(found.value(v, x) for v, x in enumerate(data.x[row.Index][:6])),
            number(observed[row.Index], 0, 8),
            number(row.residual, 0.1),
            *(number(value, 0, 2) for value in (row.leverage, row.cooks_distance)),
        ]
        for row in found.influential.itertuples()
    ]
    header = [
        "Row",
        listed(data.names[:6]),
        data.response,
        "Residual",
        "Leverage",
        "Cook’s distance",
    ]
    yield tag("h3", "The rows that matter most") + blocks.table(header, rows)
    yield note(
        "Residuals here are in standard deviations. Leverage, from 0 to 1, is how closely the fit "
        "follows the row. Cook’s distance is how far the fit moves without it; above 0.5 is large."
    )
