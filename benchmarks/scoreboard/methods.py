"""The methods on the scoreboard: the default report, and what a user would do otherwise."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.interpolate import BSpline

import polyteach as pt
from benchmarks.scoreboard.kinds import Case, reversals
from benchmarks.scoreboard.measures import Answer

READ_BACK = 4  # readings at each new row that are taken back to x
CURVE, BAND = ("lower", "upper"), ("new_lower", "new_upper")


def report(case: Case) -> Answer | None:
    """`pt.report` with default options: its predictions, calibration, verdict and turns."""
    names, measured = list(case.new), len(case.readings) > 1
    readings = case.readings[:READ_BACK].T.ravel() if case.calibrates else None
    try:
        found = pt.report(case.table, names, "y", at=case.new, calibrate=readings, **case.options)
    except pt.PolyteachError:
        return None
    calibrated = turns = None
    if readings is not None:
        pairs = zip(case.new.x.repeat(READ_BACK), found.calibration.readings, strict=True)
        calibrated = np.array([any(a <= x <= b for a, b in r.intervals) for x, r in pairs])
    if found.turning is not None:
        groups = [turn.group for turn in found.turning.turns if turn.certain]
        turns = max(map(groups.count, groups), default=0)
    band, aside = found.predictions, tuple(error.row for error in found.model.set_aside)
    ends = (band[end].to_numpy() for end in (BAND if measured else CURVE))
    return Answer(*ends, found.verdict != "none", turns, aside, calibrated)


def bic_polynomial(case: Case) -> Answer:
    """statsmodels' least squares, with the degree up to 8 that has the lowest BIC."""
    y, n = _response(case), len(case.table)
    both = pd.concat([case.table[list(case.new)], case.new, _grid(case)])
    numbers = both.select_dtypes("number").to_numpy()
    numbers = (numbers - numbers[:n].mean(axis=0)) / numbers[:n].std(axis=0)
    columns, fits = [np.ones((len(both), 1))], []
    if "group" in both:
        columns = [pd.get_dummies(both.group).to_numpy(float)]
    for degree in range(9 if numbers.shape[1] == 1 else 4):
        terms = combinations_with_replacement(numbers.T, degree) if degree else []
        columns += [np.prod(term, axis=0)[:, None] * columns[0] for term in terms]
        design = np.hstack(columns)
        if degree and (design.shape[1] > n - 2 or degree >= len(np.unique(numbers[:n, 0]))):
            break
        fits.append((sm.OLS(y, design[:n]).fit(), design, degree))
    fit, design, degree = min(fits, key=lambda each: each[0].bic)
    new = fit.get_prediction(design[n : n + len(case.new)])
    band = new.conf_int(obs=len(case.readings) > 1)
    turns = _turns(design[n + len(case.new) :] @ fit.params)
    return Answer(*band.T, bool(degree and fit.f_pvalue < 0.05), turns)


def told(case: Case) -> Answer | None:
    """statsmodels, told the true model: the degree of a polynomial with equal noise, or a logistic
    line. No method that must first find the model can be expected to do better."""
    if case.degree is None:
        return None
    x, y = case.table.x.to_numpy(), _response(case)
    old, new = (np.vander((at - x.mean()) / x.std(), case.degree + 1) for at in (x, case.new.x))
    if len(case.readings) == 1:
        fit = sm.GLM(y, old, sm.families.Binomial(), var_weights=case.table.get("trials")).fit()
        related = stats.chi2.sf(fit.null_deviance - fit.deviance, 1) < 0.05
        return Answer(*fit.get_prediction(new).conf_int().T, bool(related))
    if len(x) <= case.degree + 1:
        return None
    fit = sm.OLS(y, old).fit()
    return Answer(*fit.get_prediction(new).conf_int(obs=True).T, bool(fit.f_pvalue < 0.05))


def spline(case: Case) -> Answer | None:
    """A cubic smoothing spline (a P-spline) with its penalty from GCV, and Wahba's intervals."""
    if list(case.new) != ["x"]:
        return None
    x, y = case.table.x.to_numpy(), _response(case)
    pieces = min(len(np.unique(x)) + 2, 30)
    knots = x.min() + np.ptp(x) * np.arange(-3, pieces + 4) / pieces
    old, new, grid = (
        BSpline.design_matrix(at, knots, 3, extrapolate=True).toarray()
        for at in (x, case.new.x.to_numpy(), _grid(case).x.to_numpy())
    )
    bend, gram = np.diff(np.eye(pieces + 3), 2, axis=0), old.T @ old
    inverses = np.linalg.inv(gram + np.logspace(-5, 7, 37)[:, None, None] * (bend.T @ bend))
    coefs, df = inverses @ (old.T @ y), len(x) - np.trace(inverses @ gram, axis1=1, axis2=2)
    rss = np.sum((y - coefs @ old.T) ** 2, axis=1)
    i = np.argmin(np.where(df > 1, rss / df**2, np.inf))
    variance = np.sum(new @ inverses[i] * new, axis=1) + (len(case.readings) > 1)
    margin = stats.t.ppf(0.975, df[i]) * np.sqrt(variance * rss[i] / df[i])
    used = len(x) - 1 - df[i]
    f = (len(y) * y.var() - rss[i]) / used / (rss[i] / df[i])
    centre, related = new @ coefs[i], stats.f.sf(f, used, df[i]) < 0.05
    return Answer(centre - margin, centre + margin, bool(related), _turns(grid @ coefs[i]))


def _response(case: Case) -> np.ndarray:
    return (case.table.y / case.table.get("trials", 1)).to_numpy()


def _grid(case: Case) -> pd.DataFrame:
    """Rows across x, in one group; none if there are several numeric predictors."""
    if "x" not in case.new:
        return case.new.iloc[:0]
    x = np.linspace(case.table.x.min(), case.table.x.max(), 400)
    return case.new.iloc[np.zeros(len(x), int)].assign(x=x)


def _turns(curve: np.ndarray) -> int | None:
    """The turns that a reader sees: reversals by more than 3% of the curve's height."""
    return reversals(curve, 0.03 * np.ptp(curve) + 1e-12) if len(curve) else None


METHODS = {"report": report, "BIC polynomial": bic_polynomial, "spline": spline, "told": told}
