"""The user's columns and options, checked and made ready. Every analysis starts with `prepare`."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from numbers import Real
from typing import Any, Unpack

import numpy as np
import pandas as pd

from polyteach.core.errors import PolyteachError, warn
from polyteach.core.lookup import find_column, has_column
from polyteach.core.observations import Data
from polyteach.core.result import Result
from polyteach.core.specification.coercion import as_column
from polyteach.core.specification.factors import is_factor, read_levels
from polyteach.core.specification.options import ModelOptions, Specification
from polyteach.core.specification.responses import check_response, read_rule, rule_weights
from polyteach.core.specification.sources import Named, named_columns, named_values, shared_index
from polyteach.core.specification.variables import Predictor

LARGEST, SMALLEST = 1e100, 1e-100  # so that sums of squares neither overflow nor vanish
COLUMN_OPTIONS = ("groups", "blocks", "subject", "trials")


def prepare(
    x: Any, y: Any = None, *, data: Any = None, weights: Any = None, **model: Unpack[ModelOptions]
) -> Data:
    """Check values or column names, and drop incomplete rows with a warning.

    `x` may also be a fit, whose rows and model are then taken.

    >>> prepare("t", "h", data={"t": [1, 2, 3], "h": [2.0, 4.5, 6.0]}).x.shape
    (3, 1)
    """
    if unknown := model.keys() - ModelOptions.__annotations__.keys():
        raise TypeError(f"There is no option {unknown.pop()!r}. See help(pt.fit).")
    options: dict[str, Any] = {name: value for name, value in model.items() if value is not None}
    if isinstance(x, Data | Result):
        return _again(x if isinstance(x, Data) else x.data, y, weights, options)  # type: ignore[attr-defined]
    if y is None:
        raise PolyteachError("Give y, the values to be explained, after x.")
    groups, blocks, subject, trials = [options.pop(name, None) for name in COLUMN_OPTIONS]
    xs, roles = _predictors(named_columns(x, data), groups, blocks, data)
    rule = read_rule(weights) if data is None or not _names_column(weights, data) else None
    given = {"y": named_values(y, data, "y")}
    if trials is not None and isinstance(trials, Real):
        trials = np.full(np.size(given["y"][1]), trials)
    for role, values in {"weights": None if rule else weights, "trials": trials}.items():
        if values is not None:
            given[role] = named_values(values, data, role)
    if subject is not None:
        given["subject"] = named_values(subject, data, "subject")
    yes_no = str(options.get("family", "")).casefold() == "binomial" and is_factor(
        given["y"][1], True
    )
    roles += ["outcome" if role == "y" and yes_no else role for role in given]
    variables, table, labels, dropped = _complete_rows([*xs, *given.values()], roles)

    d = len(xs)
    column = {role: table[i] for i, role in enumerate(given, d)}
    name = {role: named[0] for role, named in given.items()}
    spec = Specification(
        tuple(variables[:d]),
        variables[d],
        subject=name.get("subject"),
        trials=name.get("trials"),
        weight_rule=rule,
    )
    subjects = column["subject"].astype(np.intp) if "subject" in column else None
    rows = Data(table[:d].T, column["y"], column.get("weights"), spec, labels, dropped, subjects)
    if options or trials is not None:
        rows = rows.respecified(**options)
    if rule:
        rows = replace(rows, weights=rule_weights(rows))
    return rows if trials is None else _per_trial(rows, column["trials"])


def prepare_x(x: Any, *, data: Any = None, weights: Any = None) -> Data:
    """`prepare` where there is no response: y is zero."""
    if isinstance(x, Data | Result):
        return prepare(x, weights=weights)
    columns = named_columns(x, data)
    zeros = np.zeros(np.size(columns[0][1]) if columns else 0)
    return prepare(x, zeros, data=data, weights=weights)


def _again(rows: Data, y: Any, weights: Any, options: dict[str, Any]) -> Data:
    """The rows of an earlier fit. Its model can change, but not its columns."""
    columns = {"y": y, "weights": weights} | {k: options.get(k) for k in COLUMN_OPTIONS[1:]}
    if extra := [name for name, value in columns.items() if value is not None]:
        raise PolyteachError(
            f"A fit brings its own data, so leave out {extra[0]}, and give other arguments by name."
        )
    return rows.respecified(**options) if options else rows


def _names_column(weights: Any, data: Any) -> bool:
    return isinstance(weights, str) and weights in data


def _predictors(
    xs: list[Named], groups: Any, blocks: Any, data: Any
) -> tuple[list[Named], list[str]]:
    """The predictors, with the blocks last; and which of them are numbers, groups and blocks."""
    names = [name for name, _ in xs]
    if len(set(names)) < len(xs) or not xs:
        raise PolyteachError(f"x needs one or more different predictors, but has {names}.")
    columns, roles = dict(xs), {}
    for role, declared in {"group": groups, "block": blocks}.items():
        if declared is None:
            continue
        items = [declared] if isinstance(declared, str) else declared
        if data is None and isinstance(items, list | tuple) and len(items) <= len(xs):
            found = [(n, columns[n]) for n in (str(find_column(columns, i)) for i in items)]
        elif isinstance(items, list | tuple) and items and data is not None:
            by_name = isinstance(items[0], str) and has_column(data, items[0])
            found = named_columns(items, data if by_name or len(items) == 1 else None, role)
        else:
            found = named_columns(items, None, role) if len(items) else []
        for name, values in found:
            if name in roles:
                raise PolyteachError(f"{name} is named twice in groups and blocks. Name it once.")
            columns[name], roles[name] = values, role
    alone = len(columns) == 1
    for name, values in columns.items():
        if name not in roles:
            roles[name] = "group" if is_factor(values, alone) else "number"
    order = sorted(columns, key=lambda name: roles[name] == "block")
    return [(name, columns[name]) for name in order], [roles[name] for name in order]


def _complete_rows(
    given: list[Named], roles: list[str]
) -> tuple[list[Predictor], np.ndarray, pd.Index | None, Any]:
    """The variables; their numbers, a row each; and the labels of the rows kept and dropped."""
    variables, columns = zip(*map(_read, given, roles), strict=True)
    names = [name for name, _ in given]
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{n} has {len(c)}" for n, c in zip(names, columns, strict=True))
        raise PolyteachError(f"The columns differ in length: {lengths}. Give one value a row.")
    labels, dropped, described = shared_index(given), (), list(variables)
    # A copy, so that later changes to the user's arrays can't alter a result.
    table = np.array(columns, dtype=float)
    if not table.size or any(map(math.isnan, low := table.min(axis=1).tolist())):
        table, labels, dropped = _drop_incomplete(table, names, labels)
        for i, variable in enumerate(variables):
            if variable.levels and roles[i] != "outcome":  # a level may have lost all its rows
                used, table[i] = np.unique(table[i], return_inverse=True)
                described[i] = replace(variable, levels=tuple(variable.decode(used)))
        low = table.min(axis=1).tolist()
    for limits in zip(names, roles, low, table.max(axis=1).tolist(), strict=True):
        _check_range(*limits)
    return described, table, labels, dropped


def _read(named: Named, role: str) -> tuple[Predictor, np.ndarray]:
    name, values = named
    if role in ("group", "block", "subject", "outcome"):
        codes, levels = read_levels(values, name)
        if role == "outcome" and len(levels) != 2:
            raise PolyteachError(
                f"A yes/no y needs two values, but {name} has {len(levels)}: "
                f"{', '.join(map(repr, levels[:6]))}."
            )
        if role in ("group", "block") and len(levels) == len(codes) > 2:
            raise PolyteachError(
                f"{name} holds text, such as {levels[0]!r}, and no two rows share it, so it can't "
                "sort them into groups. If it means numbers, read the file with pt.read_table."
            )
        return Predictor(name, levels=levels, block=role == "block"), codes
    column = as_column(values, name)
    if column.dtype.kind == "f":
        return _plain(name), column
    variable = Predictor.describing(name, column) if role == "number" else Predictor(name)
    return variable, variable.counted(column)


@lru_cache(maxsize=256)
def _plain(name: str) -> Predictor:
    return Predictor(name)


def _per_trial(rows: Data, trials: np.ndarray) -> Data:
    """A share of m trials, or a rate over an exposure m, has m times the weight of one."""
    counts = rows.y
    if rows.spec.family == "binomial" and counts.max() <= 1 and (counts % 1).any():  # shares
        whole = np.rint(counts * trials)
        counts = whole if np.allclose(whole, counts * trials, rtol=0, atol=0.01) else counts
    check_response(rows, counts, trials)
    weights = trials if rows.weights is None else trials * rows.weights
    return replace(rows, y=counts / trials, weights=weights)


def _drop_incomplete(
    table: np.ndarray, names: list[str], labels: pd.Index | None
) -> tuple[np.ndarray, pd.Index, pd.Index]:
    missing = np.isnan(table)
    incomplete = missing.any(axis=0)
    where = " or ".join(name for name, gaps in zip(names, missing, strict=True) if gaps.any())
    if incomplete.all():
        cause = f"every row has a missing value in {where}" if where else "the data are empty"
        raise PolyteachError(f"There is nothing to fit: {cause}.")
    labels = pd.RangeIndex(len(incomplete)) if labels is None else labels
    warn(f"Left out {incomplete.sum()} of {len(labels)} rows, for missing values in {where}.")
    return table.compress(~incomplete, axis=1), labels[~incomplete], labels[incomplete]


def _check_range(name: str, role: str, low: float, high: float) -> None:
    size = max(-low, high)
    if size == np.inf:
        raise PolyteachError(f"{name} has an infinite value. Correct it or drop its row.")
    if size > LARGEST or 0 < size < SMALLEST:
        raise PolyteachError(
            f"{name} has values as large as {size:.3g}, outside the {SMALLEST:g} to "
            f"{LARGEST:g} that can be fitted. Change its units."
        )
    if role in ("number", "group", "block", "subject") and low == high:
        raise PolyteachError(
            f"{name} is constant: it has one distinct value, so its effect can't be "
            "estimated. Leave it out, or add rows in which it differs."
        )
    if role == "weights" and low <= 0:
        raise PolyteachError(
            f"Weights are inverse variances, 1/σ², and must be positive, but one is {low:g}. "
            "Correct it or drop its row."
        )
