"""The rows of a text file."""

import csv
import re
from collections.abc import Sequence

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.filetypes.bulk import EDGE, Bulk, set_aside
from polyteach.data.reader.filetypes.content import MAX_COLUMNS, MAX_ROWS, check_limit
from polyteach.data.reader.filetypes.not_tables import check_markup, check_prose
from polyteach.data.reader.filetypes.separator import (
    find_separator,
    named_separator,
    records,
    respaced,
)
from polyteach.data.reader.parsing.cell_kinds import FileRow, is_value
from polyteach.data.reader.structure.ragged import check_last_line

SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)  # Excel's hint


def read_text(
    text: str, separator: str | None, decimal: str | None, header: int | None
) -> tuple[list[FileRow], Bulk | None, str]:
    """The rows to look at one by one, the plain bulk of a long file, and the separator."""
    count = text.count("\n") + (not text.endswith("\n"))
    check_limit(count, MAX_ROWS, "rows")
    check_markup(text)
    if hint := SEP_LINE.match(text):
        separator, text = separator or hint[1], text[hint.end() :]
    # However long a block of comments is, the table is looked for below it.
    preamble = re.match(r"(?:#.*\n|\n)+", text)
    start = header - 1 if header else max(preamble[0].count("\n") - 50, 0) if preamble else 0
    head = start + EDGE
    top = text.split("\n", head)[start:head]
    separator = named_separator(separator) if separator else find_separator(top, decimal)
    if separator == " ":
        text, separator = respaced(text, top)
    if count > 2 * (head + EDGE):
        numbers, lines, bulk = set_aside(text, separator, head)
        rows = _rows(numbers, lines, separator)
    else:
        lines, bulk = text.split("\n"), None
        rows = _rows(range(1, len(lines) + 1), lines, separator)
        check_prose(rows, separator)
    if not text.endswith("\n"):
        check_last_line(rows, decimal)
    return rows, bulk, separator


def _rows(numbers: Sequence[int], lines: list[str], separator: str) -> list[FileRow]:
    # A comment is kept whole, since its quotation marks need not pair up.
    reader = records(
        (line.replace('"', "") + "\n" if line[:2] == "# " else line + "\n" for line in lines),
        separator,
    )
    rows, start = [], 0
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                check_limit(len(cells), MAX_COLUMNS, "columns")
            if reader.line_num > start + 1 and _runs_on(lines[start : reader.line_num], separator):
                raise csv.Error
            rows.append(FileRow(numbers[start], list(map(str.strip, cells)), lines[start]))
            start = reader.line_num
    except csv.Error:
        raise PolyteachError(
            f"Row {numbers[start]} has a cell that runs on: {lines[start][:60]!r}. "
            'Close or remove its quotation mark (").'
        ) from None
    return rows


def _runs_on(lines: list[str], separator: str) -> bool:
    """Whether a record of several lines comes from a stray quotation mark, not a wrapped cell."""
    first, second = ([is_value(c.strip()) for c in line.split(separator)] for line in lines[:2])
    return "".join(lines).count('"') % 2 == 1 or (any(first) and first == second)
