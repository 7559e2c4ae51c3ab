"""The noise models and families that are compared for some rows, with their priors."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from math import log

import numpy as np

from polyteach.analysis.choice.comparing.posteriors import Posterior
from polyteach.analysis.choice.comparing.priors import (
    BELOW_ZERO,
    CORRELATIONS,
    DISPERSIONS,
    DRIFT,
    FANS,
    LEAST_COUNT,
    LEVEL_ERRORS,
    LIKE_TIME,
    LONG_SERIES,
    MOST_COUNT,
    MOST_FLOOR,
    NOISES,
    POWERS,
    PROFILE,
    PROFILE_DEGREES,
    PROFILE_ROWS,
    SCALES,
    SUBJECT_EFFECTS,
    UNRELATED_ROWS,
    WALK_ROWS,
    WANDERS,
    Fixed,
    takes,
)
from polyteach.analysis.choice.models.numbers import Axes, Rows, to_scale
from polyteach.analysis.choice.models.scatter import MeanSize, Position, Profile, Scatter


def noises(rows: Rows, fixed: Fixed) -> list[Scatter]:
    """The noise models that need no pilot fit."""
    found: list[Scatter] = []
    if fixed.family in (None, "normal"):
        for scale, prior in _y_scales(rows, fixed).items():
            plain = Scatter(kind="equal", log_prior=log(prior), y_scale=scale)
            variants = [plain, *_dependent(rows, fixed, plain)]
            found += variants + (
                _fanning(rows, plain) if scale == "linear" and not fixed.weighted else []
            )
        found = _with_priors(found, rows, fixed)
        found += _with_level_errors([n for n in found if n.y_scale != "sqrt"], rows, fixed)
    if fixed.family in DISPERSIONS:
        found += _discrete(rows, fixed.family, 1.0)
    elif fixed.family is None and _like_counts(rows.y):
        # Whole numbers that are all large are more often measurements than counts.
        found += _discrete(rows, "poisson", 4 / (1 + (rows.y.min() / 3) ** 2))
    return found


def noises_that_follow(pilot: Posterior, rows: Rows, fixed: Fixed) -> list[Scatter]:
    """The noise models whose size depends on the mean, for which `pilot` stands in."""
    scale, prior = next(iter(_y_scales(rows, fixed).items()))
    mean = pilot.curve_at(rows)
    sizes = np.abs(mean)
    # Where the mean runs through zero, the rows whose y happens to be small would seem precise.
    signed = min(mean.max(), -mean.min()) > BELOW_ZERO * sizes.max()
    if (
        fixed.family not in (None, "normal")
        or not sizes.any()
        or ((fixed.weighted or signed) and not fixed.noise)
    ):
        return []
    level = MeanSize(pilot, max(sizes.min(), 1e-9 * sizes.max()), sizes.max())
    plain = Scatter(kind="proportional", log_prior=log(prior), y_scale=scale, driver=level)
    # The constant part, as a share of the largest noise, matters from the smallest mean upward.
    least = float(np.clip(level.least / level.most, 1e-4 if mean.min() > 0 else 3e-3, 0.03))
    floors = np.geomspace(least, MOST_FLOOR, int(np.log(MOST_FLOOR / least)) + 2)
    found = [replace(plain, kind="two-part", floor=floor) for floor in floors]
    if mean.min() > 0 or fixed.noise:
        found += [plain, *(replace(plain, kind="power", power=power) for power in POWERS)]
    if (
        fixed.y_scale is None
        and "log" in _y_scales(rows, fixed)
        and not fixed.noise
        and mean.min() > 3 * np.std(rows.y - mean)  # or else log y would be far from normal
    ):
        # Growth that is straight on a log scale, while the noise stays equal in y's own units.
        logged = replace(plain, kind="power", y_scale="log", log_prior=log(SCALES["log"] * 16))
        found += [replace(logged, power=power) for power in (-1.0, -0.5)]
    if fixed.subjects:
        found += [
            replace(noise, kind="subjects")
            for power in (0.5, 1.0, 1.5)
            for noise in _serial(rows, replace(plain, power=power, floor=least))
        ]
    found = _with_priors(found, rows, fixed)
    return found + _with_level_errors(found[: len(floors)], rows, fixed)


def profiles(pilot: Posterior, rows: Rows, fixed: Fixed) -> list[Scatter]:
    """Noise that swells and shrinks along x, where the residuals from `pilot` suggest it."""
    settled = fixed.noise or fixed.weighted or fixed.subjects
    if settled or fixed.family not in (None, "normal") or rows.x.shape[1] != 1:
        return []
    scale, prior = next(iter(_y_scales(rows, fixed).items()))
    squares = (to_scale(rows.y, scale) - to_scale(pilot.curve_at(rows), scale)) ** 2 + 1e-300
    share = log(prior * PROFILE / len(PROFILE_DEGREES))
    degrees = [k for k in PROFILE_DEGREES if k < min(len(rows.levels) - 1, rows.n / PROFILE_ROWS)]
    return [
        Scatter(kind="fanning", log_prior=share + occam, y_scale=scale, driver=profile)
        for profile, occam in (Profile.fitted(rows, squares, k) for k in degrees)
    ]


def _with_level_errors(found: list[Scatter], rows: Rows, fixed: Fixed) -> list[Scatter]:
    """The same with an error that the repeats at one x share, as those of one standard do."""
    if (
        fixed.noise
        or fixed.subjects
        or rows.x.shape[1] != 1
        or not 5 <= len(rows.levels) <= rows.n / 2
    ):
        return []
    axes = Axes.of(rows, ("linear",))
    return [
        replace(
            noise,
            log_prior=noise.log_prior + log(odds),
            effects=np.diag([size, 0.0]),
            axes=axes,
            by_level=True,
        )
        for noise in found
        for size, odds in list(LEVEL_ERRORS.items())[: None if noise.kind == "equal" else 1]
        if noise.independent
    ]


def _y_scales(rows: Rows, fixed: Fixed) -> dict[str, float]:
    if fixed.y_scale:
        return {fixed.y_scale: 1.0}
    return {scale: prior for scale, prior in SCALES.items() if takes(rows.y, scale)}


def _with_priors(found: list[Scatter], rows: Rows, fixed: Fixed) -> list[Scatter]:
    """Share each kind's prior among its parameter values, and keep the kinds that are allowed."""
    priors = dict(NOISES)
    if "ar1" in (kinds := [noise.kind for noise in found]):
        priors["ar1"] *= LIKE_TIME["calendar" if fixed.calendar else _spacing(rows)]
    if fixed.subjects:
        priors = {
            kind: p * (1 if kind == "subjects" else UNRELATED_ROWS) for kind, p in priors.items()
        }
    if fixed.noise:
        priors = {fixed.noise: 1.0, "subjects": 1.0}
    keys = list(zip(kinds, (noise.y_scale for noise in found), strict=True))
    return [
        replace(noise, log_prior=noise.log_prior + log(priors[noise.kind] / keys.count(key)))
        for noise, key in zip(found, keys, strict=True)
        if noise.kind in priors
    ]


