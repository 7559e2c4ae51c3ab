"""The plain middle of a long text file, which pandas parses without a Python loop.

Lines near either end, and any line that may be more than data, go the same way as a short file's.
"""

import contextlib
import io
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.parsing.cell_kinds import MISSING, Kind
from polyteach.data.reader.structure.extras import TOTAL_WORDS

EDGE = 500  # lines at each end
ISO = re.compile(rb"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?")
# From 3.1 on pandas always rounds correctly, and warns of this argument.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class Bulk:
    content: bytes
    rows: np.ndarray  # the number of each line in the file
    width: int
    separator: str

    def read(self, kinds: dict[int, Kind], decimal: str | None) -> dict[int, np.ndarray]:
        """The columns that `kinds` lists: floats or dates if every cell is plainly so, else text.

        With no `decimal` mark, only whole numbers are plain.
        """
        # Dates are read as bytes, which spares a million Python strings.
        dtypes = {i: {"number": None, "date": "S64"}.get(k, "O") for i, k in kinds.items()}
        columns = self._parse({i: d for i, d in dtypes.items() if i < self.width}, decimal)
        unparsed = [i for i, c in columns.items() if not dtypes[i] and c.dtype.kind not in "iuf"]
        columns |= self._parse(dict.fromkeys(unparsed, "O"), decimal)
        for i, cells in columns.items():
            if dtypes[i] == "S64":
                columns[i] = _dates_or_text(cells.astype("S64", copy=False))
            elif cells.dtype == object:
                columns[i] = np.fromiter(map(str.strip, cells.tolist()), object, len(cells))
            else:
                columns[i] = cells.astype(float, copy=False)
        return columns

    def numbers(self, columns: list[int], decimal: str | None) -> dict[int, np.ndarray]:
        """These columns' plain numbers, with NaN for any other cell."""
        parsed = self._parse({i: None for i in columns if i < self.width}, decimal or ".")
        return {i: pd.to_numeric(c, errors="coerce").astype(float) for i, c in parsed.items()}

    def without(self, numbers: Iterable[int]) -> "Bulk":
        """The same, less the lines with these numbers."""
        kept = ~np.isin(self.rows, list(numbers))
        if kept.all():
            return self
        lines = itertools.compress(filter(None, self.content.split(b"\n")), kept)
        return replace(self, content=b"\n".join(lines), rows=self.rows[kept])

    def _parse(self, dtypes: dict[int, str | None], decimal: str | None) -> dict[int, np.ndarray]:
        if not dtypes:
            return {}
        missing, numeric = list(MISSING), [i for i, dtype in dtypes.items() if not dtype]
        # No `thousands`: with it, pandas does not round correctly.
        frame = pd.read_csv(
            io.BytesIO(self.content),
            sep=r"\s+" if self.separator == " " else self.separator,
            header=None,
            usecols=list(dtypes),
            dtype={i: dtype for i, dtype in dtypes.items() if dtype},
            decimal=decimal or "\1",
            # pandas is slow to prepare a list for each column.
            na_values=missing if len(numeric) == len(dtypes) else dict.fromkeys(numeric, missing),
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,  # or a column's type is guessed piece by piece, with a warning
            **EXACT,
        )
        if len(frame) != len(self.rows):
            raise PolyteachError('Its quotation marks (") do not pair up. Remove the stray ones.')
        return {i: column.to_numpy() for i, column in frame.items()}


def _dates_or_text(cells: np.ndarray) -> np.ndarray:
    """Dates if all the cells that are filled have one ISO 8601 shape."""
    filled = cells != b""
    first = cells[filled.argmax()]
    if ISO.fullmatch(first):
        letters = cells.view(np.uint8).reshape(len(cells), -1)[filled, : len(first) + 1]
        digits = letters - ord("0") < 10
        if np.where(digits[0], digits, letters == letters[0]).all():
            with contextlib.suppress(ValueError):  # 30 February is named with its row later
                return cells.astype(f"S{len(first.rstrip(b'Z'))}").astype("datetime64[us]")
    return np.array([cell.decode(errors="replace").strip() for cell in cells.tolist()], object)


def set_aside(text: str, separator: str, head: int) -> tuple[list[int], list[str], Bulk | None]:
    """The lines that need a closer look with their numbers, and the bulk of the others."""
    content = (text if text.endswith("\n") else text + "\n").encode()
    octets = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(octets == ord("\n")) + 1
    starts = np.concatenate([[0], ends[:-1]])
    widths, whole = _measure(content, separator, head)
    whole[:head] = whole[-EDGE:] = True  # lines to be looked at even if they are empty

    odd = whole | (np.minimum.reduceat(octets - ord("0"), starts) > 9)  # or has no digit
    odd[np.searchsorted(ends, _remarks(content), side="right")] = True
    width = int(np.bincount(widths[~odd], minlength=1).argmax())
    odd |= widths != width

    special = np.flatnonzero(odd & (whole | (ends - starts > 1)))
    lines = [content[starts[i] : ends[i] - 1].decode() for i in special]
    if odd.all():
        return (special + 1).tolist(), lines, None
    # Empty lines may stay among the plain ones, as pandas skips them.
    view = memoryview(content)
    runs = zip([0, *ends[special]], [*starts[special], len(content)], strict=True)
    plain = b"".join(view[start:end] for start, end in runs)
    return (special + 1).tolist(), lines, Bulk(plain, np.flatnonzero(~odd) + 1, width, separator)


def _measure(content: bytes, separator: str, head: int) -> tuple[np.ndarray, np.ndarray]:
    """Each line's number of cells, and whether it holds part of a cell that spans lines."""
    if separator == " ":
        octets = np.frombuffer(content, np.uint8)
        gaps = octets <= ord(" ")
        cuts = gaps & ~np.roll(gaps, 1)  # one after each cell
    else:  # what is in the cells does not matter, and is most of the file
        others = bytes(set(range(256)) - set(f'{separator}"\n'.encode()))
        octets = np.frombuffer(content.translate(None, others), np.uint8)
        cuts = octets != ord('"')
    starts = np.append(0, np.flatnonzero(octets[:-1] == ord("\n")) + 1)
    wrapped = np.zeros(len(starts), bool)
    quoted = octets == ord('"')
    quoted[: starts[head]] = False  # those of a title need not pair up
    if quoted.any():
        np.logical_xor.accumulate(quoted, out=quoted)
        cuts &= ~quoted
        wrapped[1:] = quoted[starts[1:] - 1]
        wrapped |= np.roll(wrapped, -1)
    # In blocks, since numpy first widens all that it is about to add up.
    bounds = np.append(starts, len(octets))
    blocks = (bounds[i : i + 10_001] for i in range(0, len(starts), 10_000))
    widths = [np.add.reduceat(cuts[b[0] : b[-1]], b[:-1] - b[0], dtype=np.int32) for b in blocks]
    return np.concatenate(widths), wrapped


def _remarks(content: bytes) -> list[int]:
    """Where a comment or a total may be. Searches that start with fixed letters are far quicker."""
    lower = content.lower()
    return [
        match.start()
        for pattern in map(str.encode, (r"#(?!n/a|div/0!|value!)", "//", *TOTAL_WORDS))
        if pattern[:1] in lower and pattern[1:2].strip(b"(") in lower
        for match in re.finditer(pattern + rb"(?![a-z])" * pattern[:1].isalpha(), lower)
    ]
