"""The sections in order, as a page and as the outputs of a running notebook."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from polyteach.core.linalg.threads import one_thread
from polyteach.core.result import result_html
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.notebook_page import notebook_html
from polyteach.reports.page import STATIC
from polyteach.reports.sections import (
    coefficients,
    copying,
    data_used,
    elimination,
    experiment,
    front,
    model_choice,
    next_step,
    predictions,
    repeating,
    residuals,
    slopes,
)
from polyteach.reports.sections.blocks import Block, tag
from polyteach.widgets import assets

SECTIONS: dict[str, tuple[str, Callable[[Outcome], Iterator[Block]]]] = {
    "finding": ("", front.finding_section),
    "outlier": ("What was set aside", front.outlier_section),
    "predictions": ("Predictions", predictions.predictions_section),
    "calibration": ("Calibration", predictions.calibration_section),
    "formulas": ("Formulas to copy", copying.formulas_section),
    "data": ("The data", data_used.data_section),
    "degree": ("Why this model", model_choice.model_section),
    "coefficients": ("Coefficients", coefficients.coefficients_section),
    "groups": ("The groups", slopes.groups_section),
    "slopes": ("Slopes and turning points", slopes.slopes_section),
    "surface": ("The surface", experiment.surface_section),
    "elimination": ("Backward elimination", elimination.elimination_section),
    "checks": ("Residual checks", residuals.checks_section),
    "next": ("Where to measure next", next_step.next_section),
    "repeat": ("To repeat this analysis", repeating.repeat_section),
}


def applicable(found: Outcome) -> list[str]:
    """The sections that have something to say."""
    shaped = found.fit.degree > 0 or not found.polynomial
    wanted = {
        "outlier": found.model.set_aside,
        "predictions": found.options.at,
        "calibration": found.calibration or found.options.limits,
        "formulas": found.polynomial or found.turning,
        "coefficients": found.polynomial,
        "groups": found.fit.data.groups,
        "slopes": shaped and found.turning and not found.model.step,
        "surface": found.polynomial and shaped and found.surface,
        "elimination": found.options.eliminate,
        "next": not found.model.exact and (found.polynomial or found.turning),
    }
    return [name for name in SECTIONS if wanted.get(name, True)]


def outputs(found: Outcome, name: str) -> Iterator[Block]:
    """A section's blocks, with neighbouring pieces of HTML joined."""
    for is_html, group in groupby(SECTIONS[name][1](found), lambda block: isinstance(block, str)):
        run = list(group)
        yield from [wrapped("".join(map(str, run)))] if is_html else run


def wrapped(html: str) -> str:
    return result_html(f'<div class="polyteach-report">{html}</div>')


def styles() -> str:
    return f"<style>{assets.stylesheet()}{(STATIC / 'report.css').read_text('utf-8')}</style>"


def markdown_text(text: str) -> str:
    """Text that Markdown, its formulas and its HTML all leave alone.

    >>> markdown_text("*a* costs $1")
    '&#42;a&#42; costs &#36;1'
    """
    return re.sub(r"[^\w ,;'()%-]|_", lambda m: f"&#{ord(m[0])};", " ".join(text.split()))


@one_thread()
def page(found: Outcome) -> str:
    """The report as a notebook with ready outputs, through the lessons' own page builder."""
    source = found.source
    subtitle = " · ".join(
        filter(None, [source.name, source.attrs.get("sheet"), f"{found.fit.n:,} rows"])
    )
    cells = [
        _heading("#", found.title),
        _output(styles() + wrapped(tag("p", subtitle, "subtitle"))),
    ]
    for name in applicable(found):
        if heading := SECTIONS[name][0]:
            cells.append(_heading("##", heading))
        cells += map(_output, outputs(found, name))
    return notebook_html({"cells": cells}, name=found.title)


def _heading(marks: str, text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "source": f"{marks} {markdown_text(text)}"}


def _output(block: Block) -> dict[str, Any]:
    data: dict[str, Any] = {"text/html": block}
    if not isinstance(block, str):
        view = block._repr_mimebundle_()[0][assets.SAVED_VIEW]
        # Without the widget's random name, the same input gives the same file.
        data = {assets.SAVED_VIEW: view | {"_markup": view["_markup"].replace(block.model_id, "")}}
        block.close()
    return {
        "cell_type": "code",
        "source": "",
        "outputs": [{"output_type": "display_data", "data": data}],
    }
