"""Least squares by one triangular factorisation, as fast as the data's conditioning allows."""

from dataclasses import replace

import numpy as np

from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.conversion import recombined, restricted
from polyteach.core.linalg.gram import LARGE_CONDITION, solve_by_gram
from polyteach.core.linalg.householder import invert, solve_by_qr, splits_into_cells
from polyteach.core.linalg.newton import Basis, newton_basis
from polyteach.core.linalg.solution import SMALL_ROWS, Solution
from polyteach.core.linalg.threads import threads_for
from polyteach.core.observations import Data
from polyteach.core.terms import Terms, degree_of

CHEAP_VALUES = 2**17  # a design with no more entries costs little in 32 digits

# Limits on the condition estimate, the factor by which a basis magnifies rounding errors.
SMALL_CONDITION = 100  # beyond this a cheap design uses 32 digits
DEPENDENT = 1e12  # beyond this a term is a combination of others, up to rounding
HOPELESS = 1e21  # beyond this even 32 digits would not leave ten


def solve(data: Data, terms: Terms, guess: Solution | None = None) -> Solution:
    """Fit `terms` to `data`, or say why they can't be determined.

    A `guess`, the same terms solved with other weights, saves time.
    """
    data.require_least_squares("This analysis")
    # A failure shows in the condition, and is dealt with below.
    with np.errstate(all="ignore"), threads_for(data.n, len(terms)):
        many = data.n > SMALL_ROWS and not splits_into_cells(data)
        if many and (quick := solve_by_gram(data, terms, guess)):
            return quick
        cheap = data.n * len(terms) <= CHEAP_VALUES
        limit = SMALL_CONDITION if cheap else LARGE_CONDITION
        if guess and (solution := solve_by_qr(data, guess.basis)).condition <= limit:
            return solution
        basis = newton_basis(data, terms)
        _check_counts(data, basis)
        solution = _solve_restricted(data, basis, precise=cheap)
        if solution.condition <= limit:
            return solution
        if not solution.condition < DEPENDENT:
            _check_independence(data, terms)
        return _orthogonalised(solution)


def _solve_restricted(data: Data, basis: Basis, precise: bool) -> Solution:
    """Omitted powers can force the functions to zero at the origin. `precise` keeps their digits
    near there: for predictions, and for the fit itself if weights may lean on such rows."""
    basis = restricted(basis)
    if basis.mix is None or not precise:
        return solve_by_qr(data, basis)
    careful = replace(basis, cancels=True)
    return replace(solve_by_qr(data, basis if data.weights is None else careful), basis=careful)


def _orthogonalised(solution: Solution) -> Solution:
    """Solve again in the orthonormal basis just found, computed to 32 digits."""
    data, condition = solution.data, solution.condition
    while condition < HOPELESS:
        solution = solve_by_qr(data, recombined(solution.basis, solution.r_inverse))
        if solution.condition <= SMALL_CONDITION:
            return solution
        condition *= solution.condition
    raise PolyteachError(
        f"Row {data.rows[_distances(data).argmax()]} lies so far from the others that these terms "
        "can't be told apart. Check its values, leave it out, or lower the degree."
    )


def _check_counts(data: Data, basis: Basis) -> None:
    for v, distinct in basis.exhausted.items():
        name = data.names[v]
        if len(data.numeric) == 1 and basis.terms == basis.products:
            raise PolyteachError(
                f"{name} has {distinct} distinct values, so the highest degree that can be "
                f"fitted is {distinct - 1}."
            )
        if basis.terms == basis.products:
            raise PolyteachError(
                f"{name} has {distinct} distinct values, so its highest power that can be fitted "
                f"is {distinct - 1}. Lower the degree, or list the terms you want with terms=."
            )
    if len(basis.terms) > data.n:
        raise PolyteachError(
            f"The model has {len(basis.terms)} terms, but {data.n} rows can determine at most "
            f"{data.n}. Lower the degree, use fewer terms, or add rows."
        )


def _check_independence(data: Data, terms: Terms) -> None:
    near = far_rows_down(data, terms)
    solution = solve_by_qr(near, restricted(newton_basis(near, terms)))
    if solution.condition < DEPENDENT:
        return
    culprit = "one of the terms"
    if solution.basis.mix is None:
        sound = invert(solution.r)[1] < DEPENDENT
        culprit = data.spec.labels(terms)[sound.argmin()]
    raise PolyteachError(
        f"On these rows {culprit} is a combination of the other terms, to within rounding, so the "
        "coefficients can't be determined. Leave out a predictor that repeats the others, lower "
        "the degree, or add rows at new values."
    )


def far_rows_down(data: Data, terms: Terms) -> Data:
    """Far rows can make any terms look alike, so dependence is judged with them weighted down."""
    weights = np.maximum(_distances(data) ** (-2.0 * degree_of(terms[-1])), 1e-300)
    return replace(data, weights=weights, lag=None)


def _distances(data: Data) -> np.ndarray:
    """How far each row is from the middle, in units of the usual distance; at least 1."""
    x = data.x[:, data.numeric]
    away = np.abs(x - np.median(x, axis=0))
    usual = [np.median(column[column > 0]) if column.any() else 1.0 for column in away.T]
    return (away / usual).max(axis=1, initial=1.0)
