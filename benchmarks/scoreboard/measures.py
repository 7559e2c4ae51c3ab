"""Score one method's answers against the truth, and say which targets they miss."""

import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.scoreboard.kinds import Case, Kind

REGIONS = ["low", "middle", "high"]
CALIBRATION = [f"{region} x" for region in REGIONS]


@dataclass(frozen=True)
class Answer:
    """What a method says of a case. What it does not offer is None."""

    lower: np.ndarray  # of the 95% prediction interval at each new row
    upper: np.ndarray
    related: bool
    turns: int | None = None
    set_aside: tuple[int, ...] = ()
    calibrated: np.ndarray | None = None  # whether each of the first readings' intervals held x


Method = Callable[[Case], Answer | None]  # None is a refusal


def interval_score(lower: np.ndarray, upper: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Gneiting and Raftery's score of 95% intervals: the width, and 40 times any miss."""
    return np.mean(
        upper - lower + 40 * (np.maximum(lower - y, 0) + np.maximum(y - upper, 0)), axis=0
    )


def trial(kind: Kind, case: Case, answer: Answer | None) -> dict[str, float]:
    """The measures of one table."""
    if answer is None:
        return {"refused": 1.0}
    found, y = {"refused": 0.0}, case.readings
    if kind.intervals:
        held = np.mean((answer.lower <= y) & (y <= answer.upper), axis=0)
        found |= dict(zip(REGIONS, held.reshape(3, -1).mean(axis=1), strict=True))
        if len(y) > 1:
            best = interval_score(*np.quantile(y, [0.025, 0.975], axis=0), y)
            found["score"] = np.mean(interval_score(answer.lower, answer.upper, y) / best)
        if answer.calibrated is not None:
            found |= dict(
                zip(CALIBRATION, answer.calibrated.reshape(3, -1).mean(axis=1), strict=True)
            )
    if kind.turns is None:
        found["related"] = answer.related
    else:
        found["trend missed"] = not answer.related
    if answer.turns is not None:
        found["false turn"] = answer.turns > (kind.turns or 0)
        if kind.turns:
            plain = case.plain_turns
            found["turn missed"] = answer.turns < (kind.turns if plain is None else plain)
    if case.typos:
        found["typo missed"] = answer.set_aside != case.typos
    elif kind.normal:
        found["set aside"] = bool(answer.set_aside)
    return found


def trials(kind: Kind, rows: int, method: Method, seeds: range) -> pd.DataFrame:
    """A row of measures for each seed. Every method sees the same tables."""
    found = []
    for seed in seeds:
        case = kind.make(rows, np.random.default_rng([zlib.crc32(kind.name.encode()), rows, seed]))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found.append(trial(kind, case, method(case)))
    return pd.DataFrame(found, index=seeds, dtype=float)


def misses(kind: Kind, rows: int, means: pd.Series, margins: pd.Series | None = None) -> list[str]:
    """The measures that miss their targets, by more than any `margins`."""
    margins = 0 * means if margins is None else margins
    plain = kind.degree is not None
    least = dict.fromkeys(REGIONS + CALIBRATION, 0.93 if plain else 0.90)
    most = dict.fromkeys(["false turn", "turn missed", "trend missed", "typo missed"], 0.05)
    most |= {
        "score": 1.2 if plain else 2.0,
        "related": kind.most_related if rows >= kind.from_rows else 1.0,
        "set aside": 0.01,
    }
    return [
        name
        for name, value in means.items()
        if max(least.get(name, -np.inf) - value, value - most.get(name, np.inf)) > margins[name]
    ]
