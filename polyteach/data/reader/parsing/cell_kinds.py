"""What one cell holds: nothing, a number, a date, a duration or words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from polyteach.data.reader.parsing.dates import is_date
from polyteach.data.reader.parsing.durations import is_duration
from polyteach.data.reader.parsing.numerals import spelling
from polyteach.data.reader.parsing.periods import is_period
from polyteach.data.reader.parsing.plain_numbers import not_plain

CellValue = str | float  # text is stripped; only a workbook gives floats
Kind = Literal["missing", "number", "date", "duration", "text"]

UNCALCULATED = "=(not calculated)"  # stands in for a formula that was saved without its value


def _in_any_case(marks: str) -> set[str]:
    return {case(mark) for mark in marks.split() for case in (str, str.lower, str.upper, str.title)}


NOT_AVAILABLE = {""} | _in_any_case("""
    NA N/A n.a. n.a NaN -NaN NaT <NA> null missing n.d. n/d k.A. \\N
    #N/A #NA #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR!
    #NV #WERT! #ZAHL! #BEZUG! #VALEUR! #NOMBRE! #N/D #¡DIV/0! #¡VALOR! Err:502 Err:503
""")
# Among numbers these are missing too. Among words they may be a level, as in "none, low, high".
MAY_BE_LEVELS = _in_any_case("none nil ND")
FILLERS = {sign * length for sign in "*-–—−_.…?" for length in range(1, 13)} | {":", "/"}
MISSING = NOT_AVAILABLE | MAY_BE_LEVELS | FILLERS


class FileRow(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[CellValue]
    line: str = ""  # as it stands in a text file


@lru_cache(maxsize=20_000)
def kind(cell: CellValue) -> Kind:
    """
    >>> [kind(cell) for cell in ("#N/A", "1 234,5 €", "3 Apr 2020", "10:04", "Total")]
    ['missing', 'number', 'date', 'duration', 'text']
    """
    if not isinstance(cell, str) or cell == UNCALCULATED:
        return "number"
    if cell in MISSING:
        return "missing"
    spelled = spelling(cell)
    if (not spelled or spelled.unit) and (is_date(cell) or is_period(cell)):  # Apr is no unit
        return "date"
    return "number" if spelled else "duration" if is_duration(cell) else "text"


def kinds_of(cells: Sequence[CellValue]) -> list[Kind]:
    """The `kind` of each."""
    kinds: list[Kind] = ["number"] * len(cells)
    for i in not_plain(cells):
        kinds[i] = kind(cells[i])
    return kinds


def count_values(kinds: list[Kind]) -> int:
    return len(kinds) - kinds.count("text") - kinds.count("missing")


def is_value(cell: CellValue) -> bool:
    return kind(cell) not in ("missing", "text")


def as_text(cell: CellValue) -> str:
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")


def first_filled(cells: list[CellValue]) -> CellValue:
    for cell in cells:
        if cell != "":
            return cell
    return ""
