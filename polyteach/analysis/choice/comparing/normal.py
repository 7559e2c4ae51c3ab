"""Marginal likelihoods of candidates with normal noise, from one QR factorisation a pairing."""

from __future__ import annotations

from dataclasses import dataclass
from math import lgamma

import numpy as np
from scipy.linalg import lapack

from polyteach.analysis.choice.comparing.posteriors import Pairing, Posterior
from polyteach.analysis.choice.models.means import Curve
from polyteach.analysis.choice.models.numbers import Rows, log_slope
from polyteach.analysis.choice.models.saturation import Saturating
from polyteach.analysis.choice.models.scatter import Scatter

LEAST_EFFECT = 16.0  # a block that is in the model is expected to explain at least this many σ²
BLOCK_COST = 0.7  # the Occam factor, as a log, for estimating how much more it explains
RESCALED_COST = 2.0  # in the log prior: a scale for y is worth having if it makes the curve simple
POWER_LAW_CREDIT = 0.9  # likewise: log x and log y come together more often than by chance
WANDER_CREDIT = 1.5  # likewise: a series that only wanders is commoner than one that also bends
ROUNDING = 1e-14  # residuals below this share of y are float64's own
AMPLITUDES = LEAST_EFFECT * np.exp(1.2 * np.arange(32))  # of a smoother's first shape, in σ²
# A smoother is for shapes that stand well clear of the noise. A faint one mimics serial noise.
AMPLITUDE_PRIOR = np.minimum(np.arange(32) - 4.0, -0.2 * (np.arange(32) - 4))
AMPLITUDE_PRIOR -= np.logaddexp.reduce(AMPLITUDE_PRIOR)


@dataclass(frozen=True, eq=False)
class NormalPairing(Pairing):
    """`r` is the triangular factor of the whitened [design, y]."""

    r: np.ndarray
    n: int
    rss: np.ndarray  # for each candidate, with its penalty
    variances: np.ndarray  # of its penalised coefficients, in σ²; empty if there are none

    def posterior(self, index: int) -> Posterior:
        size = free = self.curve.size(self.stops[index])
        r = self.r
        if len(self.variances):
            size = len(r) - 1
            penalty = np.eye(size + 1)[free:size] / np.sqrt(self.variances[index])
            r = triangle(np.vstack([r, penalty]))
        inverse = lapack.dtrtri(r[:size, :size])[0]
        df = float(self.n - free)
        if isinstance(self.curve, Saturating):  # θ was fitted, so no penalty in the RSS pays for it
            df -= np.sum(1 - np.sum(inverse[free:] ** 2, axis=1) / self.variances[index])
        sigma = float(np.sqrt(self.rss[index] / df))
        return Posterior(self.curve, self.noise, inverse @ r[:size, -1], sigma * inverse, sigma, df)


def triangle(table: np.ndarray) -> np.ndarray:
    """The square R of a QR factorisation. `table` is overwritten."""
    size = table.shape[1]
    packed = lapack.dgeqrf(table, lwork=32 * size, overwrite_a=True)[0][:size]
    r = np.zeros((size, size))
    r[: len(packed)] = np.triu(packed)
    return r


