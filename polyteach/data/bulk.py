"""The plain middle of a long text file, which pandas parses without a Python loop.

Lines near either end, and any line that may be more than data, go the same way as a short file's.
"""

import io
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polyteach.data.cells import MISSING
from polyteach.data.extras import TOTAL_STEMS

EDGE = 500  # lines at each end
# From 3.1 on pandas always rounds correctly, and warns of this argument.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class Bulk:
    content: bytes
    rows: np.ndarray  # the number of each line in the file
    width: int
    separator: str

    def read(self, columns: list[int], numeric: set[int], decimal: str) -> dict[int, np.ndarray]:
        """Floats for the `numeric` columns that hold only plain numbers, and text for the rest."""
        columns = [i for i in columns if i < self.width]
        if not columns:
            return {}
        # No `thousands`: with it, pandas does not round correctly.
        frame = pd.read_csv(
            io.BytesIO(self.content),
            sep=r"\s+" if self.separator == " " else self.separator,
            header=None,
            usecols=columns,
            dtype={i: object for i in columns if i not in numeric},
            decimal=decimal,
            na_values={i: list(MISSING) for i in numeric},
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
            **EXACT,
        )
        return {
            i: column.to_numpy(float)
            if column.dtype.kind in "iuf"
            else np.array([str(cell).strip() for cell in column.to_numpy(object)], dtype=object)
            for i, column in frame.items()
        }


def set_aside(text: str, separator: str, head: int) -> tuple[list[int], list[str], Bulk] | None:
    """The lines that need a closer look with their numbers, and the bulk of the others.

    None if there is no such bulk, as when quoted cells span lines.
    """
    content = (text if text.endswith("\n") else text + "\n").encode()
    octets = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(octets == ord("\n")) + 1
    starts = np.concatenate([[0], ends[:-1]])

    if separator == " ":
        gaps = octets <= ord(" ")
        cuts = gaps & ~np.roll(gaps, 1)  # one after each cell
    else:
        cuts = (octets == ord(separator)) | (octets == ord("\n"))
    if content.find(b'"', starts[head], starts[-EDGE]) >= 0:
        quoted = octets == ord('"')
        quoted[: starts[head]] = False
        np.logical_xor.accumulate(quoted, out=quoted)
        if quoted[ends[head:-EDGE] - 1].any():
            return None
        cuts &= ~quoted
    widths = np.add.reduceat(cuts, starts, dtype=np.uint16)
    width = int(np.bincount(widths).argmax())

    odd = (widths != width) | ~np.logical_or.reduceat(octets - ord("0") < 10, starts)
    odd[:head] = odd[-EDGE:] = True
    odd[np.searchsorted(ends, _remarks(content), side="right")] = True
    if (odd.mean() > 0.5 and len(odd) > 10 * EDGE) or odd.all():
        return None

    special = np.flatnonzero(odd)
    lines = [content[starts[i] : ends[i] - 1].decode() for i in special]
    view = memoryview(content)
    runs = zip(ends[special[:-1]].tolist(), starts[special[1:]].tolist(), strict=True)
    plain = b"".join(view[start:end] for start, end in runs)
    return (special + 1).tolist(), lines, Bulk(plain, np.flatnonzero(~odd) + 1, width, separator)


def _remarks(content: bytes) -> list[int]:
    """Where a comment or a total may be. Searching for a fixed word is far quicker than a regex."""
    lower = content.lower()
    return [
        match.start()
        for word in map(str.encode, ("#", "//", *TOTAL_STEMS))
        if word[:1] in lower
        for match in re.finditer(word, lower)
    ]
