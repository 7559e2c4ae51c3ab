"""Dates as people write them: 2020-04-03, 3/4/2020 2:30 PM, 03.04.20, 3 Apr 2020, April 2020."""

import re
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from polyteach.data.reader.parsing.bad_cell import BadCell

MONTH_NAMES = [  # English, German, French and Spanish; any beginning of three letters will do
    "january januar jänner janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
]
MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
WORD, DAY, YEAR = r"(?P<m>[^\W\d_]{3,10})\.?", r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<y>\d{4})"
ANY_YEAR = r"(?P<y>\d{4}|\d\d)"
EITHER_ORDER = re.compile(rf"(?P<d>\d\d?)(?P<gap>[-/]|\. ?)(?P<m>\d\d?)(?P=gap){ANY_YEAR}")
DAYS = [
    EITHER_ORDER,
    re.compile(rf"{YEAR}([-/.])(?P<m>\d\d?)\2{DAY}"),
    re.compile(rf"{YEAR}年(?P<m>\d\d?)月{DAY}日"),
    re.compile(rf"{YEAR}[-/ ]{WORD}(?:[-/ ]{DAY})?"),
    re.compile(rf"{DAY}[-/ ]?{WORD},?[-/ ]?{ANY_YEAR}"),
    re.compile(rf"{WORD}[-/ ]{DAY},?[-/ ]{ANY_YEAR}"),
    re.compile(rf"{WORD},?[-/ ]{YEAR}"),
    re.compile(r"(?P<y>[12]\d{3})[-/](?P<m>[01]\d)"),
    re.compile(
        r"(?P<m>[01]?\d(?=/)|0[1-9]|1[0-2])[-/](?P<y>(?:1[6-9]|2[01])\d\d)"
    ),  # 1/1000 is none
]
YEAR_ENDS = {(1, 1), (31, 3), (1, 4), (30, 6), (1, 7), (30, 9), (1, 10), (31, 12)}  # day, month
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
TIME = re.compile(
    r"(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s?([ap]m)?\s?"
    r"(z|utc|gmt|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?)?",
    re.IGNORECASE,
)


class Day(NamedTuple):
    year: str
    month: int
    day: int
    either_order: bool  # whether day and month may be the other way round


def is_date(text: str) -> bool:
    day, time = _split(text)
    return bool(len(text) < 60 and _day(day) and (not time or TIME.fullmatch(time)))


def full_year(digits: str, position: int) -> str:
    if len(digits) > 2:
        return digits
    if 40 < int(digits) < 69:
        raise BadCell(position, "could be in either century. Write the years in full.")
    return ("19" if int(digits) > 40 else "20") + digits


def parse_dates(cells: np.ndarray, dayfirst: bool | None) -> tuple[np.ndarray, list[str]]:
    """A column's dates, and what was assumed. Times that name their zone are given in UTC."""
    iso, assumed = _as_iso(cells, dayfirst)
    stamps = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True, cache=False)
    if stamps.hasnans:
        raise BadCell(stamps.isna().argmax(), "is not a date in the calendar. Correct it.")
    return stamps.tz_localize(None).as_unit("us").to_numpy(), assumed


def _as_iso(cells: np.ndarray, dayfirst: bool | None) -> tuple[np.ndarray, list[str]]:
    """Days and times of day repeat, so each distinct one is rewritten once."""
    days, times = cells, np.full(len(cells), "", object)
    if ":" in "".join(cells):
        days, times = np.fromiter(chain.from_iterable(map(_split, cells)), object).reshape(-1, 2).T
    (day_codes, days), (time_codes, times) = pd.factorize(days), pd.factorize(times)
    codes = day_codes
    try:
        iso_days, assumed = _iso_days(days, dayfirst)
        codes = time_codes
        iso_times = _iso_times(times)
    except BadCell as error:
        raise BadCell(np.argmax(codes == error.position), error.problem) from None
    if re.search("[-+Z]", iso_times[0]):
        assumed.append("the times were converted to UTC")
    return np.array(iso_days, object)[day_codes] + np.array(iso_times, object)[time_codes], assumed


def _split(text: str) -> tuple[str, str]:
    """The day and the time of day, which starts one or two digits before the first colon."""
    colon = text.find(":")
    if colon < 3:
        return text, ""
    start = colon - 2 if text[colon - 2].isdigit() else colon - 1
    return text[:start].rstrip("T ,"), text[start:]


def _day(text: str) -> Day | None:
    text = WEEKDAY.sub("", text.lower())
    for pattern in DAYS:
        if match := pattern.fullmatch(text):
            month = int(match["m"]) if match["m"].isdecimal() else MONTHS.get(match["m"])
            if month is not None:
                day = int(match.groupdict().get("d") or 1)
                return Day(match["y"], month, day, pattern is EITHER_ORDER)
    return None


