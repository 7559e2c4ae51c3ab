"""From a table to a report that can be handed in."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import pandas as pd

from polyteach.core.arguments import one_of
from polyteach.core.errors import PolyteachError
from polyteach.core.linalg.threads import one_thread
from polyteach.core.result import Result
from polyteach.core.typing import NewValues, Table, TermList
from polyteach.plots.curves import plot_curve
from polyteach.reports import files, record
from polyteach.reports.model.analyse import analyse, read_unknowns_file
from polyteach.reports.model.outcome import Outcome
from polyteach.reports.page import write_atomically
from polyteach.reports.sections import assembly, blocks
from polyteach.reports.text.answers import printed
from polyteach.reports.text.finding import Finding, finding
from polyteach.reports.text.formulas import written_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes

READING = ("sheet", "header", "separator", "decimal", "dayfirst", "encoding", "missing")


@one_thread()
def report(
    table: Table | str | os.PathLike[str] | BinaryIO,
    x: str | Sequence[str],
    y: str,
    *,
    degree: int | None = None,
    terms: TermList | None = None,
    max_degree: int | None = None,
    weights: str | None = None,
    sd: str | None = None,
    groups: str | Sequence[str] | None = None,
    blocks: str | Sequence[str] | None = None,
    curves: str | None = None,
    subject: str | None = None,
    season: int | None = None,
    x_scale: str | Mapping[str, str] | None = None,
    y_scale: str | None = None,
    noise: str | None = None,
    family: str | None = None,
    trials: str | int | None = None,
    keep_outlier: bool = False,
    errors: str = "classical",
    lags: int | None = None,
    level: float = 0.95,
    at: NewValues | None = None,
    calibrate: float | Sequence[float] | None = None,
    unknowns: Table | str | os.PathLike[str] | BinaryIO | None = None,
    repeats: int = 1,
    limits: bool = False,
    eliminate: bool = False,
    title: str | None = None,
    **reading: str | int | bool | Sequence[float | str] | None,
) -> Report:
    """Analyse the column `y` against one or more columns `x`, in words, pictures and numbers.

    Whatever is not given of the model is chosen from the data, as by `pt.choose_model`.

    Parameters
    ----------
    table : DataFrame, dict, path or binary file
        The data, or a file for `read_table`.
    x : str or list of str
        The predictors' columns: numbers, dates, durations or words.
    y : str
        The response's column.
    degree : int, optional
        Fit this polynomial, on the scales given.
    terms : list or str, optional
        Likewise, exactly these terms.
    max_degree : int, optional
        The highest degree to compare.
    weights : str, optional
        A column of inverse variances, or a rule such as "1/x^2".
    sd : str, optional
        A column of y's standard deviations.
    groups, blocks : str or list of str, optional
        Columns of codes to treat as groups; and columns that only shift the level.
    curves : {"separate", "parallel"}, optional
        Whether each group has its own curve.
    subject : str, optional
        The column that says whose each row is, for repeated measures.
    season : int, optional
        For dates, the number of yearly harmonics; 0 for none.
    x_scale, y_scale : {"linear", "log", "sqrt"}, optional
        The scales. `x_scale` may map each predictor to its own.
    noise : {"equal", "proportional", "power", "two-part", "ar1"}, optional
        The noise model.
    family : {"normal", "binomial", "poisson"}, optional
        Whether y is a measurement, a yes or no, or a count.
    trials : str or int, optional
        How many trials each y counts the successes of; or for counts, the exposure.
    keep_outlier : bool, default False
        Whether to keep rows that look like gross errors.
    errors : {"classical", "HC3", "HAC"}, default "classical"
        As for `Fit.with_errors`.
    lags : int, optional
        For "HAC", how many rows apart the noise may be correlated.
    level : float, default 0.95
        The level of every interval.
    at : number, date, list, dict or DataFrame, optional
        Where to predict. A point that names no group stands for one in each.
    calibrate : float or list of float, optional
        Measured values of y to find x for; or for a yes/no y, probabilities.
    unknowns : path, binary file or DataFrame, optional
        The same from a table with sample names. Rows with one name are that sample's repeats.
    repeats : int, default 1
        How many readings each measured value is the mean of.
    limits : bool, default False
        Give the limits of detection and the standards' recovery, as any calibration does.
    eliminate : bool, default False
        Add a walk through backward elimination.
    title : str, optional
        The page's title.
    **reading
        `read_table`'s options: sheet, header, separator, decimal, dayfirst, encoding and missing.

    Returns
    -------
    Report
        It shows its finding in a notebook. `save` writes all of it.

    Examples
    --------
    >>> table = {"load": [1, 2, 3, 4, 5, 6], "sag": [2.1, 3.9, 6.1, 8.0, 9.9, 12.1]}
    >>> result = report(table, x="load", y="sag")
    >>> result.finding.headline, result.fit.degree
    ('sag rises with load, roughly in a straight line.', 1)
    """
    given = {name: value for name, value in locals().items() if value is not None}
    if unknown := set(reading) - set(READING):
        raise PolyteachError(f"report has no option {unknown.pop()!r}. See help(pt.report).")
    del given["table"], given["reading"]
    reading = {name: value for name, value in reading.items() if value is not None}
    result = Report(*analyse(table, given, reading), read_unknowns_file(unknowns, reading))
    _ = (
        result.fit.noise_root,
        result.predictions,
        result.limits,
        result.elimination,
    )  # so that any error comes now
    return result


@dataclass(frozen=True, eq=False, repr=False)
class Report(Outcome, Result):
    """An analysis in words. A notebook shows its finding; `show` and `save` give all of it."""

    @cached_property
    def finding(self) -> Finding:
        """The `headline`, a short `account`, and any `cautions`."""
        return finding(self)

    @property
    def summary(self) -> str:
        return " ".join([self.finding.headline, self.finding.account, *self.finding.cautions])

    @property
    def table(self) -> pd.DataFrame:
        """The coefficients of `fit`, with intervals at the report's level."""
        return self.coefficients.table.assign(**self.coefficients.conf_int(self.options.level))

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the chosen curve.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.
        **options
            kind, bands, level and to, as for `Fit.plot`.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        if self.polynomial or options.get("kind", "curve") != "curve":
            return self.checked.plot(ax, **options)
        options.pop("kind", None)
        return plot_curve(self.model, ax, **options)

    def html(self) -> str:
        """The whole report as one page that works offline.

        Returns
        -------
        str
            The page.
        """
        return assembly.page(self)

    def numbers(self) -> dict[str, Any]:
        """The report's numbers as plain data.

        Returns
        -------
        dict
            What the JSON file holds. Whatever is not finite is None.
        """
        return record.numbers(self)

    def save(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the report. Only an earlier report's file is replaced, its notebook if unedited.

        Parameters
        ----------
        path : str or path, default "report.html"
            Its ending says what to write: the page (.html), the numbers (.json), a notebook that
            makes the report again (.ipynb), or the calibration's answers or predictions (.csv).

        Returns
        -------
        pathlib.Path
            The file written.
        """
        suffix = Path(path).suffix.lower()
        kind = next((kind for kind, ends in files.SUFFIXES.items() if suffix in ends), "page")
        path = files.destination(path, kind, self.source.path, self.options.unknowns)
        text: str | bytes
        if kind == "notebook":
            text = files.notebook_text(self, path.parent)
        elif kind == "numbers":
            text = json.dumps(self.numbers(), indent=1, allow_nan=False) + "\n"
        elif kind == "answers":  # Excel reads UTF-8 only after a byte-order mark
            text = (csv := files.answers_text(self)).encode(
                "ascii" if csv.isascii() else "utf-8-sig"
            )
        else:
            text = self.html()
        try:
            return write_atomically(path, text)
        except OSError as error:
            raise PolyteachError(f"Cannot write {path}: {error.strerror}.") from None

    def show(self, *names: str) -> None:
        """Display sections in a notebook.

        Parameters
        ----------
        *names : str
            Any of "finding", "outlier", "predictions", "calibration", "formulas", "data", "degree"
            (why this model), "coefficients", "groups", "slopes", "surface", "elimination",
            "checks", "next" and "repeat". By default all that apply, under their headings.
        """
        from IPython.display import display

        available = assembly.applicable(self)
        for name in [one_of(name, "A section", assembly.SECTIONS) for name in names] or available:
            heading = "" if names else assembly.SECTIONS[name][0]
            first = assembly.styles() + (heading and blocks.tag("h2", heading))
            shown = assembly.outputs(self, name)
            if name not in available:
                shown = iter([assembly.wrapped(blocks.note(f"This report has no {name} section."))])
            for block in shown:
                if isinstance(block, str):
                    display({"text/html": first + block}, raw=True)
                    first = ""
                else:
                    display(block)

    def __repr__(self) -> str:
        equation = self.polynomial and written_out(self.fit)
        lines = [*self.finding.lines, *([str(equation), self.legend] if equation else [])]
        return "\n".join(filter(None, [*lines, *printed(self)]))

    def _repr_html_(self) -> str:
        return assembly.styles() + "".join(map(str, assembly.outputs(self, "finding")))
