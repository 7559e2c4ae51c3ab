"""What an .xlsx sheet holds besides its values: uncalculated formulas and merged cells."""

import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*)</v>)?'
)
MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


class Merged(NamedTuple):
    """One cell that stands for several rows."""

    column: int
    first_row: int
    last_row: int


def column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(letters)))


def sheet_xml(archive: zipfile.ZipFile, sheet: str) -> bytes:
    """The sheet's part of the archive, or nothing if that is not .xlsx."""
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return b""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entries = [e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet]
    ids = [value for e in entries for key, value in e.items() if key.endswith("}id")]
    targets = [link.get("Target", "") for link in links if link.get("Id") in ids]
    parts = [part for t in targets for part in archive.namelist() if part in (t[1:], f"xl/{t}")]
    return archive.read(parts[0]) if parts else b""


def merged_cells(xml: bytes, first_column: int) -> list[Merged]:
    """Their columns count from 0 at `first_column`, and their rows as the sheet shows them."""
    return [
        Merged(column_number(column) - first_column, int(first), int(last))
        for column, first, last in MERGED.findall(xml)
    ]


def uncalculated_cells(archive: zipfile.ZipFile, xml: bytes) -> list[tuple[int, int]]:
    """The row and column, counting from 1, of each formula that no spreadsheet has calculated.

    openpyxl leaves such a formula without a value. XlsxWriter gives it the value 0, and asks
    for the workbook to be calculated when it is opened.
    """
    if b"<f" not in xml:
        return []
    formulas = FORMULA.findall(xml)
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    pending = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    calculated = {column for column, _, _, value in formulas if value not in (b"", b"0")}
    return [
        (int(row), column_number(column))
        for column, row, attributes, value in formulas
        if (value == b"" and b't="str"' not in attributes)
        or (value == b"0" and pending and column not in calculated)
    ]
