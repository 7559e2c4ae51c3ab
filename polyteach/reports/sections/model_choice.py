"""The section on why this model, with the plain least-squares fit beside it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from polyteach.analysis.choice.comparing.posteriors import PLAIN_STANDS
from polyteach.analysis.choice.phrases import CURVES, GROUPS, NOISES, percent
from polyteach.core.errors import PolyteachError
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, note, paragraph, tag
from polyteach.reports.sections.front import MOST_WRITTEN_TERMS
from polyteach.reports.text.language import (
    model_name,
    number,
    sentence,
)
from polyteach.widgets import explore
from polyteach.widgets.explore._surface import MOST_DEGREE

CHOICES = {  # each one's name, and the option that fixes it
    "curve": ("Curve", "degree"),
    "degree": ("Degree", "degree"),
    "x_scale": ("Scale of x", "x_scale"),
    "y_scale": ("Scale of y", "y_scale"),
    "family": ("Family", "family"),
    "noise": ("Noise", "noise"),
    "curves": ("Groups", "curves"),
}
MOST_EXPLORED = 200  # terms


def model_section(found: Outcome) -> Iterator[Block]:
    model = found.model
    if found.verdict == "constant":
        yield paragraph("A constant fits exactly, so there is nothing to choose.")
        return
    yield paragraph(model.summary)
    if not model.exact:
        yield blocks.table(["Choice", "Probabilities", "Option"], _evidence(found), words=[1])
        rows = [[sentence(str(name)), percent(p)] for name, p in model.table.probability.items()]
        shown = [row for row in rows if row[1] != percent(0)][:5]
        yield blocks.table(["The leading models", "Probability"], shown, words=[0])
        yield note(
            "Each model is weighed by how well it accounts for the data, after allowing for its "
            "size, and by a prior that leans to the plain polynomial. A plainer choice is "
            f"reported while it has a probability of {percent(PLAIN_STANDS)}.",
            "The intervals for predictions average over these models, so they allow for the choice."
            * (not found.options.polynomial and found.options.errors == "classical"),
        )
    if not found.is_plain and len((plain := model.plain).terms) <= MOST_WRITTEN_TERMS:
        yield tag("h3", "The plain least-squares fit") + paragraph(
            f"With no scales, and equal and independent normal noise, the fit would be this "
            f"{model_name(plain)}, with R² {number(plain.r2, 0, 4)}. It is only for comparison."
        )
        yield blocks.equation(plain)
    with suppress(PolyteachError):  # such as too few rows for another degree
        if explorer := _explorer(found):
            yield explorer
            yield tag("p", "The controls change only this picture, not the report.", "screen")


def _evidence(found: Outcome) -> Iterator[list[str]]:
    model, data = found.model, found.fit.data
    words = {"curve": CURVES, "noise": NOISES, "curves": GROUPS}
    for key, (name, option) in CHOICES.items():
        shares = {k: p for k, p in model.evidence[key].items() if k is not None}
        idle = (
            (key == "curves" and not data.groups)
            or (key in ("curve", "x_scale") and not data.numeric)
            or (key in ("y_scale", "noise") and data.spec.family == "binomial")
        )
        if (
            idle
            or not shares
            or (key == "family" and [*shares] == ["normal"] and key not in model.given)
        ):
            continue
        likely = [(k, p) for i, (k, p) in enumerate(shares.items()) if p >= 0.01 or not i][:3]
        text = "; ".join(f"{words.get(key, {}).get(k, k)} ({percent(p)})" for k, p in likely)
        if key in model.given:
            text = f"{model.chosen[key]}, as given" + f". Otherwise {text}" * (key == "degree")
        yield [name.replace(" ", "\N{NO-BREAK SPACE}"), sentence(text), option]


def _explorer(found: Outcome) -> Block | None:
    """The degrees around the report's own, on its scales and with its noise and errors."""
    fit = found.fit
    if not fit.data.numeric or len(fit.terms) > MOST_EXPLORED or not found.polynomial:
        return None
    if not found.surface:
        top = (
            fit.degree + 2 if fit.n < 50_000 or fit.data.spec.least_squares else max(fit.degree, 1)
        )
        return explore.fit(fit, max_degree=top, level=found.options.level)
    if len(fit.data.numeric) > 20:
        return None
    top = min(max(fit.degree + 1, 2), MOST_DEGREE)
    return explore.surface(fit, degree=min(max(fit.degree, 1), top), max_degree=top)
