"""The first sections: the finding with its picture and equation, and the data."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from polyteach.analysis.wording import listed
from polyteach.plots import report as figures
from polyteach.reports.parts import blocks
from polyteach.reports.parts.blocks import Block, note, paragraph, tag
from polyteach.reports.parts.formulas import python_formula, spreadsheet_formula, written_out
from polyteach.reports.parts.words import count, number, place

if TYPE_CHECKING:
    from polyteach.reports.report import Report

MOST_WRITTEN_TERMS = 28


def finding_section(report: Report) -> Iterator[Block]:
    found, fit, model = report.finding, report.fit, report.model
    kind = {"poor": "warn", "none": "plain", "constant": "plain"}.get(model.verdict, "good")
    lead = tag("p", found.headline, "headline") + paragraph(found.account)
    if found.cautions:
        lead += f"<ul>{''.join(tag('li', caution) for caution in found.cautions)}</ul>"
    yield f'<div class="report-finding report-{kind}">{lead}</div>'
    yield _overview(report)
    if len(fit.terms) <= MOST_WRITTEN_TERMS:
        measures = [f"Here {p.name} is in {p.measure}." for p in fit.data.predictors if p.unit]
        yield blocks.equation(fit) + (note(*measures) if measures and fit.degree else "")


def _overview(report: Report) -> str:
    fit, model, data = report.fit, report.model, report.fit.data
    if report.surface:
        caption = f"{data.response} against the predictors, with its mean."
        if fit.degree:
            caption = f"The fitted {data.response} as contours, and observed against fitted values."
        return blocks.picture(figures.surface_figure(report.surface), caption)
    banded = not model.exact and model.verdict != "poor"
    figure = figures.curve_figure(fit, report.options.level if banded else None, model.rival)
    for axis, name in [
        (figure.axes[0].xaxis, data.names[0]),
        (figure.axes[0].yaxis, data.response),
    ]:
        if unit := report.source.unit(name):
            axis.label.set_text(f"{axis.label.get_text()} ({figures.style.literal(unit)})")
    caption = f"{data.response} against {data.names[0]}, with the fit"
    caption += " and a smoothing spline." if model.rival else "."
    if banded and fit.sigma < 0.002 * model.sigmas[0]:
        caption += " The bands are thinner than the line."
    if fit.n > figures.MOST_POINTS:
        caption += (
            " A sample of the rows is drawn, with the extremes; every row is in the statistics."
        )
    return blocks.picture(figure, caption)


def formulas_section(report: Report) -> Iterator[Block]:
    fit, data = report.fit, report.fit.data
    if not written_out(fit):
        yield paragraph(
            "No formula in powers gives this curve in ordinary arithmetic. Lower the degree or "
            "change the units, or ask for predictions with the option at."
        )
        return
    formula, where = spreadsheet_formula(fit)
    spans = [
        f"{name} from {place(fit, v, low)} to {place(fit, v, high)}"
        for v, (name, (low, high)) in enumerate(zip(data.names, data.ranges.T, strict=True))
    ]
    yield paragraph(
        f"Both give the fitted {data.response}. The data cover {listed(spans)}.",
        "Keep every digit: the terms can nearly cancel." * (fit.degree > 1),
    )
    yield blocks.code("Spreadsheet", formula, where)
    yield blocks.code("Python", python_formula(fit))


def data_section(report: Report) -> Iterator[Block]:
    source, fit, data = report.source, report.fit, report.fit.data
    numbering = (
        "Row numbers are those of the file."
        if source.name and data.rows.name == "row"
        else "Rows are named by the table's index."
    )
    weighted = ""
    if source.weighting:
        how = f"1/{source.weighting}²" if report.options.sd else source.weighting
        weighted = f"Each row is weighted by {how}."
    left = source.left_out_count
    yield paragraph(
        f"{count(data.n, 'row')} were used, and {f'{left:,}' if left else 'none'} left out.",
        weighted,
        numbering,
    )
    rows = [
        [name, source.unit(name), *(place(fit, v, end) for end in data.ranges[:, v])]
        for v, name in enumerate(data.names)
    ]
    rows.append(
        [
            data.response,
            source.unit(data.response),
            number(data.y.min(), 0, 8),
            number(data.y.max(), 0, 8),
        ]
    )
    header = ["Column", "Unit", "Lowest", "Highest"]
    kept = [i for i in range(4) if any(row[i] for row in rows)]
    yield blocks.table([header[i] for i in kept], ([row[i] for i in kept] for row in rows))
    if left:
        by_reason: dict[str, list[str]] = {}
        for row, reason in source.left_out.items():
            by_reason.setdefault(reason, []).append(str(row))
        lines = [
            [reason[0].upper() + reason[1:], ", ".join(found)]
            for reason, found in by_reason.items()
        ]
        yield blocks.table(["Left out", "Rows"], lines, words=[0, 1])
        if (unlisted := left - len(source.left_out)) > 0:
            yield note(
                f"{unlisted:,} more are unlisted. In all, {source.missing_count:,} lacked a value."
            )
