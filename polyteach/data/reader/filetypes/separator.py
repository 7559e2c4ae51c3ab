"""Which character separates the cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.parsing.cell_kinds import count_values, is_value, kinds_of

NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
TWO_WHOLE_NUMBERS = re.compile(r"-?\d+,\d+")
WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
DATE_THEN_TIME = re.compile(r"(\d[-/.]\d\d?[-/.]\d+) +(?=\d\d?:\d\d)")


def named_separator(name: str) -> str:
    separator = NAMES.get(name.lower(), name)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise PolyteachError(
            f"The option separator must be one character, 'tab' or 'space', not {name!r}."
        )
    return separator


def records(lines: Iterable[str], separator: str) -> Any:
    """A `csv.reader`, for which a space stands for any run of spaces and tabs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that best cuts these lines into rows of values.

    >>> find_separator(["Title, with a comma", "x;y", "1,5;2,5", "2,5;3"], None)
    ';'
    """
    lines = [line[:20_000] for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    data = [line for line in lines if re.search(r"\d", line)][-100:] or lines
    # These three are rare inside a cell, so it is enough that they cut most rows around a value.
    for separator in ";|\t":
        rows = _cut(data, separator)
        if _header_lengths(lines, ",") and not _header_lengths(lines, separator):
            continue
        if 2 * sum(len(row) > 1 and any(map(is_value, row)) for row in rows) >= max(len(rows), 1):
            return " " if separator == "\t" and _padded_with_tabs(lines[-100:]) else separator
    # Commas and spaces also occur inside numbers and dates.
    scores = {separator: _score(lines, data, separator) for separator in ", ;\t|"}
    best = max(scores, key=scores.__getitem__)
    if best == "," and decimal != "." and _may_be_one_column(lines):
        if decimal == ",":
            return ";"
        raise PolyteachError(
            f"{lines[-1].strip()!r} could be two numbers or one. Set the option separator to ',' "
            "for two, or the option decimal to ',' for one."
        )
    return best if scores[best] else ";" if decimal == "," else ","


def respaced(text: str, lines: list[str]) -> tuple[str, str]:
    """Space-separated text, and its separator, once single spaces inside cells are told apart.

    `lines` are those from the top of the table. Cells such as "Load cell" or "New York" show
    by the wider gaps between cells, and a date with its time by having one name.
    """
    if "\xa0" in text:  # pasted from a web page; it stays only between thousands
        text = re.sub(r"(?<!\d)\xa0|\xa0(?!\d{3}(?!\d))", " ", text)
    lines = [line.strip() for line in lines if line.strip() and line[0] != "#"]
    wide = [WIDE_GAP.split(line) for line in lines]
    data = [at for at, cells in enumerate(wide) if 3 * sum(map(is_value, cells)) >= len(cells) > 1]
    if data and data[0]:
        table = [data[0] - 1, *data]
        by_gaps, by_spaces = ({len(cut[at]) for at in table} for cut in (wide, _cut(lines, " ")))
        if len(by_gaps) == 1 and by_spaces != by_gaps and not any(map(is_value, wide[table[0]])):
            return WIDE_GAP.sub("\t", re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text)), "\t"
    stamped = [at for at, line in enumerate(lines) if DATE_THEN_TIME.search(line)]
    if 2 * len(stamped) > len(lines):
        lengths = [len(cells) for cells in _cut(lines, " ")]
        first = next(at for at in stamped if lengths[at] == lengths[stamped[-1]])
        if first and lengths[first - 1] == lengths[first] - 1:
            return DATE_THEN_TIME.sub(r"\1T", text), " "
    return text, " "


def _cut(lines: list[str], separator: str) -> list[list[str]]:
    """Each line on its own, so that a stray quotation mark spoils no other."""
    return [list(map(str.strip, next(records([line], separator), []))) for line in lines]


def _score(lines: list[str], data: list[str], separator: str) -> float:
    """The share of values in rows of the usual length, and more if a header has that length."""
    shares: Counter[int] = Counter()
    for row in _cut(data, separator):
        if len(row) > 1:
            shares[len(row)] += 1 + 100 * count_values(kinds_of(row)) // len(row)
    if not shares:
        return 0
    length, share = shares.most_common(1)[0]
    headed = length in _header_lengths(lines, separator)
    if separator == " " and share < 10 * len(data):  # words in a single column
        return 0
    return share * (1.5 if headed else 1) * (0.6 if separator == " " else 1)


def _header_lengths(lines: list[str], separator: str) -> set[int]:
    rows = _cut(lines[:30], separator)
    return {len(row) for row in rows if len(row) > 1 and not any(map(is_value, row))}


def _padded_with_tabs(lines: list[str]) -> bool:
    """Whether tabs line the columns up by eye, so that two in a row are not an empty cell."""
    tabbed = [line for line in lines if "\t" in line.strip()]
    by_tab, by_space = ({len(row) for row in _cut(tabbed, separator)} for separator in "\t ")
    return len(by_tab) > 1 and len(by_space) == 1


def _may_be_one_column(lines: list[str]) -> bool:
    """Whether one name stands over lines such as 1,5."""
    pairs = [line for line in lines[1:] if "," in line]
    return (
        bool(pairs)
        and "," not in lines[0]
        and all(TWO_WHOLE_NUMBERS.fullmatch(p.strip()) for p in pairs)
    )
