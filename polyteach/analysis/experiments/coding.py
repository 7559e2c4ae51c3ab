"""Coded units, in which a design's low and high settings are −1 and +1."""

import numpy as np

from polyteach.analysis.wording import briefly
from polyteach.core.formatting import listed
from polyteach.core.forms.coefficients import Coefficients
from polyteach.core.linalg.conversion import Family, conversion
from polyteach.core.observations import Data
from polyteach.core.polynomial import Fit
from polyteach.core.terms import label

MEASURED = 100  # a predictor with more values than this was not set by a design


def coding(data: Data) -> tuple[np.ndarray, np.ndarray]:
    """Each predictor's centre, and the step from there to +1.

    The corners of a design are its runs with the most predictors off centre, and they set the
    step. So a central composite's axial runs lie beyond ±1.

    >>> from polyteach.core.inputs import prepare
    >>> a, b = [80, 80, 90, 90, 78, 92, 85, 85], [1, 3, 1, 3, 2, 2, 0.6, 3.4]
    >>> coding(prepare({"a": a, "b": b}, a))
    (array([85.,  2.]), array([5., 1.]))
    """
    (low, high), numeric = data.ranges, data.numeric
    centre, half = (low + high) / 2, (high - low) / 2
    if all(len(np.unique(data.x[:1000, v])) > MEASURED for v in numeric):
        return centre, half
    away = np.abs(data.x[:, numeric] - centre[numeric])
    off = away > half[numeric] / 100
    corners = off.sum(axis=1) == off.sum(axis=1).max()
    for v, column in zip(numeric, data.x[corners][:, numeric].T, strict=True):
        if len(np.unique(column[:1000])) == 2:
            centre[v], half[v] = (column.min() + column.max()) / 2, np.ptp(column) / 2
    return centre, half


def coded_coefficients(fit: Fit) -> Coefficients:
    """The fit's polynomial in coded units."""
    data, basis = fit.data, fit.solution.basis
    centre, half = coding(data)
    meanings = []
    for v in data.numeric:
        p = data.predictors[v]
        low, high = (briefly(p, centre[v] + side * half[v], half[v] / 1000) for side in (-1, 1))
        scale = f" on a {p.scale} scale" * (p.scale != "linear")
        meanings.append(f"{p.name} from {low} to {high}{scale}")
    description = f"In coded units, −1 to +1 is {listed(meanings, 20)}." if meanings else ""
    families = [Family("power", *pair) for pair in zip(centre.tolist(), half.tolist(), strict=True)]
    labels = [label(term, data.names) for term in basis.products]
    return Coefficients(fit, labels, description, conversion(basis, families))
