"""Tail areas and quantiles. scipy.special loads on first use; scipy.stats would take a second."""

from typing import Any

import numpy as np
import scipy

from polyteach.core.arguments import probability

TINY = float(np.finfo(float).tiny)


def t_multiplier(level: float, df: Any) -> Any:
    """How many standard errors each side of an estimate make an interval at `level`."""
    return t_critical(1 - probability(level, "level"), df)


def t_critical(alpha: float, df: Any) -> Any:
    """The |t| whose two-sided p-value is `alpha`."""
    return np.abs(scipy.special.stdtrit(df, alpha / 2))


def t_pvalue(t: Any, df: Any) -> Any:
    return _above_zero(2 * scipy.special.stdtr(df, -np.abs(np.asarray(t))), t)


def f_pvalue(f: Any, df_top: Any, df_bottom: Any) -> Any:
    if np.ndim(df_bottom) == 0 and np.isinf(df_bottom):
        return chi2_pvalue(f * df_top, df_top)
    return _above_zero(scipy.special.fdtrc(df_top, df_bottom, f), f)


def chi2_pvalue(statistic: Any, df: Any) -> Any:
    return _above_zero(scipy.special.chdtrc(df, statistic), statistic)


def _above_zero(p: Any, statistic: Any) -> Any:
    """A p-value too small for float64 is given as its smallest number. Only exact data have 0."""
    return np.maximum(p, TINY * np.isfinite(np.asarray(statistic)))


def ratio(signal: Any, noise: Any) -> np.ndarray:
    """A test statistic: infinite where there is no noise, but zero where there is no signal."""
    signal, noise = np.asarray(signal), np.asarray(noise)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(signal == 0, 0.0, signal / noise)
