"""Which single rows are far from the curve, or have too much say in it?"""

import numpy as np
import pandas as pd

from polyteach.analysis.choice.comparing.priors import FOLLOWED
from polyteach.core.formatting import listed
from polyteach.core.inference.distributions import t_multiplier
from polyteach.core.polynomial import Fit
from polyteach.reports.checks.check import ALARM, ECHO, TO_TRUST, Check
from polyteach.reports.text.language import percent

NOTABLE, DECISIVE = 0.5, 1.0  # Cook's distances
COSTLY = 0.05  # outliers matter when they hold this share of the residual sum of squares
FEWEST_SHOWN, MOST_SHOWN = 3, 10


def single_rows(fit: Fit, missed: bool) -> tuple[Check, pd.DataFrame]:
    """The check, and the rows that matter most, indexed by their position in `fit.data`.

    `missed` says whether the fit misses a pattern.
    """
    name, cooks, leverage = "Influential rows", fit.cooks_distance, fit.solution.leverage
    residuals, df = fit.standardized_residuals, fit.df_resid
    # The limit for a residual judged by the other rows' noise, allowing for there being n of
    # them, put on the scale of the standardised residuals.
    t = t_multiplier(1 - ALARM / fit.n, df - 1) if df > 1 else 0.0
    far = np.abs(residuals) > t * np.sqrt(df / (df - 1 + t * t)) if t else np.zeros(fit.n, bool)
    far &= fit.data.spec.family == "normal"  # a rare event has a large residual, and is no fault
    roomy = df >= TO_TRUST
    alone = (leverage > FOLLOWED) & (roomy or leverage.mean() < FOLLOWED / 4)
    strong = (cooks > NOTABLE) | alone

    rank = np.minimum(cooks, 1e3) + 1e3 * far + 1e4 * strong
    shown = min(max(int((far | strong).sum()), FEWEST_SHOWN), MOST_SHOWN, fit.n)
    top = np.argpartition(-rank, shown - 1)[:shown]
    top = top[np.argsort(-rank[top])]
    columns = {"residual": residuals, "leverage": leverage, "cooks_distance": cooks, "outlier": far}
    table = pd.DataFrame(
        {"row": fit.data.rows[top], **{k: v[top] for k, v in columns.items()}}, top
    )

    sentences, serious = [], np.zeros(fit.n, bool)
    if far.any():
        share = float(np.sum(fit.solution.weighted_residuals[far] ** 2) / fit.rss)
        sentences.append(
            f"{_rows(fit, far, top, 'lies', 'lie')} farther from the fit than normal noise would "
            f"allow, with {percent(share)} of the residual sum of squares."
        )
        serious |= far & (share >= COSTLY)
    if strong.any():
        sentences.append(f"{_rows(fit, strong, top, 'has', 'have')} a large say in the fit.")
        serious |= alone | (roomy & (cooks > DECISIVE))
    numbers: dict[str, float] = {"outliers": int(far.sum()), "influential": int(strong.sum())}
    if not (roomy or far.any() or alone.any()):
        text = f"With {fit.n} rows each has a large say, and a wrong one could pass unseen."
        return Check(name, "untested", text, "", numbers), table
    if not sentences:
        return Check(
            name, "ok", "No row is far from the rest, or decides the fit.", "", numbers
        ), table
    advice = "Check such rows against your records, but delete none just for being listed."
    sentences.append(ECHO.strip() if missed else advice)
    cautions = []
    if (wrong := serious & far).any():
        cautions.append(
            f"{_rows(fit, wrong, top, 'lies', 'lie')} far from the fit: check for a slip."
        )
    if (ruling := serious & ~far).any():
        cautions.append(f"{_rows(fit, ruling, top, 'largely sets', 'largely set')} the nearby fit.")
    caution = " ".join(cautions)
    return Check(
        name, "concern" if caution else "minor", " ".join(sentences), caution, numbers
    ), table


def _rows(fit: Fit, flagged: np.ndarray, top: np.ndarray, singular: str, plural: str) -> str:
    """Such as "Rows 4 and 9 lie"."""
    total, named = int(flagged.sum()), [str(row) for row in fit.data.rows[top[flagged[top]]][:5]]
    if not named:
        return f"{total:,} of the rows {singular if total == 1 else plural}"
    more = [f"{total - len(named):,} more"] * (total > len(named))
    return f"Row {named[0]} {singular}" if total == 1 else f"Rows {listed(named + more)} {plural}"
