"""NIST's Statistical Reference Datasets for linear regression, with their certified values."""

import re
from types import SimpleNamespace

import numpy as np

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
SETS += [f"Wampler{i}" for i in range(1, 6)]


def read_set(folder, name):
    text = (folder / "nist" / f"{name}.dat").read_text()
    rows = np.loadtxt(text.splitlines()[60:])
    index, coef, stderr = np.array(
        re.findall(r"^\s+B(\d+)\s+(\S+)\s+(\S+)\s*$", text, re.M), float
    ).T
    predictors = rows.shape[1] - 1
    terms = index.astype(int) if predictors == 1 else np.eye(predictors + 1, dtype=int)[:, 1:]
    return SimpleNamespace(
        x=rows[:, 1:].squeeze(),
        y=rows[:, 0],
        terms=terms.tolist(),
        coef=coef,
        stderr=stderr,
        r2=float(re.search(r"R-Squared\s+(\S+)", text)[1]),
    )
