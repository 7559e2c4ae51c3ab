"""How well each row's label fits among the others, which says how likely it is to be data."""

import re
from collections import Counter
from enum import IntEnum
from itertools import pairwise

from polyteach.data.reader.parsing.cell_kinds import FileRow, as_text, first_filled, kinds_of
from polyteach.data.reader.structure.value_columns import ValueColumns

AVERAGE = re.compile(
    r"(?:average|avg|mean|median|mittelwert|moyenne|promedio|st(?:andar)?d\.? ?dev\w*)\W*",
    re.IGNORECASE,
)
# These could be labels of real rows (Max, SD), so they count only where a label cannot be.
STATISTIC = re.compile(r"(?:min(?:imum)?|max(?:imum)?|count|n|sd|std|sem?|variance|σ|Σ)\W*", re.I)
DIGITS = re.compile(r"\d+")


class LabelFit(IntEnum):
    ABSENT = 0  # the row has only values, like all the others
    FITS = 1  # B9 after B1 … B8, or the name of a group
    FREE = 2  # one name among others, such as a country's
    ODD = 3  # breaks the pattern, is empty, or stands in a column of values


def names_statistic(row: FileRow) -> bool:
    label = as_text(first_filled(row.cells))
    return bool(AVERAGE.fullmatch(label) or STATISTIC.fullmatch(label))


def label_fits(rows: list[FileRow], columns: ValueColumns) -> list[LabelFit]:
    """For each row, the oddest of its cells."""
    fits, first = [LabelFit.ABSENT] * len(rows), columns.places[0]
    for i, cells in enumerate(columns.down(rows)):
        if i in columns.places:  # where a summary would have its label, or nothing
            odd = ("text", "missing") if i == first else ("text",)
            if set(kinds := kinds_of(cells)).isdisjoint(odd):
                continue
            column = [LabelFit.ODD if kind in odd else LabelFit.ABSENT for kind in kinds]
        else:
            column = _in_column(list(map(as_text, cells)))
            if i > first:  # a remark such as "repeated" is common on a row of data
                pairs = zip(column, cells, strict=True)
                column = [min(fit, LabelFit.FREE) if cell != "" else fit for fit, cell in pairs]
        fits = list(map(max, fits, column))
    return fits


def _in_column(labels: list[str]) -> list[LabelFit]:
    counts = Counter(labels)
    if 2 * counts[""] >= len(labels):  # remarks, or labels for the summaries alone
        return [LabelFit.ODD if label else LabelFit.ABSENT for label in labels]
    shapes = [DIGITS.sub("9", label) for label in labels]
    shape_counts = Counter(shapes)
    usual, count = shape_counts.most_common(1)[0]
    numbered = sum(count for shape, count in shape_counts.items() if "9" in shape)
    if 2 * numbered >= len(labels) or ("9" in usual and count > 2):
        groups = {label for label, below in pairwise(labels) if label == below != ""}  # Control
        fitting = [
            label in groups or ("9" in shape and shape_counts[shape] > 1)
            for label, shape in zip(labels, shapes, strict=True)
        ]
    elif 2 * sum(count for count in counts.values() if count > 1) > len(labels):
        fitting = [label != "" and counts[label] > 1 for label in labels]
    else:
        return [LabelFit.FREE if label else LabelFit.ODD for label in labels]
    return [LabelFit.FITS if fits else LabelFit.ODD for fits in fitting]
