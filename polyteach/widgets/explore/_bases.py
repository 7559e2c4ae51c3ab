"""One curve in six bases: what changes, and what does not."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from polyteach.analysis.conditioning import rounding
from polyteach.analysis.conditioning.design_matrix import DesignMatrix, design_matrix
from polyteach.analysis.given import degree_for, read_rows, require_plain
from polyteach.core.forms.bases import BASES, basis_name
from polyteach.core.linalg.solution import Solution
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.solver import solve
from polyteach.core.specification.variables import Predictor
from polyteach.core.terms import terms_for
from polyteach.core.typing import Column, Predictors
from polyteach.data import datasets
from polyteach.plots import style
from polyteach.plots.conditioning import SOLVER_COLOURS, powers_of_ten, scientific
from polyteach.plots.variables import draw_points, label_x, positions
from polyteach.widgets import Choice, Explorer, Slider, Table, View
from polyteach.widgets.explore._degrees import degrees_offered
from polyteach.widgets.view import plain

LOWEST = -48  # the power of ten at which the singular values' axis stops


@one_thread()
def bases(
    x: Predictors | Fit | None = None,
    y: Column | None = None,
    *,
    data: Table | None = None,
    weights: Column | None = None,
    degree: int | None = None,
    max_degree: int | None = None,
    basis: str = "raw",
) -> Explorer:
    """Change the basis, the degree and the offset of x. Only the degree changes the curve.

    Parameters
    ----------
    x : array-like, str, list of str, DataFrame or Fit, optional
        One predictor, as for `pt.fit`, or a fit; `pt.datasets.census()` by default.
    y : array-like or str, optional
        The response, or its name in `data`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    weights : array-like or str, optional
        Inverse variances, 1/σ², or their name in `data`.
    degree : int, optional
        The degree at which it opens: 3, or that of a fit.
    max_degree : int, optional
        The highest degree on the slider, 8 by default.
    basis : str, default "raw"
        "raw", "centred", "scaled", "chebyshev", "legendre" or "orthogonal".

    Returns
    -------
    Explorer
        With the traits `basis`, `degree` and `offset`, which is added to x before powers are taken.

    Examples
    --------
    >>> explorer = bases(degree=5)
    >>> explorer.basis, explorer.degree, explorer.offset
    ('raw', 5, 0.0)
    """
    if x is None and y is None and data is None:
        x, y, data = "year", "population", datasets.census()
    rows = require_plain(read_rows(x, y, data, weights), "This explorer")
    fits, degree = degrees_offered(rows, degree_for(x, degree), max_degree, usual=(3, 8))
    small = rounding.miniature(fits.solution).data
    (predictor,), (low, high) = rows.predictors, rows.ranges[:, 0] + rows.predictors[0].offset
    grid = np.linspace(rows.ranges[0], rows.ranges[1], 81)
    across, curves = positions(predictor, grid[:, 0]), fits.curves(grid)

    figure, ((fitted, functions), (spectrum, digits)) = style.figure(2, 2, size=(8.6, 5.2))
    draw_points(fitted, rows)
    (curve,) = fitted.plot(across, curves[-1], **style.FIT_LINE)
    shapes = LineCollection([], colors=style.sequence(fits.top + 1), linewidths=1.6)
    functions.add_collection(shapes)
    functions.set(xlim=fitted.get_xlim(), ylim=(-1.1, 1.1), yticks=[-1, 0, 1])
    label_x(functions, predictor)
    (values,) = spectrum.plot([], [], "o-", color=style.FIT, markersize=4)
    spectrum.axhline(-rounding.DIGITS, **style.GUIDE_LINE, linestyle=":")
    corner = fits.top + 1.3, 1 - rounding.DIGITS
    spectrum.text(*corner, "float64's rounding", color=style.MUTED, ha="right", fontsize=9)
    spectrum.set(xlim=(0.6, fits.top + 1.4), ylim=(LOWEST, 3))
    spectrum.xaxis.set_major_locator(MaxNLocator(integer=True))
    powers_of_ten(spectrum)
    bars = digits.bar(list(rounding.SOLVERS), 0, color=SOLVER_COLOURS, width=0.6)
    counts = [digits.text(i, 0, "", ha="center", va="bottom") for i in range(len(bars))]
    digits.set(ylim=(0, 18.5), yticks=range(0, 17, 4))
    digits.grid(False, axis="x")
    style.label(fitted, title="The curve")
    style.label(functions, y="Relative to its peak", title="The basis functions")
    style.label(spectrum, "Largest first", "Relative to the largest", "Singular values")
    style.label(digits, "Solver", "Of 16", "Digits lost")

    named = Predictor("x", offset=predictor.offset)
    whole, few = (each.with_predictors(each.x, named) for each in (rows, small))

    @cache
    def solved(degree: int) -> tuple[Solution, Solution]:
        """On all the rows, and on few enough to give to the other solvers."""
        solution = solve(whole, terms_for(rows, degree))
        return solution, solution if small is rows else solve(few, solution.basis.terms)

    @lru_cache(maxsize=1)  # what is drawn already stays
    def draw(basis: str, degree: int, offset: float) -> View:
        solution, sample = (_moved(each, offset) for each in solved(degree))
        design, written = DesignMatrix.of(solution, basis), Fit(solution).in_basis(basis)
        columns = design_matrix(solution, basis, grid).T
        curve.set_ydata(curves[degree])
        shapes.set_segments([np.c_[across, column / np.abs(column).max()] for column in columns])
        singular = design.singular_values
        values.set_data(np.arange(degree + 1) + 1, np.log10(singular / singular[0]))
        lost = rounding.digits_lost(sample, basis)
        for bar, count, height in zip(bars, counts, lost.values(), strict=True):
            bar.set_height(height)
            count.set(y=height + 0.2, text=f"{height:.0f}")
        span = f"Raw powers of x, which runs from {plain(low + offset)} to {plain(high + offset)}."
        return View(
            {
                "Condition number": scientific(design.condition),
                "With columns of equal length": scientific(design.unit_condition),
                "Residual sum of squares": fits.rss[degree],
            },
            span if basis == "raw" else f"{written.summary} The offset makes no difference.",
            Table(pd.DataFrame(written.coef.to_numpy()[None], ["Coefficient"], written.labels)),
        )

    def update(basis: str, degree: int, offset: float) -> View:
        return draw(basis, degree, offset if basis == "raw" else 0.0)

    return Explorer(
        figure,
        update,
        alt="A fitted curve, its basis functions, their singular values and the digits lost",
        basis=Choice(BASES, value=basis_name(basis)),
        degree=Slider(range(1, fits.top + 1), value=degree),
        offset=Slider(_offsets(low, high), "Offset of x", value=0.0),
    )


def _moved(solution: Solution, offset: float) -> Solution:
    """The offset is kept apart from x, so that adding it costs no digits and no new fit."""
    if not offset:
        return solution
    (own,) = solution.basis.offsets
    total = own + round(offset) if own else offset
    return replace(solution, basis=replace(solution.basis, offsets=(total,)))


def _offsets(low: float, high: float) -> list[float]:
    """Shifts that put zero in the middle of x, at its start, near it, as given, and far away."""
    width = high - low
    far = 10 ** np.ceil(np.log10(max(50 * width, 5 * abs(high))))
    shifts = {-(low + high) / 2, -low, 2 * width - low, 0.0, far}
    return sorted(float(shift) + 0.0 for shift in shifts)
