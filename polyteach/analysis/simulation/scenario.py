"""What a simulation assumes: a true curve, the x observed, and the noise."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from polyteach.analysis.given import require_plain
from polyteach.core.arguments import positive, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.inference.intervals import average_noise
from polyteach.core.inputs import LARGEST, prepare_x
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit

ROWS, NOISE, RUNS = 30, 0.3, 2000
GRID = 201
MOST_ROWS, MOST_RUNS, MOST_PLACES = 10**7, 100_000, 5000
USUAL_DRAWS, MOST_DRAWS = 10**7, 10**9  # runs × rows
LEAST_NOISE = 1e-13  # as a share of the largest true value
BATCH = 250_000  # numbers held at once

OfRows = Callable[[np.ndarray], np.ndarray]  # of encoded rows


def sine(x: np.ndarray) -> np.ndarray:
    """sin 2πx, the true curve unless another is given."""
    return np.sin(2 * np.pi * x)


@dataclass(frozen=True, eq=False)
class Scenario:
    """Samples are y = truth(x) + sigma(x)·ε on fixed x, with ε standard normal."""

    data: Data  # its y is the truth, without noise
    truth: OfRows
    sigma: OfRows
    at: np.ndarray  # the rows at which fits are judged

    @cached_property
    def noise(self) -> np.ndarray:
        """The noise's standard deviation in each row of the data."""
        return self.sigma(self.data.x)

    @cached_property
    def truth_at(self) -> np.ndarray:
        """The true curve at each row of `at`."""
        return self.truth(self.at)

    @cached_property
    def noise_at(self) -> np.ndarray:
        """The noise's standard deviation at each row of `at`."""
        return self.sigma(self.at)

    def __getstate__(self) -> dict[str, Any]:
        """A lambda can't be pickled, so the functions' values are kept in their place."""
        values = {name: getattr(self, name) for name in ("noise", "truth_at", "noise_at")}
        return {**vars(self), **values, "truth": _not_kept, "sigma": _not_kept}

    @property
    def weighted(self) -> Data:
        """The data with their true weights, 1/σ²."""
        positive(self.noise.min().item(), "For a weighted fit, every value of sigma")
        return replace(self.data, weights=self.noise**-2)

    @property
    def index(self) -> pd.Index:
        """The rows of `at`, in the user's own units."""
        columns = [p.decode(x) for p, x in zip(self.data.predictors, self.at.T, strict=True)]
        if len(columns) == 1:
            return pd.Index(columns[0], name=self.data.names[0])
        return pd.MultiIndex.from_arrays(columns, names=self.data.names)

    def on(self, x: np.ndarray) -> Scenario:
        """The same scenario, observed at other encoded rows."""
        return replace(self, data=replace(self.data, x=x, y=self.truth(x), labels=None))

    def thinned(self, most: int) -> tuple[Scenario, str]:
        """With no more than `most` rows; and a sentence that says so, if there were more."""
        if self.data.n <= most:
            return self, ""
        note = f" The samples have {most:,} rows, spread as the {self.data.n:,} are."
        return self.on(like(self.data, most)), note

    def judged_on(self, count: int) -> Scenario:
        """The same scenario, judged on a grid of `count` values of its only predictor."""
        return replace(self, at=np.linspace(self.data.ranges[0], self.data.ranges[1], count))

    def runs(self, wanted: Any) -> int:
        """How many samples to draw: as asked, or as many as are quick."""
        if wanted is None:
            return int(np.clip(USUAL_DRAWS // self.data.n, 10, RUNS))
        runs = whole_number(wanted, "runs", least=2, most=MOST_RUNS)
        if runs * self.data.n > MOST_DRAWS:
            raise PolyteachError(
                f"{runs:,} runs of {self.data.n:,} rows need {runs * self.data.n:,} random "
                f"numbers, and the limit is {MOST_DRAWS:,}. Use fewer runs or rows."
            )
        return runs

    def samples(self, runs: int, seed: Any) -> Iterator[np.ndarray]:
        """Simulated responses, a row a run, in batches."""
        rng, n = np.random.default_rng(whole_number(seed, "seed")), self.data.n
        size = max(BATCH // max(n, len(self.at)), 1)
        for start in range(0, runs, size):
            yield self.data.y + self.noise * rng.standard_normal((min(size, runs - start), n))


def read_scenario(truth: Any, x: Any, sigma: Any, *, data: Any = None, at: Any = None) -> Scenario:
    """Check what the user gave. A `Fit` as the truth brings its own x and noise level."""
    if isinstance(truth, Scenario):
        return truth
    if isinstance(truth, Fit):
        require_plain(truth.data, "A simulation of independent normal noise")
        if sigma is None:
            sigma = average_noise(truth) ** 0.5
            if sigma == 0:
                raise PolyteachError("The fit is exact, so it shows no noise. Give sigma.")
        design = _rows_for(truth, x, data)
        curve: OfRows = truth.solution.evaluate
    else:
        if truth is not None and not callable(truth):
            raise PolyteachError(
                "The first argument is the true curve: a function of x, such as np.sin, or a "
                "fit. To study your own data, pass pt.fit(x, y, degree)."
            )
        if x is None or isinstance(x, Integral):
            x = np.linspace(0, 1, whole_number(ROWS if x is None else x, "x", 2, MOST_ROWS))
        design = prepare_x(x, data=data)
        curve = _of_rows(truth or sine, design, "The true function")
    design = replace(design, y=curve(design.x), weights=None)
    scenario = Scenario(design, curve, _read_noise(sigma, design), _places(design, at))
    if (noise := scenario.noise.max()) <= (least := LEAST_NOISE * np.abs(design.y).max()):
        raise PolyteachError(
            f"Noise of {noise:.2g} would be lost in the rounding of the true values. Give a sigma "
            f"above {least:.2g}."
        )
    return scenario


def _not_kept(x: np.ndarray) -> np.ndarray:
    raise PolyteachError("A pickled simulation keeps its numbers but not its functions. Rerun it.")


def like(design: Data, rows: int) -> np.ndarray:
    """Evenly spaced quantiles of the only predictor: more or fewer rows, spread as it is."""
    values = np.sort(design.single("Changing the number of rows"))
    positions = np.linspace(0, design.n - 1, rows)
    return np.interp(positions, np.arange(design.n), values)[:, None]


def _rows_for(fit: Fit, x: Any, data: Any) -> Data:
    if x is None:
        return fit.data
    if isinstance(x, Integral):
        rows = like(fit.data, whole_number(x, "x", 2, MOST_ROWS))
    else:
        rows = fit.data.encode(x if data is None else data)
    return replace(fit.data, x=rows, labels=None)


def _places(design: Data, at: Any) -> np.ndarray:
    """An even grid on one predictor. With several, the rows: a grid would leave the data."""
    if at is not None:
        places = design.encode(at)
        whole_number(len(places), "The number of values in at", 1, MOST_PLACES)
        return places
    if len(design.predictors) == 1:
        return np.linspace(design.ranges[0], design.ranges[1], GRID)
    if design.n <= MOST_PLACES:
        return design.x
    return design.x[np.random.default_rng(0).choice(design.n, MOST_PLACES, replace=False)]


def _read_noise(sigma: Any, design: Data) -> OfRows:
    if not callable(sigma):
        level = NOISE if sigma is None else positive(sigma, "sigma")
        return lambda x: np.full(len(x), level)
    curve = _of_rows(sigma, design, "sigma")

    def checked(x: np.ndarray) -> np.ndarray:
        values = curve(x)
        if values.min() < 0:
            raise PolyteachError(f"sigma is a standard deviation, but falls to {values.min():g}.")
        return values

    return checked


def _of_rows(function: Callable[..., Any], design: Data, name: str) -> OfRows:
    """The user's function, which takes each predictor in its own units, as one of encoded rows."""

    def curve(x: np.ndarray) -> np.ndarray:
        columns = [p.decode(column) for p, column in zip(design.predictors, x.T, strict=True)]
        try:
            with np.errstate(all="ignore"):
                values = np.broadcast_to(np.asarray(function(*columns), dtype=float), len(x))
        except (TypeError, ValueError) as error:
            raise PolyteachError(
                f"{name} must take an array for each predictor ({', '.join(design.names)}) and "
                f"return a number for each row, as np.sin does, but: {error}"
            ) from error
        if not (usable := np.abs(values) < LARGEST).all():
            row = usable.argmin()
            place = ", ".join(f"{n} = {c[row]}" for n, c in zip(design.names, columns, strict=True))
            raise PolyteachError(f"{name} is {values[row]} at {place}. Keep x where it is finite.")
        return values

    return curve
