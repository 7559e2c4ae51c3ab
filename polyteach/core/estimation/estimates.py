"""From rows and terms to a solution, for any family and noise."""

from dataclasses import dataclass, replace

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.core.estimation.aliasing import Aliasing, aliasing
from polyteach.core.estimation.families import SeparationError, solve_family
from polyteach.core.estimation.noise import Noise, solve_noise
from polyteach.core.linalg.solution import Solution
from polyteach.core.linalg.threads import threads_for
from polyteach.core.observations import Data
from polyteach.core.solver import solve
from polyteach.core.terms import Terms


@dataclass(frozen=True, eq=False)
class Estimation:
    """What a fit knows beyond its last least-squares solution."""

    data: Data | None = None  # the rows as observed, where the solution's are working values
    noise: Noise | None = None
    aliasing: Aliasing | None = None


LEAST_SQUARES = Estimation()


def estimate(
    data: Data, terms: Terms, eta: np.ndarray | None = None
) -> tuple[Solution, Estimation]:
    """Fit the terms that the design can estimate. `eta` is a first guess at the curve."""
    try:
        return _estimate(data, terms, eta)
    except PolyteachError as error:
        if len(data.names) == 1 or isinstance(error, SeparationError):
            raise
        found = aliasing(data, terms)
        # Too few rows, or too few values of the only x, is no fault of single terms.
        exhausted = found.basis.exhausted and len(data.numeric) == 1
        if not found.relations or len(found.kept) == data.n < len(terms) or exhausted:
            raise
    solution, estimation = _estimate(data, found.kept, eta)
    return solution, replace(estimation, aliasing=found)


def _estimate(data: Data, terms: Terms, eta: np.ndarray | None) -> tuple[Solution, Estimation]:
    if data.spec.least_squares:
        return solve(data, terms), LEAST_SQUARES
    with threads_for(data.n, len(terms)):
        if data.spec.family != "normal":
            return solve_family(data, terms, eta), Estimation(data)
        solution, noise = solve_noise(data, terms)
    return solution, Estimation(data, noise)
