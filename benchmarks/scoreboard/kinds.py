"""Kinds of data with a known truth. Each table draws its own curve and noise level."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

Generator = np.random.Generator
Mean = Callable[[pd.DataFrame], np.ndarray]
# Given a table, the mean at its rows and a shape: readings of that shape.
Scatter = Callable[[pd.DataFrame, np.ndarray, tuple[int, ...]], np.ndarray]


@dataclass(frozen=True)
class Case:
    """A table, and the truth about new rows at low, middle and high x."""

    table: pd.DataFrame  # the predictors, then y
    new: pd.DataFrame  # the same number for each of the three regions, in order
    readings: np.ndarray  # many draws of y at each new row
    options: dict[str, str] = field(default_factory=dict)
    typos: tuple[int, ...] = ()  # the rows that were mistyped, in order
    calibrates: bool = False  # whether y only rises or only falls with the one predictor
    plain_turns: int | None = None  # how many of the true turns these rows show clearly
    degree: int | None = None  # of the true polynomial, for y or for its log odds


@dataclass(frozen=True)
class Kind:
    """`turns` is the true number of turning points, and None where there is no trend at all."""

    name: str
    make: Callable[[int, Generator], Case]
    turns: int | None = 0
    degree: int | None = None  # of a true polynomial with equal, normal noise
    normal: bool = True  # whether no row is wild
    intervals: bool = True  # whether a new reading has a distribution to be scored against
    most_related: float = 0.07  # the target, where there is no trend
    from_rows: int = 15  # from which that target applies


READINGS = 1000
CALIBRATED = 0.25  # the share of tables whose readings are taken back to x, which is slow
PLAIN = 5  # a turn is plain if the truth at the rows moves by this many σ on each side of it
KINDS: list[Kind] = []


def between(rng: Generator, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def reversals(curve: np.ndarray, least: float) -> int:
    """How often a curve turns back by more than `least`."""
    moves, sign, low, high = 0, 0, curve[0], curve[0]
    for value in curve:
        low, high = min(low, value), max(high, value)
        if (sign <= 0 and value > low + least) or (sign >= 0 and value < high - least):
            sign = 1 if sign <= 0 and value > low + least else -1
            moves, low, high = moves + 1, value, value
    return max(moves - 1, 0)


# Designs


def even(n, rng, low=0.0, high=10.0):
    return np.linspace(low, high, n)


def scattered(n, rng):
    return np.sort(rng.uniform(0, 10, n))


def replicated(n, rng):
    return np.sort(np.resize(np.linspace(0, 10, min(max(n // 3, 3), 12)), n))


def positive(n, rng):
    return np.linspace(1, 30, n)


def years(n, rng):
    return 1940.0 + np.arange(n)


def levels(*values):
    """These values of x, repeated about equally often."""
    return lambda n, rng: np.sort(np.resize(np.array(values, float), n))


DOUBLINGS, THIRDS = levels(*0.25 * 2.0 ** np.arange(7)), levels(*0.1 * 3.0 ** np.arange(8))
WITH_BLANK, STANDARDS = levels(0, *0.1 * 3.0 ** np.arange(7)), levels(1, 2, 5, 10, 20, 50, 100)


# Noise


def equal(rng, sd):
    return lambda table, mean, shape: mean + sd * rng.standard_normal(shape)


def following(rng, sd):
    """Normal noise whose standard deviation is a function of the mean."""
    return lambda table, mean, shape: mean + sd(mean) * rng.standard_normal(shape)


def fanning(rng, sd, low=0.0, high=10.0):
    ratio = between(rng, 3, 15)

    def scatter(table, mean, shape):
        along = (table.x.to_numpy() - low) / (high - low)
        return mean + sd * (1 / ratio + (1 - 1 / ratio) * along) * rng.standard_normal(shape)

    return scatter


def lognormal(rng, sd):
    return lambda table, mean, shape: mean * np.exp(sd * rng.standard_normal(shape))


def heavy(rng, sd):
    return lambda table, mean, shape: mean + sd * rng.standard_t(3, shape)


def serial(rng, sd, rho):
    """AR(1) down the table. A new reading has the same distribution, and is independent."""

    def scatter(table, mean, shape):
        noise = rng.standard_normal(shape)
        for i in range(1, len(noise) if len(shape) == 1 else 0):
            noise[i] = rho * noise[i - 1] + np.sqrt(1 - rho**2) * noise[i]
        return mean + sd * noise

    return scatter


def counts(rng, excess=0.0):
    def scatter(table, mean, shape):
        factor = rng.gamma(1 / excess, excess, shape) if excess else np.ones(shape)
        return rng.poisson(mean * factor).astype(float)

    return scatter


# Tables


def new_places(x: np.ndarray) -> np.ndarray:
    """For low, middle and high x: a value that the table has, and two between its values."""
    seen = np.unique(x)
    last, middle = len(seen) - 1, (len(seen) - 1) // 2
    inward = np.floor(0.12 * last) + 0.5
    places = [0, 0.5, inward, middle, middle - 0.5, middle + 0.5, last, last - 0.5, last - inward]
    return np.interp(places, np.arange(len(seen)), seen)


def case(table: pd.DataFrame, new: pd.DataFrame, mean: Mean, scatter: Scatter, **options) -> Case:
    y = scatter(table, mean(table), (len(table),))
    return Case(table.assign(y=y), new, scatter(new, mean(new), (READINGS, len(new))), options)


def curve(name: str, design, truth, **claims) -> None:
    """Add a kind with one predictor. `truth(rng, x)` gives a curve and its noise."""

    def make(n: int, rng: Generator) -> Case:
        x = design(n, rng)
        f, scatter = truth(rng, x)
        tables = pd.DataFrame({"x": x}), pd.DataFrame({"x": new_places(x)})
        made = case(*tables, lambda table: f(table.x.to_numpy()), scatter)
        steps = np.diff(f(np.unique(x)))
        measured = (made.table.y % 1).any() and rng.random() < CALIBRATED
        return replace(
            made,
            calibrates=measured and ((steps > 0).all() or (steps < 0).all()),
            degree=claims.get("degree"),
            plain_turns=reversals(f(x), PLAIN * np.median(made.readings.std(axis=0))),
        )

    KINDS.append(Kind(name, make, **claims))


def with_equal_noise(shape, least=0.005, most=0.06):
    """A truth whose noise is between these shares of the curve's height."""

    def truth(rng, x):
        f = shape(rng)
        return f, equal(rng, np.ptp(f(x)) * between(rng, least, most))

    return truth


