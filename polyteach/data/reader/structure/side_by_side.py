"""Two tables side by side, of which the left one ends first."""

from dataclasses import replace

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.data.reader.parsing.cell_kinds import is_value
from polyteach.data.reader.structure.row_arithmetic import RowArithmetic


def check_beside_summary(table: RowArithmetic, summaries: set[int]) -> None:
    """Refuse to leave out a summary whose row goes on with data, beyond an empty column."""
    at = next((at for at, row in enumerate(table.rows) if row.number in summaries), 0)
    if at < 2 or table.bulk or not table.columns.places:
        return
    columns, row = table.columns.down(table.rows[: at + 1]), table.rows[at]
    gaps = [i for i, cells in enumerate(columns) if set(cells) == {""}]
    gaps = [i for i in gaps if table.columns.places[0] < i < table.columns.places[-1]]
    right = [i for i in table.columns.places if gaps and i > gaps[0]]
    if len(right) < 2 or not all(is_value(columns[i][at]) for i in right):
        return
    above = np.arange(len(table.rows)) < at
    each = (replace(table, columns=replace(table.columns, places=[i])) for i in right)
    if not any(column.chances(at, above) for column in each):
        raise PolyteachError(
            f"Row {row.number} is a summary on the left, but seems to hold data on the right. "
            "Remove the summary, or save the two tables apart."
        )
