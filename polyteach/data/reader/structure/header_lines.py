"""A header of several lines: names that run on, and units below them."""

import operator
import re
from itertools import pairwise

import numpy as np

from polyteach.data.reader.parsing.cell_kinds import CellValue, FileRow, as_text, is_value, kind
from polyteach.data.reader.parsing.plain_numbers import read_numbers
from polyteach.data.reader.structure.units import is_units
from polyteach.data.reader.structure.value_columns import ValueColumns

MOST_LINES = 4


def top_line(rows: list[FileRow], last: int, columns: ValueColumns) -> int:
    """Where a header starts, given its last line."""
    at = last
    while at > max(last - MOST_LINES + 1, 0) and _needs_upper(rows[at - 1], rows[at], columns):
        at -= 1
    return at


def lower_lines(names: FileRow, rows: list[FileRow], columns: ValueColumns) -> list[FileRow]:
    """Of the rows below the names, those that still belong to the header."""
    lines = []
    for row, kinds in zip(rows[:-1][: MOST_LINES - 1], columns.kinds(rows), strict=False):
        words = columns.words(row.cells)
        labels = [c for i, c in enumerate(row.cells[: columns.length]) if i not in columns.places]
        faulty = _below_limit(words) or (any(labels) and len(set(words)) == 1)
        worded = set(kinds) - {"missing"} == {"text"} and not faulty
        if not (worded or is_units(row.cells, columns) or _is_scale(names, row)):
            break
        lines.append(names := row)
    return lines


def _is_scale(upper: FileRow, lower: FileRow) -> bool:
    """Whether `lower` tells apart columns with one name, as ", 10, 20" does below "Day, Mass,"."""
    if lower.cells[0] != "" or upper.cells[0] == "":
        return False
    filled = [i for i, cell in enumerate(lower.cells) if cell != ""]
    over = [upper.cells[i] if i < len(upper.cells) else "" for i in filled]
    steps = np.diff(read_numbers([lower.cells[i] for i in filled], None))
    return len(over) > 1 and over[0] != "" and set(over[1:]) == {""} and bool((steps > 0).all())


def numbers_the_columns(data: list[FileRow], columns: ValueColumns, mark: str | None) -> bool:
    """Whether the first row is (1), (2), (3), as official tables have below their names."""
    cells = [as_text(cell) for cell in data[0].cells if cell != ""]
    if cells and kind(cells[0]) == "text" and len(cells[0].strip("()")) == 1:  # A, 1, 2
        cells = cells[1:]
    counted = [str(number) for number in range(1, len(cells) + 1)]
    if len(cells) > 1 and cells == [f"({number})" for number in counted]:
        return True
    if cells != counted or len(cells) < 3 or len(data) < 4:
        return False
    # Without brackets they could be data, unless one stands over words or far from its column.
    for top, *rest in columns.down(data):
        if is_value(top) and all(kind(cell) in ("text", "date") for cell in rest):
            return True
        first, below = read_numbers([top], mark)[0], read_numbers(rest, mark)
        below = below[np.isfinite(below)]
        if len(below) > 2 and below.min() - first > 3 * np.ptp(below) > 0:
            return True
    return False


def may_belong(upper: FileRow, lower: FileRow, columns: ValueColumns) -> bool:
    """Whether `upper` may be part of the header of `lower`, rather than a title or a setting."""
    filled = [as_text(cell) for cell in upper.cells if cell != ""]
    if len(filled) < min(2, columns.length) or "text" not in map(kind, upper.cells):
        return False
    gap = lower.number - upper.number - "".join(filled).count("\n") > columns.spacing
    # An empty row usually ends the settings, but no setting has a cell for each of many columns.
    wide = len(filled) == columns.length > 2
    if gap and not (wide and is_units(lower.cells, columns)):
        return False
    if columns.spaced:  # one word fewer is a header over row names
        fits = len(upper.cells) == columns.length or len(upper.cells) == len(lower.cells)
        return fits and not any(":" in cell for cell in filled)
    spaced_commas = ", " in upper.line and ", " not in lower.line and '"' not in upper.line
    sentence = spaced_commas and any(re.search(r"\w \w", cell) for cell in filled)
    return not filled[0].endswith(":") and not sentence


def _needs_upper(upper: FileRow, lower: FileRow, columns: ValueColumns) -> bool:
    """Whether `lower` cannot be the names by itself, and `upper` can complete it."""
    if not may_belong(upper, lower, columns):
        return False
    over, words = columns.words(upper.cells), columns.words(lower.cells)
    units = is_units(lower.cells, columns)
    if not columns.spaced and _names_groups(columns.pick(upper.cells), columns.pick(lower.cells)):
        return True
    if any(map(is_value, over)):  # "time, 1" is a header, and "Temperature, 21.5" a setting
        return units and (columns.length > 2 or "1" in over)
    if columns.spaced and len(lower.cells) != columns.length:
        return len(upper.cells) == columns.length
    pairs = zip(columns.pick(upper.cells), columns.pick(lower.cells), strict=True)
    if units or any(above != "" and below == "" for above, below in pairs):
        return True
    if columns.spaced and "" in upper.cells and "" in lower.cells:  # both are placed over columns
        return True
    # The names of groups span several columns; a full line of names tells them all apart.
    full = len(set(over)) == len(columns.places)
    if full and len(words) > 2 and any(map(operator.eq, over, words)) and over != words:
        return True  # a survey's short names above its questions, of which some are the same
    repeats = len(set(words)) < len(words) and (full or columns.spaced)
    formats = len(lower.cells) > 1 and all(map(is_value, lower.cells))  # "5s 15s 20d"
    # "a, pending" and "<0.5, <2" are faulty data, to be refused as such.
    return (
        repeats or (full and (formats or len(words) == 1 < columns.length)) or _below_limit(words)
    )


def _names_groups(upper: list[CellValue], lower: list[CellValue]) -> bool:
    """Whether `upper` names groups of columns, as years do over Area, Yield, Area, Yield."""
    groups: list[str] = []
    for cell in upper:
        groups += [as_text(cell)] if cell != "" or not groups else groups[-1:]
    pairs = [(group, word) for group, word in zip(groups, lower, strict=True) if word != ""]
    names, words = ({pair[i] for pair in pairs} for i in (0, 1))
    told_apart = len(set(pairs)) == len(pairs) and len(names) > 1 and "" not in names
    if not told_apart or any(map(is_value, words)):
        return False
    if any(map(is_value, names)):  # a row of settings has no such gaps
        return len(words) < len(pairs) > len(names)
    written_out = any(left == right != "" for left, right in pairwise(upper))  # as pandas does
    return len(words) < len(pairs) or written_out


def _below_limit(words: list[str]) -> bool:
    return any(word[0] in "<>" and word[-1] != ">" for word in words)
