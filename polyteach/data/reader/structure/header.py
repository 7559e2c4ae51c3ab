"""Where a table's header starts, below whatever stands above it."""

from typing import NamedTuple

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.core.lookup import find_column
from polyteach.data.reader.parsing.cell_kinds import FileRow, Kind, as_text, count_values, is_value
from polyteach.data.reader.parsing.plain_numbers import read_numbers
from polyteach.data.reader.structure.header_lines import may_belong, top_line
from polyteach.data.reader.structure.units import is_units, looks_like_units
from polyteach.data.reader.structure.value_columns import ValueColumns


class HeaderPlace(NamedTuple):
    names: int | None  # the position of the header's first row
    after: int  # the position of the next row
    doubt: str = ""


def find_header(rows: list[FileRow], columns: ValueColumns, asked: list[str]) -> HeaderPlace:
    """The names are the nearest words above the first full row of data."""
    if not columns.places:
        return HeaderPlace(0, 1)
    kinds = columns.kinds(rows)
    first = _first_full_row(rows, kinds, columns)
    at = _nearest_words(rows[:first], kinds, columns)
    named = at == first - 1 and rows[first - 1].number == rows[first].number - 1
    named = named and 2 * kinds[first - 1].count("text") >= len(columns.places)
    # A row such as "Region, 2019, 2020, Total" stands just above the first full one.
    start = first - 1 if first and at != first - 1 and count_values(kinds[first - 1]) > 1 else first
    for top in range(start, first + 1):
        if _numbers_as_names(rows[top:], columns, rival=at is not None, adjacent=named):
            doubt = f"The numbers in row {rows[top].number} were taken for the columns' names."
            return HeaderPlace(top, top + 1, doubt)
    if at is None:
        while first and count_values(kinds[first - 1]) and kinds[first - 1][0] != "text":
            first -= 1
        return HeaderPlace(None, first)
    return _among_lines(rows, at, columns, asked)


def _among_lines(
    rows: list[FileRow], last: int, columns: ValueColumns, asked: list[str]
) -> HeaderPlace:
    """Two rows of words may be names and units, or a title and names."""
    at = top_line(rows, last, columns)
    upper = rows[at - 1].cells[: columns.length] if at else [""]
    doubtful = "" not in upper and not any(map(is_value, upper))
    doubtful = doubtful and may_belong(rows[at - 1], rows[at], columns)
    having = [i for i in range(at - doubtful, last + 1) if asked and _has_names(rows[i], asked)]
    if len(having) == 1 and (doubtful or is_units(rows[last].cells, columns)):
        return HeaderPlace(having[0], having[0] + 1)
    if not doubtful:
        return HeaderPlace(at, at + 1)
    if at == last and looks_like_units(rows[: at + 1], columns):
        at, other, role = at - 1, at, "their units"
    else:
        other, role = at - 1, "a title"
    doubt = (
        f"Row {rows[at].number} was taken for the names, and row {rows[other].number} for {role}; "
        "the option header can change that."
    )
    return HeaderPlace(at, at + 1, doubt)


def _has_names(row: FileRow, names: list[str]) -> bool:
    try:
        return all(find_column(map(as_text, row.cells), name) for name in names)
    except PolyteachError:
        return False


def _first_full_row(rows: list[FileRow], kinds: list[list[Kind]], columns: ValueColumns) -> int:
    for at, row in enumerate(rows):
        full = "text" not in kinds[at] and 2 * count_values(kinds[at]) > len(columns.places)
        if full and (not columns.spaced or len(row.cells) == columns.length):
            return at
    return next((at for at in range(len(rows)) if count_values(kinds[at])), 0)


def _nearest_words(
    rows: list[FileRow], kinds: list[list[Kind]], columns: ValueColumns
) -> int | None:
    """The last of these rows that could name the columns."""

    def could_name(at: int) -> bool:
        filled = [cell != "" for cell in columns.pick(rows[at].cells)]
        # pandas leaves its index unnamed; a title leaves the rest of its row empty.
        only_last = filled[-1] and sum(filled) == 1 and columns.places != [0]
        several = sum(cell != "" for cell in rows[at].cells) > 1
        worded = "text" in kinds[at] and kinds[at][0] in ("text", "missing")
        return worded and (2 * sum(filled) > len(filled) or only_last or several)

    above = [at for at in reversed(range(len(rows))) if could_name(at)]
    # Names are words; failing that, words then numbers, as in "Wavelength, 10, 20".
    worded = [at for at in above if kinds[at].count("text") > count_values(kinds[at])]
    mixed = [at for at in above[:1] if at == len(rows) - 1 and kinds[at][0] == "text"]
    mixed = [at for at in mixed if count_values(kinds[at])]
    if mixed and worded and _ends_settings(rows[worded[0] : mixed[0] + 1], columns):
        worded = [at for at in worded if at == mixed[0] - 1 and len(rows[at].cells) > 1]
    return next(iter(worded or mixed), None)


def _ends_settings(rows: list[FileRow], columns: ValueColumns) -> bool:
    """Whether the last row may be apart from the first, rather than a row of the same table."""
    distance = rows[-1].number - rows[0].number
    full = all(sum(cell != "" for cell in row.cells) == columns.length > 2 for row in rows)
    return distance > 1 and not (full and distance == len(rows) - 1)


def _numbers_as_names(
    rows: list[FileRow], columns: ValueColumns, rival: bool, adjacent: bool
) -> bool:
    """Whether the first row is years or the steps of a scale, and unlike the rows below it.

    More is asked if there is a `rival` row of words, and more again if that is `adjacent`.
    """
    first = read_numbers(columns.pick(rows[0].cells), None)
    steps = np.diff(top := first[np.isfinite(first)])
    if len(top) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    grid = np.array([read_numbers(columns.pick(row.cells), None) for row in rows[:50]])
    if not (known := np.isfinite(below := grid[1:, np.isfinite(first)])).any():
        return False
    whole_below = np.where(known, below, 0.5) % 1 == 0
    if ((top % 1 == 0) & (top >= 1800) & (top <= 2100)).all():
        unlike = 2 * (whole_below & (abs(below - top) <= 200)).sum() < known.sum()
        return bool(unlike and (not adjacent or (len(top) > 2 and (abs(steps) == 1).all())))

    labelled = len(top) < len(rows[0].cells)
    if rival or not labelled or min(below.shape) < 3 or not np.allclose(steps, steps[0]):
        return False
    low, high = np.where(known, below, np.inf).min(0), np.where(known, below, -np.inf).max(0)
    apart = np.maximum(low - top, top - high) > 2 * (high - low)
    alone_whole = (top % 1 == 0).all() and whole_below[known].mean() < 0.3
    return bool(alone_whole or apart.mean() > 0.5)