def line(rng):
    a, b = rng.uniform(25, 60), rng.choice([-1, 1]) * rng.uniform(1, 2)
    return lambda x: a + b * x


def hill(rng):
    top = rng.uniform(4, 6)
    return lambda x: 80 - (x - top) ** 2


def bend(rng):
    c = rng.uniform(0.1, 0.4)
    return lambda x: 3 + x + c * x**2


def cubic(rng):
    a, b = rng.uniform(2.3, 2.8), rng.uniform(7.2, 7.7)
    return lambda x: x**3 / 3 - (a + b) / 2 * x**2 + a * b * x


def quartic(rng):
    tilt = rng.uniform(-2, 2)
    return lambda x: (x - 5) ** 4 - 22 * (x - 5) ** 2 + tilt * x


def saturation(rng):
    half = between(rng, 1, 6)
    return lambda x: 2 * x / (half + x)


def dose_response(rng):
    half, slope = between(rng, 1.5, 10), rng.uniform(0.8, 1.8)
    return lambda x: 0.1 + 2 * x**slope / (half**slope + x**slope)


def gompertz(rng):
    middle, rate = rng.uniform(3, 5), rng.uniform(0.6, 1.2)
    return lambda x: 50 * np.exp(-np.exp(-rate * (x - middle)))


def plateau(rng):
    time = rng.uniform(1, 3)
    return lambda x: 10 * (1 - np.exp(-x / time))


def hinge(rng):
    knee = rng.uniform(3, 7)
    return lambda x: 5 + np.minimum(x, knee)


def decay(rng):
    time = rng.uniform(1.5, 4)
    return lambda x: 20 + 70 * np.exp(-x / time)


def growth(rng):
    rate = rng.uniform(0.25, 0.7)
    return lambda x: 5 * np.exp(rate * x)


def power_law(rng):
    power = rng.choice([-1.5, -0.7, 0.4, 1.6, 2.5])
    return lambda x: 3 * x**power


def peak(rng):
    middle, width = rng.uniform(4, 6), rng.uniform(1, 2)
    return lambda x: 1 + 5 * np.exp(-(((x - middle) / width) ** 2) / 2)


def wave(rng):
    phase = rng.uniform(-0.2, 0.2)
    return lambda x: np.sin(0.94 * x + phase)


def step(rng):
    place = rng.uniform(2.5, 4)
    return lambda x: 10 + 3 * (x > place)


def flat(x):
    return np.full(len(x), 20.0)


def rising(x):
    return 0.5 + 2 * x


def trend(x):
    return lambda at: 10 + 12 * (at - x[0]) / np.ptp(x)


