"""An explorer that fits every state afresh can afford only so many rows."""

import numpy as np

from polyteach.core.observations import Data

MOST_ROWS = 5000


def few_enough(rows: Data) -> tuple[Data, str]:
    """The rows, or a random sample that keeps the ends of x; and a sentence that says so."""
    if rows.n <= MOST_ROWS:
        return rows, ""
    ends = np.append(rows.x.argmin(axis=0), rows.x.argmax(axis=0))
    drawn = np.random.default_rng(0).choice(rows.n, MOST_ROWS, replace=False)
    chosen = np.append(ends, drawn[~np.isin(drawn, ends)])[:MOST_ROWS]
    note = f" Fitted to a random {MOST_ROWS:,} of the {rows.n:,} rows."
    return rows.take(np.sort(chosen)), note
