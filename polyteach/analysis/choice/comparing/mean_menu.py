"""The curves that are compared for some rows, with their priors."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from math import log
from typing import Any

import numpy as np

from polyteach.analysis.choice.comparing.priors import (
    BUMP,
    BUMP_ROWS,
    DEGREES,
    DISPERSIONS,
    DOSE_SCALES,
    FOLLOWED,
    GROUPS,
    HIGHEST_DEGREE,
    HIGHEST_DISCRETE_DEGREE,
    KERNELS,
    LOG_CURVES,
    MOST_COLUMNS,
    MOST_SINES,
    MOST_TERMS,
    OTHER_CURVES,
    SCALES,
    SLOPING,
    STEP_PLACES,
    Fixed,
    takes,
)
from polyteach.analysis.choice.models.means import (
    Curve,
    Polynomial,
    Smoother,
    StepCurve,
    Stop,
    frequencies,
)
from polyteach.analysis.choice.models.numbers import Axes, Rows
from polyteach.analysis.choice.models.saturation import (
    Bell,
    BrokenLine,
    Bumped,
    Exponential,
    Saturating,
    Sigmoid,
)
from polyteach.core.terms import all_terms, count_terms


def polynomials(rows: Rows, fixed: Fixed) -> list[Curve]:
    """Every degree, on each scale and with each group structure."""
    found: list[Curve] = []
    for i, (scales, scale_prior) in enumerate(_x_scales(rows, fixed).items()):
        axes = Axes.of(rows, scales)
        for curves, group_prior in _structures(rows, fixed).items():
            top = _highest_degree(rows, fixed, curves)
            priors = {
                k: log(_degree_prior(k) * scale_prior * group_prior) for k in range(1, top + 1)
            }
            # A constant has no scale. Separate ones differ from parallel only with several factors.
            if not i and (
                curves != "separate" or fixed.curves or rows.crossed.size > rows.groups.size
            ):
                priors = {0: log(DEGREES[0] * group_prior)} | priors
            terms: np.ndarray = np.array(all_terms(len(scales), top)).reshape(-1, len(scales) or 1)
            powers = tuple(terms[terms.sum(axis=1) == k] for k in range(1, top + 1))
            curve = Polynomial(axes=axes, curves=curves, log_priors=priors, powers=powers)
            found.append(curve.laid_out(rows))
    return [curve for curve in found if curve.stops]


def smoothers(rows: Rows, fixed: Fixed) -> list[Curve]:
    """Gaussian processes with Matérn kernels, from very smooth to rough, and steps."""
    found: list[Curve] = []
    sines = frequencies(int(np.clip(3 * len(rows.levels), 16, MOST_SINES)))
    for axes, curves, prior in _settings(rows, fixed):
        for smoothness, length in KERNELS:
            squares = (sines * length) ** 2
            decay = squares / 2
            if smoothness < np.inf:
                decay = (smoothness + 0.5) * np.log1p(squares / (2 * smoothness))
            copies = rows.crossed.shape[1] + 1 if curves == "separate" else 1
            spectrum = np.exp(-decay[decay < 40] / 2)[: MOST_COLUMNS // 2 // copies]
            priors = {1: log(prior * OTHER_CURVES["smoother"] / len(KERNELS))}
            found.append(Smoother(axes=axes, curves=curves, log_priors=priors, spectrum=spectrum))
        if curves != "separate" and axes.scales == next(iter(_x_scales(rows, fixed))):
            found += steps_on(rows, axes, curves, prior * OTHER_CURVES["step"])
    return [curve for curve in (curve.laid_out(rows) for curve in found) if curve.stops]


def saturating(rows: Rows, fixed: Fixed, sd: np.ndarray) -> list[Curve]:
    """Exponentials and sigmoids, fitted for noise in proportion to `sd`."""
    found: list[Curve] = []
    settings = _settings(rows, fixed)
    for axes, curves, prior in settings:
        shared: dict[str, Any] = {"axes": axes, "curves": curves, "log_priors": {}}
        forms: list[Saturating] = [Exponential(**shared), Sigmoid(**shared)]
        if axes is settings[0][0]:
            forms += [BrokenLine(**shared), Bell(**shared)]
            forms += [form(**shared, sloping=True) for form in (Sigmoid, Bell) if curves == "one"]
        for form in forms:
            share = OTHER_CURVES[form.name] * (SLOPING if form.sloping else 1)
            curve = replace(form, log_priors={1 + form.sloping: log(prior * share)})
            found += _fitted(curve, rows, sd)
    return found


def bumped(base: Saturating, rows: Rows, sd: np.ndarray) -> list[Curve]:
    """The same curve with a peak or a dip added, such as a second peak or an overshoot."""
    if rows.n < BUMP_ROWS or base.curves != "one":
        return []
    ((stage, prior),) = base.log_priors.items()
    priors = {stage + 1: prior + log(BUMP)}
    return _fitted(Bumped(axes=base.axes, curves="one", log_priors=priors, base=base), rows, sd)


def _fitted(form: Saturating, rows: Rows, sd: np.ndarray) -> list[Curve]:
    """The curve at its best θ, if the rows are enough to show it."""
    curve = form.fitted(rows, sd).laid_out(rows)
    design = curve.columns(rows) / sd[:, None]
    if not curve.stops or design.shape[1] >= rows.n - 1:
        return []
    if isinstance(curve, Exponential):
        return [curve]
    # A bend or a peak that one row alone shows is a gross error by another name.
    line = curve.axes(rows.x)[:, : int(isinstance(curve, BrokenLine))] / sd[:, None]
    squares = np.linalg.qr(np.hstack([line, design[:, : curve.edges[-1]]]))[0] ** 2
    lone = squares[:, -1] > FOLLOWED * (1 - squares[:, :-1].sum(axis=1)) + 1e-9
    return [] if lone.any() else [curve]


def _degree_prior(degree: int) -> float:
    return DEGREES[min(degree, 3)] / 2 ** max(degree - 3, 0)


def _structures(rows: Rows, fixed: Fixed) -> dict[str, float]:
    if not rows.groups.size:
        return {"one": 1.0}
    if fixed.curves:
        return {fixed.curves: 1.0}
    return {
        k: p for k, p in GROUPS.items() if k != "separate" or rows.crossed.shape[1] < MOST_COLUMNS
    }


def _diluted(levels: np.ndarray) -> bool:
    """Whether values are much more evenly spaced on a log scale."""
    if len(levels) < 4 or levels[0] <= 0:
        return False
    gaps, ratios = np.diff(levels), np.diff(np.log(levels))
    return bool(ratios.std() / ratios.mean() < gaps.std() / gaps.mean() / 2)


def _x_scales(rows: Rows, fixed: Fixed) -> dict[tuple[str, ...], float]:
    """Several predictors go on a log scale all together or, if they are few, one at a time."""
    if fixed.x_scales is not None:
        return {fixed.x_scales: 1.0}
    count = rows.x.shape[1]
    if count == 1:
        priors = DOSE_SCALES if fixed.family in DISPERSIONS and _diluted(rows.levels) else SCALES
        return {(scale,): p for scale, p in priors.items() if takes(rows.x, scale)}
    found = {("linear",) * count: SCALES["linear"]}
    wide = [v for v, column in enumerate(rows.x.T) if takes(column, "log")]
    for v in wide if count <= 3 else []:
        found[tuple("log" if w == v else "linear" for w in range(count))] = SCALES["log"] / 4
    if wide:
        found[tuple("log" if low > 0 else "linear" for low in rows.x.min(axis=0))] = SCALES["log"]
    return found


def _highest_degree(rows: Rows, fixed: Fixed, curves: str) -> int:
    count = rows.x.shape[1]
    if not count:
        return 0
    top = fixed.max_degree
    if top is None:
        copies = rows.crossed.shape[1] + 1 if curves == "separate" else 1
        top = HIGHEST_DEGREE if fixed.family in (None, "normal") else HIGHEST_DISCRETE_DEGREE
        while top > 1 and count_terms(count, top) > min(
            MOST_TERMS if top > 2 else MOST_COLUMNS, MOST_COLUMNS / copies / (1 + (top > 3))
        ):
            top -= 1
    return min(top, len(rows.levels) - 1) if count == 1 else top


def supported(curve: Curve, rows: Rows) -> Curve:
    """Without the degrees that swing between the rows: those whose leverage there exceeds 1."""
    if not curve.stops or not rows.x.size:
        return curve
    some = np.arange(0, rows.n, max(rows.n // 2000, 1))
    between = np.flatnonzero(np.isfinite(rows.gaps))
    between = between[np.argsort(-rows.gaps[between])[:200]]
    ends = rows.take(between)
    middle = replace(ends, x=(ends.x + rows.x[between - 1]) / 2)
    design = curve.columns(rows.take(some))
    r = np.asarray(np.linalg.qr(design, mode="r"))
    leverage = own = np.zeros(curve.edges[-1])
    if middle.n and len(r) == len(leverage) and r.diagonal().all():
        inverse = np.linalg.inv(r) * np.sqrt(len(some) / rows.n)
        leverage, own = (
            np.cumsum((columns @ inverse) ** 2, axis=1).max(axis=0)
            for columns in (curve.columns(middle), design)
        )

    def sound(stop: Stop) -> bool:
        """A design that aliases most of a degree's terms was not made for that degree."""
        wanted = count_terms(rows.x.shape[1], stop.degree - 1)
        gained = curve.size(stop) - curve.edges[stop.blocks - 2 - (curve.curves == "separate")]
        estimable = 2 * gained > count_terms(rows.x.shape[1], stop.degree) - wanted
        # Repeats make a curve through nearly every value of x look well supported.
        # With several predictors, a high degree can spend a term on each row at the fringe.
        several, size = rows.x.shape[1] > 1, curve.size(stop)
        spare = own[size - 1] < FOLLOWED if several else len(rows.levels) >= stop.degree + 3
        return estimable and (spare or stop.degree == 3) and leverage[size - 1] <= 1

    return curve.ending(tuple(stop for stop in curve.stops if stop.degree <= 2 or sound(stop)))


