"""Least squares in mpmath, at a precision that no conditioning can exhaust."""

import math

import mpmath
import numpy as np


class Exact:
    """The textbook formulas on raw powers. `x` has one column a predictor, or is 1-D."""

    def __init__(self, x, y, terms, weights=None, digits=600):
        self.terms, self.digits = [np.atleast_1d(term).tolist() for term in terms], digits
        with mpmath.workdps(digits):
            design, y = self.design(x), mpmath.matrix(np.asarray(y).tolist())
            w = [1] * len(y) if weights is None else np.asarray(weights).tolist()
            weighted = design.T.copy()
            for i, weight in enumerate(w):
                weighted[:, i] *= weight
            self.inverse = (weighted * design) ** -1
            self.beta = self.inverse * (weighted * y)
            residuals = y - design * self.beta
            rss = sum(weight * r**2 for weight, r in zip(w, residuals, strict=True))
            self.variance = rss / max(len(y) - len(self.terms), 1)
            self.rss, self.coef, self.residuals = float(rss), floats(self.beta), floats(residuals)
            diagonal = [self.inverse[j, j] for j in range(len(self.terms))]
            self.stderr = floats(mpmath.sqrt(self.variance * d) for d in diagonal)

    def design(self, x):
        rows = np.asarray(x).reshape(len(x), -1).tolist()
        power = lambda row, term: mpmath.fprod(map(mpmath.power, row, term))  # noqa: E731
        return mpmath.matrix([[power(row, term) for term in self.terms] for row in rows])

    def predict(self, x):
        with mpmath.workdps(self.digits):
            return floats(self.design(x) * self.beta)

    def curve_stderr(self, x):
        with mpmath.workdps(self.digits):
            design = self.design(x)
            forms = [design[i, :] * self.inverse * design[i, :].T for i in range(design.rows)]
            return floats(mpmath.sqrt(self.variance * form[0]) for form in forms)


def floats(values):
    return np.array([float(value) for value in values])


def correct_digits(found, true):
    """The fewest correct digits in any element, counted as NIST does, up to 15."""
    found, true = np.asarray(found, dtype=float), np.asarray(true, dtype=float)
    error = np.max(np.abs(found - true) / np.where(true == 0, 1, np.abs(true)))
    return 0.0 if np.isnan(error) else min(max(0.0, -math.log10(error + 1e-300)), 15.0)


def hard_designs():
    """Values of x on which raw powers fail."""
    rng = np.random.default_rng(0)
    unit = np.sort(rng.uniform(size=40))
    return {
        "years": np.arange(1980.0, 2020),
        "Unix times": 1.7e9 + 3600 * np.arange(40),
        "large integers": 10**15 + 7 * np.arange(40),
        "integers beyond float64": 1_700_000_000 * 10**9 + 3 * np.arange(40),
        "two clusters": np.r_[1 + 1e-4 * unit[::2], 9 + 1e-4 * unit[1::2]],
        "far outlier": np.r_[10 * unit[1:], 1e6],
        "many decades": np.logspace(-3, 3, 40),
        "tiny": 1e-9 * unit,
    }
