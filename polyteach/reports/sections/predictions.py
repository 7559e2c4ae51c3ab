"""The sections that answer the user's questions: predictions and calibration."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from polyteach.core.formatting import listed
from polyteach.plots import report as figures
from polyteach.plots.variables import response_name
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, note, paragraph, tag
from polyteach.reports.text.answers import BEYOND, answer, measured, places
from polyteach.reports.text.language import (
    interval,
    level_name,
    number,
)


def predictions_section(found: Outcome) -> Iterator[Block]:
    table, data = found.predictions, found.fit.data
    if table is None:
        return
    level, rows = level_name(found.options.level), []
    header = [listed([n for n in data.names if n in (found.options.at or {})]), response_name(data)]
    header += [f"{level} for the curve"] * (not found.model.exact)
    header += [f"{level} for a new row"] * found.predicts_rows
    for place, row in zip(places(found), table.itertuples(), strict=True):
        cells = ["Withheld", "–", "–"]
        if np.isfinite(row.fit):
            cells = [
                *found.estimate(row.fit, row.lower, row.upper),
                interval(row.new_lower, row.new_upper),
            ]
        rows.append([f"{place} {BEYOND * row.extrapolated}".strip(), *cells][: len(header)])
    yield blocks.table(header, rows)
    if table.extrapolated.any():
        yield paragraph(
            "An extrapolated point lies outside the data's range or in a wide gap between the rows"
            + ", or is a combination of values unlike any row" * bool(found.surface)
            + ".",
            "The data cannot show that the model holds there, and no interval allows for that."
            if found.polynomial
            else "This curve only follows the data, so it gives no value there.",
        )
    yield _reliability(found)


def calibration_section(found: Outcome) -> Iterator[Block]:
    data = found.fit.data
    x, y = data.names[data.numeric[0]], data.response
    if (result := found.calibration) is not None:
        told = (
            f"Each interval holds every {x} that could plausibly have given the measured {y}, "
            "allowing for the noise in both the reading and the curve."
        )
        if result.kind == "confidence":
            told = f"Each interval holds every {x} at which the curve could have that probability."
        yield paragraph(told)
        rows = [
            [measured(found, one), f"{BEYOND}. " * one.extrapolated + answer(found, one)]
            for one in result.readings
        ]
        yield blocks.table([f"Measured {y}", x], rows, words=[1])
        yield blocks.picture(figures.result_figure(result), f"Reading {x} from a measured {y}.")
        yield _reliability(found)
    yield from _limits(found, x)
    yield from _recovery(found, x)


def _limits(found: Outcome, x: str) -> Iterator[str]:
    if not found.limits:
        return
    rows = [
        [
            " ".join(filter(None, [f"{100 * each.alpha:g}%", curve.name])),
            *(number(limit, 0, 4) if np.isfinite(limit) else "Not reached" for limit in limits),
        ]
        for each in found.limits
        for curve, limits in zip(each.curves, each.limits, strict=True)
    ]
    header = ["Error rate", "Decision limit", "Detection limit", "Quantification limit"]
    yield tag("h3", f"Limits of {x}") + blocks.table(header, rows)
    yield note(
        "As in DIN 32645: a blank exceeds the decision limit at this error rate, and an amount at "
        "the detection limit is missed at the same rate. From the quantification limit on, "
        f"{x} is known to within a third of itself.",
        "A blank has no place in this report's model, so the limits come from one on linear scales "
        "whose noise has a constant part." * (found.limits[0].fit.data is not found.fit.data),
        "A limit below the lowest standard is an extrapolation."
        * any(each.table.extrapolated.any() for each in found.limits),
    )


def _recovery(found: Outcome, x: str) -> Iterator[str]:
    if (recovery := found.recovery) is None or len(recovery.table) > 60:
        return
    table = recovery.table
    groups = list(table.columns[: table.columns.get_loc("nominal")])
    rows = [
        [
            ", ".join([*row[groups], number(row["nominal"], 0, 8)]),
            str(int(row["n"])),
            number(row["found"], 0, 4),
            *(f"{number(row[c], 1)}%" if np.isfinite(row[c]) else "–" for c in ("recovery", "rsd")),
        ]
        for _, row in table.iterrows()
    ]
    header = [listed([*groups, x]), "Rows", "Read back", "Recovery", "Relative SD"]
    yield tag("h3", "The standards read back") + paragraph(recovery.summary)
    yield blocks.table(header, rows)


def _reliability(found: Outcome) -> str:
    """What the reader of an interval must be told again."""
    sentences, spec = [], found.fit.data.spec
    if found.verdict == "poor":
        sentences.append("The model fits badly, so do not rely on these values or their intervals.")
    elif concerns := [check.name.lower() for check in found.checks if check.status == "concern"]:
        sentences.append(f"Treat the intervals as rough, given the checks of {listed(concerns)}.")
    if spec.response.scale != "linear" and found.polynomial:
        sentences.append(f"The curve is the median of {spec.response.name}.")
    if spec.family == "binomial":
        sentences.append("The curve is a probability.")
    if (found.options.weights or found.options.sd) and not spec.weight_rule:
        like = "an average row" if found.surface else "the rows near it"
        sentences.append(f"A new row is taken to be as noisy as {like}.")
    if any(p.block and p.name not in (found.options.at or {}) for p in spec.predictors):
        sentences.append("Where no block is named, the value is the average over the blocks.")
    return note(*sentences) if sentences else ""
