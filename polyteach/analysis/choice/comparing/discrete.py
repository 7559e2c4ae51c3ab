"""Marginal likelihoods of candidates for yes/no and counts, by Laplace's approximation."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy

from polyteach.analysis.choice.comparing.normal import BLOCK_COST
from polyteach.analysis.choice.comparing.posteriors import Candidate, Pairing, Posterior
from polyteach.analysis.choice.models.means import Curve
from polyteach.analysis.choice.models.numbers import Rows, from_scale
from polyteach.analysis.choice.models.scatter import Scatter

FLAT = 30.0  # block 0's prior standard deviation, on the link's scale
WIDEST = 12.0  # and the largest that is tried for the other coefficients
SPREAD_PRIOR = np.log([0.45, 0.35, 0.2])
ABSENT = 1e-9  # a prior standard deviation that leaves a column out
PROPOSED, KEPT, BLUR = 4000, 120, 0.05  # in `sampled`; the last is a share of a standard error
HOPELESS = 30.0  # below the best, as a log
LONGEST_STEP = 4.0  # of the linear predictor, in one of Newton's steps


@dataclass(frozen=True, eq=False)
class DiscretePairing(Pairing):
    """The posterior mode and precision of each candidate."""

    coef: np.ndarray
    precision: np.ndarray
    prior_sd: np.ndarray

    def posterior(self, index: int) -> Posterior:
        root = np.linalg.inv(np.linalg.cholesky(self.precision[index])).T
        return Posterior(self.curve, self.noise, self.coef[index], root, 1.0, np.inf)


def discrete_pairings(rows: Rows, curve: Curve, noises: list[Scatter]) -> list[Pairing]:
    """A pairing for the curve with each dispersion of one family, from the widest down to the
    first that is hopeless."""
    design, found = curve.columns(rows), list[DiscretePairing]()
    for noise in sorted(noises, key=lambda noise: -noise.dispersion):
        with suppress(np.linalg.LinAlgError):  # counts so uneven that a few rows decide everything
            found.append(_pairing(rows, curve, noise, design, found[-1].coef if found else None))
            if found[-1].best < max(pairing.best for pairing in found) - HOPELESS:
                break
    return [*found]


def sampled(candidates: list[Candidate], rows: Rows) -> tuple[tuple[Posterior, ...], np.ndarray]:
    """Curves from the posterior by importance sampling, and their weights. Where the outcomes are
    separated it is far from normal: the slope may be any size, but its sign is sure."""
    rng, parts, weights = np.random.default_rng(0), [], []
    total = sum(candidate.weight for candidate in candidates)
    for candidate in candidates:
        count, pairing, laplace = (
            round(KEPT * candidate.weight / total),
            candidate.pairing,
            candidate.posterior(),
        )
        assert isinstance(pairing, DiscretePairing)
        used = pairing.prior_sd[candidate.index] > ABSENT
        z = rng.standard_normal((PROPOSED, len(used))) * used
        coefs = laplace.coef + 2 * z @ laplace.root.T
        eta = coefs @ pairing.curve.columns(rows).T
        logs = _log_likelihood(rows, pairing.noise, _mean(eta, pairing.noise))
        logs += np.sum(z**2 - used * (coefs / pairing.prior_sd[candidate.index]) ** 2, axis=1) / 2
        for coef in rng.choice(coefs, count, p=scipy.special.softmax(logs)):
            parts.append(replace(laplace, coef=coef, root=BLUR * laplace.root))
            weights.append(candidate.weight / count)
    return tuple(parts), np.array(weights) / sum(weights)


def _pairing(
    rows: Rows, curve: Curve, noise: Scatter, design: np.ndarray, guess: np.ndarray | None
) -> DiscretePairing:
    """The coefficients' prior is normal, with a spread from a few standard errors upward."""
    y, column, fixed = rows.y, np.arange(design.shape[1]), curve.edges[0]
    if noise.family == "binomial":
        mean = np.clip((y * rows.weights + 0.5) / (rows.weights + 1), 1e-9, 1 - 1e-9)
        start, units = np.log(mean / (1 - mean)), 0.0
    else:  # block 0's flat prior is in y's units, as it is for normal noise
        mean = y + 0.5 / rows.weights
        start = np.log(mean)
        units = fixed * start.mean()
    narrowest = 5 / np.sqrt(_working(rows, noise, np.full((1, rows.n), mean.mean()))[0].sum())
    spreads = np.geomspace(narrowest, max(WIDEST, narrowest), len(SPREAD_PRIOR))
    pairs = list(product(curve.stops, range(len(spreads))))
    stops = tuple(stop for stop, _ in pairs)
    used = [(column < curve.size(stop)) | (column >= curve.edges[-1]) for stop in stops]
    sd = np.where(used, np.array([spreads[k] for _, k in pairs])[:, None], ABSENT)
    sd[:, :fixed] = FLAT
    prior = np.eye(len(column)) / sd[:, None] ** 2

    if guess is None:
        weights = _working(rows, noise, mean[None])[0]
        precision = (design.T * weights) @ design + prior
        guess = np.linalg.solve(precision, design.T @ (weights[0] * start))
    coef, precision = _modes(rows, noise, design, prior, guess.copy())

    mean = _mean(coef @ design.T, noise)
    log_weights = _log_likelihood(rows, noise, mean) - np.sum((coef / sd) ** 2, axis=1) / 2
    log_weights -= np.log(sd).sum(axis=1) + np.linalg.slogdet(precision)[1] / 2
    log_weights += fixed * np.log(FLAT * np.sqrt(2 * np.pi)) + units + noise.log_prior
    log_weights += [stop.log_prior + SPREAD_PRIOR[k] for stop, k in pairs]
    blocks = np.array([stop.blocks - 1 for stop in stops]) + 3 * (len(column) > curve.edges[-1])
    log_weights -= BLOCK_COST * blocks
    return DiscretePairing(curve, noise, stops, log_weights, coef, precision, sd)


