"""How probable each choice is before y is seen. docs/methods/choice.md explains the tables."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

DEGREES = [0.25, 0.35, 0.2, 0.1]  # and each later one half as probable as the last
OTHER_CURVES = {
    "smoother": 0.12,
    "exponential": 0.05,
    "sigmoid": 0.06,
    "step": 0.05,
    "broken line": 0.01,
    "bell": 0.01,
}
BUMP, BUMP_ROWS = 0.2, 30  # the odds that one of these has a bump too, from so many rows
SLOPING = 0.15  # the odds that a sigmoid or a bell stands on a slope
LOG_CURVES = {"diluted": 0.8, "other": 0.2}  # the chance that such a curve is one in log x
SCALES = {"linear": 0.86, "log": 0.12, "sqrt": 0.02}
DOSE_SCALES = {"linear": 0.12, "log": 0.86, "sqrt": 0.02}  # for the response to dilutions
GROUPS = {"one": 0.3, "parallel": 0.35, "separate": 0.35}
NOISES = {
    "equal": 0.7,
    "proportional": 0.09,
    "power": 0.02,
    "two-part": 0.05,
    "fanning": 0.12,
    "ar1": 0.22,
    "subjects": 0.7,
}
LIKE_TIME = {"calendar": 4.0, "even": 1.0, "uneven": 0.2}  # factors for AR(1), by what x is
UNRELATED_ROWS = 0.1  # with subjects, the other noise models have this share of their priors
# The size in σ of an error that repeats share, and its prior odds.
LEVEL_ERRORS = {1.4: 0.12, 3.0: 0.06, 6.0: 0.04, 12.0: 0.02, 25.0: 0.01, 50.0: 0.005}
GROSS_ERROR = 0.02  # the chance that a table holds one
FURTHER_ERROR, MOST_ERRORS = 0.02, 3  # and then one more, up to so many
STRAY_ERROR = 0.5  # the odds that a row is one, if its x is far from all the others

POWERS = (0.25, 0.5, 0.75, 1.25, 1.5)
BELOW_ZERO = 0.1  # of its height: how far a mean may cross zero, for noise to follow it
MOST_FLOOR = 0.3  # two-part noise's constant part, as a share of the largest noise
FANS = ((1.0, 0.6), (1.0, 0.3), (1.0, 0.12), (1.0, 0.04), (2.0, 0.2), (2.0, 0.05))  # power, floor
PROFILE, PROFILE_DEGREES, PROFILE_ROWS = 0.06, (2, 4, 6), 12  # its prior; rows for each degree
# Each value of ρ, and its prior odds.
CORRELATIONS = {0.3: 8, 0.5: 15, 0.68: 16, 0.8: 3, 0.88: 2, 0.94: 2, 0.98: 2, 0.995: 2}
# For a wander: ρ, and the white share.
WANDERS = ((0.8, 0.4), (0.93, 0.3), (0.93, 0.1), (0.98, 0.15), (0.98, 0.05), (0.995, 0.05))
# How much subjects differ in level and in slope, in σ.
SUBJECT_EFFECTS = (
    *product((0.5, 1.5, 3, 6, 15), (0, 1.5, 3, 6, 20)),
    *product((50, 200, 1000), (0, 5, 50)),
)
DRIFT = 0.1  # of the range of x: serial noise with a longer memory is a drift
WALK_ROWS = 50  # from which a random walk has its full prior
LONG_SERIES = 200  # rows, from which a wander can be told from a curve
DISPERSIONS = {
    "poisson": (0.01, 0.03, 0.07, 0.15, 0.28, 0.55, 1.0, 2.0, 4.0, 8.0),
    "binomial": (0.01, 0.025, 0.06, 0.13, 0.3),
}
# Each kernel's smoothness ν, and its length in half ranges of x.
KERNELS = ((np.inf, 0.7), (np.inf, 0.4), (np.inf, 0.2), (3.5, 0.6), (2.5, 0.3), (1.5, 1.0))

HIGHEST_DEGREE, HIGHEST_DISCRETE_DEGREE = 12, 5
MOST_TERMS, MOST_COLUMNS = 70, 240  # of one group's polynomial, and of a whole design
LEAST_COUNT, MOST_COUNT = 300, 1e7  # counts start below the one, and stay below the other
FOLLOWED = 0.9  # a leverage at which the fit simply follows its row
MOST_SINES, STEP_PLACES = 48, 6


@dataclass(frozen=True)
class Fixed:
    """What the user has decided. None leaves a choice to the data."""

    x_scales: tuple[str, ...] | None = None
    y_scale: str | None = None
    noise: str | None = None
    family: str | None = None
    curves: str | None = None
    max_degree: int | None = None
    weighted: bool = False  # whether the user's weights say how the noise varies
    subjects: bool = False  # whether the series are subjects
    calendar: bool = False  # whether x is dates or years


def takes(values: np.ndarray, scale: str) -> bool:
    """Whether the values can go on a scale, and span enough for that to change anything."""
    low, high = values.min(), values.max()
    return bool(
        scale == "linear" or (high > 1.5 * low and (low > 0 if scale == "log" else low >= 0))
    )
