"""Least squares by one triangular factorisation, as fast as the data's conditioning allows."""

from collections.abc import Iterator

import numpy as np

from polyteach.core.basis import Basis, newton_basis
from polyteach.core.conversion import recombined, restricted
from polyteach.core.errors import PolyteachError
from polyteach.core.inputs import Data
from polyteach.core.solution import SMALL_ROWS, Solution, blocks
from polyteach.core.terms import Terms, label
from polyteach.core.wide import Wide, exact_sum

SAMPLE_ROWS = 1024  # larger data take their nodes and a first guess from a sample

# Limits on growth, the factor by which a basis magnifies rounding errors.
GRAM_GROWTH = 50  # A'A squares the growth, so beyond this it is formed in a better basis
SMALL_GROWTH, LARGE_GROWTH = 100, 1e5  # beyond these, small and large data use 32 digits
DEPENDENT_GROWTH = 1e12  # beyond this a term is a combination of others, up to rounding

DELICATE = 1e-4  # noise below this share of y calls for 32 digits


def solve(data: Data, terms: Terms) -> Solution:
    """Fit `terms` to `data`, or say why they can't be determined."""
    with np.errstate(all="ignore"):  # a failure shows as growth, and is dealt with below
        if data.n > SMALL_ROWS and (quick := _solve_from_sample(data, terms)):
            return quick
        basis = newton_basis(data, terms)
        _check_counts(data, basis)
        few = data.n <= SAMPLE_ROWS
        solution = _solve_by_qr(data, restricted(basis, wide=few))
    if solution.growth <= (SMALL_GROWTH if few else LARGE_GROWTH):
        return solution
    if not solution.growth < DEPENDENT_GROWTH:
        raise _dependence(solution)
    return _solve_by_qr(data, recombined(solution.basis, solution.r_inverse))


def _solve_by_qr(data: Data, basis: Basis) -> Solution:
    """Householder QR of [A y], a block of rows at a time."""
    p = len(basis.terms)
    triangle = np.empty((0, p + 1))
    for values, y in _weighted_blocks(data, basis):
        stacked = np.empty((p + 1, len(triangle) + len(y)))
        stacked[:, : len(triangle)] = triangle.T
        stacked[:p, len(triangle) :], stacked[p, len(triangle) :] = values, y
        triangle = np.linalg.qr(stacked.T, mode="r")
    rss = float(triangle[p, p] ** 2) if len(triangle) > p else 0.0
    top = triangle[:p] * np.copysign(1.0, triangle.diagonal()[:p, None])
    r, effects = top[:, :p], top[:, p]
    r_inverse, growth = _invert(r)
    coef = Wide.of(r_inverse @ effects)
    return Solution(data, basis, r, r_inverse, coef, rss, growth.max(), _delicate(data, rss))


def _solve_from_sample(data: Data, terms: Terms) -> Solution | None:
    """One pass of matrix products, if a sample of the rows shows that to be safe.

    The sample's fit is taken from y first, so that what is summed is no larger than the noise.
    """
    p = len(terms)
    count = min(max(SAMPLE_ROWS, 4 * p), data.n)
    spread = (np.arange(count) * 0.6180339887498949 % 1 * data.n).astype(int)  # misses no cycle
    sample = data.take(np.concatenate([spread, data.x.argmin(axis=0), data.x.argmax(axis=0)]))
    basis = newton_basis(sample, terms)
    if basis.exhausted:
        return None
    pilot = _solve_by_qr(sample, restricted(basis))
    if not pilot.growth <= LARGE_GROWTH:
        return None

    guide = pilot.r if pilot.growth > GRAM_GROWTH / 2 else np.eye(p)
    gram, gradient, squares = np.zeros((p, p)), np.zeros(p), 0.0
    for values, y in _weighted_blocks(data, pilot.basis):
        residuals = y - pilot.coef.high @ values
        if guide is pilot.r:
            values = pilot.r_inverse.T @ values
        gram += values @ values.T
        gradient += values @ residuals
        squares += float(residuals @ residuals)
    try:
        factor = np.linalg.cholesky(gram, upper=True)
    except np.linalg.LinAlgError:
        return None
    factor_inverse, gram_growth = _invert(factor)
    r = factor @ guide
    r_inverse, growth = _invert(r)
    if not (gram_growth.max() <= GRAM_GROWTH and growth.max() <= LARGE_GROWTH):
        return None
    step = gradient @ factor_inverse
    rss = max(squares - float(step @ step), 0.0)
    coef = exact_sum(pilot.coef.high, r_inverse @ step)
    delicate = _delicate(data, rss) or rss < 1e-3 * squares
    return Solution(data, pilot.basis, r, r_inverse, coef, rss, growth.max(), delicate)


def _weighted_blocks(data: Data, basis: Basis) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(√W·A)' and √W·y, a run of rows at a time."""
    for rows in blocks(data.n, len(basis.products)):
        values, y = basis.values(data.x[rows]), data.y[rows]
        if data.weights is not None:
            root = np.sqrt(data.weights[rows])
            values *= root
            y = y * root
        yield values, y


def _invert(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R⁻¹, and for each function the cancellation that it takes to make it orthonormal."""
    lengths = np.sqrt((r * r).sum(axis=0))
    if not r.diagonal().all():
        lengths[lengths == 0] = 1.0
        r = r + np.diag(1e-20 * lengths)
    inverse = np.linalg.inv(r)
    return inverse, np.abs(inverse * lengths[:, None]).max(axis=0)


def _delicate(data: Data, rss: float) -> bool:
    y = data.y if data.weights is None else data.y * np.sqrt(data.weights)
    return bool(rss <= data.n * (DELICATE * max(y.max(), -y.min())) ** 2)


def _check_counts(data: Data, basis: Basis) -> None:
    for v, distinct in basis.exhausted.items():
        name = data.names[v]
        if len(data.names) == 1 and basis.terms == basis.products:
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


def _dependence(solution: Solution) -> PolyteachError:
    basis, culprit = solution.basis, "one of the terms"
    if basis.mix is None:
        with np.errstate(all="ignore"):
            sound = _invert(solution.r)[1] < DEPENDENT_GROWTH
        culprit = label(basis.terms[sound.argmin()], solution.data.names)
    return PolyteachError(
        f"On these rows {culprit} is a combination of the other terms, to within rounding, so the "
        "coefficients can't be determined. Leave out a predictor that repeats the others, lower "
        "the degree, or add rows at new values."
    )
