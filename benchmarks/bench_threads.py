"""Each analysis and its display with the default threads, over its time with one"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

import polyteach as pt
from benchmarks.harness import Row, in_turn, seconds

TURN = 0.05  # seconds. A turn repeats quick work for about this long


def analyses(n: int) -> dict[str, Callable[[], object]]:
    rng = np.random.default_rng(0)
    x, z, time = rng.gamma(6, 2, n), rng.uniform(0, 5, n), np.arange(n)
    y = (5 + x + 0.03 * x**2) * rng.lognormal(0, 0.05, n)
    xz, groups = np.c_[x, z], {"x": x, "group": rng.choice(list("abc"), n)}
    fit, yes = pt.fit(x, y, 2), rng.random(n) < 1 / (1 + np.exp(3 - x / 4))
    calls = [
        *(partial(f, x, y) for f in (pt.select_degree, pt.cross_validate, pt.magnitude_table)),
        *(partial(f, x, y) for f in (pt.backtest, pt.forecast_fan, pt.spline, pt.lowess)),
        *(partial(f, x, y, 5) for f in (pt.fit, pt.conditioning, pt.ridge, pt.curvature_penalty)),
        *(partial(f, x, y, 5) for f in (pt.compare_smoothers, pt.reach)),
        *(partial(f, xz, y, 4) for f in (pt.eliminate, pt.surface, pt.hidden_extrapolation)),
        *(partial(f, fit) for f in (pt.bias_variance, pt.coverage, pt.learning_curve)),
        *(partial(f, fit) for f in (pt.turning_points, pt.next_run, pt.detection_limits)),
        partial(pt.read_back, pt.fit(x[:1000], y[:1000], 2)),
        partial(pt.calibrate, fit, y[:20]),
        partial(pt.choose_model, x, y),
        partial(pt.regression_spline, x, y, count=8),
        partial(pt.difference_estimate, time, y),
        partial(pt.design, dict.fromkeys("abc", (0, 1)), 2, 20, criterion="I"),
        partial(pt.selection_study, runs=100, progress=False),
        partial(pt.runge),
    ]
    return {call.func.__name__: call for call in calls} | {
        "fit, with a power of the mean as noise": partial(pt.fit, x, y, 2, noise="power"),
        "fit, with AR(1) noise": partial(pt.fit, time, y, 2, noise="ar1"),
        "fit, logistic": partial(pt.fit, x, yes, 2, family="binomial"),
        "compare_groups": lambda: pt.fit(groups, y, 3).compare_groups(),
        "residual_tests": lambda: pt.fit(x, y, 3).residual_tests(),
    }


def slowdown(call: Callable[[], object], pools: ThreadpoolController, rounds: int) -> float:
    def default() -> str:
        return repr(call())  # which computes what a result leaves until it is shown

    def limited() -> str:
        with pools.limit(limits=1, user_api="blas"):
            return default()

    repeats = 1 + int(TURN / seconds(limited, 1))
    with_all, with_one = in_turn(default, limited, rounds, repeats)
    return with_all / with_one


def run() -> Iterator[Row]:
    for n in (300, 20_000):
        calls, pools = analyses(n), ThreadpoolController()
        # The worst of many timings is mostly luck, so the five worst are timed afresh for longer.
        suspects = sorted(calls, key=lambda name: slowdown(calls[name], pools, 5))[-5:]
        ratios = {name: slowdown(calls[name], pools, 25) for name in suspects}
        worst = max(ratios, key=ratios.__getitem__)
        work = f"{n:,} rows: the worst of {len(calls)}, `{worst}`"
        yield Row(work, ratios[worst], limit=1.2, unit="×")
