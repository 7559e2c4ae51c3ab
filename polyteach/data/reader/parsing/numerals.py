"""Numbers as people write them: 1.234,5  −3  (12)  $1,200  45 %  2.5 kg  9.0*."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from polyteach.data.reader.parsing.bad_cell import BadCell

# One character for one, so that positions are kept: minus signs, thin spaces, full-width forms.
PLAIN = str.maketrans("−–‐‑\xa0\u202f\u2009’", "----   '") | {
    wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)
}
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺]|CHF|EUR|USD|GBP)"
# Footnote signs, and the letters of statistical offices: break, estimate, provisional, revised.
FLAG = r"[*#†‡§?!]+ | [eE] | \([a-zA-Z]\) | \[(?:\w|note\ \d+)\] | (?<=\ )[bepr]{1,2}"
NUMBER = re.compile(
    rf"""(?P<bracket>\()? (?P<sign>[-+]?)\ ? (?P<currency>{CURRENCY})?\ * (?P<late_sign>[-+]?)
    (?P<digits> (?:[.,]?\d (?:[\d.,'\ ]*\d)? \.?) (?:[eE][-+]?\d+ | [dD][-+]\d+)?
        | (?i:inf(?:inity)?$))
    (?P<minus>-)? \ ?
    (?P<unit> {CURRENCY} | [%‰]
        | (?![eE]\b|(?<=\ )[bepr]{{1,2}}$)
            (?:°|[^\W\d_²³¹⁰-⁹¼-¾])[^\W\d_]{{0,4}} (?:/[^\W\d_]{{1,4}})? )?
    (?(bracket)\)) \ ? (?P<flag>{FLAG})?""",
    re.VERBOSE,
)
# For each decimal mark: digits that are ungrouped, in threes, or grouped as in India (12,34,567).
VALID = {
    mark: re.compile(
        rf"(?:\d* | [1-9]\d{{0,2}}([{other}'\ ])\d{{3}}(?:\1\d{{3}})* | [1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}]\d*)? (?:[eEdD][-+]?\d+)? | (?i:inf(?:inity)?)",
        re.VERBOSE,
    )
    for mark, other in (".,", ",.")
}
FOR_FLOAT = {
    ".": str.maketrans("dD", "ee", ",' "),
    ",": str.maketrans("dD,", "ee.", ".' "),
}
LEADING_ZERO = re.compile(r"0(?<![\d.,]0)(?=\d{0,2}[.,]\d{3}(?!\d))")
MONTH_DOT_YEAR = re.compile(r"(?:0?[1-9]|1[0-2])\.(?:1[89]|20)\d\d")
TO_SHAPE = str.maketrans("0123456789\1", "99999999990")
MASK = bytes.maketrans(b"012345678", b"999999999")  # quicker, on bytes


class Spelling(NamedTuple):
    digits: slice
    negative: bool
    unit: str
    marks: str  # the decimal marks under which it is a number: ".", "," or both
    flag: slice | None


class Numbers(NamedTuple):
    values: np.ndarray
    unit: str
    flags: dict[str, list[int]]  # the positions that carry each
    assumed: list[str]


def spelling(text: str) -> Spelling | None:
    """How `text` spells a number, if it does.

    >>> [spelling(text).marks for text in ("1.5", "1.234,5", "0,125", "1,234")]
    ['.', ',', ',', '.,']
    """
    shape = text.encode().translate(MASK)
    spelled = _spelling(shape) if len(text) < 400 else None
    return _spelling(shape, "0") if spelled and text[spelled.digits.start] == "0" else spelled


@lru_cache(maxsize=5_000)
def _spelling(shape: bytes, first: str = "") -> Spelling | None:
    """Of a number's digits only the `first` matters here, so a file has few shapes to examine."""
    if not (match := NUMBER.fullmatch(shape.decode().translate(PLAIN))):
        return None
    signs = [s for s in match.group("bracket", "sign", "late_sign", "minus") if s]
    digits = first + match["digits"][len(first) :]
    marks = "".join(m for m in ".," if digits.count(m) < 2 and VALID[m].fullmatch(digits))
    if not marks or len(signs) > 1 or (match["currency"] and match["unit"]):
        return None
    unit = match["currency"] or match["unit"] or ""
    unit = "th" if unit in ("st", "nd", "rd") and " " not in match[0] else unit  # 1st, 2nd, 3rd
    flag = slice(*match.span("flag")) if match["flag"] else None
    return Spelling(slice(*match.span("digits")), signs not in ([], ["+"]), unit, marks, flag)


def read_number(text: str, mark: str | None) -> tuple[float, float]:
    """One number and the size of its last digit, or NaNs. `mark` settles a doubtful spelling.

    >>> read_number("−15,5", None), read_number("1,200", ".")
    ((-15.5, 0.1), (1200.0, 1.0))
    """
    if not (spelled := spelling(text)):
        return np.nan, np.nan
    mark = mark if mark and mark in spelled.marks else spelled.marks[0]
    digits = text[spelled.digits].translate(PLAIN).translate(FOR_FLOAT[mark])
    mantissa, _, exponent = digits.lower().partition("e")
    step = float(f"1e{int(exponent or 0) - len(mantissa.partition('.')[2])}")
    return float(digits) * (-1 if spelled.negative else 1), step


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def decimal_mark(cells: Iterable[object]) -> str | None:
    """The decimal mark that these cells prove, if they prove just one."""
    text = "\0".join(["", *[cell for cell in cells if isinstance(cell, str)], ""])
    text = re.sub(f"\0{MONTH_DOT_YEAR.pattern}(?=\0)", "", text)
    spellings = map(spelling, set(_masked(text).split("\0")))
    proven = {s.marks for s in spellings if s and len(s.marks) == 1}
    return proven.pop() if len(proven) == 1 else None


def _masked(text: str) -> str:
    """With 9 for every digit, but for the zero that shows 0,125 not to be in thousands."""
    return LEADING_ZERO.sub("\1", text).translate(TO_SHAPE)


def by_shape(masked: str) -> Iterator[tuple[str, np.ndarray]]:
    """Each distinct text between NULs, and its positions.

    With its digits masked, a long column has a few dozen shapes. Only those need be examined.
    """
    first, count = masked[:400].partition("\0")[0], masked.count("\0") + 1
    if len(masked) == count * (len(first) + 1) - 1 and masked == "\0".join([first] * count):
        return iter([(first, np.arange(count))])  # one shape, as a logger writes its times
    codes, shapes = pd.factorize(np.array(masked.split("\0"), dtype=object))
    order = np.argsort(codes, kind="stable")
    return zip(shapes, np.split(order, np.bincount(codes).cumsum()), strict=False)


def parse_numbers(
    cells: np.ndarray,
    decimal: str | None,
    elsewhere: str | None,
    separator: str,
    beside: np.ndarray,
) -> Numbers:
    """A column's numbers, correctly rounded, and what is written beside them.

    The decimal mark is `decimal`, else the one that the column proves, else the one proven
    `elsewhere` in the file. `beside` are the column's numbers that did not arrive as text.
    """
    text = "\0".join(cells).translate(PLAIN)
    groups = []
    for shape, rows in by_shape(_masked(text)):
        if not (spelled := spelling(shape)):
            raise BadCell(rows[0], "is not a number. Correct it, or empty the cell.")
        groups.append((spelled, rows))

    mark = decimal or _proven_mark(groups) or elsewhere
    mark = mark or _usual_mark(cells, groups, separator, beside)
    unit = _common_unit(groups)
    values = np.empty(len(cells))
    flags: dict[str, list[int]] = {}
    for spelled, rows in groups:
        if mark not in spelled.marks:
            raise BadCell(
                rows[0],
                f"is not a number with the decimal mark {mark!r}, which "
                + ("the option decimal sets." if decimal else "the rest of the column has."),
            )
        digits = "\0".join([cell[spelled.digits] for cell in cells[rows]])
        plain = digits.translate(PLAIN).translate(FOR_FLOAT[mark]).split("\0")
        values[rows] = np.fromiter(map(float, plain), float) * (-1 if spelled.negative else 1)
        if spelled.flag:
            for row in rows:
                flags.setdefault(cells[row][spelled.flag], []).append(row)
    # A point goes without saying, unless it could have separated thousands.
    doubtful = "," in text or ("." in text and (mark == "," or not _proven_mark(groups)))
    name = "point" if mark == "." else "comma"
    assumed = [f"the decimal mark was taken to be a {name}"] * (doubtful and not decimal)
    return Numbers(values, unit, flags, assumed)


Groups = list[tuple[Spelling, np.ndarray]]  # each spelling, with the positions that use it


def _proven_mark(groups: Groups) -> str | None:
    votes: Counter[str] = Counter()
    for spelled, rows in groups:
        if len(spelled.marks) == 1:
            votes[spelled.marks] += len(rows)
    return max(votes, key=votes.__getitem__, default=None)


def _usual_mark(cells: np.ndarray, groups: Groups, separator: str, beside: np.ndarray) -> str:
    """A point, unless something like 1,234 or 1.234 could well be either."""
    examples = {rows[0]: cells[rows[0]][s.digits].translate(PLAIN) for s, rows in groups}
    # Semicolons go with decimal commas; so do bare hundreds beside 1.200 in tabbed text.
    hundreds = any(len(digits) == 3 for digits in examples.values())
    hundreds = hundreds or bool(len(beside) and np.median(abs(beside)) >= 100)
    doubt_points = separator == ";" or (separator != "," and hundreds)
    for position, digits in examples.items():
        if "," in digits or ("." in digits and doubt_points):
            point, comma = (float(digits.translate(FOR_FLOAT[mark])) for mark in ".,")
            raise BadCell(
                position,
                f"is ambiguous. Set the option decimal to '.' to read it as {point:g}, "
                f"or to ',' to read it as {comma:g}.",
            )
    return "."


def _common_unit(groups: Groups) -> str:
    """The one unit. A currency sign may be left off, but 5% beside 0.05 or 3a beside 4 may not."""
    counts: Counter[str] = Counter()
    for spelled, rows in groups:
        counts[spelled.unit] += len(rows)
    if any(map(is_currency, counts)):
        del counts[""]
    usual = counts.most_common(1)[0][0]
    for spelled, rows in groups:
        if spelled.unit != usual and spelled.unit in counts:
            others = f"in {usual}" if usual else "plain numbers"
            raise BadCell(rows[0], f"differs from the rest, which are {others}. Correct it.")
    return usual
