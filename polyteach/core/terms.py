"""Terms of a polynomial as exponent tuples: with predictors a and b, (2, 1) is a²b.

In place of a power, an entry may be a factor's `Level` or a seasonal `Wave`. Both have degree 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, pi, prod
from typing import TYPE_CHECKING, Any

import numpy as np

from polyteach.core.arguments import whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.specification.factors import AVERAGE

if TYPE_CHECKING:
    from polyteach.core.observations import Data

Term = tuple[Any, ...]
Terms = tuple[Term, ...]

MAX_DEGREE = 60
MAX_TERMS = 1000
YEAR = 365.2425  # in days


@dataclass(frozen=True)
class Level:
    """The indicator of a factor's level: 1 on its rows and 0 on the others."""

    code: int
    name: str
    of: int  # how many levels the factor has

    def values(self, codes: np.ndarray) -> np.ndarray:
        return (codes == self.code) + (codes == AVERAGE) / self.of


@dataclass(frozen=True)
class Wave:
    """A sine or cosine of a date. Codes 1 and 2 repeat once a year, 3 and 4 twice, and so on."""

    code: int

    @property
    def function(self) -> str:
        return "sin" if self.code % 2 else "cos"

    @property
    def frequency(self) -> float:
        """In radians a day."""
        return 2 * pi * ((self.code + 1) // 2) / YEAR

    @property
    def name(self) -> str:
        return f"{self.function} {(self.code + 1) // 2}"

    def values(self, days: np.ndarray) -> np.ndarray:
        return getattr(np, self.function)(self.frequency * days)


OTHER_ENTRIES = (Level, Wave)


def is_power(entry: Any) -> bool:
    return not isinstance(entry, OTHER_ENTRIES)


def powers_of(term: Term) -> tuple[int, ...]:
    """The term without its levels and waves."""
    return tuple([entry if not entry or is_power(entry) else 0 for entry in term])


def degree_of(term: Term) -> int:
    """A term's total degree."""
    return sum(filter(is_power, filter(None, term)))


def effect_of(term: Term) -> Term:
    """What the terms that enter and leave a model together share, such as a factor's levels."""
    return tuple(entry if is_power(entry) else type(entry).__name__ for entry in term)


def count_terms(predictors: int, degree: int) -> int:
    """How many terms have total degree at most `degree`, the constant included.

    >>> count_terms(2, 4)
    15
    """
    return comb(predictors + degree, degree)


@lru_cache(maxsize=64)
def all_terms(predictors: int, degree: int) -> Terms:
    """Every term up to a total degree, lowest first.

    >>> all_terms(2, 2)
    ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
    """
    _check_count(count_terms(predictors, degree), f"Degree {degree} in {predictors} predictors")
    terms = []
    for total in range(degree + 1):
        for factors in combinations_with_replacement(range(predictors), total):
            powers = [0] * predictors
            for v in factors:
                powers[v] += 1
            terms.append(tuple(powers))
    return tuple(terms)


def terms_for(data: Data, degree: Any) -> Terms:
    """The terms of the model of this degree, with its groups, blocks and season.

    The powers of a two-valued predictor among several are left out.
    """
    degree = whole_number(degree, "degree", most=MAX_DEGREE)
    terms, factors = all_terms(len(data.numeric), degree), data.factors
    if factors:
        terms = tuple(_placed(data, zip(data.numeric, term, strict=True)) for term in terms)
    if degree > 1 and (flat := two_valued(data)):
        terms = tuple(term for term in terms if all(term[v] <= 1 for v in flat))
    if not factors and not data.spec.season:
        return terms
    columns = [*data.blocks, *data.numeric]
    shifts = [_placed(data, [(v, entry)]) for v in columns for entry in other_entries(data, v)]
    _check_count(len(terms) + len(shifts), f"Degree {degree} with these blocks")
    return group_terms(data, (*terms, *shifts), data.spec.curves)


def group_terms(data: Data, pooled: Terms, curves: str | None) -> Terms:
    """One curve's terms, and those that make the groups' `curves` "parallel" or "separate"."""
    levels = [[(v, entry) for entry in other_entries(data, v)] for v in data.groups if curves]
    if curves != "separate":
        return in_order([*pooled, *(_placed(data, [level]) for each in levels for level in each)])
    plain = [term for term in pooled if term == powers_of(term)]
    count = prod(len(each) + 1 for each in levels) * len(plain)
    _check_count(
        count, f"A curve for each level of {' and '.join(data.names[v] for v in data.groups)}"
    )
    cells = product(*([(each[0][0], 0), *each] for each in levels))
    return in_order({*pooled, *(_placed(data, [*enumerate(t), *c]) for c in cells for t in plain)})


def other_entries(data: Data, v: int) -> list[Level | Wave]:
    """A column's levels after the first, which the constant stands for; or its waves."""
    levels = data.predictors[v].levels
    if not levels and v == data.spec.time:
        return [Wave(code) for code in range(1, 2 * data.spec.season + 1)]
    return [Level(code, name, len(levels)) for code, name in enumerate(levels) if code]


def _placed(data: Data, entries: Iterable[tuple[int, Any]]) -> Term:
    given = dict(entries)
    return tuple(given.get(v, 0) for v in range(len(data.predictors)))


def _check_count(count: int, model: str) -> None:
    if count > MAX_TERMS:
        raise PolyteachError(
            f"{model} has {count:,} terms, and the limit is {MAX_TERMS:,}. Lower the degree, use "
            "fewer predictors, or list the terms you want."
        )


def two_valued(data: Data) -> list[int]:
    """Among several numeric predictors, those with two values: their squares add nothing."""
    if len(data.numeric) == 1:
        return []
    likely = [v for v in data.numeric if len(set(data.x[:20, v].tolist())) <= 2]
    return [v for v in likely if np.isin(data.x[:, v], data.ranges[:, v]).all()]


def in_order(terms: Iterable[Term]) -> Terms:
    """By total degree. Within a degree plain powers come first, the first predictor's leading."""

    def rank(term: Term) -> tuple[Any, ...]:
        others = [v for v, entry in enumerate(term) if entry and not is_power(entry)]
        powers = [-power for power in powers_of(term)]
        return -sum(powers), len(others), others, powers, [term[v].code for v in others]

    return tuple(sorted(terms, key=rank))


def with_entry(term: Term, predictor: int, entry: Any) -> Term:
    return (*term[:predictor], entry, *term[predictor + 1 :])


def without(term: Term, columns: Iterable[int]) -> Term:
    """`term` with these columns taken out of it."""
    return tuple(0 if v in columns else entry for v, entry in enumerate(term))


def shifted(term: Term, predictor: int, by: int) -> Term:
    """`term` with one predictor's power changed."""
    return with_entry(term, predictor, term[predictor] + by)


def lower_terms(term: Term) -> Iterator[Term]:
    """The terms directly below: with one power lowered, or one level or wave taken out."""
    for v, entry in enumerate(term):
        if entry:
            yield with_entry(term, v, entry - 1 if is_power(entry) else 0)


@lru_cache(maxsize=64)
def with_lower_terms(terms: Terms) -> Terms:
    """`terms` and all that divide them. A hierarchical model has these already.

    >>> with_lower_terms(((1, 1),))
    ((0, 0), (1, 0), (0, 1), (1, 1))
    """
    found, newest = set(terms), set(terms)
    while newest:
        if len(found) > MAX_TERMS:
            raise PolyteachError(
                f"These terms and those below them number at least {len(found):,}, and the limit "
                f"is {MAX_TERMS:,}. Use fewer terms or lower powers."
            )
        newest = {lower for term in newest for lower in lower_terms(term)} - found
        found |= newest
    return in_order(found)


def label(term: Term, names: Sequence[str], times: str = "*", power: str = "^{}") -> str:
    """A term in writing.

    >>> label((2, 1), ["temp", "flow"]), label((1, Level(1, "B", 2)), ["time", "diet"])
    ('temp^2*flow', 'time*diet[B]')
    """

    def written(name: str, entry: Any) -> str:
        if not is_power(entry):
            return f"{name}[{entry.name}]"
        return name + (power.format(entry) if entry > 1 else "")

    return times.join(written(*pair) for pair in zip(names, term, strict=True) if pair[1]) or "1"
