"""One column's cells, turned into numbers, dates, durations or text."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.assumptions import LISTED, in_rows, some
from polyteach.data.reader.parsing.bad_cell import BadCell
from polyteach.data.reader.parsing.cell_kinds import (
    FILLERS,
    MAY_BE_LEVELS,
    MISSING,
    NOT_AVAILABLE,
    UNCALCULATED,
    as_text,
    kind,
    kinds_of,
)
from polyteach.data.reader.parsing.dates import is_date, parse_dates
from polyteach.data.reader.parsing.durations import is_duration, parse_durations
from polyteach.data.reader.parsing.missing_codes import MissingOption, find_codes
from polyteach.data.reader.parsing.numerals import (
    is_currency,
    parse_numbers,
    spelling,
)
from polyteach.data.reader.parsing.numeric_dates import are_dotted_months, numeric_dates
from polyteach.data.reader.parsing.periods import is_period, parse_periods
from polyteach.data.reader.parsing.plain_numbers import not_plain

SAMPLE = 500  # cells that decide what a column holds


@dataclass(frozen=True)
class Conventions:
    """How the file writes numbers and dates, as far as that is known."""

    decimal: str | None  # the user's choice
    proven_decimal: str | None  # what the table's cells prove
    dayfirst: bool | None
    separator: str
    missing: MissingOption | None
    dated: bool  # whether any column holds dates


@dataclass
class ParsedColumn:
    values: np.ndarray
    unit: str = ""
    assumed: list[str] = field(default_factory=list)  # each continues "In this column, …"
    flags: dict[str, list[int]] = field(default_factory=dict)  # the rows that carry each
    codes: dict[float, list[int]] = field(default_factory=dict)  # the rows that hold each
    why_text: str = ""


@dataclass(frozen=True)
class RawColumn:
    """A column on its way: some cells are parsed already, and the rest are still text."""

    name: str
    unit: str  # from a row of units
    rows: np.ndarray  # their numbers in the file
    parsed: np.ndarray  # a float or a date for each row, missing where there is text
    texts: np.ndarray
    places: np.ndarray  # where in `rows` the texts belong, in increasing order

    def convert(self, how: Conventions, strict: bool) -> ParsedColumn:
        """The values. Unless `strict`, a bad cell makes the column text instead of raising."""
        named = how.missing.words if how.missing else set()
        filled = ~pd.Series(self.texts, dtype=object).isin(MISSING | named).to_numpy()
        texts, places = self.texts[filled], self.places[filled]
        dated = self.parsed.dtype.kind == "M"
        numbers = np.flatnonzero([] if dated else ~np.isnan(self.parsed))
        holds = "date" if dated else _holds(texts, len(numbers))
        if holds == "text":
            return self._as_text(named, self._first_word(texts, places))
        try:
            if not how.separator:  # a workbook
                _require_calculated(texts)
            if holds == "number":
                column = self._numbers(texts, places, self.parsed[numbers], how)
            else:
                if len(numbers):  # to be refused by name, like any other stray
                    texts, places = np.array([as_text(self.parsed[numbers[0]])], object), numbers
                column = self._times(holds, texts, places, how)
        except BadCell as error:
            if not len(texts):  # the fault is in a workbook's numbers
                texts, places = np.array([as_text(self.parsed[numbers[0]])], object), numbers
            cause = self._refusal(str(texts[error.position]), places[error.position], error.problem)
            # 1:20 may be a ratio and May 12 a label, so these were perhaps never meant as times.
            if strict and holds in ("number", "date"):
                raise PolyteachError(cause) from None
            return self._as_text(named, cause)
        if marks := sorted(set(self.texts[~filled]) - NOT_AVAILABLE - named):
            column.assumed.append(f"{some([repr(mark) for mark in marks])} was read as missing")
        return column

    def _numbers(
        self, texts: np.ndarray, places: np.ndarray, beside: np.ndarray, how: Conventions
    ) -> ParsedColumn:
        column = ParsedColumn(self.parsed.copy())
        dotted = are_dotted_months(texts[:SAMPLE])
        if len(texts):
            decimal = "." if dotted else how.decimal
            numbers = parse_numbers(texts, decimal, how.proven_decimal, how.separator, beside)
            column.values[places], column.unit, flags, column.assumed = numbers
            if len(beside) and column.unit and not is_currency(column.unit):
                raise BadCell(0, "differs from the rest, which are plain numbers.")
            for flag, positions in list(flags.items())[:LISTED]:
                rows = self.rows[places[sorted(positions)]].tolist()
                column.flags[flag] = rows[:LISTED]
                column.assumed.append(f"numbers flagged {flag} were used ({in_rows(rows)})")
        self._leave_out_codes(column, how.missing)
        if not column.unit:
            _recognise_dates(column, texts[: 4 * SAMPLE], _mark_elsewhere(how, dotted))
        return column

    def _leave_out_codes(self, column: ParsedColumn, option: MissingOption | None) -> None:
        codes, kept = (option.numbers, []) if option else find_codes(column.values)
        for code in [*codes, *kept]:
            if rows := self.rows[holds_it := column.values == code].tolist():
                if code in codes:
                    column.values[holds_it], column.codes[code] = np.nan, rows[:LISTED]
                    clause = "was read as missing"
                else:
                    clause = "was used, though it lies far from the rest"
                advice = "" if option else "; the option missing can change that"
                column.assumed.append(f"{as_text(code)} {clause} ({in_rows(rows)}){advice}")

    def _times(
        self, holds: str, texts: np.ndarray, places: np.ndarray, how: Conventions
    ) -> ParsedColumn:
        if not len(texts):
            return ParsedColumn(self.parsed)
        if holds == "duration":
            times, assumed = parse_durations(texts, f"{self.name} {self.unit}", how.dated)
        else:
            times, assumed = (
                parse_dates(texts, how.dayfirst) if holds == "date" else parse_periods(texts)
            )
        dated = self.parsed.dtype.kind == "M"
        values = self.parsed.copy() if dated else np.full(len(self.rows), None, times.dtype)
        values[places] = times
        return ParsedColumn(values, assumed=assumed)

    def _as_text(self, named: set[str], why: str) -> ParsedColumn:
        values = np.full(len(self.rows), np.nan, object)
        parsed = np.flatnonzero(pd.notna(self.parsed))
        write = str if self.parsed.dtype.kind == "M" else as_text
        values[parsed] = [write(value) for value in self.parsed[parsed]]
        # A minus is a level of a factor if a plus is.
        levels = MAY_BE_LEVELS | (FILLERS if "+" in self.texts[:SAMPLE] else set())
        filled = ~pd.Series(self.texts, dtype=object).isin((MISSING - levels) | named).to_numpy()
        values[self.places[filled]] = self.texts[filled]
        return ParsedColumn(values, why_text=why)

    def _first_word(self, texts: np.ndarray, places: np.ndarray) -> str:
        at = next((i for i, text in enumerate(texts[:SAMPLE]) if kind(text) == "text"), 0)
        return (
            f"Column {self.name!r} holds text, such as {_shortened(texts[at])!r} "
            f"in row {self.rows[places[at]]}, not numbers."
        )

    def _refusal(self, cell: str, place: int, problem: str) -> str:
        row = self.rows[place]
        subject = "the formula" if cell == UNCALCULATED else repr(_shortened(cell))
        message = f"Row {row}, column {self.name!r}: {subject} {problem}"
        if kind(cell) == "text" and not any(map(str.isdigit, cell)):
            message += " If it marks a missing value, name it in the option missing."
            message += f" If this row holds the names, set the option header to {row}." * (
                bool(place < 10)
            )
        return message


def _mark_elsewhere(how: Conventions, dotted: bool) -> str | None:
    """The decimal mark as far as it bears on 1.2031, which is no number if the mark is a comma."""
    if not dotted and how.separator:
        return "."
    commas = how.proven_decimal == "," or (how.separator == ";" and not how.proven_decimal)
    return how.decimal or ("," if dotted and commas else None)


def _recognise_dates(column: ParsedColumn, texts: np.ndarray, mark: str | None) -> None:
    known = ~np.isnan(column.values)
    if (dates := numeric_dates(column.values[known], texts, mark)) is not None:
        example = texts[0] if len(texts) else as_text(column.values[known][0])
        first = str(pd.Timestamp(dates[0])).removesuffix(" 00:00:00")
        column.values = np.full(len(known), None, dates.dtype)
        column.values[known] = dates
        column.assumed = [f"the numbers were read as dates, so {example} is {first}"]


def _shortened(cell: str) -> str:
    return cell if len(cell) <= 60 else cell[:60] + "…"


def _require_calculated(texts: np.ndarray) -> None:
    if (uncalculated := texts == UNCALCULATED).any():
        raise BadCell(
            uncalculated.argmax(),
            "was never calculated. Open the workbook in Excel or LibreOffice, let it "
            "recalculate, and save it.",
        )


def _holds(cells: np.ndarray, parsed: int) -> str:
    """Values if at least half are, so that a stray word is refused and not absorbed."""
    if not len(cells):
        return "number"
    sample = cells[np.linspace(0, len(cells) - 1, min(len(cells), SAMPLE)).astype(int)].tolist()
    if not not_plain(sample):
        return "number"
    kinds: Counter[str] = Counter(kinds_of(sample))
    units = Counter(s.unit for cell in sample if (s := spelling(cell)))
    if (kinds["duration"] or len(units) > 1) and not parsed and all(map(is_duration, sample)):
        return "duration"  # 45min beside 1h 30min
    if len(units) > 3:  # labels such as 1a, 2b, 3c, 4d
        kinds["number"] = max(units.values())
    parsed_share = parsed * len(sample) / len(cells)
    counts = {"number": kinds["number"] + parsed_share} | {
        k: kinds[k] for k in ("date", "duration")
    }
    if 2 * sum(counts.values()) < len(sample) + parsed_share:
        return "text"
    most = max(counts, key=counts.__getitem__)
    if most == "date":
        dates = {cell for cell in sample if kind(cell) == "date"}
        # 2005-06 is a month, unless every year is followed by the next.
        if all(map(is_period, dates)) and (len(dates) > 1 or not is_date(min(dates))):
            return "period"
        return "date" if any(map(is_date, dates)) else "period"
    return most
