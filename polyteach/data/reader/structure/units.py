"""Whether a row of words is units rather than names."""

import re
import unicodedata

from polyteach.data.reader.parsing.cell_kinds import CellValue, FileRow, as_text, is_value
from polyteach.data.reader.structure.value_columns import ValueColumns

SYMBOL = (
    r"(?:[pnµμumcdhkMG]?(?:m|g|s|[lL]|N|Pa|J|Wh?|V|Ah?|K|Hz|Ω|mol|M|bar|eV|S|F|T|B|rad|cal|Bq|Gy|Sv)"
    r"|(?:°|oC|[Dd]eg|[Gg]rad)\s?[CF]?|C|%|‰|[$€£¥]|USD|EUR|GBP|CHF|pp[mbt]v?|psi|atm|rpm|RPM|dBm?"
    r"|a\.u\.|AU|in|ft|lbs?f?|oz|mph|t|ha|h|hrs?|d|min|sec|yr|k?Nm|mmHg|lx|pcs"
    r"|[µμ]\w|IU|ksi|gpm|gal|hp|[мкМ]?(?:[мгсАВНл]|Па|Вт|Гц|Ом|Дж))\^?-?[123²³]?"
)
# The SI's names are much the same in every language that is written in Latin letters.
SPELLED_OUT = (
    r"(?i:(?:nano|mi[ck]ro|mill?i|[cz]enti|kilo|mega)?"
    r"(?:se[cgk](?:[ou]nd)?|minut|met(?:er|r)|gramm?|lit(?:er|r)|volt|amp(?:[eè]r)?|ohm|watt|joule"
    r"|newton|pascal|hertz|kelvin|celsius|degree|grad|p(?:er|ro)[cz]ent|euro|dollar|mill?ion"
    r"|thousand|unit|inch|feet)(?:[eios]|e[ns]|os)?\.?"
    r"|(?:hour|day|week|month|year|count)s|text|[ymd/.-]{8,10}|[hms:]{5,8})"
)
ONE = rf"(?:{SYMBOL}|{SPELLED_OUT})"
# In "U/min" or "cells/mL" one known unit is enough. Braces and <dbl> hold a column's type.
UNIT = re.compile(
    rf"\(.*\)|\[.*\]|\{{.*\}}|<[a-z]+>|1|(?:in |\w{{1,8}}/)?{ONE}(?:[/·*. ]{ONE})*(?:/\w{{1,8}})?"
)
COULD_BE_A_NAME = re.compile(rf"\w|{SPELLED_OUT}|min|in|\w+/\w")  # t, days, t/s


def is_units(cells: list[CellValue], columns: ValueColumns) -> bool:
    """Whether the words over the columns of values are mostly units, or one can be nothing else.

    >>> columns = ValueColumns([0, 1], 2, spaced=False)
    >>> [is_units(row, columns) for row in (["U/min", "Nm"], ["Zellen", "°C"], ["load", "t"])]
    [True, True, False]
    """
    if set(cells) - {""} == {"-"} and columns.places:  # no column has a unit
        return True
    words = [unicodedata.normalize("NFKC", word) for word in columns.words(cells)]  # ℃ is °C
    units = [word for word in words if UNIT.fullmatch(word)]
    if set(units) <= {"1"} or any(is_value(word) and word != "1" for word in words):
        return False
    certain = any(not COULD_BE_A_NAME.fullmatch(unit) for unit in units)
    return 2 * len(units) > len(words) or (certain and 4 * len(units) >= len(words))


def looks_like_units(rows: list[FileRow], columns: ValueColumns) -> bool:
    """Whether the last row has the shape of units for the row above: shorter words throughout."""
    *_, before, upper, lower = [FileRow(0, []), *rows]
    if before.number == upper.number - 1 and sum(cell != "" for cell in before.cells) > 1:
        return False  # `upper` ends a list of settings
    if columns.spaced and "  " not in upper.line:
        return False
    over, under = (list(map(as_text, columns.pick(row.cells))) for row in (upper, lower))
    if any(re.fullmatch("[a-zA-Z]", word) and not UNIT.fullmatch(word) for word in under):
        return False  # x and y are names
    shorter = all(len(unit) < len(name) for name, unit in zip(over, under, strict=True))
    # Over two columns, "Operator, Maria" and then "time, mass" would pass for that.
    return shorter and len(under) > 1 and (columns.length > 2 or min(map(len, under)) < 4)