def _iso_days(texts: np.ndarray, dayfirst: bool | None) -> tuple[list[str], list[str]]:
    days = []
    assumed: list[str] = []
    for position, text in enumerate(texts):
        if not (day := _day(text)):
            raise BadCell(position, "is not a date. Correct it, or empty the cell.")
        if len(day.year) == 2:
            short, day = day.year, day._replace(year=full_year(day.year, position))
            assumed = assumed or [f"the year {short} was taken to be {day.year}"]
        days.append(day)
    _refuse_half_converted(texts, days)
    if dayfirst is None:
        _refuse_year_first(texts, days)
        dayfirst = _day_comes_first(texts, days)
        if any(day.either_order for day in days):
            assumed.append(f"dates were read with the {'day' if dayfirst else 'month'} first")
    return [
        f"{year}-{day:02}-{month:02}" if either and not dayfirst else f"{year}-{month:02}-{day:02}"
        for year, month, day, either in days
    ], assumed


def _refuse_half_converted(texts: np.ndarray, days: list[Day]) -> None:
    """A spreadsheet set to the other order takes 12/03 for 3 December, and leaves 13/03 as text."""
    typed = [at for at, day in enumerate(days) if day.either_order]
    converted = [day for day in days if not day.either_order]
    if not typed or any(max(days[at].day, days[at].month) <= 12 for at in typed):
        return
    if converted and max(day.day for day in converted) <= 12:
        swapped = [d if d.either_order else d._replace(month=d.day, day=d.month) for d in days]
        if 2 * _path(swapped) < _path(days):
            raise BadCell(
                typed[0],
                "is written unlike the other dates, in which a spreadsheet seems to have swapped "
                "day and month. Import the original again with the right order.",
            )


def _refuse_year_first(texts: np.ndarray, days: list[Day]) -> None:
    """24-03-10, 24-03-11, 24-03-12 may be three days in 2024, or one day in each of three years."""
    short = all(d.either_order and d.year not in t for t, d in zip(texts, days, strict=True))
    if len(days) < 3 or not short or {(day.day, day.month) for day in days} <= YEAR_ENDS:
        return
    turned = [Day(f"20{day.day:02}", day.month, int(day.year[2:]), False) for day in days]
    in_calendar = all(1 <= day.day <= 31 and 1 <= day.month <= 12 for day in turned)
    if in_calendar and 10 * _path(turned) < _path(days):
        raise BadCell(
            0,
            "may start with its year. If so, write the years in full. "
            "If not, set the option dayfirst.",
        )


def _path(days: list[Day]) -> int:
    """Roughly how many days are crossed in going from each date to the next."""
    ordered = ((y, d, m) if m > 12 else (y, m, d) for y, m, d, _ in days)
    return int(abs(np.diff([372 * int(y) + 31 * m + d for y, m, d in ordered])).sum())


def _day_comes_first(texts: np.ndarray, days: list[Day]) -> bool:
    doubtful = {i: day for i, day in enumerate(days) if day.either_order and day.day != day.month}
    proofs = {i: day.day > 12 for i, day in doubtful.items() if (day.day > 12) != (day.month > 12)}
    if proofs:
        first, dayfirst = next(iter(proofs.items()))
        for position, proof in proofs.items():
            if proof != dayfirst:
                raise BadCell(
                    position, f"has day and month in the opposite order to {texts[first]!r}."
                )
        return dayfirst
    for position, (_, month, day, _) in doubtful.items():
        if "." not in texts[position] and 1 <= min(day, month) <= 12:  # 03.04.2020 is day first
            name = [names.split()[0].title() for names in MONTH_NAMES]
            raise BadCell(
                position,
                f"is ambiguous. Turn the option dayfirst on to read it as {day} {name[month - 1]}, "
                f"or off to read it as {month} {name[day - 1]}.",
            )
    return True


def _iso_times(texts: np.ndarray) -> list[str]:
    times, zoned = [], set()
    for position, text in enumerate(texts):
        if not (match := TIME.fullmatch(text or "0:00")):
            raise BadCell(position, "has a time or a time zone that cannot be read.")
        hour, rest, half, zone = match.groups("")
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        zoned.add(bool(zone))
        if len(zoned) > 1:
            raise BadCell(position, "differs from the rest: give all times a zone, or none.")
        zone = (
            "Z" if zone.isalpha() else re.sub(r"(?<=[-+])(?=\d\b)", "0", zone.lstrip("UTCGMutcgm"))
        )
        times.append(f"T{hours:02}{rest.replace(',', '.')}{zone}")
    return times
