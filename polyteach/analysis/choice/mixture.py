"""The average of the candidates, whose intervals allow for not knowing which is right."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

from polyteach.analysis.choice.comparing.posteriors import Candidate, Posterior
from polyteach.analysis.choice.models.means import StepCurve
from polyteach.analysis.choice.models.numbers import Rows, from_scale, log_slope, to_scale

LEADING, SAMPLED = 20, 20  # the best candidates, and a sample that stands for all the rest
DRAWS, CHUNK = 2000, 4096


@dataclass(frozen=True, eq=False)
class Average:
    """A mixture of posteriors of one family."""

    parts: tuple[Posterior, ...]
    weights: np.ndarray
    widening: Callable[[Rows], np.ndarray] | None = None  # a factor for every spread, by row

    @classmethod
    def of(cls, candidates: list[Candidate]) -> Average:
        """`candidates` come best first."""
        weights = np.array([candidate.weight for candidate in candidates])
        if len(weights) > LEADING + SAMPLED:
            totals = np.cumsum(weights[LEADING:])
            picked = np.searchsorted(totals, (np.arange(SAMPLED) + 0.5) / SAMPLED * totals[-1])
            weights[LEADING:] = np.bincount(picked, minlength=len(totals)) * totals[-1] / SAMPLED
        parts, shares = [], []
        for i in np.flatnonzero(weights):
            variants = _either_side(candidates[i].posterior())
            parts += variants
            shares += [weights[i] / len(variants)] * len(variants)
        return cls(tuple(parts), np.array(shares) / sum(shares))

    def quantiles(self, rows: Rows, levels: list[float], repeats: int = 0) -> np.ndarray:
        """A row for each level: quantiles of the curve, or of the mean of `repeats` readings."""
        if rows.n > CHUNK:
            chunks = (rows.take(slice(i, i + CHUNK)) for i in range(0, rows.n, CHUNK))
            return np.hstack([self.quantiles(chunk, levels, repeats) for chunk in chunks])
        parts = self._at(rows, repeats)
        return np.array([self._quantile(*parts, level) for level in levels])

    def density(self, rows: Rows) -> np.ndarray:
        """The probability density of each row's y, as a new reading with normal noise."""
        centres, spreads, weights = self._at(rows, 1)
        scales, df = [part.noise.y_scale for part in self.parts], np.c_[[p.df for p in self.parts]]
        t = (np.array([to_scale(rows.y, scale) for scale in scales]) - centres) / spreads
        logs = -(df + 1) / 2 * np.log1p(np.clip(t, -1e100, 1e100) ** 2 / df)
        logs -= scipy.special.betaln(df / 2, 0.5) + np.log(np.sqrt(df) * spreads)
        return np.sum(weights * np.exp(logs + [log_slope(rows.y, s) for s in scales]), axis=0)

    def draws(self, rows: Rows) -> np.ndarray:
        """Curves drawn from the posterior, one a row, in y's own units. The seed is fixed."""
        rng, drawn = np.random.default_rng(0), []
        counts = np.diff(np.round(np.cumsum(self.weights) * DRAWS).astype(int), prepend=0)
        designs = {curve: curve.columns(rows) for curve in {part.curve for part in self.parts}}
        for part, count in zip(self.parts, counts, strict=True):
            t = rng.standard_normal((count, len(part.coef)))
            if part.df < np.inf:
                t /= np.sqrt(rng.chisquare(part.df, (count, 1)) / part.df)
            values = (part.coef + t @ part.root.T) @ designs[part.curve][:, : len(part.coef)].T
            drawn.append(from_scale(values, part.noise.y_scale))
        return np.vstack(drawn)

    def residuals(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """At the rows that were fitted: each part's standardised residuals, and the share of the
        noise's variance that fitting leaves in them."""
        centres, doubts, noises = self._moments(rows, 1)
        left = np.maximum(1 - doubts / noises, 0.05)
        y = np.array([to_scale(rows.y, part.noise.y_scale) for part in self.parts])
        return (y - centres) / np.sqrt(noises * left), left

    def scores(self, rows: Rows) -> np.ndarray:
        """The same for the whole average: standard normal, if its noise is right."""
        below = self.weights @ scipy.special.ndtr(self.residuals(rows)[0])
        return scipy.special.ndtri(np.clip(below, 1e-12, 1 - 1e-12))

    def _moments(self, rows: Rows, repeats: int) -> np.ndarray:
        """For each part at each row: the curve, its variance, and that of the readings' mean."""
        designs = {curve: curve.columns(rows) for curve in {part.curve for part in self.parts}}
        moments, known = np.zeros((3, len(self.parts), rows.n)), dict[object, np.ndarray]()
        for i, part in enumerate(self.parts):
            design = designs[part.curve][:, : len(part.coef)]
            moments[:2, i] = design @ part.coef, np.sum((design @ part.root) ** 2, axis=1)
            if repeats:
                moments[2, i] = part.sigma**2 * part.noise.variance(rows, known, repeats) + 1e-300
        if self.widening:
            moments[1:] *= self.widening(rows) ** 2
        return moments

    def _at(self, rows: Rows, repeats: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each part's centre, spread and weight at each row."""
        centres, doubts, noises = self._moments(rows, repeats)
        # A curve in log x has no say where x is zero or less.
        takes = np.array([part.curve.axes.takes(rows.x) for part in self.parts])
        weights = self.weights[:, None] * (takes | ~takes.any(axis=0))
        return centres, np.sqrt(doubts + noises) + 1e-150, weights / weights.sum(axis=0)

    def _quantile(
        self, centres: np.ndarray, spreads: np.ndarray, weights: np.ndarray, level: float
    ) -> np.ndarray:
        """Solve Σ weight·P(part < y) = level by regula falsi, between the parts' own quantiles."""
        special, scales = scipy.special, np.array([part.noise.y_scale for part in self.parts])
        df = np.minimum([[part.df] for part in self.parts], 1e9)
        t, z = special.stdtrit(df, level), special.ndtri(level)
        # √(df·log(1 + t²/df)) is nearly normal. This factor makes it exactly so at the level.
        factor = z**2 / np.log1p(t**2 / df) if z else df
        if scales[0] == "logit":  # all parts share the link, so the search can be on it
            scales[:] = "linear"
        ends = centres + t * spreads
        for scale in set(scales):
            ends[scales == scale] = from_scale(ends[scales == scale], scale)
        # The search runs on asinh y, since far from the data the ends differ by many decades.
        middle = np.median(ends, axis=0)
        unit = np.median(np.abs(ends - middle), axis=0) + 1e-14 * np.abs(middle) + 1e-150
        low, high = np.arcsinh(np.clip([ends.min(0), ends.max(0)] - middle, -1e150, 1e150) / unit)

        def excess(place: np.ndarray) -> np.ndarray:
            y, ratios = middle + unit * np.sinh(place), np.empty(centres.shape)
            for scale in set(scales):
                ratios[scales == scale] = to_scale(y, scale)
            ratios = np.clip((ratios - centres) / spreads, -1e100, 1e100)
            normal = np.sign(ratios) * np.sqrt(factor * np.log1p(ratios**2 / df))
            share = np.sum(weights * special.ndtr(normal), axis=0)
            return special.ndtri(np.clip(share, 1e-15, 1 - 1e-15)) - z

        below, above = np.minimum(excess(low), -1e-300), np.maximum(excess(high), 1e-300)
        place, was_above = low, np.zeros(len(low), bool)
        for turn in range(60):
            place = low + (high - low) * below / (below - above)
            value = excess(place)
            if ((np.abs(value) < 1e-7) | (high - low < 1e-7)).all():
                break
            is_above = value > 0
            stuck = np.where((is_above == was_above) & (turn > 0), 0.5, 1.0)  # the Illinois rule
            low, below = np.where(is_above, [low, below * stuck], [place, value - 1e-300])
            high, above = np.where(is_above, [place, value], [high, above * stuck])
            was_above = is_above
        y = middle + unit * np.sinh(place)
        return from_scale(y, "logit") if self.parts[0].noise.y_scale == "logit" else y


def _either_side(part: Posterior) -> list[Posterior]:
    """A step may lie anywhere between two rows, so it counts as one near each of them."""
    if not isinstance(part.curve, StepCurve):
        return [part]
    a, b = part.curve.between
    near = (a + (b - a) / 100, b - (b - a) / 100)
    return [replace(part, curve=replace(part.curve, between=(x, x))) for x in near]
