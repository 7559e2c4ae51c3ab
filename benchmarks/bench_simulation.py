"""Conditioning, bias and variance, and interval coverage."""

from collections.abc import Iterator

import numpy as np
import statsmodels.api as sm

import polyteach as pt
from benchmarks.harness import Row, in_turn

X, GRID, RUNS = np.linspace(0, 1, 30), np.linspace(0, 1, 201), 2000


def bend(x: np.ndarray) -> np.ndarray:
    return x + x**2


def samples() -> np.ndarray:
    return bend(X) + 0.3 * np.random.default_rng(0).standard_normal((RUNS, len(X)))


def variance_by_polyfit() -> list[float]:
    """polyfit at its best, with every sample in one call."""
    y = samples().T
    return [(np.vander(GRID, d + 1) @ np.polyfit(X, y, d)).var(axis=1).mean() for d in range(13)]


def coverage_by_statsmodels() -> float:
    held, designs = [], [np.vander(2 * X - 1, p) for p in range(1, 10)]
    for y in samples():
        best = min((sm.OLS(y, design).fit() for design in designs), key=lambda fit: fit.bic)
        lower, upper = best.get_prediction(np.vander(2 * GRID - 1, len(best.params))).conf_int().T
        held.append((lower <= bend(GRID)) & (bend(GRID) <= upper))
    return float(np.mean(held))


def run() -> Iterator[Row]:
    x = np.random.default_rng(0).uniform(0, 1, 10**6)
    works = {
        ("Condition numbers, 10⁶ rows, degree 10", "numpy.linalg.cond, raw powers only"): (
            lambda: pt.conditioning(x, 10).table.condition["raw"],
            lambda: np.linalg.cond(np.vander(x, 11)),
        ),
        ("Simulated variance, 13 degrees × 2,000 samples", "numpy.polyfit on all samples"): (
            lambda: pt.bias_variance(bend, X).simulated.variance,
            variance_by_polyfit,
        ),
        ("Coverage after BIC, 2,000 samples", "a statsmodels loop"): (
            lambda: pt.coverage(bend, X, degree="bic").confidence,
            coverage_by_statsmodels,
        ),
    }
    for (work, peer), (ours, theirs) in works.items():
        assert np.allclose(ours(), theirs(), rtol=1e-5)
        time, peer_time = in_turn(ours, theirs)
        yield Row(work, time, peer, peer_time, ratio=2)
