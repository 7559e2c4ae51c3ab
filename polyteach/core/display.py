"""A fit in words."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from polyteach.core.covariance import ERRORS
from polyteach.core.errors import PolyteachError
from polyteach.core.result import format_number, result_html, table_html, table_text
from polyteach.core.terms import two_valued

if TYPE_CHECKING:
    import pandas as pd

    from polyteach.core.equation import Equation
    from polyteach.core.fitting import Fit


def summary(fit: Fit) -> str:
    data = fit.data
    method = "fitted" if data.weights is None else "fitted with weights"
    opening = f"Degree {fit.degree}, {len(fit.terms)} term{'s' * (len(fit.terms) > 1)}, {method}"
    if fit.df_resid == 0:
        sentences = [f"{opening} to {fit.n} rows: it meets them all, so the noise is unknown."]
    else:
        about = " about zero" if any(fit.terms[0]) else ""
        sentences = [
            f"{opening} to {fit.n:,} rows. Residual standard deviation {format_number(fit.sigma)}; "
            f"R²{about} {format_r2(fit.r2)}, adjusted {format_r2(fit.adj_r2)}."
        ]
    if count := len(data.dropped):
        sentences.append(f"Left out: {count:,} row{'s' * (count > 1)} with missing values.")
    sentences += [f"{p.name} is in {p.measure}." for p in data.predictors if p.unit]
    if fit.degree > 1:
        sentences += [
            f"{data.names[v]} has only two values, so its higher powers are left out."
            for v in two_valued(data)
            if max(term[v] for term in fit.terms) == 1
        ]
    if fit.errors != "classical":
        sentences.append(f"Standard errors are {fit.errors}: they allow {ERRORS[fit.errors]}.")
    return " ".join(sentences)


def format_r2(r2: float) -> str:
    """Four decimals, or as many as it takes to tell a near-perfect fit from a perfect one."""
    places = next((k for k in range(4, 13) if 1 - r2 > 10.0 ** (1 - k)), 4)
    return f"{r2:.{places}f}".replace("-", "−")


def as_text(fit: Fit) -> str:
    equation, words, table = _parts(fit)
    return f"{equation or ''}\n{words}\n{table_text(table)}".lstrip()


def as_html(fit: Fit) -> str:
    equation, words, table = _parts(fit)
    formula = equation._repr_html_() if equation else ""
    return result_html(formula, f"<p>{escape(words)}</p>", table_html(table))


def _parts(fit: Fit) -> tuple[Equation | None, str, pd.DataFrame]:
    """The equation, if one can be written; the summary; and the coefficients, which are in raw
    powers unless those overflow."""
    words = fit.summary
    try:
        equation = fit.equation()
    except PolyteachError as error:
        equation, words = None, f"{words} {error}"
    try:
        return equation, words, fit.table
    except PolyteachError:
        scaled = fit.in_basis("scaled")
        return equation, f"{words} {scaled.summary}", scaled.table