curve("line", even, with_equal_noise(line, most=0.15), degree=1)
curve("line, scattered x", scattered, with_equal_noise(line, most=0.12), degree=1)
curve("line, replicates", replicated, with_equal_noise(line, most=0.15), degree=1)
curve("line at 1, 2, 5 … 100", STANDARDS, with_equal_noise(line, 0.002, 0.03), degree=1)
curve("quadratic, peak", even, with_equal_noise(hill, most=0.1), degree=2, turns=1)
curve("quadratic, rising", replicated, with_equal_noise(bend), degree=2)
curve("cubic", even, with_equal_noise(cubic), degree=3, turns=2)
curve("quartic", even, with_equal_noise(quartic, most=0.04), degree=4, turns=3)
curve("saturation, doublings", DOUBLINGS, with_equal_noise(saturation, 0.002, 0.04))
curve("sigmoid, dilutions", THIRDS, with_equal_noise(dose_response))
curve("sigmoid, with a blank", WITH_BLANK, with_equal_noise(dose_response))
curve("sigmoid, 5% noise", THIRDS, lambda r, x: (dose_response(r), lognormal(r, 0.05)))
curve("Gompertz", even, with_equal_noise(gompertz))
curve("plateau", even, with_equal_noise(plateau, 0.01, 0.1))
curve("broken stick", even, with_equal_noise(hinge, 0.01))
curve("decay to a level", even, with_equal_noise(decay))
curve("growth", even, lambda r, x: (growth(r), lognormal(r, between(r, 0.02, 0.25))))
curve("growth, equal noise", even, with_equal_noise(growth, 0.003, 0.03))
curve("power law", positive, lambda r, x: (power_law(r), lognormal(r, between(r, 0.02, 0.12))))
curve("logarithm", positive, with_equal_noise(lambda r: np.log))
curve("Gaussian peak", even, with_equal_noise(peak, 0.01), turns=1)
curve("wave", scattered, with_equal_noise(wave, 0.01), turns=3)
curve("step", even, with_equal_noise(step, 0.03, 0.15))
curve("proportional noise", STANDARDS, lambda r, x: (rising, following(r, lambda m: 0.03 * m)))
curve("power noise", positive, lambda r, x: (rising, following(r, lambda m: 0.2 * m**0.6)))
curve(
    "two-part noise",
    levels(0, 1, 3, 10, 30, 100, 300),
    lambda r, x: (rising, following(r, lambda m: np.hypot(0.6, 0.05 * m))),
)
curve("line, fanning", even, lambda r, x: (line(r), fanning(r, 1.5)))
curve("line, heavy tails", even, lambda r, x: (line(r), heavy(r, 0.6)), normal=False)
curve("line, AR(1) 0.6", years, lambda r, x: (trend(x), serial(r, 1, 0.6)))
curve("counts", even, lambda r, x: (lambda at: np.exp(0.3 + 0.3 * at), counts(r)))
curve(
    "counts, overdispersed", even, lambda r, x: (lambda at: np.exp(1 + 0.35 * at), counts(r, 0.2))
)
curve("noise", even, lambda r, x: (flat, equal(r, 2)), turns=None, degree=0)
curve("noise, fanning", even, lambda r, x: (flat, fanning(r, 4)), turns=None)
curve("noise, heavy tails", even, lambda r, x: (flat, heavy(r, 1)), turns=None, normal=False)
curve("noise, skewed", scattered, lambda r, x: (flat, lognormal(r, 0.7)), turns=None, normal=False)
curve("noise, AR(1) 0.4", years, lambda r, x: (flat, serial(r, 2, 0.4)), turns=None)
curve("noise, AR(1) 0.7", years, lambda r, x: (flat, serial(r, 2, 0.7)), turns=None)
curve("noise, counts", even, lambda r, x: (lambda at: flat(at) / 5, counts(r)), turns=None)
curve(
    "random walk",
    years,
    lambda r, x: (flat, lambda table, mean, shape: mean + r.standard_normal(shape).cumsum(-1)),
    turns=None,
    intervals=False,
    most_related=0.15,
    from_rows=50,
)


def kind(name: str, **claims):
    """Add the kind that the decorated function makes."""
    return lambda make: KINDS.append(Kind(name, make, **claims))


def mistyped(n, rng, shape, *rows):
    x = even(n, rng)
    f, scatter = with_equal_noise(shape)(rng, x)
    tables = pd.DataFrame({"x": x}), pd.DataFrame({"x": new_places(x)})
    clean = case(*tables, lambda table: f(table.x.to_numpy()), scatter)
    clean.table.loc[list(rows), "y"] *= 10
    return Case(clean.table, clean.new, clean.readings, typos=tuple(sorted(rows)))


@kind("line, an end typed ×10")
def _(n, rng):
    return mistyped(n, rng, line, int(rng.choice([0, n - 1])))


@kind("line, any row typed ×10")
def _(n, rng):
    return mistyped(n, rng, line, int(rng.integers(n)))


@kind("peak, a row typed ×10", turns=1)
def _(n, rng):
    return mistyped(n, rng, hill, int(rng.integers(n)))


