"""The model's options, and the `Specification` that records them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypedDict

import numpy as np

from polyteach.core.arguments import one_of, positive, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.lookup import find_column
from polyteach.core.specification.scales import OFFERED, SCALES, Scale
from polyteach.core.specification.variables import Predictor
from polyteach.core.terms import Terms, label
from polyteach.core.typing import Column

CURVES = ("separate", "parallel")
NOISES = ("equal", "proportional", "power", "two-part", "ar1")
LINKS = {"normal": "linear", "binomial": "logit", "poisson": "log"}
MAX_SEASON = 6


class ModelOptions(TypedDict, total=False):
    """The options of `pt.fit` that say which model is meant. See there for their meanings."""

    groups: Column | Sequence[str] | None
    blocks: Column | Sequence[str] | None
    curves: str | None
    subject: Column | None
    season: int | None
    x_scale: str | Mapping[str, str] | None
    y_scale: str | None
    noise: str | None
    family: str | None
    trials: Column | int | None
    dispersion: float | str | None


@dataclass(frozen=True)
class Specification:
    """What each variable is, and what is assumed of the noise. It holds no data."""

    predictors: tuple[Predictor, ...] = (Predictor("x"),)
    response: Predictor = Predictor("y")  # noqa: RUF009
    family: str = "normal"
    noise: str = "equal"
    curves: str = "separate"
    season: int = 0  # how many yearly harmonics
    subject: str | None = None  # the name of the column that says whose each row is
    trials: str | None = None  # and of the one that counts the trials
    weight_rule: str | None = None  # such as "1/x^2"
    dispersion: float | str | None = None

    @cached_property
    def symbols(self) -> list[str]:
        """The predictors as formulas name them."""
        return [predictor.symbol for predictor in self.predictors]

    @cached_property
    def time(self) -> int | None:
        """The predictor that puts the rows in order: the first of dates, or else of numbers."""
        numeric = [v for v, predictor in enumerate(self.predictors) if not predictor.levels]
        return min(numeric, key=lambda v: not self.predictors[v].unit, default=None)

    @property
    def link_name(self) -> str:
        """The scale on which the polynomial describes y."""
        return self.response.scale if self.family == "normal" else LINKS[self.family]

    @property
    def link(self) -> Scale:
        return SCALES[self.link_name]

    @property
    def least_squares(self) -> bool:
        """Whether one least-squares solution, with the user's weights, is the whole fit."""
        return self.family == "normal" and self.noise == "equal"

    def to_response(self, eta: Any) -> np.ndarray:
        """The polynomial's values in y's own units."""
        return self.link.inverse(np.asarray(eta, dtype=float))

    def from_response(self, y: Any) -> np.ndarray:
        """Values of y on the polynomial's scale; not finite where the scale has no such value."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.link.forward(np.asarray(y, dtype=float))

    def labels(self, terms: Terms) -> list[str]:
        return list(_labels(terms, tuple(self.symbols)))

    def changed(self, **options: Any) -> Specification:
        """With these options checked and applied. None leaves one as it is."""
        options = {name: value for name, value in options.items() if value is not None}
        for name, choices in {"family": LINKS, "noise": NOISES, "curves": CURVES}.items():
            if name in options:
                options[name] = one_of(options[name], name, choices)
        if "season" in options:
            options["season"] = whole_number(+options["season"], "season", most=MAX_SEASON)
        if options.get("dispersion", "estimated") != "estimated":
            options["dispersion"] = positive(
                options["dispersion"], 'dispersion, unless "estimated",'
            )
        if "y_scale" in options:
            scale = one_of(options.pop("y_scale"), "y_scale", OFFERED)
            options["response"] = replace(self.response, scale=scale)
        if "x_scale" in options:
            options["predictors"] = self._rescaled(options.pop("x_scale"))
        spec = replace(self, **options)
        spec._check()
        return spec

    def _rescaled(self, scales: str | Mapping[str, str]) -> tuple[Predictor, ...]:
        names = [predictor.name for predictor in self.predictors]
        if not isinstance(scales, Mapping):
            numeric = [p for p in self.predictors if not p.levels]
            plain = [p for p in numeric if p.origin is None]
            scales = {p.name: scales for p in plain or numeric}
        wanted = {find_column(names, name): scale for name, scale in scales.items()}
        changed = []
        for p in self.predictors:
            scale = one_of(wanted.get(p.name, p.scale), "x_scale", OFFERED)
            if scale != "linear" and (p.levels or p.origin is not None or p.offset):
                kind = "groups" if p.levels else "very long integers" if p.offset else "dates"
                raise PolyteachError(f"{p.name} holds {kind}, which can't take a {scale} scale.")
            changed.append(replace(p, scale=scale))
        return tuple(changed)

    def _check(self) -> None:
        if self.family == "normal":
            if self.trials or self.dispersion:
                raise PolyteachError(
                    f"{'trials' if self.trials else 'dispersion'} applies only to "
                    'family="binomial" or "poisson".'
                )
        elif self.noise != "equal" or self.response.scale != "linear":
            raise PolyteachError(
                f"The {self.family} family has its own scale and noise, so leave out y_scale and "
                'noise. For dependent rows, use subject= or errors="HAC".'
            )
        time = None if self.time is None else self.predictors[self.time]
        if self.season and (time is None or time.origin is None or time.unit != "days"):
            raise PolyteachError("A season is a yearly cycle, so it needs a predictor of dates.")
        if self.noise == "ar1" and time is None:
            raise PolyteachError("AR(1) noise needs a numeric predictor to put the rows in order.")


@lru_cache(maxsize=64)
def _labels(terms: Terms, symbols: tuple[str, ...]) -> list[str]:
    return [label(term, symbols) for term in terms]
