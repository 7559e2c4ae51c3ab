"""New values of the predictors, matched to a model's columns. Names count wherever they exist."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.formatting import count
from polyteach.core.lookup import find_column, has_column
from polyteach.core.specification.factors import AVERAGE
from polyteach.core.specification.options import Specification
from polyteach.core.specification.sources import named_columns, shared_index


def encode(spec: Specification, new_x: Any) -> tuple[np.ndarray, pd.Index | None]:
    """Rows like those of `Data.x`, and their labels if they have any."""
    table = as_table(spec, new_x)
    columns = _by_position(spec, new_x) if table is None else _by_name(spec, table)
    rows = shared_index(list(columns.items()))
    numbers = [
        p.encode(columns[p.name], rows) if p.name in columns else np.array([AVERAGE])
        for p in spec.predictors
    ]
    if len({len(column) for column in numbers} - {1}) > 1:
        raise PolyteachError("The new values of the predictors differ in length.")
    x = np.array(np.broadcast_arrays(*numbers) if len(numbers) > 1 else numbers, dtype=float).T
    if np.count_nonzero(np.isfinite(x)) < x.size:
        raise PolyteachError("The new values include a missing or infinite one. Leave it out.")
    return x, rows if rows is not None and len(rows) == len(x) else None


def as_table(spec: Specification, new_x: Any) -> Any:
    """`new_x` as something that is looked up by name, or None if it has no names."""
    if isinstance(new_x, np.ndarray):
        return dict(named_columns(new_x)) if new_x.dtype.names else None
    if isinstance(new_x, pd.DataFrame | Mapping):
        return new_x
    several, first = len(spec.predictors) > 1, spec.predictors[0].name
    if isinstance(new_x, pd.Series):
        if new_x.index.inferred_type == "string" and (
            len(spec.predictors) - sum(p.block for p in spec.predictors) > 1 or first in new_x.index
        ):
            return new_x.to_dict()  # one row of a table
        if new_x.name == spec.response.name != first:
            raise PolyteachError(f"These are values of {new_x.name}, but the model needs {first}.")
    elif isinstance(new_x, list | tuple) and new_x:
        if all(isinstance(item, Mapping) for item in new_x):
            return pd.DataFrame(list(new_x))
        names = [getattr(item, "name", None) for item in new_x[: len(spec.predictors) + 1]]
        if several and any(isinstance(name, str) for name in names):
            return _named_list(spec, new_x, names)
    return None


def _named_list(spec: Specification, columns: Any, names: list[Any]) -> dict[str, Any] | None:
    """A list of Series. Any without a name take the predictors that are left, in order."""
    if all(re.fullmatch(r"x\d+", p.name) for p in spec.predictors):  # fitted without names
        return None
    table = {n: c for n, c in zip(names, columns, strict=False) if isinstance(n, str)}
    left = [p.name for p in spec.predictors if not has_column(table, p.name)]
    unnamed = [c for n, c in zip(names, columns, strict=False) if not isinstance(n, str)]
    return table | dict(zip(left, unnamed, strict=False))


def _by_name(spec: Specification, table: Any) -> dict[str, Any]:
    wanted = [p.name for p in spec.predictors if not p.block or has_column(table, p.name)]
    return {name: table[find_column(table, name, either_way=True)] for name in wanted}


def _by_position(spec: Specification, new_x: Any) -> dict[str, Any]:
    names = [p.name for p in spec.predictors]
    needed = sum(not p.block for p in spec.predictors)
    columns = [values for _, values in named_columns([new_x] if isinstance(new_x, str) else new_x)]
    if len(columns) == 1 and needed > 1 and np.size(columns[0]) in (needed, len(names)):
        columns = list(np.ravel(columns[0]))  # one point, such as [20, 3.5]
    if len(columns) not in (needed, len(names)):
        raise PolyteachError(
            f"The model has {count(needed, 'predictor')} ({', '.join(names[:needed])}), "
            f"but the new values have {count(len(columns), 'column')}."
        )
    return dict(zip(names, columns, strict=False))
