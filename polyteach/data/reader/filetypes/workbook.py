"""The rows of one sheet of an Excel or OpenDocument workbook."""

import bisect
import datetime
import inspect
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.filetypes.content import (
    MAX_COLUMNS,
    MAX_EXPANDED_BYTES,
    MAX_SHEET_CELLS,
    check_limit,
)
from polyteach.data.reader.filetypes.not_tables import not_a_table
from polyteach.data.reader.filetypes.sheet_xml import (
    Merged,
    column_number,
    merged_cells,
    sheet_xml,
    uncalculated_cells,
)
from polyteach.data.reader.parsing.cell_kinds import UNCALCULATED, FileRow, is_value

ZIP, OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"
TIMES = (datetime.date, datetime.time, datetime.timedelta)
FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')  # a filled cell beyond column Z


class Sheet(NamedTuple):
    rows: list[FileRow]
    name: str
    others: int  # how many other sheets are visible
    merged: list[Merged]


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, OLD_EXCEL))


def visible_sheets(content: bytes) -> list[str]:
    with _opened(content) as book:
        return _names(book, visible=True)


def read_sheet(content: bytes, sheet: str | int | None) -> Sheet:
    """The chosen sheet, or the only one with data."""
    with _opened(content) as book:
        names = _names(book, visible=True)
        if sheet is None:
            name, chosen = _sheet_with_data(book, names)
        else:
            name = _sheet_name(_names(book, visible=False), sheet)
            chosen = _load(book, name)
        rows, merged = _rows(chosen), []
        if content.startswith(ZIP) and rows:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                xml = sheet_xml(archive, name)
                _mark_uncalculated(rows, chosen.start, uncalculated_cells(archive, xml))
                merged = merged_cells(xml, chosen.start[1] + 1)
        return Sheet(rows, name, len(names) - 1, merged)


def fill_merged(data: list[FileRow], merged: list[Merged]) -> None:
    """Give each row of data the value of a merged cell, which is stored only in its first row."""
    numbers = [row.number for row in data]
    for column, first, last in merged:
        rows = data[bisect.bisect_left(numbers, first) : bisect.bisect_right(numbers, last)]
        if rows and rows[0].number == first and 0 <= column < len(rows[0].cells):
            for row in rows:
                row.cells[column] = rows[0].cells[column]


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(ZIP):
            _check_archive(content)
        yield CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ParseError) as error:
        raise PolyteachError(
            f"It cannot be opened as a workbook ({error}). If it has a password or is damaged, "
            "save a plain copy as .xlsx or CSV."
        ) from None


def _names(book: Any, visible: bool) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    return [s.name for s in sheets if not visible or s.visible == SheetVisibleEnum.Visible]


def _mark_uncalculated(
    rows: list[FileRow], start: tuple[int, int], places: list[tuple[int, int]]
) -> None:
    for number, column in places:
        at, i = number - 1 - start[0], column - 1 - start[1]
        if 0 <= at < len(rows) and 0 <= i < MAX_COLUMNS:
            cells = rows[at].cells
            cells += [""] * (i + 1 - len(cells))
            cells[i] = UNCALCULATED


