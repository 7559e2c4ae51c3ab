"""The section on the data: the rows used, and those left out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from polyteach.core.formatting import listed
from polyteach.data.reader.structure.table_parts import ABOVE
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.sections import blocks
from polyteach.reports.sections.blocks import Block, note, paragraph
from polyteach.reports.text.language import number


def data_section(found: Outcome) -> Iterator[Block]:
    source, data = found.source, found.fit.data
    numbering = (
        "Row numbers are those of the file."
        if source.name and data.rows.name == "row"
        else "Rows are named by the table's index."
    )
    weighted = f"1/{found.options.sd}²" if found.options.sd else found.options.weights
    left, aside = len(data.dropped), len(found.model.set_aside)
    others = [f"{left:,} left out for a missing value"] * bool(left)
    others += [f"{aside} set aside"] * bool(aside)
    yield paragraph(
        f"{data.n:,} rows were used, and {' and '.join(others)}."
        if others
        else f"All {data.n:,} rows of data were used.",
        f"Each row is weighted by {weighted}." * bool(weighted),
        f"Rows with the same {data.spec.subject} are repeated measures." * bool(data.spec.subject),
        numbering,
    )
    if source.assumptions:
        yield paragraph(*source.assumptions)
    rows = [
        [data.names[v], source.unit(data.names[v]), *(found.value(v, x) for x in data.ranges[:, v])]
        for v in data.numeric
    ]
    ends = (number(y, 0, 8) for y in (data.own_y.min(), data.own_y.max()))
    name = data.response + f" / {data.spec.trials}" * bool(data.spec.trials)
    rows.append([name, source.unit(data.response), *(data.spec.response.levels or ends)])
    header = ["Column", "Unit", "Lowest", "Highest"]
    kept = [i for i in range(4) if any(row[i] for row in rows)]
    yield blocks.table([header[i] for i in kept], ([row[i] for i in kept] for row in rows))
    for v in data.factors:
        p, sizes = data.predictors[v], np.bincount(data.x[:, v].astype(int))
        levels = [f"{level} ({size:,})" for level, size in zip(p.levels, sizes, strict=False)]
        kind = "blocks" if p.block else "groups"
        yield paragraph(f"The {kind} in {p.name}, with their rows, are {listed(levels, 30)}.")
    if source.missing:
        yield _by_reason("Left out", source.missing)
    if (unlisted := left - len(source.missing)) > 0:
        yield note(f"{unlisted:,} more with a missing value are not listed.")
    skipped = source.attrs.get("left_out", {})
    inside = {row: reason for row, reason in skipped.items() if reason != ABOVE}
    if header_row := source.attrs.get("header_row"):
        above = " What stands above it was not read as data." * (len(inside) < len(skipped))
        yield note(f"The column names are in row {header_row}.{above}")
    elif len(inside) < len(skipped):
        yield note("What stands above the first row of numbers was not read as data.")
    if inside:
        yield _by_reason("Not read as data", inside)
        if (total := source.attrs["left_out_count"]) > len(skipped):
            yield note(f"In all, {total:,} lines were not read as data.")


def _by_reason(heading: str, reasons: dict[Any, str]) -> str:
    rows: dict[str, list[Any]] = {}
    for row, reason in reasons.items():
        rows.setdefault(reason[0].upper() + reason[1:], []).append(row)
    lines = ([reason, _ranges(held)] for reason, held in rows.items())
    return blocks.table([heading, "Rows"], lines, words=[0, 1])


def _ranges(rows: list[Any]) -> str:
    """
    >>> _ranges([3, 4, 5, 9, 11, 12]), _ranges(["a", "b"])
    ('3–5, 9, 11–12', 'a, b')
    """
    if not all(isinstance(row, int) for row in rows):
        return ", ".join(map(str, rows))
    runs = np.split(np.array(rows), np.flatnonzero(np.diff(rows) != 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
