"""How a benchmark is timed and written down."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One measurement, lower being better. It has a peer to beat, a limit to keep, or both."""

    work: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    ratio: float | None = None  # the least that theirs / ours should be
    limit: float | None = None  # the most that ours should be
    unit: str = "s"  # or "MB", or "×"

    @property
    def met(self) -> bool:
        fast_enough = self.ratio is None or (self.theirs or 0) / self.ours >= self.ratio
        return fast_enough and (self.limit is None or self.ours <= self.limit)

    def markdown(self) -> str:
        targets = [f"{self.ratio:g}×"] if self.ratio else []
        targets += [f"≤ {self._amount(self.limit)}"] if self.limit else []
        cells = [
            self.work,
            self._amount(self.ours),
            f"{self.peer}: {self._amount(self.theirs)}" if self.theirs else "",
            f"{self.theirs / self.ours:,.1f}×" if self.theirs else "",
            ", ".join(targets) + ("" if self.met else " **missed**"),
        ]
        return f"| {' | '.join(cells)} |"

    def _amount(self, value: float) -> str:
        if self.unit == "s" and value < 1:
            return f"{1000 * value:.3g} ms"
        return f"{value:,.0f} {self.unit}" if value >= 1000 else f"{value:.3g} {self.unit}"


def seconds(work: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> float:
    """The median time of `work`."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_turn(
    ours: Callable[[], object], theirs: Callable[[], object], rounds: int = 5, repeats: int = 1
) -> tuple[float, float]:
    """The median times of two sides that take turns, so that a busy spell slows both.

    Both have run already, in the check that they agree. A turn is `repeats` calls.
    """
    turns = [[seconds(side, repeats, False) for side in (ours, theirs)] for _ in range(rounds)]
    mine, others = map(statistics.median, zip(*turns, strict=True))
    return mine, others
