"""Fewest correct digits, in coefficients / standard errors"""

import os
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import statsmodels.api as sm

import polyteach as pt
from tests.nist import SETS, read_set
from tests.oracle import Exact, correct_digits, hard_designs

HEADER = ["Data", "polyteach", "`numpy.polyfit`", "statsmodels OLS", "float64 ceiling"]


@dataclass
class Line:
    cells: list[str]

    def markdown(self):
        return f"| {' | '.join(self.cells)} |"


def run():
    if folder := os.environ.get("POLYTEACH_REFERENCE_DATA"):
        for name in SETS:
            nist = read_set(Path(folder), name)
            ceiling = Exact(nist.x, nist.y, nist.terms)
            yield compare(f"NIST {name}", nist.x, nist.y, nist.terms, nist, ceiling)
    else:
        print("Set POLYTEACH_REFERENCE_DATA to include NIST's sets.", file=sys.stderr)
    y = 5 + np.sin(np.arange(40) / 6) + np.random.default_rng(1).normal(0, 0.1, 40)
    for name, x in hard_designs().items():
        degree = 12 if name == "integers beyond float64" else 20
        terms = list(range(degree + 1))
        exact = Exact(x, y, terms)
        yield compare(f"{name[0].upper()}{name[1:]}, degree {degree}", x, y, terms, exact, exact)


def compare(name, x, y, terms, truth, ceiling):
    def digits(coef, stderr):
        pairs = [(coef, truth.coef), (stderr, truth.stderr)]
        return " / ".join(f"{correct_digits(*pair):.1f}" for pair in pairs)

    def polyfit():
        coef, cov = np.polyfit(x, y, len(terms) - 1, cov=True)
        return coef[::-1], np.sqrt(cov.diagonal())[::-1]

    def ols():
        powers = np.reshape(terms, (len(terms), -1))
        result = sm.OLS(y, (x.reshape(len(x), 1, -1).astype(float) ** powers).prod(axis=2)).fit()
        return result.params, result.bse

    def attempt(peer):
        with warnings.catch_warnings(action="ignore"), np.errstate(divide="raise"):
            try:
                return digits(*peer())
            except (ArithmeticError, ValueError):
                return "fails"

    fit = pt.fit(x, y, terms=terms)
    by_polyfit = attempt(polyfit) if terms[0] == 0 else "–"
    best = digits(ceiling.coef, ceiling.stderr)
    return Line([name, digits(fit.coef, fit.stderr), by_polyfit, attempt(ols), best])
