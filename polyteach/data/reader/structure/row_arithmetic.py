"""Which statistics of other rows a row equals, to the digits that it shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyteach.data.reader.filetypes.bulk import Bulk
from polyteach.data.reader.parsing.cell_kinds import FileRow, as_text, is_value, kind
from polyteach.data.reader.parsing.numerals import read_number
from polyteach.data.reader.parsing.plain_numbers import read_numbers
from polyteach.data.reader.structure.value_columns import ValueColumns

SPREADS: dict[str, Callable[[np.ndarray], float]] = {
    "sd": lambda v: v.std(ddof=1),
    "population sd": lambda v: v.std(),
    "variance": lambda v: v.var(ddof=1),
    "standard error": lambda v: v.std(ddof=1) / len(v) ** 0.5,
    "cv": lambda v: v.std(ddof=1) / v.mean(),
    "cv %": lambda v: 100 * v.std(ddof=1) / v.mean(),
}
STATISTICS = SPREADS | {
    "sum": lambda v: v.sum(),
    "mean": lambda v: v.mean(),
    "median": lambda v: np.median(v),
    "min": lambda v: v.min(),
    "max": lambda v: v.max(),
    "range": lambda v: np.ptp(v),
    "count": len,
}


@dataclass
class RowArithmetic:
    """In its methods, `at` is a position in `rows` and `body` is a mask over them."""

    rows: list[FileRow]
    columns: ValueColumns
    mark: str | None  # the decimal mark
    bulk: Bulk | None  # the middle of a long file, which belongs to every body

    def chances(self, at: int, body: np.ndarray) -> dict[str, float]:
        """The statistics that the row equals in every column, and the chance of each."""
        cells, surplus = self.rows[at].cells, len(self.rows[at].cells) - self.columns.length
        if self.columns.spaced and surplus > 0 and not any(map(is_value, cells[: surplus + 1])):
            cells = cells[surplus:]  # a label of several words
        cells = self.columns.pick(cells)
        if kind(cells[0]) in ("date", "duration"):
            return {}
        found, compared = dict.fromkeys(STATISTICS, 1.0), False
        for j, cell in enumerate(cells):
            value, step = read_number(as_text(cell), self.mark)
            above = np.append(self._values[body, j], self._middle[j])
            above = above[np.isfinite(above)]
            if np.isfinite(value) and len(above) > 1:
                more, compared = _matches(value, step, above, list(found)), True
                found = {name: found[name] * chance for name, chance in more.items()}
            if not found:
                break
        return found if compared else {}

    def chance_of_total(self, at: int, body: np.ndarray) -> float:
        """The chance of a row that has the sum in some columns and, as a rate would, lies among
        the rest in the others. It is 1 for any other row."""
        shown, rest = self._values[at], self._values[body]
        if (shown < np.fmin.reduce(rest)).any():
            return 1.0
        chance = float(len(shown))  # any column could have been the one to match
        for j in np.flatnonzero(shown > np.fmax.reduce(rest)):
            parts = rest[np.isfinite(rest[:, j]), j]
            # Part of the sum is in the bulk, which is parsed only if it could be the remainder.
            if self.bulk and shown[j] > parts.sum() > 0:
                parts = np.append(parts, self._middle[j][np.isfinite(self._middle[j])])
            step = read_number(as_text(self.columns.pick(self.rows[at].cells)[j]), self.mark)[1]
            step = max(step, 1e-9 * abs(shown[j]))
            slack = 0.51 * step * len(parts) ** 0.5  # each part is rounded
            if len(parts) < 3 or not abs(parts.sum() - shown[j]) <= slack < np.inf:
                return 1.0
            # Round numbers add up by chance more often than their digits suggest.
            grain = step * np.gcd.reduce(np.round(parts / step).clip(-1e15, 1e15).astype(np.int64))
            chance *= min(1.0, max(2 * slack, grain) / (shown[j] - parts.min()))
        return min(chance, 1.0)

    def is_outside(self, at: int, body: np.ndarray, margin: float) -> bool:
        """Whether a number lies beyond its column's range, by `margin` times that range."""
        above = self._values[body]
        low = np.where(np.isfinite(above), above, np.inf).min(0, initial=np.inf)
        high = np.where(np.isfinite(above), above, -np.inf).max(0, initial=-np.inf)
        with np.errstate(all="ignore"):
            beyond = np.maximum(low - self._values[at], self._values[at] - high)
            return bool(((beyond > margin * (high - low)) & (low <= high)).any())

    def in_order(self, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every row's number, its text in this column and its values, the bulk's included."""
        numbers = np.array([row.number for row in self.rows])
        texts = [as_text(row.cells[column]) if row.cells[column:] else "" for row in self.rows]
        labels, values = np.array(texts, object), self._values
        if self.bulk and column < self.bulk.width and all(map(len, self._middle)):
            numbers = np.append(numbers, self.bulk.rows)
            labels = np.append(labels, self.bulk.read({column: "text"}, None)[column])
            values = np.vstack([values, np.column_stack(self._middle)])
        order = np.argsort(numbers, kind="stable")
        return numbers[order], labels[order], values[order]

    @cached_property
    def _values(self) -> np.ndarray:
        cells = self.columns.down(self.rows)
        return np.array([read_numbers(cells[i], self.mark) for i in self.columns.places]).T

    @cached_property
    def _middle(self) -> list[np.ndarray]:
        parsed = self.bulk.numbers(self.columns.places, self.mark) if self.bulk else {}
        return [parsed.get(i, np.empty(0)) for i in self.columns.places]


def _matches(value: float, step: float, above: np.ndarray, names: list[str]) -> dict[str, float]:
    """`step` is the size of the value's last digit."""
    step = max(step, 1e-9 * abs(value), np.finfo(float).tiny)
    # The rows above may have been rounded after the statistic was worked out.
    slack = dict.fromkeys(SPREADS, 1.0) | {"sum": 0.51 * len(above) ** 0.5 if step < 1 else 0.51}
    with np.errstate(all="ignore"):
        # Counts and the levels of a design coincide far more often than their digits suggest.
        chance = min(1.0, max(step / np.ptp(np.append(above, value)), np.mean(above == value)))
        errors = {name: abs(STATISTICS[name](above) - value) / step for name in names}
    return {name: chance for name, error in errors.items() if error <= slack.get(name, 0.51)}
