"""Fitting"""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.polynomial.polynomial import polyvander
from sklearn.preprocessing import PolynomialFeatures

import polyteach as pt
from benchmarks.harness import Row, in_turn

rng = np.random.default_rng(0)
N = 1_000_000


def run():
    uniform = rng.uniform(-1, 1, N)
    yield beside_polyfit("10⁶ rows, degree 10, coefficients and standard errors", uniform, ratio=8)
    yield extra_memory(uniform)
    yield beside_polyfit("The same, weighted", uniform, weights=rng.uniform(0.5, 2, N))
    yield beside_polyfit("The same, bell-shaped x", rng.normal(0, 0.3, N))
    yield beside_polyfit("The same, x in clusters", 0.05 * uniform + rng.integers(-1, 2, N))
    yield beside_polyfit("The same, noise 10⁻⁹ of y", uniform, noise=1e-9)
    yield beside_polyfit("10⁵ rows, degree 20", uniform[: N // 10], degree=20)
    yield dates()
    yield surface(100_000, predictors=5, degree=3)
    yield from small()
    yield first_fit()


def coefficients(x, y, degree, weights=None):
    fit = pt.fit(x, y, degree, weights=weights)
    return fit.coef, fit.stderr


def beside_polyfit(work, x, degree=10, weights=None, noise=0.1, ratio=2):
    y = 1 + x - x**3 + rng.normal(0, noise, len(x))

    def peer():
        return np.polyfit(x, y, degree, w=None if weights is None else np.sqrt(weights), cov=True)

    ours = coefficients(x, y, degree, weights)
    assert (np.abs(ours[0] - peer()[0][::-1]) < 0.1 * ours[1]).all()
    time, theirs = in_turn(lambda: coefficients(x, y, degree, weights), peer, 9)
    return Row(work, time, "`numpy.polyfit`", theirs, ratio)


def extra_memory(x):
    y = x + rng.normal(size=N)
    tracemalloc.start()
    coefficients(x, y, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Row("Its extra memory, over the input's", peak / (2 * x.nbytes), limit=3, unit="×")


def dates():
    when = pd.Series(pd.date_range("2020-01-01", periods=N, freq="min"))
    y = rng.normal(size=N)

    def peer():
        return np.polyfit((when - when.min()) / pd.Timedelta(days=1), y, 5, cov=True)

    assert np.allclose(coefficients(when, y, 5)[0], peer()[0][::-1], atol=0)
    time, theirs = in_turn(lambda: coefficients(when, y, 5), peer)
    return Row("10⁶ dates, degree 5", time, "`numpy.polyfit`", theirs, 2)


def surface(n, predictors, degree):
    x, y = rng.normal(size=(n, predictors)), rng.normal(size=n)

    def peer():
        result = sm.OLS(y, PolynomialFeatures(degree).fit_transform(x)).fit()
        return result.params, result.bse

    assert np.allclose(coefficients(x, y, degree), peer())
    work = f"{n:,} rows, degree {degree} in {predictors} predictors"
    time, theirs = in_turn(lambda: coefficients(x, y, degree), peer)
    return Row(work, time, "statsmodels", theirs, 2)


def small():
    x, new = rng.uniform(0, 10, 100), np.linspace(0, 10, 50)
    y = 3 + np.sin(x) + rng.normal(0, 0.2, 100)

    def ours():
        return pt.fit(x, y, 3).predict(new)

    def peer():
        return sm.OLS(y, polyvander(x, 3)).fit().predict(polyvander(new, 3))

    def peer_table():
        design = pd.DataFrame(polyvander(x, 3), columns=["1", "x", "x^2", "x^3"])
        result = sm.OLS(y, design).fit()
        return result.params, result.bse

    assert np.allclose(ours(), peer()) and np.allclose(coefficients(x, y, 3), peer_table())
    time, theirs = in_turn(ours, peer, 21, 99)
    yield Row("100 rows, fit and predict", time, "statsmodels", theirs, 1)
    time, theirs = in_turn(lambda: coefficients(x, y, 3), peer_table, 21, 99)
    work = "100 rows, labelled coefficients and standard errors"
    yield Row(work, time, "statsmodels", theirs, 2)


def first_fit():
    data = "x = np.arange(100.); y = np.sin(x / 30)"
    ours = f"import numpy as np, polyteach as pt; {data}; print(pt.fit(x, y, 3).coef.iloc[3])"
    peer = f"import numpy as np, statsmodels.api as sm; {data}; "
    peer += "print(sm.OLS(y, np.vander(x, 4)).fit().params[0])"

    def start(code):
        return float(subprocess.check_output([sys.executable, "-c", code]))

    assert np.isclose(start(ours), start(peer), atol=0)
    time, theirs = in_turn(lambda: start(ours), lambda: start(peer))
    return Row("New process to first fit", time, "`statsmodels.api`", theirs, 2)
