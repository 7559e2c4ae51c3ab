"""The first sections: the finding with its picture and equation, and any row set aside."""

from __future__ import annotations

from collections.abc import Iterator

from polyteach.plots import report as figures
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, note, paragraph, tag
from polyteach.reports.text.finding import finding, suspect_rows
from polyteach.reports.text.group_account import group_means
from polyteach.reports.text.language import (
    model_name,
    rough,
)

MOST_WRITTEN_TERMS = 28


def finding_section(found: Outcome) -> Iterator[Block]:
    words, fit = finding(found), found.fit
    kind = {"poor": "warn", "none": "plain", "constant": "plain"}.get(found.verdict, "good")
    lead = tag("p", words.headline, "headline") + "".join(
        map(paragraph, words.account.splitlines())
    )
    if words.cautions:
        lead += f"<ul>{''.join(tag('li', caution) for caution in words.cautions)}</ul>"
    yield f'<div class="report-finding report-{kind}">{lead}</div>'
    yield _overview(found)
    if found.polynomial and len(fit.terms) <= MOST_WRITTEN_TERMS:
        yield blocks.equation(fit) + (note(found.legend) if found.legend else "")


def _overview(found: Outcome) -> str:
    fit, data, level = found.fit, found.fit.data, found.options.level
    if found.surface:
        caption = f"{data.response} against the predictors, with its mean."
        if fit.degree:
            caption = f"The fitted {data.response} as contours, and observed against fitted values."
        return blocks.picture(figures.surface_figure(found.surface), caption)
    if not data.numeric:
        figure = figures.means_figure(fit, group_means(found), level)
        return blocks.picture(figure, f"{data.response} in each group, with its fitted value.")
    bands = ["confidence"] * (not found.model.exact and found.verdict != "poor")
    if bands and not data.factors and found.predicts_rows:
        bands.insert(0, "prediction")
    figure = figures.curve_figure(found.model, level, bands, plain=not found.is_plain)
    x = data.names[data.numeric[0]]
    for axis, name in [(figure.axes[0].xaxis, x), (figure.axes[0].yaxis, data.response)]:
        if unit := found.source.unit(name):
            axis.label.set_text(f"{axis.label.get_text()} ({figures.style.literal(unit)})")
    caption = f"{data.response} against {x}, with the fit."
    if len(bands) == 2:
        caption += " The confidence band is for the curve, and the prediction band for a new row."
    if bands and found.explained > 1 - 4e-6:
        caption += " The bands are thinner than the line."
    if fit.n > figures.style.MOST_POINTS:
        caption += " A sample of the rows is drawn, with the extremes."
    return blocks.picture(figure, caption)


def outlier_section(found: Outcome) -> Iterator[Block]:
    model, fit = found.model, found.fit
    rows = "the row" + "s" * (len(model.set_aside) > 1)
    yield paragraph(suspect_rows(found), f"Everything else in this report is without {rows}.")
    if len(fit.data.numeric) == 1:
        yield blocks.picture(figures.outlier_figure(model), f"The fit without and with {rows}.")
    if not found.polynomial or len(fit.terms) > MOST_WRITTEN_TERMS:
        return
    if (kept := model.with_outlier) is None:
        yield note(f"The {model_name(fit)} can't be fitted with {rows}, on these scales.")
        return
    for words, one in [(f"Without {rows}", fit), (f"With {rows}", kept)]:
        yield paragraph(f"{words}, the residual standard deviation is {rough(one.sigma)}:")
        yield blocks.equation(one)