def yes_no(n, rng, slope, trials):
    """For these the interval is for the probability, so every "reading" is the truth."""
    x, middle = even(n, rng), rng.uniform(4, 6)
    new = pd.DataFrame({"x": new_places(x)})
    table = pd.DataFrame({"x": x, "y": rng.binomial(trials, expit(slope * (x - middle)))})
    truth = expit(slope * (new.x.to_numpy() - middle))[None]
    if trials == 1:
        return Case(table, new, truth, degree=1)
    return Case(table.assign(trials=trials), new, truth, {"trials": "trials"}, degree=1)


kind("yes/no")(lambda n, rng: yes_no(n, rng, rng.uniform(0.5, 1.2), 1))
kind("successes in 20")(lambda n, rng: yes_no(n, rng, rng.uniform(0.3, 1), 20))
kind("noise, yes/no", turns=None)(lambda n, rng: yes_no(n, rng, 0, 1))


def grouped(n, rng, names, mean, sd):
    group = np.sort(np.resize(names, n))
    x = np.concatenate([even(np.sum(group == name), rng) for name in names])
    table = pd.DataFrame({"x": x, "group": group})
    new = pd.DataFrame({"x": new_places(x), "group": rng.choice(names, 9)})
    return case(
        table,
        new,
        lambda t: mean(t.x.to_numpy(), t.group.map(names.index).to_numpy()),
        equal(rng, sd),
    )


@kind("groups, parallel lines")
def _(n, rng):
    shifts = rng.normal(0, 3, 3)
    return grouped(n, rng, list("abc"), lambda x, g: 20 + x + shifts[g], between(rng, 0.2, 1))


@kind("groups, separate lines")
def _(n, rng):
    return grouped(n, rng, list("ab"), lambda x, g: 20 + x * (1 + 0.6 * g), between(rng, 0.2, 1))


@kind("groups, two plateaus")
def _(n, rng):
    f = plateau(rng)
    return grouped(n, rng, list("ab"), lambda x, g: f(x) * (1 + 0.4 * g), between(rng, 0.1, 0.6))


@kind("repeated measures", normal=False)
def _(n, rng):
    """Each subject has a level and a slope of its own. A new reading is of a new subject."""
    x, subject = np.resize([0.0, 2.5, 5, 7.5, 10], n), np.arange(n) // 5

    def scatter(table, mean, shape):
        own = rng.normal(0, [2.0, 0.2], (*shape, 2))
        own = own[subject] if len(shape) == 1 else own
        return mean + own[..., 0] + own[..., 1] * table.x.to_numpy() + rng.normal(0, 0.7, shape)

    table, new = pd.DataFrame({"x": x, "subject": subject}), pd.DataFrame({"x": new_places(x)})
    return case(table, new, lambda t: 20 + 2 * t.x.to_numpy(), scatter, subject="subject")


def experiment(n, rng, points, mean, scatter):
    """New rows are a corner, the centre and the opposite corner, and points near them."""
    count = points.shape[1]
    near = np.repeat([-0.8, 0, 0.8], 3)[:, None] + rng.uniform(-0.2, 0.2, (9, count))
    names = list("abc")[:count]
    tables = (
        pd.DataFrame(5 + 2 * each, columns=names) for each in (np.resize(points, (n, count)), near)
    )
    return case(*tables, lambda table: mean(*((table.to_numpy().T - 5) / 2)), scatter)


CORNERS = np.array(list(product([-1.0, 1.0], repeat=2)))
COMPOSITE = np.vstack([CORNERS, np.zeros((3, 2)), np.sqrt(2) * np.vstack([np.eye(2), -np.eye(2)])])


@kind("central composite")
def _(n, rng):
    scatter = equal(rng, between(rng, 0.1, 0.8))
    return experiment(
        n, rng, COMPOSITE, lambda a, b: 80 + a + 2 * b - 3 * a**2 - 2 * b**2 + a * b, scatter
    )


@kind("2² with centre points")
def _(n, rng):
    points, scatter = np.vstack([CORNERS, [0, 0]]), equal(rng, between(rng, 0.2, 1.5))
    return experiment(n, rng, points, lambda a, b: 50 + a + b + 8 * a * b, scatter)


@kind("plane on log scales")
def _(n, rng):
    points, scatter = rng.uniform(-1.5, 1.5, (n, 2)), lognormal(rng, between(rng, 0.03, 0.15))
    return experiment(n, rng, points, lambda a, b: (5 + 2 * a) ** 2 * (5 + 2 * b), scatter)


@kind("noise, three predictors", turns=None)
def _(n, rng):
    return experiment(
        n, rng, rng.uniform(-1.3, 1.3, (n, 3)), lambda a, b, c: flat(a), equal(rng, 2)
    )
