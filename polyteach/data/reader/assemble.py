"""The columns of a table, put together from its sorted rows and the bulk of a long file."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.filetypes.bulk import ISO, Bulk
from polyteach.data.reader.parsing.cell_kinds import Kind, kinds_of
from polyteach.data.reader.parsing.plain_numbers import not_plain
from polyteach.data.reader.parsing.raw_column import Conventions, RawColumn
from polyteach.data.reader.structure.ragged import ragged_row
from polyteach.data.reader.structure.table_parts import SAMPLE, TableParts


def assemble(
    parts: TableParts, bulk: Bulk | None, wanted: list[int], how: Conventions
) -> Iterator[RawColumn]:
    """Each of the `wanted` columns, with its rows in the file's order."""
    columns = np.array([row.cells for row in parts.data], object).T
    from_bulk = _read_bulk(parts, columns, bulk, wanted, how) if bulk else {}
    seen = np.array([row.number for row in parts.data])
    rows = np.insert(bulk.rows, np.searchsorted(bulk.rows, seen), seen) if bulk else seen
    is_seen = np.zeros(len(rows), bool)
    is_seen[np.searchsorted(rows, seen)] = True

    for i in wanted:
        cells = columns[i].copy()
        places = np.flatnonzero(is_seen)
        parsed = np.full(len(rows), np.nan)
        if (middle := from_bulk.get(i)) is None:  # only a workbook's cells can be floats
            floats = np.array([type(cell) is float for cell in cells.tolist()])
            parsed[places[floats]] = cells[floats]
            cells, places = cells[~floats], places[~floats]
        elif middle.dtype == object:
            texts = np.empty(len(rows), object)
            texts[is_seen], texts[~is_seen] = cells, middle
            cells, places = texts, np.arange(len(rows))
        else:
            parsed = np.full(len(rows), None, middle.dtype)
            parsed[~is_seen] = middle
        yield RawColumn(
            parts.names[i], parts.units.get(parts.names[i], ""), rows, parsed, cells, places
        )


def _read_bulk(
    parts: TableParts,
    seen: np.ndarray,
    bulk: Bulk,
    wanted: list[int],
    how: Conventions,
) -> dict[int, np.ndarray]:
    if bulk.rows[0] < parts.data[0].number:
        raise PolyteachError("No table starts near its top. Set the option header to its row.")
    # pandas may parse fractions only when the decimal mark is beyond doubt.
    mark = how.decimal or how.proven_decimal or ("." if how.separator == "," else None)
    beyond = range(len(parts.names), bulk.width)
    kinds: dict[int, Kind] = dict.fromkeys(beyond, "text")
    for i in wanted:
        held = kinds_of(cells := seen[i].tolist())
        sample = Counter(held[:SAMPLE])
        del sample["missing"]
        kinds[i] = max(sample, key=sample.__getitem__, default="number")
        others = (str(cells[at]) for at in not_plain(cells, mark or "") if held[at] == kinds[i])
        if not all(ISO.fullmatch(cell.encode()) for cell in others):
            kinds[i] = "text"  # all of it needs a closer look, so pandas need not try first
    parsed = bulk.read(kinds, mark)
    for i in beyond:
        if (filled := parsed[i] != "").any():
            row = bulk.rows[filled.argmax()]
            raise ragged_row(row, bulk.width, len(parts.names), parts.header_row)
    return parsed
