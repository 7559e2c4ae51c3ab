"""Where the user's columns come from: values, or names in a table; and their rows' labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError
from polyteach.core.lookup import find_column
from polyteach.core.specification.coercion import as_array

Named = tuple[str, Any]


def named_values(values: Any, data: Any, default: str) -> Named:
    """A name and values, given values or the name of a column."""
    if type(values) is np.ndarray:
        return default, values
    if isinstance(values, str) or (data is not None and isinstance(values, int)):
        if data is None:
            raise PolyteachError(f"{values!r} looks like a column name. Pass the table as data=.")
        column = find_column(data, values)
        return str(column), data[column]
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    name = getattr(values, "name", None)
    return (name if isinstance(name, str) else default), values


def named_columns(x: Any, data: Any = None, default: str = "x") -> list[Named]:
    """One column or several. Those without names are called x, or x1, x2, …"""
    if type(x) is np.ndarray and x.ndim == 1 and not x.dtype.names:
        return [(default, x)]
    if isinstance(x, pd.DataFrame | Mapping):
        return [(str(name), values) for name, values in x.items()]
    if isinstance(x, np.ndarray) and x.dtype.names:
        return [(name, x[name]) for name in x.dtype.names]
    if isinstance(x, list | tuple | pd.Index) and len(x):
        series = isinstance(x[0], pd.Series) or isinstance(x[-1], pd.Series)
        if series or (data is not None and isinstance(x[0], str)):
            return [named_values(item, data, f"{default}{i}") for i, item in enumerate(x, 1)]
    if isinstance(x, str | pd.Series | pd.Index | pd.Categorical) or (
        data is not None and isinstance(x, int)
    ):
        return [named_values(x, data, default)]
    array = as_array(x, default)
    if array.dtype.kind == "U" and not isinstance(x, np.ndarray):
        array = np.array(x, dtype=object)  # so that numbers beside words stay numbers
    if array.ndim == 2 and array.shape[1] > 1:
        return [(f"{default}{i}", column) for i, column in enumerate(array.T, 1)]
    return [(default, array)]


def shared_index(given: list[Named]) -> pd.Index | None:
    """The rows' labels. Series whose labels differ would be paired wrongly."""
    indexed = [(name, values.index) for name, values in given if isinstance(values, pd.Series)]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if not index.equals(first):
            lone = first.symmetric_difference(index, sort=False)
            cause = "have their rows in different orders"
            if len(lone):
                cause = f"have different rows: only one of them has the label {lone[0]}"
            raise PolyteachError(
                f"{first_name} and {name} {cause}. Take both from one table, whose incomplete rows "
                "are left out for you, or pass .to_numpy() to pair them by position."
            )
    return indexed[0][1] if indexed else None
