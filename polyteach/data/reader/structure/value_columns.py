"""The columns that hold numbers, dates or durations, by which rows of data are recognised."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from polyteach.data.reader.parsing.cell_kinds import (
    CellValue,
    FileRow,
    Kind,
    as_text,
    count_values,
    kind,
    kinds_of,
)
from polyteach.data.reader.parsing.numerals import spelling
from polyteach.data.reader.parsing.plain_numbers import not_plain

TIME_UNITS = {"duration", "h", "min", "s"}
VOTES = {"number": 1, "date": 1, "duration": 1, "missing": 0, "text": -1}


@dataclass(frozen=True)
class ValueColumns:
    places: list[int]  # counting from 0, in order
    length: int  # the usual number of cells in a row of data
    spaced: bool  # whether spaces separate the cells, so that any sentence looks like a row
    spacing: int = 1  # 2 if an empty line follows every row

    @classmethod
    def of(cls, rows: list[FileRow], spaced: bool) -> "ValueColumns":
        weights: Counter[int] = Counter()
        table = [kinds_of(row.cells) for row in rows]
        for kinds in table:
            weights[len(kinds)] += (10 * count_values(kinds) // len(kinds)) ** 2
        length = weights.most_common(1)[0][0]
        votes = np.array([[VOTES[k] for k in kinds] for kinds in table if len(kinds) == length])
        votes = (votes > 0).sum(axis=1) @ votes  # a full row outweighs "Temperature, 21"
        spacing = min((b.number - a.number for a, b in pairwise(rows)), default=1)
        return cls(np.flatnonzero(votes > 0).tolist(), length, spaced, min(spacing, 2))

    def pick(self, cells: list[CellValue]) -> list[CellValue]:
        """A row's cells in these columns."""
        if len(cells) == len(self.places) == self.length:
            return cells
        return [cells[i] if i < len(cells) else "" for i in self.places]

    def down(self, rows: list[FileRow]) -> list[list[CellValue]]:
        """The cells of every column, whether it holds values or not."""
        n = self.length
        even = [cells if len(cells) == n else (cells + [""] * n)[:n] for _, cells, _ in rows]
        return np.array(even, object).T.tolist()

    def words(self, cells: list[CellValue]) -> list[str]:
        """Those of them that are not missing, as text."""
        return [as_text(cell) for cell in self.pick(cells) if kind(cell) != "missing"]

    def kinds(self, rows: list[FileRow]) -> list[list[Kind]]:
        """What they hold in each row. Over plain numbers, "2theta", "24h" or a date is text."""
        picked = [self.pick(row.cells) for row in rows]
        lower = zip(*picked[len(rows) // 2 :], strict=True)
        usual = [{"", "missing", *(_form(cells[i]) for i in not_plain(cells))} for cells in lower]
        for forms in usual:
            if forms & TIME_UNITS:  # 45min beside 1h 30min
                forms |= TIME_UNITS
        table: list[list[Kind]] = [["number"] * len(self.places) for _ in rows]
        for cells, kinds in zip(picked, table, strict=True):
            for i in not_plain(cells):
                kinds[i] = kind(cells[i]) if _form(cells[i]) in usual[i] else "text"
        return table


def _form(cell: CellValue) -> str:
    if kind(cell) != "number":
        return kind(cell)
    spelled = spelling(cell) if isinstance(cell, str) else None
    return spelled.unit if spelled and spelled.unit.isalpha() else ""
