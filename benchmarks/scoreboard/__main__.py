"""`python -m benchmarks.scoreboard` prints the tables of docs/methods/choice.md."""

import argparse
import importlib
import re
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import pandas as pd

from benchmarks.scoreboard.kinds import KINDS
from benchmarks.scoreboard.measures import CALIBRATION, REGIONS, misses, trials
from benchmarks.scoreboard.methods import METHODS

importlib.import_module("benchmarks.scoreboard.further_kinds")  # which adds to KINDS

TABLES = {6: 10, 15: 50, 30: 40, 100: 20, 1000: 10}  # how many of each size: large ones vary less
PUBLISHED, TUNING = 30_000, 0  # the first seeds
FROM_ROWS = 15  # where the targets start
CLAIMS = ["related", "trend missed", "false turn", "turn missed", "set aside", "typo missed"]
RIVALS = ["report", "BIC polynomial", "spline"]
BY_NAME = {kind.name: kind for kind in KINDS}


def scored(job: tuple[str, str, int, range]) -> pd.DataFrame:
    method, name, rows, seeds = job
    return trials(BY_NAME[name], rows, METHODS[method], seeds).assign(
        method=method, kind=name, rows=rows
    )


def show(title: str, header: list[str], lines: list[list[object]]) -> None:
    print(f"### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    print(*(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n")


def written(name: str, value: float) -> str:
    if name == "score" and value >= 100:
        return "over 100"
    return "–" if pd.isna(value) else f"{value:.2f}" if name == "score" else f"{100 * value:.1f}%"


def print_tables(found: pd.DataFrame) -> None:
    found = found.reindex(
        columns=["method", "kind", "rows", "score", "refused", *REGIONS, *CALIBRATION, *CLAIMS]
    )
    # Too few tables of one size are calibrated to judge them apart, so that is done by kind.
    grouped = found.drop(columns=CALIBRATION).groupby(["method", "kind", "rows"], sort=False)
    cells, margins = grouped.mean(), 2 * grouped.sem().fillna(0)
    lines = []
    for (method, rows), part in cells.groupby(["method", "rows"], sort=False):
        if method not in RIVALS:
            continue
        part = part[part.refused < 1]
        met = sum(not misses(BY_NAME[kind], rows, means) for (_, kind, _), means in part.iterrows())
        near = sum(
            not misses(BY_NAME[key[1]], rows, means, margins.loc[key])
            for key, means in part.iterrows()
        )
        lowest = part[REGIONS].min(axis=1)
        shares = [lowest.mean(), lowest.min(), *part[CLAIMS[:5]].mean()]
        figures = [f"{100 * share:.1f}%" if pd.notna(share) else "–" for share in shares]
        meets = f"{met} ({near}) of {len(part)}" if rows >= FROM_ROWS else "–"
        lines.append(
            [method, rows, meets, *figures[:2], f"{part.score.median():.2f}", *figures[2:]]
        )
    header = ["Method", "Rows", "Kinds that meet all", "Coverage", "Worst kind", "Score"]
    show("Over all kinds", header + [name.capitalize() for name in CLAIMS[:5]], lines)

    pooled = found[found.rows >= FROM_ROWS].groupby(["kind", "method"], sort=False).mean()
    lines = []
    for kind in found.kind.unique():
        ours, line = pooled.loc[kind, "report"], [kind]
        for method in RIVALS:
            means = pooled.loc[kind, method]
            line.append(f"{written('', means[REGIONS].min())}, {written('score', means.score)}")
        lines.append([*line[:2], written("", ours[CALIBRATION].min()), *line[2:]])
    show(
        "Each kind, from 15 rows",
        ["Kind", "Report", "Its calibration", "BIC polynomial", "Spline"],
        lines,
    )

    missed: dict[str, list[str]] = {}
    for (kind, rows), means in cells.loc["report"].iterrows():
        if rows >= FROM_ROWS and (names := misses(BY_NAME[kind], rows, means)):
            clear = misses(BY_NAME[kind], rows, means, margins.loc["report", kind, rows])
            told = cells.loc["told", kind, rows]
            text = ", ".join(
                f"{name} {written(name, means[name])}"
                + "\\*" * (name in clear)
                + (f" (told: {written(name, told[name])})" if pd.notna(told[name]) else "")
                for name in names
            )
            missed.setdefault(kind, []).append(f"{rows:,} rows: {text}")
    show(
        "Where the report misses",
        ["Kind", "Measures"],
        [[k, "; ".join(v)] for k, v in missed.items()],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", default="", help="a pattern for the kinds' names")
    parser.add_argument("--times", type=float, default=1, help="this many times as many tables")
    parser.add_argument("--tuning", action="store_true", help="use the seeds kept for tuning")
    parser.add_argument("--jobs", type=int, default=2, help="how many processes")
    parser.add_argument("--csv", help="also write every table's measures to this file")
    given = parser.parse_args()
    first = TUNING if given.tuning else PUBLISHED
    jobs = [
        (method, name, rows, range(first, first + max(round(count * given.times), 1)))
        for method, (rows, count), name in product(METHODS, TABLES.items(), BY_NAME)
        if re.search(given.kinds, name)
    ]
    with ProcessPoolExecutor(given.jobs) as pool:
        results = pd.concat(pool.map(scored, jobs))
    if given.csv:
        results.to_csv(given.csv)
    print_tables(results)