def _modes(
    rows: Rows, noise: Scatter, design: np.ndarray, prior: np.ndarray, coef: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's posterior mode and precision, by Newton's method from `coef`."""
    precision, moving = np.empty(prior.shape), np.arange(len(coef))
    for _ in range(40):
        weights, scores = _working(rows, noise, _mean(coef[moving] @ design.T, noise))
        precision[moving] = (design.T * weights[:, None]) @ design + prior[moving]
        gradient = scores @ design - coef[moving] * prior.diagonal(0, 1, 2)[moving]
        step = np.linalg.solve(precision[moving], gradient[..., None])[..., 0]
        unsettled = np.sum(step * gradient, axis=1) > 1e-3
        moving, step = moving[unsettled], step[unsettled]
        if not len(moving):
            break
        longest = np.abs(step @ design.T).max(axis=1, keepdims=True)
        coef[moving] += step / np.maximum(longest / LONGEST_STEP, 1.0)
    return coef, precision


def _mean(eta: np.ndarray, noise: Scatter) -> np.ndarray:
    return from_scale(np.clip(eta, -30, 30), noise.y_scale)


def _working(rows: Rows, noise: Scatter, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's information about its linear predictor, and its score."""
    if noise.family == "binomial":
        trials = rows.weights / (1 + (rows.weights - 1) * noise.dispersion)
        return trials * mean * (1 - mean), trials * (rows.y - mean)
    exposure = rows.weights / (1 + noise.dispersion * mean * rows.weights)
    return exposure * mean, exposure * (rows.y - mean)


def _log_likelihood(rows: Rows, noise: Scatter, mean: np.ndarray) -> np.ndarray:
    gammaln, betaln = scipy.special.gammaln, scipy.special.betaln
    y, excess = rows.y, noise.dispersion
    if noise.family == "binomial":  # without the binomial coefficients, which all share
        yes, no = y * rows.weights, (1 - y) * rows.weights
        if not excess:
            return np.log(mean) @ yes + np.log1p(-mean) @ no
        a, b = mean * (1 / excess - 1), (1 - mean) * (1 / excess - 1)
        return np.sum(betaln(yes + a, no + b) - betaln(a, b), axis=1)
    y, mean = y * rows.weights, mean * rows.weights
    shared = np.log(mean) @ y - gammaln(y + 1).sum()
    if not excess:
        return shared - mean.sum(axis=1)
    shared += np.sum(gammaln(y + 1 / excess) - gammaln(1 / excess) + y * np.log(excess))
    return shared - np.log1p(excess * mean) @ (y + 1 / excess)
