"""A candidate, its weight, and what it believes about its coefficients."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from polyteach.analysis.choice.models.means import Curve, Polynomial, Stop
from polyteach.analysis.choice.models.numbers import Rows, from_scale
from polyteach.analysis.choice.models.scatter import Scatter

PLAIN_STANDS = 0.2  # with this probability

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Pairing:
    """The candidates that share a curve and a noise model."""

    curve: Curve
    noise: Scatter
    stops: tuple[Stop, ...]  # one for each candidate
    log_weights: np.ndarray  # prior × marginal likelihood
    best: float = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "best", float(self.log_weights.max()))

    def posterior(self, index: int) -> Posterior:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Candidate:
    """One of a pairing's candidates, with its share of the posterior probability."""

    pairing: Pairing
    index: int
    weight: float

    @property
    def curve(self) -> Curve:
        return self.pairing.curve

    @property
    def noise(self) -> Scatter:
        return self.pairing.noise

    @property
    def degree(self) -> int:
        """For a curve that is no polynomial, its stage."""
        return self.pairing.stops[self.index].degree

    @property
    def constant(self) -> bool:
        """Whether y depends on nothing but the experiment's blocks."""
        return self.pairing.stops[self.index].blocks == 1

    def posterior(self) -> Posterior:
        return self.pairing.posterior(self.index)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The coefficients are `coef` + `root`·t, for a multivariate t with `df` degrees of freedom."""

    curve: Curve
    noise: Scatter
    coef: np.ndarray
    root: np.ndarray
    sigma: float
    df: float

    def curve_at(self, rows: Rows) -> np.ndarray:
        """The fitted curve in y's own units."""
        columns = self.curve.columns(rows)[:, : len(self.coef)]
        return from_scale(columns @ self.coef, self.noise.y_scale)


def weighed(pairings: list[Pairing], window: float = 12.0) -> list[Candidate]:
    """The candidates within `window` of the best in log weight (Occam's window), best first."""
    top = max(pairing.best for pairing in pairings)
    found = [
        (pairing, int(index), np.exp(pairing.log_weights[index] - top))
        for pairing in pairings
        if pairing.best >= top - window
        for index in np.flatnonzero(pairing.log_weights >= top - window)
    ]
    total = sum(weight for *_, weight in found)
    found.sort(key=lambda item: -item[2])
    return [Candidate(pairing, index, float(weight / total)) for pairing, index, weight in found]


def without_drift(candidates: list[Candidate]) -> list[Candidate]:
    """Reweighted against serial noise that does not die away within the data.

    A drift may be all there is to a trend, so it counts against claiming one. But once a curve is
    claimed, a slow drift is part of its shape, and not of a new reading's noise.
    """
    return _reweighted(candidates, [1 / (1 + c.noise.drift**6) for c in candidates])


def with_drift(candidates: list[Candidate]) -> list[Candidate]:
    """Reweighted for where no curve is claimed: a drift then has its full prior, however short
    the series, as there is no shape for it to hide. One that far outlasts the data fades, since
    most of its variance lies beyond them."""
    factors = [
        1 / (c.noise.discount + (c.noise.discount * c.noise.drift / 2) ** 2) for c in candidates
    ]
    return _reweighted(candidates, factors)


def _reweighted(candidates: list[Candidate], factors: list[float]) -> list[Candidate]:
    weights = np.array([c.weight for c in candidates]) * factors
    weights /= weights.sum()
    return [replace(candidates[i], weight=weights[i]) for i in np.argsort(-weights, kind="stable")]


def log_total(pairings: list[Pairing]) -> float:
    """The log of the candidates' summed weights: the evidence for all of them together."""
    weights = [pairing.log_weights for pairing in pairings]
    return float(np.logaddexp.reduce(np.concatenate(weights))) if weights else -np.inf


def totals(candidates: list[Candidate], key: Callable[[Candidate], Key]) -> dict[Key, float]:
    """The probability of each value of `key`, highest first."""
    found: Counter[Key] = Counter()
    for candidate in candidates:
        found[key(candidate)] += candidate.weight  # type: ignore[assignment]
    return dict(found.most_common())


def choices(candidate: Candidate) -> dict[str, Any]:
    """What a candidate chooses, by the names of the options."""
    curve, noise, normal = candidate.curve, candidate.noise, candidate.noise.family == "normal"
    return {
        "curve": curve.name,
        "degree": candidate.degree if isinstance(curve, Polynomial) else None,
        "x_scale": curve.axes.scales,
        "y_scale": noise.y_scale if normal else "linear",
        "family": noise.family,
        "curves": curve.curves,
        "noise": noise.kind,
    }


def representative(candidates: list[Candidate]) -> Candidate:
    """The likeliest mean, and the likeliest noise for it. The plain choice stands unless it is
    clearly beaten: the intervals allow for the others in any case."""

    def likeliest(key: Callable[[Candidate], Hashable]) -> list[Candidate]:
        best = next(iter(totals(candidates, key)))
        return [c for c in candidates if key(c) == best]

    def leaning(plain: Callable[[Candidate], bool]) -> list[Candidate]:
        share = totals(candidates, plain)
        stands = share.get(True, 0.0) >= PLAIN_STANDS * sum(share.values())
        return [c for c in candidates if plain(c)] if stands else candidates

    candidates = leaning(lambda c: {choices(c)["y_scale"], *c.curve.axes.scales} == {"linear"})
    candidates = likeliest(lambda c: tuple(choices(c).values())[:-1])
    candidates = leaning(lambda c: c.noise.kind == "equal")
    candidates = leaning(lambda c: c.noise.kind != "fanning")  # which `pt.fit` can't name
    return likeliest(lambda c: c.noise.kind)[0]
