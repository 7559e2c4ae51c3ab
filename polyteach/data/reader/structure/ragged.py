"""Rows of data with more or fewer cells than the header."""

import re

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.parsing.cell_kinds import FileRow, as_text, first_filled, kind
from polyteach.data.reader.parsing.plain_numbers import not_plain, read_numbers
from polyteach.data.reader.structure.comments import is_comment
from polyteach.data.reader.structure.units import UNIT
from polyteach.data.reader.structure.value_columns import ValueColumns


def ragged_row(number: int, cells: int, width: int, header_row: int | None) -> PolyteachError:
    others = f"the header in row {header_row} has" if header_row else "most rows have"
    return PolyteachError(
        f"Row {number} has {cells} cells, but {others} {width}. Give every column a name, mark "
        "missing values NA, and put quotation marks round any cell that holds the separator; "
        "or set the option separator or header (0 for no names)."
    )


def check_last_line(rows: list[FileRow], decimal: str | None) -> None:
    """Refuse a line that stops inside a number, as when a logger loses power.

    It is the last, and has no line ending. The ten rows before it show what to expect.
    """
    *above, last = rows[-11:]
    at = len(last.cells) - 1
    if len(above) < 10 or at < 0 or any(len(row.cells) <= at for row in above):
        return
    *cells, end = (as_text(row.cells[at]) for row in rows[-11:])
    if not_plain([*cells, end]) or not_plain([end], "") or kind(last.cells[0]) == "text":
        return
    sizes = abs(read_numbers(cells, decimal))
    lacks_cells = all(len(row.cells) > at + 1 for row in above)
    lacks_decimals = len(not_plain(cells, "")) == len(cells)
    too_small = cells[-1].startswith(end) and sizes.min() - abs(float(end)) > 3 * np.ptp(sizes) > 0
    if (lacks_cells and lacks_decimals) or (too_small and float(end)):
        raise PolyteachError(
            f"Row {last.number}, the last, seems to be cut off: {last.line[-60:]!r}. "
            "Complete it or remove it, or end it with a line break if it is right."
        )


def even_out(
    rows: list[FileRow], width: int, header_row: int | None, columns: ValueColumns
) -> dict[str, list[int]]:
    """Pad short rows and trim long ones, unless their cells may have slipped out of place.

    Words after the last column of values, such as "Provisional", are remarks. They are returned
    with their rows.
    """
    remarks: dict[str, list[int]] = {}
    for number, cells, _ in (row for row in rows if len(row.cells) != width):
        extra = cells[width:]
        first = as_text(first_filled(extra))
        if first and not is_comment(extra):
            in_place = width - 1 in columns.places and kind(cells[width - 1]) != "text"
            is_remark = first == "*" or (kind(first) == "text" and not re.search(r"\d", first))
            if not in_place or not is_remark:
                raise ragged_row(number, len(cells), width, header_row)
            remarks.setdefault(" ".join(map(as_text, extra)).strip(), []).append(number)
        elif columns.spaced and not extra:
            raise ragged_row(number, len(cells), width, header_row)
        cells[width:] = [""] * (width - len(cells))
    units = [rows for remark, rows in remarks.items() if UNIT.fullmatch(remark)]
    if len(units) > 1:  # "2 kg" and "300 g"
        raise ragged_row(units[1][0], width + 1, width, header_row)
    return remarks
