"""`design`: where to measure, before any y is known or after some are."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from polyteach.analysis.planning.classical import MOST_RUNS, NAMES, classical_runs
from polyteach.analysis.planning.exchange import fine_grid, optimal_runs
from polyteach.analysis.planning.next_run import time_column
from polyteach.analysis.planning.openings import in_own_units, usual_trials, within_data
from polyteach.analysis.planning.optimality import CRITERIA, Information, is_singular
from polyteach.analysis.planning.run_sheet import write_run_sheet
from polyteach.analysis.planning.space import Space, combinations, listed_space, read_space
from polyteach.core.arguments import one_of, whole_number
from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count
from polyteach.core.linalg.threads import one_thread
from polyteach.core.polynomial import Fit
from polyteach.core.result import Result
from polyteach.core.solver import solve
from polyteach.core.specification.term_reader import read_terms
from polyteach.core.terms import Terms, degree_of, in_order, terms_for
from polyteach.core.typing import NewValues, TermList

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_TERMS, HIGHEST_DEGREE = 100, 20
KINDS = {"central composite": "composite", "box–behnken": "box-behnken"}  # other spellings


@dataclass(frozen=True, eq=False, repr=False)
class Design(Result):
    """Runs to be made. Variances are those of the fitted curve, in units of σ²."""

    x: np.ndarray  # the runs in their random order, encoded like a fit's `data.x`
    kind: str  # "D", "I" or "G" for an optimal design; else "factorial" and so on
    space: Space  # the settings that were allowed
    model: Information  # the terms, and the information in any earlier data

    plotter = "planning:plot_design"

    @property
    def table(self) -> pd.DataFrame:
        """A column for each predictor, in the user's units, and a row for each run, in order."""
        table = in_own_units(self.space.spec.predictors, self.x)
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="run"))

    @property
    def points(self) -> pd.Series:
        """The number of runs at each different setting."""
        return self.table.value_counts().sort_index().rename("runs")

    @property
    def terms(self) -> Terms:
        """The terms that the design is for."""
        return self.model.functions.basis.terms

    @cached_property
    def information(self) -> dict[str, np.ndarray]:
        """The information matrices of this design, equal spacing and any data so far."""
        even = _equal_spacing(self.space, len(self.x), self.model.levels)
        matrices = {
            "this design": self.model.matrix(self.x),
            "equal spacing": self.model.matrix(even, len(self.x) / len(even)),
            "data so far": self.model.prior,
        }
        return {name: matrix for name, matrix in matrices.items() if not is_singular(matrix)}

    @cached_property
    @one_thread()
    def comparison(self) -> pd.DataFrame:
        """The largest and average variance, and the D-efficiency, beside equal spacing's."""
        fine, rows = np.concatenate([fine_grid(self.space, self.model), self.x]), {}
        own = np.linalg.slogdet(self.information["this design"])[1]
        for name, matrix in self.information.items():
            rows[name] = {
                "largest variance": self.model.variance(matrix, fine).max(),
                "average variance": np.trace(np.linalg.inv(matrix)),
                "D-efficiency": np.exp((np.linalg.slogdet(matrix)[1] - own) / len(matrix)),
            }
        return pd.DataFrame(rows).T

    def variance(self, new_x: NewValues) -> np.ndarray:
        """The variance that the fitted curve will have, in units of σ².

        Parameters
        ----------
        new_x : number, array, DataFrame or dict
            Settings of the predictors, as for `Fit.predict`.

        Returns
        -------
        numpy.ndarray
            One value a row.
        """
        x = self.model.functions.data.encode(new_x)
        return self.model.variance(self.information["this design"], x)

    def save(self, path: str | os.PathLike[str], y: str | Sequence[str] | None = None) -> Path:
        """Write a run sheet, which `pt.report` reads once it is filled in.

        A file that differs from this blank sheet is never replaced.

        Parameters
        ----------
        path : str or Path
            A name that ends in .csv.
        y : str or list of str, optional
            The names of the empty columns for the results: "y", or the earlier fit's response.

        Returns
        -------
        Path
            The file.
        """
        sheet, spec, given = self.table, self.space.spec, self.model.given
        if given is not None and spec.trials:
            sheet[spec.trials] = f"{usual_trials(given.data):.15g}"
        taken = [name.casefold() for name in sheet]
        for name in [spec.response.name] if y is None else map(str, np.atleast_1d(y)):
            if name.strip().casefold() in ("", *taken):
                raise PolyteachError(f'The results need a name of their own, not y="{name}".')
            sheet[name] = ""
        order = "run order" if "run" in map(str.casefold, sheet) else "run"
        return write_run_sheet(sheet.reset_index(names=order), path)

    def plot(self, ax: Axes | None = None, kind: str = "variance") -> Axes:
        """Draw the design.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.
        kind : {"variance", "runs"}, default "variance"
            The curve's variance beside that of equal spacing: along a single predictor, or else
            sorted over the region. Or a map of the runs in the first two predictors.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        return self._draw(ax, kind=kind)

    @property
    def summary(self) -> str:
        given, p, n = self.model.given, len(self.terms), len(self.x)
        name = NAMES.get(self.kind, f"{self.kind}-optimal")
        variances, form = self.comparison, "{:.3g} σ²"
        if given is not None and given.solution.data.weights is not None and given.df_resid:
            variances, form = variances * given.dispersion, "{:.3g}"  # σ is that of no single run
        largest, average = (variances.iloc[:, j].map(form.format) for j in (0, 1))
        link = self.space.spec.link_name
        text = (
            f"{'An' if self.kind == 'I' else 'A'} {name} design for {count(p, 'coefficient')}: "
            f"{count(n, 'run' if given is None else 'more run')} at "
            f"{count(len(self.points), 'setting')}, in random order. The curve's variance "
            f"{'' if link == 'linear' else f'on the {link} scale '}will be at most "
            f"{largest.iloc[0]}, and {average.iloc[0]} on average"
        )
        if (even := "equal spacing") in largest:
            text += f"; {even} would give {largest[even]} and {average[even]}"
        if given is not None or len(self.points) > p or not self.space.numeric:
            return f"{text}."
        text += ". With as many settings as coefficients, it can't show that the model is wrong"
        noise = ", and no run is left to estimate σ" if n == p else ""
        return f"{text}{noise}. To check the model, plan for one degree more."


@one_thread()
def design(
    region: Mapping[str, ArrayLike] | pd.DataFrame | Fit | None = None,
    degree: int | None = None,
    runs: int | None = None,
    criterion: str = "D",
    *,
    kind: str = "optimal",
    terms: TermList | None = None,
    given: Fit | None = None,
    x_scale: str | Mapping[str, str] | None = None,
    curves: str | None = None,
    alpha: float | str | None = None,
    seed: int | None = 0,
) -> Design:
    """Choose the settings at which to measure, and the order in which to do so.

    Parameters
    ----------
    region : dict, DataFrame or Fit
        For each predictor, its two limits; or three or more numbers, which are then its only
        settings; or the names of groups. A DataFrame lists every run that is allowed. A `Fit`
        stands for `given`, and the region is then that of its data.
    degree : int, optional
        That of the polynomial to be fitted: 2 by default, or that of `given`.
    runs : int, optional
        How many runs. An optimal design needs it. A classical one is repeated as often as fits,
        and has the rest at its centre.
    criterion : {"D", "I", "G"}, default "D"
        What an optimal design makes smallest: the volume of the coefficients' confidence region,
        the curve's average variance, or its largest variance.
    kind : {"optimal", "factorial", "composite", "box-behnken"}, default "optimal"
        A factorial has `degree` + 1 levels of each range. "composite" is the central composite.
    terms : list, optional
        In place of a degree, as for `pt.fit`.
    given : Fit, optional
        The data so far, with their scales, noise and family. The runs are added to them.
    x_scale : {"linear", "log", "sqrt"} or dict, optional
        The scale on which the polynomial will be fitted.
    curves : {"separate", "parallel"}, optional
        Whether each group has its own curve, as by default, or only its own level.
    alpha : float or "rotatable", optional
        For "composite", how many times as far out the axial runs are as the cube's faces; 1 by
        default. The cube shrinks, so that no run passes the limits.
    seed : int or None, default 0
        For the order of the runs. None gives a new order each time.

    Returns
    -------
    Design
        `table`, `points`, `comparison`, `variance(new_x)` and `save(path)`.

    Examples
    --------
    >>> design({"temp": (150, 190)}, degree=2, runs=9).points.to_dict()
    {(150.0,): 3, (170.0,): 3, (190.0,): 3}
    """
    if isinstance(region, Fit) and given is None:
        region, given = None, region
    criterion = one_of(str(criterion).lower().removesuffix("-optimal"), "criterion", CRITERIA)
    kind = one_of(KINDS.get(str(kind).lower(), kind), "kind", ["optimal", *NAMES])
    if alpha is not None and kind != "composite":
        raise PolyteachError('alpha applies only to kind="composite".')
    if runs is not None or kind == "optimal":
        runs = whole_number(runs, "runs", 1, MOST_RUNS)
    order = np.random.default_rng(None if seed is None else whole_number(seed, "seed"))
    space = _space(region, given, x_scale=x_scale, curves=curves)
    chosen = _terms(space, degree, terms, given)
    model = Information.of(solve(space.averaging(degree_of(chosen[-1])), chosen), given)
    if kind != "optimal":
        x = classical_runs(space, kind, model.levels, runs, alpha)
    elif runs is not None and (given is not None or runs >= len(chosen)):
        x = optimal_runs(space, model, runs, criterion)
    else:
        raise PolyteachError(
            f"The model has {len(chosen)} coefficients, so it needs at least {len(chosen)} runs, "
            f"not {runs}. Add runs, or lower the degree."
        )
    x = space.rounded(x)
    if is_singular(model.matrix(x)):
        advice = "Add runs" if kind == "optimal" else 'Use kind="optimal"'
        raise PolyteachError(
            f"These runs can't determine all {len(chosen)} coefficients. {advice}, or lower the "
            "degree."
        )
    x = order.permutation(x[np.lexsort(x.T)])
    return Design(x, criterion if kind == "optimal" else kind, space, model)


def _space(region: object, given: Fit | None, **options: object) -> Space:
    if given is None:
        return read_space(region, None, **options)
    if not isinstance(given, Fit):
        raise PolyteachError("given must be a fit to the data so far, from pt.fit.")
    if extra := [name for name, value in options.items() if value is not None]:
        raise PolyteachError(f"A fit brings its own model, so give {extra[0]} to pt.fit instead.")
    if given.data.spec.noise == "ar1":
        raise PolyteachError("Under AR(1) noise the runs follow in time. Use pt.next_run(fit).")
    if region is not None:
        return read_space(region, given.data)
    if (time := time_column(given, None)) is not None:
        raise PolyteachError(
            f"{given.data.names[time]} holds dates, and the past can't be measured again. "
            "Give a region of later dates, and the fit as given=."
        )
    return listed_space(given.data.spec, within_data(given))


def _terms(space: Space, degree: int | None, terms: TermList | None, given: Fit | None) -> Terms:
    if degree is not None and terms is not None:
        raise PolyteachError("Give a degree or terms, not both.")
    rows = space.averaging(2)
    if terms is not None:
        chosen = read_terms(terms, rows)
    elif degree is None and given is not None:
        aliasing = given.estimation.aliasing  # new runs can settle what the old ones could not
        chosen = aliasing.basis.terms if aliasing else given.terms
    else:
        chosen = terms_for(rows, 2 if degree is None else degree)
    whole_number(degree_of(chosen[-1]), "A design's degree", most=HIGHEST_DEGREE)
    whole_number(len(chosen), "A design's number of coefficients", most=MOST_TERMS)
    return in_order(chosen)


def _equal_spacing(space: Space, runs: int, fewest: int) -> np.ndarray:
    """The finest even grid that the runs could fill, but with at least `fewest` levels."""
    if space.rows is not None:
        return space.rows
    cells = prod(len(axis) for v, axis in enumerate(space.settings) if v not in space.numeric)
    levels = int((runs / cells) ** (1 / max(len(space.numeric), 1)) + 1e-9)
    return combinations(space.axes(np.linspace(0, 1, max(levels, fewest))), 20_000)
