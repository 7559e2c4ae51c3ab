"""One column's cells, turned into numbers, dates or text."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.data.cells import MISSING, as_text, kind
from polyteach.data.dates import parse_dates
from polyteach.data.errors import CellError
from polyteach.data.numbers import is_currency, parse_numbers, spelling

SAMPLE = 500  # cells that decide what a column holds


@dataclass(frozen=True)
class Conventions:
    """How the file writes numbers and dates, as far as that is known."""

    decimal: str | None  # the user's choice
    proven_decimal: str | None  # what the table's cells prove
    dayfirst: bool | None
    separator: str


def convert(
    name: str, rows: np.ndarray, numbers: np.ndarray, texts: np.ndarray, how: Conventions
) -> tuple[np.ndarray, str]:
    """The column's values and their unit.

    Each of the `rows` has either one of the `numbers`, already parsed, or one of the `texts`.
    The other is NaN or "".
    """
    written = np.flatnonzero(texts != "")
    written = written[~pd.Series(texts[written], dtype=object).isin(MISSING).to_numpy()]
    cells, parsed = texts[written], np.flatnonzero(~np.isnan(numbers))
    if not len(cells):
        return numbers, ""
    holds = _holds(cells, len(parsed))
    try:
        if holds == "number":
            numbers[written], unit = parse_numbers(
                cells, decimal=how.decimal, elsewhere=how.proven_decimal, separator=how.separator
            )
            if len(parsed) and unit and not is_currency(unit):
                raise CellError(0, "differs from the rest, which are plain numbers. Correct it.")
            return numbers, unit
        if holds == "date":
            if len(parsed):
                written, cells = parsed[:1], np.array([as_text(numbers[parsed[0]].item())], object)
            dates = np.full(len(rows), "NaT", "datetime64[us]")
            dates[written] = parse_dates(cells, how.dayfirst)  # which refuses a bare number
            return dates, ""
    except CellError as error:
        row, cell = rows[written[error.position]], cells[error.position]
        shown = cell if len(cell) <= 60 else cell[:60] + "…"
        raise PolyteachError(f"Row {row}, column {name!r}: {shown!r} {error.problem}") from None
    words = np.full(len(rows), np.nan, object)
    words[written], words[parsed] = cells, [as_text(n) for n in numbers[parsed].tolist()]
    return words, ""


def _holds(cells: np.ndarray, parsed: int) -> str:
    """Numbers or dates if at least half are, so that a stray word is refused and not absorbed."""
    sample = cells[np.linspace(0, len(cells) - 1, min(len(cells), SAMPLE)).astype(int)]
    kinds = Counter(map(kind, sample))
    units = Counter(s.unit for cell in sample if (s := spelling(cell)))
    if len(units) > 3:  # labels such as 1a, 2b, 3c, 4d
        kinds["number"] = max(units.values())
    parsed_share = parsed * len(sample) / len(cells)
    numbers = kinds["number"] + parsed_share
    if 2 * (numbers + kinds["date"]) < len(sample) + parsed_share:
        return "text"
    return "number" if numbers >= kinds["date"] else "date"