def normal_pairings(
    rows: Rows,
    curve: Curve,
    noises: list[Scatter],
    known: dict[object, np.ndarray],
    rounded: bool = True,
) -> list[NormalPairing]:
    """A pairing for the curve with each noise model.

    Block 0 has a flat prior and σ has Jeffreys's. Each later block has a g-prior with a g of its
    own, so that a strong slope does not raise the price of a slight bend. If y is taken to be
    `rounded`, noise earns nothing for being narrower than the last digit.
    """
    design, n, edges = curve.columns(rows), rows.n, np.array(curve.edges)
    factors, half_log_dets = [], []
    for noise in noises:
        table, half_log_det = noise.whitened(rows, design, known)
        factors.append(triangle(table))
        half_log_dets.append(half_log_det)
    r = np.array(factors)
    squares, fixed = r[:, :, -1] ** 2, edges[0]
    least = ROUNDING**2 * squares.sum(axis=1, keepdims=True) + 1e-300
    grains = [_grain(rows, noise, known) for noise in noises] if rounded and rows.resolution else []
    if grains:
        least = np.maximum(least, (n - fixed) * np.c_[[grain.min() for grain in grains]] ** 2)

    stops, penalised = curve.stops, design.shape[1] > edges[-1]
    if penalised:
        variances, rss, extra = _ridge(curve, r[:, edges[-1] :, edges[-1] :], n - edges[-1], least)
        stops = stops * rss.shape[1]
    else:
        variances, extra = np.empty((len(r), 0)), np.zeros(())
        rss = np.cumsum(squares[:, ::-1], axis=1)[:, ::-1][:, [curve.size(s) for s in stops]]
    rss = np.maximum(rss, least)

    # Arrays below run over noise models, candidates and blocks.
    counts = np.array([stop.blocks for stop in stops])
    sizes, used = np.diff(edges), np.arange(1, len(edges)) < counts[:, None]
    explained = np.add.reduceat(squares, np.r_[0, edges], axis=1)[:, None, 1:-1]
    variance = (rss / (n - edges[counts - 1]))[:, :, None]
    growth = np.maximum(1 + LEAST_EFFECT / sizes, explained / (sizes * variance))  # 1 + g
    total = rss + np.sum(used * explained / growth, axis=2)
    occam = np.sum(used * (sizes / 2 * np.log(growth) + BLOCK_COST), axis=2)

    df, scales = n - fixed, {noise.y_scale for noise in noises}
    jacobians = {scale: df * log_slope(rows.y, scale).mean() for scale in scales}
    shared = np.array([noise.log_prior + jacobians[noise.y_scale] for noise in noises])
    shared -= half_log_dets + np.log(np.abs(r.diagonal(0, 1, 2)[:, :fixed])).sum(axis=1)
    log_weights = lgamma(df / 2) - np.log(2) - df / 2 * np.log(np.pi * total) - occam + extra
    for i, grain in enumerate(grains):
        sigma = np.sqrt(variance[i])
        if len(narrow := grain[grain > sigma.min()]):
            log_weights[i] -= np.log(np.maximum(narrow / sigma, 1)).sum(axis=1)
    rescaled = np.array([[noise.y_scale != "linear"] for noise in noises])
    log_weights -= RESCALED_COST * (rescaled & [penalised or stop.degree > 2 for stop in stops])
    if "log" in curve.axes.scales:
        log_weights += POWER_LAW_CREDIT * np.array([[noise.y_scale == "log"] for noise in noises])
    serial = np.array([[noise.kind == "ar1"] for noise in noises])
    log_weights += WANDER_CREDIT * (serial & [not stop.degree for stop in stops])
    by_level = np.array([[noise.by_level] for noise in noises])
    log_weights[by_level & [not stop.degree for stop in stops]] = -np.inf  # it would hide a trend
    log_weights += shared[:, None] + [stop.log_prior for stop in stops]
    return [
        NormalPairing(curve, noise, stops, log_weights[i], r[i], n, rss[i], variances[i])
        for i, noise in enumerate(noises)
    ]


def _grain(rows: Rows, noise: Scatter, known: dict[object, np.ndarray]) -> np.ndarray:
    """For each row, the σ below which its density would count for more than certainty.

    Otherwise a curve through a few equal counts, such as zeros, would beat every other.
    """
    step = rows.resolution * np.exp(log_slope(rows.y, noise.y_scale))
    return step / np.sqrt(2 * np.pi * np.e) / noise.sd(rows, known)


def _ridge(
    curve: Curve, r: np.ndarray, df: int, least: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each noise model and each variance of the penalised coefficients: that variance, the
    penalised RSS, and the log of its prior and its Occam factor."""
    reach = min(df, r.shape[1] - 1)  # the rows below are zero
    u, values, _ = np.linalg.svd(r[:, :reach, :-1], full_matrices=False)
    effects, rest = np.sum(u * r[:, :reach, -1:], axis=1) ** 2, r[:, -1, -1:] ** 2
    if isinstance(curve, Saturating):  # θ's prior is in its own units, not in σ's
        variance = np.maximum(rest, least) / max(df - reach, 1)
        variances, log_prior = (curve.height**2 + least) / variance, np.zeros(1)
    else:
        variances, log_prior = AMPLITUDES / (values[:, :1] ** 2 + 1e-200), AMPLITUDE_PRIOR
    growth = 1 + variances[:, :, None] * values[:, None, :] ** 2
    rss = rest + np.sum(effects[:, None, :] / growth, axis=2)
    return variances, rss, log_prior - np.log(growth).sum(axis=2) / 2