def _settings(rows: Rows, fixed: Fixed) -> list[tuple[Axes, str, float]]:
    """The axes and group structures of curves that are no polynomials, with their priors."""
    if rows.x.shape[1] != 1 or len(rows.levels) < 4:
        return []
    axes = {Axes.of(rows, fixed.x_scales or ("linear",)): 1.0}
    low, second, high = rows.levels[[0, 1, -1]]
    if fixed.x_scales is None and 0 <= 5 * low < high:
        # People space x evenly on the scale on which they expect the curve to be simple.
        logged = LOG_CURVES["diluted" if _diluted(rows.levels[rows.levels > 0]) else "other"]
        axes = dict.fromkeys(axes, 1 - logged)
        axes[Axes.of(rows, ("log",), 0.0 if low else second / 2)] = logged
    structures = _structures(rows, fixed).items()
    return [
        (each, curves, prior * share)
        for (each, share), (curves, prior) in product(axes.items(), structures)
        if curves != "separate" or rows.crossed.shape[1] < 10
    ]


def steps_on(rows: Rows, axes: Axes, curves: str, prior: float) -> list[Curve]:
    """Steps at the places that fit best, of those with three values of x on each side."""
    places = len(rows.levels) - 5
    if places < 1:
        return []
    level, root = np.searchsorted(rows.levels, rows.x[:, 0]), np.sqrt(rows.weights)
    offsets = rows.groups[:, : 0 if curves == "one" else None]
    design = np.hstack([np.ones((rows.n, 1)), rows.blocks, rows.cycle, offsets, axes(rows.x)])
    q, y = np.linalg.qr(design * root[:, None])[0], rows.y * root

    def below(values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.bincount(level, values * root))[2 : 2 + places]

    shares, scores = np.array([below(column) for column in q.T]), []
    for size in (q.shape[1] - 1, q.shape[1]):  # without a slope, and with one
        residuals = y - q[:, :size] @ (y @ q[:, :size])
        lengths = np.maximum(below(root) - np.sum(shares[:size] ** 2, axis=0), 1e-9)
        rss = np.maximum(residuals @ residuals - below(residuals) ** 2 / lengths, 1e-300)
        scores.append(rows.n * np.log(rss) + 4 * size)
    priors = {1: log(0.7 * prior / places), 2: log(0.3 * prior / places)}
    return [
        StepCurve(
            axes=axes, curves=curves, log_priors=priors, between=tuple(rows.levels[k + 2 : k + 4])
        )
        for k in np.argsort(np.min(scores, axis=0))[:STEP_PLACES]
    ]
