"""Change the scales and the model of the noise, and watch the band and the Q–Q plot."""

from contextlib import suppress
from itertools import product

import numpy as np
from scipy.special import ndtri

from polyteach.core.errors import PolyteachError
from polyteach.core.fitting import fit_terms
from polyteach.core.formatting import rounded
from polyteach.core.inputs import prepare
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.terms import terms_for
from polyteach.core.typing import Column, Predictors, Table
from polyteach.data.datasets import engel
from polyteach.plots import style
from polyteach.plots.variables import label_x, positions
from polyteach.widgets import Choice, Explorer, Slider, View, follow
from polyteach.widgets.explore._degrees import degrees_offered
from polyteach.widgets.explore._rows import few_enough

NOISES = ("equal", "proportional")
MOST_POINTS = 400
FEWEST_TO_COUNT = 40  # rows, for a share of each quarter to mean anything


def scales(
    x: Predictors | Fit | None = None,
    y: Column | None = None,
    *,
    data: Table | None = None,
    degree: int | None = None,
    max_degree: int | None = None,
) -> Explorer:
    """Fit on other scales, or with proportional noise, and see the result in the data's own units.

    Only the scales that the values allow are offered. The AIC is that of y in its own units, so
    every setting can be compared with every other. Of more than 5,000 rows it uses a random sample.

    Parameters
    ----------
    x : array-like, str or Fit, optional
        One numeric predictor. By default, the income of Engel's households below 3,000 francs.
    y : array-like or str, optional
        The response, or its name in `data`.
    data : DataFrame or mapping, optional
        The table that holds the named columns.
    degree, max_degree : int, optional
        The degree shown first, and the highest offered: 1 and 5, if the rows allow.

    Returns
    -------
    Explorer
        With the traits `degree`, `x_scale`, `y_scale` and `noise`, named as in `pt.fit`.

    Examples
    --------
    >>> scales([1, 2, 4, 8, 16], [3, 5, 9, 20, 35], max_degree=1).y_scale
    'linear'
    """
    if x is None and y is None and data is None:
        x, y, data = "income", "food", engel().query("income < 3000")
    rows = prepare(x, y, data=data)
    if rows.spec.family != "normal":
        raise PolyteachError("This explorer takes measurements, not a binomial or Poisson fit.")
    rows = rows.respecified(x_scale="linear", y_scale="linear", noise="equal")
    rows.single("This explorer")
    scaled = {key: few_enough(each)[0] for key, each in _on_each_scale(rows).items()}
    rows, note = few_enough(rows)
    along, predictor = rows.x[:, 0], rows.predictors[0]
    offered, degree = degrees_offered(rows, degree, max_degree, (1, 5))
    x_scales, y_scales = ([*dict.fromkeys(names)] for names in zip(*scaled, strict=True))

    # Extra steps between the rows, which may be crowded at one end.
    grid = np.union1d(
        np.linspace(along.min(), along.max(), 80), np.quantile(along, np.linspace(0, 1, 25))
    )
    across, shown = positions(predictor, grid), style.thin(along, rows.y, most=MOST_POINTS)
    places = np.c_[positions(predictor, along), rows.y][shown]
    quantiles = ndtri((np.arange(rows.n) + 0.5) / rows.n)
    ranks = style.thin(quantiles, most=MOST_POINTS)
    low, high = np.quantile(along, [0.25, 0.75])
    quarters = {"lowest": along <= low, "highest": along >= high}

    figure, (left, right) = style.figure(1, 2, width_ratios=[1.4, 1])
    left.scatter(*places.T, **style.POINTS | {"s": 14 if rows.n > FEWEST_TO_COUNT else 30})
    (curve,) = left.plot([], [], **style.FIT_LINE, label="Fit")
    band = left.fill_between([], [], **style.PREDICTION_BAND, label="95% prediction")
    missed = left.scatter([], [], s=22, color=style.HIGHLIGHT, zorder=4, label="Outside the band")
    left.set_ylim(rows.y.min() - 0.15 * np.ptp(rows.y), rows.y.max() + 0.3 * np.ptp(rows.y))
    label_x(left, predictor)
    style.label(left, y=rows.response, title="In the data's own units")
    plain = np.abs(fit_terms(rows, terms_for(rows, degree)).standardized_residuals).max()
    reach = quantiles[-1] + 0.4
    right.plot([-reach, reach], [-reach, reach], **style.GUIDE_LINE)
    dots = right.scatter([], [], **style.POINTS)
    right.set(xlim=(-reach, reach), ylim=np.array([-1.15, 1.15]) * max(plain, reach))
    style.label(right, "Normal quantile", "Standardised residual", "Q–Q plot")
    style.legend(figure)

    def update(degree: int, x_scale: str, y_scale: str, noise: str) -> View:
        model = scaled[x_scale, y_scale]
        terms, at = terms_for(model, degree), grid[:, None]
        if x_scale != "linear":
            at = model.encode(predictor.decode(grid))
        try:
            fit = fit_terms(model.respecified(noise=noise), terms)
        except PolyteachError as error:
            fit, refusal = None, str(error)
        for artist in (curve, band, missed, dots):
            artist.set_visible(fit is not None)
        if fit is None:
            return View(caption=refusal)

        on_grid, on_rows = (fit.interval_at(where, "prediction") for where in (at, model.x))
        inside = ((on_rows.lower <= rows.y) & (rows.y <= on_rows.upper)).to_numpy()
        follow(curve, across, on_grid["fit"].to_numpy())
        follow(band, across, on_grid.lower.to_numpy(), on_grid.upper.to_numpy())
        missed.set_offsets(places[~inside[shown]])
        dots.set_offsets(np.c_[quantiles, np.sort(fit.standardized_residuals)][ranks])

        readouts = {"AIC": rounded(2 * (len(terms) + 1) - 2 * fit.log_likelihood, 0.1)}
        if rows.n >= FEWEST_TO_COUNT:
            for name, members in quarters.items():
                readouts[f"Inside, {name} quarter of x"] = f"{inside[members].mean():.0%}"
        if rows.weights is None:
            orthonormal = fit_terms(model, terms).solution.orthonormal(at)
            readouts["Highest leverage"] = f"{(orthonormal**2).sum(axis=1).max():,.2f}"
        return View(readouts, _assumption(y_scale, noise) + note)

    return Explorer(
        figure,
        update,
        alt=f"{rows.response} against {predictor.name} with a fit and its prediction band, beside "
        "a Q–Q plot of its residuals",
        degree=Slider(range(1, offered.top + 1), value=degree),
        x_scale=Choice(x_scales, "Scale of x"),
        y_scale=Choice(y_scales, "Scale of y"),
        noise=Choice(NOISES),
    )


def _on_each_scale(rows: Data) -> dict[tuple[str, str], Data]:
    """The rows on each pair of scales that their values allow."""
    scaled = {}
    for x_scale, y_scale in product(["linear", "log"], ["linear", "sqrt", "log"]):
        with suppress(PolyteachError):
            scaled[x_scale, y_scale] = rows.respecified(x_scale=x_scale, y_scale=y_scale)
    return scaled


def _assumption(y_scale: str, noise: str) -> str:
    if y_scale == "log":
        return "Equal noise in log y is proportional noise in y, so both kinds give this fit."
    if noise == "proportional":
        return "This model takes the noise to be a fixed percentage of the curve's height."
    if y_scale == "sqrt":
        return "Equal noise in √y grows like the square root of the curve's height."
    return "This model takes the noise to be the same size everywhere."
