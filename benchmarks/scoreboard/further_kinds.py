"""Harder kinds: curves, designs and noise that the candidates have only roughly, or not at all."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.scoreboard.kinds import (
    DOUBLINGS,
    STANDARDS,
    between,
    case,
    counts,
    curve,
    equal,
    even,
    experiment,
    fanning,
    flat,
    following,
    grouped,
    kind,
    levels,
    line,
    lognormal,
    mistyped,
    new_places,
    positive,
    replicated,
    scattered,
    serial,
    with_equal_noise,
    years,
)


def fixed(f, least=0.005, most=0.05):
    return with_equal_noise(lambda rng: f, least, most)


def uptake(x):
    return 10 * (np.exp(-0.3 * x) - np.exp(-1.2 * x))


def quintic(x):
    return np.polynomial.legendre.legval(x / 5 - 1, [50, 25, 2, -2, 1, 0.8])


TENFOLD = levels(0.001, 0.01, 0.1, 1, 10, 100)

curve("arctangent", scattered, fixed(lambda x: np.arctan(2 * (x - 6))))
curve("two decays", even, fixed(lambda x: 5 * np.exp(-1.5 * x) + 3 * np.exp(-0.15 * x)))
curve("uptake and clearance", even, fixed(uptake, most=0.04), turns=1)
curve("two slopes", even, fixed(lambda x: x + 2.5 * np.maximum(x - 6, 0)))
curve("square root", even, fixed(np.sqrt))
curve("reciprocal", positive, fixed(lambda x: 2 + 10 / x))
curve("Lorentzian dip", even, fixed(lambda x: 9 - 5 / (1 + (x - 4.5) ** 2), 0.01), turns=1)
curve("plateau, scattered x", scattered, fixed(lambda x: np.tanh(x / 2), 0.03, 0.1))
curve("inhibition, tenfold", TENFOLD, fixed(lambda x: 100 / (1 + (x / 0.4) ** 0.7) ** 1.5))
curve("quintic", even, fixed(quintic, 0.001, 0.008), degree=5)
curve(
    "quadratic in years",
    years,
    lambda r, x: (lambda t: ((t - x[0]) / np.ptp(x) + 0.2) ** 2, equal(r, 0.04)),
    degree=2,
)
curve(
    "decay, 10% noise",
    scattered,
    lambda r, x: (lambda t: 900 * np.exp(-0.6 * t), lognormal(r, 0.1)),
)
curve(
    "plateau, 6% noise",
    positive,
    lambda r, x: (lambda t: t / (3 + t), following(r, lambda m: 0.06 * m)),
)
curve("peak, AR(1) 0.5", even, lambda r, x: (lambda t: t * (10 - t), serial(r, 1.5, 0.5)), turns=1)
curve("noise, narrowing", scattered, lambda r, x: (flat, fanning(r, 4, 10.0, 0.0)), turns=None)
curve("noise, dilutions", TENFOLD, lambda r, x: (flat, equal(r, 2)), turns=None, degree=0)


def rounded(rng, sd):
    return lambda table, mean, shape: np.round(mean + sd * rng.standard_normal(shape), 1)


def bulging(rng):
    def scatter(table, mean, shape):
        return mean + (0.3 + np.sin(table.x.to_numpy() * np.pi / 10)) * rng.standard_normal(shape)

    return scatter


def prepared(rng, least=1, most=6):
    """The repeats at one x share most of their error. A new reading has its own."""
    size = between(rng, least, most)

    def scatter(table, mean, shape):
        shared = rng.standard_normal(shape)
        if len(shape) == 1:
            shared = shared[pd.factorize(table.x)[0]]
        return mean + 0.05 * (size * shared + rng.standard_normal(shape))

    return scatter


def clusters(n, rng):
    return np.sort(np.resize([1.0, 2, 8, 9], n) + rng.uniform(-0.5, 0.5, n))


def skewed(n, rng):
    return np.sort(np.exp(rng.normal(1, 0.7, n)))


def relative(f, sd):
    return lambda rng, x: (f, lognormal(rng, sd))


def titration(x):
    return 7 + np.arcsinh(8 * (x - 5.2))


def damped(x):
    return 5 + 4 * np.exp(-0.2 * x) * np.cos(0.9 * x)


curve("titration", even, fixed(titration, most=0.03))
curve("damped swing", even, fixed(damped, most=0.03), turns=2)
curve("V", even, fixed(lambda x: 2 + np.abs(x - 4), 0.01), turns=1)
curve("peak on a slope", even, fixed(lambda x: x / 5 + 4 * np.exp(-((x - 4) ** 2) / 2)), turns=2)
curve("substrate inhibition", DOUBLINGS, fixed(lambda x: x / (1 + x + x**2 / 5)), turns=1)
curve("logistic growth, 8% noise", even, relative(lambda x: 99 / (1 + 50 * np.exp(-x)), 0.08))
curve("Arrhenius", even, relative(lambda x: 1e9 * np.exp(-6000 / (280 + 8 * x)), 0.05))
curve("allometry, skewed x", skewed, relative(lambda x: 70 * x**0.75, 0.2))
curve("line, skewed x", skewed, fixed(lambda x: 3 + x, 0.01, 0.08), degree=1)
curve("line, two clusters", clusters, fixed(lambda x: 3 + x, 0.01, 0.1), degree=1)
curve("line, rounded", even, lambda r, x: (lambda t: 1 + t / 5, rounded(r, 0.07)))
curve("line through zero, 5% noise", positive, relative(lambda x: 0.02 * x, 0.05))
curve("detector near its limit", STANDARDS, relative(lambda x: x * (1 - x / 400), 0.02))
curve("onset", even, fixed(lambda x: 1 + np.maximum(x - 5, 0) ** 2))
curve("falling counts", even, lambda r, x: (lambda t: 60 * np.exp(-0.4 * t), counts(r)))
curve("noise, AR(1) 0.6, x no year", even, lambda r, x: (flat, serial(r, 2, 0.6)), turns=None)
curve("line, noise widest in the middle", even, lambda r, x: (lambda t: 2 * t, bulging(r)))
curve("line, technical replicates", replicated, lambda r, x: (lambda t: 5 + t, prepared(r)))
curve("noise, skewed x", skewed, lambda r, x: (flat, equal(r, 2)), turns=None, degree=0)


@kind("two predictors, saturating")
def _(n, rng):
    points, scatter = rng.uniform(-1.5, 1.5, (n, 2)), equal(rng, between(rng, 0.1, 0.5))
    return experiment(n, rng, points, lambda a, b: 20 + 5 * np.tanh(a + 0.7) + b, scatter)


@kind("two predictors, proportional noise")
def _(n, rng):
    points, scatter = rng.uniform(-1.3, 1.3, (n, 2)), lognormal(rng, 0.06)
    return experiment(n, rng, points, lambda a, b: 30 + 12 * a + 8 * b, scatter)


@kind("two unrelated series, AR(1) 0.7", turns=None)
def _(n, rng):
    x = serial(rng, 1, 0.7)(None, 0, (n,))
    tables = pd.DataFrame({"x": x}), pd.DataFrame({"x": new_places(x)})
    return case(*tables, flat, serial(rng, 2, 0.7))


@kind("line, the last x typed ×10")
def _(n, rng):
    x = even(n, rng)
    tables = pd.DataFrame({"x": x}), pd.DataFrame({"x": new_places(x[:-1])})
    clean = case(*tables, lambda table: 20 + table.x.to_numpy(), equal(rng, between(rng, 0.1, 1)))
    clean.table.loc[n - 1, "x"] *= 10
    return replace(clean, typos=(n - 1,))


@kind("line, two rows typed ×10")
def _(n, rng):
    """Not neighbours, which nothing could tell from a narrow peak."""
    first, second = sorted(rng.choice(n - 1, 2, replace=False).tolist())
    return mistyped(n, rng, line, first, second + 1)


@kind("groups, growth")
def _(n, rng):
    def mean(x, group):
        return 5 * np.exp((0.2 + 0.05 * group) * x)

    return grouped(n, rng, list("ab"), mean, between(rng, 0.3, 1.5))


curve(
    "line, large shared errors", replicated, lambda r, x: (lambda t: 20 + 5 * t, prepared(r, 6, 30))
)
curve("sparse counts", replicated, lambda r, x: (lambda t: 20 * np.exp(-0.7 * t), counts(r)))


@kind("subjects that fan out", normal=False)
def _(n, rng):
    """Those who start high also rise faster, and differ far more than one subject's rows do."""
    x, subject = np.resize([0.0, 2.5, 5, 7.5, 10], n), np.arange(n) // 5
    size = between(rng, 2, 60)

    def scatter(table, mean, shape):
        own = rng.normal(0, size, shape)
        own = own[subject] if len(shape) == 1 else own
        return mean + own * (1 + 0.2 * table.x.to_numpy()) + rng.standard_normal(shape)

    table, new = pd.DataFrame({"x": x, "subject": subject}), pd.DataFrame({"x": new_places(x)})
    return case(table, new, lambda t: size * 2 * t.x.to_numpy(), scatter, subject="subject")
