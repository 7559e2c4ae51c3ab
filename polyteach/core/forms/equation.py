"""A fit as an equation that gives the same curve when it is retyped."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from html import escape
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.core.forms.coefficients import Coefficients
from polyteach.core.linalg.conversion import Family, conversion
from polyteach.core.specification.factors import group_name
from polyteach.core.specification.options import Specification
from polyteach.core.terms import Level, Term, Terms, Wave, in_order, powers_of, without

if TYPE_CHECKING:
    from polyteach.core.polynomial import Fit

EXPONENT = re.compile(r"e(.+)")
READABLE_DIGITS = 10  # an equation that needs more is centred, if that shortens it
USELESS = 1e-5  # an equation that float64 evaluates no better than this share of y's range
GROUPS_SHOWN = 12  # up to this many groups get a line each


@dataclass(frozen=True, repr=False)
class Equation:
    """response = Σ coef × Π (predictor − centre)^power on the fitted scales, as printed."""

    spec: Specification
    centres: tuple[Decimal, ...]
    terms: Terms
    coef: tuple[str, ...]
    digits: int
    unrounded: tuple[float, ...]

    @property
    def response(self) -> str:
        """What the equation gives."""
        y = self.spec.response
        if self.spec.family == "binomial":
            return f"P({y.name} = {y.levels[1]})" if y.levels else f"P({y.name})"
        return f"{y.name} per {self.spec.trials}" if self.spec.trials else y.name

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(predictor.name for predictor in self.spec.predictors)

    def expression(
        self,
        names: Sequence[str] | None = None,
        times: str = "*",
        power: str = "**{}",
        function: Callable[[str], str] = str,
        indicator: Callable[[str, str], str] = "({} == {!r})".format,
    ) -> str:
        """The right-hand side, in y's own units: Python by default.

        `function` spells "exp", "log", "sqrt", "sin" and "cos", and `indicator` writes the test
        that a factor has a level.
        """
        names = names or self.names

        def factor(v: int, entry: Any) -> str:
            if isinstance(entry, Level):
                return indicator(names[v], entry.name)
            if isinstance(entry, Wave):
                return f"{function(entry.function)}({entry.frequency!r}{times}{names[v]})"
            scale, centre = self.spec.predictors[v].scale, self.centres[v]
            name = names[v] if scale == "linear" else f"{function(scale)}({names[v]})"
            moved = f"({name} {'-' if centre > 0 else '+'} {abs(centre):f})" if centre else name
            return moved + (power.format(entry) if entry > 1 else "")

        text = ""
        for term, coef in zip(self.terms, self.coef, strict=True):
            if coef.lstrip("-") != "0":
                sign = (" - " if text else "-") if coef[0] == "-" else (" + " if text else "")
                factors = [factor(v, entry) for v, entry in enumerate(term) if entry]
                text += sign + times.join([coef.lstrip("-"), *factors])
        exp, text = function("exp"), text or "0"
        return {
            "linear": text,
            "log": f"{exp}({text})",
            "sqrt": f"({text}){power.format(2)}",
            "logit": f"1 / (1 + {exp}(-({text})))",
        }[self.spec.link_name]

    def by_group(self) -> dict[str, Equation]:
        """An equation for each group, under its name; or this one, if there are none or many."""
        groups = {
            v: p.levels
            for v, p in enumerate(self.spec.predictors)
            if p.levels and not p.block and any(term[v] for term in self.terms)
        }
        if not 1 < math.prod(map(len, groups.values())) <= GROUPS_SHOWN:
            return {"": self}
        cells = [dict(zip(groups, c, strict=True)) for c in product(*groups.values())]
        names = ({self.spec.predictors[v].name: c[v] for v in groups} for c in cells)
        return dict(zip(map(group_name, names), map(self._within, cells), strict=True))

    def _within(self, cell: dict[int, str]) -> Equation:
        """Each sum is rounded afresh, by no more than its parts were."""
        sums: dict[Term, np.ndarray] = {}
        for term, coef, value in zip(self.terms, self.coef, self.unrounded, strict=True):
            if all(not term[v] or term[v].name == level for v, level in cell.items()):
                term, error = without(term, cell), abs(float(coef) - value) + 4e-16 * abs(value)
                sums[term] = sums.get(term, 0) + np.array([value, error])
        terms = in_order(sums)
        values, errors = np.array([sums[term] for term in terms]).reshape(-1, 2).T.tolist()
        printed = tuple(map(_shortest, values, errors))
        return replace(self, terms=terms, coef=printed, unrounded=tuple(values))

    def __repr__(self) -> str:
        return "\n".join(
            f"{group}{group and ': '}{self.response} = "
            + one.expression(power="^{}", indicator="{}[{}]".format)
            for group, one in self.by_group().items()
        )

    def _repr_html_(self) -> str:
        opening = '<p class="polyteach-equation tex2jax_ignore mathjax_ignore">'
        lines = (
            f"{escape(group)}{group and ': '}<var>{escape(self.response)}</var> = {one._typeset()}"
            for group, one in self.by_group().items()
        )
        return f"{opening}{'<br>'.join(lines)}</p>"

    def _typeset(self) -> str:
        names = [f"<var>{escape(name)}</var>" for name in self.names]
        typeset = replace(self, coef=tuple(EXPONENT.sub(_times_ten, coef) for coef in self.coef))
        right = typeset.expression(
            names, "·", "<sup>{}</sup>", indicator=lambda name, level: f"{name}[{escape(level)}]"
        )
        right = re.sub(r"</var> ([-+]) (?=[\d.]+\))", _unbroken, right)  # keep (x − 6) on one line
        right = right.replace(" - ", " −&nbsp;").replace(" + ", " +&nbsp;")
        return re.sub(r"(^|\()-", r"\1−", right)


def equation(fit: Fit, tolerance: float = 1e-6) -> Equation:
    """The shortest equation whose rounding moves the curve, anywhere in the data's range, by
    less than `tolerance` times the range of y and 1000 × `tolerance` times the noise."""
    data, basis, y = fit.solution.data, fit.solution.basis, _heights(fit)
    spread = float(np.ptp(y)) or abs(float(y[0]))
    noise = math.sqrt(fit.rss / (fit.n if data.weights is None else data.weights.sum()))
    allowed = tolerance * min(spread, max(1000 * noise, 1e-7 * spread))

    raw = centred = None
    with suppress(PolyteachError):  # the coefficients overflow
        origins = [Decimal(-offset) for offset in basis.offsets]
        raw = _rounded(fit, fit.terms, fit.coef.to_numpy(), origins, allowed)
        if raw and raw.digits <= READABLE_DIGITS:
            return raw
    with suppress(PolyteachError):
        centres = [_round_middle(low, high) for low, high in data.ranges.T]
        centres = [Decimal(0) if v in data.factors else c for v, c in enumerate(centres)]
        matrix = conversion(basis, [Family(centre=centre) for centre in centres])
        coef = Coefficients(fit, [str(term) for term in basis.products], "", matrix).coef
        centred = _rounded(fit, basis.products, coef.to_numpy(), centres, allowed)
    if raw and (centred is None or raw.digits <= centred.digits + 1):
        return raw
    if centred is None:
        raise PolyteachError(
            "No equation in powers of the predictors gives this curve in float64 arithmetic. "
            "Use fit.predict, or lower the degree."
        )
    return centred


def _rounded(
    fit: Fit, terms: Terms, coef: np.ndarray, centres: list[Decimal], allowed: float
) -> Equation | None:
    """The equation with the fewest digits that stay within `allowed`, or else with all 17.

    None if its terms cancel so badly that float64 could not evaluate it.
    """
    reach = np.abs(fit.data.ranges - np.array(centres, dtype=float)).max(axis=0)
    with np.errstate(over="ignore", invalid="ignore"):
        largest = (reach ** np.array([*map(powers_of, terms)])).prod(
            axis=1
        )  # each term's size within the data
        arithmetic = np.finfo(float).eps * np.abs(coef) @ largest  # lost in evaluating it
        # A term too small to matter is left out.
        negligible = np.abs(coef) * largest <= allowed / (10 * len(coef))
        for digits in range(4, 18):
            printed = tuple(f"{value:.{digits}g}" for value in np.where(negligible, 0.0, coef))
            if np.abs(np.array(printed, dtype=float) - coef) @ largest + arithmetic <= allowed:
                break
    y = _heights(fit)
    if not arithmetic <= USELESS * np.ptp(y) + 1e-13 * np.abs(y).max():
        return None
    pairs = zip(centres, fit.data.predictors, strict=True)
    shown = tuple(centre + predictor.offset for centre, predictor in pairs)
    return Equation(fit.data.spec, shown, terms, printed, digits, tuple(coef.tolist()))


def _shortest(value: float, error: float) -> str:
    """`value` in as few digits as keep it within `error`."""
    texts = ("0", *(f"{float(f'{value:.{digits}g}'):.15g}" for digits in range(1, 16)))
    return next((text for text in texts if abs(float(text) - value) <= error), repr(value))


def _heights(fit: Fit) -> np.ndarray:
    """y on the polynomial's scale. A family's has no such values, so one unit stands for them."""
    return fit.data.y if fit.data.spec.family == "normal" else np.array([0.0, 1.0])


def _times_ten(exponent: re.Match[str]) -> str:
    return f"×10<sup>{int(exponent[1])}</sup>".replace("-", "−")


def _unbroken(shift: re.Match[str]) -> str:
    return f"</var>&nbsp;{shift[1].replace('-', '−')}&nbsp;"


def _round_middle(low: float, high: float) -> Decimal:
    """A number near the middle that is short to write."""
    places = -math.floor(math.log10((high - low) / 5))
    return Decimal(repr(round(float(low + high) / 2, places))).normalize()
