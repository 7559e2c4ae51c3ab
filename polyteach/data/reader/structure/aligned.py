"""Space-separated text, in which only its position says which column a word belongs to."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from polyteach.data.reader.parsing.cell_kinds import CellValue, FileRow, as_text, is_value
from polyteach.data.reader.structure.value_columns import ValueColumns

WORD, PHRASE = re.compile(r"\S+"), re.compile(r"\S+(?: \S+)*")


@dataclass(frozen=True)
class Alignment:
    length: int  # the number of columns
    spans: list[tuple[int, int]]  # where each starts and ends; empty if they do not line up

    @classmethod
    def of(cls, rows: list[FileRow], columns: ValueColumns) -> "Alignment":
        length, half = columns.length, len(columns.places) / 2
        data = [row for row in rows if sum(map(is_value, columns.pick(row.cells))) > half]
        lines = [row.line.expandtabs() for row in data if len(row.cells) == length]
        cuts = ([list(cut.finditer(line)) for cut in (WORD, PHRASE)] for line in lines)
        words = [found for both in cuts for found in both if len(found) == length]
        spans = [
            (min(word.start() for word in column), max(word.end() for word in column))
            for column in zip(*words, strict=True)
        ]
        apart = all(left[1] <= right[0] for left, right in pairwise(spans))
        return cls(length, spans if apart and any("  " in line for line in lines) else [])

    def cells(self, row: FileRow) -> list[CellValue]:
        """A cell for each column if the row can be shared out among them, else its words."""
        line = row.line.expandtabs()
        words = row.cells if len(row.cells) <= self.length else _regrouped(row.cells, self.length)
        if len(words) != self.length:
            phrases = PHRASE.findall(line)  # "Load cell   Mid sag"
            if len(phrases) == self.length > 1 and not any(map(is_value, phrases)):
                words = phrases
            return self._by_position(line) or words
        # As many words as columns can be a coincidence, if none stands over the first.
        indented = self.spans and len(line) - len(line.lstrip()) > self.spans[0][1]
        if indented and len(PHRASE.findall(line)) > 1 and (placed := self._by_position(line)):
            return placed
        return words

    def _by_position(self, line: str) -> list[CellValue] | None:
        if not self.spans:
            return None
        cells: list[CellValue] = [""] * self.length
        for phrase in PHRASE.finditer(line):
            crosses = len(self._under(phrase)) > 1
            for piece in WORD.finditer(line, *phrase.span()) if crosses else [phrase]:
                under = self._under(piece) or self._under(piece, slack=2)
                if len(under) != 1 or cells[under[0]]:
                    return None
                cells[under[0]] = piece[0]
        # One phrase at the left margin is a title or a note.
        return None if PHRASE.fullmatch(line.rstrip()) and not is_value(cells[0]) else cells

    def _under(self, piece: re.Match[str], slack: int = 0) -> list[int]:
        start, end = piece.start() - slack, piece.end() + slack
        return [i for i, (left, right) in enumerate(self.spans) if start < right and left < end]


def rejoin_words(rows: list[FileRow]) -> None:
    """Make one cell of "New York", if wider gaps cut the rows of data into as many cells.

    A row may have fewer, where a value is missing.
    """
    data = [row for row in rows if len(row.cells) > 1 and is_value(row.cells[-1])]
    if len({len(row.cells) for row in data}) < 2 or any('"' in row.line for row in data):
        return
    phrases = [PHRASE.findall(row.line) for row in data]
    counts = Counter(map(len, phrases))
    length = max(counts, key=lambda n: (counts[n], n))
    count = sum(counts[n] for n in range(2, length + 1))
    for row, cells in zip(data, phrases, strict=True):
        # "1.5 2.5" is two cells that happen to be close.
        worded = all(" " not in cell or not is_value(cell.split()[0]) for cell in cells)
        if 1 < len(cells) <= length and count > 0.8 * len(data) and worded:
            row.cells[:] = cells


def _regrouped(words: list[CellValue], length: int) -> list[CellValue]:
    """Names in which "Load (kN)" arrived as two words, or which follow a label such as "Data:"."""
    if any(map(is_value, words)):
        return words
    names: list[str] = []
    for word in map(as_text, words):
        depth = sum(map(names[-1].count, "([")) - sum(map(names[-1].count, ")]")) if names else 0
        if names and (depth > 0 or word.startswith(("(", "["))):
            names[-1] += " " + word
        else:
            names.append(word)
    return list(names[1:] if len(names) > length and names[0].endswith(":") else names)
