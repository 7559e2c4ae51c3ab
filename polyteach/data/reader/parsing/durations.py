"""Durations and times of day: 10:04:00, 2:30 PM, 54:00, 1:23.4, 2 days 06:00:00, 1h 30min."""

import re

import numpy as np

from polyteach.data.reader.parsing.bad_cell import BadCell
from polyteach.data.reader.parsing.numerals import TO_SHAPE, by_shape

FRACTION = r"(?:[.,](?P<fraction>\d{1,9}))"
CLOCK = re.compile(
    r"(?P<minus>-)?(?:(?P<days>\d{1,5})(?: ?d(?:ays?)?,? \+?|\.(?=\d+:\d+:)))?"
    rf"(?P<hours>\d{{1,6}})[:h](?P<minutes>\d\d)(?::(?P<seconds>\d\d))?{FRACTION}?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE | re.ASCII,
)
SPELLED = re.compile(  # ISO 8601's PT1H30M too
    r"(?P<minus>-)?(?P<iso>P)?(?:(?P<days>\d{1,5}) ?d(?:ays?)? ?)?(?(iso)T)"
    r"(?:(?P<hours>\d{1,6}) ?hr?s? ?)?"
    rf"(?:(?P<minutes>\d{{1,6}}) ?m(?:ins?)? ?)?(?:(?P<seconds>\d{{1,6}}){FRACTION}? ?s(?:ecs?)?)?",
    re.IGNORECASE | re.ASCII,
)
SECONDS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
DAY = SECONDS["days"]
RATIO = re.compile(r"\b(?:ratio|dilu[tc]i[oó]n|tit(?:er|re)|verdünnung)s?\b", re.IGNORECASE)
IN_MINUTES = re.compile(r"(?<![:\w])(?:m+|min):s|(?<![:\w])min(?:ute)?s?\b(?!:)", re.IGNORECASE)


def _match(text: str) -> re.Match[str] | None:
    match = CLOCK.fullmatch(text) or SPELLED.fullmatch(text)
    return match if match and any(match.group(*SECONDS)) else None


def is_duration(text: str) -> bool:
    return _match(text) is not None


def parse_durations(cells: np.ndarray, heading: str, dated: bool) -> tuple[np.ndarray, list[str]]:
    """A column's durations, and what was assumed. A time of day is the time since midnight.

    `heading` is the column's name and unit, which may say that 12:30 is minutes and seconds.
    `dated` says that another column holds the dates, so that midnight needs no care.
    """
    if RATIO.search(heading) and all(cell.count(":") == 1 for cell in cells):
        raise BadCell(0, "is a ratio. Write it as one number.")
    cells = np.where(cells == "0", "0:00", cells)
    seconds, two_parts = np.empty(len(cells)), np.zeros(len(cells), bool)
    stopwatch = bool(IN_MINUTES.search(heading))
    for shape, rows in by_shape("\0".join(cells.tolist()).translate(TO_SHAPE)):
        if not (match := _match(shape)):
            raise BadCell(rows[0], "is not a time or a duration. Correct it, or empty the cell.")
        seconds[rows] = _seconds(match, cells, rows)
        if match.re is CLOCK and not any(match.group("days", "seconds", "half")):
            two_parts[rows] = not match["fraction"]
            stopwatch |= bool(match["fraction"])

    assumed = []
    if two_parts.any():
        in_minutes = np.where(two_parts, seconds / 60, seconds)
        # Beside 1:00:30, 59:30 is minutes; beside 10:00:30, 10:00 is hours.
        if stopwatch or (not two_parts.all() and np.ptp(in_minutes) < np.ptp(seconds)):
            seconds, parts = in_minutes, "minutes and seconds"
        else:
            parts = "hours and minutes"
        assumed.append(f"{cells[two_parts.argmax()]} was read as {parts}")
    if not dated and (midnight := _past_midnight(seconds)) is not None:
        seconds[midnight:] += DAY
        assumed.append(f"the times from {cells[midnight]} on were taken to be on the next day")
    return np.round(seconds * 1e6).astype("timedelta64[us]"), assumed


def _seconds(match: re.Match[str], cells: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The cells in `rows` have one shape, so each part has the same place in all of them."""
    digits = (
        np.frombuffer("".join(cells[rows].tolist()).encode(), np.uint8).reshape(len(rows), -1) - 48
    )

    def part(name: str) -> np.ndarray:
        start, end = match.span(name)  # empty if the part is absent
        number = np.zeros(len(rows))
        for digit in digits.T[max(start, 0) : max(end, 0)]:
            number = 10 * number + digit
        return number

    days, hours, minutes, seconds = map(part, SECONDS)
    if match.re is CLOCK:
        if (wrong := (minutes > 59) | (seconds > 60)).any():
            raise BadCell(rows[wrong.argmax()], "is not a time or a duration. Correct it.")
        if match["half"]:
            hours = hours % 12 + 12 * (match["half"] in "pP")
        elif match["fraction"] and not match["seconds"]:  # a stopwatch's 1:23.4
            hours, minutes, seconds = 0 * hours, hours, minutes
    time = 3600 * hours + 60 * minutes + seconds
    time += part("fraction") / 10 ** len(match["fraction"] or "")
    if match["minus"] and match.re is CLOCK and "day" in match.string:
        return time - DAY * days  # Python writes minus one hour as "-1 day, 23:00:00"
    return (time + DAY * days) * (-1 if match["minus"] else 1)


def _past_midnight(seconds: np.ndarray) -> int | None:
    """Where a run of less than a day passes midnight, at its usual pace."""
    steps = np.diff(seconds)
    back = np.flatnonzero(steps < 0)
    if len(back) != 1 or not 0 <= seconds.min() <= seconds[-1] < seconds[0] <= seconds.max() < DAY:
        return None
    return int(back[0]) + 1 if steps[back[0]] + DAY <= 3 * steps.max() else None