def _like_counts(y: np.ndarray) -> bool:
    return bool(0 <= y.min() <= LEAST_COUNT and y.max() <= MOST_COUNT and not (y % 1).any())


def _spacing(rows: Rows) -> str:
    """Times come in even steps."""
    gaps = rows.gaps[np.isfinite(rows.gaps)]
    even = np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.11) > 0.5
    return "even" if even else "uneven"


def _fanning(rows: Rows, plain: Scatter) -> list[Scatter]:
    """Noise that grows along a predictor, or differs in one group, whatever the mean does."""
    axes, count = (
        Axes.of(rows, ("linear",) * rows.x.shape[1]),
        rows.x.shape[1] + rows.groups.shape[1],
    )
    if count > 3:
        count = rows.x.shape[1] if rows.x.shape[1] <= 3 else 0
    drivers = [Position(axes, v, back) for v in range(count) for back in (False, True)]
    return [
        replace(
            plain,
            kind="fanning",
            driver=driver,
            power=power,
            floor=floor,
            log_prior=plain.log_prior + log(0.7 if driver.backwards else 1.3),
        )
        for driver, (power, floor) in product(drivers, FANS)
    ]


def _dependent(rows: Rows, fixed: Fixed, plain: Scatter) -> list[Scatter]:
    if not fixed.subjects:
        return _serial(rows, plain)
    axes = Axes.of(rows, ("linear",) * rows.x.shape[1])
    found = [replace(plain, effects=np.diag(sizes), axes=axes) for sizes in SUBJECT_EFFECTS]
    return [replace(noise, kind="subjects") for noise in found + _serial(rows, plain)]


def _serial(rows: Rows, plain: Scatter) -> list[Scatter]:
    """AR(1) noise, where one predictor puts the rows of each series in order."""
    if rows.x.shape[1] != 1 or not rows.gaps.all() or len(rows.starts) == rows.n:
        return []
    gap = np.median(rows.gaps[np.isfinite(rows.gaps)])
    # In a short series nothing tells a random walk from a curve, so a clear shape stays a curve.
    short = min(rows.n / WALK_ROWS, 1.0) ** 2
    # In a long one a walk shows itself, and less of the prior is needed to guard against it.
    walk = short * np.clip(WALK_ROWS / rows.n, 0.5, 1) ** 2
    grid = [(rho, 0.0, odds * (walk if rho >= 0.8 else 1)) for rho, odds in CORRELATIONS.items()]
    while gap / (1 - grid[-1][0]) < np.ptp(rows.x) and len(grid) < 16:  # a long random walk
        grid.append((grid[-1][0] ** 0.25, 0.0, grid[-1][2]))
    if rows.n >= LONG_SERIES * len(rows.starts):  # a slow wander, measured with error
        grid += [(rho, white, grid[-1][2]) for rho, white in WANDERS]
    mean = np.mean([share for *_, share in grid])
    return [
        replace(
            plain,
            kind="ar1",
            log_prior=plain.log_prior + log(share / mean),
            memory=-gap / log(rho),
            drift=-gap / log(rho) / max(DRIFT * np.ptp(rows.x), 6 * gap),
            discount=short if rho >= 0.8 else 1.0,
            white=white,
        )
        for rho, white, share in grid
    ]


def _discrete(rows: Rows, family: str, prior: float) -> list[Scatter]:
    link = "logit" if family == "binomial" else "log"
    plain = Scatter(kind="equal", log_prior=log(prior * 0.6), family=family, y_scale=link)
    if family == "binomial" and rows.weights.max() <= 1:
        return [plain]  # a single trial can't be overdispersed
    share = log(prior * 0.4 / len(DISPERSIONS[family]))
    return [plain] + [
        replace(plain, kind="overdispersed", log_prior=share, dispersion=dispersion)
        for dispersion in DISPERSIONS[family]
    ]
