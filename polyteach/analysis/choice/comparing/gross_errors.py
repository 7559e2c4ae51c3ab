"""Look for a few rows that are more probably gross errors than not."""

from __future__ import annotations

from collections import Counter
from math import log

import numpy as np

from polyteach.analysis.choice.comparing import priors
from polyteach.analysis.choice.comparing.posteriors import log_total, weighed
from polyteach.analysis.choice.comparing.priors import Fixed
from polyteach.analysis.choice.comparing.stages import Tableau, compare
from polyteach.analysis.choice.mixture import Average
from polyteach.analysis.choice.models.means import Polynomial
from polyteach.analysis.choice.models.numbers import Rows, to_scale
from polyteach.core.inference.distributions import t_pvalue

SUSPICIOUS = 0.01  # a row is tried if its Bonferroni p-value is below this
STRAY_LEVELS = 6  # values of x that the other rows need, for one row to be far from them
ROWS_EACH = 7  # for each error, if there is more than one
MOST_TRIED = 2  # of each sort of row
TAIL_ROWS = 50  # from which the residuals have a tail to judge by
MANY_ROWS = 200  # from which errors hardly mask each other, so only the likeliest is looked past


def gross_errors(found: Tableau, fixed: Fixed, count: int) -> tuple[list[int], Tableau]:
    """The rows, of `count` in all, that are more probably gross errors than not; and the
    comparison without them. One error can mask another, so the search looks past each suspect."""
    limit = int(np.clip(found.rows.n // ROWS_EACH, 1, priors.MOST_ERRORS))
    width = MOST_TRIED if found.rows.n < MANY_ROWS else 1
    tried: dict[frozenset[int], tuple[float, Tableau]] = {frozenset(): (0.0, found)}
    for size in range(limit):
        chance = priors.FURTHER_ERROR * (size + 1) if size else priors.GROSS_ERROR
        hopeful = sorted((key for key in tried if len(key) == size), key=lambda k: -tried[k][0])
        for taken in hopeful[:width]:
            odds, current = tried[taken]
            left, strays = np.delete(np.arange(found.rows.n), list(taken)), _strays(current)
            for row in dict.fromkeys(_suspects(current, limit - size - 1) + strays):
                if (key := taken | {int(left[row])}) not in tried:
                    rest = compare(current.rows.take(np.arange(len(left)) != row), fixed)
                    if rest.table:
                        more = _log_odds(current, rest, row, chance / count, row in strays)
                        tried[key] = odds + more, rest
    ranked = sorted(tried, key=lambda key: -tried[key][0])
    best = next(
        key
        for key in ranked
        if key <= ranked[0] and not (key and _expected(tried[key][1], found.rows.take(list(key))))
    )
    return sorted(best), tried[best][1]


def _expected(rest: Tableau, suspects: Rows) -> bool:
    """Whether any of these is within two standard deviations of the other rows' best candidate,
    or only continues the tail of their residuals."""
    best = weighed(rest.pairings, 0)[0].posterior()
    if best.noise.family != "normal" or not best.noise.independent or rest.exact:
        return False

    def standardised(rows: Rows) -> np.ndarray:
        y, curve = to_scale(np.array([rows.y, best.curve_at(rows)]), best.noise.y_scale)
        return (y - curve) / (best.sigma * best.noise.sd(rows, {}))

    others = standardised(rest.rows)
    return any(abs(z) < 2 or _in_tail(abs(z), others * np.sign(z)) for z in standardised(suspects))


def _in_tail(value: float, others: np.ndarray) -> bool:
    """Whether an exponential tail, fitted to the largest of many `others`, may reach `value`."""
    if len(others) < TAIL_ROWS:
        return False
    start, *tail = np.sort(others)[-1 - int(np.sqrt(len(others))) :]
    total, beyond = sum(tail) - start * len(tail), max(value - start, 0.0)
    return bool(len(tail) * (total / (total + beyond + 1e-300)) ** len(tail) > SUSPICIOUS)


def _log_odds(found: Tableau, rest: Tableau, row: int, prior: float, stray: bool) -> float:
    """That a row is an error, from the comparisons with it and without it.

    A mistyped y has a Cauchy distribution as wide as the other rows. If x was mistyped, then y is
    like the others.
    """
    y, others = found.rows.y[row], rest.rows.y
    middle, height = np.median(others), np.ptp(others)
    odds = log(prior * _cauchy(y, middle, max(height, abs(middle))))
    odds += log_total(rest.pairings) - log_total(found.pairings)
    if stray and (normal := [c for c in weighed(rest.pairings) if c.noise.family == "normal"]):
        # Such a row sets the scale of every prior, so the others alone must judge it.
        expected = Average.of(normal).density(found.rows.take([row]))[0] + 1e-300
        slip = priors.STRAY_ERROR * _cauchy(y, others.min() + height / 2, height / 2)
        odds = max(odds, log(slip) - log(expected))
    return odds


def _cauchy(y: float, middle: float, width: float) -> float:
    width = width or 1.0
    return 1 / (np.pi * width * (1 + ((y - middle) / width) ** 2)) + 1e-290


def _strays(found: Tableau) -> list[int]:
    """Rows whose x lies further beyond the others than those span; if skewed, in log x too.
    A mistyped x does that, and a curve can bend to meet it without leaving any residual."""
    strays = []
    measured = found.pilot.noise.family == "normal" and not found.exact
    for x in found.rows.x.T if measured else []:
        for row in (int(x.argmin()), int(x.argmax())):
            others = np.unique(np.delete(x, row))
            if len(others) < STRAY_LEVELS or _beyond(x[row], others) <= 1:
                continue
            skewed = np.median(others) - others[0] < np.ptp(others) / 3 and others[0] >= 0
            logs = np.log(others[others > 0])  # without a blank
            if not skewed or x[row] < 0 or _beyond(log(max(x[row], others[1])), logs) > 0.4:
                strays.append(row)
    return strays[:MOST_TRIED]


def _beyond(value: float, others: np.ndarray) -> float:
    """How far a value lies outside some sorted others, as a share of their range."""
    return float(max(value - others[-1], others[0] - value) / np.ptp(others))


def _suspects(found: Tableau, masking: int) -> list[int]:
    """The rows with the most extreme studentised residuals. A gross error bends the best
    candidate towards itself, so the low degrees on each scale are asked too. The next
    `masking` rows, which may be errors as well, are left out of σ."""
    rows, scores = found.rows, Counter[int]()
    normal = [pairing for pairing in found.pairings if pairing.noise.family == "normal"]
    if not normal or found.exact or rows.n < 6:
        return []
    best = weighed([pairing for pairing in normal if pairing.noise.independent] or normal, 0)[0]
    asked = [best.posterior()] + [
        pairing.posterior(index)
        for pairing in normal
        if pairing.noise.kind == "equal"
        and pairing.noise.independent
        and isinstance(pairing.curve, Polynomial)
        if "sqrt" not in (pairing.noise.y_scale, *pairing.curve.axes.scales)
        for index, stop in enumerate(pairing.stops)
        if stop.degree in (1, 2, 3, 5)
    ]
    designs = {curve: curve.columns(rows) for curve in {each.curve for each in asked}}
    for each in asked:
        if each.df < 3:
            continue
        design = designs[each.curve][:, : len(each.coef)]
        table = each.noise.whitened(rows, design, found.known)[0] / each.sigma
        leverage = np.sum((table[:, :-1] @ each.root) ** 2, axis=1)
        squares = (table[:, -1] - table[:, :-1] @ each.coef) ** 2 / np.maximum(1 - leverage, 1e-9)
        row, ranked = int(squares.argmax()), np.sort(squares)
        for count in range(1, min(masking + 2, int(each.df) - 1)):
            df, rest = each.df - count, each.df - ranked[-count:].sum()
            t = np.sqrt(squares[row] * df / max(rest, 1e-12))
            if rows.n * t_pvalue(t, df) < SUSPICIOUS / 10 ** (count - 1):
                scores[row] = max(scores[row], t)
    return [row for row, _ in scores.most_common(MOST_TRIED)]
