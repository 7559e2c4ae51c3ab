"""Rows that close each group with a statistic of it, in a table of any length.

One such row could be a coincidence. The same statistic after most groups cannot.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from polyteach.data.reader.parsing.cell_kinds import as_text
from polyteach.data.reader.structure.extras import TOTAL
from polyteach.data.reader.structure.row_arithmetic import RowArithmetic
from polyteach.data.reader.structure.row_labels import AVERAGE, STATISTIC

TAIL = 400  # rows at the end that show whether the whole table is worth a search
OF_GROUPS, OF_ONE_ROW = ("sum", "mean", "std", "var", "sem", "count"), ("median", "min", "max")
NEARLY_ALL = 0.8
IF_WORDED, OTHERWISE = 0.05, 1e-6  # the greatest chance of a coincidence


def find_subtotals(table: RowArithmetic) -> set[int]:
    """The numbers of those rows, which may be in the bulk of a long file."""
    found: set[int] = set()
    places = table.columns.places
    for i in {*range(table.columns.length)} - {*places} | {0} if places else ():
        tail = np.array([as_text(row.cells[i]) for row in table.rows[-TAIL:] if row.cells[i:]])
        for mark, limit in ((_worded, IF_WORDED), (_never_in_a_run, OTHERWISE)):
            # A plain total is found without this search.
            if not all(map(TOTAL.fullmatch, tail[mark(tail)])):
                numbers, labels, values = table.in_order(i)
                for rows, equal in _closing_rows(mark(labels), values, limit):
                    # One that is labelled as a summary goes even if its figures are out of date.
                    found.update(numbers[rows if mark is _worded else rows[equal]].tolist())
    return found


def _worded(labels: np.ndarray) -> np.ndarray:
    """Labels such as Mean, "North Total" and "Sum of North"."""

    def names_one(label: str) -> bool:
        words = label.split()
        parts = [label, *words[:1], *words[-1:]]
        return any(word.fullmatch(part) for word in (TOTAL, AVERAGE, STATISTIC) for part in parts)

    codes, distinct = pd.factorize(labels)
    return np.array(list(map(names_one, distinct)), bool)[codes]


def _never_in_a_run(labels: np.ndarray) -> np.ndarray:
    """Where the rows are sorted by a label, those that belong to no group, in any language."""
    codes = pd.factorize(labels)[0]
    repeats = np.flatnonzero(codes[1:] == codes[:-1])
    grouped = np.isin(codes, codes[repeats])
    is_sorted = 0 < NEARLY_ALL * grouped.sum() <= len(np.union1d(repeats, repeats + 1))
    return ~grouped & is_sorted


def _closing_rows(
    marked: np.ndarray, values: np.ndarray, limit: float
) -> Iterator[tuple[np.ndarray, ...]]:
    """The first marked rows after the groups, then the second, while they prove to be statistics.

    With each set of rows comes a mask of those that equal the statistic.
    """
    group = np.cumsum(~marked & np.append(True, marked[:-1])) - 1
    after = np.flatnonzero(marked & (group >= 0))
    depth = np.arange(len(after)) - np.searchsorted(group[after], group[after])
    for place in range(len(OF_GROUPS + OF_ONE_ROW)):
        if len(rows := after[depth == place]) < 2:
            return
        members = ~marked & np.isin(group, group[rows])
        owners = np.searchsorted(group[rows], group[members])
        # A replicate often equals its group's least or greatest, so those cannot come first.
        names = OF_GROUPS + OF_ONE_ROW * (place > 0)
        if (equal := _proven(values[rows], values[members], owners, names, limit)) is None:
            return
        yield rows, equal


@np.errstate(all="ignore")
def _proven(
    shown: np.ndarray, members: np.ndarray, owners: np.ndarray, names: tuple[str, ...], limit: float
) -> np.ndarray | None:
    """Which rows equal one of these statistics of their members, if too many do for chance."""
    groups, step = pd.DataFrame(members).groupby(owners), _last_digit(shown)
    # Counts and the levels of a design coincide far more often than their digits suggest.
    repeats = pd.DataFrame(members == shown[owners]).groupby(owners).mean().to_numpy()
    by_digits = step / (groups.max() - groups.min()).to_numpy()
    chance = np.fmin(np.maximum(by_digits, repeats), 1).prod(axis=1).mean()
    for name in names:
        # The members may have been rounded after the statistic was worked out.
        slack = np.where(step < 1, groups.count() ** 0.5, 1) if name == "sum" else 1
        errors = abs(shown - groups.agg(name).to_numpy(float))
        equal = np.isfinite(errors).any(axis=1) & ~(errors > 0.51 * slack * step).any(axis=1)
        by_chance = scipy.special.bdtrc(equal.sum() - 1, len(equal), chance)
        if equal.mean() > 0.5 and by_chance < limit:
            return equal
    return None


def _last_digit(values: np.ndarray) -> np.ndarray:
    """The size of the last digit that each value shows.

    >>> _last_digit(np.array([120, 2.5, 0.125]))
    array([1.   , 0.1  , 0.001])
    """
    step = np.where(np.isfinite(values), 1e-9 * abs(values), np.nan)
    for decimals in range(12, -1, -1):
        ends_here = np.round(values, decimals) == values
        step = np.where(ends_here, np.maximum(step, 10.0**-decimals), step)
    return step
