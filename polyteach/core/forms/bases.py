"""The named bases in which a fit can be read."""

import numpy as np

from polyteach.core.arguments import one_of
from polyteach.core.linalg.conversion import Family, conversion, to_raw
from polyteach.core.linalg.decimals import DecimalMatrix
from polyteach.core.linalg.solution import Solution
from polyteach.core.observations import Data
from polyteach.core.terms import Term, is_power, label

BASES = ("raw", "centred", "scaled", "chebyshev", "legendre", "orthogonal")


def basis_name(name: str) -> str:
    """One of `BASES`, however it was spelled."""
    return one_of(str(name).lower().replace("centered", "centred"), "The basis", BASES)


def families(data: Data, name: str) -> list[Family]:
    """For each predictor: centred on its mean, or else mapped from its range to [−1, 1]."""
    if name == "centred":
        return [Family(centre=mean) for mean in np.average(data.x, 0, data.weights).tolist()]
    kind = "power" if name == "scaled" else name
    return [Family(kind, (lo + hi) / 2, (hi - lo) / 2) for lo, hi in data.ranges.T.tolist()]


def express(solution: Solution, name: str) -> tuple[list[str], str, DecimalMatrix]:
    """The labels of a named basis, their meaning, and the conversion from the solver's basis."""
    data, basis = solution.data, solution.basis
    if name == "raw":
        return data.spec.labels(basis.terms), "Raw powers, in the data's own units.", to_raw(basis)
    if name == "orthogonal":
        labels = [f"q{k}" for k in range(len(basis.terms))]
        meaning = "Polynomials that are orthonormal on these data, lowest degree first."
        return labels, meaning, DecimalMatrix.of(solution.r)

    chosen = families(data, name)
    variables, definitions = data.names, []
    for i, v in enumerate(data.numeric, 1):
        variables[v] = z = "z" if len(data.numeric) == 1 else f"z{i}"
        x, family = data.predictors[v], chosen[v]
        moved = f"{x.label} {'−' if family.centre >= 0 else '+'} {abs(family.centre):.15g}"
        definitions.append(
            f"{z} = {moved}" if name == "centred" else f"{z} = ({moved}) / {family.scale:.15g}"
        )
    kind = "Powers" if chosen[0].kind == "power" else f"{name.title()} polynomials"
    labels = [_label(term, variables, name) for term in basis.products]
    return labels, f"{kind} of {' and '.join(definitions)}.", conversion(basis, chosen)


def _label(term: Term, variables: list[str], name: str) -> str:
    letter = {"chebyshev": "T", "legendre": "P"}.get(name)
    if letter is None:
        return label(term, variables)
    pairs = [(z, k) for z, k in zip(variables, term, strict=True) if k]
    return (
        "*".join(f"{letter}{k}({z})" if is_power(k) else label((k,), [z]) for z, k in pairs) or "1"
    )
