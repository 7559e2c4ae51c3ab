"""Reading a file: `read_table`, told nothing. pandas, told the layout, is there for scale."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import polyteach as pt
from benchmarks.harness import Row, in_turn
from polyteach.data.reader.filetypes.bulk import (
    EXACT,
)  # float_precision="round_trip", where pandas needs it

ROWS, SHEET_ROWS = 10**6, 20_000
WIDE_ROWS, WIDE_COLUMNS = 3_000, 320


def compare(
    work: str, path: Path, peer: str, read: Callable, y: np.ndarray, limit: float | None = None
) -> Row:
    def theirs() -> pd.DataFrame:
        with path.open("rb") as file:  # given a path, pandas would start threads
            return read(file)

    assert np.array_equal(pt.read_table(path)["y"], y) and np.array_equal(theirs()["y"], y)
    time, peer_time = in_turn(lambda: pt.read_table(path), theirs)
    return Row(work, time, peer, peer_time, limit=limit)


def run() -> Iterator[Row]:
    x, y = np.random.default_rng(0).normal(size=(2, ROWS))
    numbers = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x.tolist(), y.tolist(), strict=True))
    minutes = np.datetime_as_string(np.datetime64("2020-01-01T00:00:00") + 60 * np.arange(ROWS))
    dated = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(minutes, y.tolist(), strict=True))
    clock = [stamp[11:] for stamp in np.datetime_as_string(np.arange(ROWS).astype("M8[ms]"))]
    timed = "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(clock, y.tolist(), strict=True))
    files = {
        "plain CSV": (numbers, {}),
        "semicolons and decimal commas": (
            numbers.replace(",", ";").replace(".", ","),
            {"sep": ";", "decimal": ","},
        ),
        "a title and a totals row": (
            f"Trial 7\n\n{numbers}Total,{y.sum()}\n",
            {"skiprows": 2, "nrows": ROWS},
        ),
        "ISO dates": (dated, {"parse_dates": ["x"], "date_format": "ISO8601"}),
        "times of day, which pandas leaves as text": (timed, {}),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (text, layout) in files.items():
            path.write_text(text)
            read = partial(pd.read_csv, **layout, **EXACT)
            yield compare(f"10⁶ rows, {name}", path, "pandas.read_csv", read, y, limit=1.0)

        wide = np.random.default_rng(1).normal(size=(WIDE_ROWS, WIDE_COLUMNS)).round(5)
        pd.DataFrame(wide).add_prefix("x").rename(columns={"x0": "y"}).to_csv(path, index=False)
        work, read = f"{WIDE_ROWS:,} rows of {WIDE_COLUMNS} columns", partial(pd.read_csv, **EXACT)
        yield compare(work, path, "pandas.read_csv", read, wide[:, 0], limit=1.0)

        path, short = Path(folder, "table.xlsx"), y[:SHEET_ROWS].round(8)
        pd.DataFrame({"x": x[:SHEET_ROWS], "y": short}).to_excel(path, index=False)
        for engine in ("openpyxl", "calamine"):
            read = partial(pd.read_excel, engine=engine)
            yield compare("20,000 rows, xlsx", path, f"pandas.read_excel, {engine}", read, short)
