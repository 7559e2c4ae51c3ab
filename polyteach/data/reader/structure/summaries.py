"""Rows that are statistics of the other rows, whatever their labels say.

A row of data can equal a statistic by chance. The better its label fits among the others, the
smaller that chance must be before the row is left out.
"""

from itertools import takewhile

import numpy as np

from polyteach.data.reader.parsing.cell_kinds import as_text, first_filled
from polyteach.data.reader.structure.row_arithmetic import SPREADS, STATISTICS, RowArithmetic
from polyteach.data.reader.structure.row_labels import (
    AVERAGE,
    LabelFit,
    label_fits,
    names_statistic,
)

FOOT = 15  # rows at the end that may be a block of summaries
SHORT = 2000  # rows of a table that is searched for summaries between its groups too
MOST_BETWEEN = 200  # more odd labels than this are no longer odd
SMALL, TINY = 0.05, 0.002  # chances of a coincidence


def find_summaries(table: RowArithmetic, totals: set[int]) -> set[int]:
    """The numbers of the rows that summarise others. `totals` are known by their labels."""
    if not table.columns.places or len(table.rows) < 2:
        return set()
    search = SummarySearch(table, totals)
    for at in search.candidates():
        if search.is_data[at] and search.is_summary(at):
            search.is_data[at] = False
    search.is_data[: search.leading()] = False
    for at in [*np.flatnonzero(search.is_data)[-1:], 0]:
        if search.is_data[at] and search.is_whole(at):
            search.is_data[at] = False
    return {table.rows[at].number for at in np.flatnonzero(~search.is_data)} - totals


class SummarySearch:
    """Goes down the rows, so that each is compared with the data above it and no summary."""

    def __init__(self, table: RowArithmetic, totals: set[int]) -> None:
        self.table, self.rows, self.totals = table, table.rows, totals
        self.is_long = len(self.rows) > SHORT or table.bulk is not None
        self.is_data = np.array([row.number not in totals for row in self.rows])
        judged = self.rows[-SHORT:]
        self.fits = [LabelFit.FITS] * (len(self.rows) - len(judged))
        self.fits += label_fits(judged, table.columns)

    def candidates(self) -> list[int]:
        foot = max(len(self.rows) - FOOT, 1)
        between = [
            at
            for at in range(1, 1 if self.is_long else foot)
            if self.fits[at] == LabelFit.ODD or names_statistic(self.rows[at])
        ]
        return between * (len(between) <= MOST_BETWEEN) + list(range(foot, len(self.rows)))

    def is_summary(self, at: int) -> bool:
        body = self.is_data & (np.arange(len(self.rows)) < at)
        if len(self.rows) - at <= FOOT and (self._by_label(at, body) or self._ends_block(at, body)):
            return True
        # The last group: the rows of data since the summary before.
        starts = np.flatnonzero(body[1:] & ~body[:-1]) + 1
        groups = [body & (np.arange(len(body)) >= start) for start in starts[-1:]]
        return any(self._by_arithmetic(at, rows) for rows in [*groups, body])

    def leading(self) -> int:
        """How many rows such as Mean and SD stand above the data that they summarise."""
        count = len(list(takewhile(names_statistic, self.rows[:FOOT])))
        body = self.is_data & (np.arange(len(self.rows)) >= count)
        chances = (self.table.chances(at, body) for at in range(count) if body.sum() > 2)
        return count * any(min(found.values(), default=1) < SMALL for found in chances)

    def is_whole(self, at: int) -> bool:
        """Whether the first or the last row is the whole, as a country is beside its regions."""
        body = self.is_data & (np.arange(len(self.rows)) != at)
        if body.sum() < 3 or self.fits[at] == LabelFit.ABSENT:
            return False
        if self.table.chance_of_total(at, body) >= TINY:
            return False
        fit = self.fits[at] if at else label_fits(self.rows[:SHORT], self.table.columns)[0]
        return fit >= LabelFit.FREE

    def _by_label(self, at: int, body: np.ndarray) -> bool:
        """Whether a label such as Mean or SD is enough, though the figures may be out of date."""
        if not names_statistic(self.rows[at]):
            return False
        label = first_filled(self.rows[at].cells)
        if self.rows[at].cells.index(label) in self.table.columns.places:
            return True
        if any(first_filled(self.rows[i].cells) == label for i in np.flatnonzero(body)[-SHORT:]):
            return False
        return not self.is_data[at - 1] or bool(AVERAGE.fullmatch(as_text(label)))

    def _ends_block(self, at: int, body: np.ndarray) -> bool:
        """Whether a row below a summary is one too, though it may be no known statistic."""
        left = len(self.rows) - at
        if self.is_data[at - 1] or min(self.fits[at:]) <= LabelFit.FITS or left > body.sum():
            return False
        if self.fits[at] == LabelFit.ODD:
            return True
        # Other countries may follow a total, and another group the mean of the group before.
        if self.rows[at - 1].number in self.totals or not body[: np.flatnonzero(body)[-1]].all():
            return min(self.table.chances(at, body).values(), default=1) < SMALL
        return left <= 5 or bool(self.table.chances(at, body))

    def _by_arithmetic(self, at: int, body: np.ndarray) -> bool:
        named, left = names_statistic(self.rows[at]), len(self.rows) - at
        fit = LabelFit.ODD if named else self.fits[at]
        if fit == LabelFit.FITS or (fit < LabelFit.ODD and (left > 8 or body.sum() < 4)):
            return False
        # One row among very many matters only if it is far from them.
        if fit < LabelFit.ODD and self.is_long and not self.table.is_outside(at, body, 0.5):
            return False
        chances = self.table.chances(at, body)

        def least(*names: str) -> float:
            return min(chances.get(name, 1) for name in names)

        # A replicate equals the largest row, and a centre point the mean, so these prove less.
        if named:
            proven = min(chances.values(), default=1) < SMALL
        elif fit == LabelFit.ABSENT:
            proven = left == 1 and least("sum") < TINY
        elif fit == LabelFit.FREE:
            proven = least("sum", "mean", "sd") * left < TINY
        else:
            set_apart = min(self.fits[at:]) > LabelFit.FITS or not self.is_data[at - 1]
            proven = least("sum", "mean", "median", *SPREADS) < (SMALL if set_apart else TINY)
        return proven or (bool(chances) and self._starts_block(at, body, chances))

    def _starts_block(self, at: int, body: np.ndarray, chances: dict[str, float]) -> bool:
        """Whether this row and the next are each another statistic, which leaves no doubt."""

        def of_any(found: dict[str, float]) -> float:
            """Amid the data, and with no odd label, any other statistic would have done too."""
            plain = self.fits[at] == LabelFit.ODD or set(found) & {"sum", "min", "max"}
            return min(1.0, min(found.values()) * (1 if plain else len(STATISTICS)))

        seen, chance = set(chances), of_any(chances)
        for below in range(at + 1, min(at + FOOT, len(self.rows))):
            more = self.table.chances(below, body) if self.fits[below] != LabelFit.FITS else {}
            if not set(more) - seen:
                break
            seen, chance = seen | set(more), chance * of_any(more)
            labelled = self.fits[at] != LabelFit.ABSENT
            limit = TINY if labelled else TINY**2
            usual = "mean" in seen or seen >= {"min", "max"}
            if (seen & {"sum", "sd"} or (labelled and usual)) and chance < limit:
                return True
        return False