def _check_archive(content: bytes) -> None:
    """Refuse what would exhaust memory: a sheet is loaded as a full rectangle of cells."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.namelist()
        if "content.xml" not in parts and not any(part.startswith("xl/") for part in parts):
            office = "[Content_Types].xml" in parts
            raise not_a_table("a Word or PowerPoint document" if office else "a zip archive")
        expanded = sum(part.file_size for part in archive.infolist())
        check_limit(expanded, MAX_EXPANDED_BYTES, "bytes when unpacked")
        for part in parts:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                xml = archive.read(part)
                last = xml.rfind(b' r="', 0, max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0))
                row = re.match(rb' r="[A-Z]*(\d+)', xml[last : last + 20])
                far = set(FAR_COLUMN.findall(xml))
                if row and far:
                    _check_extent(int(row[1]), max(map(column_number, far)))


def _check_extent(rows: int, columns: int) -> None:
    reach = f"(a sheet is filled as far as row {rows:,} and column {columns:,})"
    check_limit(columns, MAX_COLUMNS, f"columns {reach}")
    check_limit(rows * columns, MAX_SHEET_CELLS, f"cells {reach}")


def _sheet_name(names: list[str], sheet: str | int) -> str:
    for name in names:
        if isinstance(sheet, str) and name.strip().casefold() == sheet.strip().casefold():
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise PolyteachError(
        f"There is no sheet {sheet!r}. Set the option sheet to one of "
        f"{', '.join(map(repr, names))}, or to its number, counting from 1."
    )


def _sheet_with_data(book: Any, names: list[str]) -> tuple[str, Any]:
    """Sheets of notes are passed over: a table has several rows with two or more values."""
    tables: list[tuple[str, Any]] = []
    others: list[tuple[str, Any]] = []
    for name in names:
        sheet = _load(book, name)
        if sheet.start is not None:
            rows = _rows(sheet, 300) if len(names) > 1 else []
            is_table = sum(sum(map(is_value, row.cells)) > 1 for row in rows) > 1
            (tables if is_table else others).append((name, sheet))
        if len(tables) > 1:
            break
    found = tables or others
    if not found:
        raise PolyteachError("It has no rows of data.")
    if len(found) > 1:
        raise PolyteachError(
            f"More than one sheet has data. Set the option sheet to one of "
            f"{', '.join(map(repr, names))}."
        )
    return found[0]


def _load(book: Any, name: str) -> Any:
    # Later versions of calamine warn unless told whether to parse the sheet again for these.
    asks = "load_merged_cells" in inspect.signature(book.get_sheet_by_name).parameters
    return book.get_sheet_by_name(name, **({"load_merged_cells": False} if asks else {}))


def _rows(sheet: Any, most: int | None = None) -> list[FileRow]:
    if sheet.start is None:
        return []
    _check_extent(sheet.end[0] + 1, sheet.end[1] + 1)
    grid = sheet.to_python(nrows=most)
    times: dict[int, list[int]] = {}  # the rows in which each column has a date or a time
    for at, cells in enumerate(grid):
        for i, cell in enumerate(cells):
            if type(cell) is float:
                continue
            if isinstance(cell, TIMES):
                times.setdefault(i, []).append(at)
            else:
                cells[i] = float(cell) if type(cell) is int else str(cell).strip()
    for i, places in times.items():
        for at, text in zip(places, _written([grid[at][i] for at in places]), strict=True):
            grid[at][i] = text
    return [FileRow(number, cells) for number, cells in enumerate(grid, sheet.start[0] + 1)]


def _written(times: list[Any]) -> list[str]:
    """A column's dates and times as text.

    A sheet counts both in days from the start of 1900 or 1904, so an elapsed time of 24 hours
    or more arrives as a date in that year, unless its format is [h]:mm.
    """
    dates = [time for time in times if isinstance(time, datetime.date)]
    years = {date.year for date in dates}
    elapsed = years <= {1899, 1900} or years == {1904}
    if len(dates) == len(times):
        elapsed = years <= {1899, 1900} and all(date.month <= 2 for date in dates)

    def write(time: Any) -> str:
        if isinstance(time, datetime.date) and elapsed:
            # Excel counts a 29 February 1900.
            zero = "1904-01-01" if time.year == 1904 else f"1899-12-{30 + (time.month < 3)}"
            time = datetime.datetime.fromisoformat(time.isoformat())
            time -= datetime.datetime.fromisoformat(zero)
        if isinstance(time, datetime.timedelta):
            minutes, seconds = divmod(abs(time.total_seconds()), 60)
            clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
            return "-" * (time.days < 0) + clock.removesuffix(".000000")
        return str(time.isoformat())

    return list(map(write, times))
