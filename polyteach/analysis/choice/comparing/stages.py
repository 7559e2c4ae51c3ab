"""Fill in the table of curves × noise models where it matters."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from polyteach.analysis.choice.comparing import mean_menu, noise_menu, priors
from polyteach.analysis.choice.comparing.discrete import discrete_pairings
from polyteach.analysis.choice.comparing.normal import normal_pairings
from polyteach.analysis.choice.comparing.posteriors import (
    Pairing,
    Posterior,
    representative,
    weighed,
)
from polyteach.analysis.choice.comparing.priors import Fixed
from polyteach.analysis.choice.models.means import Curve, Polynomial, StepCurve
from polyteach.analysis.choice.models.numbers import Axes, Rows, to_scale
from polyteach.analysis.choice.models.saturation import Saturating
from polyteach.analysis.choice.models.scatter import MeanSize, Scatter
from polyteach.core.observations import distinct_rows

HOPEFUL = 8.0  # a curve or noise model further than this from the best, as a log, is not pursued
SMALL = 40  # columns
EXACT = 1e-13  # residuals below this share of y are rounding
REFINED_ROWS = 100_000  # rows × noise models, where a sample's choice is refined

Key = TypeVar("Key", bound=Hashable)


@dataclass(eq=False)
class Tableau:
    """The pairings that have been worked out for some rows."""

    rows: Rows
    table: dict[tuple[Curve, Scatter], Pairing] = field(default_factory=dict)
    known: dict[object, np.ndarray] = field(default_factory=dict)
    exact: bool = False  # whether the one candidate leaves nothing but rounding

    @property
    def pairings(self) -> list[Pairing]:
        return list(self.table.values())

    @property
    def pilot(self) -> Posterior:
        """The best candidate with independent noise, which follows the data most closely."""
        pairings = [pairing for pairing in self.pairings if pairing.noise.independent]
        return weighed(pairings or self.pairings, 0)[0].posterior()

    @property
    def finalists(self) -> list[Curve]:
        """The best polynomials, up to three degrees more, and the best curve of another kind."""
        pairings = [pairing for pairing in self.pairings if isinstance(pairing.curve, Polynomial)]
        best = weighed(pairings, 0)[0]
        near = {c.curve.curves for c in pairings if c.best > best.pairing.best - HOPEFUL}
        found: dict[tuple[str, Axes], Curve] = {}
        for curve in (pairing.curve for pairing in pairings if pairing.curve.curves in near):
            top = best.degree + 3 if curve.axes is best.curve.axes else 0
            priors = {k: p for k, p in curve.log_priors.items() if k <= top}
            if priors and isinstance(curve, Polynomial):
                trimmed = replace(curve, log_priors=priors, powers=curve.powers[:top])
                found[curve.curves, curve.axes] = trimmed
        others = self.leading(lambda c: None if isinstance(c.curve, Polynomial) else c.curve, 1, 0)
        return [*found.values(), *others]

    def add(self, curves: Iterable[Curve], noises: list[Scatter]) -> None:
        for curve in curves:
            new = [noise for noise in dict.fromkeys(noises) if (curve, noise) not in self.table]
            normal = [noise for noise in new if noise.family == "normal"]
            discrete = [noise for noise in new if noise.family != "normal"]
            if isinstance(curve, Saturating):  # which was fitted to y itself
                normal, discrete = [noise for noise in normal if noise.y_scale == "linear"], []
            pairings = discrete_pairings(self.rows, curve, discrete) if discrete else []
            pairings += normal_pairings(self.rows, curve, normal, self.known) if normal else []
            self.table |= {
                (curve, pairing.noise): pairing for pairing in pairings if np.isfinite(pairing.best)
            }

    def drop(self, unwanted: Callable[[Pairing], bool]) -> None:
        self.table = {key: pairing for key, pairing in self.table.items() if not unwanted(pairing)}

    def leading(
        self, key: Callable[[Pairing], Key | None], count: int, window: float = HOPEFUL
    ) -> list[Key]:
        """The best values of `key`, other than None, within `window` of the best pairing."""
        pairings = sorted(self.table.values(), key=lambda pairing: -pairing.best)
        found = dict.fromkeys(
            key(pairing) for pairing in pairings if pairing.best >= pairings[0].best - window
        )
        return [value for value in found if value is not None][:count]


def compare(rows: Rows, fixed: Fixed, quick: bool = False) -> Tableau:
    """Small polynomials meet every noise model, and dearer curves meet the hopeful ones.

    A `quick` comparison leaves out smoothers, and noise that follows the mean.
    """
    everything = mean_menu.polynomials(rows, fixed)
    noises = noise_menu.noises(rows, fixed)
    starters = noises or noise_menu.noises(
        rows, Fixed(y_scale=fixed.y_scale, noise="equal", family="normal")
    )
    if exact := _exact(rows, everything, fixed):
        return exact
    small, rivals = _split([mean_menu.supported(curve, rows) for curve in everything])
    found = Tableau(rows)
    found.add(small, starters)
    found.add(
        rivals, [noise for noise in starters if noise.kind == "equal" and noise.independent][:3]
    )
    if not found.table:
        return found

    def rival(pairing: Pairing) -> Curve | None:
        return None if pairing.curve in small else pairing.curve

    saturates = not quick and fixed.family in (None, "normal") and fixed.y_scale in (None, "linear")
    rivals += [] if quick else mean_menu.smoothers(rows, fixed)
    rivals += mean_menu.saturating(rows, fixed, rows.weights**-0.5) if saturates else []
    found.add(rivals, [starters[0], *found.leading(_noise, 1), found.pilot.noise])

    following: list[Scatter] = []
    for _ in range(0 if quick else 3):  # each pilot is fitted with the noise that the last gave
        pilot = found.pilot
        if following and not isinstance(pilot.noise.driver, MeanSize):
            break
        following = noise_menu.noises_that_follow(pilot, rows, fixed)
        if not following:
            break
        hopeful = [*found.leading(rival, 2), pilot.curve]
        found.drop(lambda pairing: not noises or isinstance(pairing.noise.driver, MeanSize))
        found.add(small + hopeful, following)
    noises += following
    if not quick and (swelling := noise_menu.profiles(found.pilot, rows, fixed)):
        found.add(small + found.leading(rival, 4), swelling)
        noises += swelling

    noise = found.pilot.noise
    if saturates and noise.family == "normal" and bool(noise.driver) == (noise.y_scale == "linear"):
        # The saturating curves were fitted for equal noise, which now looks wrong.
        for weighted in [noise] if noise.y_scale == "linear" else following[1:2]:
            found.drop(lambda pairing: isinstance(pairing.curve, Saturating))
            refitted = mean_menu.saturating(rows, fixed, weighted.sd(rows, found.known))
            rivals = [curve for curve in rivals if not isinstance(curve, Saturating)] + refitted
            found.add(refitted, [(noises or starters)[0], weighted])
    found.add(rivals, found.leading(_noise, 1))
    if isinstance((pilot := found.pilot).curve, Saturating):
        sd = pilot.noise.sd(rows, found.known)
        found.add(mean_menu.bumped(pilot.curve, rows, sd), [pilot.noise])
        if found.pilot.curve is not pilot.curve:  # the bump had passed for noise
            found.add([found.pilot.curve], noise_menu.profiles(found.pilot, rows, fixed))
    found.add(found.leading(rival, 2), noises)
    found.add(found.leading(rival, 8), found.leading(_noise, 6, HOPEFUL / 2))
    return found


def refine(sample: Tableau, rows: Rows, fixed: Fixed) -> Tableau:
    """Compare on many rows the curves that a sample of them left in doubt, with its noise."""
    found = Tableau(rows)
    noises = [representative(weighed(sample.pairings)).noise]
    noises += sample.leading(_noise, min(REFINED_ROWS // rows.n, 8))
    found.add([_refitted(curve, rows, noises[0]) for curve in sample.finalists], noises)
    return found


def _refitted(curve: Curve, rows: Rows, noise: Scatter) -> Curve:
    if isinstance(curve, Saturating):
        return curve.fitted(rows, noise.sd(rows, {})).laid_out(rows)
    if isinstance(curve, StepCurve):
        prior = priors.OTHER_CURVES["step"]
        return mean_menu.steps_on(rows, curve.axes, curve.curves, prior)[0].laid_out(rows)
    return curve.laid_out(rows)


def _noise(pairing: Pairing) -> Scatter:
    return pairing.noise


def _split(curves: list[Curve]) -> tuple[list[Curve], list[Curve]]:
    """The candidates with few columns, and those with many."""
    parts = [
        [
            curve.ending(tuple(stop for stop in curve.stops if (curve.size(stop) > SMALL) == large))
            for curve in curves
        ]
        for large in (False, True)
    ]
    return [curve for curve in parts[0] if curve.stops], [c for c in parts[1] if c.stops]


def _exact(rows: Rows, polynomials: list[Curve], fixed: Fixed) -> Tableau | None:
    """The smallest polynomial that leaves nothing but rounding, if there is one."""
    if fixed.family not in (None, "normal"):
        return None
    plain = noise_menu.noises(rows, Fixed(y_scale=fixed.y_scale, noise="equal", family="normal"))
    distinct = distinct_rows(np.hstack([rows.x, rows.groups, rows.blocks])).max() + 1
    # Far from zero, as with years, the last digit of x moves y by more than its own does.
    lever = np.max(
        np.abs(rows.x).max(axis=0) / np.maximum(np.ptp(rows.x, axis=0), 1e-300), initial=1
    )
    exact = []
    for pairing in (
        pairing
        for curve in polynomials
        for pairing in normal_pairings(rows, curve, plain, {}, rounded=False)
    ):
        y = to_scale(rows.y, pairing.noise.y_scale)
        least = EXACT**2 * rows.weights @ (y**2 + (min(lever, 1e4) * (y - y.mean())) ** 2) + 1e-299
        for i, stop in enumerate(pairing.stops):
            # Copied rows let any curve through all the distinct ones pass for exact.
            unsaturated = pairing.curve.size(stop) < distinct or (
                rows.x.shape[1] != 1 and stop.degree <= 2
            )
            if pairing.rss[i] <= least and unsaturated:
                exact.append(
                    (pairing.noise.y_scale != "linear", pairing.curve.size(stop), pairing, stop)
                )
    if not exact:
        return None
    *_, pairing, stop = min(exact, key=lambda item: item[1] + 3 * item[0])
    found = Tableau(rows, exact=True)
    found.add([pairing.curve.ending((stop,))], [pairing.noise])
    return found
