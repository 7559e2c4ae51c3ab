"""Numbers with no grouping, unit or flag, which most cells are, dealt with many at a time.

The rules for other cells are slow, and a table may have a thousand columns.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from polyteach.data.reader.parsing.numerals import MASK, read_number


def not_plain(cells: Sequence[str | float], marks: str = ".,") -> list[int]:
    """The positions of the cells that are not plain numbers with one of these decimal marks.

    >>> not_plain(["1.5", "", 2.0, "3 kg", "-4e3", "0,5"], ".")
    [1, 3, 5]
    """
    if (types := set(map(type, cells))) <= {float}:  # from a workbook
        return []
    texts = [cell if isinstance(cell, str) else "9" for cell in cells] if float in types else cells
    shapes = "\0".join(texts).encode().translate(MASK).split(b"\0")  # type: ignore[arg-type]
    others = {shape for shape in set(shapes) if not _is_plain(shape, marks)}
    return [i for i, shape in enumerate(shapes) if shape in others] if others else []


@lru_cache(maxsize=5_000)
def _is_plain(shape: bytes, marks: str) -> bool:
    fraction = f"(?:9*[{marks}])?" if marks else ""
    return len(shape) < 300 and bool(
        re.fullmatch(f"[-+]?{fraction}9+(?:[eE][-+]?9+)?", shape.decode())
    )


def read_numbers(cells: Sequence[str | float], mark: str | None) -> np.ndarray:
    """Each cell's number, or NaN. `mark` settles a doubtful spelling."""
    plain = list(cells)
    for i in not_plain(cells, mark or "."):
        plain[i] = read_number(str(cells[i]), mark)[0]
    if mark == ",":
        plain = [cell.replace(",", ".") if isinstance(cell, str) else cell for cell in plain]
    return np.fromiter(map(float, plain), float, len(plain))
